"""Resolution of provisional player ids, for records that have only names or jersey numbers.

A provisional roster entry takes the first of:

1. the league id with the same jersey number or name in another record of the same game;
2. the league id of the only player with that name in the other games or in the known players;
3. an id derived from the name.

Two players who play on the same day never get the same id. Below, `entries` are the provisional
roster rows and `references` are rows that have a league id.
"""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from puckvalue.identity.derived_ids import (
    add_name_keys,
    add_variant_keys,
    fill_derived_ids,
    is_shared,
)
from puckvalue.schema.constants import PlayerId, select_by_side
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import Records

_ENTRY_KEY = ["record", "player_id"]
# Join keys in order of precedence. `variant_key` matches other spellings of the name.
_GAME_JOIN_KEYS = (
    ("side", "jersey_number"),
    ("side", "name_key"),
    ("name_key",),
    ("side", "variant_key"),
)
_LEAGUE_JOIN_KEYS = (
    ("name_key", "team", "position"),
    ("name_key", "team"),
    ("name_key", "position"),
    ("name_key", "is_reference_incomplete"),
    ("name_key", "is_position_unknown"),
    ("variant_key", "team"),
    ("variant_key", "position"),
    ("variant_key", "is_position_unknown"),
)
_EVENT_ID_COLUMNS = (
    "player_id",
    "opponent_id",
    "first_assist_id",
    "second_assist_id",
    "receiver_id",
    "home_goalie_id",
    "away_goalie_id",
)
_IS_PROVISIONAL = pl.col("is_provisional").fill_null(False)
_NEW_ID = pl.col("new_id")


def resolve_player_ids(
    records: Records, known_players: pl.DataFrame
) -> tuple[Records, pl.DataFrame]:
    """Return `records` with final ids in `rosters`, and the mapping for `apply_id_mapping`."""
    if not records.rosters["is_provisional"].any():
        return records, records.rosters.select(*_ENTRY_KEY, new_id="player_id").clear()
    games = records.games.select(
        "record", "file", "game_id", pl.col("date", "home_team", "away_team").min().over("game_id")
    )
    rosters = add_name_keys(
        records.rosters.join(games, on="record", maintain_order="left")
    ).with_columns(
        team=select_by_side(pl.col("home_team"), pl.col("away_team")),
        day=pl.coalesce(pl.col("date").cast(pl.Int64), "game_id"),
    )
    references = rosters.filter(~_IS_PROVISIONAL)
    entries = _pool_attributes(rosters.filter(_IS_PROVISIONAL)).with_columns(
        new_id=pl.lit(None, PlayerId), variant_key="name_key"
    )
    entries = _match_within_game(entries, references.join(entries, on="game_id", how="semi"))
    entries = _match_across_games(
        entries, pl.concat([references, add_name_keys(known_players)], how="diagonal")
    )
    entries = fill_derived_ids(entries.with_columns(is_derived=_NEW_ID.is_null()))
    id_mapping = entries.select(*_ENTRY_KEY, "new_id")
    rosters = records.rosters.with_columns(
        _map_ids(records.rosters, "player_id", id_mapping.unique(_ENTRY_KEY, keep="first"))
    )
    problems = _build_derived_id_problems(entries, references)
    return replace(records, rosters=rosters).add_problems(problems), id_mapping


def _pool_attributes(entries: pl.DataFrame) -> pl.DataFrame:
    """Share name and position among a game's entries with equal `side` and `jersey_number`."""
    attributes = pl.col("name", "name_key", "surname", "position")
    pooled = attributes.first(ignore_nulls=True).over("game_id", "side", "jersey_number")
    return entries.sort(pl.col("position").is_null(), "file", maintain_order=True).with_columns(
        pl.when(pl.col("jersey_number").is_null()).then(attributes).otherwise(pooled)
    )


def _find_matches(
    entries: pl.DataFrame, references: pl.DataFrame, key: Sequence[str]
) -> pl.DataFrame:
    """Return each entry's `match_count` on `key` (null if none), and `match_id` if it is 1."""
    if "variant_key" in key:
        references = add_variant_keys(references, entries.filter(_NEW_ID.is_null()))
    matches = (
        references.group_by(key)
        .agg(match_id=pl.col("player_id").first(), match_count=pl.col("player_id").n_unique())
        .with_columns(pl.when(pl.col("match_count") == 1).then("match_id"))
    )
    return entries.select(key).join(matches, on=key, how="left", maintain_order="left")


def _match_within_game(entries: pl.DataFrame, references: pl.DataFrame) -> pl.DataFrame:
    for key in _GAME_JOIN_KEYS:
        match_ids = _find_matches(entries, references, ("game_id", *key))["match_id"]
        is_allowed = pl.col("candidate_id").is_unique().over("record") | pl.lit(
            key == ("side", "name_key")
        )
        entries = entries.with_columns(candidate_id=_NEW_ID.fill_null(match_ids)).with_columns(
            _NEW_ID.fill_null(pl.when(is_allowed).then("candidate_id"))
        )
    # The surname suffices unless another entry of the record, such as a sibling, has that id.
    used_ids = pl.concat(
        [references.select(_ENTRY_KEY), entries.select("record", player_id="new_id")]
    )
    match_ids = _find_matches(entries, references, ("game_id", "side", "surname"))["match_id"]
    candidates = entries.select("record", player_id=match_ids).join(
        used_ids.unique().with_columns(is_used=True), _ENTRY_KEY, "left", maintain_order="left"
    )
    is_available = candidates["is_used"].is_null() & candidates.select(_ENTRY_KEY).is_unique()
    return entries.with_columns(_NEW_ID.fill_null(pl.when(is_available).then(match_ids)))


