"""Off-season signings, each joined to the player's profile in the preceding season."""

import polars as pl

from puckvalue.contracts.inputs import PLAYER_SEASON_KEY
from puckvalue.contracts.matching import match_salaries
from puckvalue.contracts.profiles import YEARS_LEFT


def find_signings(players: pl.DataFrame, contracts: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `players` that precede a new contract, excluding entry-level ones.

    Adds `new_cap_hit` and `new_term_years`. The next season's contracts are matched again,
    against this season's players, to include a player who signed but never played again.
    """
    next_season_players = players.select(
        pl.col("season") + 1, "player_id", "name", "position", "birth_date", "teams"
    ).with_columns(games_played=None)
    next_contracts = contracts.filter(
        pl.col("season").is_in(next_season_players["season"].implode()),
        pl.col("match") != "excluded",
    )
    if next_contracts.height:
        next_contracts = match_salaries(next_season_players, next_contracts)
    next_terms = next_contracts.drop_nulls(["player_id", "cap_hit"]).select(
        pl.col("season") - 1,
        "player_id",
        new_cap_hit="cap_hit",
        new_term_years=pl.coalesce("length_years", YEARS_LEFT + 1),
        new_contract_type="contract_type",
        is_first_season=pl.col("length_years") - 1 == YEARS_LEFT,
    )
    is_new_contract = pl.coalesce(
        "is_first_season", pl.col("years_left") == 0, pl.col("new_cap_hit") != pl.col("cap_hit")
    )
    return players.join(next_terms, on=PLAYER_SEASON_KEY, maintain_order="left").filter(
        is_new_contract, pl.col("new_contract_type").ne_missing("entry_level")
    )
