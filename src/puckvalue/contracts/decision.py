"""The decision rule: hire, keep or release, from a normal distribution of worth minus cap hit.

    hire     if P(surplus > max(usual_surplus, 0)) >= 0.8
    release  if P(surplus < min(usual_surplus, 0)) >= 0.8

`usual_surplus` is a ridge regression of surplus on cap hit within the contract's class. It is
positive for cheap contracts and negative for expensive ones, so that neither is a signal by itself.
A `keep` is "fair" if its expected surplus is near that range, and otherwise "uncertain".
"""

import polars as pl

from puckvalue.schema.constants import HIRE, KEEP, RELEASE, TOO_LITTLE_DATA
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.stats.determinism import sum_in_order

PROBABILITY_THRESHOLD = 0.8
# A class's mean surplus and slope are shrunk toward zero with the weight of this many contracts.
PRIOR_CONTRACT_COUNT = 3
# A fair contract's expected surplus is within this fraction of its price of the usual range.
FAIR_PRICE_FRACTION = 0.25


def compute_normal_cdf(z_score: pl.Expr) -> pl.Expr:
    """Return the standard normal CDF, without the import time of `scipy.special`."""
    return (-z_score / 2**0.5).erfc() / 2


def compute_usual_surplus(
    worth_column: str, price_column: str, class_column: str, price: float | None = None
) -> pl.Expr:
    """Return the class's fitted surplus at `price`, by default each row's; goalies are apart."""
    prices = pl.col(price_column)
    surpluses = pl.col(worth_column) - prices

    def sum_peers(values: pl.Expr) -> pl.Expr:
        return sum_in_order(values.filter("has_enough_games"))

    count = pl.col("has_enough_games").sum()
    mean_price = sum_peers(prices) / count
    deviations = prices - mean_price
    slope = sum_peers(deviations * surpluses) / (
        sum_peers(deviations**2) + PRIOR_CONTRACT_COUNT * mean_price**2
    )
    mean_surplus = sum_peers(surpluses) / (count + PRIOR_CONTRACT_COUNT)
    fitted = mean_surplus + slope * ((prices if price is None else price) - mean_price)
    return fitted.over("season", IS_GOALIE, class_column).fill_nan(0).round()


def apply_decision_rule(
    table: pl.DataFrame, worth_column: str, price_column: str, class_surplus: pl.Expr
) -> pl.DataFrame:
    """Return `surplus`, `surplus_chance`, `usual_surplus`, `verdict` and `keep_kind` by row.

    `table` also has `has_enough_games` and `{worth_column}_standard_deviation`.
    """
    price = pl.col(price_column)
    table = table.with_columns(usual_surplus=class_surplus)
    surplus, usual_surplus = pl.col(worth_column) - price, pl.col("usual_surplus")
    floor, ceiling = usual_surplus.clip(upper_bound=0), usual_surplus.clip(0)

    def compute_probability_above(threshold: pl.Expr) -> pl.Expr:
        standard_deviation = pl.col(f"{worth_column}_standard_deviation")
        return compute_normal_cdf((surplus - threshold) / standard_deviation)

    verdict = (
        pl.when(~pl.col("has_enough_games"))
        .then(pl.lit(TOO_LITTLE_DATA))
        .when(compute_probability_above(ceiling) >= PROBABILITY_THRESHOLD)
        .then(pl.lit(HIRE))
        .when(1 - compute_probability_above(floor) >= PROBABILITY_THRESHOLD)
        .then(pl.lit(RELEASE))
        .otherwise(pl.lit(KEEP))
    )
    is_fair = (surplus - surplus.clip(floor, ceiling)).abs() <= FAIR_PRICE_FRACTION * price
    return table.select(
        surplus=surplus,
        surplus_chance=compute_probability_above(pl.lit(0)),
        usual_surplus=usual_surplus,
        verdict=verdict,
        keep_kind=pl.when(verdict == KEEP).then(
            pl.when(is_fair).then(pl.lit("fair")).otherwise(pl.lit("uncertain"))
        ),
    )
