import gzip
import json
import zipfile
from datetime import date, timedelta

import format_fixtures as fixtures
import polars as pl
import pytest
from format_fixtures import PLAYERS, PLAYS, write_files
from polars.testing import assert_frame_equal

import puckvalue as pv

FORMATS = fixtures.build_formats()


def get_lineups(games):
    return games.events.select(pl.col("home_on_ice", "away_on_ice").list.sort()).rows()


EXPECTED_LINEUPS = [(play.get_on_ice("home"), play.get_on_ice("away")) for play in PLAYS]


@pytest.mark.parametrize("source", FORMATS)
def test_read_games_each_format_gives_same_game(tmp_path, source):
    games = pv.read_games(
        write_files(tmp_path, FORMATS[source]), players=fixtures.build_player_list()
    )
    columns = ("event_type", "period", "period_seconds", "side", "zone", "player_id")
    assert games.events.select(columns).rows() == [play[:6] for play in PLAYS]
    manpower = [len(home) - len(away) for home, away in EXPECTED_LINEUPS]
    assert games.events["manpower_diff"].to_list() == manpower
    game_rows = games.games.select("game_id", "home_goals", "away_goals", "source").rows()
    assert game_rows == [(fixtures.GAME_ID, 2, 1, source)]
    assert games.problems.is_empty()
    appearances = games.appearances.select("player_id", "toi_seconds").rows()
    assert appearances == [(player, fixtures.get_ice_time(player)) for player in PLAYERS]
    if source != "statsapi":
        assert get_lineups(games) == EXPECTED_LINEUPS
    if source != "thesis":
        assert games.games["date"].item() == date(2030, 10, 5)
        assert games.events["opponent_id"].to_list() == [play.opponent for play in PLAYS]
        assists = games.events.select("first_assist_id", "second_assist_id").rows()
        assert assists == [tuple(fixtures.pad_with_nulls(play.assists, 2)) for play in PLAYS]
    if source not in ("thesis", "html_report"):
        assert set(games.events.filter(zone="offensive")["x_feet"]) == {70}


@pytest.mark.slow
def test_read_games_all_formats_plain_or_archived_give_one_game(tmp_path):
    files = {
        f"{source}-{name}": text for source in FORMATS for name, text in FORMATS[source].items()
    }
    plain = pv.read_games(write_files(tmp_path / "plain", files))
    assert (len(plain), plain.events.height, plain.players.height) == (1, len(PLAYS), len(PLAYERS))
    assert plain.problems.is_empty()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("__MACOSX/._junk", "junk")
        for number, text in enumerate(reversed(files.values())):
            archive.writestr(f"games/{number}", gzip.compress(text.encode()))
    archived = pv.read_games(tmp_path / "all.zip")
    for name in ("games", "events", "players", "appearances", "problems"):
        assert_frame_equal(getattr(archived, name), getattr(plain, name))


def test_read_games_two_sources_merge_lineups_and_coordinates(tmp_path):
    partial_plays = [play for play in PLAYS if play.type in ("shot", "goal", "penalty")]
    files = {
        "early.json": fixtures.build_api_plays(partial_plays),
        "PL020001.HTM": fixtures.build_html_plays(),
    }
    games = pv.read_games(write_files(tmp_path, files))
    assert games.games["source"].item() == "html_report+nhl_api"
    assert get_lineups(games) == EXPECTED_LINEUPS
    assert games.events.drop_nulls("x_feet")["event_type"].to_list() == [
        play.type for play in partial_plays
    ]


def test_read_games_revised_feed_with_fewer_events_takes_priority(tmp_path):
    revised = [play for play in PLAYS if play.seconds != 60]
    games = pv.read_games(
        write_files(tmp_path, {"new.json": fixtures.build_api_plays(revised)} | FORMATS["hockeyr"])
    )
    assert games.events.height == len(revised)
    assert games.events["home_on_ice"].null_count() == 0


