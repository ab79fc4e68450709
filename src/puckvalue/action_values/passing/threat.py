"""Threat: the expected goals that each team has in the ten seconds after a puck state.

    threat = P(a shot attempt within 10 s) * E[expected goals within 10 s | an attempt]

Both factors are additive logistic regressions on the state, for the holder and for its opponent.
The split matters in a small sample, where attempts are twenty times as frequent as goals.
"""

from collections.abc import Mapping, Sequence
from typing import Self

import msgspec
import numpy as np
import polars as pl
lazy from scipy.sparse import csr_array

from puckvalue.action_values.passing.puck_states import CONTROLLED_KINDS, KINDS
from puckvalue.action_values.smoothed.manpower import STRENGTH_STATES
from puckvalue.schema.expressions import IS_BLOCK, IS_GOAL, IS_HOME, IS_UNBLOCKED, PERIOD_KEY
from puckvalue.schema.rink import BLUE_LINE_FEET, compute_goal_distance_feet
from puckvalue.stats.arrays import FloatArray, select_array
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.stats.splines import (
    SplineTerm,
    build_design_matrix,
    build_penalty_matrix,
    compute_sigmoid,
    fit_from_prior,
)

HORIZON_SECONDS = 10
# The label of each regression: the factors of the holder's threat, then of its opponent's.
LABELS = ("has_attempt_for", "xg_for", "has_attempt_against", "xg_against")
# Each label's variance relative to independent Bernoulli trials. About five states share each
# attempt, and expected goals vary a tenth as much as goals.
_DISPERSIONS = (5.0, 0.5, 5.0, 0.5)
# Limits the memory of a design matrix.
_SLICE_ROW_COUNT = 200_000
_PERIOD_STRIDE_SECONDS = 10_000


class ThreatModel(msgspec.Struct, frozen=True):
    # One list for each element of `LABELS`.
    coefficients: list[list[float]]
    # The values of each custom feature, which have the last coefficients.
    feature_levels: dict[str, list[str]]

    @classmethod
    def fit(cls, states: pl.DataFrame, custom_columns: Sequence[str], prior: Self | None) -> Self:
        """Fit to rows of `select_training_states`, starting from `prior` if there is one."""
        levels = {name: sorted(states[name].drop_nulls().unique()) for name in custom_columns}
        terms = build_spline_terms(levels)
        design, penalty = build_design_matrix(terms, states), build_penalty_matrix(terms)
        coefficients = []
        for index, label in enumerate(LABELS):
            rows = np.flatnonzero(states[label].is_not_null())
            coefficients.append(
                fit_from_prior(
                    design[rows],
                    states[label].drop_nulls().to_numpy(),
                    penalty * _DISPERSIONS[index],
                    prior.coefficients[index] if prior else None,
                ).tolist()
            )
        return cls(coefficients, levels)

    def predict_factors(self, states: pl.DataFrame) -> FloatArray:
        """Return the prediction of each of `LABELS`, of shape (state, 4)."""
        coefficients = np.array(self.coefficients).T
        log_odds = [
            self._build_design(rows) @ coefficients for rows in states.iter_slices(_SLICE_ROW_COUNT)
        ]
        return compute_sigmoid(np.concatenate([np.empty((0, len(LABELS))), *log_odds]))

    def predict(self, states: pl.DataFrame) -> FloatArray:
        """Return the threat of the holder and of its opponent, of shape (state, 2)."""
        factors = self.predict_factors(states)
        return factors[:, ::2] * factors[:, 1::2]

    def compute_standard_errors(self, states: pl.DataFrame, training: pl.DataFrame) -> FloatArray:
        """Return the standard error of the difference of each state's two threats.

        This is the delta method on the Laplace approximation. It ignores what the prior model
        knew, so it measures the evidence in `training` alone.
        """
        penalty = build_penalty_matrix(build_spline_terms(self.feature_levels))
        design, fitted = self._build_design(training), self.predict_factors(training)
        queries, factors = self._build_design(states).toarray(), self.predict_factors(states)
        variances = np.zeros(states.height)
        for index, label in enumerate(LABELS):
            weights = fitted[:, index] * (1 - fitted[:, index]) / _DISPERSIONS[index]
            weights *= training[label].is_not_null().to_numpy()
            hessian = (design.T @ design.multiply(weights[:, None])).toarray() + penalty
            with limit_blas_threads():
                log_odds_variances = (queries * np.linalg.solve(hessian, queries.T).T).sum(axis=1)
            derivatives = factors[:, index] * (1 - factors[:, index]) * factors[:, index ^ 1]
            variances += derivatives**2 * log_odds_variances
        return np.sqrt(variances)

    def _build_design(self, states: pl.DataFrame) -> csr_array:
        nulls = {
            name: pl.lit(None, pl.String) for name in self.feature_levels if name not in states
        }
        terms = build_spline_terms(self.feature_levels)
        return build_design_matrix(terms, states.with_columns(**nulls))


