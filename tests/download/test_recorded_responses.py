"""Recorded NHL responses, replayed by the mock server."""

import json
from datetime import date

import polars as pl
import pytest
from download.mock_nhl_server import get_chart_path, get_list_path, get_plays_path, get_report_path

import puckvalue as pv
from puckvalue import fetch
from puckvalue.download import resources
from puckvalue.download.exceptions import DownloadError, RetryableError
from puckvalue.download.schedule import Game

REPORTS_GAME_ID = 2023020001
CHART_GAME_ID = 2023020204


@pytest.fixture
def recorded_games(server, real_data):
    for game_id in (REPORTS_GAME_ID, CHART_GAME_ID):
        plays = (real_data / "nhl_api" / str(game_id) / "play-by-play.json").read_bytes()
        home_id, away_id = (json.loads(plays)[side]["id"] for side in ("homeTeam", "awayTeam"))
        server.add_game(game_id, homeTeamId=home_id, visitingTeamId=away_id)
        server.responses[get_plays_path(game_id)] = plays
    chart = real_data / "nhl_api" / str(CHART_GAME_ID) / "shiftcharts.json"
    server.responses |= {
        get_chart_path(CHART_GAME_ID): chart.read_bytes(),
        get_chart_path(REPORTS_GAME_ID): [],
    }
    for file in (real_data / "nhl_api" / str(REPORTS_GAME_ID)).glob("*.HTM"):
        server.responses[get_report_path(REPORTS_GAME_ID, file.name[:2])] = file.read_bytes()


def test_fetch_recorded_games_are_complete(server, recorded_games):
    result = fetch(2023)
    assert result.fetched == (REPORTS_GAME_ID, CHART_GAME_ID)
    assert (result.incomplete, result.problems) == ((), {})
    reports = [path for path in server.pop_request_paths() if path.startswith("/reports")]
    assert reports == [get_report_path(REPORTS_GAME_ID, code) for code in ("TH", "TV")]


def test_fetch_recorded_exhibition_list_raises_download_error(server, real_data):
    response_path = real_data / "nhl_api" / "responses" / "stats-game-list.json"
    server.responses[get_list_path(2024)] = response_path.read_bytes()
    with pytest.raises(DownloadError, match="no finished game"):
        fetch(2024)


def test_validate_report_real_reports_are_complete_unless_truncated(real_data):
    files = [file for file in real_data.glob("html/**/*.HTM") if not file.name.startswith("ES")]
    assert len(files) > 60
    for file in files:
        game = Game(2012 * 10**6 + int(file.stem[2:]), date(2013, 1, 1))
        validate_body, body = (
            resources.locate_report(game, file.name[:2]).validate_body,
            file.read_bytes(),
        )
        assert validate_body(body).is_complete, file
        with pytest.raises(RetryableError):
            validate_body(body[: len(body) // 2])


def test_read_games_recorded_games_have_goals_and_shifts(recorded_games):
    games = pv.read_games(fetch(2023))
    goals = games.events.filter(pl.col("event_type") == "goal")
    assert dict(goals["game_id"].value_counts().rows()) == {REPORTS_GAME_ID: 8, CHART_GAME_ID: 5}
    assert goals["home_on_ice"].list.len().fill_null(0).min() >= 5
