import json

import format_fixtures as fixtures
import polars as pl
import pytest
from format_fixtures import PLAYERS, PLAYS, SHIFTS, write_files

import puckvalue as pv

EXPECTED_LINEUPS = [(play.get_on_ice("home"), play.get_on_ice("away")) for play in PLAYS]


def read_with_shifts(directory, shifts, feed):
    files = {"plays.json": feed, "shifts.json": fixtures.build_api_shifts(shifts)}
    return pv.read_games(write_files(directory, files))


def remove_player(player_id):
    return [shift for shift in SHIFTS if shift[0] != player_id]


@pytest.mark.parametrize(
    ("shifts", "feed"),
    [
        (remove_player(112), fixtures.build_statsapi_feed()),
        ([*SHIFTS, (111, 2, 200, 700)], fixtures.build_api_plays()),
        (
            [
                (player, period, *(99 if time == 100 else time for time in span))
                for player, period, *span in SHIFTS
            ],
            fixtures.build_api_plays(),
        ),
    ],
    ids=["skater in box score", "false shift", "line change before goal"],
)
def test_read_games_recoverable_shifts_equal_intact_shifts(tmp_path, shifts, feed):
    games = read_with_shifts(tmp_path, shifts, feed)
    assert sorted(games.shifts.drop("game_id", "side").rows()) == sorted(SHIFTS)
    assert games.events.select("home_on_ice", "away_on_ice").rows() == EXPECTED_LINEUPS
    assert games.appearances["toi_seconds"].to_list() == list(map(fixtures.get_ice_time, PLAYERS))
    assert games.problems["kind"].to_list() == ["repaired_shifts"]


def test_read_games_shift_without_end_lasts_while_team_is_short(tmp_path):
    chart = json.loads(fixtures.build_api_shifts())
    for row in chart["data"]:
        if row["playerId"] == 111 or row["period"] == 3:
            row |= {"endTime": "", "duration": None}
    files = {"plays.json": fixtures.build_api_plays(), "shifts.json": json.dumps(chart)}
    games = pv.read_games(write_files(tmp_path, files))
    assert sorted(games.shifts.drop("game_id", "side").rows()) == sorted(SHIFTS)


def test_read_games_goalie_missing_from_shifts_gives_no_empty_net(tmp_path):
    games = read_with_shifts(tmp_path, remove_player(100), fixtures.build_api_plays())
    assert not games.events["home_net_empty"].any()
    assert games.appearances.filter(side="home")["toi_seconds"].min() != 0


def test_read_games_shifts_with_opening_faceoff_only_gives_incomplete_game(tmp_path):
    games = read_with_shifts(tmp_path, SHIFTS, fixtures.build_api_plays(PLAYS[:2]))
    assert games.problems["kind"].to_list() == ["incomplete_game"]
    assert games.shifts.is_empty()


def test_games_filter_and_concat_carry_shifts(tmp_path):
    games = read_with_shifts(tmp_path, SHIFTS, fixtures.build_api_plays())
    no_games = games.filter(pl.col("season") < 0)
    assert no_games.shifts.is_empty()
    assert pv.Games.concat([no_games, *games.iter_seasons()]).shifts.height == len(SHIFTS)
