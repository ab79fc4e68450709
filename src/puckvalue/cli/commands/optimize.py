"""`puckvalue optimize`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli import contracts, display
lazy from puckvalue.contracts.formatting import format_money
lazy from puckvalue.io.salaries.money import parse_dollars
lazy from puckvalue.schema.seasons import format_season

COLUMNS = ("name", "team", "position", "age", "route", "cap_hit", "minutes", "war")
DEFAULT_ALTERNATIVE_COUNT = 3


def show_best_roster(
    team: str,
    *,
    salary_cap: str | None = None,
    lock: options.PlayerList = (),
    exclude: options.PlayerList = (),
    alternatives: int | None = None,
    season: options.Season = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Select next season's roster with the most wins under the cap, free agents included.

    Parameters
    ----------
    team
        The team code, such as TOR.
    salary_cap
        The budget, as 78M. The default is next season's cap.
    lock
        Players who must be on the roster, by name or id.
    exclude
        Players who must not be. An excluded contract counts as traded away.
    alternatives
        How many next-best rosters to add. The default is 3 for text, and none for CSV and JSON.
    """
    run = contracts.open_run_with_verdicts(out)
    if alternatives is None:
        alternatives = DEFAULT_ALTERNATIVE_COUNT if format == "table" else 0
    budget = None if salary_cap is None else parse_dollars(salary_cap)
    rosters = pv.optimize_roster(
        run, team, budget, lock, exclude, alternative_count=alternatives, season=season
    )
    if format != "table":
        return display.print_table(rosters, format, is_simulated=run.is_simulated)
    currency = contracts.get_currency(run.table("verdicts"))

    def describe_totals(players: pl.DataFrame) -> str:
        war, payroll = players.select("war", "cap_hit").sum().row(0)
        return f"{war:.2f} WAR for {format_money(payroll, currency)}"

    def list_difference(left: pl.DataFrame, right: pl.DataFrame) -> str:
        players = left.join(right, on="player_id", how="anti", maintain_order="left")
        return ", ".join(players.select(pl.coalesce("name", "player_id")).to_series())

    best, *others = rosters.partition_by("alternative")
    title = f"{team.upper()} in {format_season(best['season'][0] + 1)}: {describe_totals(best)}"
    table = best.drop("season").with_columns(display.TOI_MINUTES)
    contracts.print_contract_table(
        table, format, run.is_simulated, title, COLUMNS, currency=currency
    )
    for other in others:
        print_result(
            f"Or {list_difference(other, best)} in place of {list_difference(best, other)}: "
            f"{describe_totals(other)}."
        )
