"""`puckvalue verdicts`."""

from typing import Literal

from puckvalue.cli import options
lazy from puckvalue.cli import contracts, display
lazy from puckvalue.contracts.queries import select_verdicts
lazy from puckvalue.identity.search import find_player
lazy from puckvalue.pipeline.amendments import add_salaries_to_run

# Reasons are printed without --reasons when the table has at most this many rows.
MAX_ROWS_WITH_REASONS = 5


def list_verdicts(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    salary_options: options.SalaryOptions = options.NO_SALARIES,
    season: options.Season = None,
    team: options.Team = None,
    position: str | None = None,
    player: str | None = None,
    verdict: Literal["hire", "keep", "release", "too little data"] | None = None,
    reasons: bool = False,
    top: options.Top = None,
    format: options.Format = "table",
) -> None:
    """List whom to hire, keep or release. With --salaries, evaluate and store those contracts.

    Parameters
    ----------
    position
        F, D or G.
    player
        One player, by name or id.
    verdict
        Only contracts with this verdict. Releases are listed by ascending surplus.
    reasons
        Print each verdict's reason under the table.
    """
    salaries, corrections = salary_options.read_tables()
    if salaries is not None or corrections is not None:
        contracts.print_match_counts(add_salaries_to_run(out, salaries, corrections))
    run = contracts.open_run_with_verdicts(out)
    table = select_verdicts(run.table("verdicts"), season, team, position)
    if player is not None:
        table = table.filter(player_id=find_player(table, player))
    if verdict is not None:
        table = table.filter(verdict=verdict).sort(
            "surplus", descending=verdict != "release", maintain_order=True
        )
    table = display.limit_rows(table, top or (table.height if team else None), format)
    title = "Worth against cap hit, per remaining season"
    contracts.print_contract_table(
        table, format, run.is_simulated, title, contracts.VERDICT_COLUMNS
    )
    if reasons or table.height <= MAX_ROWS_WITH_REASONS:
        contracts.print_reasons(table, format)
