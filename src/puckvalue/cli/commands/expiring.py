"""`puckvalue expiring`."""

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli import contracts, display

COLUMNS = (
    "name",
    "team",
    "position",
    "age",
    "expiry_status",
    "cap_hit",
    "market_value",
    "market_low",
    "market_high",
    "likely_term_years",
    "next_worth",
    "renewal_chance",
    "renewal_verdict",
)


def list_expiring_contracts(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    season: options.Season = None,
    team: options.Team = None,
    position: str | None = None,
    top: options.Top = None,
    format: options.Format = "table",
) -> None:
    """List the contracts that expire after the season, and whether to renew each at market value.

    Parameters
    ----------
    position
        F, D or G.
    """
    run = contracts.open_run_with_verdicts(out)
    table = display.limit_rows(
        pv.expiring(run.table("verdicts"), season, team, position), top, format
    )
    title = "Expiring contracts, evaluated at market value"
    contracts.print_contract_table(table, format, run.is_simulated, title, COLUMNS)
