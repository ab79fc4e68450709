"""The shipped market models, which `studies/fit_market_defaults.py` regenerates.

There is one for each NHL season, fitted on the contracts that began in it or earlier. A season is
priced by its own, so the summer that follows it is never in the training data.
"""

from functools import cache
from importlib.resources import files

import msgspec
import polars as pl

from puckvalue.contracts.market import MarketModel
from puckvalue.schema.expressions import IS_GOALIE, IS_SKATER
from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules

DEFAULTS_FILE = "defaults.json"
PLAYER_GROUPS = frozendict(skaters=IS_SKATER, goalies=IS_GOALIE)
# A shipped model is updated with the signings of at most this many summers.
SIGNING_LOOKBACK_YEARS = 3


class ContractDefaults(msgspec.Struct, frozen=True):
    """The fitted constants of the contract models."""

    # By season, then by key of `PLAYER_GROUPS`.
    market_models: dict[int, dict[str, MarketModel]]
    # The correlation between a player's WAR projection errors in two different seasons.
    error_correlation: float


@cache
def load_contract_defaults() -> ContractDefaults:
    """Return the constants shipped with the package."""
    content = (files(__package__) / DEFAULTS_FILE).read_bytes()
    return msgspec.json.decode(content, type=ContractDefaults)


def get_model_season(season: int, rules: LeagueRules) -> int:
    """Return the shipped model for `season`: the NHL's nearest, or else the latest."""
    seasons = load_contract_defaults().market_models
    return min(max(season, min(seasons)), max(seasons)) if _is_nhl(rules) else max(seasons)


def is_priced_from_earlier_data(season: int, rules: LeagueRules) -> bool:
    """Return False for NHL seasons that precede every shipped model, and so use a later one."""
    return not _is_nhl(rules) or get_model_season(season, rules) <= season


def get_update_seasons(season: int, rules: LeagueRules) -> range:
    """Return the earlier seasons whose following summers the shipped model has not seen."""
    first_season = season - SIGNING_LOOKBACK_YEARS
    if _is_nhl(rules):
        first_season = max(first_season, get_model_season(season, rules))
    return range(first_season, season)


def load_market_models(
    season: int, rules: LeagueRules, signings: pl.DataFrame
) -> dict[str, MarketModel]:
    """Return the shipped models for `season`, updated with the `signings` of earlier summers."""
    models = load_contract_defaults().market_models[get_model_season(season, rules)]
    earlier = signings.filter(pl.col("season").is_in(list(get_update_seasons(season, rules))))
    return {
        name: model.update(earlier.filter(PLAYER_GROUPS[name])) for name, model in models.items()
    }


def predict_prices(players: pl.DataFrame, models: dict[str, MarketModel]) -> pl.DataFrame:
    """Return `MarketModel.predict` for one season's skaters and goalies."""
    return pl.concat(
        model.predict(group)
        for name, model in models.items()
        if (group := players.filter(PLAYER_GROUPS[name])).height
    ).sort("player_id", "term_years")


def _is_nhl(rules: LeagueRules) -> bool:
    return rules.name == load_nhl_rules().name
