"""The inputs of the contract models, validated and split by season."""

from dataclasses import dataclass

import polars as pl

from puckvalue.contracts.finances import Finances, resolve_rules
from puckvalue.contracts.inputs import PLAYER_SEASON_KEY, select_player_seasons
from puckvalue.contracts.market_features import add_market_features
from puckvalue.contracts.matching import require_matches
from puckvalue.contracts.profiles import build_player_profiles
from puckvalue.exceptions import UsageError
from puckvalue.player_ratings.projection import RATING_COLUMNS
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.validation import require_columns


@dataclass(frozen=True)
class ContractSeason:
    """One season that has salaries."""

    finances: Finances
    # A profile, with the market model's features, for each player, with or without a contract.
    players: pl.DataFrame
    # The `ratings` table of every season.
    ratings: pl.DataFrame


def build_contract_seasons(
    by_season: FrameLike,
    ratings: FrameLike,
    contracts: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> list[ContractSeason]:
    """Return each season in which `contracts`, the result of `match_salaries`, has a match."""
    require_matches(contracts)
    rating_table = require_columns(ratings, ["rating"], "ratings")
    if missing := [name for name in RATING_COLUMNS if name not in rating_table]:
        raise UsageError(
            f"ratings lacks {', '.join(missing)}. If an earlier version stored it, compute it "
            "again with `ratings` or `puckvalue run`."
        )
    rating_table = rating_table.cast({"season": pl.Int32, "player_id": PlayerId}).unique(
        PLAYER_SEASON_KEY, maintain_order=True
    )
    rules = resolve_rules(select_player_seasons(by_season), rules)
    profiles = build_player_profiles(by_season, rating_table, contracts, rules)
    seasons = []
    for (season,), players in profiles.group_by("season", maintain_order=True):
        finances = Finances.from_salaries(profiles, season, rules)
        players = players.with_columns(remaining_fraction=_compute_remaining_fraction(finances))
        seasons.append(
            ContractSeason(finances, add_market_features(players, finances), rating_table)
        )
    return seasons


def _compute_remaining_fraction(finances: Finances) -> pl.Expr:
    """Return the fraction of the team's schedule left; zero once any team has finished its own."""
    played = pl.col("season_games") / finances.rules.get_games_per_team(finances.season)
    return pl.when(pl.col("is_season_over") | (played.max() >= 1)).then(0.0).otherwise(1 - played)
