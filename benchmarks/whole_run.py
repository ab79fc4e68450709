"""The published run and the smoothed model, against `pandas.read_csv` on the same files.

python benchmarks/whole_run.py HOCKEY_SCRAPER_DIRECTORY
"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from processes import PUCKVALUE, Cost, measure_command

import puckvalue as pv

REPEAT_COUNT = 3


def time_pandas(files: list[Path]) -> float:
    start_time = time.perf_counter()
    frames = [pd.read_csv(file) for file in files]
    seconds = time.perf_counter() - start_time
    del frames
    return seconds


def measure_published_run(directory: Path) -> Cost:
    with tempfile.TemporaryDirectory() as output_directory:
        options = ["--method", "published", "--no-report", "--out", output_directory]
        return measure_command([*PUCKVALUE, "run", directory, *options])


def time_smoothed(games: pv.Games) -> tuple[float, float]:
    """Return the cumulative seconds to compute the action values, and then the player ratings."""
    start_time = time.perf_counter()
    actions = pv.fit(games).rate(games)
    action_seconds = time.perf_counter() - start_time
    pv.ratings(games, actions)
    return action_seconds, time.perf_counter() - start_time


def main(directory: Path) -> None:
    files = sorted(directory.rglob("*.csv"))
    # The command runs first, because a child process inherits its parent's peak memory.
    command_seconds, _, peak_gb = min(measure_published_run(directory) for _ in range(REPEAT_COUNT))
    pandas_seconds = min(time_pandas(files) for _ in range(REPEAT_COUNT))
    games = pv.read_games(directory)
    action_seconds, rating_seconds = min(time_smoothed(games) for _ in range(REPEAT_COUNT))
    print(f"{len(files):,} files, best of {REPEAT_COUNT}")
    for name, seconds in {
        "pandas.read_csv alone": pandas_seconds,
        f"puckvalue run --method published, in {peak_gb:.2f} GB": command_seconds,
        "fit and rate, smoothed": action_seconds,
        "the same, and the players' ratings": rating_seconds,
    }.items():
        print(f"{name:48}{seconds:5.2f} s, {seconds / pandas_seconds:.2f} of pandas")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
