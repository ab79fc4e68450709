"""The value of each situation (clock, lead, manpower), by backward induction over the clock.

The clock is discretised into stages. In a stage of length `d`, goals, penalties, manpower changes
and the end of the stage are competing exponential events, the last with rate `1 / d`:

    V(s) = [sum(rate_e * (R_e + V(s after e))) + V_next(s) / d] / [sum(rate_e) + 1 / d]

This is a Bellman equation on the (lead, manpower) states, solved exactly for each stage from the
last to the first. With 10 seconds left and each team scoring once per 1,000 seconds, the rates are
0.001, 0.001 and 0.1, so the probability that home scores next is 0.001 / 0.102, about 1%.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from puckvalue.action_values.rewards import Reward
from puckvalue.action_values.smoothed.manpower import FULL_STRENGTH, MANPOWER_COUNT
from puckvalue.action_values.smoothed.rates import (
    MAX_RATE_LEAD,
    OVERTIME_PHASE,
    PHASE_STARTS,
    PLAYOFF_OVERTIME_PHASE,
    TransitionRates,
)
from puckvalue.schema.expressions import IS_OVERTIME
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array, sum_by_group
from puckvalue.stats.markov import MarkovChain, solve_bellman_equation

# Stage boundaries, in game seconds. Values between them are interpolated linearly.
REGULATION_CLOCKS = np.r_[0:2400:120, 2400:3300:45, 3300:3480:20, 3480:3570:10, 3570:3601:5]
OVERTIME_CLOCKS = np.r_[3600:3901:20]
CLOCKS = np.r_[REGULATION_CLOCKS, OVERTIME_CLOCKS]
MAX_LEAD = 5
LEADS = np.arange(-MAX_LEAD, MAX_LEAD + 1)
# The situation grid: game type (regular season, playoffs), clock, lead, manpower.
GRID_SHAPE = (2, len(CLOCKS), len(LEADS), MANPOWER_COUNT)
# The number of (lead, manpower) states at one clock.
STATE_COUNT = len(LEADS) * MANPOWER_COUNT


def locate_in_grid(actions: pl.DataFrame) -> tuple[IntegerArray, FloatArray]:
    """Return each action's flat grid index, and its interpolation weight on the next clock.

    The index is that of the preceding clock with manpower code 0; callers add the code.
    """
    is_overtime, seconds = select_array(actions, IS_OVERTIME), np.arange(OVERTIME_CLOCKS[-1] + 1)
    # The fractional clock index of each game second. The clip keeps the next clock in range.
    positions = [
        first + np.interp(seconds, clocks, np.arange(len(clocks))).clip(max=len(clocks) - 1.000001)
        for first, clocks in ((0, REGULATION_CLOCKS), (len(REGULATION_CLOCKS), OVERTIME_CLOCKS))
    ]
    game_seconds = actions["game_seconds"].cast(pl.Int32).to_numpy().clip(0, seconds[-1])
    weights, stages = np.modf(np.array(positions)[is_overtime.astype(int), game_seconds])
    leads = actions["goal_diff"].to_numpy().clip(-MAX_LEAD, MAX_LEAD) * ~is_overtime + MAX_LEAD
    stages = stages.astype(np.int64) + actions["is_playoff"].to_numpy() * len(CLOCKS)
    return (stages * len(LEADS) + leads) * MANPOWER_COUNT, weights


def solve_situations(rates: TransitionRates, reward: Reward, overtime_manpower: int) -> FloatArray:
    """Return the value table, of shape (prod(SHAPE), event class, team).

    Class 0 holds the situation's value. Each other class holds the value given that such an event
    occurs now, including its reward. Regular-season overtime starts at `overtime_manpower`.
    """
    table = np.zeros((2, len(CLOCKS), STATE_COUNT, rates.per_second.shape[-2], 2))
    state_leads, first_overtime = LEADS.repeat(MANPOWER_COUNT), len(REGULATION_CLOCKS)
    # A tie goes to a shootout, which each team wins with probability 0.5.
    terminal_values = (1 + np.sign([state_leads, -state_leads])) / 2 * reward.has_win_reward

    transitions = _Transitions.from_rates(rates, reward, OVERTIME_PHASE, is_sudden_death=True)
    values = terminal_values
    table[0, -1] = transitions.compute_event_values(values)
    for stage in reversed(range(first_overtime, len(CLOCKS) - 1)):
        values = transitions.solve_stage(values, CLOCKS[stage + 1] - CLOCKS[stage])
        table[0, stage] = transitions.compute_event_values(values)

    # Playoff overtime is one stage, so long that only a goal ends it.
    playoff = _Transitions.from_rates(rates, reward, PLAYOFF_OVERTIME_PHASE, is_sudden_death=True)
    playoff_values = playoff.solve_stage(terminal_values, stage_seconds=1e9)
    table[1, first_overtime:] = playoff.compute_event_values(playoff_values)

    tied = MAX_LEAD * MANPOWER_COUNT
    tie_values = np.r_[values[:, tied + overtime_manpower], playoff_values[:, tied + FULL_STRENGTH]]
    values = np.where(state_leads == 0, tie_values[:, None], np.tile(terminal_values, (2, 1)))
    by_phase = [_Transitions.from_rates(rates, reward, phase) for phase in range(OVERTIME_PHASE)]
    table[:, first_overtime - 1] = by_phase[-1].compute_event_values(values)
    for stage in reversed(range(first_overtime - 1)):
        transitions = by_phase[PHASE_STARTS.searchsorted(CLOCKS[stage], "right") - 1]
        values = transitions.solve_stage(values, CLOCKS[stage + 1] - CLOCKS[stage])
        table[:, stage] = transitions.compute_event_values(values)
    return table.reshape(-1, *table.shape[-2:])


def get_class_rewards(event_types: Sequence[str], reward: Reward) -> FloatArray:
    """Return the rewards by team and event class. As in the papers, a goal is also a shot."""
    by_type = reward.to_array([*event_types, "shot"])[..., :2]
    by_type[:, event_types.index("goal")] += by_type[:, -1]
    return np.c_[np.zeros(2), by_type[:, :-1].reshape(2, -1)]


def get_tracked_types(reward: Reward) -> list[str]:
    """Return the event types with a rate: those that change the situation, then those rewarded."""
    return list(dict.fromkeys(["goal", "penalty", *reward.to_actor]))


@dataclass(frozen=True)
class _Transitions:
    """The transitions of one phase. Value arrays have shape (game type x team, STATE_COUNT)."""

    # One element per transition.
    sources: IntegerArray
    targets: IntegerArray
    event_classes: IntegerArray
    rates: FloatArray
    # 0 if the event is absorbing, else 1.
    continuation: FloatArray
    # Shape (team, event class).
    class_rewards: FloatArray

    @classmethod
    def from_rates(
        cls, rates: TransitionRates, reward: Reward, phase: int, is_sudden_death: bool = False
    ) -> Self:
        by_lead = rates.per_second[phase, LEADS.clip(-MAX_RATE_LEAD, MAX_RATE_LEAD) + MAX_RATE_LEAD]
        by_lead[LEADS != 0] *= not is_sudden_death
        lead, manpower, event_class, next_manpower = by_lead.nonzero()
        class_types = np.r_[[""], np.repeat(rates.event_types, 2)]
        lead_changes = (class_types == "goal") * (2 * (np.arange(len(class_types)) % 2) - 1)
        next_lead = (lead + lead_changes[event_class]).clip(0, len(LEADS) - 1)
        return cls(
            sources=lead * MANPOWER_COUNT + manpower,
            targets=next_lead * MANPOWER_COUNT + next_manpower,
            event_classes=event_class,
            rates=by_lead[lead, manpower, event_class, next_manpower],
            continuation=1.0 - np.isin(class_types, reward.absorbing_types)[event_class],
            class_rewards=get_class_rewards(rates.event_types, reward),
        )

    def solve_stage(self, next_values: FloatArray, stage_seconds: float) -> FloatArray:
        """Return the values at the start of a stage, given those at its end."""
        exit_rates = sum_by_group(self.sources, self.rates, STATE_COUNT) + 1 / stage_seconds
        probabilities = self.rates / exit_rates[self.sources]
        chain = MarkovChain(
            STATE_COUNT, self.sources, self.targets, probabilities * self.continuation
        )
        event_rewards = [
            chain.sum_by_source(probabilities * row[self.event_classes])
            for row in self.class_rewards
        ]
        rewards = np.tile(event_rewards, (len(next_values) // 2, 1))
        rewards += next_values / (stage_seconds * exit_rates)
        return solve_bellman_equation(chain, rewards).values

    def compute_event_values(self, values: FloatArray) -> FloatArray:
        """Return one clock's slice of the value table: (game type, state, event class, team)."""
        class_count = self.class_rewards.shape[1]
        groups = self.sources * class_count + self.event_classes
        group_rates = sum_by_group(groups, self.rates, STATE_COUNT * class_count)
        weights = self.continuation * self.rates / group_rates[groups]
        next_values = np.where(
            group_rates > 0,
            [sum_by_group(groups, weights * row[self.targets], len(group_rates)) for row in values],
            # An event class with zero rate is assumed to leave the situation unchanged.
            values.repeat(class_count, axis=1),
        )
        table = next_values.reshape(-1, 2, STATE_COUNT, class_count) + self.class_rewards[:, None]
        table[..., 0] = values.reshape(-1, 2, STATE_COUNT)
        return table.transpose(0, 2, 3, 1)
