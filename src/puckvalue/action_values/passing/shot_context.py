"""The change in an attempt's expected goals from the pass and the zone entry that led to it.

logit(xG) = logit(xG from the shot alone) + sum of spline terms
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from puckvalue.schema.expressions import (
    IS_FACEOFF,
    IS_GOAL,
    IS_PASS,
    IS_UNBLOCKED,
    IS_ZONE_ENTRY,
    PERIOD_KEY,
)
from puckvalue.schema.rink import GOAL_LINE_FEET
from puckvalue.stats.arrays import FloatArray, select_array
from puckvalue.stats.splines import (
    SplineTerm,
    build_design_matrix,
    build_penalty_matrix,
    compute_sigmoid,
    fit_from_prior,
)

# After this long, the goalie is assumed to be set again.
QUICK_RELEASE_SECONDS = 2

_IF_QUICK = pl.when(pl.col("seconds_since_pass") <= QUICK_RELEASE_SECONDS)
# Changing the terms invalidates saved models.
_TERMS = (
    SplineTerm("intercept", coefficient_scale=0.2),
    SplineTerm("time since pass", pl.col("seconds_since_pass"), (0, 2, 5), coefficient_scale=0.3),
    SplineTerm("angle change", _IF_QUICK.then("pass_angle"), (0, 40, 100), difference_scale=0.45),
    SplineTerm(
        "time since entry", pl.col("seconds_since_entry"), (2, 6, 15), coefficient_scale=0.3
    ),
)


def fit_shot_context(actions: pl.DataFrame, prior: Sequence[float] | None) -> list[float]:
    """Return the coefficients, given `actions` with the `expected_goals` of the shot alone."""
    shots = _select_shots(actions).filter(~pl.col("is_empty_net_masked"))
    return fit_from_prior(
        build_design_matrix(_TERMS, shots),
        select_array(shots, IS_GOAL.cast(pl.Float64)),
        build_penalty_matrix(_TERMS),
        prior,
        _get_log_odds(shots),
    ).tolist()


def adjust_expected_goals(actions: pl.DataFrame, coefficients: Sequence[float]) -> pl.Series:
    """Return `expected_goals`, which changes only in games that have passes."""
    shots = _select_shots(actions)
    log_odds = _get_log_odds(shots) + build_design_matrix(_TERMS, shots) @ np.array(coefficients)
    return actions["expected_goals"].clone().scatter(shots["row"], compute_sigmoid(log_odds))


def _get_log_odds(shots: pl.DataFrame) -> FloatArray:
    return select_array(shots, (pl.col("expected_goals") / (1 - pl.col("expected_goals"))).log())


def _select_shots(actions: pl.DataFrame) -> pl.DataFrame:
    """Return the unblocked attempts of games with passes, with their `row` and predictors."""
    side, clock = pl.col("side"), pl.col("period_seconds")

    def select_last(is_candidate: pl.Expr, is_match: pl.Expr, value: pl.Expr) -> pl.Expr:
        """Return `value` at the last candidate row, if that is a match by the same team."""
        row = pl.when(is_candidate).then("row").shift().forward_fill()
        is_same_play = (side.gather(row) == side) & (PERIOD_KEY.gather(row) == PERIOD_KEY)
        return pl.when(is_same_play, is_match.gather(row)).then(value.gather(row))

    is_completed = IS_PASS & pl.col("is_successful").ne_missing(False)
    bearing = pl.arctan2("y_feet", GOAL_LINE_FEET - pl.col("x_feet")).degrees()
    return (
        actions.with_row_index("row")
        .with_columns(
            seconds_since_pass=clock - select_last(~IS_ZONE_ENTRY, is_completed, clock),
            pass_angle=(bearing - select_last(~IS_ZONE_ENTRY, is_completed, bearing)).abs(),
            seconds_since_entry=clock
            - select_last(IS_ZONE_ENTRY | IS_FACEOFF, IS_ZONE_ENTRY, clock),
        )
        .filter(IS_PASS.any().over("game_id"), IS_UNBLOCKED, ~pl.col("is_penalty_shot"))
    )
