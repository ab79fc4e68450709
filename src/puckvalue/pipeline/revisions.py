"""The rules by which newly parsed records of a game replace the stored ones.

Two records are versions of each other if they have the same game and source, and either come from
the same file or both hold plays. The newer version wins unless it is truncated. Every function
takes summaries, as `summarize_records` returns them.
"""

import polars as pl

from puckvalue.schema.records import Records

# A revision changes few rows. A record that lacks more than both of these is truncated.
MAX_REMOVED_ROW_FRACTION = 0.1
MAX_REMOVED_ROW_COUNT = 5
_SECONDS_PER_PERIOD_BOUND = 10_000


def summarize_records(records: Records) -> pl.DataFrame:
    """Return each record's `file`, `game_id`, `source`, row counts and last event's time."""
    clock = pl.col("period").cast(pl.Int64) * _SECONDS_PER_PERIOD_BOUND + pl.col("period_seconds")
    events = records.events.group_by("record").agg(event_count=pl.len(), end_time=clock.max())
    shifts = records.shifts.group_by("record").agg(shift_count=pl.len())
    return (
        records.games.select("record", "file", "game_id", "source")
        .join(events, on="record", how="left", maintain_order="left")
        .join(shifts, on="record", how="left", maintain_order="left")
        .with_columns(pl.col("event_count", "shift_count", "end_time").fill_null(0).cast(pl.Int64))
    )


def is_truncated(count_column: str) -> pl.Expr:
    """Test whether `<count_column>_new` is too far below `count_column` for a revision."""
    removed_count = pl.col(count_column).cast(pl.Int64) - pl.col(f"{count_column}_new")
    max_count = pl.max_horizontal(
        MAX_REMOVED_ROW_FRACTION * pl.col(count_column), MAX_REMOVED_ROW_COUNT
    )
    return removed_count > max_count


def pair_records(stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Join records of the same game and source; `is_truncated` describes the one from `new`."""
    ends_earlier = (pl.col("end_time_new") < pl.col("end_time")) & (
        pl.col("event_count_new") < pl.col("event_count")
    )
    return stored.join(new, on=["game_id", "source"], suffix="_new").with_columns(
        is_truncated=ends_earlier | is_truncated("event_count") | is_truncated("shift_count")
    )


def pair_versions(stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Like `pair_records`, for versions only. Both tables need `path`, which identifies a file."""
    have_plays = (pl.col("event_count") > 0) & (pl.col("event_count_new") > 0)
    return (
        pair_records(stored, new)
        .with_columns(is_same_file=pl.col("path").eq_missing(pl.col("path_new")))
        .filter(pl.col("is_same_file") | have_plays)
    )
