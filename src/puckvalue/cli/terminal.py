"""Text output: results on stdout; diagnostics and progress on stderr."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import override

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

# C0 and C1 controls except tab and newline, and the Unicode bidirectional formatting characters.
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A command that finishes within this delay prints only its result or its error.
PROGRESS_DELAY_SECONDS = 1.0
# When stderr is not a terminal, the minimum interval between two lines about the same task.
PROGRESS_INTERVAL_SECONDS = 1.5


def escape_control_characters(text: str) -> str:
    """Replace each control character with its escape sequence, such as `\\u001b`."""
    return CONTROL_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_result(text: str = "") -> None:
    """Print `text` on stdout."""
    _progress_handler.clear_display()
    print(escape_control_characters(text))


def print_diagnostic(text: str) -> None:
    """Print `text` on stderr, so that it stays out of piped results."""
    _progress_handler.clear_display()
    print(escape_control_characters(text), file=sys.stderr)


class ProgressHandler(logging.Handler):
    """Renders INFO records as a progress bar on a terminal, and otherwise as rate-limited lines.

    A record's `progress` attribute is `(task, completed, total)`; see `puckvalue.progress`. A
    record without one is a task of unknown length, identified by its format string.
    """

    def __init__(self) -> None:
        super().__init__()
        self._print_time_by_task: dict[str, float] = {}
        self._progress_bar: Progress | None = None
        self._delay_timer: Timer | None = None

    def start_delay(self) -> None:
        """Buffer records for `PROGRESS_DELAY_SECONDS`, then display the latest, or "Working"."""
        self._print_time_by_task.clear()
        self._pending_record = logging.makeLogRecord({"msg": "Working", "levelno": logging.INFO})
        self._delay_timer = Timer(PROGRESS_DELAY_SECONDS, self._end_delay)
        self._delay_timer.start()

    def _end_delay(self) -> None:
        if self._delay_timer is not None:
            self._delay_timer = None
            self.handle(self._pending_record)

    @override
    def emit(self, record: logging.LogRecord) -> None:
        task, completed, total = getattr(record, "progress", (str(record.msg), 0, None))
        now, print_time = time.monotonic(), self._print_time_by_task.get(task)
        if record.levelno > logging.INFO:
            print_diagnostic(record.getMessage())
        elif self._delay_timer is not None:
            self._pending_record = record
        elif sys.stderr.isatty():
            self._update_bar(task, record.getMessage(), completed, total)
        elif print_time is None or now - print_time >= PROGRESS_INTERVAL_SECONDS:
            self._print_time_by_task[task] = now
            print_diagnostic(record.getMessage())

    def clear_display(self) -> None:
        """Cancel the delay and erase the progress bar, before other output is printed."""
        if (timer := self._delay_timer) is not None:
            self._delay_timer = None
            timer.cancel()
        if self._progress_bar is not None:
            self._progress_bar.stop()
            self._progress_bar = None

    def _update_bar(self, task: str, message: str, completed: int, total: int | None) -> None:
        description = escape_control_characters(message)
        # rich cannot reset a bar's total to None, so each task gets a new bar.
        if self._progress_bar is None or self._progress_bar.tasks[0].fields["name"] != task:
            self.clear_display()
            self._progress_bar = Progress(
                SpinnerColumn(),
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._progress_bar.add_task(description, total=total, completed=completed, name=task)
            self._progress_bar.start()
        task_id = self._progress_bar.task_ids[0]
        self._progress_bar.update(
            task_id, description=description, completed=completed, total=total
        )


_progress_handler = ProgressHandler()


@contextmanager
def display_progress() -> Iterator[None]:
    """Display the `puckvalue` logger's records on stderr while the block runs."""
    logger = logging.getLogger("puckvalue")
    previous_level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(_progress_handler)
    _progress_handler.start_delay()
    try:
        yield
    finally:
        _progress_handler.clear_display()
        logger.removeHandler(_progress_handler)
        logger.setLevel(previous_level)
