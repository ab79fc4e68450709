"""Upgrades of what earlier versions stored. They apply when reading, and rewrite no file."""

from collections.abc import Mapping

import polars as pl

from puckvalue.schema import tables as schemas
from puckvalue.schema.constants import EventType

# Record columns as format version 1 stored them, and their current names.
VERSION_1_RECORD_COLUMNS = frozendict(
    sweater="jersey_number",
    faces_attack="is_direction_normalized",
    apparent_position="inferred_position",
)


def upgrade_table(name: str, table: pl.LazyFrame) -> pl.LazyFrame:
    """Give `events` its current columns, and any `event_type` the open vocabulary's dtype."""
    if name == "events":
        return _upgrade_events(table)
    if isinstance(table.collect_schema().get("event_type"), pl.Enum):
        return table.cast({"event_type": EventType})
    return table


def add_missing_game_columns(tables: Mapping[str, pl.LazyFrame]) -> dict[str, pl.LazyFrame]:
    """Give each table of `Games` the columns of its schema in `schema.tables`, as nulls."""
    return {
        name: pl.concat(
            [pl.LazyFrame(schema=getattr(schemas, name.upper())), table], how="diagonal_relaxed"
        )
        for name, table in tables.items()
    }


def _upgrade_events(events: pl.LazyFrame) -> pl.LazyFrame:
    """Cast stored `events` to `EVENTS` and add the columns that they lack, keeping all others."""
    names = events.collect_schema()
    columns = {
        name: pl.col(name).cast(dtype) if name in names else pl.lit(None, dtype)
        for name, dtype in schemas.EVENTS.items()
    }
    return events.with_columns(**columns).select(*schemas.EVENTS, pl.exclude(*schemas.EVENTS))
