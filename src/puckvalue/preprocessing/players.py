"""The `players` table: names, positions, birth dates and handedness."""

import polars as pl

from puckvalue.identity.names import format_display_name
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.games import merge_player_rows
from puckvalue.schema.records import Records
from puckvalue.schema.tables import PLAYERS, conform_to_schema

_PLAIN_ATTRIBUTES = ("birth_date", "handedness", "detailed_position")


def merge_known_players(records: Records, user_players: pl.DataFrame | None) -> pl.DataFrame:
    """Merge the player attributes in `records` with `user_players`, which takes precedence."""
    overrides = [] if user_players is None else [conform_to_schema(user_players, PLAYERS)]
    return merge_player_rows(pl.concat([records.players.drop("file").sort(pl.all()), *overrides]))


def build_player_table(
    rosters: pl.DataFrame, known_players: pl.DataFrame, player_ids: pl.Series
) -> pl.DataFrame:
    """Build `Games.players` from `known_players`, else from the mode of the roster values."""
    players = pl.DataFrame({"player_id": player_ids.unique().sort()}, {"player_id": PlayerId})
    # HTML reports use upper case and feeds the usual case, so a feed's name takes precedence.
    rosters = rosters.with_columns(
        feed_name=pl.when(~pl.col("is_provisional").fill_null(False)).then("name")
    )
    for column in ("feed_name", "name", "position", "inferred_position", *_PLAIN_ATTRIBUTES):
        modes = (
            rosters.drop_nulls(column)
            .group_by("player_id", column)
            .len()
            .sort(["len", column], descending=True)
            .unique("player_id", keep="first")
        )
        players = players.join(modes.drop("len"), on="player_id", how="left")
    players = players.join(known_players, on="player_id", how="left", suffix="_known").select(
        "player_id",
        name=pl.coalesce("name_known", "feed_name", "name"),
        position=pl.coalesce("position_known", "position", "inferred_position"),
        **{name: pl.coalesce(f"{name}_known", name) for name in _PLAIN_ATTRIBUTES},
    )
    names = [name and format_display_name(name) for name in players["name"]]
    return conform_to_schema(
        players.with_columns(name=pl.Series(names, dtype=pl.String)), PLAYERS
    ).sort("player_id")
