"""`puckvalue comparables`."""

lazy import polars as pl

from puckvalue.cli import options
lazy from puckvalue.cli import contracts
lazy from puckvalue.contracts import queries
lazy from puckvalue.contracts.formatting import format_money
lazy from puckvalue.identity.search import find_player


def list_comparables(
    player: str,
    *,
    season: options.Season = None,
    top: options.Top = 10,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """List the players most similar to one player, with their contracts.

    Parameters
    ----------
    player
        A name or an id.
    """
    run = contracts.open_run_with_verdicts(out)
    verdicts = queries.select_verdicts(run.table("verdicts"), season)
    player_row = verdicts.filter(player_id=find_player(verdicts, player))
    table = queries.comparables(verdicts, player, top or 10)
    columns = ("rank", *table.columns[5:], "distance")
    if format == "table":
        table = pl.concat([player_row, table], how="diagonal")
    low, value, high = (
        format_money(player_row[name][0], contracts.get_currency(verdicts))
        for name in ("market_low", "market_value", "market_high")
    )
    title = f"Players like {player_row['name'][0]}, market value {value} ({low} to {high})"
    contracts.print_contract_table(table, format, run.is_simulated, title, columns)
