"""`fit(method="published")` against a direct implementation of the papers' two algorithms.

python benchmarks/published_fit.py GAMES_DIRECTORY
"""

import sys
import timeit

import numpy as np
import polars as pl
from scipy.sparse import csr_array

import puckvalue as pv
from puckvalue.action_values.published.sequences import ENDING_TYPES
from puckvalue.schema.constants import AUXILIARY_EVENT_TYPES

TOLERANCE = 1e-4
COLUMNS = ("game_id", "goal_diff", "manpower_diff", "period", "event_type", "side", "zone")


def fit_baseline(events: pl.DataFrame) -> dict[tuple, np.ndarray]:
    """Return each context's (home, away) values, by a dictionary tree and value iteration."""
    nodes: dict[tuple, int] = {}
    visit_counts: dict[int, int] = {}
    edge_counts: dict[tuple[int, int], int] = {}

    def visit_node(key: tuple, parent: int | None) -> int:
        node = nodes.setdefault(key, len(nodes))
        visit_counts[node] = visit_counts.get(node, 0) + 1
        if parent is not None:
            edge_counts[parent, node] = edge_counts.get((parent, node), 0) + 1
        return node

    rows = events.select(COLUMNS).iter_rows()
    previous_game_id, node, has_sequence_ended = None, None, True
    for game_id, goal_diff, manpower, period, event_type, side, zone in rows:
        if event_type in AUXILIARY_EVENT_TYPES:
            continue
        if game_id != previous_game_id:
            previous_game_id, node, has_sequence_ended = game_id, None, True
        if has_sequence_ended:
            node = visit_node((goal_diff, manpower, period), node)
        if event_type == "goal":
            node = visit_node((node, "shot", side, zone, manpower), node)
        node = visit_node((node, event_type, side, zone, manpower), node)
        has_sequence_ended = event_type in ENDING_TYPES

    rewards = np.array(
        [[key[1:3] == ("goal", side) for side in ("home", "away")] for key in nodes], float
    )
    sources, targets = np.array(list(edge_counts)).T
    probabilities = (
        np.array(list(edge_counts.values())) / np.array(list(visit_counts.values()))[sources]
    )
    probabilities *= 1 - rewards.sum(axis=1)[sources]
    transitions = csr_array((probabilities, (sources, targets)), shape=(len(nodes),) * 2)
    values, previous_total = rewards, 0.0
    while abs(values.sum() - previous_total) > TOLERANCE * values.sum():
        values, previous_total = rewards + transitions @ values, values.sum()
    return {key: values[node] for key, node in nodes.items() if len(key) == 3}


def main(directory: str) -> None:
    games = pv.read_games(directory)
    puckvalue_seconds = min(
        timeit.repeat(lambda: pv.fit(games, method="published"), number=1, repeat=5)
    )
    baseline_seconds = min(timeit.repeat(lambda: fit_baseline(games.events), number=1, repeat=3))
    model = pv.fit(games, method="published")
    max_error = max(
        abs(model.state(*context).home_value - values[0])
        for context, values in fit_baseline(games.events).items()
    )
    print(f"{games.events.height:,} events")
    print(
        f"dictionary tree and iteration  {baseline_seconds:6.3f} s, "
        f"maximum context error {max_error:.4f}"
    )
    print(
        f"puckvalue, exact               {puckvalue_seconds:6.3f} s, "
        f"{baseline_seconds / puckvalue_seconds:.1f} times as fast"
    )


if __name__ == "__main__":
    main(sys.argv[1])
