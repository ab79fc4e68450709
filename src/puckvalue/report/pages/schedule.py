"""The games page: a season's results, and the game ids that it lacks."""

import polars as pl

from puckvalue.report.tables import SeasonTables
from puckvalue.schema.constants import (
    REGULATION_PERIODS,
)
from puckvalue.schema.expressions import IS_ACTION


def build_schedule(season: SeasonTables) -> pl.DataFrame:
    """Return the games, latest first. `decision` is "OT", "2OT", "SO" or null for regulation."""
    endings = (
        season.scan_game_table("events")
        .filter(IS_ACTION)
        .group_by("game_id")
        .agg(pl.col("is_shootout").any(), overtimes=pl.max("period") - REGULATION_PERIODS)
        .collect(engine="in-memory")
    )
    overtimes, margin = pl.col("overtimes"), pl.col("home_goals") - pl.col("away_goals")
    decision = pl.coalesce(
        pl.when("is_shootout").then(pl.lit("SO")),
        pl.when(overtimes == 1).then(pl.lit("OT")),
        pl.when(overtimes > 1).then(pl.format("{}OT", overtimes)),
    )
    winner = pl.when(margin > 0).then("home_team").when(margin < 0).then("away_team")
    return (
        season.games.join(endings, on="game_id", how="left")
        .with_columns(decision=pl.when("is_complete").then(decision))
        .select(
            pl.col("game_id", "date", "is_complete", "decision"),
            pl.col("^(home|away)_(team|goals)$"),
            overtime_result=pl.format("{} won in {}", winner, "decision"),
        )
        .sort("date", "game_id", descending=True)
    )


def find_missing_games(season: SeasonTables) -> pl.DataFrame:
    """Return each range of absent ids below the highest, as `first_id`, `last_id` and `count`.

    Only the NHL's regular-season ids, such as 2018020001, are known to be consecutive.
    """
    base_id = season.year * 1_000_000 + 20_000
    game_id = pl.col("game_id")
    return (
        season.games.filter(game_id.is_between(base_id + 1, base_id + 9999), ~pl.col("is_playoff"))
        .sort("game_id")
        .select(first_id=game_id.shift(fill_value=base_id) + 1, last_id=game_id - 1)
        .with_columns(count=pl.col("last_id") - pl.col("first_id") + 1)
        .filter(pl.col("count") > 0)
    )
