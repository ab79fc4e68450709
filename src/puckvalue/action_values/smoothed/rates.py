"""Poisson transition rates between situations, estimated by hierarchical gamma-Poisson shrinkage.

A rate is indexed by the situation (game phase, lead, manpower), the event class and the next
manpower. Class 0 is a manpower change with no tracked event; classes 2i + 1 and 2i + 2 are
`event_types[i]` by the home and by the away team.

The base rate is count / exposure for each manpower, with home and away pooled. For successively
finer groups of situations it is multiplied by

    (observed + k) / (expected + k)

where `k` is a prior count, so a group with few events stays near its coarser group's rate.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.action_values.smoothed.manpower import (
    FULL_STRENGTH,
    MANPOWER_COUNT,
    MANPOWER_STATES,
    SWAPPED_CODES,
    ManpowerState,
)
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_HOME, IS_OVERTIME, IS_PENALTY
from puckvalue.schema.vocabulary import encode_event_types
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array, sum_by_group

# In game seconds. Rates change fastest late in regulation, so the phases shorten.
PHASE_STARTS = np.array([0, 1200, 2400, 3000, 3300, 3420, 3480, 3540, 3601])
OVERTIME_PHASE = len(PHASE_STARTS) - 1
# Playoff overtime is 5v5 with no time limit, so it is pooled with the start of the third period.
PLAYOFF_OVERTIME_PHASE = 2
MAX_RATE_LEAD = 3

# The axes of a rate array.
PHASE, LEAD, MANPOWER, EVENT_CLASS, NEXT_MANPOWER = range(5)
# The axes that define each level of groups, in the order applied: for events, and for class 0.
EVENT_GROUPS = ((PHASE,), (LEAD,), (PHASE, LEAD), (LEAD, MANPOWER), (PHASE, LEAD, MANPOWER))
CHANGE_GROUPS = (
    (PHASE, MANPOWER, NEXT_MANPOWER),
    (LEAD, MANPOWER, NEXT_MANPOWER),
    (PHASE, LEAD, MANPOWER, NEXT_MANPOWER),
)
# The values of k. The first two apply to pooled counts, which include every event twice.
EVENT_PRIOR_COUNT = 150
CHANGE_PRIOR_COUNT = 4
HOME_ICE_PRIOR_COUNT = 200
# The exposure given to `_build_prior_rates` in the base rate.
EVENT_PRIOR_SECONDS = 1800
CHANGE_PRIOR_SECONDS = 20


@dataclass(frozen=True)
class TransitionRates:
    event_types: Sequence[str]
    # Shape (phase, lead, manpower, event class, next manpower).
    per_second: FloatArray

    def predict_event_counts(self, actions: pl.DataFrame) -> FloatArray:
        """Return the expected counts until the next action, by action and class (from 1)."""
        rates = self.per_second.sum(NEXT_MANPOWER)[..., 1:].reshape(-1, 2 * len(self.event_types))
        return rates[_index_situations(actions)] * actions["seconds_to_next"].to_numpy()[:, None]


def classify_events(event_types: Sequence[str]) -> pl.Expr:
    """Return the event class of each action, which is 0 if its type is not in `event_types`."""
    home_classes = pl.Series([*range(1, 2 * len(event_types), 2), 0], dtype=pl.Int16)
    home_class = pl.lit(home_classes).gather(encode_event_types(event_types))
    return home_class + ((home_class > 0) & ~IS_HOME).cast(pl.Int16)


def classify_next_events(actions: pl.DataFrame, event_types: Sequence[str]) -> IntegerArray:
    """Return the event class of each action's successor. Simultaneous penalties count once."""
    is_simultaneous = IS_PENALTY & IS_PENALTY.shift() & (pl.col("seconds_since_previous") == 0)
    next_class = pl.when(~is_simultaneous).then(classify_events(event_types)).shift(-1)
    return select_array(actions, pl.when(~pl.col("ends_period")).then(next_class).fill_null(0))


def fit_rates(batches: Iterable[pl.DataFrame], event_types: Sequence[str]) -> TransitionRates:
    """Count the transitions and exposure in `batches` of `build_action_features`, and shrink."""
    situation_shape = (len(PHASE_STARTS), 2 * MAX_RATE_LEAD + 1, MANPOWER_COUNT)
    counts = np.zeros((*situation_shape, 2 * len(event_types) + 1, MANPOWER_COUNT))
    exposure = np.zeros((*situation_shape, 1, 1))
    for actions in batches:
        situations = _index_situations(actions)
        manpower = situations % MANPOWER_COUNT
        next_manpower = np.where(actions["ends_period"], manpower, np.roll(manpower, -1))
        rows = situations * counts.shape[EVENT_CLASS] + classify_next_events(actions, event_types)
        flat_indices = rows * MANPOWER_COUNT + next_manpower
        counts += np.bincount(flat_indices, minlength=counts.size).reshape(counts.shape)
        seconds = sum_by_group(situations, actions["seconds_to_next"].to_numpy(), exposure.size)
        exposure += seconds.reshape(exposure.shape)
    # Class 0 with unchanged manpower is not a transition.
    counts[:, :, np.arange(MANPOWER_COUNT), 0, np.arange(MANPOWER_COUNT)] = 0
    return TransitionRates(event_types, _shrink_rates(counts, exposure, event_types))


