"""The result of a shootout whose attempts the source does not record."""

import polars as pl

from puckvalue.schema.constants import SIDES
from puckvalue.schema.games import PWHL_SOURCE


def add_shootout_goals(games: pl.DataFrame) -> pl.DataFrame:
    """Use the stated score of a PWHL game that ends tied, if it has exactly one more goal."""
    home, away = (pl.col(f"stated_{side}_goals") - pl.col(f"{side}_goals") for side in SIDES)
    is_shootout_win = (
        (pl.col("source") == PWHL_SOURCE)
        & pl.col("is_complete")
        & (pl.col("home_goals") == pl.col("away_goals"))
        & (home + away == 1)
        & (home * away == 0)
    )
    return games.with_columns(
        pl.when(is_shootout_win).then(f"stated_{name}").otherwise(name).alias(name)
        for name in ("home_goals", "away_goals")
    )
