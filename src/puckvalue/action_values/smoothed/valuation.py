"""State values before and after each action, and the action's impact.

    Q = V + sum(x_e * (V_e - V))

`V` is the situation's value, `V_e` its value given an event of class `e`, and `x_e` the play's
excess of such events. If home's probability of the next goal is 0.5, an excess of 0.02 home goals
adds 0.02 * (1 - 0.5).

Impact is the change in the acting team's advantage from the action's baseline. The baseline of a
faceoff is that faceoff before it is won; of a block, the shot that it stops; and of any other
action, a puck battle in that zone, unless `PassingModel` gives one. The change from one action to
the next one's baseline is drift, which is credited to no player.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from puckvalue.action_values.passing.model import PassingModel
from puckvalue.action_values.passing.puck_states import IS_TRACKED
from puckvalue.action_values.rewards import Reward
from puckvalue.action_values.smoothed.expected_goals import ExpectedGoalsModel
from puckvalue.action_values.smoothed.plays import PlayTransitionModel
from puckvalue.action_values.smoothed.rates import classify_events
from puckvalue.action_values.smoothed.situations import (
    STATE_COUNT,
    get_class_rewards,
    get_tracked_types,
    locate_in_grid,
)
from puckvalue.schema.constants import PERIOD_SECONDS, EventType
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_HOME, IS_OVERTIME, IS_PENALTY
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array

# The time constant of a play's excess: with t seconds left in the period, 1 - exp(-t / 12) remains.
EXCESS_DECAY_SECONDS = 12
REGULAR_SEASON_OVERTIME_SECONDS = 300
HOME_GOAL_CLASS = 1
AWAY_GOAL_CLASS = 2


@dataclass(frozen=True)
class ActionStates:
    """The reward-independent state of each action. The last axis of every array is the action."""

    actions: pl.DataFrame
    # From `locate_in_grid`.
    grid_indices: IntegerArray
    interpolation_weights: FloatArray
    # Shape (event class from 1, action).
    excess_before: FloatArray
    excess_after: FloatArray

    @classmethod
    def from_actions(
        cls, actions: pl.DataFrame, plays: PlayTransitionModel, passing: PassingModel | None
    ) -> Self:
        period_length = (
            pl.when(IS_OVERTIME, ~pl.col("is_playoff"))
            .then(REGULAR_SEASON_OVERTIME_SECONDS)
            .otherwise(PERIOD_SECONDS)
        )
        remaining_seconds = (period_length - pl.col("period_seconds")).clip(0)
        decay = 1 - (-remaining_seconds / EXCESS_DECAY_SECONDS).exp()
        factors = select_array(actions, decay.cast(pl.Float32))
        indices, weights = locate_in_grid(actions)
        before, after = plays.predict_excess_events(actions)
        if passing:
            rows, before_goals, after_goals = passing.predict_excess_goals(actions)
            # The plays do not know a movement's result, so it changes no other excess.
            is_tracked = select_array(actions, IS_TRACKED)
            before[is_tracked] = after[is_tracked]
            before[rows, :2], after[rows, :2] = before_goals, after_goals
        before, after = (np.ascontiguousarray(excess.T) * factors for excess in (before, after))
        return cls(actions, indices, weights.astype(np.float32), before, after)

    def interpolate_values(
        self,
        value_table: FloatArray,
        manpower_column: str = "manpower",
        rows: IntegerArray | slice = np.s_[:],
    ) -> FloatArray:
        """Return `V` and each `V_e` for the actions in `rows`: (event class, team, action)."""
        indices = (self.grid_indices + self.actions[manpower_column].to_numpy())[rows]
        lower = value_table.take(indices, axis=0)
        # In place, because these are the largest arrays in rating.
        values = value_table.take(indices + STATE_COUNT, axis=0)
        values -= lower
        values *= self.interpolation_weights[rows, None, None]
        values += lower
        return np.ascontiguousarray(values.transpose(1, 2, 0))

    def compute_continuation(self, value_table: FloatArray, event_values: FloatArray) -> FloatArray:
        """Return `Q` after each action, given that it does not score and excluding its reward."""
        values = _apply_excess(event_values, self.excess_after)
        penalties = np.flatnonzero(select_array(self.actions, IS_PENALTY))
        after_penalty = self.interpolate_values(value_table, "manpower_after", penalties)
        values[:, penalties] = _apply_excess(after_penalty, self.excess_after[:, penalties])
        return values


def compute_action_values(
    states: ActionStates, value_table: FloatArray, reward: Reward, xg_model: ExpectedGoalsModel
) -> pl.DataFrame:
    """Return the value columns of the `actions` table. Local arrays have shape (team, action)."""
    actions, event_values = states.actions, states.interpolate_values(value_table)
    continuation = states.compute_continuation(value_table, event_values)
    rewards = _get_action_rewards(actions, reward)
    is_home = select_array(actions, IS_HOME)
    goal_for = np.where(is_home, event_values[HOME_GOAL_CLASS], event_values[AWAY_GOAL_CLASS])
    goal_against = np.where(is_home, event_values[AWAY_GOAL_CLASS], event_values[HOME_GOAL_CLASS])
    # The expected goals of a penalty shot are charged to the penalty that awards it.
    awarded_xg = actions["awards_penalty_shot"].to_numpy() * xg_model.penalty_shot_probability
    continuation += awarded_xg * (goal_against - continuation)
    is_absorbing = pl.col("event_type").is_in(reward.absorbing_types) & ~IS_GOAL
    continuation[:, select_array(actions, is_absorbing)] = 0
    goal_gain = goal_for - rewards - continuation
    values = rewards + continuation + actions["expected_goals"].fill_null(0).to_numpy() * goal_gain
    if reward.absorbing_types or reward.has_win_reward:
        values = values.clip(0, 1)

    def to_home_advantage(team_values: FloatArray) -> pl.Expr:
        advantage = (team_values[0] - team_values[1]) * reward.advantage_scale
        return pl.lit(pl.Series(advantage, dtype=pl.Float64))

    before_block = continuation + xg_model.blocked_shot_probability * (goal_against - continuation)
    baseline = (
        pl.when("is_penalty_shot")
        .then(to_home_advantage(values))
        .when(event_type="blocked_shot")
        .then(to_home_advantage(before_block))
        .otherwise(to_home_advantage(_apply_excess(event_values, states.excess_before)))
    )
    goal_value = reward.to_actor.get("goal") or HOME_SIGN * to_home_advantage(goal_gain)
    finishing = (IS_GOAL.cast(pl.Float64) - pl.col("expected_goals")) * goal_value
    goal_reward = (reward.to_actor.get("goal", 0) - reward.to_opponent.get("goal", 0)) * HOME_SIGN
    # Home's advantage once the action's outcome is known and its reward has been collected.
    remaining_advantage = (
        to_home_advantage(values - rewards)
        + HOME_SIGN * finishing.fill_null(0)
        - IS_GOAL * goal_reward * reward.advantage_scale
    )
    is_same_game = pl.col("game_id") == pl.col("game_id").shift()
    return actions.select(
        home_value=values[0].astype(np.float64),
        away_value=values[1].astype(np.float64),
        impact=HOME_SIGN * (to_home_advantage(values) - baseline),
        expected_goals="expected_goals",
        finishing=finishing,
        home_drift=pl.when(is_same_game).then(baseline - remaining_advantage.shift()).otherwise(0),
    )


def compute_win_probabilities(states: ActionStates, win_table: FloatArray) -> FloatArray:
    """Return home's win probability after each action, given the action's outcome."""
    event_values = states.interpolate_values(win_table)
    probabilities = states.compute_continuation(win_table, event_values)[0]
    goals = np.flatnonzero(select_array(states.actions, IS_GOAL))
    is_home = select_array(states.actions, IS_HOME)[goals]
    goal_classes = np.where(is_home, HOME_GOAL_CLASS, AWAY_GOAL_CLASS)
    probabilities[goals] = event_values[goal_classes, 0, goals]
    # A feed can record actions after the goal that ends overtime.
    overtime_leads = select_array(states.actions, pl.col("goal_diff") * IS_OVERTIME)
    probabilities = np.where(overtime_leads == 0, probabilities, overtime_leads > 0)
    return probabilities.clip(0, 1).astype(np.float64)


def _apply_excess(event_values: FloatArray, excess: FloatArray) -> FloatArray:
    """Return `Q`. `excess` may have more classes than the win table, which ignores the rest."""
    values = event_values[0].copy()
    for event_value, event_excess in zip(event_values[1:], excess, strict=False):
        values += event_excess * (event_value - event_values[0])
    return values


def _get_action_rewards(actions: pl.DataFrame, reward: Reward) -> FloatArray:
    """Return the rewards by team and action. A goal is valued before its outcome, as a shot."""
    event_types = get_tracked_types(reward)
    event_type = pl.when(IS_GOAL).then(pl.lit("shot", EventType)).otherwise("event_type")
    classes = select_array(
        actions.select("side", event_type=event_type), classify_events(event_types)
    )
    return get_class_rewards(event_types, reward).take(classes, axis=1)
