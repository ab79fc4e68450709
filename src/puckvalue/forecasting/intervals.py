"""Point forecasts with 80% prediction intervals."""

from typing import NamedTuple

import numpy as np
import polars as pl

from puckvalue.schema.constants import Z_80
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

TAIL_PROBABILITY = 0.1
# E|Z| for a standard normal Z.
NORMAL_MEAN_ABSOLUTE_ERROR = (2 / np.pi) ** 0.5


class PredictionInterval(NamedTuple):
    """Parallel arrays, in which NaN means unknown."""

    forecast: FloatArray
    low: FloatArray
    high: FloatArray

    @staticmethod
    def from_normal(mean: FloatArray, standard_deviation: FloatArray) -> PredictionInterval:
        half_width = Z_80 * standard_deviation
        return PredictionInterval(mean, mean - half_width, mean + half_width)

    def select_rows(self, rows: IntegerArray | BooleanArray) -> PredictionInterval:
        return PredictionInterval(*(column[rows] for column in self))

    def to_columns(self) -> list[pl.Series]:
        return [pl.Series(name, array, nan_to_null=True) for name, array in self._asdict().items()]
