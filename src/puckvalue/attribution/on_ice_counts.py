"""The standard on-ice counts, for and against, and the percentages and rates made from them.

    CF% = 100 * CF / (CF + CA)        CF per 60 = CF / hours on the ice

`cf` and `ca` are shot attempts (Corsi), `xgf` and `xga` expected goals, and `gf` and `ga` goals.
"""

import polars as pl

from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.stats.determinism import sum_or_null

# "other" is 4v4, 3v3, and even strength with an empty net.
ON_ICE_STRENGTHS = ("5v5", "power_play", "penalty_kill", "other")
# The column names, for and against, of each of `SeasonData.outcomes`.
COUNT_PAIRS = frozendict(attempts=("cf", "ca"), expected_goals=("xgf", "xga"), goals=("gf", "ga"))
COUNT_COLUMNS = tuple(name for pair in COUNT_PAIRS.values() for name in pair)
PERCENTAGE_COLUMNS = tuple(f"{name}_percentage" for name, _ in COUNT_PAIRS.values())
RATE_COLUMNS = tuple(f"{name}_per_60" for name in COUNT_COLUMNS)
AGAINST_RATE_COLUMNS = tuple(f"{name}_per_60" for _, name in COUNT_PAIRS.values())
ON_ICE_METRICS = ("on_ice_seconds", *COUNT_COLUMNS, *PERCENTAGE_COLUMNS, *RATE_COLUMNS)


def sum_on_ice_counts(rows: pl.DataFrame, *key: str) -> pl.DataFrame:
    """Return `ON_ICE_METRICS` by `key`, from rows of `game_on_ice` or `game_units`.

    A percentage or rate whose denominator is zero is null.
    """
    totals = (
        rows.lazy()
        .with_columns(pl.col(pl.Float32).cast(pl.Float64), pl.col(pl.Int16).cast(pl.Int32))
        .group_by(key)
        .agg(sum_or_null(pl.col(name)) for name in ("on_ice_seconds", *COUNT_COLUMNS))
    )
    percentages = (
        divide_or_null(100 * pl.col(own), pl.col(own) + pl.col(opposing)).alias(name)
        for name, (own, opposing) in zip(PERCENTAGE_COLUMNS, COUNT_PAIRS.values(), strict=True)
    )
    rates = (compute_rate_per_60(name, "on_ice_seconds") for name in COUNT_COLUMNS)
    return totals.with_columns(*percentages, *rates).sort(key).collect(engine="in-memory")


def compute_rate_per_60(column: str, seconds_column: str) -> pl.Expr:
    hours = pl.col(seconds_column) / SECONDS_PER_HOUR
    return divide_or_null(pl.col(column), hours).alias(f"{column}_per_60")


def divide_or_null(numerator: pl.Expr, denominator: pl.Expr) -> pl.Expr:
    return pl.when(denominator > 0).then(numerator / denominator)
