from datetime import date

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.teams.results import RESULTS
from puckvalue.teams.schedule import build_remaining_schedule

NHL = pv.read_league_rules()
GAMES = ("A B 1 0", "C D 1 0", "B C 1 0", "D A 1 0")


@pytest.mark.parametrize("season", [2012, 2018, 2026])
def test_build_remaining_schedule_no_games_approximates_balanced_season(season):
    schedule = build_remaining_schedule(NHL, RESULTS.to_frame(), season)
    game_count = NHL.get_games_per_team(season)
    assert set(pl.concat([schedule["home_team"], schedule["away_team"]]).unique_counts()) == {
        game_count
    }
    assert (schedule["home_team"].unique_counts() - game_count / 2).abs().max() <= 1
    assert (schedule["home_team"] != schedule["away_team"]).all()
    assert schedule["is_approximated"].all()
    assert schedule["game_id"].is_unique().all()


def test_build_remaining_schedule_past_date_replays_later_games(build_rules, parse_results):
    rules, results = build_rules(games_per_team=2), parse_results(*GAMES)
    schedule = build_remaining_schedule(rules, results, 2030, date(2030, 10, 3))
    assert schedule.rows() == [
        (3, date(2030, 10, 3), "B", "C", False),
        (4, date(2030, 10, 4), "D", "A", False),
    ]


def test_build_remaining_schedule_partial_schedule_drops_played_and_approximates_rest(
    build_rules, parse_results
):
    games = parse_results(*GAMES)
    without_ids = pv.read_schedule(games.head(3).drop("game_id"))
    rules = build_rules(games_per_team=2)
    schedule = build_remaining_schedule(rules, games.head(2), 2030, schedule=without_ids)
    assert schedule.select("home_team", "away_team", "is_approximated").rows() == [
        ("B", "C", False),
        ("D", "A", True),
    ]


def test_build_remaining_schedule_after_suspension_is_empty():
    before, after = (
        build_remaining_schedule(NHL, RESULTS.to_frame(), 2019, date(2020, 3, day))
        for day in (11, 12)
    )
    assert (before.height, after.height) == (1271, 0)


@pytest.mark.parametrize(("season", "expected"), [(2030, "A 2 games"), (2031, "no regular-season")])
def test_build_remaining_schedule_inconsistent_schedule_raises(
    build_rules, parse_results, season, expected
):
    rules, games = build_rules(games_per_team=1), parse_results(*GAMES)
    with pytest.raises(pv.UsageError, match=expected):
        build_remaining_schedule(rules, games.clear(), season, schedule=games)
