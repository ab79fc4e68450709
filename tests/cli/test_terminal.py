import logging
import sys
import threading
from contextlib import contextmanager

import pytest

from puckvalue.cli import terminal
from puckvalue.progress import log_progress

logger = logging.getLogger("puckvalue.example")


@contextmanager
def display_progress_without_delay():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(terminal, "PROGRESS_DELAY_SECONDS", 0)
        patch.setattr(terminal, "PROGRESS_INTERVAL_SECONDS", 60)
        with terminal.display_progress():
            for thread in threading.enumerate():
                if isinstance(thread, threading.Timer):
                    thread.join()
            yield


def test_progress_within_delay_prints_only_warnings(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "PROGRESS_DELAY_SECONDS", 60)
    with terminal.display_progress():
        log_progress("Reading", 1, 49)
        logger.warning("Skipped a file")
    assert capsys.readouterr() == ("", "Skipped a file\n")


def test_progress_without_terminal_prints_rate_limited_lines(capsys):
    with display_progress_without_delay():
        for count in range(1, 50):
            log_progress("Reading", count, 49)
            logger.info("Downloaded %d MB", count)
        logger.info("Fitting")
    assert capsys.readouterr() == ("", "Working\nReading: 1 of 49\nDownloaded 1 MB\nFitting\n")


def test_progress_on_terminal_draws_and_erases_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("NO_COLOR", "1")
    with display_progress_without_delay():
        log_progress("Reading [bold]a.csv", 1, 4)
        log_progress("Reading [bold]a.csv", 3, 4)
    stdout, stderr = capsys.readouterr()
    assert stdout == ""
    assert "Working" in stderr
    # Without colour, only the completed part of the 40-character bar is drawn.
    assert stderr.rpartition("Reading [bold]a.csv: 3 of 4")[2].count("━") == 30
    assert stderr.endswith("\x1b[2K")
