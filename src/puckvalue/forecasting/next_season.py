"""The change in a player's level from the end of one season to the next season.

A metric is taken to regress, age and drift as the rating does, each measured in standard deviations
between players at the position. The rates are those of the rating's projection model.
"""

import numpy as np
import polars as pl

from puckvalue.player_ratings.box_score import compute_age_features
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import POSITION_INDEX
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import average_in_order

# The least drift, in single-game standard deviations. A noisy metric's levels are shrunk together,
# so their spread understates how much a player can change.
MIN_DRIFT_FRACTION = 0.1
# Aging applies only to these metrics, in which higher is known to be better.
AGING_METRICS = ("direct", "collective", "net", "goals", "assists", "points", "plus_minus")


def predict_level_change(origins: pl.DataFrame, metric: str) -> tuple[FloatArray, FloatArray]:
    """Return the mean and standard deviation of the change of level, for each row of `origins`.

    A row is the end of a player's season, with the level's `deviation_from_mean` at the position
    and that position's single-game `standard_deviation`.
    """
    deviation = pl.col("deviation_from_mean").fill_nan(0)
    table = origins.select(
        deviation,
        scale=average_in_order(deviation**2).over("season", "position").sqrt(),
        position_index=POSITION_INDEX,
        age=_compute_age(origins),
    )
    deviations, scale, positions, ages = (column.to_numpy() for column in table)
    rates = np.array(load_default_parameters().relative_changes)[positions]
    aging = (compute_age_features(ages) * rates[:, 1:3]).sum(axis=1) * scale
    has_aging = metric.removesuffix("_per_hour") in AGING_METRICS
    min_drift = MIN_DRIFT_FRACTION * origins["standard_deviation"].to_numpy()
    return rates[:, 0] * deviations + aging * has_aging, np.fmax(rates[:, 3] * scale, min_drift)


def _compute_age(origins: pl.DataFrame) -> pl.Expr:
    """Return the age in years at the middle of the calendar year in which the season ends."""
    birth_date = pl.col("birth_date") if "birth_date" in origins else pl.lit(None, pl.Date)
    age = pl.col("season") + 1.5 - birth_date.dt.year() - birth_date.dt.ordinal_day() / 365
    # An implausible age means that `season` is not a calendar year.
    return pl.when(age.is_between(15, 55)).then(age)
