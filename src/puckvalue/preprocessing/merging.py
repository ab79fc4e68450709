"""Merging of a game's records: the primary record's events, with nulls filled from the others."""

import polars as pl

from puckvalue.schema.constants import SIDES
from puckvalue.schema.records import ROSTERS

_EVENT_MATCH_KEY = ["game_id", "period", "period_seconds", "event_type"]
_LINEUP_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("on_ice", "goalie_id")]
_SCALAR_COLUMNS = (
    "x_feet",
    "y_feet",
    "zone",
    "shot_type",
    "penalty_minutes",
    "opponent_id",
    "first_assist_id",
    "second_assist_id",
    "home_skaters",
    "away_skaters",
    "home_net_empty",
    "away_net_empty",
)
# A revision may remove these deliberately, so they are filled only if null for the whole game.
_REVISABLE_COLUMNS = ("opponent_id", "first_assist_id", "second_assist_id")


def merge_events(events: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Merge the repaired, direction-normalised events of all records by `rank` in `games`."""
    games = games.join(events.select(pl.col("record").unique()), on="record", how="semi")
    if (games["rank"] == 0).all():
        return events
    merged, *others = [
        events.join(records, on="record", how="semi", maintain_order="left")
        for _, records in games.sort("rank").group_by("rank", maintain_order=True)
    ]
    for other in others:
        merged = _fill_from_record(merged, other)
    return merged


def _match_events(events: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Return for each event the row of `other` with equal time, type and player, else side."""
    indices = []
    for key in ([*_EVENT_MATCH_KEY, "player_id"], [*_EVENT_MATCH_KEY, "side"]):
        occurrence = pl.int_range(pl.len()).over(key).alias("occurrence")
        other_keys = other.select(*key, occurrence).with_row_index()
        joined = events.select(*key, occurrence).join(
            other_keys, on=[*key, "occurrence"], how="left", nulls_equal=True, maintain_order="left"
        )
        indices.append(joined["index"])
    return other.select(
        pl.col(*_LINEUP_COLUMNS, *_SCALAR_COLUMNS).gather(indices[0].fill_null(indices[1]))
    )


def _fill_from_record(events: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    matches = _match_events(events, other)

    def fill_column(name: str) -> pl.Expr:
        column = pl.col(name)
        is_missing = (
            column.is_null().all().over("game_id")
            if name in _REVISABLE_COLUMNS
            else column.is_null()
        )
        return pl.when(is_missing).then(matches[name]).otherwise(column).alias(name)

    return events.with_columns(map(fill_column, (*_SCALAR_COLUMNS, *_LINEUP_COLUMNS)))


def merge_rosters(rosters: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Return one row per primary record and player, with the best-ranked non-null values."""
    primary_record = pl.col("record").first().over("game_id")
    ranked = rosters.join(
        games.select("record", "rank", primary_record=primary_record),
        on="record",
        maintain_order="left",
    )
    attributes = [name for name in ROSTERS if name not in ("record", "player_id")]
    merged = (
        ranked.sort("rank", maintain_order=True)
        .group_by("primary_record", "player_id", maintain_order=True)
        .agg(pl.col("rank", *attributes).first(ignore_nulls=True))
    )
    # A derived id that only a secondary record has may be a misspelling of a primary player.
    is_confirmed = (pl.col("rank") == 0) | (pl.col("player_id") > 0)
    return (
        merged.with_columns(pl.when(is_confirmed).then("toi_seconds"), record="primary_record")
        .drop_nulls("side")
        .select(*ROSTERS)
    )
