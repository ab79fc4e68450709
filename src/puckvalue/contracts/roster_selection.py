"""The roster with the most wins, as a mixed-integer linear program.

Each candidate has a binary `selected` and a continuous `usage`, the fraction of the projected ice
time that the player gets:

    maximise    sum(usage * war)
    subject to  usage <= selected
                sum(selected) = roster size,  sum(selected * cap_hit) <= salary cap
                at each position: minimum <= sum(selected) <= maximum,  sum(usage * toi) <= ice time

Ice time that nobody takes is played at replacement level, so a fifth line adds no wins.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
lazy from scipy.optimize import Bounds, LinearConstraint, milp

from puckvalue.contracts.formatting import format_money
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import POSITION_NAMES, POSITIONS
from puckvalue.stats.arrays import BooleanArray, FloatArray

# The cost in wins of spending the whole cap. It only breaks ties, toward the cheaper roster.
TIE_BREAKING_WINS = 1e-4


@dataclass(frozen=True)
class RosterLimits:
    """The constraints on a roster. The mappings are by position."""

    size: int
    salary_cap: float
    minimum_counts: Mapping[str, int]
    maximum_counts: Mapping[str, int]
    toi_seconds: Mapping[str, float]
    currency: str | None = None


def iter_best_rosters(candidates: pl.DataFrame, limits: RosterLimits) -> Iterator[pl.DataFrame]:
    """Yield the feasible rosters by descending wins, as rows of `candidates` with their `usage`.

    `candidates` has `position`, `cap_hit`, `toi_seconds`, `war` and `is_locked`.
    """
    _validate_feasibility(candidates, limits)
    count = candidates.height
    at_position = np.array([candidates["position"].to_numpy() == code for code in POSITIONS])
    available_seconds = np.array([limits.toi_seconds[code] for code in POSITIONS])
    cap_fractions = candidates["cap_hit"].to_numpy() / limits.salary_cap
    time_fractions = at_position * candidates["toi_seconds"].to_numpy() / available_seconds[:, None]

    def constrain_selection(
        rows: FloatArray | BooleanArray, lower: float | list[int], upper: float | list[int]
    ) -> LinearConstraint:
        return LinearConstraint(np.hstack([rows, np.zeros_like(rows)]).astype(float), lower, upper)

    constraints = [
        constrain_selection(np.ones(count), limits.size, limits.size),
        # In currency units, so that the solver's feasibility tolerance is a negligible amount.
        constrain_selection(candidates["cap_hit"].to_numpy(), 0, limits.salary_cap),
        constrain_selection(
            at_position,
            [limits.minimum_counts[code] for code in POSITIONS],
            [limits.maximum_counts[code] for code in POSITIONS],
        ),
        LinearConstraint(np.hstack([np.zeros_like(time_fractions), time_fractions]), ub=1),
        LinearConstraint(np.hstack([-np.eye(count), np.eye(count)]), ub=0),
    ]
    costs = np.concatenate([TIE_BREAKING_WINS * cap_fractions, -candidates["war"].to_numpy()])
    bounds = Bounds(np.concatenate([candidates["is_locked"].to_numpy(), np.zeros(count)]), 1)
    while (
        solution := milp(
            costs,
            constraints=constraints,
            integrality=np.repeat([1, 0], count),
            bounds=bounds,
            options={"mip_rel_gap": 0},
        )
    ).success:
        selected, usage = solution.x[:count] > 0.5, solution.x[count:].clip(0, 1).round(9)
        yield candidates.with_columns(usage=usage).filter(selected)
        constraints.append(constrain_selection(selected, 0, limits.size - 1))


def _validate_feasibility(candidates: pl.DataFrame, limits: RosterLimits) -> None:
    """Build the cheapest roster greedily, and name the first constraint that it cannot meet."""
    required, optional = [], []
    for code in POSITIONS:
        group = candidates.filter(position=code).sort(~pl.col("is_locked"), "cap_hit")
        locked_count, name = int(group["is_locked"].sum()), POSITION_NAMES[code].lower()
        minimum, maximum = limits.minimum_counts[code], limits.maximum_counts[code]
        if group.height < minimum:
            raise UsageError(
                f"The position minimum cannot be met: a roster needs {minimum} {name}, and "
                f"{group.height} are available."
            )
        if locked_count > maximum:
            raise UsageError(
                f"The position maximum cannot be met: {locked_count} {name} are locked or under "
                f"contract, and a roster has at most {maximum}. Exclude some."
            )
        required_count = max(minimum, locked_count)
        required += group["cap_hit"][:required_count].to_list()
        optional += group["cap_hit"][required_count:maximum].to_list()
    if not len(required) <= limits.size <= len(required) + len(optional):
        raise UsageError(
            f"The roster size of {limits.size} cannot be met: the locks, contracts and position "
            f"minimums take {len(required)} players, and {len(optional)} more are available."
        )
    minimum_payroll = sum(required) + sum(sorted(optional)[: limits.size - len(required)])
    if minimum_payroll > limits.salary_cap:
        cap, payroll, committed = (
            format_money(amount, limits.currency)
            for amount in (
                limits.salary_cap,
                minimum_payroll,
                float(candidates.filter("is_locked")["cap_hit"].sum()),
            )
        )
        raise UsageError(
            f"The salary cap of {cap} cannot be met: the cheapest roster costs {payroll}, of which "
            f"{committed} is locked or under contract. Exclude a contract, or raise the cap."
        )
