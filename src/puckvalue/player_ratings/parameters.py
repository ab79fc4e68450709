"""The fitted constants of the player models, which `studies/fit_rating_defaults.py` regenerates."""

from functools import cache
from importlib.resources import files

import msgspec

DEFAULTS_FILE = "defaults.json"


class LinearPrior(msgspec.Struct, frozen=True):
    """Independent normal priors on a regression's weights."""

    # Indexed by feature, then by target.
    mean: list[list[float]]
    # Indexed by feature, in the unit of the diagonal of the regression's Gram matrix.
    precision: list[float]


class StackingPrior(msgspec.Struct, frozen=True):
    """The normal equations that a stacking regression starts from, and its ridge penalty."""

    gram: list[list[float]]
    moments: list[list[float]]
    penalty: list[float]


class RatingParameters(msgspec.Struct, frozen=True):
    """Hyperparameters and priors of the rating, WAR and projection models."""

    # Recency: of on-ice and box-score evidence, of ice time, and of goaltending.
    half_life_days: float
    usage_half_life_days: float
    goalie_half_life_days: float
    # Ridge penalty of RAPM in hours, by situation.
    rapm_penalty_hours: list[float]
    # For each box-score rate, the hours at which it is shrunk halfway to the position's mean.
    rate_prior_hours: dict[str, float]
    # Hours per game at each situation, by position: of all players, and in their first games.
    mean_hours: list[list[float]]
    debut_hours: list[list[float]]
    # The prior of each stacking regression, by name.
    stacking: dict[str, StackingPrior]
    # Goals of game result for each goal that the stacking regressions predict for skaters.
    skater_scale: float
    # Prior standard deviation of true talent about the rating, in goals per 60, by position.
    talent_deviations: list[float]
    # Values used where the action-value model gives none in goals.
    goals_per_attempt: float
    goals_per_unblocked_attempt: float
    goals_per_penalty_minute: float
    # The expected goals at which a shooter is credited with half of the finishing on them.
    finishing_prior_goals: float
    # Goals per 60 of a replacement player relative to the average, by position.
    replacement_rates: list[float]
    goals_per_win: float
    # The prior of each projection regression, by name.
    projection: dict[str, LinearPrior]
    # By position: a year's change in rating per unit of rating, and in standard deviations of
    # rating per year before and after the peak age; then the unforeseen change's deviation.
    relative_changes: list[list[float]]
    # The standard deviation of a year's unforeseen change in rating, by position.
    rating_drifts: list[float]
    # Bounds of the 80% interval of next season's standardised WAR error, by position.
    projection_quantiles: list[list[float]]


@cache
def load_default_parameters() -> RatingParameters:
    """Return the parameters shipped with the package."""
    content = (files(__package__) / DEFAULTS_FILE).read_bytes()
    return msgspec.json.decode(content, type=RatingParameters)
