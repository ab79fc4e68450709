"""Retries, rate limiting, size limits and the circuit breaker, against a faulty server."""

import gzip
import json
import random
import time
from contextlib import suppress
from email.utils import formatdate
from itertools import pairwise
from unittest.mock import Mock

import pytest
from download import mock_nhl_server as mock
from download.mock_nhl_server import (
    build_response,
    build_stalled_response,
    get_chart_path,
    get_list_path,
    get_plays_path,
    get_report_path,
)
from httpx import ConnectError, ConnectTimeout

from puckvalue import fetch
from puckvalue.download.client import MAX_CONSECUTIVE_FAILURES, MAX_RETRIES
from puckvalue.download.exceptions import DownloadError, ServiceDownError
from puckvalue.download.resources import MAX_RESPONSE_BYTES

GAME_ID = 2023020001
PLAYS_PATH = get_plays_path(GAME_ID)
PLAYS_FILE = f"{GAME_ID}-play-by-play.json.gz"
BODY = json.dumps(mock.build_play_by_play(GAME_ID)).encode()
TRANSIENT_FAULTS = {
    "408": build_response(status=408),
    "429": build_response(status=429, Retry_After="soon"),
    "500": build_response(status=500),
    "503": build_response(status=503, Retry_After="-5"),
    "connection closed": lambda handler: None,
    "truncated": build_response(BODY[:100], Content_Length=len(BODY)),
    "truncated, no length": build_response(BODY[:100], Content_Length=None),
    "truncated gzip": build_response(gzip.compress(BODY)[:100], Content_Encoding="gzip"),
    "invalid gzip": build_response(BODY, Content_Encoding="gzip"),
    "empty": build_response(),
    "error page": build_response(b"<html>Down for maintenance</html>"),
    "error object": build_response(b'{"message": "try later"}'),
    "deep nesting": build_response(b'{"a":' * 100_000),
}


def read_cached_body(result, name=PLAYS_FILE):
    return gzip.decompress((result.folder / name).read_bytes())


@pytest.fixture
def single_game(server):
    server.add_game(GAME_ID)


@pytest.mark.parametrize("fault", TRANSIENT_FAULTS.values(), ids=TRANSIENT_FAULTS)
def test_client_transient_fault_retries(server, single_game, fault):
    server.queued_responses[PLAYS_PATH] = [fault, fault]
    assert read_cached_body(fetch(2023)) == BODY
    assert server.pop_request_paths().count(PLAYS_PATH) == 3


def test_client_read_timeout_retries(server, single_game):
    server.queued_responses[PLAYS_PATH] = [build_stalled_response(), build_stalled_response(BODY)]
    assert read_cached_body(fetch(2023, timeout_seconds=0.4)) == BODY


def test_client_endless_body_times_out(server, game_ids, monkeypatch):
    def write_endless_body(handler):
        build_response(Content_Length=None)(handler)
        while not server.stall_released.wait(0.01):
            handler.wfile.write(b" ")

    monkeypatch.setattr("puckvalue.download.client.BODY_TIMEOUT_MULTIPLIER", 0.02)
    server.responses[PLAYS_PATH] = write_endless_body
    del server.responses[get_report_path(GAME_ID, "PL")]
    assert fetch(2023).problems[PLAYS_FILE] == "the response body timed out"


def test_client_pause_seconds_limits_rate_and_scales_backoff(server, single_game):
    server.queued_responses[PLAYS_PATH] = [build_response(status=500)] * 2
    start_time = time.monotonic()
    fetch(2023, pause_seconds=0.05)
    assert all(
        request_time - start_time >= 0.05 * request_number
        for request_number, request_time in enumerate(server.request_times, start=1)
    )
    attempt_times = [
        request_time
        for path, request_time in zip(server.request_paths, server.request_times, strict=True)
        if path == PLAYS_PATH
    ]
    first_backoff, second_backoff = (later - earlier for earlier, later in pairwise(attempt_times))
    assert first_backoff >= 0.1
    assert second_backoff >= 0.2


@pytest.mark.parametrize("is_http_date", [False, True])
@pytest.mark.slow
def test_client_retry_after_header_delays_next_request(server, single_game, is_http_date):
    def write_rate_limit_response(handler):
        retry_date = formatdate(time.time() + 2, usegmt=True)
        build_response(status=429, Retry_After=retry_date if is_http_date else 1)(handler)

    server.queued_responses[PLAYS_PATH] = [write_rate_limit_response]
    assert read_cached_body(fetch(2023)) == BODY
    rejected_index = server.request_paths.index(PLAYS_PATH)
    assert server.request_times[rejected_index + 1] - server.request_times[rejected_index] >= 0.99


def test_circuit_breaker_long_retry_after_opens(server, game_ids):
    server.responses[get_plays_path(game_ids[1])] = build_response(status=429, Retry_After=3600)
    result = fetch(2023)
    assert (result.fetched, result.failed) == (game_ids[:1], game_ids[1:])
    assert "Retry-After is 60 minutes" in result.outage
    assert server.pop_request_paths()[-2:] == [get_chart_path(GAME_ID), get_plays_path(game_ids[1])]


