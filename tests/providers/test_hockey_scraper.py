import gzip
from datetime import date

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scraper_rows import AWAY, HOME, build_full_game, build_game, build_row

import puckvalue as pv


def get_event(games, **constraints):
    return games.events.filter(**constraints).row(0, named=True)


def assert_games_equal(actual, expected):
    for name in ("games", "events", "players", "appearances"):
        assert_frame_equal(getattr(actual, name), getattr(expected, name))


def test_hockey_scraper_full_game_fills_common_tables():
    games = pv.read_games(build_game())
    assert games.games.drop("source").row(0) == (
        *(2030020001, 2030, date(2030, 10, 5), "HOM", "AWY"),
        *(False, 2, 1, True),
    )
    goals = games.events.filter(event_type="goal")
    assert goals["goal_diff"].to_list() == [0, 1, 2]
    assert goals["manpower_diff"].to_list() == [0, 1, 0]
    assert goals.select("first_assist_id", "second_assist_id").row(0) == (102, 104)
    penalty = get_event(games, event_type="penalty")
    assert (penalty["opponent_id"], penalty["penalty_minutes"]) == (112, 2)
    assert games.problems.is_empty()


def test_hockey_scraper_block_is_attributed_to_blocker():
    block = get_event(pv.read_games(build_game()), event_type="blocked_shot")
    assert (block["side"], block["player_id"], block["opponent_id"]) == ("away", 204, 103)
    assert (block["zone"], block["x_feet"]) == ("defensive", -60)


def test_hockey_scraper_teammate_block_becomes_missed_shot():
    rows = build_full_game()
    rows[3] = build_row("BLOCK", 1, 50, "HOM", "Def", [101, 103])
    miss = get_event(pv.read_games(build_game(rows)), period_seconds=50)
    assert (miss["event_type"], miss["side"], miss["player_id"]) == ("missed_shot", "home", 103)


def test_hockey_scraper_shots_have_positive_x():
    shots = pv.read_games(build_game()).events.filter(pl.col("event_type").is_in(["shot", "goal"]))
    assert shots["x_feet"].drop_nulls().to_list() == [70, 80, 75]


def test_hockey_scraper_full_game_gives_ice_time_and_plus_minus():
    rows = pv.read_games(build_game()).appearances.select("player_id", "toi_seconds", "plus_minus")
    appearances = {
        player: (seconds, plus_minus) for player, seconds, plus_minus in rows.iter_rows()
    }
    assert appearances[101] == (3250, 0)
    assert appearances[112] == (350, 0)  # a power-play goal does not count toward plus-minus
    assert appearances[203] == (3550, 0)
    assert appearances[100] == (3600, 0)


def test_hockey_scraper_empty_net_goal_counts_plus_and_extra_attacker():
    rows = build_full_game()
    rows.insert(-2, build_row("GOAL", 3, 1190, "HOM", "Neu", [101], away=[*AWAY[:5], 211]))
    games = pv.read_games(build_game(rows))
    goal = get_event(games, period_seconds=1190)
    assert (goal["manpower_diff"], goal["away_net_empty"]) == (-1, True)
    assert games.appearances.filter(player_id=101)["plus_minus"].item() == 1


def test_hockey_scraper_positions_come_from_slots_unless_listed():
    positions = dict(
        pv.read_games(build_game()).players.select("player_id", "position").iter_rows()
    )
    assert [positions[player] for player in HOME] == ["F", "F", "F", "D", "D", "G"]
    player_list = pl.DataFrame({"player_id": [104], "position": ["LW"], "name": ["Ann Example"]})
    players = pv.read_games(build_game(), players=player_list).players
    assert players.filter(player_id=104).row(0)[1:3] == ("Ann Example", "F")


@pytest.mark.parametrize(
    ("number", "day", "game_id"),
    [
        (20001, "2021-01-13", 2020020001),
        (30416, "2020-09-28", 2019030416),
        (20001, "2007-09-29", 2007020001),
    ],
)
def test_hockey_scraper_date_determines_season(number, day, game_id):
    assert pv.read_games(build_game(number=number, date=day)).games["game_id"].item() == game_id


@pytest.mark.parametrize(("number", "is_shootout"), [(20001, True), (30111, False)])
def test_hockey_scraper_period_five_is_shootout_only_in_regular_season(number, is_shootout):
    rows = [
        build_row("FAC", 1, 0, "HOM", "Neu", [101, 201]),
        build_row("GOAL", 5, 0, "AWY", "Off", [201]),
    ]
    games = pv.read_games(
        build_game([*rows, build_row("GEND", 5)], number=number, date="2031-04-20")
    )
    assert get_event(games, event_type="goal")["is_shootout"] == is_shootout
    assert games.games.select("home_goals", "away_goals").row(0) == (0, 1)


def test_hockey_scraper_missing_id_is_matched_by_name_or_derived():
    rows = build_full_game()
    rows[2] |= {"p1_ID": None}
    rows[3] |= {"p1_ID": None, "p1_name": "SOME ROOKIE"}
    games = pv.read_games(build_game(rows))
    assert get_event(games, event_type="shot")["player_id"] == 102
    assert get_event(games, event_type="blocked_shot")["player_id"] < 0
    assert games.problems["kind"].to_list() == ["player_without_id"]


def test_hockey_scraper_files_gzip_and_frames_give_same_games(tmp_path):
    tables = [build_game(number=20001 + n, date=f"2030-10-0{n + 1}") for n in range(3)]
    (tmp_path / "games").mkdir()
    for name, table in zip("cab", tables, strict=True):
        table.write_csv(tmp_path / "games" / f"{name}.csv")
    season = pl.concat(reversed(tables))
    gzip_path = tmp_path / "season.csv.gz"
    gzip_path.write_bytes(gzip.compress(season.write_csv().encode()))
    expected = pv.read_games(tmp_path / "games")
    assert len(expected) == 3
    files = sorted((tmp_path / "games").iterdir(), reverse=True)
    for source in (files, gzip_path, season, pd.read_csv(gzip_path), tables):
        assert_games_equal(pv.read_games(source), expected)


@pytest.mark.parametrize(
    "serialize",
    [
        lambda table: table.write_csv(line_terminator="\r\n", include_bom=True),
        lambda table: table.write_csv(separator=";", decimal_comma=True),
        lambda table: "Exported games\n\n" + table.write_csv().rstrip("\n"),
        lambda table: table.rename(str.upper).write_csv(quote_style="always") + "\n\n",
        lambda table: table.write_csv(separator="|", line_terminator="\r"),
    ],
)
def test_hockey_scraper_csv_dialects_give_same_games(tmp_path, serialize):
    (tmp_path / "game.csv").write_bytes(serialize(build_game()).encode())
    assert_games_equal(pv.read_games(tmp_path), pv.read_games(build_game()))