def _index_situations(actions: pl.DataFrame) -> IntegerArray:
    """Return the flat index of (phase, lead, manpower) in the interval after each action."""
    # After a goal or penalty, the manpower is that of the next action.
    manpower = pl.when(~(IS_GOAL | IS_PENALTY) | pl.col("ends_period")).then("manpower_after")
    lead = (pl.col("goal_diff") + IS_GOAL * HOME_SIGN).clip(-MAX_RATE_LEAD, MAX_RATE_LEAD)
    overtime = pl.when("is_playoff").then(PLAYOFF_OVERTIME_PHASE).otherwise(OVERTIME_PHASE)
    regulation = (
        pl.lit(pl.Series(PHASE_STARTS, dtype=pl.Float64)).search_sorted(
            pl.col("game_seconds"), "right"
        )
        - 1
    )
    phase = pl.when(IS_OVERTIME).then(overtime).otherwise(regulation).cast(pl.Int64)
    row = phase * (2 * MAX_RATE_LEAD + 1) + lead + MAX_RATE_LEAD
    return select_array(actions, row * MANPOWER_COUNT + manpower.backward_fill())


def _shrink_rates(
    counts: FloatArray, exposure: FloatArray, event_types: Sequence[str]
) -> FloatArray:
    pooled_counts = counts + np.flip(_swap_sides(counts), LEAD)
    pooled_exposure = exposure + exposure[:, ::-1, SWAPPED_CODES]
    prior_exposure = np.r_[CHANGE_PRIOR_SECONDS, [EVENT_PRIOR_SECONDS] * 2 * len(event_types)]
    prior_counts = _build_prior_rates(event_types) * prior_exposure[:, None]
    base_rates = (pooled_counts.sum((PHASE, LEAD)) + prior_counts) / (
        pooled_exposure.sum((PHASE, LEAD)) + prior_exposure[:, None]
    )
    rates = np.broadcast_to(base_rates, counts.shape).copy()
    for classes, observed, seconds, groups, prior_count in (
        (np.s_[..., :1, :], pooled_counts, pooled_exposure, CHANGE_GROUPS, CHANGE_PRIOR_COUNT),
        (np.s_[..., 1:, :], pooled_counts, pooled_exposure, EVENT_GROUPS, EVENT_PRIOR_COUNT),
        # Home-ice advantage: one factor per event class, from the unpooled counts.
        (np.s_[..., 1:, :], counts, exposure, ((),), HOME_ICE_PRIOR_COUNT),
    ):
        for group in groups:
            axes = tuple(sorted({PHASE, LEAD, MANPOWER, NEXT_MANPOWER}.difference(group)))
            expected = (rates[classes] * seconds).sum(axes, keepdims=True) + prior_count
            rates[classes] *= (observed[classes].sum(axes, keepdims=True) + prior_count) / expected
    return rates


def _swap_sides(array: FloatArray) -> FloatArray:
    """Swap home and away on the last three axes: manpower, event class and next manpower."""
    classes = np.r_[0, (np.arange(array.shape[-2] - 1) ^ 1) + 1]
    return array[..., SWAPPED_CODES, :, :][..., classes, :][..., SWAPPED_CODES]


def _build_prior_rates(event_types: Sequence[str]) -> FloatArray:
    """Return typical hockey rates per second, which matter only where exposure is small."""
    per_hour = np.zeros((MANPOWER_COUNT, 2 * len(event_types) + 1, MANPOWER_COUNT))
    home_goal, home_penalty = (2 * event_types.index(name) + 1 for name in ("goal", "penalty"))
    for code, state in enumerate(MANPOWER_STATES):
        goal_rate = 2.7 * 2.4 ** (state.home - state.away + (state.empty_net > 0))
        per_hour[code, home_goal, FULL_STRENGTH] = goal_rate * (6 if state.empty_net < 0 else 1)
        per_hour[code, home_penalty, MANPOWER_STATES.index(ManpowerState(4, 5, penalty_bin=4))] = 3
        per_hour[code, 0, FULL_STRENGTH] = 30 * (code != FULL_STRENGTH)
    return (per_hour + _swap_sides(per_hour)) / SECONDS_PER_HOUR
