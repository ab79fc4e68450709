"""Automatic order selection (Hyndman and Khandakar, 2008), vectorized over a block of series.

A series is differenced until the KPSS test no longer rejects stationarity. The stepwise search fits
five initial models and then runs a first-improvement local search: from (p, q) = (1, 0) it fits
(0, 0), (2, 0), (1, 1) and so on, moves to the first that lowers the information criterion, and
stops when none does. In each iteration, series with the same candidate are fitted together.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from puckvalue.forecasting.arima.block import SeriesBlock
from puckvalue.forecasting.arima.model import ArimaFit, Order, compute_inverse_roots, fit_order
from puckvalue.forecasting.arima.specification import (
    MAX_ARMA_ORDER,
    MAX_DIFFERENCES,
    ArimaSpecification,
)
from puckvalue.stats.arrays import BooleanArray, IntegerArray

# A fit with a root of smaller modulus forecasts poorly, and is rejected.
MIN_ROOT_MODULUS = 1.01
# A shorter series starts from (p, q) = (1, 1) instead of (2, 2).
SHORT_SERIES_LENGTH = 10
# Neither p nor q may exceed the series length divided by this.
MIN_OBSERVATIONS_PER_LAG = 3
# Increments to (p, q, has_constant), in evaluation order. The last toggles the constant.
_NEIGHBOR_OFFSETS = np.array(
    [
        (-1, 0, 0),
        (0, -1, 0),
        (1, 0, 0),
        (0, 1, 0),
        (-1, -1, 0),
        (-1, 1, 0),
        (1, -1, 0),
        (1, 1, 0),
        (0, 0, 1),
    ]
)
_CANDIDATE_GRID_SHAPE = (MAX_ARMA_ORDER + 1, MAX_ARMA_ORDER + 1, 2)


def select_orders(
    block: SeriesBlock, specification: ArimaSpecification
) -> Iterator[tuple[IntegerArray, ArimaFit]]:
    """Yield the row indices of `block` and the fit, for each distinct selected order."""
    rows = np.arange(len(block.values))
    max_d = 1 if specification.constant else MAX_DIFFERENCES
    for d in range(max_d + 1):
        needs_differencing = block.select_rows(rows).compute_differences(d).is_nonstationary() & (
            d < max_d
        )
        if len(stationary_rows := rows[~needs_differencing]):
            search = _OrderSearch(block.select_rows(stationary_rows), d, specification)
            search.run_stepwise() if specification.search == "stepwise" else search.run_exhaustive()
            yield from ((stationary_rows[group], fit) for group, fit in search.iter_best_fits())
        if not len(rows := rows[needs_differencing]):
            break


class _OrderSearch:
    """The search state of every series in `block`. A candidate is (p, q, has_constant)."""

    def __init__(self, block: SeriesBlock, d: int, specification: ArimaSpecification) -> None:
        self.block, self.d, self.criterion = block, d, specification.criterion
        self.constant_options = (
            [d < 2, False] if specification.constant is None else [specification.constant]
        )
        row_count = len(block.values)
        self.all_rows = np.arange(row_count)
        self.max_orders = np.minimum(block.lengths // MIN_OBSERVATIONS_PER_LAG, MAX_ARMA_ORDER)
        self.is_visited = np.zeros((row_count, *_CANDIDATE_GRID_SHAPE), dtype=bool)
        self.best_candidates = np.zeros((row_count, 3), np.int64)
        self.best_scores = np.full(row_count, np.inf)
        self.best_parameters = np.zeros((row_count, 2 * MAX_ARMA_ORDER))
        self.best_log_likelihood = np.full(row_count, np.nan)

    def run_exhaustive(self) -> None:
        for has_constant, p in product(self.constant_options, range(MAX_ARMA_ORDER + 1)):
            for q in range(MAX_ARMA_ORDER + 1 - p):
                self._evaluate_all_rows(p, q, has_constant)

    def run_stepwise(self) -> None:
        has_constant = self.constant_options[0]
        initial_order = np.where(self.block.lengths < SHORT_SERIES_LENGTH, 1, 2)
        for p, q in ((0, 0), (1, 0), (0, 1), (initial_order, initial_order)):
            self._evaluate_all_rows(p, q, has_constant)
        self._evaluate_all_rows(0, 0, self.constant_options[-1])
        # The local search starts with a constant even if zero-mean white noise scores best.
        rows, current = self.all_rows, self.best_candidates.copy()
        current[:, 2] = has_constant
        while len(rows):
            neighbors = current[rows, None] + _NEIGHBOR_OFFSETS
            neighbors[:, :, 2] %= 2
            is_eligible = self._is_eligible(rows[:, None], neighbors)
            is_active = is_eligible.any(axis=1)
            rows = rows[is_active]
            is_improved = self._evaluate_candidates(
                rows, neighbors[is_active, is_eligible.argmax(axis=1)[is_active]]
            )
            current[is_improved] = self.best_candidates[is_improved]

    def iter_best_fits(self) -> Iterator[tuple[IntegerArray, ArimaFit]]:
        for rows, order in self._group_by_order(self.all_rows, self.best_candidates):
            block = self.block.select_rows(rows)
            parameters = np.ascontiguousarray(self.best_parameters[rows, : order.p + order.q])
            yield rows, ArimaFit(block, order, parameters, self.best_log_likelihood[rows])

    def _is_eligible(self, rows: IntegerArray, candidates: IntegerArray) -> BooleanArray:
        """Mark the `candidates` that are within bounds and not yet visited."""
        p, q, constant = np.moveaxis(candidates, -1, 0)
        is_valid = (np.minimum(p, q) >= 0) & (np.maximum(p, q) <= self.max_orders[rows])
        is_valid &= (constant == self.constant_options[0]) | (constant == self.constant_options[-1])
        return is_valid & ~self.is_visited[rows, p * is_valid, q * is_valid, constant]

    def _evaluate_all_rows(
        self, p: IntegerArray | int, q: IntegerArray | int, has_constant: bool
    ) -> None:
        candidates = np.stack(np.broadcast_arrays(p, q, has_constant, self.all_rows)[:3], axis=1)
        rows = self.all_rows[self._is_eligible(self.all_rows, candidates)]
        self._evaluate_candidates(rows, candidates[rows])

    def _evaluate_candidates(self, rows: IntegerArray, candidates: IntegerArray) -> BooleanArray:
        """Fit one candidate to each of `rows`; mark the series of `block` whose best improved."""
        self.is_visited[rows, *candidates.T] = True
        is_improved = np.zeros(len(self.all_rows), dtype=bool)
        for group, order in self._group_by_order(rows, candidates):
            degrees_of_freedom = self.block.lengths[group] - self.d - order.coefficient_count
            if not len(group := group[degrees_of_freedom > (2 if self.criterion == "aicc" else 0)]):
                continue
            fit = fit_order(self.block.select_rows(group), order)
            scores = fit.compute_criterion(self.criterion)
            accepted = np.flatnonzero(scores < self.best_scores[group])
            accepted = accepted[_has_admissible_roots(fit.select_rows(accepted))]
            improved_rows = group[accepted]
            self.best_candidates[improved_rows] = order.p, order.q, order.has_constant
            self.best_scores[improved_rows] = scores[accepted]
            self.best_log_likelihood[improved_rows] = fit.log_likelihood[accepted]
            self.best_parameters[improved_rows, : order.p + order.q] = fit.parameters[accepted]
            is_improved[improved_rows] = True
        return is_improved

    def _group_by_order(
        self, rows: IntegerArray, candidates: IntegerArray
    ) -> Iterator[tuple[IntegerArray, Order]]:
        flat_indices = np.ravel_multi_index(tuple(candidates.T), _CANDIDATE_GRID_SHAPE)
        for flat_index in np.flatnonzero(np.bincount(flat_indices)):
            p, q, constant = map(int, np.unravel_index(flat_index, _CANDIDATE_GRID_SHAPE))
            yield rows[flat_indices == flat_index], Order(p, self.d, q, bool(constant))


def _has_admissible_roots(fit: ArimaFit) -> BooleanArray:
    inverse_roots = np.hstack(
        [compute_inverse_roots(fit.compute_estimates().ar), fit.compute_invertible_ma()[0]]
    )
    return np.abs(inverse_roots).max(axis=1, initial=0) <= 1 / MIN_ROOT_MODULUS
