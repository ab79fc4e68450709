"""Every kind of page, at each viewport width in Chromium and once in Firefox."""

import json
import re
import shutil
import socket
import subprocess
import time

import pytest

from puckvalue.report.catalog import build_chart_specs
from puckvalue.report.labels import Labels

pytestmark = [pytest.mark.browser, pytest.mark.slow]

FIREFOX_TIMEOUT_SECONDS = 90
FIREFOX_PREFERENCES = 'user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);'
OPEN_ROUTE_SCRIPT = """return (async route => {
  const errors = [];
  for (const type of ["error", "unhandledrejection"])
    window.addEventListener(type, (event) => errors.push(String(event.message ?? event.reason)));
  document.querySelector("h1")?.remove();
  location.hash = `#/${route}`;
  const isLoading = () =>
    !document.querySelector("h1") || document.querySelector(".chart:empty, [aria-busy]");
  while (!errors.length && isLoading()) await new Promise((resolve) => setTimeout(resolve, 50));
  return [document.body.innerText, errors];
})(arguments[0]);"""


@pytest.fixture
def send_firefox_command(tmp_path):
    """A client of Marionette, Firefox's own protocol. Playwright drives only its patched build."""
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if executable is None:
        pytest.skip("needs Firefox: put firefox-esr or firefox on PATH")
    (tmp_path / "user.js").write_text(FIREFOX_PREFERENCES)
    port_file = tmp_path / "MarionetteActivePort"
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + FIREFOX_TIMEOUT_SECONDS
            while not (port_file.exists() and port_file.read_text()):
                assert time.monotonic() < deadline, "Firefox did not open its Marionette port."
                time.sleep(0.1)
            address = ("127.0.0.1", int(port_file.read_text()))
            with (
                socket.create_connection(address, FIREFOX_TIMEOUT_SECONDS) as connection,
                connection.makefile("rb") as stream,
            ):

                def read_message():
                    length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
                    return json.loads(stream.read(int(length)))

                def send_command(name, **parameters):
                    payload = json.dumps([0, 1, name, parameters]).encode()
                    connection.sendall(b"%d:%b" % (len(payload), payload))
                    *_, error, result = read_message()
                    assert error is None
                    return result

                read_message()
                send_command("WebDriver:NewSession")
                yield send_command
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def routes(tables, injection_names_by_id, traded_player_games, shootout_game):
    goalie_id = tables["player_seasons"].filter(position="G").sort("toi_seconds")["player_id"][-1]
    injection_team = tables["player_games"].filter(player_id=min(injection_names_by_id))["team"][-1]
    traded_id = traded_player_games["player_id"][0]
    return [
        "leaders",
        "leaders?season=2031-playoffs&position=G",
        f"player?id={traded_id}",
        f"player?id={goalie_id}",
        f"compare?ids={traded_id},{min(injection_names_by_id)},{goalie_id}",
        "teams",
        f"team?id={injection_team}",
        "games",
        f"game?id={shootout_game['game_id']}",
        "actions",
        "pay",
        "league",
        "trust",
    ]


def test_every_page_at_each_width_has_no_clipped_value_or_undefined_term(report_page, site, routes):
    chart_names, faults = set(), []
    for route in routes:
        text = report_page.navigate(site, route)
        assert "Simulated data" in text
        assert not re.search(r"undefined|NaN|null|\[object|No such", text), route
        assert not re.search(r"\b([Hh]is|[Hh]im)\b", text), route
        assert report_page.page.locator("main script, main img").count() == 0
        chart_names |= {chart.split("/")[0] for chart in report_page.get_chart_names()}
        faults += [f"{route} at {fault}" for fault in report_page.find_layout_faults()]
    assert not faults, "\n".join(faults)
    specs = build_chart_specs(Labels("smoothed", "next_goal"))
    assert chart_names == {name.split("/")[0] for name in specs}


def test_layout_audit_with_wide_cell_and_no_glossary_reports_both(report_page, site):
    report_page.navigate(site, "teams")
    report_page.page.add_style_tag(content="td:last-child { min-width: 500px }")
    report_page.page.evaluate("glossary.replaceWith(glossary.cloneNode())")
    faults = " ".join(report_page.find_layout_faults())
    assert "390px: clipped" in faults and "undefined: Worth" in faults


def test_every_page_in_firefox_renders_without_errors(send_firefox_command, site, routes):
    send_firefox_command("WebDriver:Navigate", url=f"{site.as_uri()}#/games")
    for route in routes:
        result = send_firefox_command(
            "WebDriver:ExecuteScript", script=OPEN_ROUTE_SCRIPT, args=[route]
        )
        text, errors = result["value"]
        assert errors == [] and "Terms on this page" in text and "cannot be shown" not in text, (
            route
        )
