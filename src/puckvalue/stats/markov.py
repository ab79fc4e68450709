"""Policy evaluation for a Markov reward process: solve the Bellman equation `V = R + P V`.

`P` is substochastic: the probability missing from a row is that of termination, so an absorbing
state has no transitions. `R` and `V` have shape (reward_count, state_count), and each row is an
independent reward function on the same chain.
"""

import logging
import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csgraph, csr_array

from puckvalue.exceptions import UsageError
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray, sum_by_group
from puckvalue.stats.determinism import limit_blas_threads

# A smaller termination probability is rounding error in a row that sums to one.
MIN_TERMINATION_PROBABILITY = 1e-12

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class MarkovChain:
    """A transition matrix in coordinate format. Duplicate (source, target) entries are summed."""

    state_count: int
    sources: IntegerArray
    targets: IntegerArray
    probabilities: FloatArray

    def sum_by_source(self, terms: FloatArray) -> FloatArray:
        """Sum `terms`, one per transition, over the transitions that leave each state."""
        return sum_by_group(self.sources, terms, self.state_count)

    def filter_transitions(self, mask: BooleanArray) -> MarkovChain:
        return MarkovChain(
            self.state_count, self.sources[mask], self.targets[mask], self.probabilities[mask]
        )

    def to_sparse_matrix(self) -> csr_array:
        shape = (self.state_count, self.state_count)
        return csr_array((self.probabilities, (self.sources, self.targets)), shape=shape)


@dataclass(frozen=True)
class ValueIteration:
    """Settings for solving the published model by value iteration, `V <- R + discount * P V`.

    The defaults are those of the thesis.

    Parameters
    ----------
    tolerance : float
        Iteration stops once a sweep changes the L1 norm of `V` by at most this fraction.
    max_sweeps : int
        Maximum number of sweeps over all states.
    discount : float
        Discount factor per transition, in (0, 1].

    Raises
    ------
    UsageError
        If a parameter is out of range.

    References
    ----------
    Sans Fuentes, "Markov Decision Processes and ARIMA models to analyze and predict Ice Hockey
    player's performance" (2019), Algorithm 1.
    """

    tolerance: float = 1e-4
    max_sweeps: int = 100_000
    discount: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < math.inf:
            raise UsageError(f"tolerance must be finite and at least 0; got {self.tolerance}.")
        if self.max_sweeps < 1:
            raise UsageError(f"max_sweeps must be at least 1; got {self.max_sweeps}.")
        if not 0 < self.discount <= 1:
            raise UsageError(f"discount must be above 0 and at most 1; got {self.discount}.")


@dataclass(frozen=True)
class Solution:
    """State values, and the sweep count of value iteration (None for a direct solve)."""

    values: FloatArray
    sweeps: int | None = None
    converged: bool = True


def solve_bellman_equation(
    chain: MarkovChain, rewards: FloatArray, solver: ValueIteration | None = None
) -> Solution:
    """Return each state's expected total reward, its own included.

    The system is solved directly unless `solver` is given. Without discounting, a recurrent class
    that never terminates has no finite value, so its states are made absorbing.
    """
    if solver is None or solver.discount == 1:
        chain = _remove_recurrent_transitions(chain)
    if solver is not None:
        return _run_value_iteration(chain, rewards, solver)
    # Callers reduce their cycles to a few hundred states, where dense (I - P) V = R is fastest.
    size = chain.state_count
    flat_indices = chain.sources.astype(np.int64) * size + chain.targets
    system = -sum_by_group(flat_indices, chain.probabilities, size * size).reshape(size, size)
    system.flat[:: size + 1] += 1
    with limit_blas_threads():
        return Solution(np.linalg.solve(system, rewards.T).T.astype(np.float64))


def compute_bellman_residual(
    chain: MarkovChain, rewards: FloatArray, values: FloatArray, discount: float = 1.0
) -> float:
    """Return the maximum norm of `R + discount * P V - V`."""
    next_values = [chain.sum_by_source(chain.probabilities * row[chain.targets]) for row in values]
    return float(np.abs(rewards + discount * np.array(next_values) - values).max())


def _run_value_iteration(
    chain: MarkovChain, rewards: FloatArray, solver: ValueIteration
) -> Solution:
    transitions = solver.discount * chain.to_sparse_matrix()
    values, previous_norms = np.zeros_like(rewards), np.zeros(len(rewards))
    for sweep in range(1, solver.max_sweeps + 1):
        values = rewards + np.array([transitions @ row for row in values])
        norms = np.abs(values).sum(axis=1)
        if (np.abs(norms - previous_norms) <= solver.tolerance * norms).all():
            return Solution(values, sweep)
        previous_norms = norms
    logger.warning("Value iteration did not converge within max_sweeps=%d", solver.max_sweeps)
    return Solution(values, solver.max_sweeps, converged=False)


def _remove_recurrent_transitions(chain: MarkovChain) -> MarkovChain:
    """Remove the transitions inside each closed communicating class that cannot terminate."""
    chain = chain.filter_transitions(chain.probabilities > 0)
    can_terminate = 1 - chain.sum_by_source(chain.probabilities) > MIN_TERMINATION_PROBABILITY
    while (is_frontier := can_terminate[chain.targets] & ~can_terminate[chain.sources]).any():
        can_terminate[chain.sources[is_frontier]] = True
    if can_terminate.all():
        return chain
    _, classes = csgraph.connected_components(chain.to_sparse_matrix(), connection="strong")
    source_classes = classes[chain.sources]
    is_transient = np.isin(source_classes, source_classes[source_classes != classes[chain.targets]])
    return chain.filter_transitions(can_terminate[chain.sources] | is_transient)
