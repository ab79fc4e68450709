"""The contract tables that a run stores."""

import polars as pl

from puckvalue.contracts.comparables import find_nearest_contracts
from puckvalue.contracts.matching import match_salaries
from puckvalue.contracts.salary_analysis import join_player_contracts, pay_bands, pay_quantiles
from puckvalue.contracts.salary_curves import pay_curves
from puckvalue.contracts.verdicts import evaluate_contracts
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.league_rules import LeagueRules


def build_contract_tables(
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    salaries: FrameLike,
    corrections: FrameLike | None = None,
    rules: LeagueRules | None = None,
) -> dict[str, pl.DataFrame]:
    """Return every contract table, keyed by its stored name."""
    contracts = match_salaries(by_season, salaries, corrections, rules)
    valuations = evaluate_contracts(by_season, ratings, contracts, rules)
    quantiles = pay_quantiles(join_player_contracts(by_season, contracts))
    return {
        "contracts": contracts,
        **valuations,
        "comparables": find_nearest_contracts(valuations["verdicts"]),
        "pay_quantiles": quantiles,
        "pay_bands": pay_bands(quantiles),
        "pay_curves": pay_curves(quantiles),
    }
