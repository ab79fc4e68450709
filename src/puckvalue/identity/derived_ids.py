"""Negative ids for players who have no league id in any source.

The id is a hash of name and position, so it is the same in every run and distinguishes the two
Sebastian Ahos, a forward and a defenceman. Namesakes of one position are detected when they play
on the same day; their team and jersey number are then added to the hash input.
"""

import hashlib

import polars as pl

from puckvalue.identity.name_matching import iter_name_variants
from puckvalue.identity.names import normalize_name
from puckvalue.schema.constants import PlayerId


def derive_player_id(name: str) -> int:
    """Return a stable hash of `name`. It is negative, so it cannot collide with a league id."""
    digest = hashlib.blake2b(normalize_name(name).encode(), digest_size=4).digest()
    return -1 - int.from_bytes(digest) % (2**31 - 1)


def add_name_keys(entries: pl.DataFrame) -> pl.DataFrame:
    """Add `name_key` and `surname`: "mikeoneill" and "neill" for "Mike O'Neill"."""
    rows = [
        (name, "".join(words), words[-1])
        for name in entries["name"].drop_nulls().unique()
        if (words := normalize_name(name).split())
    ]
    keys = pl.DataFrame(
        rows, dict.fromkeys(("name", "name_key", "surname"), pl.String), orient="row"
    )
    return entries.join(keys, on="name", how="left", maintain_order="left")


def add_variant_keys(candidates: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Repeat each candidate for every matching name in `entries`, with its key as `variant_key`.

    Both tables have the columns of `add_name_keys`. A candidate with no match is dropped.
    """
    name_keys = dict(entries.select("name", "name_key").drop_nulls().unique().iter_rows())
    pairs = iter_name_variants(name_keys, candidates["name"].drop_nulls().unique())
    rows = list({(candidate, name_keys[name]) for name, candidate in pairs})
    variants = pl.DataFrame(rows, {"name": pl.String, "variant_key": pl.String}, orient="row")
    return candidates.join(variants, on="name")


def is_shared(column: str) -> pl.Expr:
    """Return whether a value of `column` ever has two teams or two jersey numbers on one `day`."""
    has_two_players = (pl.col("team").n_unique() > 1) | (
        pl.col("jersey_number").min() < pl.col("jersey_number").max()
    )
    return has_two_players.over(column, "day").any().over(column) & pl.col(column).is_not_null()


def fill_derived_ids(entries: pl.DataFrame) -> pl.DataFrame:
    """Fill the null values of `new_id`. `entries` has roster columns, name keys, `team`, `day`."""
    jersey = pl.concat_str("team", "jersey_number", separator=" ", ignore_nulls=True)
    label = pl.col("label")
    entries = (
        _unify_spellings(entries)
        .with_columns(position=_unify_positions())
        .with_columns(
            label=pl.col("name_key").fill_null(jersey) + " " + pl.col("position").fill_null("")
        )
        .with_columns(label=pl.when(is_shared("label")).then(label + " " + jersey).otherwise(label))
    )
    labels_by_id: dict[int, str] = {}
    for text in entries["label"].drop_nulls().unique().sort():
        player_id = derive_player_id(text)
        while player_id in labels_by_id:
            player_id = derive_player_id(f"{text} {player_id}")
        labels_by_id[player_id] = text
    derived_id = label.replace_strict(
        list(labels_by_id.values()), list(labels_by_id), default=None, return_dtype=PlayerId
    )
    return entries.with_columns(pl.col("new_id").fill_null(derived_id))


def _compute_mode(column: str) -> pl.Expr:
    return pl.col(column).drop_nulls().mode().min()


def _unify_spellings(entries: pl.DataFrame) -> pl.DataFrame:
    """Set `name_key` to its mode among matching names with equal `team` and `jersey_number`."""
    numbered = entries.select("team", "jersey_number", "name", "name_key").drop_nulls(
        "jersey_number"
    )
    modes = (
        add_variant_keys(numbered, numbered)
        .group_by("team", "jersey_number", name_key="variant_key")
        .agg(modal_key=_compute_mode("name_key"))
    )
    key = ["team", "jersey_number", "name_key"]
    return entries.join(
        modes, on=key, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(name_key=pl.coalesce("modal_key", "name_key"))


def _unify_positions() -> pl.Expr:
    """Return the name's modal position where it is null, or where it varies within one team."""
    position = pl.col("position")
    has_changed = (position.min() != position.max()).over("name_key", "team").any().over("name_key")
    is_one_player = position.is_null() | (has_changed & ~is_shared("name_key"))
    return (
        pl.when(is_one_player, pl.col("name_key").is_not_null())
        .then(_compute_mode("position").over("name_key"))
        .otherwise(position)
    )
