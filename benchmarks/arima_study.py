"""CPU time of the thesis's ARIMA study, against R's forecast and statsforecast on a sample.

python benchmarks/arima_study.py THESIS_FOLDER

The directory contains player_games.parquet and players.parquet. Missing baselines are skipped.
"""

import resource
import shutil
import subprocess
import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
lazy from statsforecast.models import ARIMA, AutoARIMA

import puckvalue as pv

METRICS = ["direct", "direct_per_hour", "collective", "collective_per_hour"]
ORDERS = [(0, 0, 0), (1, 0, 0), (0, 0, 1), (0, 0, 2), (0, 1, 1)]
WINDOW_LENGTH = 5
SERIES_SAMPLE_SIZE = 80
WINDOW_SAMPLE_SIZE = 200

# Reads the series and then the windows, one per line, and prints the CPU seconds for each group.
R_SCRIPT = f"""
suppressMessages(library(forecast))
rows <- lapply(strsplit(readLines("stdin"), " "), as.numeric)
orders <- list({", ".join(f"c{order}" for order in ORDERS)})
forecast_next <- function(fit) try(forecast(fit, h = 1, level = 80), silent = TRUE)
time_cpu <- function(expr) sum(system.time(expr)[1:2])
invisible(forecast_next(auto.arima(rows[[1]])))
cat(time_cpu(for (x in head(rows, {SERIES_SAMPLE_SIZE})) auto.arima(x)), "")
cat(time_cpu(for (x in tail(rows, {WINDOW_SAMPLE_SIZE})) {{
  forecast_next(auto.arima(x))
  for (order in orders) forecast_next(Arima(x, order, method = "ML"))
}}))
"""


def time_r_forecast(series: list[np.ndarray], windows: list[np.ndarray]) -> list[float]:
    lines = "".join(" ".join(map(str, values)) + "\n" for values in series + windows)
    command = ["Rscript", "-e", R_SCRIPT.strip()]
    process = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return [float(token) for token in process.stdout.split()]


def time_statsforecast(series: list[np.ndarray], windows: list[np.ndarray]) -> list[float]:
    warnings.simplefilter("ignore")
    AutoARIMA().forecast(series[0], h=1)
    start_time = time.process_time()
    for values in series:
        AutoARIMA().fit(values)
    split_time = time.process_time()
    for values in windows:
        for model in (AutoARIMA(), *(ARIMA(order, method="ML") for order in ORDERS)):
            model.forecast(values, h=1, level=[80])
    return [split_time - start_time, time.process_time() - split_time]


def extract_series(games: pl.DataFrame) -> list[np.ndarray]:
    player_seasons = games.partition_by("season", "player_id")
    return [
        player_season[metric].to_numpy(writable=True)
        for player_season in player_seasons
        for metric in METRICS
    ]


def main(directory: Path) -> None:
    key = ["season", "player_id"]
    players = pl.read_parquet(directory / "players.parquet")
    games = pl.read_parquet(directory / "player_games.parquet").join(players, on=key)
    games = games.sort(*key, "game_number").filter(pl.len().over(key) >= WINDOW_LENGTH)
    skaters = games.filter(pl.col("position") != "G")
    start_time = time.process_time()
    pv.fit_arima(games.head(50))
    print(f"Loading or compiling: {time.process_time() - start_time:.1f} s")

    start_time, wall_start_time = time.process_time(), time.perf_counter()
    study = pv.forecast_study(skaters, models=["auto", *(f"arima{order}" for order in ORDERS)])
    # An order is selected for goalies' series too, but only skaters' windows are forecast.
    goalies = pl.concat(pv.fit_arima(games.filter(position="G"), metric) for metric in METRICS)
    cpu_seconds, wall_seconds = (
        time.process_time() - start_time,
        time.perf_counter() - wall_start_time,
    )
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    series_count = study.orders.filter(by="all")["series"].sum() + goalies.height
    print(f"{series_count:,} series, and {study.backtest.height // 6:,} windows under six models")
    print(f"puckvalue: {cpu_seconds:.1f} s of CPU, {wall_seconds:.1f} s elapsed, {peak_gb:.2f} GB")

    series = extract_series(games)
    window_starts = [
        (values, index)
        for values in extract_series(skaters)
        for index in range(len(values) - WINDOW_LENGTH)
    ]
    rng = np.random.default_rng(0)
    sampled_series = [series[index] for index in rng.choice(len(series), SERIES_SAMPLE_SIZE)]
    sampled_starts = (
        window_starts[index] for index in rng.choice(len(window_starts), WINDOW_SAMPLE_SIZE)
    )
    sampled_windows = [values[index : index + WINDOW_LENGTH] for values, index in sampled_starts]
    for name, is_installed, time_baseline in (
        ("R forecast", shutil.which("Rscript"), time_r_forecast),
        ("statsforecast", find_spec("statsforecast"), time_statsforecast),
    ):
        if not is_installed:
            print(f"{name}: not installed")
            continue
        series_seconds, window_seconds = time_baseline(sampled_series, sampled_windows)
        baseline_seconds = (
            series_seconds * len(series) / SERIES_SAMPLE_SIZE
            + window_seconds * len(window_starts) / WINDOW_SAMPLE_SIZE
        )
        print(
            f"{name}: {baseline_seconds / 3600:.2f} h of CPU, extrapolated; "
            f"{baseline_seconds / cpu_seconds:,.0f} times puckvalue"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
