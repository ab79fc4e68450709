"""`read_games` against general-purpose parsers that only parse the same files.

python benchmarks/readers.py SEASON_DIRECTORY HTML_DIRECTORY

SEASON_DIRECTORY holds JSON feeds, with or without shift charts.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bs4 import BeautifulSoup

import puckvalue as pv

REPEAT_COUNT = 3
HTML_SAMPLE_SIZE = 4


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and of its terminated workers."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def time_call(function: Callable[[], object]) -> tuple[float, float]:
    """Return the wall and CPU seconds of `function()`."""
    wall_seconds, cpu_seconds = time.perf_counter(), get_cpu_seconds()
    function()
    return time.perf_counter() - wall_seconds, get_cpu_seconds() - cpu_seconds


def print_comparison(
    title: str,
    run_puckvalue: Callable[[], object],
    run_baseline: Callable[[], object],
    baseline_scale: float = 1,
) -> None:
    timings = [(time_call(run_puckvalue), time_call(run_baseline)) for _ in range(REPEAT_COUNT)]
    (wall_seconds, cpu_seconds), (baseline_seconds, baseline_cpu_seconds) = (
        min(times) for times in zip(*timings, strict=True)
    )
    baseline_seconds *= baseline_scale
    print(
        f"{title:<42} {wall_seconds:6.2f} s against {baseline_seconds:6.2f} s: "
        f"{wall_seconds / baseline_seconds:.2f}, "
        f"on {cpu_seconds / wall_seconds:.1f} cores, "
        f"with {cpu_seconds / (baseline_cpu_seconds * baseline_scale):.2f} of the CPU time"
    )


def load_json(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            json.load(file)


def parse_html(paths: list[Path]) -> None:
    for path in paths:
        BeautifulSoup(path.read_bytes(), "lxml")


def main(feed_directory: Path, report_directory: Path) -> None:
    paths, report_paths = (
        sorted(feed_directory.rglob("*.json")),
        sorted(report_directory.rglob("PL*.HTM")),
    )
    sampled_paths = report_paths[:: max(len(report_paths) // HTML_SAMPLE_SIZE, 1)]
    print_comparison(
        f"{len(paths):,} JSON files, json.load",
        lambda: pv.read_games(paths),
        lambda: load_json(paths),
    )
    print_comparison(
        "One report, BeautifulSoup",
        lambda: pv.read_games(report_paths[0]),
        lambda: parse_html(report_paths[:1]),
    )
    print_comparison(
        f"{len(report_paths)} reports, BeautifulSoup (scaled from {len(sampled_paths)})",
        lambda: pv.read_games(report_paths),
        lambda: parse_html(sampled_paths),
        len(report_paths) / len(sampled_paths),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
