from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.evaluation.games import predict_outcomes
from puckvalue.evaluation.walk_forward import iter_walked_seasons

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def games():
    return pv.simulate(teams=4, games_per_team=12, seed=3).games.filter(is_playoff=False)


@pytest.fixture(scope="module")
def daily_predictions(games):
    return pv.backtest_games(games, games.seasons)


def corrupt_games(games, is_selected):
    """Swap the sides of the selected games' events and score, and change their ice times."""
    is_changed = pl.col("game_id").is_in(games.games.filter(is_selected)["game_id"].implode())

    def change_columns(table, **columns):
        return table.with_columns(
            pl.when(is_changed).then(value).otherwise(name).alias(name)
            for name, value in columns.items()
        )

    return replace(
        games,
        games=change_columns(games.games, home_goals="away_goals", away_goals="home_goals"),
        events=change_columns(
            games.events,
            side=pl.col("side").replace({"home": "away", "away": "home"}),
            x_feet=pl.col("x_feet") / 2,
        ),
        appearances=change_columns(games.appearances, toi_seconds=pl.col("toi_seconds").reverse()),
        shifts=games.shifts.filter(~is_changed),
    )


@pytest.mark.parametrize("season", [2030, 2031])
def test_backtest_games_daily_ignores_the_game_itself_and_later_games(
    games, daily_predictions, season
):
    cutoff = games.filter(season=season).games["date"].sort()[16]
    expected = daily_predictions.filter(season=season)
    is_known = pl.col("date") <= cutoff
    truncated = corrupt_games(games.filter(is_known), pl.col("date") == cutoff)
    assert_frame_equal(
        pv.backtest_games(truncated, [season]), expected.filter(is_known), abs_tol=1e-9, rel_tol=0
    )


def test_predict_outcomes_first_season_lineups_ignore_later_games(games):
    season = games.filter(season=2030)
    cutoff = season.games["date"].sort()[16]
    known_games = season.games.filter(pl.col("date") <= cutoff)
    expected, actual = (
        predict_outcomes(next(iter_walked_seasons(sample, [2030])))
        .join(known_games, on="game_id", how="semi")
        .sort("game_id")
        for sample in (games, corrupt_games(season, pl.col("date") > cutoff))
    )
    assert expected["lineup"].n_unique() > 1
    assert_frame_equal(actual, expected, abs_tol=1e-9, rel_tol=0)


def test_backtest_games_preseason_ignores_the_season_but_daily_does_not(games, daily_predictions):
    corrupted = corrupt_games(games, pl.col("season") == 2031)
    assert_frame_equal(*(pv.backtest_games(g, update="preseason") for g in (games, corrupted)))
    expected = daily_predictions.filter(season=2031)["home_win_probability"]
    changed = pv.backtest_games(corrupted)["home_win_probability"]
    assert (expected - changed).abs().max() > 0.01


@pytest.mark.parametrize("arguments", [{"seasons": [1999]}, {"seasons": []}, {"update": "weekly"}])
def test_backtest_games_invalid_argument_raises(games, arguments):
    with pytest.raises(pv.UsageError, match=f"{next(iter(arguments))} must be"):
        pv.backtest_games(games, **arguments)
