"""The open vocabulary of `event_type`: the built-in types, followed by a user's own.

`event_type` is categorical, so its physical codes depend on the process. A model saves the list of
types that it was fitted to, and encodes a type as its index in that list.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import (
    EVENT_TYPES,
    MOVEMENT_TYPES,
    STANDARD_ACTION_TYPES,
    EventType,
)

# The published model's 16-bit symbols have room for about 180 types.
MAX_CUSTOM_TYPE_COUNT = 100


def list_custom_types(event_types: pl.Series) -> list[str]:
    """Return the sorted values of `event_types` that are not built in."""
    names = sorted(set(event_types.unique().drop_nulls()).difference(EVENT_TYPES))
    if len(names) > MAX_CUSTOM_TYPE_COUNT:
        raise UsageError(
            f"event_type has {len(names):,} custom values, such as {names[0]!r}; the limit is "
            f"{MAX_CUSTOM_TYPE_COUNT}. Move the details of an action to another column."
        )
    return names


def list_action_types(event_types: Iterable[str | None]) -> tuple[str, ...]:
    """Return `STANDARD_ACTION_TYPES`, then the other action types in `event_types`."""
    names = pl.Series(list(event_types), dtype=pl.String)
    movement_types = [name for name in MOVEMENT_TYPES if name in names]
    return (*STANDARD_ACTION_TYPES, *movement_types, *list_custom_types(names))


def encode_event_types(vocabulary: Sequence[str]) -> pl.Expr:
    """Return the index of `event_type` in `vocabulary`, or `len(vocabulary)` if it is absent."""

    def encode_column(column: pl.Series) -> pl.Series:
        # A lookup by physical code is ten times as fast as a cast to an enum.
        known = pl.Series(vocabulary, dtype=EventType)
        known_codes = known.to_physical().to_numpy()
        indices = np.full(known_codes.max() + 2, len(vocabulary), np.int16)
        indices[known_codes] = np.arange(len(vocabulary))
        codes = column.cast(EventType).to_physical().fill_null(len(indices)).to_numpy()
        return pl.Series(column.name, indices.take(codes, mode="clip"))

    return pl.col("event_type").map_batches(encode_column, pl.Int16, is_elementwise=True)
