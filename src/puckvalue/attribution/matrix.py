"""The game-by-player matrix of one metric, in the thesis's layout."""

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns, validate_choice

_KEY = ("season", "player_id", "game_number")


def game_matrix(
    by_game: FrameLike, metric: str = "direct", season: int | None = None
) -> pl.DataFrame:
    """Pivot one regular season to a row per game number and a column per player id.

    Parameters
    ----------
    by_game : DataFrame
        The result of `player_games`.
    metric : str
        The numeric column that supplies the values.
    season : int, optional
        The year in which the season starts. The default is the latest season.

    Returns
    -------
    polars.DataFrame
        `game_number` from 1, and one column per player. A missed game is null, never zero.

    Raises
    ------
    UsageError
        If `by_game` lacks a key column, `metric`, or regular-season games of `season`.
    """
    by_game = require_columns(by_game, _KEY, "player_games")
    validate_choice("metric", metric, by_game.select(pl.selectors.numeric()).drop(_KEY).columns)
    if "is_playoff" in by_game:
        by_game = by_game.filter(~pl.col("is_playoff"))
    seasons = by_game["season"].unique().sort().to_list()
    if not seasons:
        raise UsageError("The matrix requires regular-season games, and there are none.")
    season = max(seasons) if season is None else season
    if season not in seasons:
        raise UsageError(f"Season {season} has no regular-season games; choose from {seasons}.")
    matrix = (
        by_game.filter(season=season)
        .sort("player_id")
        .pivot("player_id", index="game_number", values=metric)
    )
    numbers = pl.int_range(1, pl.col("game_number").max() + 1).cast(matrix["game_number"].dtype)
    return matrix.select(game_number=numbers).join(
        matrix, on="game_number", how="left", maintain_order="left"
    )
