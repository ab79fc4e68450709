import numpy as np
import pytest

from puckvalue.exceptions import UsageError
from puckvalue.stats.markov import (
    MarkovChain,
    ValueIteration,
    compute_bellman_residual,
    solve_bellman_equation,
)


def build_chain(state_count, *transitions):
    return MarkovChain(state_count, *map(np.array, zip(*transitions, strict=True)))


@pytest.mark.parametrize("solver", [None, ValueIteration(tolerance=1e-14)])
def test_solve_bellman_equation_duplicate_self_loops_gives_geometric_sum(solver):
    chain, rewards = build_chain(1, (0, 0, 0.25), (0, 0, 0.25)), np.array([[0.3], [0.2]])
    values = solve_bellman_equation(chain, rewards, solver).values
    assert values[:, 0] == pytest.approx([0.6, 0.4])
    assert compute_bellman_residual(chain, rewards, values) < 1e-12
    assert compute_bellman_residual(chain, rewards, np.zeros((2, 1))) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("solver", "expected"),
    [(None, [2, 1, 1]), (ValueIteration(tolerance=1e-14, discount=0.5), [2, 2, 2])],
)
def test_solve_bellman_equation_recurrent_class_absorbs_unless_discounted(solver, expected):
    chain = build_chain(3, (0, 1, 1.0), (1, 2, 1.0), (2, 1, 1.0))
    assert solve_bellman_equation(chain, np.ones((1, 3)), solver).values[0] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("tolerance", -1), ("tolerance", np.nan), ("max_sweeps", 0), ("discount", 0), ("discount", 2)],
)
def test_value_iteration_parameter_out_of_range_raises(name, value):
    with pytest.raises(UsageError, match=f"{name} must be"):
        ValueIteration(**{name: value})
