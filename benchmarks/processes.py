"""Measurement of a command in a new process, including its start-up (Linux)."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PUCKVALUE = (sys.executable, "-m", "puckvalue")


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_gigabytes: float

    def __str__(self) -> str:
        return "{:.1f} s, {:.1f} s of CPU time, {:.2f} GB".format(*self)


def measure_command(arguments: Sequence[str | Path], directory: str | None = None) -> Cost:
    """Run `arguments` in `directory`. A child inherits its parent's peak memory."""
    start_time = time.perf_counter()
    process = subprocess.Popen(
        arguments, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ChildProcessError(messages.strip().rpartition("\n")[2] or f"wait status {status}")
    seconds = time.perf_counter() - start_time
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)


def list_salary_options(seasons: Sequence[Path], salaries_directory: Path) -> list[str]:
    """Return `--salaries` for the file `<name>.csv` of each directory in `seasons`."""
    return [f"--salaries={salaries_directory / season.name}.csv" for season in seasons]


def split_last_game(season_directory: Path) -> tuple[list[Path], list[Path]]:
    """Return the files of all games but the last, and the last game's. Files are named by id."""
    files = sorted(path for path in season_directory.rglob("[0-9]*") if path.is_file())
    last_game_id = max(path.stem for path in files)
    return (
        [path for path in files if path.stem != last_game_id],
        [path for path in files if path.stem == last_game_id],
    )
