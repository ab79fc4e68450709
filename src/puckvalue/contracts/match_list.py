"""The contract matches that need manual review."""

import polars as pl

from puckvalue.contracts.inputs import PLAYER_SEASON_KEY, select_player_seasons
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns

_CONTRACT_COLUMNS = ("match", "file", "row", "name", "birth_date", "cap_hit")
# In the order in which they are listed.
_REVIEW_KINDS = (
    "ambiguous",
    "unmatched",
    "no_contract",
    "similar_name",
    "birth_date_and_similar_name",
)


def match_list(
    by_season: FrameLike, contracts: FrameLike, everything: bool = False
) -> pl.DataFrame:
    """List uncertain contracts, players without a contract, and inexact matches.

    Parameters
    ----------
    by_season : DataFrame
        The result of `player_seasons`.
    contracts : DataFrame
        The result of `match_salaries`.
    everything : bool, default False
        Also list the exact matches, and the unmatched contracts that have no candidate.

    Returns
    -------
    polars.DataFrame
        The contract's columns beside the player's (`player`, `born`, `played_for`,
        `games_played`), least certain first. `match` is no_contract for a player without one.

    Raises
    ------
    UsageError
        If an argument is not a table of the expected kind.
    """
    contracts = require_columns(contracts, ["match", "candidates"], "match_salaries")
    players = (
        select_player_seasons(by_season)
        .filter(pl.col("season").is_in(contracts["season"].implode()))
        .select(
            *PLAYER_SEASON_KEY, "games_played", player="name", played_for="teams", born="birth_date"
        )
    )
    table = (
        contracts.select(*PLAYER_SEASON_KEY, *_CONTRACT_COLUMNS, "candidates")
        .join(players, on=PLAYER_SEASON_KEY, how="full", coalesce=True)
        .with_columns(pl.col("match").fill_null("no_contract"))
    )
    match = pl.col("match")
    if not everything:
        has_no_candidate = (match == "unmatched") & pl.col("candidates").is_null()
        has_birth_date_conflict = (pl.col("birth_date") != pl.col("born")).fill_null(False)
        table = table.filter(
            (match.is_in(_REVIEW_KINDS) & ~has_no_candidate) | has_birth_date_conflict
        )
    sort_key = match.replace_strict(
        _REVIEW_KINDS, range(len(_REVIEW_KINDS)), default=len(_REVIEW_KINDS)
    )
    return table.sort(
        sort_key, "season", -pl.col("games_played"), "file", "row", "player_id"
    ).select(
        "season",
        *_CONTRACT_COLUMNS,
        "player_id",
        "player",
        "born",
        "played_for",
        "games_played",
        "candidates",
    )
