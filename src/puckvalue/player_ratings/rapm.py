"""Regularised adjusted plus-minus (RAPM): each skater's effect on scoring, all else held equal.

A stint gives a row for each side. The side's scoring rate is modelled as

    rate = context @ context_weights + sum(own skaters' offence) + sum(opposing skaters' defence)

with a coefficient for each skater and situation, and rows weighted by their hours.

`OnlineRapm` learns day by day. It subtracts the opponents' effects as they were predicted before
the game, so that its Gram matrix couples teammates only. That matrix is sparse, and a day costs one
sparse product and a few warm-started sweeps of coordinate descent.

References
----------
Macdonald (2012), "Adjusted Plus-Minus for NHL Players using Ridge Regression with Goals, Shots,
Fenwick, and Corsi".
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
lazy from scipy.sparse import csr_array

from puckvalue.player_ratings.season_data import SITUATIONS
from puckvalue.stats.arrays import FloatArray, IntegerArray, compact_indices
from puckvalue.stats.ridge import solve_ridge
lazy from puckvalue.stats.coordinate_descent import solve_sparse_ridge
lazy from puckvalue.stats.indicators import IndicatorMatrix

# Each outcome has a coefficient for the player's team, and one for its opponent.
OUTCOMES = ("goals", "expected_goals", "attempts")
# Context weights follow the league's scoring level, which changes faster than talent.
CONTEXT_HALF_LIFE_DAYS = 120
# A weak ridge penalty, in hours, that keeps the first day's context regression solvable.
CONTEXT_PENALTY_HOURS = 0.01
# In goals per 60.
SOLVER_TOLERANCE = 1e-3


def build_design(columns: IntegerArray, column_count: int) -> csr_array:
    """Return a matrix with a 1 at each non-negative entry of each row of `columns`."""
    is_used = columns >= 0
    row_starts = np.append(0, is_used.sum(axis=1).cumsum()).astype(np.int32)
    return csr_array(
        (np.ones(row_starts[-1]), columns[is_used].astype(np.int32), row_starts),
        (len(columns), column_count),
    )


def swap_sides(rows: FloatArray) -> FloatArray:
    """Exchange the two rows of each stint."""
    return rows.reshape(-1, 2, *rows.shape[1:])[:, ::-1].reshape(rows.shape)


@dataclass(frozen=True)
class StintRows:
    """Regression rows: two consecutive ones, home then away, for each stint."""

    # `player_index * len(SITUATIONS) + situation` for each skater slot; negative if it is unused.
    columns: IntegerArray
    hours: FloatArray
    situations: IntegerArray
    context: FloatArray
    # The player index of the opposing goalie.
    goalies: IntegerArray
    # A column for each of `OUTCOMES`, scaled to goals.
    outcomes: FloatArray


@dataclass(frozen=True)
class DayEquations:
    """One day's normal equations, restricted to the design columns that its stints use."""

    columns: IntegerArray
    gram: csr_array
    moments: FloatArray

    def expand_gram(self, column_count: int) -> csr_array:
        """Return `gram` with a row and a column for each of `column_count` design columns."""
        row_sizes = np.zeros(column_count + 1, np.int32)
        row_sizes[self.columns + 1] = np.diff(self.gram.indptr)
        structure = (self.columns[self.gram.indices], row_sizes.cumsum(dtype=np.int32))
        return csr_array((self.gram.data, *structure), (column_count, column_count))


