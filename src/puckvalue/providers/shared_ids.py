"""Detection of a `player_id` that denotes several players, as jersey numbers do."""

from itertools import combinations

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.name_matching import is_same_name, is_similar_surname, transliterate_name

MAX_JERSEY_NUMBER = 99


def require_unique_player_ids(occurrences: pl.DataFrame) -> None:
    """Raise `InputError` if an id has unrelated names, or plays for two teams at once.

    `occurrences` has `file`, `row_number`, `player_id`, `name`, `team`, `season` and `date`. A row
    with no name matters only if its id is at most `MAX_JERSEY_NUMBER`.
    """
    day = pl.col("date").to_physical().fill_null(0)
    stints = (
        occurrences.drop_nulls(["player_id", "team"])
        .group_by("player_id", "season", "team", maintain_order=True)
        .agg(
            pl.col("file", "row_number").first(),
            names=pl.col("name").drop_nulls().unique(maintain_order=True),
            first_day=day.min(),
            last_day=day.max(),
        )
    )
    is_candidate = (pl.len() > 1) | (pl.col("names").list.len().max() > 1)
    for (player_id,), group in stints.filter(is_candidate.over("player_id")).group_by(
        "player_id", maintain_order=True
    ):
        is_jersey_number = 0 <= player_id <= MAX_JERSEY_NUMBER
        labels = _find_distinct_names(group, is_jersey_number) or (
            is_jersey_number and _find_concurrent_teams(group)
        )
        if labels:
            file, row_number = group.select("file", "row_number").row(-1)
            raise InputError(
                f"{file}, row {row_number}: player id {player_id} is used for both {labels[0]} and "
                f"{labels[1]}; give each player an id that is unique in the league, or only a name"
            )


def _find_distinct_names(stints: pl.DataFrame, is_jersey_number: bool) -> tuple[str, str] | None:
    """Return two names of different players. A name may be shortened, reordered or changed."""
    entries = stints.select("team", "names").explode("names").drop_nulls().unique().sort(pl.all())
    for (left_team, left), (right_team, right) in combinations(entries.rows(), 2):
        left_words, right_words = (set(transliterate_name(name).split()) for name in (left, right))
        if is_jersey_number and left_team != right_team:
            is_one_player = left_words <= right_words or right_words <= left_words
        else:
            is_one_player = bool(left_words & right_words) or is_similar_surname(left, right)
        if not (is_one_player or is_same_name(left, right)):
            return left, right
    return None


def _find_concurrent_teams(stints: pl.DataFrame) -> tuple[str, str] | None:
    """Return two teams that use the id on overlapping dates, unless both name the player."""
    for left, right in combinations(stints.to_dicts(), 2):
        is_concurrent = left["season"] == right["season"] and (
            left["first_day"] <= right["last_day"] and right["first_day"] <= left["last_day"]
        )
        if is_concurrent and not (left["names"] and right["names"]):
            return left["team"], right["team"]
    return None
