"""The `fetch` and `run --season` commands."""

import json

import pytest
from download.mock_nhl_server import get_plays_path, get_report_path

import puckvalue as pv
from puckvalue.cli import main


def test_fetch_command_multiple_seasons_prints_one_row_each(server, game_ids, capsys, tmp_path):
    server.add_game(2020020001)
    server.add_game(2021020001)
    assert main(["fetch", "2020..2021", "2023-24", "2023", "--format", "json"]) == 0
    stdout, stderr = capsys.readouterr()
    rows = json.loads(stdout)
    assert [(row["season"], row["fetched"]) for row in rows] == [(2020, 1), (2021, 1), (2023, 3)]
    assert rows[2]["folder"] == str(tmp_path / "cache" / "2023-24")
    assert "terms of use restrict automated collection" in stderr
    assert "Fetching 2020-21" in stderr


def test_fetch_command_option_overrides_environment_variable(
    server, game_ids, disconnect_network, tmp_path
):
    disconnect_network()
    options = ["--web-url", f"{server.url}/web/", "--stats-url", f"{server.url}/stats"]
    assert main(["fetch", "--season", "2023", "--cache", str(tmp_path / "custom"), *options]) == 0
    assert [path.name for path in tmp_path.glob("*/*")] == ["2023-24"]
    assert (tmp_path / "custom").exists()


def test_fetch_command_loopback_url_bypasses_proxy(game_ids, closed_port_url, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", closed_port_url)
    monkeypatch.setenv("HTTP_PROXY", closed_port_url)
    assert main(["fetch", "2023"]) == 0


def test_fetch_command_failed_season_reports_error_and_continues(server, game_ids, capsys):
    del (
        server.responses[get_plays_path(game_ids[0])],
        server.responses[get_report_path(game_ids[0], "PL")],
    )
    server.add_game(2022020001, state=1)
    assert main(["fetch", "2022", "2023", "--format", "csv"]) == 1
    stdout, stderr = capsys.readouterr()
    assert stdout.splitlines()[1].startswith("2023,2,0,1,0,")
    assert "no finished game of 2022-23" in stderr
    assert f"{game_ids[0]}-play-by-play.json.gz: HTTP 404" in stderr


@pytest.mark.parametrize("arguments", [["2023"], ["2018..2023"], ["2023", "--table"]])
def test_fetch_command_connection_refused_prints_one_line(disconnect_network, capsys, arguments):
    disconnect_network()
    assert main(["fetch", *arguments]) == 1
    stdout, stderr = capsys.readouterr()
    assert (stdout, stderr.count("\n")) == ("", 1)
    assert "cannot reach 127.0.0.1" in stderr


def test_fetch_command_url_with_password_omits_it_from_error(closed_port_url, capsys):
    assert (
        main(["fetch", "2023", "--stats-url", closed_port_url.replace("//", "//me:secret@")]) == 1
    )
    assert "secret" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["2023", "2006"], "2007 to"),
        (["2009", "--table"], "2010 to"),
        (["2023..2020"], "backwards"),
        (["2023.."], "not a season"),
        (["2023", "--offline", "--refresh"], "cannot be combined with offline"),
        (["2023", "--pause-seconds", "nan"], "PUCKVALUE_PAUSE_SECONDS"),
        (["2023", "--timeout-seconds", "0"], "PUCKVALUE_TIMEOUT_SECONDS"),
        (["2023", "--web-url", "127.0.0.1/v1"], "PUCKVALUE_WEB_URL"),
        (["2023", "--stats-url", "http://127.0.0.1:port"], "PUCKVALUE_STATS_URL"),
        (["2023", "--cache", __file__], "cannot use the cache directory"),
    ],
)
def test_fetch_command_invalid_argument_prints_one_line_and_sends_no_request(
    server, capsys, arguments, expected_message
):
    assert main(["fetch", *arguments]) == 1
    stderr = capsys.readouterr().err
    assert expected_message in stderr
    assert (stderr.count("\n"), server.pop_request_paths()) == (1, [])


@pytest.mark.slow
def test_run_command_connection_refused_uses_cached_season(
    game_ids, disconnect_network, tmp_path, capsys
):
    arguments = ["run", "--season", "2023", "--no-report", "--out", str(tmp_path / "out")]
    assert main(arguments) == 0
    disconnect_network()
    assert main(arguments) == 0
    assert "Not up to date" in capsys.readouterr().err
    assert tuple(pv.open_run(tmp_path / "out").table("games")["game_id"]) == game_ids
