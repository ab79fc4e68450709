"""Play-by-play tables after editing in a spreadsheet."""

from datetime import time

import format_fixtures as fixtures
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scraper_rows import build_full_game, build_game, build_row
from xlsxwriter import Workbook

import puckvalue as pv
from puckvalue.providers.clocks import parse_elapsed_seconds, parse_periods

EVENTS_CSV = """\
game_id,date,home_team,away_team,period,period_seconds,event_type,side,player_name,player_id
1001,2031-01-05,Owls,Foxes,1,0,faceoff,home,Ann Lind,11
1001,2031-01-05,Owls,Foxes,1,70,penalty,away,Mia Roth,21
1001,2031-01-05,Owls,Foxes,1,90,goal,home,Ann Lind,11
1001,2031-01-05,Owls,Foxes,1,90,faceoff,away,Eva Stern,22
1001,2031-01-05,Owls,Foxes,2,1100,missed_shot,away,Eva Stern,22
1001,2031-01-05,Owls,Foxes,3,1200,game_end,,,
"""
EVENTS = pl.read_csv(EVENTS_CSV.encode())
SCRAPER = build_game()


def assert_games_equal(actual, expected):
    for name in ("games", "events", "players", "appearances"):
        assert_frame_equal(getattr(actual, name), getattr(expected, name))


def change_alternate_rows(table, *columns):
    text = pl.col(columns)
    is_changed = pl.int_range(pl.len()) % 2 == 1
    return table.with_columns(
        pl.when(is_changed).then(text.str.to_lowercase() + " ").otherwise(text)
    )


@pytest.fixture(scope="module")
def clean_games():
    return {"events": pv.read_games(EVENTS), "scraper": pv.read_games(SCRAPER)}


EDITS = {
    "events-sorted": (EVENTS.sort("event_type"), []),
    "events-reversed": (EVENTS.reverse(), []),
    "events-doubled": (pl.concat([EVENTS, EVENTS]).sort("side"), ["duplicate_game"]),
    "events-overlap": (pl.concat([EVENTS[:3], EVENTS[1:]]), ["duplicate_rows"]),
    "events-goal_twice": (pl.concat([EVENTS[:3], EVENTS[2:]]), ["duplicate_rows"]),
    "events-case": (change_alternate_rows(EVENTS, "home_team", "side", "event_type"), []),
    "events-letters": (EVENTS.with_columns(pl.col("side").str.head(1).str.to_uppercase()), []),
    "events-dots": (EVENTS.with_columns(date=pl.lit("05.01.2031")), []),
    "events-serial": (EVENTS.with_columns(date=47853), []),
    "scraper-sorted": (SCRAPER.sort("Event", maintain_order=True), []),
    "scraper-index": (
        SCRAPER.with_row_index("Unnamed: 0").sample(fraction=1, shuffle=True, seed=1),
        [],
    ),
    "scraper-doubled": (pl.concat([SCRAPER, SCRAPER]).sort("Event"), ["duplicate_game"]),
    "scraper-typo": (SCRAPER.with_columns(SCRAPER["Home_Team"].clone().scatter(0, "HMO")), []),
    "scraper-case": (change_alternate_rows(SCRAPER, "Away_Team", "Ev_Zone", "Date"), []),
}


@pytest.mark.parametrize("name", EDITS)
def test_read_games_edited_table_gives_same_games(clean_games, name):
    table, expected_kinds = EDITS[name]
    games = pv.read_games(table)
    assert_games_equal(games, clean_games[name.partition("-")[0]])
    assert games.problems["kind"].to_list() == expected_kinds


def test_read_games_double_minor_keeps_both_rows():
    games = pv.read_games(pl.concat([EVENTS[:2], EVENTS[1:]]))
    assert games.events.filter(event_type="penalty").height == 2


def test_read_games_name_in_two_letter_cases_is_one_player():
    games = pv.read_games(change_alternate_rows(EVENTS.drop("player_id"), "player_name"))
    assert games.players.height == 3
    assert "Eva Stern" in games.players["name"]


