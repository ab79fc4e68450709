from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import polars as pl
import pytest

import puckvalue as pv
from puckvalue.contracts.roster_selection import RosterLimits, iter_best_rosters

LIMITS = RosterLimits(
    size=6,
    salary_cap=24e6,
    minimum_counts={"F": 2, "D": 1, "G": 1},
    maximum_counts={"F": 4, "D": 3, "G": 2},
    toi_seconds={"F": 2500, "D": 1500, "G": 1200},
)


def build_candidates(seed):
    generator = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "position": list("FFFFFDDDGGG"),
            "cap_hit": generator.integers(7, 70, 11) * 1e5,
            "toi_seconds": generator.uniform(400, 1200, 11),
            "war": generator.normal(1, 1, 11),
            "is_locked": np.arange(11) == seed % 11,
        }
    )


def enumerate_roster_wins(candidates, limits):
    """Return the wins of every feasible roster, with ice time given to the best rates first."""
    totals = []
    for roster in combinations(candidates.to_dicts(), limits.size):
        positions = [player["position"] for player in roster]
        if (
            sum(player["cap_hit"] for player in roster) > limits.salary_cap
            or sum(player["is_locked"] for player in roster) < candidates["is_locked"].sum()
            or any(
                not minimum <= positions.count(code) <= limits.maximum_counts[code]
                for code, minimum in limits.minimum_counts.items()
            )
        ):
            continue
        available, wins = dict(limits.toi_seconds), 0
        for player in sorted(roster, key=lambda player: -player["war"] / player["toi_seconds"]):
            seconds = min(available[player["position"]], player["toi_seconds"])
            available[player["position"]] -= seconds
            wins += max(player["war"], 0) * seconds / player["toi_seconds"]
        totals.append(wins)
    return sorted(totals, reverse=True)


@pytest.mark.parametrize("seed", range(12))
def test_iter_best_rosters_small_case_equals_brute_force(seed):
    candidates = build_candidates(seed)
    rosters = list(islice(iter_best_rosters(candidates, LIMITS), 3))
    actual = [roster["war"].dot(roster["usage"]) for roster in rosters]
    assert actual == pytest.approx(enumerate_roster_wins(candidates, LIMITS)[:3], abs=2e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"salary_cap": 4e6}, r"salary cap of \$4.0M"),
        ({"minimum_counts": {"F": 2, "D": 4, "G": 1}}, "needs 4 defencemen"),
        ({"maximum_counts": {"F": 0, "D": 3, "G": 2}}, "1 forwards are locked"),
        ({"size": 3}, "roster size of 3"),
        ({"size": 10}, "roster size of 10"),
    ],
)
def test_iter_best_rosters_infeasible_limits_name_constraint(changes, message):
    with pytest.raises(pv.UsageError, match=message):
        next(iter_best_rosters(build_candidates(0), replace(LIMITS, **changes)))
