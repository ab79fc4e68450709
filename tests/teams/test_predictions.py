from dataclasses import replace
from datetime import timedelta

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def games(league):
    return league.games.filter(season=2030, is_playoff=False)


@pytest.fixture(scope="module")
def as_of(games):
    return games.games["date"].sort()[len(games) // 2]


@pytest.fixture(scope="module")
def schedule(games, as_of):
    return games.filter(date=as_of).games


def test_predict_games_with_the_real_lineups_equals_the_stored_prediction(
    games, league_actions, league_run, schedule, as_of
):
    starters = games.events.group_by("game_id").agg(
        pl.col("home_goalie_id", "away_goalie_id").drop_nulls().first()
    )
    is_starter = pl.col("player_id").is_in(pl.concat_list("home_goalie_id", "away_goalie_id"))
    lineups = games.filter(date=as_of).appearances.join(starters, on="game_id")
    lineups = lineups.sort(is_starter, descending=True)
    predictions = pv.predict_games(games, league_actions, schedule, as_of, lineups)
    stored = league_run.table("game_predictions").filter(date=as_of)
    # RAPM's iterative solver starts from another point, so ratings agree only to its tolerance.
    columns = ("game_id", "home_win_probability", "overtime_probability")
    assert_frame_equal(predictions.select(columns), stored.select(columns), abs_tol=1e-3)


def test_predict_games_back_to_back_lowers_the_win_probability(games, league_actions, schedule):
    home, away = schedule.select("home_team", "away_team").row(0)
    other = next(team for team in games.games["home_team"] if team not in (home, away))
    start = games.games["date"].max()
    future = pl.DataFrame(
        {
            "game_id": [1, 2, 3],
            "date": [start + timedelta(days) for days in (3, 6, 7)],
            "home_team": home,
            "away_team": [away, other, away],
        }
    )
    predictions = pv.predict_games(games, league_actions, pd.DataFrame(future.to_dicts()))
    rested, _, back_to_back = predictions["home_win_probability"]
    assert rested - back_to_back > 0.02
    assert predictions["overtime_probability"].is_between(0.1, 0.35).all()


def test_predict_games_without_on_ice_players_ranks_teams_by_results(games, league_actions):
    stripped = replace(
        games.with_columns(pl.col("home_on_ice", "away_on_ice").list.head(0)),
        appearances=games.appearances.clear(),
        shifts=games.shifts.clear(),
    )
    predictions = pv.predict_games(stripped, league_actions, games.games)
    margins = games.games["home_goals"] - games.games["away_goals"]
    assert predictions.select(pl.corr("expected_goal_difference", pl.lit(margins))).item() > 0.15


@pytest.mark.parametrize(
    ("changes", "lineups", "message"),
    [
        ({"home_team": pl.lit("NOPE")}, None, "No team is called NOPE"),
        ({"game_id": 1, "away_team": pl.col("home_team")}, None, "two teams"),
        ({"date": pl.lit("soon")}, None, "YYYY-MM-DD"),
        ({}, {"NOPE": [5]}, "player_id 5"),
    ],
)
def test_predict_games_invalid_input_raises(
    games, league_actions, schedule, changes, lineups, message
):
    with pytest.raises(pv.UsageError, match=message):
        pv.predict_games(games, league_actions, schedule.with_columns(**changes), lineups=lineups)


def test_simulate_season_ignores_later_results(games, league_actions, as_of):
    odds = pv.simulate_season(games, league_actions, as_of=as_of, simulation_count=500)
    earlier = games.filter(pl.col("date") < as_of)
    rules = pv.infer_league_rules(games)
    expected = pv.simulate_season(earlier, league_actions, games.games, as_of, 500, rules=rules)
    assert_frame_equal(odds, expected)
    assert odds["championship_probability"].sum() == pytest.approx(1)
    assert (odds["points_lower"] > odds["current_points"]).all()
    assert not odds["is_schedule_approximated"].any()


def test_simulate_season_in_the_offseason_uses_the_given_lineups(games, league_actions):
    team = games.games["home_team"][0]
    skaters = pv.ratings(games, league_actions).filter(pl.col("position") != "G")
    before, after = (
        pv.simulate_season(games, league_actions, as_of="2031-09-01", lineups=lineups)
        .filter(team=team)
        .row(0, named=True)
        for lineups in (None, {team: skaters.top_k(18, by="rating")["player_id"]})
    )
    assert (before["season"], before["record"]) == (2031, "0-0-0")
    assert before["is_schedule_approximated"]
    assert after["points"] > before["points"] + 2
