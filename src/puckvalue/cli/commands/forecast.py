"""`puckvalue forecast`."""

from typing import Literal

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli import display, per_game

COLUMNS = ("games_played", "horizon", "games", "forecast", "low", "high", "total")


def list_forecasts(
    source: options.PerGameSource = None,
    *,
    metric: str | None = None,
    horizon: Literal["next_game", "next_games", "rest_of_season", "next_season"] | None = None,
    games: int = 10,
    season_games: int | None = None,
    player: options.PlayerFilter = None,
    position: str | None = None,
    top: options.Top = None,
    playoffs: options.Playoffs = False,
    ice_time: options.IceTimeFile = None,
    players: options.PlayersFile = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Forecast the latest season's players, with 80% intervals.

    Parameters
    ----------
    metric
        Any per-game column, such as direct, net_per_hour or points. The default is direct.
    horizon
        The default is next_games in a table of players, and otherwise all four.
    games
        The number of games in next_games.
    season_games
        The length of the schedule. The default is the NHL's.
    position
        F, D or G. By default a table excludes goalies.
    """
    data = per_game.load_player_games(source or out, (metric,) if metric else (), ice_time, players)
    metric = data.metrics[0]
    table = pv.forecast(
        data.table,
        metric,
        games=games,
        season_games=season_games,
        playoffs=playoffs,
        projections=data.projections,
    )
    if format == "table" or player or position:
        table = per_game.filter_players(table, player, position)
    if format == "table":
        top = top or options.DEFAULT_ROW_LIMIT
        horizon = horizon or (None if player else "next_games")
    if horizon == "rest_of_season" and table.height and horizon not in table["horizon"]:
        raise pv.UsageError("The regular season is over; try --horizon next_season.")
    table = (
        (table.filter(horizon=horizon) if horizon else table)
        .sort(
            pl.col("forecast").first().over("player_id"),
            descending=True,
            nulls_last=True,
            maintain_order=True,
        )
        .filter(pl.col("player_id").rle_id() < (top or table.height))
    )
    if format == "table":
        table = table.select(*per_game.get_identifying_columns(table), *COLUMNS)
    title = f"Forecast of {metric} per game played, with 80% intervals"
    display.print_table(table, format, is_simulated=data.is_simulated, title=title)
