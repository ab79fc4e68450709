"""Repairs of flat tables whose rows were repeated or sorted, and have no event numbers.

The tables have `period`, `period_seconds` and `code`. Equal rows can be distinct events, such as
the halves of a double minor, so a row is dropped only if the repetition cannot be play: every row
of the game repeats, or consecutive rows of different times repeat, or a goal does.
"""

from collections.abc import Sequence

import polars as pl

from puckvalue.providers.expressions import to_event_type
from puckvalue.schema.constants import SHOOTOUT_PERIOD
from puckvalue.schema.problems import build_game_problems

_TIME = pl.col("period").cast(pl.Int64) * 10_000 + pl.col("period_seconds")
_EVENT_TYPE = to_event_type(pl.col("code"))
# A game was sorted by another column if more than this fraction of its rows is out of order.
_MAX_DISPLACED_FRACTION = 0.2
# The order of play within one second. Other event types have rank 0.
_EVENT_RANKS = frozendict(
    period_start=-2,
    goal=1,
    penalty=2,
    stoppage=3,
    challenge=4,
    faceoff=5,
    period_end=6,
    shootout_end=7,
    game_end=8,
    game_off=9,
)
_OPENING_FACEOFF_RANK = -1


def drop_game_copies(
    table: pl.DataFrame, game_column: str, content_columns: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Keep one copy of each game whose rows all occur a multiple of `n > 1` times.

    Rows are equal if their `content_columns` are. Return the rows and the problems.
    """
    rows = _index_occurrences(table, game_column, content_columns)
    if not rows["occurrence"].sum():
        return table, _describe_dropped_rows(table.clear(), "duplicate_game")
    rows = rows.with_columns(count=pl.len().over("content"))
    copy_count = pl.col("count").min().over(game_column)
    is_copied = ((pl.col("count") % copy_count == 0).all() & (_TIME.n_unique() > 1)).over(
        game_column
    )
    is_copy = is_copied & (pl.col("occurrence") >= pl.col("count") // copy_count)
    return _drop_rows(table, rows.select(is_copy).to_series(), "duplicate_game")


def drop_repeated_rows(
    table: pl.DataFrame, content_columns: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Drop each record's repeated goals and blocks of rows. Return the rows and the problems."""
    rows = _index_occurrences(table, "record", content_columns).with_columns(
        is_repeat=(pl.col("occurrence") > 0) & (pl.col("period") < SHOOTOUT_PERIOD)
    )
    rows = rows.with_columns(block=pl.col("is_repeat").rle_id())
    is_goal = (_EVENT_TYPE == "goal") & (pl.col("period_seconds") > 0)
    is_block = (_TIME.min() < _TIME.max()).over("record", "block")
    is_dropped = rows.select(pl.col("is_repeat") & (is_goal | is_block)).to_series()
    return _drop_rows(table, is_dropped.fill_null(False), "duplicate_rows")


def restore_event_order(table: pl.DataFrame, original_index: pl.Expr | None = None) -> pl.DataFrame:
    """Sort the records that are not chronological, by `original_index` or else by order of play."""
    if original_index is not None:
        table = _sort_displaced_records(table, original_index)
    is_opening_faceoff = (_EVENT_TYPE == "faceoff") & (pl.col("period_seconds") == 0)
    rank = _EVENT_TYPE.cast(pl.String).replace_strict(_EVENT_RANKS, default=0)
    return _sort_displaced_records(
        table, _TIME, pl.when(is_opening_faceoff).then(_OPENING_FACEOFF_RANK).otherwise(rank)
    )


def _sort_displaced_records(table: pl.DataFrame, *keys: pl.Expr) -> pl.DataFrame:
    # One wrong clock puts many rows out of order in one direction only, hence the minimum.
    displaced_fraction = pl.min_horizontal(
        (_TIME.cum_max() > _TIME).mean(), (_TIME.cum_min(reverse=True) < _TIME).mean()
    )
    fractions = table.group_by("record").agg(fraction=displaced_fraction)
    records = fractions.filter(pl.col("fraction") > _MAX_DISPLACED_FRACTION)["record"]
    if records.is_empty():
        return table
    is_displaced = pl.col("record").is_in(records.implode())
    return table.sort(
        "record", *(pl.when(is_displaced).then(key) for key in keys), maintain_order=True
    )


def _index_occurrences(
    table: pl.DataFrame, game_column: str, content_columns: Sequence[str]
) -> pl.DataFrame:
    """Return each row's `content` hash and its `occurrence`, the count of earlier equal rows."""
    columns = [game_column, "period", "period_seconds", "code"]
    content = pl.struct(*dict.fromkeys([*columns, *content_columns])).hash()
    rows = table.select(*columns, content=content).with_row_index()
    repeats = rows.filter(~pl.col("content").is_first_distinct()).select(
        "index", occurrence=pl.int_range(1, pl.len() + 1).over("content")
    )
    occurrences = pl.zeros(rows.height, pl.Int64, eager=True)
    return rows.with_columns(occurrence=occurrences.scatter(*repeats.get_columns()))


def _drop_rows(
    table: pl.DataFrame, is_dropped: pl.Series, kind: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    problems = _describe_dropped_rows(table.filter(is_dropped), kind)
    return table.filter(~is_dropped) if problems.height else table, problems


def _describe_dropped_rows(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    games = rows.group_by("file", "game_id").agg(pl.len(), pl.col("row_number").min())
    message = pl.format("repeated rows dropped: {}, from row {}", "len", "row_number")
    return build_game_problems(games, kind, message)
