"""`PassingModel`: the excess goals before and after each action, from the state of the puck.

The excess is the state's threat minus the mean threat at that strength. It replaces the play's
excess of goals for every tracked action and, in games with passes, for every action with a state.

An action starts from:

- A pass, dump or other action with an end point: control at its start point.
- A shot, or a zone entry with no end point: where the team gained control, to include the carry.
- A recovery or takeaway: either team winning the puck there, weighted by how often the last holder
  keeps the puck after the previous state. A faceoff has equal weights.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Self

import msgspec
import numpy as np
import polars as pl

from puckvalue.action_values.passing.puck_states import (
    CONTROLLED_KINDS,
    IS_TRACKED,
    KINDS,
    build_opposing_states,
    build_puck_states,
    build_start_states,
)
from puckvalue.action_values.passing.shot_context import adjust_expected_goals, fit_shot_context
from puckvalue.action_values.passing.threat import ThreatModel, select_training_states
from puckvalue.action_values.smoothed.expected_goals import ExpectedGoalsModel
from puckvalue.action_values.smoothed.manpower import STRENGTH_STATES
from puckvalue.schema.constants import Z_80
from puckvalue.schema.expressions import IS_FACEOFF, IS_PASS, PERIOD_KEY
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array, sum_by_group

DEFAULTS_FILE_NAME = "defaults.json"
# A larger sample costs time and memory without changing the estimates.
MAX_TRAINING_STATES = 300_000
# The pseudo-count of the prior model in each group's mean.
PRIOR_STATE_COUNT = 200
_GRID_X_FEET = np.arange(-95.0, 96, 10)
_GRID_Y_FEET = np.arange(0.0, 41, 10)

_KIND = pl.col("kind")
_IS_VALUED = _KIND.is_not_null() & (IS_TRACKED | IS_PASS.any().over("game_id"))


class PassingModel(msgspec.Struct, frozen=True):
    shot_coefficients: list[float]
    threat: ThreatModel
    # By `STRENGTH_STATES`: a team's mean threat.
    mean_threats: list[float]
    # By `KINDS`: the probability that the holder also makes the next action.
    retention_rates: list[float]
    # For each row of `_build_grid`.
    standard_errors: list[float]

    @classmethod
    def fit(cls, actions: pl.DataFrame, custom_columns: Sequence[str], prior: Self | None) -> Self:
        """Fit to `actions` of `build_action_features` that have `expected_goals`."""
        shot_coefficients = fit_shot_context(actions, prior.shot_coefficients if prior else None)
        actions = actions.with_columns(adjust_expected_goals(actions, shot_coefficients))
        holder = pl.when(_KIND.is_not_null(), ~pl.col("is_restated")).then("holder")
        states = build_puck_states(actions).with_columns(
            is_valued=_IS_VALUED, is_retained=holder.shift(-1).backward_fill() == holder
        )
        states = select_training_states(states).filter("is_valued")
        states = states.gather_every(states.height // MAX_TRAINING_STATES + 1)
        threat = ThreatModel.fit(states, custom_columns, prior.threat if prior else None)
        strengths = np.r_[*map(_get_strength_codes, (states, build_opposing_states(states)))]
        return cls(
            shot_coefficients=shot_coefficients,
            threat=threat,
            mean_threats=_shrink_means(
                strengths,
                threat.predict(states).T.ravel(),
                len(STRENGTH_STATES),
                prior.mean_threats if prior else None,
            ),
            retention_rates=_shrink_means(
                select_array(states, _KIND.to_physical()),
                select_array(states, pl.col("is_retained").fill_null(False).cast(pl.Float64)),
                len(KINDS),
                prior.retention_rates if prior else None,
            ),
            standard_errors=threat.compute_standard_errors(_build_grid(), states).tolist(),
        )

    def predict_excess_goals(
        self, actions: pl.DataFrame
    ) -> tuple[IntegerArray, FloatArray, FloatArray]:
        """Return the rows that have a value, and their excess before and after: (row, side)."""
        states = build_puck_states(actions)
        opposing_states = build_opposing_states(states)
        is_home_holder = select_array(states, pl.col("holder") == "home")[:, None]

        def to_home_first(by_holder: FloatArray) -> FloatArray:
            return np.where(is_home_holder, by_holder, by_holder[:, ::-1])

        after = to_home_first(self.threat.predict(states))
        start = to_home_first(self.threat.predict(build_start_states(states)))
        opposing = to_home_first(self.threat.predict(opposing_states)[:, ::-1])
        # The state before an action is that of the last action that has one.
        previous = pl.when(_KIND.is_not_null()).then(pl.int_range(pl.len())).shift().forward_fill()
        previous = previous.fill_null(0)
        was_holder = (pl.col("holder").gather(previous) == pl.col("side")) & (
            PERIOD_KEY.gather(previous) == PERIOD_KEY
        )
        retention = pl.lit(pl.Series(self.retention_rates)).gather(
            _KIND.to_physical().gather(previous)
        )
        own_weight = pl.when(was_holder).then(retention).otherwise(1 - retention)
        own_weights = select_array(states, pl.when(~IS_FACEOFF).then(own_weight).fill_null(0.5))
        is_carry = (
            _KIND.is_in(["carried", "rebound"])
            & was_holder
            & _KIND.is_in(CONTROLLED_KINDS).gather(previous)
        )
        cases = [
            (pl.col("is_restated"), after),
            (_KIND.is_in(["won", "faceoff"]), opposing + own_weights[:, None] * (after - opposing)),
            (is_carry, after[select_array(states, previous)]),
        ]
        conditions = [select_array(states, case.fill_null(False))[:, None] for case, _ in cases]
        before = np.select(conditions, [values for _, values in cases], start)
        strengths = np.c_[_get_strength_codes(states), _get_strength_codes(opposing_states)]
        means = to_home_first(np.take(self.mean_threats, strengths))
        rows = np.flatnonzero(select_array(states, _IS_VALUED))
        return rows, (before - means)[rows], (after - means)[rows]

    def build_value_table(self) -> pl.DataFrame:
        """Implement `SmoothedModel.build_puck_value_table`."""
        grid = _build_grid()
        values = np.subtract(*self.threat.predict(grid).T)
        margins = Z_80 * np.array(self.standard_errors)
        return grid.select(x_feet="x", y_feet="y").with_columns(
            attempt_probability=self.threat.predict_factors(grid)[:, 0],
            value=values,
            value_lower=values - margins,
            value_upper=values + margins,
        )


class Defaults(msgspec.Struct, frozen=True):
    """The priors of a fit to tracked games. `studies/passing.py` regenerates them."""

    expected_goals: ExpectedGoalsModel
    passing: PassingModel


@cache
def load_defaults() -> Defaults:
    content = files("puckvalue.action_values.passing").joinpath(DEFAULTS_FILE_NAME).read_bytes()
    return msgspec.json.decode(content, type=Defaults)


def has_tracked_actions(actions: pl.DataFrame) -> bool:
    return bool(actions.select(IS_TRACKED.any()).item())


def _get_strength_codes(states: pl.DataFrame) -> IntegerArray:
    return states["strength"].to_physical().to_numpy()


def _shrink_means(
    groups: IntegerArray, values: FloatArray, group_count: int, prior_means: list[float] | None
) -> list[float]:
    """Return each group's mean, shrunk toward `prior_means` or else the overall mean."""
    totals = sum_by_group(groups, values, group_count)
    totals += PRIOR_STATE_COUNT * np.array(prior_means or values.mean())
    return (totals / (np.bincount(groups, minlength=group_count) + PRIOR_STATE_COUNT)).tolist()


def _build_grid() -> pl.DataFrame:
    x, y = np.meshgrid(_GRID_X_FEET, _GRID_Y_FEET, indexing="ij")
    grid = pl.DataFrame({"start_x": x.ravel(), "start_y": y.ravel()})
    return build_start_states(grid.with_columns(strength=pl.lit("even", pl.Enum(STRENGTH_STATES))))
