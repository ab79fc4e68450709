"""Segmentation of games into the papers' play sequences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.action_values.published.symbols import (
    CONTEXT_SYMBOL,
    SYMBOLS_PER_TYPE,
    encode_events,
    has_event_type,
)
from puckvalue.schema.constants import AUXILIARY_EVENT_TYPES, EVENT_TYPES
from puckvalue.stats.arrays import BooleanArray, IntegerArray, select_array

ENDING_TYPES = (
    "stoppage",
    "goal",
    "penalty",
    "period_end",
    "early_intermission_end",
    "shootout_end",
)

# The columns of `events` that `split_sequences` reads.
SEQUENCE_COLUMNS = ("game_id", "period", "event_type", "side", "zone", "goal_diff", "manpower_diff")

_GOAL_CODE = EVENT_TYPES.index("goal")
# By event type: the papers ignore auxiliary events, and expand a goal to a shot and then the goal.
# The last element applies to every custom type.
_STEP_COUNTS = np.array(
    [(name not in AUXILIARY_EVENT_TYPES) + (name == "goal") for name in (*EVENT_TYPES, "")]
)


@dataclass(frozen=True)
class Sequences:
    """Sequences of steps in game order. A step is an event, or the shot inserted before a goal."""

    vocabulary: Sequence[str]
    # One element per step: its row index in the events table, and its event symbol.
    event_rows: IntegerArray
    symbols: IntegerArray
    # One element per sequence: its first step's index, its step count, and its context symbol.
    starts: IntegerArray
    lengths: IntegerArray
    contexts: IntegerArray
    ends_game: BooleanArray

    def iter_depths(self) -> Iterator[tuple[IntegerArray, IntegerArray]]:
        """For depth 0, 1, ..., yield the sequences that reach it and the index of their step."""
        active, depth = np.arange(len(self.starts)), 0
        while len(active):
            yield active, self.starts[active] + depth
            depth += 1
            active = active.compress(self.lengths[active] > depth)

    def is_goal(self) -> BooleanArray:
        return self.symbols // SYMBOLS_PER_TYPE == _GOAL_CODE


def split_sequences(events: pl.DataFrame, vocabulary: Sequence[str]) -> Sequences:
    """Split `events` after each event in `ENDING_TYPES` and at the end of each game."""
    symbols = select_array(events, encode_events(vocabulary))
    rows = np.arange(len(symbols)).repeat(
        _STEP_COUNTS.take(symbols // SYMBOLS_PER_TYPE, mode="clip")
    )
    symbols = symbols.take(rows)
    inserted_shots = np.flatnonzero(symbols // SYMBOLS_PER_TYPE == _GOAL_CODE)[::2]
    symbols[inserted_shots] += (EVENT_TYPES.index("shot") - _GOAL_CODE) * SYMBOLS_PER_TYPE

    # Both masks have a sentinel element after the last step, which ends the last sequence and game.
    starts_game = np.zeros(len(rows) + 1, dtype=bool)
    game_ends = events["game_id"].rle().struct.field("len").cum_sum().to_numpy()
    starts_game[rows.searchsorted(game_ends.astype(rows.dtype))] = True
    ends_sequence = has_event_type(symbols, ENDING_TYPES)
    boundaries = np.flatnonzero(starts_game | np.r_[True, ends_sequence])

    first_events = events.select("period", "goal_diff", "manpower_diff")[rows[boundaries[:-1]]]
    return Sequences(
        vocabulary=vocabulary,
        event_rows=rows,
        symbols=symbols,
        starts=boundaries[:-1],
        lengths=np.diff(boundaries),
        contexts=select_array(first_events, CONTEXT_SYMBOL),
        ends_game=starts_game[boundaries[1:]],
    )