def build_spline_terms(feature_levels: Mapping[str, list[str]]) -> list[SplineTerm]:
    """Return the terms in coefficient order. Changing them invalidates saved models."""
    x, y, kind = pl.col("x"), pl.col("y"), pl.col("kind")
    by_control = (kind.is_in(CONTROLLED_KINDS), 2)
    by_zone = ((x > -BLUE_LINE_FEET).cast(pl.Int32) + (x > BLUE_LINE_FEET).cast(pl.Int32), 3)
    distance_knots = (5, 12, 20, 30, 45, 65)
    return [
        SplineTerm("intercept", coefficient_scale=5),
        SplineTerm(
            "depth", x, (-95, -70, -40, -20, 0, 20, 35, 55, 75, 88, 97), *by_control, 1.5, 0.5
        ),
        SplineTerm(
            "depth by kind", x, (-80, -25, 25, 60, 89), kind.to_physical(), len(KINDS), 1, 0.4
        ),
        SplineTerm(
            "distance", compute_goal_distance_feet(x, y), distance_knots, *by_control, 1, 0.4
        ),
        SplineTerm("own distance", compute_goal_distance_feet(-x, y), distance_knots, *by_control),
        SplineTerm("width", y.abs(), (0, 10, 25, 40), *by_zone),
        SplineTerm(
            "strength", x, (-50, 50), pl.col("strength").to_physical(), len(STRENGTH_STATES)
        ),
        SplineTerm("forward distance", pl.col("forward_feet"), (-30, 0, 25, 60), *by_zone),
        SplineTerm("lateral distance", pl.col("lateral_feet"), (0, 20, 50), *by_zone),
        *(
            SplineTerm(
                name,
                group=pl.col(name).cast(pl.Enum(levels), strict=False).to_physical(),
                group_count=max(len(levels), 1),
            )
            for name, levels in feature_levels.items()
        ),
    ]


def add_labels(states: pl.DataFrame) -> pl.DataFrame:
    """Add `LABELS`, from the later rows of the period. Expected goals are null with no attempt."""
    clock = select_array(
        states, PERIOD_KEY.rle_id() * _PERIOD_STRIDE_SECONDS + pl.col("period_seconds")
    )
    window_ends = clock.searchsorted(clock + HORIZON_SECONDS, side="right")
    is_home_holder = select_array(states, pl.col("holder") == "home")

    def sum_windows(amount: pl.Expr, is_home: pl.Expr) -> FloatArray:
        totals = select_array(states, (amount.cast(pl.Float64) * is_home).cum_sum())
        return totals[window_ends - 1] - totals

    labels = []
    for amount in (IS_UNBLOCKED | IS_BLOCK, pl.col("expected_goals").fill_null(0)):
        home, away = (sum_windows(amount, (IS_BLOCK != IS_HOME) == side) for side in (True, False))
        labels.append(np.where(is_home_holder, [home, away], [away, home]))
    attempt_counts, expected_goals = labels
    columns = np.stack(
        [attempt_counts > 0, np.where(attempt_counts, expected_goals, np.nan)], axis=1
    )
    return states.with_columns(
        pl.Series(name, column.clip(0, 1), nan_to_null=True)
        for name, column in zip(LABELS, columns.reshape(len(LABELS), -1), strict=True)
    )


def select_training_states(states: pl.DataFrame) -> pl.DataFrame:
    """Return the labelled states after which play continues."""
    is_in_play = pl.col("kind").is_not_null() & ~IS_GOAL & ~pl.col("is_penalty_shot")
    return add_labels(states).filter(is_in_play, ~pl.col("is_restated"))
