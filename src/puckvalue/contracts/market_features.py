"""The market model's inputs, in units that do not depend on the league's size or currency."""

import polars as pl

from puckvalue.contracts.finances import Finances
from puckvalue.schema.expressions import IS_SKATER
from puckvalue.stats.arrays import FloatArray

# A roster spot's mean pay above the minimum, in pay units. A unit is about 1% of an NHL cap.
PAY_UNITS_PER_ROSTER_SPOT = 3.5
# An unknown age counts as this one, at which the age features are all zero.
PRIME_AGE = 27
YOUNG_AGE = 25
VETERAN_AGE = 32
# Contracts signed from this age count against the cap even after retirement, so they are short.
RETIREMENT_RISK_AGE = 34.6

_AGE = pl.col("age").fill_null(PRIME_AGE)
_PREVIOUS_PAY = ((pl.col("cap_hit") - pl.col("minimum_salary")) / pl.col("pay_unit")).fill_null(0)
_TEAM_KEY = ("season", "team")

FEATURES = frozendict(
    is_defence=pl.col("position") == "D",
    points=IS_SKATER * pl.col("points_per_game"),
    last_points=IS_SKATER * pl.col("last_points_per_game"),
    previous_points=IS_SKATER * pl.col("previous_points_per_game"),
    goals=IS_SKATER * pl.col("goals_per_game"),
    expected_goals=IS_SKATER * pl.col("expected_goals_per_game"),
    minutes=IS_SKATER * pl.col("minutes_per_game"),
    last_minutes=IS_SKATER * pl.col("last_minutes_per_game"),
    games=pl.col("games_share"),
    last_games=pl.col("last_games_share"),
    rating=pl.col("level"),
    war=pl.col("war") / pl.col("season_games"),
    team_plus_minus=(pl.sum("plus_minus") / pl.sum("games_played")).over(_TEAM_KEY),
    was_traded=pl.col("teams").str.contains("/"),
    is_restricted=pl.col("next_class") == "restricted",
    is_entry_level=pl.col("contract_class") == "entry_level",
    previous_pay=_PREVIOUS_PAY,
    previous_pay_root=(_PREVIOUS_PAY.clip(0) + 1).sqrt(),
    previous_pay_by_age=(_PREVIOUS_PAY.clip(0) + 1).sqrt() * (_AGE - PRIME_AGE).clip(0),
    previous_term=pl.col("length_years").clip(1, 6),
    youth=(YOUNG_AGE - _AGE).clip(0),
    years_past_prime=(_AGE - PRIME_AGE).clip(0),
    veteran_years=(_AGE - VETERAN_AGE).clip(0),
    has_retirement_risk=_AGE > RETIREMENT_RISK_AGE,
)


def add_market_features(players: pl.DataFrame, finances: Finances) -> pl.DataFrame:
    """Add next season's salary limits, `pay_unit` and the array `features` to one season's rows."""
    spot_pay = finances.get_discretionary_payroll(1) / finances.roster_size
    return players.with_columns(
        minimum_salary=pl.lit(finances.get_minimum_salary(1), pl.Float64),
        maximum_salary=pl.lit(finances.get_maximum_salary(1), pl.Float64),
        pay_unit=pl.lit(spot_pay / PAY_UNITS_PER_ROSTER_SPOT, pl.Float64),
        max_term_years=finances.max_term_years,
    ).with_columns(
        features=pl.concat_arr(
            feature.cast(pl.Float64).fill_null(float("nan")) for feature in FEATURES.values()
        )
    )


def select_features(matrix: FloatArray, *names: str) -> FloatArray:
    """Return the columns `names` of a matrix whose columns are `FEATURES`."""
    return matrix[:, [list(FEATURES).index(name) for name in names]]
