"""The requests that a first_result fetch and later fetches send, and the files that they store."""

import gzip
import json
import os
from datetime import date, datetime, timedelta

import polars as pl
import pytest
from download import mock_nhl_server as mock
from download.mock_nhl_server import (
    build_response,
    get_chart_path,
    get_list_path,
    get_plays_path,
    get_report_path,
)

from puckvalue import DownloadError, fetch, read_games
from puckvalue.exceptions import UsageError
from puckvalue.io.files import list_files

GAME_ID = 2023020001


def list_file_names(result):
    return [path.name for path in list_files([result])]


def read_cached_body(result, name):
    return gzip.decompress((result.folder / name).read_bytes())


def test_fetch_new_season_stores_raw_responses(server, game_ids, tmp_path):
    server.add_game(2023010001)
    server.add_game(2023040001)
    server.add_game(2023030117, state=1)
    server.add_game(2023020003, date.today(), state=3, gameDate=None, homeScore=0)
    result = fetch(2023)
    assert (result.fetched, result.kept, result.failed, result.problems) == (game_ids, (), (), {})
    assert result.folder == tmp_path / "cache" / "2023-24"
    assert list_file_names(result) == [
        *(
            f"{game_id}-{suffix}.json.gz"
            for game_id in game_ids
            for suffix in ("play-by-play", "shift-chart")
        ),
        "goalie-bios.json.gz",
        "skater-bios.json.gz",
    ]
    assert read_cached_body(result, f"{GAME_ID}-play-by-play.json.gz") == server.get_body(
        get_plays_path(GAME_ID)
    )
    assert read_cached_body(result, f"{GAME_ID}-shift-chart.json.gz") == server.get_body(
        get_chart_path(GAME_ID)
    )
    assert len(server.pop_request_paths()) == 9


def test_fetch_old_scored_game_not_marked_final_downloads_it(server):
    server.add_game(GAME_ID, state=1, homeScore=2)
    assert fetch(2023).fetched == (GAME_ID,)


def test_fetch_second_call_requests_only_new_games(server, game_ids):
    fetch(2023)
    server.pop_request_paths()
    assert fetch(2023).kept == game_ids
    assert server.pop_request_paths() == [get_list_path(2023)]
    server.add_game(2023030112)
    result = fetch(2023)
    assert (result.fetched, result.kept) == ((2023030112,), game_ids)
    assert server.pop_request_paths() == [
        get_list_path(2023),
        get_plays_path(2023030112),
        get_chart_path(2023030112),
    ]
    assert len(fetch(2023, refresh=True).fetched) == 4


def test_fetch_recent_game_downloads_it_again(server):
    yesterday = date.today() - timedelta(days=1)
    old_id, recent_id = (yesterday.year * 10**6 + 20_000 + number for number in (1, 2))
    server.add_game(old_id, yesterday - timedelta(days=9))
    server.add_game(recent_id, yesterday)
    fetch(yesterday.year)
    assert fetch(yesterday.year).fetched == (recent_id,)


def test_fetch_files_older_than_stable_date_replaces_them(server, game_ids):
    server.responses[get_chart_path(GAME_ID)] = []
    server.responses[get_report_path(GAME_ID, "TH")] = mock.build_report(
        GAME_ID, "End of Period 2", row_count=2
    )
    first_result = fetch(2023)
    assert first_result.incomplete == (GAME_ID,)
    game_night = datetime(2023, 10, 10, 23).timestamp()
    for file in first_result.folder.glob(f"{GAME_ID}*"):
        os.utime(file, (game_night, game_night))
    server.add_game(GAME_ID)
    result = fetch(2023)
    assert (result.fetched, result.incomplete) == ((GAME_ID,), ())
    assert read_cached_body(result, f"{GAME_ID}-TH-home-shifts.html.gz") == mock.build_report(
        GAME_ID
    )
    assert fetch(2023).kept == game_ids


@pytest.mark.parametrize(
    "chart",
    [
        [],
        mock.build_shifts(GAME_ID, typeCode=505),
        mock.build_shifts(GAME_ID + 1),
        mock.build_shifts(GAME_ID, teamId=5),
        mock.build_shifts(GAME_ID, periods=(1, 2)),
        mock.build_shifts(GAME_ID) + mock.build_shifts(GAME_ID, periods=[3], endTime=""),
        build_response(status=500),
    ],
    ids=["empty", "goals", "other game", "other teams", "two periods", "blank ends", "500"],
)
def test_fetch_invalid_shift_chart_falls_back_to_reports(server, game_ids, chart):
    server.responses[get_chart_path(GAME_ID)] = chart
    result = fetch(2023)
    assert (result.fetched, result.incomplete, result.problems) == (game_ids, (), {})
    reports = [path for path in server.pop_request_paths() if path.startswith("/reports")]
    assert reports == [get_report_path(GAME_ID, "TH"), get_report_path(GAME_ID, "TV")]
    assert fetch(2023).kept == game_ids
    assert server.pop_request_paths() == [get_list_path(2023)]


def test_validate_shift_chart_fifth_period_is_required_only_in_playoffs(server):
    for game_id in (GAME_ID, 2023030111):
        server.add_game(game_id, period=5)
        server.responses[get_chart_path(game_id)] = mock.build_shifts(game_id, periods=(1, 2, 3, 4))
    assert {name[:10] for name in list_file_names(fetch(2023)) if "html" in name} == {"2023030111"}


