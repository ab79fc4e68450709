import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from puckvalue.exceptions import InputError, UsageError
from puckvalue.forecasting.forecast import forecast

INTERVAL_COLUMNS = ["forecast", "low", "high"]


def test_forecast_early_season_estimates_talent_better_than_player_mean(stationary_games):
    early = stationary_games.filter(pl.col("game_number") <= 8, season=2018)
    player_means = early.group_by("player_id").agg(pl.col("direct", "talent").mean())
    forecasts = forecast(early).filter(horizon="next_game").join(player_means, on="player_id")
    squared_errors = forecasts.select(
        ((pl.col("forecast", "direct") - pl.col("talent")) ** 2).mean()
    )
    assert squared_errors["forecast"][0] < 0.8 * squared_errors["direct"][0]


def test_forecast_intervals_are_skewed_and_narrow_with_horizon(stationary_games):
    rows = forecast(stationary_games).filter(player_id=3)
    assert rows["horizon"].to_list() == ["next_game", "next_games", "rest_of_season", "next_season"]
    assert rows["games"].to_list() == [1, 10, 22, 82]
    assert (rows["high"] - rows["low"]).head(3).is_sorted(descending=True)
    assert rows["high"][0] - rows["forecast"][0] > 1.1 * (rows["forecast"][0] - rows["low"][0])
    assert rows["total"][1] == pytest.approx(10 * rows["forecast"][1])


def test_forecast_rest_of_season_coverage_is_near_80_percent(stationary_games):
    is_later = (pl.col("season") == 2019) & (pl.col("game_number") > 20)
    later = stationary_games.filter(is_later).group_by("player_id").agg(pl.col("direct").mean())
    forecasts = forecast(stationary_games.filter(~is_later), season_games=60).filter(
        horizon="rest_of_season"
    )
    covered = forecasts.join(later, on="player_id").select(
        pl.col("direct").is_between("low", "high")
    )
    assert 0.7 < covered.mean().item() < 0.92


def test_forecast_player_without_games_gets_positional_prior(stationary_games):
    rookies = pl.DataFrame({"player_id": [900, 901, 3], "position": ["C", "D", "F"]})
    forecasts = forecast(stationary_games, players=rookies).filter(horizon="next_game")
    rookie_forecasts = forecasts.filter(pl.col("player_id") >= 900)
    assert rookie_forecasts["games_played"].to_list() == [0, 0]
    assert rookie_forecasts["forecast"].to_list() == pytest.approx([3, 2], abs=0.2)
    assert_frame_equal(forecasts.head(150), forecast(stationary_games).filter(horizon="next_game"))


def test_forecast_next_season_is_higher_for_younger_players(stationary_games):
    def forecast_next_season(birth_year):
        table = stationary_games.filter(season=2018).with_columns(birth_date=date(birth_year, 1, 1))
        return forecast(table).filter(horizon="next_season")["forecast"]

    assert (forecast_next_season(1998) > forecast_next_season(1982)).all()


def test_forecast_next_season_unknown_metric_does_not_age(stationary_games):
    young, old = (
        forecast(
            stationary_games.with_columns(hits="direct", birth_date=date(year, 1, 1)), "hits"
        ).filter(horizon="next_season")["forecast"]
        for year in (1998, 1982)
    )
    assert young.to_list() == pytest.approx(old.to_list())


