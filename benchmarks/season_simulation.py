"""Full NHL seasons with tiebreakers and playoffs, beside a numpy simulation of the points alone.

python benchmarks/season_simulation.py [SIMULATION_COUNT]
"""

import sys
import time
import timeit
from functools import partial

import numpy as np
import polars as pl

import puckvalue as pv
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.teams.results import RESULTS, encode_matchups
from puckvalue.teams.schedule import build_remaining_schedule
from puckvalue.teams.simulation import GameLink, simulate_season_odds

SEASON = 2023
LINK = GameLink(slope=0.7, home_advantage_goals=0.22)
STRENGTH_SD_GOALS = 0.25
# Among the fastest for the baseline, whose arrays then stay in the CPU's cache.
BASELINE_BATCH_SIZE = 100
REPEAT_COUNT = 5


def simulate_points(matchups: np.ndarray, means: np.ndarray, simulation_count: int) -> np.ndarray:
    """The same game model in vectorised float32, then a sort. Returns each team's mean points."""
    generator = np.random.default_rng(0)
    home, away = np.eye(len(means), dtype=np.float32)[matchups.T]
    design = (LINK.slope * (away - home)).T.copy()
    half_width = LINK.overtime_probability / 2
    total_points = np.zeros(len(means))
    for _ in range(simulation_count // BASELINE_BATCH_SIZE):
        noise = generator.standard_normal((BASELINE_BATCH_SIZE, len(means)), np.float32)
        strengths = means + STRENGTH_SD_GOALS * noise
        probability = 1 / (1 + np.exp(strengths @ design - LINK.slope * LINK.home_advantage_goals))
        margin = generator.random(probability.shape, np.float32) - probability
        home_points = (margin < 0).astype(np.float32) + (margin < half_width)
        away_points = (margin >= 0).astype(np.float32) + (margin > -half_width)
        points = home_points @ home + away_points @ away
        total_points += points.sum(axis=0)
        np.argsort(-points, axis=1)
    return total_points / simulation_count


def main(simulation_count: int = 100_000) -> None:
    rules, results = pv.read_league_rules(), RESULTS.to_frame()
    season_rules = rules.get_season(SEASON)
    schedule = build_remaining_schedule(rules, results, SEASON)
    teams = season_rules.teams
    means = np.random.default_rng(0).normal(0, 0.4, len(teams)).astype(np.float32)
    strengths = pl.DataFrame(
        {"team": teams, "strength_goals": means, "strength_sd_goals": STRENGTH_SD_GOALS}
    )
    engine = partial(simulate_season_odds, season_rules, results, schedule, strengths, LINK)
    baseline = partial(simulate_points, encode_matchups(schedule, teams), means)
    measure = partial(timeit.timeit, timer=time.process_time, number=1)
    print(f"First call, which compiles or loads the kernels: {measure(lambda: engine(1)):.2f} s")
    with limit_blas_threads():
        difference = engine(simulation_count).sort("team")["points"] - baseline(simulation_count)
        engine_seconds, baseline_seconds = np.min(
            [
                [measure(partial(function, simulation_count)) for function in (engine, baseline)]
                for _ in range(REPEAT_COUNT)
            ],
            axis=0,
        )
    print(f"{simulation_count:,} seasons of {schedule.height:,} games, in CPU time:")
    print(f"  with tiebreakers and playoffs  {engine_seconds:.2f} s")
    print(f"  numpy, points and sort only    {baseline_seconds:.2f} s")
    print(f"  ratio {baseline_seconds / engine_seconds:.1f}")
    print(f"Largest difference in a team's mean points: {difference.abs().max():.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
