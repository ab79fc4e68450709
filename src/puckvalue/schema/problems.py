"""Builders for rows of `problems`, the table of repaired and skipped input."""

import polars as pl

from puckvalue.schema.tables import PROBLEMS, conform_to_schema


def build_event_problems(
    events: pl.DataFrame, games: pl.DataFrame, kind: str, message: str | pl.Expr
) -> pl.DataFrame:
    """Return one problem per record and message in `events`, prefixed with the event count."""
    text = pl.lit(message) if isinstance(message, str) else message
    counts = events.select("record", text=text).group_by("record", "text").len()
    noun = pl.when(pl.col("len") == 1).then(pl.lit("event")).otherwise(pl.lit("events"))
    return build_game_problems(
        counts.join(games, on="record"), kind, pl.format("{} {} {}", "len", noun, "text")
    )


def build_game_problems(games: pl.DataFrame, kind: str, message: str | pl.Expr) -> pl.DataFrame:
    """Return one problem per row of `games`, which has the columns `file` and `game_id`."""
    text = pl.lit(message) if isinstance(message, str) else message
    return conform_to_schema(games.with_columns(kind=pl.lit(kind), message=text), PROBLEMS)
