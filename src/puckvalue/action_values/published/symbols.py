"""Mixed-radix integer codes ("symbols") for events and contexts, so that sorting builds the tree.

An event's digits are its type, side, zone and manpower difference. A context's are its period, goal
difference and manpower difference. A null side or zone is a separate level. A null manpower
difference is encoded as even strength, so that one model can rate every data source.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from puckvalue.action_values.rewards import Reward
from puckvalue.schema.constants import EVENT_TYPES, SIDES, ZONES, EventType, Side, Zone
from puckvalue.schema.vocabulary import encode_event_types, list_custom_types
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

MAX_MANPOWER_DIFF = 7
MAX_GOAL_DIFF = 63
MAX_PERIOD = 31
# Both event and context symbols fit in this many bits.
SYMBOL_BITS = 16

_MANPOWER_RADIX = 2 * MAX_MANPOWER_DIFF + 1
_GOAL_DIFF_RADIX = 2 * MAX_GOAL_DIFF + 1
_SYMBOLS_PER_SIDE = (len(ZONES) + 1) * _MANPOWER_RADIX
SYMBOLS_PER_TYPE = (len(SIDES) + 1) * _SYMBOLS_PER_SIDE


def _encode_difference(column: str, limit: int) -> pl.Expr:
    return pl.col(column).fill_null(0).clip(-limit, limit).cast(pl.Int16) + limit


_EVENT_DIGITS = (
    pl.col("side").to_physical().fill_null(len(SIDES)).cast(pl.Int16) * _SYMBOLS_PER_SIDE
    + pl.col("zone").to_physical().fill_null(len(ZONES)).cast(pl.Int16) * _MANPOWER_RADIX
    + _encode_difference("manpower_diff", MAX_MANPOWER_DIFF)
)
CONTEXT_SYMBOL = (
    pl.col("period").fill_null(0).clip(0, MAX_PERIOD).cast(pl.Int32) * _GOAL_DIFF_RADIX
    + _encode_difference("goal_diff", MAX_GOAL_DIFF)
) * _MANPOWER_RADIX + _encode_difference("manpower_diff", MAX_MANPOWER_DIFF)


def build_vocabulary(events: pl.DataFrame) -> tuple[str, ...]:
    """Return the event types of a model that is fitted to `events`, in the order of their digit."""
    return (*EVENT_TYPES, *list_custom_types(events["event_type"]))


def encode_events(vocabulary: Sequence[str]) -> pl.Expr:
    """Return each event's symbol. All types outside `vocabulary` share one further digit."""
    return encode_event_types(vocabulary) * SYMBOLS_PER_TYPE + _EVENT_DIGITS


def decode_events(symbols: IntegerArray, vocabulary: Sequence[str]) -> pl.DataFrame:
    """Invert `encode_events`."""
    sides = symbols % SYMBOLS_PER_TYPE // _SYMBOLS_PER_SIDE
    zones = symbols % _SYMBOLS_PER_SIDE // _MANPOWER_RADIX
    return pl.DataFrame(
        {
            "event_type": pl.Series(vocabulary, dtype=EventType)[symbols // SYMBOLS_PER_TYPE],
            "side": pl.Series([*SIDES, None], dtype=Side)[sides],
            "zone": pl.Series([*ZONES, None], dtype=Zone)[zones],
            "manpower_diff": (symbols % _MANPOWER_RADIX - MAX_MANPOWER_DIFF).astype(np.int16),
        }
    )


def decode_contexts(symbols: IntegerArray) -> pl.DataFrame:
    """Invert `CONTEXT_SYMBOL`."""
    high_digits, manpower_digits = np.divmod(symbols, _MANPOWER_RADIX)
    return pl.DataFrame(
        {
            "goal_diff": (high_digits % _GOAL_DIFF_RADIX - MAX_GOAL_DIFF).astype(np.int16),
            "manpower_diff": (manpower_digits - MAX_MANPOWER_DIFF).astype(np.int16),
            "period": (high_digits // _GOAL_DIFF_RADIX).astype(np.int32),
        }
    )


def get_event_rewards(
    symbols: IntegerArray, reward: Reward, vocabulary: Sequence[str]
) -> FloatArray:
    """Return the immediate reward of each event symbol, of shape (2, event_count): home, away."""
    rewards = reward.to_array([*vocabulary, ""])
    return rewards.reshape(len(SIDES), -1).take(symbols // _SYMBOLS_PER_SIDE, axis=1)


def is_absorbing(symbols: IntegerArray, reward: Reward) -> BooleanArray:
    return has_event_type(symbols, reward.absorbing_types)


def has_event_type(symbols: IntegerArray, built_in_types: Sequence[str]) -> BooleanArray:
    is_selected = np.isin([*EVENT_TYPES, ""], built_in_types)
    return is_selected.take(symbols // SYMBOLS_PER_TYPE, mode="clip")
