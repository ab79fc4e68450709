"""Series of similar length in one padded array, with differencing, scaling and the KPSS test."""

from dataclasses import dataclass

import numpy as np

from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

# A series is treated as constant if its variation is below this fraction of its magnitude.
CONSTANT_TOLERANCE = 1e-12
# The 5% critical value of the KPSS level-stationarity test (Kwiatkowski, Phillips, Schmidt, Shin).
KPSS_CRITICAL_VALUE = 0.463


@dataclass(frozen=True)
class SeriesBlock:
    # One row per series, right-padded with zeros.
    values: FloatArray
    lengths: IntegerArray
    # The maximum absolute value of each series before differencing.
    magnitudes: FloatArray

    @staticmethod
    def from_packed(values: FloatArray, starts: IntegerArray, lengths: IntegerArray) -> SeriesBlock:
        offsets = np.arange(int(lengths.max(initial=1)))
        padded = _mask_padding(values.take(starts[:, None] + offsets, mode="clip"), lengths)
        return SeriesBlock(padded, lengths, np.abs(padded).max(axis=1))

    def select_rows(self, rows: IntegerArray | BooleanArray) -> SeriesBlock:
        return SeriesBlock(self.values[rows], self.lengths[rows], self.magnitudes[rows])

    def compute_differences(self, d: int) -> SeriesBlock:
        if not d:
            return self
        lengths = self.lengths - d
        return SeriesBlock(
            _mask_padding(np.diff(self.values, d), lengths), lengths, self.magnitudes
        )

    def get_last_values(self) -> FloatArray:
        return self.values[np.arange(len(self.values)), self.lengths - 1]

    def standardize_rows(self, has_mean: bool) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return (values - centers) / scales, centers and scales. A constant row has scale 0."""
        centers = _sum_rows(self.values) / self.lengths * has_mean
        centered = _mask_padding(self.values - centers[:, None], self.lengths)
        scales = np.abs(centered).max(axis=1)
        scales *= scales > CONSTANT_TOLERANCE * self.magnitudes
        return centered / np.where(scales > 0, scales, np.inf)[:, None], centers, scales

    def is_nonstationary(self) -> BooleanArray:
        """Mark the rows for which the KPSS test rejects level stationarity (Bartlett kernel)."""
        values, _, _ = self.standardize_rows(has_mean=True)
        max_lags = (3 * np.sqrt(self.lengths) / 13).astype(np.int64)
        # The long-run variance times the series length.
        long_run_sum = _sum_rows(values**2)
        for lag in range(1, max_lags.max(initial=0) + 1):
            weights = np.maximum(1 - lag / (max_lags + 1), 0)
            long_run_sum += 2 * weights * _sum_rows(values[:, lag:] * values[:, :-lag])
        threshold = KPSS_CRITICAL_VALUE * self.lengths * long_run_sum
        return _sum_rows(values.cumsum(axis=1) ** 2) > threshold


def _mask_padding(values: FloatArray, lengths: IntegerArray) -> FloatArray:
    return values * (np.arange(values.shape[1]) < lengths[:, None])


def _sum_rows(values: FloatArray) -> FloatArray:
    """Sum sequentially, not pairwise, so that the result is bitwise independent of the padding."""
    return values.cumsum(axis=1)[:, -1]