def _match_across_games(entries: pl.DataFrame, references: pl.DataFrame) -> pl.DataFrame:
    # A name match needs an equal team or position, unless one of the rows lacks the value. Each
    # flag is constant in one table, so joining on it selects the flagged rows of the other.
    references = (
        references.select("player_id", "name", "name_key", "team", "position")
        .unique()
        .with_columns(
            is_position_unknown=True,
            is_reference_incomplete=pl.col("team").is_null() | pl.col("position").is_null(),
        )
    )
    entries = entries.with_columns(
        is_position_unknown=pl.col("position").is_null(),
        is_reference_incomplete=True,
        candidate_id="new_id",
        is_resolved=_NEW_ID.is_not_null(),
    )
    for key in _LEAGUE_JOIN_KEYS:
        matches = _find_matches(entries, references, key)
        entries = entries.with_columns(
            candidate_id=pl.when("is_resolved").then("candidate_id").otherwise(matches["match_id"]),
            is_resolved=pl.col("is_resolved") | matches["match_count"].is_not_null(),
        )
    # If two players match one id, the one with the reference's position keeps it.
    positions = references.select("position", candidate_id="player_id", is_same_position=True)
    is_unshared = ~is_shared("candidate_id")
    return (
        entries.join(
            positions.unique(), ["candidate_id", "position"], "left", maintain_order="left"
        )
        .with_columns(pl.when(is_unshared | pl.col("is_same_position")).then("candidate_id"))
        .with_columns(_NEW_ID.fill_null(pl.when(is_unshared).then("candidate_id")))
    )


def _build_derived_id_problems(entries: pl.DataFrame, references: pl.DataFrame) -> pl.DataFrame:
    """Report derived ids in games that have league ids. A format with no ids is not a problem."""
    has_league_ids = (~pl.col("is_derived")).any().over("game_id") | pl.col("game_id").is_in(
        references["game_id"].unique().implode()
    )
    unmatched = entries.filter("is_derived", has_league_ids).sort("game_id", "file")
    label = pl.coalesce("name", pl.format("{} #{}", "team", "jersey_number"))
    message = pl.format("{} has no league id in the data, and was given {}", label, "new_id")
    return build_game_problems(
        unmatched.unique("new_id", keep="first"), "player_without_id", message
    )


def apply_id_mapping(records: Records, id_mapping: pl.DataFrame) -> Records:
    """Replace ids in `events` and `shifts`. `id_mapping` has `record`, `player_id`, `new_id`."""
    id_mapping = id_mapping.join(records.games, on="record", how="semi").unique(_ENTRY_KEY)
    if id_mapping.is_empty():
        return records
    shifts = records.shifts.with_columns(_map_ids(records.shifts, "player_id", id_mapping))
    return replace(records, events=_map_event_ids(records.events, id_mapping), shifts=shifts)


def _map_ids(table: pl.DataFrame, column: str, id_mapping: pl.DataFrame) -> pl.Series:
    mapped = table.select("record", player_id=column).join(
        id_mapping, on=_ENTRY_KEY, how="left", maintain_order="left"
    )
    return mapped["new_id"].fill_null(mapped["player_id"]).alias(column)


def _map_lineup_ids(events: pl.DataFrame, column: str, id_mapping: pl.DataFrame) -> pl.Series:
    rows = events.select("record", column).with_row_index()
    on_ice_rows = rows.explode(column).drop_nulls(column)
    lineups = (
        on_ice_rows.with_columns(_map_ids(on_ice_rows, column, id_mapping))
        .group_by("index")
        .agg(column)
    )
    return rows.drop(column).join(lineups, on="index", how="left", maintain_order="left")[column]


def _map_event_ids(events: pl.DataFrame, id_mapping: pl.DataFrame) -> pl.DataFrame:
    """Map all id columns. Rows of records absent from `id_mapping` are sliced, not copied."""
    is_affected = events["record"].is_in(id_mapping["record"].unique().implode())
    affected = events.filter(is_affected)
    affected = affected.with_columns(
        *(_map_ids(affected, column, id_mapping) for column in _EVENT_ID_COLUMNS),
        *(
            _map_lineup_ids(affected, column, id_mapping)
            for column in ("home_on_ice", "away_on_ice")
        ),
    )
    chunks, offset, affected_offset = [events.clear()], 0, 0
    for length, is_mapped in is_affected.rle().struct.unnest().rows():
        chunks.append(
            affected.slice(affected_offset, length) if is_mapped else events.slice(offset, length)
        )
        offset, affected_offset = offset + length, affected_offset + length * is_mapped
    return pl.concat(chunks)
