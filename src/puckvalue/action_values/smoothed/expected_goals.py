"""Expected goals (xG): the probability that an unblocked attempt scores.

    logit(xG) = prior log odds(distance, empty net) + sum of spline terms

Every predictor is known when the shot is taken, and missingness carries no information about the
outcome: a null shot type is imputed as a wrist shot, and a shot without coordinates is scored by a
second regression, fitted to all shots without their coordinates.

A saved model holds only the coefficients, so changing the terms requires a new format version.
"""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np
import polars as pl

from puckvalue.action_values.smoothed.manpower import STRENGTH_STATES, get_actor_strength
from puckvalue.concurrency import map_in_threads
from puckvalue.schema.constants import PERIOD_SECONDS, SHOT_TYPES, ZONES
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_UNBLOCKED
from puckvalue.schema.rink import (
    GOAL_LINE_FEET,
    compute_goal_angle_degrees,
    compute_goal_distance_feet,
)
from puckvalue.stats.arrays import FloatArray, select_array
from puckvalue.stats.splines import (
    SplineTerm,
    build_design_matrix,
    build_penalty_matrix,
    compute_sigmoid,
    fit_from_prior,
)

# About four seasons. A larger sample costs time and memory without changing the estimates.
MAX_TRAINING_SHOTS = 400_000
# Pseudo-counts of the beta prior on the conversion rate of penalty shots.
PENALTY_SHOT_PRIOR_GOALS = 15
PENALTY_SHOT_PRIOR_ATTEMPTS = 50
# Blocked shots are mostly long-range, so their xG is this quantile of the unblocked attempts'.
BLOCKED_SHOT_QUANTILE = 0.25
REBOUND_SECONDS = 3
PREVIOUS_PLAYS = ("other", "save", "miss", "block", "turnover", "faceoff", "opponent_attempt")


