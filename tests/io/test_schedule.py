import gzip
import json
from datetime import date

import pytest

import puckvalue as pv
from puckvalue.download.resources import locate_game_list


def write_game_list(directory, home_team_id=10):
    games = [
        {"id": game_id, "gameDate": "2026-10-07", "homeTeamId": home, "visitingTeamId": 68}
        for game_id, home in [(2026010001, 7000), (2026020001, home_team_id), (2026030111, None)]
    ]
    path = directory / "2026-27" / locate_game_list(2026).file_name
    path.parent.mkdir()
    path.write_bytes(gzip.compress(json.dumps({"data": games}).encode()))
    return path


def test_read_schedule_cached_game_list_gives_regular_season_with_team_codes(tmp_path):
    path = write_game_list(tmp_path)
    expected = [(2026020001, date(2026, 10, 7), "TOR", "UTA")]
    assert pv.read_schedule(path).rows() == pv.read_schedule(tmp_path).rows() == expected


def test_read_schedule_unknown_team_id_raises(tmp_path):
    with pytest.raises(pv.InputError, match=r"2026020001.*unknown team id.*999"):
        pv.read_schedule(write_game_list(tmp_path, home_team_id=999))


def test_read_schedule_directory_without_game_list_raises(tmp_path):
    with pytest.raises(pv.InputError, match="puckvalue fetch"):
        pv.read_schedule(tmp_path)


def test_read_schedule_table_without_ids_is_sorted_and_numbered(write_text_file):
    path = write_text_file("Schedule\nDate;Visitor;Home\n25.10.2026;t.b;TOR\n13.10.2026;BOS;MTL\n")
    assert pv.read_schedule(path).rows() == [
        (-1, date(2026, 10, 13), "MTL", "BOS"),
        (-2, date(2026, 10, 25), "TOR", "TBL"),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,2026-10-07,TOR,\n", "row 2: a game needs"),
        ("1,2026-10-07,TOR,TOR\n", "row 2: a game needs"),
        ("1,,TOR,BOS\n", "row 2: a game needs"),
        ("1,soon,TOR,BOS\n", "'soon'"),
        ("1,2026-10-07,TOR,BOS\n1,2026-10-08,MTL,BOS\n", "game id 1"),
        ("", "no regular-season game"),
    ],
)
def test_read_schedule_invalid_table_names_cause(write_text_file, rows, expected):
    with pytest.raises(pv.InputError, match=expected):
        pv.read_schedule(write_text_file("game_id,date,home_team,away_team\n" + rows))