def test_fetch_missing_shifts_is_incomplete_until_available(server, game_ids, caplog):
    server.responses[get_chart_path(GAME_ID)] = []
    del server.responses[get_report_path(GAME_ID, "TV")]
    result = fetch(2023)
    assert result.incomplete == (GAME_ID,)
    assert result.problems[f"{GAME_ID}-TV-away-shifts.html.gz"] == "HTTP 404 Not Found"
    assert f"{GAME_ID}-PL-events.html.gz" in list_file_names(result)
    assert "1 incomplete" in caplog.text
    server.pop_request_paths()
    server.responses[get_chart_path(GAME_ID)] = mock.build_shifts(GAME_ID)
    assert fetch(2023).incomplete == ()
    assert server.pop_request_paths() == [get_list_path(2023), get_chart_path(GAME_ID)]


@pytest.mark.parametrize("season", [2007, 2009])
def test_fetch_season_before_2010_downloads_reports_and_json(server, season):
    game_id = season * 10**6 + 20_001
    server.add_game(game_id)
    omitted_types = ["faceoff", "hit"] if season < 2009 else []
    server.responses[get_plays_path(game_id)] = mock.build_play_by_play(
        game_id, omitted_types=omitted_types
    )
    result = fetch(season)
    assert (result.incomplete, result.problems) == ((), {})
    expected_paths = {
        get_plays_path(game_id),
        *(get_report_path(game_id, code) for code in ("PL", "RO", "TH", "TV")),
    }
    assert set(server.pop_request_paths()[3:]) == expected_paths
    fetch(season)
    assert server.pop_request_paths() == [get_list_path(season)]


@pytest.mark.parametrize(
    "plays", [mock.build_play_by_play(GAME_ID, state="LIVE"), mock.build_play_by_play(GAME_ID + 1)]
)
def test_fetch_unfinished_or_mismatched_plays_stores_nothing(server, game_ids, plays):
    server.responses[get_plays_path(GAME_ID)] = plays
    server.responses[get_report_path(GAME_ID, "PL")] = mock.build_report(GAME_ID + 1)
    result = fetch(2023)
    assert (result.fetched, result.failed) == (game_ids[1:], (GAME_ID,))
    assert not [
        name
        for name in list_file_names(result)
        if name.startswith((f"{GAME_ID}-play", f"{GAME_ID}-PL"))
    ]


def test_fetch_paginated_response_stores_all_rows(server, game_ids):
    server.page_size = 2
    result = fetch(2023)
    assert (result.fetched, result.problems) == (game_ids, {})
    assert json.loads(read_cached_body(result, "skater-bios.json.gz"))["data"] == mock.build_bios(
        "skater"
    )
    assert json.loads(read_cached_body(result, f"{GAME_ID}-shift-chart.json.gz"))[
        "data"
    ] == mock.build_shifts(GAME_ID)


def test_fetch_repeating_game_list_pages_reports_outage(server, game_ids):
    server.responses[get_list_path(2023)] = {
        "data": server.responses[get_list_path(2023)][:2],
        "total": 10**9,
    }
    result = fetch(2023)
    assert result.fetched == game_ids[:2]
    assert "complete game list" in result.outage
    assert sum(path.startswith(get_list_path(2023)) for path in server.pop_request_paths()) == 2


def test_fetch_unstarted_season_raises_download_error(server):
    server.add_game(GAME_ID, state=1)
    with pytest.raises(DownloadError, match="no finished game of 2023-24"):
        fetch(2023)


@pytest.mark.parametrize("season", [2006, 23, 20232024, "2023", 2023.0, date.today().year + 1])
def test_fetch_invalid_season_sends_no_request(server, season):
    with pytest.raises(UsageError, match="start year"):
        fetch(season)
    assert server.pop_request_paths() == []


def serve_table(server, tmp_path, file_year, game_ids):
    pl.DataFrame({"game_id": [*game_ids, None]}).write_parquet(tmp_path / "table")
    body = (tmp_path / "table").read_bytes()
    server.responses[f"/assets/{file_year}"] = body
    redirect = build_response(status=302, Location=f"/assets/{file_year}")
    server.responses[f"/tables/play_by_play_{file_year}.parquet"] = redirect
    return body


def test_fetch_table_uses_separate_directory(server, game_ids, tmp_path):
    body = serve_table(server, tmp_path, 2024, game_ids)
    server.queued_responses["/assets/2024"] = [
        build_response(body[:-20]),
        build_response(b"<html>Oops</html>"),
    ]
    by_game, table = fetch(2023), fetch(2023, table=True)
    assert (table.fetched, table.folder) == (game_ids, by_game.folder.with_name("2023-24-table"))
    assert list_file_names(table) == [
        "goalie-bios.json.gz",
        "play-by-play.parquet",
        "skater-bios.json.gz",
    ]
    assert (table.folder / "play-by-play.parquet").read_bytes() == body
    server.pop_request_paths()
    assert fetch(2023, table=True).kept == game_ids
    assert server.pop_request_paths() == []


def test_fetch_table_misnamed_file_selects_by_game_ids(server, tmp_path):
    for year, season in {2014: 2013, 2015: 2015, 2016: 2016}.items():
        serve_table(server, tmp_path, year, [season * 10**6 + 20_001])
    assert fetch(2015, table=True).fetched == (2015020001,)
    with pytest.raises(DownloadError, match=r"no published table.*game by game"):
        fetch(2014, table=True)


def test_read_games_fetch_result_returns_goals_shifts_and_bios(game_ids):
    games, scorer_id = read_games(fetch(2023)), mock.get_player_id(mock.HOME_TEAM_ID, 0)
    assert games.games.select("game_id", "is_playoff").rows() == [
        (game_id, game_id == 2023030111) for game_id in game_ids
    ]
    goals = games.events.filter(event_type="goal")
    assert goals["player_id"].to_list() == [scorer_id] * 3
    assert goals["home_on_ice"].list.len().to_list() == [6] * 3
    assert games.players.filter(player_id=scorer_id)["birth_date"][0] == date(1990, 1, 1)
    assert not games.problems["kind"].str.ends_with("_file").any()