class ExpectedGoalsModel(msgspec.Struct, frozen=True):
    """Two additive logistic regressions and two constants. `name` is the key in `model.json`."""

    rinks: list[str]
    located_coefficients: list[float] = msgspec.field(name="placed")
    unlocated_coefficients: list[float] = msgspec.field(name="unplaced")
    penalty_shot_probability: float = msgspec.field(name="penalty_shot")
    blocked_shot_probability: float = msgspec.field(name="blocked_shot")

    @classmethod
    def fit(cls, batches: Sequence[pl.DataFrame], prior: Self | None = None) -> Self:
        """Fit to the unblocked attempts in `batches` of `build_action_features`.

        If there is a `prior`, which has no rinks, only the difference from it is fitted.
        """
        is_penalty_shot = pl.col("is_penalty_shot")
        # Queries, so that only the sample is copied.
        attempts = pl.concat(actions.lazy() for actions in batches).filter(IS_UNBLOCKED)
        penalty_shot_goals = attempts.filter(is_penalty_shot).select(IS_GOAL).collect().to_series()
        attempts = attempts.filter(~is_penalty_shot, ~pl.col("is_empty_net_masked"))
        attempt_rinks = attempts.select("rink").collect().to_series()
        rinks = sorted(attempt_rinks.unique().drop_nulls())
        sample = (
            attempts.gather_every(len(attempt_rinks) // MAX_TRAINING_SHOTS + 1).collect().rechunk()
        )
        shots = _add_shot_predictors(sample, rinks)

        def fit_regression(has_location: bool) -> tuple[FloatArray, FloatArray]:
            subset = shots.drop_nulls("distance") if has_location else shots
            means = prior._get_coefficients(has_location) if prior else None
            return _fit_regression(subset, len(rinks), has_location, means)

        (located, located_xg), (unlocated, unlocated_xg) = map_in_threads(
            fit_regression, (True, False)
        )
        fitted_xg = located_xg if len(located_xg) else unlocated_xg
        return cls(
            rinks=rinks,
            located_coefficients=located.tolist(),
            unlocated_coefficients=unlocated.tolist(),
            penalty_shot_probability=(int(penalty_shot_goals.sum()) + PENALTY_SHOT_PRIOR_GOALS)
            / (len(penalty_shot_goals) + PENALTY_SHOT_PRIOR_ATTEMPTS),
            blocked_shot_probability=(
                float(np.quantile(fitted_xg, BLOCKED_SHOT_QUANTILE)) if len(fitted_xg) else 0.0
            ),
        )

    def predict(self, actions: pl.DataFrame) -> pl.Series:
        """Return `expected_goals` for each action: null unless it is an unblocked attempt."""
        shots = _add_shot_predictors(actions.with_row_index("row").filter(IS_UNBLOCKED), self.rinks)
        probabilities = np.full(actions.height, np.nan)
        for has_location in (True, False):
            subset = shots.filter(pl.col("distance").is_not_null() == has_location)
            coefficients = self._get_coefficients(has_location)
            design = build_design_matrix(build_spline_terms(len(self.rinks), has_location), subset)
            log_odds = _compute_prior_log_odds(subset, has_location) + design @ coefficients
            probabilities[subset["row"].to_numpy()] = compute_sigmoid(log_odds)
        penalty_shot_rows = shots.filter("is_penalty_shot")["row"].to_numpy()
        probabilities[penalty_shot_rows] = self.penalty_shot_probability
        return pl.Series("expected_goals", probabilities, nan_to_null=True)

    def _get_coefficients(self, has_location: bool) -> list[float]:
        return self.located_coefficients if has_location else self.unlocated_coefficients


def build_spline_terms(rink_count: int, has_location: bool) -> list[SplineTerm]:
    """Return the regression's terms, in coefficient order. Most are zero against an empty net."""

    def mask_empty_net(predictor: pl.Expr | str) -> pl.Expr:
        return pl.when(~pl.col("is_empty_net")).then(predictor)

    def group_by_level(column: str, levels: Sequence[str]) -> tuple[pl.Expr, int]:
        return mask_empty_net(pl.col(column).to_physical()), len(levels)

    by_type = group_by_level("shot_type", SHOT_TYPES)
    by_strength = group_by_level("strength", STRENGTH_STATES)
    by_previous_play = group_by_level("previous_play", PREVIOUS_PLAYS)
    elapsed = pl.col("seconds_since_previous")
    lead = mask_empty_net(HOME_SIGN * pl.col("goal_diff"))
    remaining_seconds = mask_empty_net(PERIOD_SECONDS - pl.col("period_seconds"))
    common_terms = [
        SplineTerm("intercept", group=pl.col("is_empty_net"), group_count=2, coefficient_scale=1),
        SplineTerm("time by previous play", elapsed, (0, 1, 2, 3, 5, 10, 30), *by_previous_play),
        SplineTerm("masked shot type", group=pl.when("is_shot_type_masked").then(0)),
        SplineTerm("pace", mask_empty_net("seconds_since_second_previous"), (1, 4, 8, 15, 40)),
        SplineTerm("lead", lead, (-2, 0, 2), difference_scale=0.15),
        SplineTerm("end of period", remaining_seconds, (0, 3, 10, 60)),
    ]
    if not has_location:
        factors = {"type": by_type, "strength": by_strength, "zone": group_by_level("zone", ZONES)}
        return common_terms + [
            SplineTerm(name, group=group, group_count=group_count)
            for name, (group, group_count) in factors.items()
        ]
    distance, angle, width = mask_empty_net("distance"), pl.col("angle"), pl.col("y_feet").abs()
    by_distance_bin = ((distance > 14).cast(pl.Int32) + (distance > 30).cast(pl.Int32), 3)
    if_rebound = pl.when(
        pl.col("previous_play").is_in(["save", "miss"]), elapsed <= REBOUND_SECONDS
    )
    return [
        *common_terms,
        SplineTerm(
            "distance",
            distance,
            (3, 6, 9, 12, 16, 20, 25, 30, 36, 43, 52, 62, 75, 110),
            difference_scale=0.35,
        ),
        SplineTerm(
            "angle",
            angle,
            (0, 15, 30, 45, 60, 75, 90, 120),
            *by_distance_bin,
            difference_scale=0.35,
        ),
        SplineTerm("width", mask_empty_net(width), (0, 3, 8, 15, 25, 40)),
        SplineTerm(
            "empty-net distance",
            pl.when("is_empty_net").then("distance"),
            (10, 35, 60, 100, 180),
            difference_scale=0.7,
        ),
        SplineTerm("distance by type", distance, (7, 15, 28, 50), *by_type, difference_scale=0.45),
        SplineTerm("angle by type", angle, (0, 30, 60, 90), *by_type),
        SplineTerm("distance by strength", distance, (10, 30, 55), *by_strength),
        SplineTerm("width by strength", width, (0, 12, 30), *by_strength),
        SplineTerm("rebound", if_rebound.then(distance), (5, 12, 25, 50), difference_scale=0.45),
        SplineTerm(
            "rebound angle change",
            if_rebound.then("angle_change"),
            (0, 15, 40, 80, 140),
            difference_scale=0.45,
        ),
        SplineTerm("puck speed", mask_empty_net("puck_speed"), (0, 3, 8, 15, 30, 60)),
        # Each rink's scorers have their own bias in recorded shot distance.
        SplineTerm(
            "distance by rink",
            distance,
            (8, 20, 45),
            pl.col("rink"),
            max(rink_count, 1),
            coefficient_scale=0.1,
        ),
    ]


def _add_shot_predictors(attempts: pl.DataFrame, rinks: list[str]) -> pl.DataFrame:
    """Add the terms' predictors, in feet, degrees and feet per second."""
    x, y = pl.col("x_feet"), pl.col("y_feet")
    previous_x, previous_y = pl.col("previous_x_feet"), pl.col("previous_y_feet")
    bearing_change = pl.arctan2(y, GOAL_LINE_FEET - x) - pl.arctan2(
        previous_y, GOAL_LINE_FEET - previous_x
    )
    displacement = ((x - previous_x) ** 2 + (y - previous_y) ** 2).sqrt()
    strength = get_actor_strength("manpower")
    return attempts.with_columns(
        pl.col("shot_type").fill_null("wrist"),
        pl.col("zone").fill_null("offensive"),
        pl.col("rink").cast(pl.String).cast(pl.Enum(rinks), strict=False).to_physical(),
        strength=strength,
        is_empty_net=strength == "against_empty_net",
        previous_play=_classify_previous_play(),
        distance=compute_goal_distance_feet(x, y),
        angle=compute_goal_angle_degrees(x, y),
        angle_change=bearing_change.degrees().abs(),
        puck_speed=displacement / (pl.col("seconds_since_previous") + 1),
    )


def _classify_previous_play() -> pl.Expr:
    """Return the first element of `PREVIOUS_PLAYS` whose condition holds."""
    previous, is_same_team = pl.col("previous_type"), pl.col("previous_is_same_team")
    conditions = {
        "save": (previous == "shot") & is_same_team,
        "miss": (previous == "missed_shot") & is_same_team,
        # The actor of a blocked shot is the blocking team.
        "block": (previous == "blocked_shot") & ~is_same_team,
        "turnover": ((previous == "takeaway") & is_same_team)
        | ((previous == "giveaway") & ~is_same_team),
        "faceoff": previous == "faceoff",
        "opponent_attempt": previous.is_in(["shot", "missed_shot", "blocked_shot"]),
        "other": pl.lit(True),
    }
    return pl.coalesce(
        pl.when(condition).then(pl.lit(name, pl.Enum(PREVIOUS_PLAYS)))
        for name, condition in conditions.items()
    )


def _compute_prior_log_odds(shots: pl.DataFrame, has_location: bool) -> FloatArray:
    """Return the regression's offset, which dominates the prediction in a small sample."""
    distance = pl.col("distance").cast(pl.Float64) if has_location else pl.lit(30.0)
    against_goalie = -1.3 - 0.045 * distance.clip(0, 90)
    return select_array(
        shots, pl.when("is_empty_net").then(2 - 0.02 * distance).otherwise(against_goalie)
    )


def _fit_regression(
    shots: pl.DataFrame, rink_count: int, has_location: bool, prior: Sequence[float] | None
) -> tuple[FloatArray, FloatArray]:
    """Return the coefficients and the fitted probabilities."""
    terms, offsets = (
        build_spline_terms(rink_count, has_location),
        _compute_prior_log_odds(shots, has_location),
    )
    design, labels = build_design_matrix(terms, shots), select_array(shots, IS_GOAL.cast(float))
    coefficients = fit_from_prior(design, labels, build_penalty_matrix(terms), prior, offsets)
    return coefficients, compute_sigmoid(offsets + design @ coefficients)
