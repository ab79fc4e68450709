"""Totals and rates per player and season, with regular season and playoffs in separate rows."""

import polars as pl

from puckvalue.attribution.player_games import GOALIE_COUNTS, IMPACT_METRICS, SHOT_METRICS
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns
from puckvalue.stats.determinism import average_in_order, sum_in_order, sum_or_null

_COUNT_COLUMNS = ("toi_seconds", "goals", "assists", "points", "plus_minus", "action_count")
_ATTRIBUTE_COLUMNS = ("name", "position", "birth_date", "team")


def player_seasons(by_game: FrameLike) -> pl.DataFrame:
    """Aggregate a per-game table to season totals and rates.

    A rate is total impact divided by total ice time, never a sum or mean of per-game rates. Games
    in which a metric is null are excluded from its total and from both terms of its rates.

    Parameters
    ----------
    by_game : DataFrame
        The result of `player_games`, or any table with `season`, `player_id` and `game_number`.

    Returns
    -------
    polars.DataFrame
        One row per `season`, `is_playoff` and `player_id`.

    Raises
    ------
    UsageError
        If `by_game` lacks `season`, `player_id` or `game_number`.
    """
    by_game = require_columns(by_game, ("season", "player_id", "game_number"), "player_games")
    if "is_playoff" not in by_game:
        by_game = by_game.with_columns(is_playoff=False)
    key = ["season", "is_playoff", "player_id"]
    columns = [pl.col(name).drop_nulls().last() for name in _ATTRIBUTE_COLUMNS if name in by_game]
    if "team" in by_game:
        columns.append(pl.col("team").unique(maintain_order=True).str.join("/").alias("teams"))
    columns += [
        pl.len().cast(pl.Int32).alias("games_played"),
        *(
            sum_or_null(pl.col(name))
            for name in _COUNT_COLUMNS + GOALIE_COUNTS + SHOT_METRICS
            if name in by_game
        ),
        *[*_aggregate_metric(name, by_game) for name in IMPACT_METRICS if name in by_game],
    ]
    if "shots_faced" in by_game and "goals_against" in by_game:
        save_fraction = 1 - pl.sum("goals_against") / pl.sum("shots_faced")
        columns.append(save_fraction.fill_nan(None).alias("save_percentage"))
    seasons = by_game.sort(*key, "game_number").lazy().group_by(key, maintain_order=True)
    return seasons.agg(columns).collect(engine="in-memory")


def _aggregate_metric(metric: str, by_game: pl.DataFrame) -> list[pl.Expr]:
    """Return the total of `metric` and each rate whose denominator is a column of `by_game`."""

    def divide_totals(denominator: str) -> pl.Expr:
        is_complete = pl.col(metric).is_not_null() & pl.col(denominator).is_not_null()
        divisor = pl.col(denominator).filter(is_complete).sum()
        return pl.when(divisor > 0).then(sum_in_order(pl.col(metric).filter(is_complete)) / divisor)

    columns = [sum_or_null(pl.col(metric))]
    if "toi_seconds" in by_game:
        columns.append(
            (divide_totals("toi_seconds") * SECONDS_PER_HOUR).alias(f"{metric}_per_hour")
        )
    columns.append(average_in_order(pl.col(metric)).alias(f"{metric}_per_game"))
    if metric == "direct" and "action_count" in by_game:
        columns.append(divide_totals("action_count").alias("direct_per_action"))
    return columns
