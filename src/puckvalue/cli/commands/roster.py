"""`puckvalue roster`."""

from datetime import date

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli import contracts
lazy from puckvalue.contracts.formatting import format_money


def list_roster(
    team: str,
    *,
    as_of: date | None = None,
    season: options.Season = None,
    reasons: bool = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """List a team's contracts with their verdicts, and its cap space by season.

    Parameters
    ----------
    team
        The team code, such as TOR.
    as_of
        The date, as YYYY-MM-DD. The default is after the run's last game.
    reasons
        Print each verdict's reason under the table.
    """
    run = contracts.open_run_with_verdicts(out)
    verdicts = pv.compute_run_verdicts(run, as_of)
    table = pv.roster(verdicts, team, season)
    currency = contracts.get_currency(table)
    total_cap_hit, total_worth = (
        format_money(total, currency) for total in table.select("cap_hit", "worth").sum().row(0)
    )
    title = f"{table['team'][0]}: cap hits of {total_cap_hit}, worth {total_worth}"
    columns = [name for name in contracts.VERDICT_COLUMNS if name != "team"]
    contracts.print_contract_table(table, format, run.is_simulated, title, columns)
    if format == "table":
        cap_space = pv.compute_cap_space(verdicts, team, season, run.rules)
        print_result()
        contracts.print_contract_table(
            cap_space,
            format,
            run.is_simulated,
            "Commitments to the players above, up to a full roster",
            cap_space.columns,
            currency=currency,
        )
    if reasons:
        contracts.print_reasons(table, format)
