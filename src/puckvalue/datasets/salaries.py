"""Simulated contracts. Cap hits depend on reputation and age at signing, not on true skill."""

import numpy as np
import polars as pl

from puckvalue.datasets.names import generate_team_codes
from puckvalue.datasets.players import build_player_table, compute_ages, compute_reputation

INITIAL_SALARY_CAP = 80_000_000
CAP_GROWTH_FACTOR = 1.02
# The cap stops growing, so that salaries stay plausible in a simulation of many decades.
MAX_CAP_GROWTH_SEASONS = 20
MIN_CAP_FRACTION = 0.0085
MAX_CAP_FRACTION = 0.16
FREE_AGENCY_AGE = 27
ENTRY_LEVEL_YEARS = 3


def compute_salary_cap(season_index: int) -> float:
    growth = CAP_GROWTH_FACTOR ** min(season_index, MAX_CAP_GROWTH_SEASONS)
    return round(INITIAL_SALARY_CAP * growth, -5)


def sign_contracts(
    players: np.ndarray, season: int, salary_cap: float, rng: np.random.Generator
) -> np.ndarray:
    """Return `players`, with a new contract for each player who has none for `season`."""
    ages, reputation = compute_ages(players, season), compute_reputation(players, season)
    is_new = players["expiry_year"] == 0
    is_entry_level = is_new & (ages < 23.5)
    mean_years = 2.8 + 6 * reputation - 0.3 * (ages - 29).clip(0)
    years = np.rint(mean_years + rng.normal(0, 1.2, ages.shape)).clip(1, 8)
    years = np.where(is_entry_level, ENTRY_LEVEL_YEARS, years).astype(int)
    # In the first season only, players have already served part of their contracts.
    elapsed = (rng.random(ages.shape) * np.minimum(years, ages - 18)).astype(int) * is_new.all()
    signing_age = ages.astype(int) - elapsed

    cap_fraction = (
        (MIN_CAP_FRACTION + 0.028 * np.logaddexp(0, 7 * reputation) ** 1.1)
        * np.interp(signing_age, [22, FREE_AGENCY_AGE, 31, 37], [0.7, 1.0, 1.0, 0.7])
        * rng.lognormal(0, 0.18, ages.shape)
    ).clip(MIN_CAP_FRACTION, np.where(is_entry_level, 0.0115, MAX_CAP_FRACTION))

    signed = players.copy()
    signed["cap_hit"] = np.round(salary_cap * cap_fraction, -3)
    signed["is_entry_level"], signed["signing_age"] = is_entry_level, signing_age
    signed["length_years"], signed["expiry_year"] = years, season - elapsed + years
    return np.where(players["expiry_year"] <= season, signed, players)


def build_salary_table(players: np.ndarray, season: int, salary_cap: float) -> pl.DataFrame:
    contracts = players.ravel()
    expiry_age = contracts["signing_age"] + contracts["length_years"]
    return build_player_table(players).select(
        pl.lit(season, pl.Int32).alias("season"),
        "player_id",
        "name",
        pl.Series("team", np.repeat(generate_team_codes(len(players)), players.shape[1])),
        "position",
        "birth_date",
        cap_hit=contracts["cap_hit"],
        salary_cap=pl.lit(salary_cap, pl.Float64),
        contract_type=pl.Series(np.where(contracts["is_entry_level"], "entry_level", "standard")),
        expiry_status=pl.Series(np.where(expiry_age >= FREE_AGENCY_AGE, "UFA", "RFA")),
        length_years=contracts["length_years"],
        expiry_year=contracts["expiry_year"],
        signing_age=contracts["signing_age"],
    )
