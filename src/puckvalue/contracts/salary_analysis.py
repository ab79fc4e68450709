"""The salary analysis of Sans Fuentes's thesis: each metric against cap hit, and the quantile rule.

The rule ranks a player among those of the same position and salary band. The verdict is `hire`
above their 75th percentile, `release` below their 25th, and otherwise `keep`.
"""

from collections.abc import Sequence

import polars as pl

from puckvalue.contracts.inputs import PLAYER_SEASON_KEY, select_player_seasons
from puckvalue.contracts.matching import match_salaries, require_matches
from puckvalue.contracts.profiles import add_contract_terms
from puckvalue.contracts.salary_bands import add_salary_bands
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import HIRE, KEEP, RELEASE, TOO_LITTLE_DATA
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns

TOTAL_METRICS = ("direct", "collective", "net", "points", "plus_minus")
METRICS = (
    *(name + suffix for name in TOTAL_METRICS for suffix in ("", "_per_game")),
    *(f"{name}_per_hour" for name in TOTAL_METRICS[:3]),
)
LEADER_COLUMNS = (
    "games_played",
    "goals",
    "assists",
    "plus_minus",
    "points",
    "direct",
    "direct_per_hour",
    "collective",
    "collective_per_hour",
)
HIRE_QUANTILE = 0.75
RELEASE_QUANTILE = 0.25
MIN_GROUP_SIZE = 4
# A quantile, or a rank by a rate, requires this fraction of the season's maximum `games_played`.
MIN_GAMES_FRACTION = 0.125


def paid_players(
    by_season: FrameLike, salaries: FrameLike, corrections: FrameLike | None = None
) -> pl.DataFrame:
    """Join each player season to its contract.

    Parameters
    ----------
    by_season
        The result of `player_seasons`.
    salaries
        The result of `read_salaries`.
    corrections
        Manual matches, from `read_corrections`.

    Returns
    -------
    polars.DataFrame
        The player seasons of the seasons that have salaries, with `age`, `cap_hit` and
        `cap_share`. Contract columns are null for a player without a matched contract.

    Raises
    ------
    UsageError
        If a table lacks a required column.
    InputError
        If no contract matches a player.
    """
    return join_player_contracts(by_season, match_salaries(by_season, salaries, corrections))


def join_player_contracts(by_season: FrameLike, contracts: pl.DataFrame) -> pl.DataFrame:
    """Compute `paid_players` from `contracts`, the result of `match_salaries`."""
    require_matches(contracts)
    games_played = pl.col("games_played")
    table = add_contract_terms(select_player_seasons(by_season), contracts).filter(
        pl.col("season").is_in(contracts["season"].implode())
    )
    return table.with_columns(
        (pl.col("points", "plus_minus") / games_played).name.suffix("_per_game"),
        is_regular=games_played >= MIN_GAMES_FRACTION * games_played.max().over("season"),
    )


def top_paid(
    players: FrameLike,
    metric: str = "direct",
    top: int = 10,
    positions: Sequence[str] | None = None,
) -> pl.DataFrame:
    """List each season's leaders in a metric, with their age, cap hit and box score.

    Parameters
    ----------
    players
        The result of `paid_players`.
    metric
        A numeric column. A rate ranks only players with an eighth of the maximum games played.
    top
        The number of players per season.
    positions
        The position codes to include. The default is all.

    Returns
    -------
    polars.DataFrame
        One row per `season` and `rank`.

    Raises
    ------
    UsageError
        If `players` lacks a required column or `metric` is not a numeric column.
    """
    table = require_columns(players, ["cap_hit", "is_regular"], "paid_players")
    _validate_metrics(table, [metric])
    if positions:
        table = table.filter(pl.col("position").is_in(list(positions)))
    return (
        table.filter(pl.col(metric).is_not_null(), pl.col("is_regular") | ("_per_" not in metric))
        .sort("season", metric, "player_id", descending=[False, True, False])
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("season"))
        .filter(pl.col("rank") <= top)
        .select(
            pl.col("season", "rank", "player_id", "name", "position"),
            pl.col("age").cast(pl.Int32),
            "cap_hit",
            *(name for name in dict.fromkeys((*LEADER_COLUMNS, metric)) if name in table),
        )
    )


