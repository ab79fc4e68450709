"""Decomposition of a player's Direct by credit source and strength, or by event."""

import polars as pl

from puckvalue.schema.constants import UNBLOCKED_TYPES
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns
from puckvalue.schema.vocabulary import encode_event_types, list_custom_types
from puckvalue.stats.determinism import sum_in_order

# Applies to the role "actor"; every other player role is in `_SOURCE_BY_ROLE`.
_SOURCE_BY_EVENT_TYPE = dict.fromkeys(UNBLOCKED_TYPES, "chances") | {
    "faceoff": "faceoffs",
    "penalty": "penalties taken",
    "takeaway": "takeaways",
    "giveaway": "giveaways",
    "blocked_shot": "blocks",
    "hit": "hits",
    "pass": "passes",
    "zone_entry": "zone entries",
    "puck_recovery": "puck recoveries",
    "dump": "dumps",
}
_SOURCE_BY_ROLE = {
    "finisher": "finishing",
    "goalie": "goals saved",
    "first_assist": "assists",
    "second_assist": "assists",
    "assisted": "paid to assists",
    "faceoff_loser": "faceoffs",
    "penalty_drawer": "penalties drawn",
    "average": "less an average player",
}
_CREDIT_COLUMNS = ("event_number", "player_id", "role", "credit", "event_type", "strength")
CREDIT_SOURCES = tuple(dict.fromkeys([*_SOURCE_BY_EVENT_TYPE.values(), *_SOURCE_BY_ROLE.values()]))


def breakdown(credits: FrameLike) -> pl.DataFrame:
    """Sum credits by player, credit source and strength.

    Parameters
    ----------
    credits : DataFrame
        The result of `credits`, or any subset of its rows.

    Returns
    -------
    polars.DataFrame
        One row per `player_id`, `source` and `strength`, with the total `credit` and the `count`
        of event-level credits. A custom action type is a source of its own.

    Raises
    ------
    UsageError
        If `credits` is not a table, or lacks a column of `credits`.
    """
    key = ["player_id", "source", "strength"]
    table = require_columns(credits, _CREDIT_COLUMNS, "credits")
    custom_sources = {
        name: name.replace("_", " ") for name in list_custom_types(table["event_type"])
    }
    source_by_type = _SOURCE_BY_EVENT_TYPE | custom_sources
    dtype = pl.Enum(list(dict.fromkeys([*CREDIT_SOURCES, *custom_sources.values()])))
    type_sources = pl.Series([*source_by_type.values(), None], dtype=dtype)
    source = pl.coalesce(
        pl.col("role").replace_strict(_SOURCE_BY_ROLE, default=None, return_dtype=dtype),
        pl.lit(type_sources).gather(encode_event_types(list(source_by_type))),
    )
    return (
        table.lazy()
        .drop_nulls("player_id")
        .with_columns(source=source)
        .group_by(key)
        .agg(sum_in_order(pl.col("credit")), count=pl.col("event_number").count())
        .sort(key)
        .collect(engine="in-memory")
    )


def select_credited_events(credits: pl.DataFrame) -> pl.DataFrame:
    """Return one row per player and event, with `credit` summed over the player's roles."""
    return (
        credits.drop_nulls(["player_id", "event_number"])
        .group_by("game_id", "event_number", "player_id", maintain_order=True)
        .agg(pl.col("event_type", "role", "strength").first(), sum_in_order(pl.col("credit")))
    )
