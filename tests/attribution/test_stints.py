from copy import replace

import polars as pl
import pytest
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.attribution.stints import build_stints


def sum_player_seconds(games):
    players = games.players.sort("player_id").with_columns(is_goalie=pl.col("position") == "G")
    stints = build_stints(games, games.events, players)
    return stints, {
        player_id: stints.table["toi_seconds"].filter((stints.skaters == index).any((1, 2))).sum()
        for index, player_id in enumerate(players["player_id"])
    }


def test_build_stints_from_lineups_reproduces_ice_time():
    games = pv.read_games(build_game())
    _, seconds = sum_player_seconds(games)
    skaters = games.appearances.join(
        games.players.filter(pl.col("position") != "G"), on="player_id"
    )
    expected = dict(skaters.select("player_id", "toi_seconds").iter_rows())
    assert {player_id: seconds[player_id] for player_id in expected} == expected


@pytest.mark.parametrize(("event_type", "expected_stint"), [("shot", 0), ("faceoff", 1)])
def test_build_stints_event_at_line_change_goes_to_correct_unit(event_type, expected_stint):
    games = pv.read_games(build_game())
    first = games.events.drop_nulls("home_on_ice").row(0, named=True)
    rows = [
        (first["game_id"], player_id, side, 1, 0, 40 if player_id == 101 else 90)
        for side in ("home", "away")
        for player_id in first[f"{side}_on_ice"]
    ]
    shifts = pl.DataFrame(
        [*rows, (first["game_id"], 112, "home", 1, 40, 90)], games.shifts.schema, orient="row"
    )
    events = games.events.head(1).with_columns(
        period_seconds=40, event_type=pl.lit(event_type, games.events["event_type"].dtype)
    )
    stints, seconds = sum_player_seconds(replace(games, shifts=shifts, events=events))
    assert (seconds[101], seconds[112]) == (40, 50)
    assert stints.event_stints.tolist() == [expected_stint]


def test_build_stints_action_with_unknown_lineup_is_in_no_stint():
    games = pv.read_games(build_game())
    is_last_goal = pl.col("event_number") == pl.col("event_number").filter(event_type="goal").max()
    stints, _ = sum_player_seconds(games.with_columns(pl.when(~is_last_goal).then("home_on_ice")))
    row = games.events.select(is_last_goal.arg_true()).item()
    assert sum_player_seconds(games)[0].event_stints[row] >= 0
    assert stints.event_stints[row] == -1