@pytest.mark.parametrize("game_id", [2031010501, 2031020501, 2031030501])
def test_read_games_id_that_contradicts_date_is_not_nhl_id(game_id):
    games = pv.read_games(EVENTS.with_columns(game_id=game_id)).games
    assert games.select("season", "is_playoff").rows() == [(2030, False)]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (EVENTS_CSV.replace(",22", ",11"), "row 5: player id 11 .* Eva Stern and Ann Lind"),
        (EVENTS_CSV.replace("Eva Stern,22", ",11"), "row 5: player id 11 .* OWLS and FOXES"),
        (EVENTS_CSV.replace("Foxes", "owls"), "row 2: 'OWLS' under away_team is also"),
        (EVENTS_CSV.replace("goal,home", "goal,Hawks"), "row 4: 'Hawks' under side"),
        ("Title\n" + EVENTS_CSV.replace("\n", "\n\n").replace(",70,", ",x,"), "row 6: 'x'"),
        (EVENTS_CSV.replace("2031-01-05", "1/5/2031"), "row 2: the date 1/5/2031 is ambiguous"),
        (build_game(date="10/5/2030").write_csv(), "row 2: the date 10/5/2030 is ambiguous"),
    ],
    ids=["names", "teams", "one_team", "side", "blank_lines", "date", "scraper_date"],
)
def test_read_games_invalid_cell_names_row(tmp_path, text, expected_message):
    (tmp_path / "games.csv").write_text(text)
    with pytest.raises(pv.InputError, match=rf"games\.csv, {expected_message}"):
        pv.read_games(tmp_path)


def test_read_games_stray_cell_raises_with_its_reference(tmp_path):
    with Workbook(tmp_path / "games.xlsx") as workbook:
        EVENTS.write_excel(workbook, "Games")
        workbook.get_worksheet_by_name("Games").write("XFD1048576", "x")
    with pytest.raises(pv.InputError, match="cell XFD1048576 lies far outside"):
        pv.read_games(tmp_path)


@pytest.mark.parametrize(
    "clock",
    [
        ["0:00", "0:12", "1:10", "6:40", "17:30", "18:20"],
        ["0:00:00", "0:00:12", "0:01:10", "0:06:40", "0:17:30", "0:18:20"],
        ["0:00:00", "0:12:00", "1:10:00", "6:40:00", "17:30:00", "1899-12-31 18:20:00"],
        ["12:00 AM", "12:12:00 AM", "1:10:00 AM", "6:40 AM", "5:30 PM", "6:20:00 PM"],
        [time(0), time(0, 12), time(1, 10), time(6, 40), time(17, 30), time(18, 20)],
        [0.0, 0.12, 1.1, 6.4, 17.3, 18.2],
        ["0", "12.0", "70", "400.0", "1,050", "1100"],
        [round(seconds / 1440, 5) for seconds in (0, 12, 70, 400, 1050, 1100)],
        [seconds / 86_400 for seconds in (0, 12, 70, 400, 1050, 1100)],
    ],
)
def test_parse_elapsed_seconds_any_notation_gives_seconds(clock):
    table = pl.DataFrame({"clock": clock, "file": "a", "row_number": 2})
    assert parse_elapsed_seconds(table, "clock").to_list() == [0, 12, 70, 400, 1050, 1100]


@pytest.mark.parametrize(
    "clock",
    [["0.125", "1.100", "12.400", "1,050"], ["0:00.125", "0:01,1", "0:12.4", "17:30"]],
)
def test_parse_elapsed_seconds_fractions_are_kept(clock):
    table = pl.DataFrame({"clock": clock, "file": "a", "row_number": 2})
    assert parse_elapsed_seconds(table, "clock").to_list() == [0.125, 1.1, 12.4, 1050]


def test_parse_elapsed_seconds_decimal_minutes_raises():
    table = pl.DataFrame(
        {"clock": [0, 1.5, 18.75], "file": "a", "row_number": [2, 3, 4]}, strict=False
    )
    with pytest.raises(pv.InputError, match=r"a, row 3: '1\.5' under clock could be"):
        parse_elapsed_seconds(table, "clock")


def test_parse_periods_labels_give_numbers():
    labels = pl.Series(["1", "2nd", "P3", "ot", "2OT", "OT3", "SO", "late"])
    assert parse_periods(labels).to_list() == [1, 2, 3, 4, 5, 6, 5, None]


def test_hockey_scraper_block_by_unnamed_teammate_is_missed_shot():
    rows = build_full_game()
    rows[3] = build_row("BLOCK", 1, 50, "HOM", "Def", [103])
    rows[3]["Description"] = "HOM #3 NUMBER103 BLOCKED BY TEAMMATE, Wrist, Def. Zone"
    events = pv.read_games(build_game(rows)).events.filter(period_seconds=50)
    assert events.select("event_type", "side", "player_id", "zone").rows() == [
        ("missed_shot", "home", 103, "offensive")
    ]


def test_sportsdataverse_opposing_goalie_in_assist_slot_gets_no_assist():
    table = fixtures.build_hockeyr_table(is_sportsdataverse=True)
    is_home = pl.col("event_team_type") == "home"
    goalie_id = pl.when(is_home).then("away_goalie_id").otherwise("home_goalie_id")
    edited = table.with_columns(
        pl.col(name).fill_null(pl.when(event_type="GOAL").then(goalie_id))
        for name in ("event_player_2_id", "event_player_3_id")
    )
    assert not edited.equals(table)
    assert_games_equal(pv.read_games(edited), pv.read_games(table))
