"""`puckvalue slump`."""

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli import display, per_game
lazy from puckvalue.forecasting.streaks import STREAK_SIGNIFICANCE_LEVEL

COLUMNS = ("last_game_number", "actual", "forecast", "low", "high", "percentile", "verdict")


def list_slumps(
    source: options.PerGameSource = None,
    *,
    metric: str | None = None,
    games: int = 10,
    player: options.PlayerFilter = None,
    position: str | None = None,
    hot: options.Flag = False,
    league: options.Flag = False,
    top: options.Top = None,
    playoffs: options.Playoffs = False,
    ice_time: options.IceTimeFile = None,
    players: options.PlayersFile = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Detect slumps: compare players' last games with the forecast made before them.

    Parameters
    ----------
    metric
        Any per-game column. The default is direct.
    games
        The number of games in a streak.
    position
        F, D or G. By default a table excludes goalies.
    hot
        List the highest percentiles first, instead of the lowest.
    league
        Test whether streaks persist across the league instead.
    """
    data = per_game.load_player_games(source or out, (metric,) if metric else (), ice_time, players)
    metric = data.metrics[0]
    if league:
        table = pv.streak_persistence(data.table, metric, games=games, playoffs=playoffs)
        title = f"The fraction of a {games}-game streak in {metric} that persists in the next game"
        return display.print_table(table, format, is_simulated=data.is_simulated, title=title)
    table = pv.slumps(data.table, metric, games=games, playoffs=playoffs)
    if format == "table" or player or position:
        table = per_game.filter_players(table, player, position)
    caption = (
        f"Slumps: {(table['verdict'] == 'slump').sum()}. Hot: {(table['verdict'] == 'hot').sum()}. "
        f"Expected from noise alone: {STREAK_SIGNIFICANCE_LEVEL * table.height:.0f} of each in "
        f"{table.height} players."
    )
    if table.is_empty():
        caption = f"No player has enough games for a streak of {games}: reduce --games."
    table = table.sort("percentile", descending=hot, nulls_last=True, maintain_order=True)
    if format == "table":
        table = table.select(*per_game.get_identifying_columns(table), *COLUMNS)
        top = top or options.DEFAULT_ROW_LIMIT
    display.print_table(
        table.head(top or table.height),
        format,
        is_simulated=data.is_simulated,
        title=f"Mean {metric} in the last {games} games, against the forecast made before them",
        caption=None if player else caption,
        number_formats={"percentile": ".1%"},
    )
