"""Parallel fitting of packed series, where series i is `values[starts[i] :][: lengths[i]]`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from puckvalue.forecasting.arima.block import SeriesBlock
from puckvalue.forecasting.arima.kernels import fit_rows
from puckvalue.forecasting.arima.model import ArimaFit, Order, fit_order
from puckvalue.forecasting.arima.selection import select_orders
from puckvalue.forecasting.arima.specification import ArimaSpecification
from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.panel import Span
from puckvalue.progress import log_progress
from puckvalue.stats.arrays import FloatArray, IntegerArray

MEAN_ORDER = Order(0, 0, 0, has_constant=True)
# For shorter series the information criteria prefer a zero mean to the sample mean.
MIN_LENGTH_FOR_SELECTION = 5
MAX_BLOCK_VALUES = 50_000
STATUSES = pl.Series("status", ["ok", "constant", "fallback_mean", "no_history"])

# The indices of series that have the same order, their fit, and each one's index into `STATUSES`.
type FitGroup = tuple[IntegerArray, ArimaFit, IntegerArray]


def fit_batch(
    values: FloatArray,
    starts: IntegerArray,
    lengths: IntegerArray,
    specification: ArimaSpecification,
) -> Iterator[FitGroup]:
    """Fit every series of nonzero length, and yield the fits grouped by order."""
    if not fit_rows.signatures:
        log_progress("Loading the ARIMA kernels, which are compiled on first use", 0, 1)
    fit_block = partial(_fit_block, values, starts, lengths, specification)
    executor, fitted_count = ThreadPoolExecutor(pl.thread_pool_size()), 0
    try:
        for groups in executor.map(fit_block, _partition_series(lengths)):
            yield from groups
            fitted_count += sum(len(rows) for rows, _, _ in groups)
            if fitted_count < len(starts):
                log_progress("Fitting ARIMA series", fitted_count, len(starts))
    finally:
        executor.shutdown(cancel_futures=True)


def forecast_batch(
    values: FloatArray,
    starts: IntegerArray,
    lengths: IntegerArray,
    specification: ArimaSpecification,
    spans: list[Span],
) -> tuple[list[PredictionInterval], pl.Series]:
    """Return the forecasts of all series for each of `spans`, and each series' status."""
    intervals = np.full((len(spans), 3, len(starts)), np.nan)
    status_indices = np.full(len(starts), STATUSES.index_of("no_history"))
    for rows, fit, group_statuses in fit_batch(values, starts, lengths, specification):
        intervals[:, :, rows], status_indices[rows] = fit.predict_spans(spans), group_statuses
    return [PredictionInterval(*columns) for columns in intervals], STATUSES.gather(status_indices)


def _partition_series(lengths: IntegerArray) -> Iterator[IntegerArray]:
    """Yield blocks of indices by descending length, which limits padding and balances threads."""
    rows = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(rows):
        row_count = max(MAX_BLOCK_VALUES // lengths[rows[0]], 1)
        yield rows[:row_count]
        rows = rows[row_count:]


def _fit_block(
    values: FloatArray,
    starts: IntegerArray,
    lengths: IntegerArray,
    specification: ArimaSpecification,
    rows: IntegerArray,
) -> list[FitGroup]:
    """Fit the series `rows`. Those too short, or whose fit fails, fall back to `MEAN_ORDER`."""
    block = SeriesBlock.from_packed(values, starts[rows], lengths[rows])
    groups: list[FitGroup] = []
    needs_fallback = np.ones(len(rows), dtype=bool)
    for block_rows, fit in _fit_specification(block, specification):
        is_valid = fit.log_likelihood > -np.inf
        # 0 is "ok" and 1 is "constant".
        statuses = np.isposinf(fit.log_likelihood[is_valid]).astype(np.int64)
        groups.append((rows[block_rows[is_valid]], fit.select_rows(is_valid), statuses))
        needs_fallback[block_rows[is_valid]] = False
    statuses = np.full(needs_fallback.sum(), STATUSES.index_of("fallback_mean"))
    groups.append(
        (rows[needs_fallback], fit_order(block.select_rows(needs_fallback), MEAN_ORDER), statuses)
    )
    return [group for group in groups if len(group[0])]


def _fit_specification(
    block: SeriesBlock, specification: ArimaSpecification
) -> Iterator[tuple[IntegerArray, ArimaFit]]:
    """Yield row indices and fits, for the series that are long enough for `specification`."""
    if specification.order is None:
        rows = np.flatnonzero(block.lengths >= MIN_LENGTH_FOR_SELECTION)
        for group, fit in select_orders(block.select_rows(rows), specification):
            yield rows[group], fit
        return
    p, d, q = specification.order
    order = Order(
        p, d, q, d == 0 if specification.constant is None else bool(specification.constant)
    )
    is_identifiable = (block.lengths - d > order.coefficient_count) | (order == MEAN_ORDER)
    if len(rows := np.flatnonzero(is_identifiable)):
        yield rows, fit_order(block.select_rows(rows), order, use_multistart=True)
