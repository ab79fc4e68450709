"""`puckvalue matches`."""

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli import contracts, display
lazy from puckvalue.contracts.inputs import filter_season

COLUMNS = ("season", "match", "row", "name", "player", "player_id", "games_played", "candidates")


def list_matches(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    season: options.Season = None,
    all: bool = False,
    format: options.Format = "table",
) -> None:
    """List the ambiguous contracts, the players without a contract, and the inexact matches.

    Parameters
    ----------
    all
        Include the exact matches, and the contracts of players who did not play.
    """
    run = contracts.open_run_with_verdicts(out)
    contract_table = run.table("contracts")
    if season is not None:
        contract_table = filter_season(contract_table, season)
    table = pv.match_list(run.table("player_seasons"), contract_table, everything=all)
    display.print_table(
        table.select(COLUMNS) if format == "table" else table,
        format,
        is_simulated=run.is_simulated,
        title="Names in the salaries, and the players that they were matched to",
        caption="To set a match, list its name and player_id in a file for --corrections.",
    )