def test_shift_chart_invalid_shifts_are_repaired(tmp_path):
    invalid_shifts = [(101, 1, 0, 100), (102, 1, 50, 90), (103, 2, 70, 70), (999, 1, 0, 60)]
    chart = json.loads(fixtures.build_api_shifts(fixtures.SHIFTS + invalid_shifts))
    chart["data"][1]["endTime"] = ""
    games = pv.read_games(
        write_files(tmp_path, FORMATS["nhl_api"] | {"shifts.json": json.dumps(chart)})
    )
    assert games.problems["kind"].to_list() == ["foreign_shifts", "repaired_shifts"]
    assert get_lineups(games) == EXPECTED_LINEUPS
    assert games.appearances["toi_seconds"].to_list() == list(map(fixtures.get_ice_time, PLAYERS))


def test_shift_chart_extra_shift_at_goal_is_excluded(tmp_path):
    chart = fixtures.build_api_shifts([*fixtures.SHIFTS, (111, 2, 595, 600)])
    games = pv.read_games(write_files(tmp_path, FORMATS["nhl_api"] | {"shifts.json": chart}))
    assert get_lineups(games) == EXPECTED_LINEUPS


@pytest.mark.parametrize("shifts", [[], fixtures.SHIFTS[:30]], ids=["empty", "partial"])
def test_shift_chart_incomplete_falls_back_to_html_reports(tmp_path, shifts):
    write_files(tmp_path, FORMATS["nhl_api"] | {"shifts.json": fixtures.build_api_shifts(shifts)})
    without_reports = pv.read_games(tmp_path)
    assert without_reports.events.filter(period=3)["home_on_ice"].is_null().all()
    for player, seconds in without_reports.appearances.select("player_id", "toi_seconds").rows():
        assert seconds in (None, fixtures.get_ice_time(player))
    assert without_reports.problems["kind"].to_list() == ["incomplete_shifts"] * bool(shifts)
    write_files(tmp_path, {side: fixtures.build_html_shifts(side) for side in ("home", "away")})
    assert get_lineups(pv.read_games(tmp_path)) == EXPECTED_LINEUPS


def test_read_games_bios_add_players_and_other_responses_are_ignored(tmp_path):
    responses = {
        "skaters": {
            "data": [
                {
                    "playerId": 101,
                    "skaterFullName": "Al B",
                    "birthDate": "2001-02-03",
                    "shootsCatches": "R",
                    "positionCode": "L",
                }
            ]
        },
        "goalies": {"data": [{"playerId": 100, "goalieFullName": "Cy D"}], "total": 1},
        "page": {"playerId": 102, "playerSlug": "x", "birthDate": "2004-05-06", "position": "D"},
        "list": {"data": [{"id": 2030020001, "gameType": 2}], "total": 1},
        "schedule": {"games": [{"gameType": 2, "homeTeam": {}}]},
    }
    files = {name: json.dumps(response) for name, response in responses.items()}
    files["ES020001.HTM"] = fixtures.build_html_page("Event Summary", "")
    games = pv.read_games(write_files(tmp_path, files | FORMATS["nhl_api"]))
    assert games.problems.is_empty()
    skater = games.players.filter(player_id=101)
    assert skater.select("handedness", "detailed_position").row(0) == ("R", "LW")
    assert games.players.select("player_id", "name", "position", "birth_date").head(3).rows() == [
        (100, "Cy D", "G", None),
        (101, "Al B", "F", date(2001, 2, 3)),
        (102, fixtures.get_name(102), "D", date(2004, 5, 6)),
    ]


def test_read_games_goal_count_mismatch_is_reported(tmp_path):
    games = pv.read_games(
        write_files(tmp_path / "a", {"game": fixtures.build_api_plays(score=(3, 1))})
    )
    assert games.problems["kind"].to_list() == ["score_mismatch"]
    feed = fixtures.build_statsapi_feed([play for play in PLAYS if play.player != 202])
    games = pv.read_games(write_files(tmp_path / "b", {"game": feed}))
    assert games.problems["kind"].to_list() == ["box_score_mismatch"]


def test_statsapi_late_entry_sorts_before_faceoff_in_same_second(tmp_path):
    feed = fixtures.build_statsapi_feed([*PLAYS[:5], *PLAYS[6:10], PLAYS[5], *PLAYS[10:]])
    events = pv.read_games(write_files(tmp_path, {"feed": feed})).events
    assert events["event_type"].to_list() == [play.type for play in PLAYS]