@dataclass(frozen=True)
class OnlineRapm:
    """Exponentially decayed normal equations, and their solution in goals per 60."""

    gram: csr_array
    # A row for each design column; `OUTCOMES` for, then `OUTCOMES` against.
    moments: FloatArray
    coefficients: FloatArray
    # Indexed by situation.
    context_gram: FloatArray
    context_moments: FloatArray

    @classmethod
    def create_empty(cls, context_count: int) -> Self:
        """Return a model with no players and no evidence."""
        no_rows = np.zeros((0, 2 * len(OUTCOMES)))
        context_shape = (len(SITUATIONS), context_count)
        return cls(
            csr_array((0, 0)),
            no_rows,
            no_rows,
            np.zeros((*context_shape, context_count)),
            np.zeros((*context_shape, len(OUTCOMES))),
        )

    def select_players(self, old_indices: IntegerArray, old_count: int) -> Self:
        """Re-index the players. A negative entry of `old_indices` adds a new player."""
        count = len(SITUATIONS)
        columns = old_indices[:, None] * count + np.arange(count)
        selection = build_design(columns.reshape(-1, 1), old_count * count)
        return replace(
            self,
            gram=(selection @ self.gram @ selection.T).tocsr().sorted_indices(),
            moments=selection @ self.moments,
            coefficients=selection @ self.coefficients,
        )

    def decay_evidence(self, days: int, half_life_days: float) -> Self:
        """Discount the normal equations for the passage of `days`."""
        factor, context_factor = 0.5 ** (days / np.array([half_life_days, CONTEXT_HALF_LIFE_DAYS]))
        return replace(
            self,
            gram=csr_array(
                (self.gram.data * factor, self.gram.indices, self.gram.indptr), self.gram.shape
            ),
            moments=self.moments * factor,
            context_gram=self.context_gram * context_factor,
            context_moments=self.context_moments * context_factor,
        )

    def solve_coefficients(self, penalty_hours: list[float]) -> Self:
        """Bring `coefficients` up to date. `penalty_hours` has a value for each situation."""
        penalty = np.resize(penalty_hours, len(self.moments))
        coefficients = solve_sparse_ridge(
            self.gram, self.moments, penalty, self.coefficients, SOLVER_TOLERANCE
        )
        return replace(self, coefficients=coefficients)

    def add_stints(
        self, rows: StintRows, effects: FloatArray, goals_saved: FloatArray
    ) -> tuple[Self, DayEquations]:
        """Add one day's stints. Return the new model, and that day's normal equations.

        `effects` holds each design column's predicted goals for and against per 60, and
        `goals_saved` each goalie's predicted goals saved per 60.
        """
        # With this shift, the negative columns of unused slots all become zero.
        shifted = np.append(0, np.maximum(rows.columns + 1, 0))
        used, local_columns = compact_indices(shifted, len(effects) + 1)
        columns = (used[1:] - 1).astype(np.int32)
        design = IndicatorMatrix(local_columns[1:].reshape(rows.columns.shape) - 1, len(columns))
        effects = effects[columns]
        unit_effects = design.sum_by_row(effects)
        skater_rates = unit_effects[:, 0] + swap_sides(unit_effects[:, 1])
        residuals = rows.outcomes - (rows.hours * skater_rates)[:, None]
        residuals[:, OUTCOMES.index("goals")] += rows.hours * goals_saved[rows.goalies]

        context_gram, context_moments = self.context_gram.copy(), self.context_moments.copy()
        penalty = np.full(context_gram.shape[1], CONTEXT_PENALTY_HOURS)
        for situation in range(len(SITUATIONS)):
            selected = np.flatnonzero(rows.situations == situation)
            context = rows.context.take(selected, axis=0).astype(np.float64)
            weighted = context * rows.hours[selected, None]
            context_gram[situation] += weighted.T @ context
            context_moments[situation] += context.T @ residuals[selected]
            weights = solve_ridge(context_gram[situation], context_moments[situation], penalty)
            residuals[selected] -= weighted @ weights

        # Adding back the teammates' predicted effects leaves only context and opponents removed.
        gram = _to_sparse(design.compute_gram(rows.hours))
        moments = design.sum_by_column(np.hstack([residuals, swap_sides(residuals)]))
        moments += np.repeat(gram @ effects, len(OUTCOMES), axis=1)
        day = DayEquations(columns, gram, moments)
        total_moments = self.moments.copy()
        total_moments[columns] += moments
        updated = replace(
            self,
            gram=self.gram + day.expand_gram(len(total_moments)),
            moments=total_moments,
            context_gram=context_gram,
            context_moments=context_moments,
        )
        return updated, day


def _to_sparse(matrix: FloatArray) -> csr_array:
    """Convert a square matrix, several times as fast as `csr_array(matrix)`."""
    cells = np.flatnonzero(matrix != 0).astype(np.int32)
    row_starts = cells.searchsorted(np.arange(len(matrix) + 1) * len(matrix)).astype(np.int32)
    return csr_array((matrix.take(cells), cells % len(matrix), row_starts), matrix.shape)