def test_client_redirects_and_gzip_returns_decoded_body(server, single_game):
    server.responses[PLAYS_PATH] = build_response(status=307, Location="/moved")
    server.responses["/moved"] = build_response(status=301, Location=f"{server.url}/again")
    server.responses["/again"] = mock.build_gzip_response(BODY)
    assert read_cached_body(fetch(2023)) == BODY


@pytest.mark.parametrize(
    ("response", "expected_message", "expected_request_count"),
    [
        (build_response(status=404), "HTTP 404", 1),
        (build_response(status=403), "HTTP 403", 1),
        (build_response(status=500), "HTTP 500", MAX_RETRIES + 1),
        (build_response(status=307, Location=PLAYS_PATH), "redirects", 6),
        (build_response(Content_Length=MAX_RESPONSE_BYTES + 1), "limit of 16 MB", 1),
        (build_response(bytes(MAX_RESPONSE_BYTES + 1), Content_Length=None), "limit of 16 MB", 1),
        (mock.build_gzip_response(bytes(MAX_RESPONSE_BYTES + 1)), "limit of 16 MB", 1),
        (build_response(b"x", Content_Encoding="gzip, gzip"), "more than once", 1),
    ],
)
def test_client_persistent_fault_fails_one_game(
    server, game_ids, response, expected_message, expected_request_count
):
    server.responses[PLAYS_PATH] = response
    del server.responses[get_report_path(GAME_ID, "PL")]
    result = fetch(2023)
    assert (result.fetched, result.failed, result.outage) == (game_ids[1:], (GAME_ID,), None)
    assert expected_message in result.problems[PLAYS_FILE]
    assert server.pop_request_paths().count(PLAYS_PATH) == expected_request_count


def test_circuit_breaker_consecutive_failures_opens(server):
    game_ids = range(GAME_ID, GAME_ID + 12)
    for game_id in game_ids:
        server.add_game(game_id)
        server.responses[get_chart_path(game_id)] = build_response(status=503)
    result = fetch(2023)
    assert (result.fetched, result.incomplete) == (tuple(game_ids), ())
    assert "is unavailable (HTTP 503" in result.outage
    assert (
        sum("shiftcharts" in path for path in server.pop_request_paths())
        == (MAX_RETRIES + 1) * MAX_CONSECUTIVE_FAILURES
    )


def test_fetch_persistently_failing_games_still_downloads_new_games(server):
    for game_id in range(GAME_ID, GAME_ID + 12):
        server.add_game(game_id)
        if game_id % 2:
            server.responses[get_plays_path(game_id)] = build_response(status=403)
            del server.responses[get_report_path(game_id, "PL")]
    assert len(fetch(2023).failed) == 6
    server.add_game(2023030111)
    assert fetch(2023).fetched == (2023030111,)


def test_fetch_html_instead_of_game_list_raises_service_down(server):
    server.responses[get_list_path(2023)] = b"<html>Sign in to use the wifi</html>"
    with pytest.raises(ServiceDownError, match=r"game list.*error page"):
        fetch(2023)


def test_fetch_invalid_game_ids_writes_only_in_season_directory(server, single_game, tmp_path):
    rows = server.responses[get_list_path(2023)]
    rows += [
        mock.build_game_list_row(game_id, "2023-10-10")
        for game_id in (-GAME_ID, 2022020001, 10**15)
    ]
    server.responses[PLAYS_PATH] = build_response(
        BODY, Content_Disposition='attachment; filename="../../other"'
    )
    result = fetch(2023)
    assert (result.fetched, result.failed) == ((GAME_ID,), ())
    rows.append(rows[0] | {"id": "../../other"})
    assert "does not match the schema" in fetch(2023).outage
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {result.folder}


@pytest.mark.slow
def test_fetch_corrupted_responses_returns_result_or_raises_download_error(server, tmp_path):
    rng = random.Random(3)
    server.add_game(GAME_ID)
    server.responses[get_chart_path(GAME_ID)] = mock.build_shifts(GAME_ID, periods=[1])
    bodies = {path: server.get_body(path) for path in server.responses}
    success_count = 0
    for trial in range(25):
        for path, body in bodies.items():
            offset = rng.randrange(len(body))
            variants = [body, body[:offset], body[:offset] + rng.randbytes(1) + body[offset + 1 :]]
            server.responses[path] = rng.choices(variants, [3, 1, 3])[0]
        with suppress(DownloadError):
            success_count += fetch(2023, cache=tmp_path / str(trial)).fetched == (GAME_ID,)
    assert 0 < success_count < 25


@pytest.mark.parametrize(("error_type", "expected_count"), [(ConnectError, 2), (ConnectTimeout, 1)])
def test_client_host_never_reached_retries_at_most_once(monkeypatch, error_type, expected_count):
    send_request = Mock(side_effect=error_type("no route"))
    monkeypatch.setattr("httpx.Client.send", send_request)
    with pytest.raises(ServiceDownError, match=r"cannot reach 127\.0\.0\.1"):
        fetch(2023)
    assert send_request.call_count == expected_count


def test_client_invalid_body_on_last_attempt_stores_nothing(server, single_game):
    server.responses[PLAYS_PATH] = b"<html>Down for maintenance</html>"
    result = fetch(2023)
    assert server.pop_request_paths().count(PLAYS_PATH) == MAX_RETRIES + 1
    assert not (result.folder / PLAYS_FILE).exists()
