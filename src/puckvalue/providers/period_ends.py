"""The markers `period_end` and `game_end`, for formats that record only actions."""

import polars as pl

from puckvalue.schema.constants import REGULATION_PERIODS, EventType
from puckvalue.schema.expressions import IS_GOAL, IS_OVERTIME

# A feed of only shots, faceoffs and penalties can have no event for this long before a game ends.
_MAX_EVENT_GAP_SECONDS = 300


def append_period_ends(events: pl.DataFrame) -> pl.DataFrame:
    """Add the markers to `events`, which have a `period_length`, in order within each record.

    A record that stops in mid-game gets none in its last period, and is therefore incomplete.
    """
    clock, length, period = pl.col("period_seconds"), pl.col("period_length"), pl.col("period")
    periods = (
        events.drop_nulls("period")
        .group_by("record", "period")
        .agg(clock.max(), length.first(), is_sudden_death=(IS_GOAL & IS_OVERTIME).any())
        .with_columns(is_last=period == period.max().over("record"))
    )
    is_finished = (period >= REGULATION_PERIODS) & (length - clock <= _MAX_EVENT_GAP_SECONDS)
    ends = periods.filter(~pl.col("is_last") | pl.col("is_sudden_death") | is_finished).select(
        "record",
        "period",
        "is_last",
        period_seconds=pl.when("is_sudden_death").then(clock).otherwise(length),
        event_type=pl.lit("period_end", EventType),
        is_shootout=False,
    )
    game_ends = ends.filter("is_last").with_columns(event_type=pl.lit("game_end", EventType))
    rows = pl.concat([events, ends, game_ends], how="diagonal_relaxed")
    return rows.sort("record", "period", maintain_order=True)