def pay_quantiles(
    players: FrameLike, metrics: Sequence[str] | None = None, pool_seasons: bool = False
) -> pl.DataFrame:
    """Compute each player's quantile within position and salary band, and apply the quantile rule.

    Parameters
    ----------
    players
        The result of `paid_players`.
    metrics
        Numeric columns. The default is the thesis's metrics and their rates.
    pool_seasons
        Rescale each cap hit to the same fraction of the latest season's cap, and use one set of
        bands for all seasons.

    Returns
    -------
    polars.DataFrame
        One row per player, season and `metric`, with its `value`, `band_low`, `band_high`,
        `quantile`, and the verdict in `rule`.

    Raises
    ------
    UsageError
        If `players` lacks a required column or a metric is not a numeric column.
    """
    table = require_columns(players, ["cap_hit", "is_regular"], "paid_players").drop_nulls(
        "cap_hit"
    )
    metrics = metrics or [name for name in METRICS if name in table]
    _validate_metrics(table, metrics)
    peer_columns = ["position"] if pool_seasons else ["season", "position"]
    if pool_seasons:
        latest_cap = pl.col("salary_cap").sort_by("season").last()
        table = table.with_columns(
            cap_hit=pl.coalesce((pl.col("cap_share") * latest_cap).round(), "cap_hit")
        )
    bands = add_salary_bands(table.filter("is_regular"), peer_columns).select(
        *PLAYER_SEASON_KEY, "band_low", "band_high"
    )
    index_columns = [
        *PLAYER_SEASON_KEY,
        "name",
        "team",
        "position",
        "age",
        "games_played",
        "cap_hit",
        "cap_share",
    ]
    has_enough_peers = pl.col("band_low").is_not_null() & (pl.len() >= MIN_GROUP_SIZE)
    quantile = pl.when(has_enough_peers).then((pl.col("value").rank() - 0.5) / pl.len())
    return (
        # The prefix lets an index column, such as `games_played`, also be a metric.
        table.select(*index_columns, pl.col(metrics).cast(pl.Float64).name.prefix("metric:"))
        .unpivot(index=index_columns, variable_name="metric")
        .with_columns(pl.col("metric").str.strip_prefix("metric:"))
        .drop_nulls("value")
        .join(bands, on=PLAYER_SEASON_KEY, how="left", maintain_order="left")
        .with_columns(quantile=quantile.over(*peer_columns, "metric", "band_low"))
        .with_columns(rule=_classify_quantile(pl.col("quantile")))
    )


def pay_bands(quantiles: pl.DataFrame, pool_seasons: bool = False) -> pl.DataFrame:
    """Summarise the distribution of each metric within each salary band.

    Parameters
    ----------
    quantiles
        The result of `pay_quantiles`.
    pool_seasons
        Summarise all seasons together. Pass the same value as to `pay_quantiles`.

    Returns
    -------
    polars.DataFrame
        For each season, position, metric and band, the number of `players` and the percentiles
        `q10`, `q25`, `q50`, `q75` and `q90`.
    """
    group_columns = [*get_group_columns(pool_seasons), "band_low", "band_high"]
    percentiles = {
        f"q{percent}": pl.quantile("value", percent / 100, "linear")
        for percent in (10, 25, 50, 75, 90)
    }
    return (
        quantiles.drop_nulls("band_low")
        .group_by(group_columns)
        .agg(players=pl.len(), **percentiles)
        .sort(group_columns)
    )


def get_group_columns(pool_seasons: bool) -> list[str]:
    """Return the columns that identify one curve, or one set of bands."""
    return ["position", "metric"] if pool_seasons else ["season", "position", "metric"]


def _classify_quantile(quantile: pl.Expr) -> pl.Expr:
    return (
        pl.when(quantile.is_null())
        .then(pl.lit(TOO_LITTLE_DATA))
        .when(quantile > HIRE_QUANTILE)
        .then(pl.lit(HIRE))
        .when(quantile < RELEASE_QUANTILE)
        .then(pl.lit(RELEASE))
        .otherwise(pl.lit(KEEP))
    )


def _validate_metrics(table: pl.DataFrame, metrics: Sequence[str]) -> None:
    for metric in metrics:
        if metric not in table or not table[metric].dtype.is_numeric():
            available = ", ".join(name for name in METRICS if name in table)
            raise UsageError(f"There is no metric {metric!r}; choose from {available}.")