@pytest.mark.parametrize(
    ("name", "header", "game_id"),
    [
        ("a.htm", "samedi 13 octobre 2007</td><td>Match/Game 0061", 2007020061),
        ("a.htm", "Stanley Cup Final</td><td>Monday, September 28, 2020 Game 0416", 2019030416),
        ("PL030111.HTM", "Wednesday, April 9, 2008 Game 0111", 2007030111),
        ("a.htm", "Saturday, September 29, 2007 Game 0001", 2007020001),
    ],
)
def test_html_report_header_determines_game_id(tmp_path, name, header, game_id):
    games = pv.read_games(write_files(tmp_path, {name: fixtures.build_html_plays(header=header)}))
    assert games.games["game_id"].item() == game_id


def test_html_report_namesakes_get_distinct_stable_ids(tmp_path):
    def read_player_ids(directory, **names):
        games = pv.read_games(
            write_files(tmp_path / directory, {"a": fixtures.build_html_plays(**names)})
        )
        return set(games.players["player_id"])

    plain = read_player_ids("plain")
    namesakes = read_player_ids(
        "namesakes",
        get_name=lambda player_id: fixtures.get_name(
            101 if player_id in (102, 104, 201) else player_id
        ),
    )
    assert len(namesakes) == len(plain) == len(PLAYERS)
    assert max(plain) < 0
    assert len(plain & namesakes) == len(PLAYERS) - 4


def test_html_report_namesakes_take_ids_from_list_or_roster(tmp_path):
    def get_name(player):
        return fixtures.get_name(101 if player == 104 else player)

    player_list = fixtures.build_player_list().with_columns(name=pl.Series(map(get_name, PLAYERS)))
    write_files(tmp_path, {"a": fixtures.build_html_plays(get_name)})
    assert get_lineups(pv.read_games(tmp_path, players=player_list)) == EXPECTED_LINEUPS
    write_files(tmp_path, {"b": fixtures.build_api_plays([], get_name=get_name)})
    assert get_lineups(pv.read_games(tmp_path)) == EXPECTED_LINEUPS


def test_html_report_namesake_with_other_position_and_team_gets_other_id(tmp_path):
    def get_name(player):
        return "Kim Other" if player == 104 else f"Kim Z{player}"

    later = fixtures.build_api_plays(
        get_name=lambda player_id: "Kim Other" if player_id == 201 else fixtures.get_name(player_id)
    )
    earlier = fixtures.build_html_plays(get_name, header="Monday, May 3, 2010 Game 0007")
    players = pv.read_games(write_files(tmp_path, {"a": earlier, "b": later})).players
    assert players.filter(name="Kim Other")["position"].to_list() == ["D", "F"]


def test_thesis_frame_without_positions_infers_goalies():
    times = pl.Series("EventTime", [timedelta(seconds=play.seconds) for play in PLAYS])
    games = pv.read_games(
        fixtures.build_thesis_table().with_columns(times).sample(fraction=1, shuffle=True, seed=1)
    )
    assert games.events["period_seconds"].to_list() == [play.seconds for play in PLAYS]
    assert games.players.filter(position="G")["player_id"].to_list() == [100, 200]
    assert games.events["away_skaters"].min() == 4


def test_sportsdataverse_changes_without_game_id_give_exact_ice_time(tmp_path):
    table = fixtures.build_hockeyr_table(is_sportsdataverse=True)
    change_cells = {
        "event_type": pl.lit("CHANGE"),
        "game_id": pl.lit(None, pl.Int64),
        "period_seconds": 25,
    }
    change = table[-3].with_columns(**change_cells, home_on_1_id=111).cast(table.schema)
    table = pl.concat([table[:-2], change, table[-2:]]).with_columns(
        event_idx=pl.int_range(pl.len())
    )
    table.write_parquet(tmp_path / "season")
    games = pv.read_games(tmp_path)
    assert games.problems.is_empty()
    assert games.appearances.filter(player_id=111)["toi_seconds"].item() == 350 + 1175
