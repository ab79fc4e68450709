"""`puckvalue targets`."""

from datetime import date
from typing import Literal

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli import contracts, display
lazy from puckvalue.contracts.formatting import format_money
lazy from puckvalue.io.salaries.money import parse_dollars


def list_targets(
    position: str,
    budget: str,
    *,
    for_team: str | None = None,
    route: Literal["free_agent", "offer_sheet", "rental", "trade", "entry_level"] | None = None,
    handedness: str | None = None,
    include_no_move: options.Flag = False,
    as_of: date | None = None,
    season: options.Season = None,
    top: options.Top = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """List the best players to acquire at a position, within a budget.

    Parameters
    ----------
    position
        F, D or G.
    budget
        The maximum price per season, as 4.5M or 4500000.
    for_team
        The acquiring team, whose players are excluded.
    route
        Only this acquisition route. By default, unexpired entry-level contracts are excluded.
    handedness
        L or R.
    include_no_move
        Also list contracts with a no-move clause.
    as_of
        The date, as YYYY-MM-DD. The default is after the run's last game.
    """
    run, budget_dollars = contracts.open_run_with_verdicts(out), parse_dollars(budget)
    table = pv.targets(
        pv.compute_run_verdicts(run, as_of),
        position,
        budget_dollars,
        season=season,
        for_team=for_team,
        route=route,
        handedness=handedness,
        include_no_move=include_no_move,
    )
    table = display.limit_rows(table, top, format)
    title = f"Targets up to {format_money(budget_dollars, contracts.get_currency(table))}"
    contracts.print_contract_table(table, format, run.is_simulated, title, table.columns[2:-1])