def test_forecast_tracks_recent_ice_time(stationary_games):
    random = np.random.default_rng(1)
    toi_seconds = np.repeat(random.uniform(400, 1400, stationary_games.height // 20), 20)
    table = stationary_games.with_columns(
        toi_seconds=toi_seconds, direct=pl.col("direct") * toi_seconds / 1000
    )
    latest_toi = table.group_by("player_id").agg(pl.col("toi_seconds", "talent").last())
    forecasts = forecast(table).filter(horizon="next_game").join(latest_toi, on="player_id")
    expected = pl.col("toi_seconds") * pl.col("talent") / 1000
    assert forecasts.select((pl.col("forecast") - expected).std()).item() < 0.25


@pytest.mark.parametrize("values", [[0.0] * 30, [2.5] * 30, [-0.1] * 4, [7.0], [7.0, 7.0]])
def test_forecast_constant_series_forecasts_constant(build_series, values):
    forecasts = forecast(build_series(values))
    assert forecasts["forecast"].to_list() == pytest.approx([values[0]] * 4)
    assert forecasts["high"].drop_nulls().to_numpy() == pytest.approx(values[0], abs=1e-6)


def test_forecast_interval_is_null_for_one_game_and_present_for_three(build_series):
    assert forecast(build_series([1.0]))["low"].is_null().all()
    assert forecast(build_series([1.0, 2.5, 3.0])).row(0, named=True)["low"] < 1.5


@pytest.mark.parametrize("factor", [1e-8, 1e8])
def test_forecast_scaled_metric_scales_forecast(stationary_games, factor):
    scaled = forecast(stationary_games.with_columns(pl.col("direct") * factor)).select(
        pl.col(INTERVAL_COLUMNS) / factor
    )
    assert_frame_equal(scaled, forecast(stationary_games).select(INTERVAL_COLUMNS), rel_tol=1e-6)


def test_forecast_nulls_row_order_and_pandas_do_not_change_result(stationary_games):
    is_missing = (pl.col("game_number") + pl.col("player_id")) % 7 == 0
    stationary_games = stationary_games.drop("date")
    with_missing = stationary_games.with_columns(direct=pl.when(~is_missing).then("direct"))
    frame = pd.DataFrame(
        with_missing.sample(fraction=1, shuffle=True, seed=1).to_dict(as_series=False)
    )
    assert_frame_equal(forecast(frame), forecast(stationary_games.filter(~is_missing)))


def test_forecast_playoff_games_are_separate_and_end_regular_season(stationary_games):
    playoffs = stationary_games.filter(pl.col("game_number") < 5).with_columns(
        direct=50.0, is_playoff=True
    )
    table = pl.concat([stationary_games.with_columns(is_playoff=False), playoffs])
    expected = forecast(stationary_games).filter(pl.col("horizon") != "rest_of_season")
    assert_frame_equal(forecast(table), expected)
    assert forecast(table, playoffs=True)["forecast"].to_numpy() == pytest.approx(50)


def test_forecast_count_metric_has_nonnegative_integer_bounds(stationary_games):
    goals = stationary_games.with_columns(
        goals=np.random.default_rng(2).poisson(0.3, stationary_games.height)
    )
    forecasts = forecast(goals, "goals").filter(horizon="next_game")
    assert (forecasts["low"].unique().to_list(), forecasts["high"].unique().to_list()) == ([0], [1])


@pytest.mark.parametrize(
    ("corrupt_table", "error", "message"),
    [
        (
            lambda table: table.with_columns(direct=1 / (pl.col("direct") - 2)),
            InputError,
            "1, .* game 2 ",
        ),
        (lambda table: pl.concat([table, table.tail(1)]), InputError, "game 3 appears twice"),
        (lambda table: table.drop("season"), InputError, "lacks season"),
        (lambda table: table.with_columns(game_number=None), InputError, "null or non-finite key"),
        (lambda table: table.cast({"direct": pl.String}), InputError, "cast it to a numeric dtype"),
        (lambda table: table.rename({"direct": "net"}), UsageError, "choose from net"),
        (lambda table: table.with_columns(direct=None), UsageError, "no value in any game"),
        (lambda table: table.clear(), UsageError, "no regular-season games"),
    ],
)
def test_forecast_invalid_table_error_names_cause(build_series, corrupt_table, error, message):
    with pytest.raises(error, match=message):
        forecast(corrupt_table(build_series([1.0, 2.0, 3.0])))


@pytest.mark.slow
def test_forecast_and_backtest_pooled_import_neither_numba_nor_scipy():
    code = (
        "import sys, polars as pl\n"
        "from puckvalue.forecasting import backtest, forecast\n"
        "table = pl.DataFrame(dict(season=1, player_id=1, game_number=range(9), direct=range(9)))\n"
        "forecast.forecast(table), backtest.backtest(table)\n"
        "assert not {'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("last_game_number", "is_over"), [(1270, False), (1271, True)])
def test_forecast_missing_games_do_not_remain_after_last_game(
    stationary_games, last_game_number, is_over
):
    table = stationary_games.filter(season=2018).with_columns(
        game_id=2018020000 + last_game_number - 60 + pl.col("game_number")
    )
    assert ("rest_of_season" not in forecast(table)["horizon"]) == is_over


def test_forecast_next_season_games_come_from_projections(stationary_games):
    projections = pl.DataFrame({"season": 2020, "player_id": [0, 1], "games_played": [0.3, 60.6]})
    table = forecast(stationary_games, projections=projections).filter(horizon="next_season")
    assert table["games"][:3].to_list() == [1, 61, 82]
