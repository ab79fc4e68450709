"""Lookup of one state in the tree: its support, its values and its successor events."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.action_values.published.symbols import CONTEXT_SYMBOL, decode_events, encode_events
from puckvalue.action_values.published.tree import ROOT, SequenceTree
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import (
    MARKER_TYPES,
    SIDES,
    ZONES,
    EventType,
    Side,
    Zone,
)
from puckvalue.schema.vocabulary import list_action_types
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array


@dataclass(frozen=True)
class State:
    """A state of the published model: a context and an event history.

    Attributes
    ----------
    support : int
        The number of training sequences that start with the history; 0 if there are none.
    matched_event_count : int
        The length of the longest prefix of the history that is in the tree. The attributes below
        describe that prefix, which is also the state that `rate` backs off to.
    home_value, away_value : float
        Each team's value.
    next_events : polars.DataFrame
        One row per observed successor event, with its `support`, `confidence` and values.
    """

    support: int
    matched_event_count: int
    home_value: float
    away_value: float
    next_events: pl.DataFrame


def find_state(
    tree: SequenceTree, values: FloatArray, context: dict[str, int], history: Sequence[str]
) -> State:
    """Find the longest prefix of `history` under `context` (goal_diff, manpower_diff, period)."""
    context_symbol = select_array(pl.DataFrame(context), CONTEXT_SYMBOL)
    nodes, has_child = tree.find_children(np.array([ROOT]), context_symbol)
    if not has_child[0]:
        arguments = ", ".join(f"{name}={value}" for name, value in context.items())
        raise UsageError(
            f"The training games have no sequence with {arguments}. Use a more frequent context."
        )
    prefix_length = 0
    for symbol in [
        _parse_event_symbol(text, context["manpower_diff"], tree.vocabulary) for text in history
    ]:
        nodes, has_child = tree.find_children(nodes, symbol)
        if not has_child[0]:
            break
        prefix_length += 1
    node = int(nodes[0])
    children = slice(*tree.parents.searchsorted([node, node + 1]))
    next_events = decode_events(tree.symbols[children], tree.vocabulary).with_columns(
        support=tree.counts[children],
        confidence=tree.counts[children] / tree.counts[node],
        home_value=values[0, children],
        away_value=values[1, children],
    )
    return State(
        support=int(tree.counts[node]) if prefix_length == len(history) else 0,
        matched_event_count=prefix_length,
        home_value=float(values[0, node]),
        away_value=float(values[1, node]),
        next_events=next_events.sort("support", descending=True, maintain_order=True),
    )


def _parse_event_symbol(
    text: str, default_manpower_diff: int, vocabulary: Sequence[str]
) -> IntegerArray:
    """Parse `type[:side[:zone[:manpower_diff]]]` to an array of one event symbol."""
    event_type, side, zone, manpower, *extra = [*text.strip().lower().split(":"), "", "", ""]
    action_types = list_action_types(vocabulary)
    if not (
        event_type in action_types + MARKER_TYPES
        and side in (SIDES if event_type in action_types else ("",))
        and zone in (*ZONES, "")
        and manpower in ("", *(format(diff, spec) for diff in range(-3, 4) for spec in ("d", "+d")))
        and not any(extra)
    ):
        raise UsageError(
            f"Cannot parse the event {text!r} in history. Use type:side:zone, as in "
            "faceoff:home:neutral, or a marker such as stoppage alone. The types are "
            f"{', '.join(action_types)}; the sides {' and '.join(SIDES)}; the zones "
            f"{', '.join(ZONES)}."
        )
    event = pl.select(
        event_type=pl.lit(event_type, EventType),
        side=pl.lit(side or None, Side),
        zone=pl.lit(zone or None, Zone),
        manpower_diff=int(manpower or default_manpower_diff),
    )
    return select_array(event, encode_events(vocabulary))
