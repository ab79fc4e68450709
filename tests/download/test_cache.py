"""The cache under degraded responses, corrupt files, a killed process and concurrent writers."""

import json
import subprocess
import sys
from collections import Counter

import pytest
from download import mock_nhl_server as mock
from download.mock_nhl_server import (
    build_response,
    get_chart_path,
    get_list_path,
    get_plays_path,
    get_report_path,
)

from puckvalue import DownloadError, fetch
from puckvalue.exceptions import StorageError
from puckvalue.io.files import list_files

GAME_ID = 2023020001
COMMAND = [sys.executable, "-m", "puckvalue", "fetch", "2023", "--format", "json"]


def read_files(directory):
    return {path.name: path.read_bytes() for path in list_files([directory])}


@pytest.mark.parametrize(
    ("path", "degraded_response"),
    [
        (get_list_path(2023), []),
        (mock.get_bios_path(2023, "skater"), []),
        (mock.get_bios_path(2023, "skater"), mock.build_bios("skater")[:3]),
        (get_plays_path(GAME_ID), build_response(status=404)),
        (get_plays_path(GAME_ID), b"<html>Oops</html>"),
        (get_plays_path(GAME_ID), mock.build_play_by_play(GAME_ID) | {"plays": []}),
        (
            get_plays_path(GAME_ID),
            mock.build_play_by_play(GAME_ID, hit_count=9, omitted_types=["game-end"]),
        ),
        (get_plays_path(GAME_ID), mock.build_play_by_play(GAME_ID, hit_count=0)),
        (get_chart_path(GAME_ID), []),
        (get_chart_path(GAME_ID), mock.build_shifts(GAME_ID, periods=[1])),
        (get_report_path(GAME_ID + 1, "TH"), mock.build_report(GAME_ID + 1)[:-30]),
        (get_report_path(GAME_ID + 1, "TH"), mock.build_report(GAME_ID + 1, "End of Period 1")),
        (get_report_path(GAME_ID + 1, "TH"), b"<html>Access denied</html>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fetch_degraded_response_keeps_cached_file(server, game_ids, path, degraded_response):
    server.responses[get_chart_path(GAME_ID + 1)] = []
    files_before = read_files(fetch(2023))
    server.responses[path] = degraded_response
    server.pop_request_paths()
    result = fetch(2023, refresh=True)
    assert path in server.pop_request_paths()
    assert (result.fetched, result.incomplete) == (game_ids, ())
    assert files_before.items() <= read_files(result).items()


def test_fetch_small_revision_replaces_cached_file(server, game_ids):
    files_before = read_files(fetch(2023))
    server.responses[get_plays_path(GAME_ID)] = mock.build_play_by_play(GAME_ID, hit_count=2)
    files_after = read_files(fetch(2023, refresh=True))
    assert [name for name in files_after if files_after[name] != files_before[name]] == [
        f"{GAME_ID}-play-by-play.json.gz"
    ]


def test_fetch_corrupt_or_deleted_files_downloads_them_again(server, game_ids):
    directory = fetch(2023).folder
    files_before = read_files(directory)
    truncated_path = directory / f"{GAME_ID}-play-by-play.json.gz"
    truncated_path.write_bytes(truncated_path.read_bytes()[:50])
    (directory / f"{GAME_ID + 1}-shift-chart.json.gz").unlink()
    server.pop_request_paths()
    assert read_files(fetch(2023)) == files_before
    assert set(server.pop_request_paths()) == {
        get_list_path(2023),
        get_plays_path(GAME_ID),
        get_chart_path(GAME_ID + 1),
    }
    (directory / ".grades.json").write_bytes(b'{"\xff')
    assert fetch(2023).kept == game_ids


@pytest.mark.slow
def test_fetch_after_killed_process_resumes(server, game_ids, tmp_path):
    stalled_path = get_chart_path(game_ids[1])
    server.queued_responses[stalled_path] = [
        mock.build_stalled_response(server.get_body(stalled_path))
    ]
    with subprocess.Popen(COMMAND, stderr=subprocess.DEVNULL) as process:
        has_stalled = server.stall_started.wait(60)
        process.kill()
    assert has_stalled
    directory = tmp_path / "cache" / "2023-24"
    (directory / ".puckvalue-0123.gz").write_bytes(b"a temporary file of a killed process")
    assert len(read_files(directory)) == 5
    server.pop_request_paths()
    assert fetch(2023).fetched == game_ids[1:]
    assert set(server.pop_request_paths()) == {
        get_list_path(2023),
        stalled_path,
        get_plays_path(game_ids[2]),
        get_chart_path(game_ids[2]),
    }
    assert read_files(directory) == read_files(fetch(2023, cache=tmp_path / "uninterrupted"))
    assert not (directory / ".puckvalue-0123.gz").exists()


def test_fetch_write_error_keeps_cached_file(server, game_ids, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    directory = fetch(2023).folder
    files_before = read_files(directory)
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(StorageError, match="No space left"):
        fetch(2023, refresh=True)
    assert read_files(directory) == files_before


@pytest.mark.slow
def test_fetch_concurrent_processes_download_each_file_once(server, game_ids):
    def respond_after_release(handler):
        server.stall_started.set()
        server.stall_released.wait()
        build_response(server.get_body(get_plays_path(GAME_ID)))(handler)

    server.queued_responses[get_plays_path(GAME_ID)] = [respond_after_release]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(COMMAND, **pipes) as first_process:
        server.stall_started.wait(60)
        with subprocess.Popen(COMMAND, **pipes) as second_process:
            is_waiting = any("Waiting for another fetch" in line for line in second_process.stderr)
            server.stall_released.set()
            rows = [
                json.loads(process.communicate()[0])[0]
                for process in (first_process, second_process)
            ]
    assert is_waiting
    assert [(row["fetched"], row["kept"]) for row in rows] == [(3, 0), (0, 3)]
    assert [path for path, count in Counter(server.pop_request_paths()).items() if count > 1] == [
        get_list_path(2023)
    ]


def test_fetch_connection_refused_returns_cached_games(
    server, game_ids, disconnect_network, caplog
):
    fetch(2023)
    caplog.clear()
    disconnect_network()
    result = fetch(2023)
    assert result.kept == game_ids
    assert result.outage.startswith("cannot reach 127.0.0.1")
    (warning,) = caplog.messages
    assert warning.endswith("the cache contains 3 games of 2023-24.")


def test_fetch_offline_sends_no_request(server, game_ids, tmp_path):
    with pytest.raises(DownloadError, match="contains no game"):
        fetch(2023, offline=True)
    assert not (tmp_path / "cache").exists()
    fetch(2023)
    server.pop_request_paths()
    assert fetch(2023, offline=True).kept == game_ids
    assert server.pop_request_paths() == []


def test_cache_index_in_released_format_is_trusted(server, game_ids):
    directory = fetch(2023).folder
    plays_file = directory / f"{GAME_ID}-play-by-play.json.gz"
    signature = [plays_file.stat().st_size, plays_file.stat().st_mtime_ns]
    index = {plays_file.name: [signature, {"rows": 20, "is_complete": False}]}
    (directory / ".grades.json").write_text(json.dumps(index))
    result = fetch(2023, offline=True)
    assert (result.kept, result.incomplete) == (game_ids, (GAME_ID,))
