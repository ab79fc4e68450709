"""The summary that `run` and `demo` print when the pipeline finishes."""

import shlex

import polars as pl

from puckvalue.cli import contracts
from puckvalue.cli.commands.rank import rank_players
from puckvalue.cli.options import FormatName, GameOptions
from puckvalue.cli.terminal import print_diagnostic, print_result
from puckvalue.storage import Run
lazy from puckvalue.contracts.queries import select_verdicts

# The number of hire verdicts, and of release verdicts, in the summary.
CONTRACTS_PER_VERDICT = 3


def print_run_summary(run: Run, output_format: FormatName) -> None:
    """Print the run's counts, problems, caveats, top skaters and extreme contracts."""
    quoted_directory, games = shlex.quote(str(run.directory)), run.table("games")
    game_noun = "simulated " * run.is_simulated + ("game" if games.height == 1 else "games")
    event_count, player_count = (
        run.scan(name).select(pl.len()).collect().item() for name in ("events", "players")
    )
    print_diagnostic(
        f"{games.height:,} {game_noun}, {event_count:,} events, {player_count:,} players."
    )
    if (problems := run.table("problems")).height:
        counts_by_kind = problems.group_by("kind").len().sort("kind").iter_rows()
        counts = ", ".join(f"{count:,} {kind}" for kind, count in counts_by_kind)
        print_diagnostic(
            f"Repaired or skipped: {counts}. See `puckvalue check --out {quoted_directory}`."
        )
    for caveat in run.settings.get("caveats", ()):
        print_diagnostic(caveat)
    has_only_playoffs = games["is_playoff"].all()
    if player_count:
        latest_season = GameOptions(playoffs=has_only_playoffs)
        rank_players(run.directory, games=latest_season, top=10, format=output_format)
    if run.has_table("verdicts"):
        # CSV and JSON output is a single table: the ranking.
        if output_format == "table":
            _print_extreme_contracts(run)
        contracts.print_match_counts(run)
    command = f"puckvalue rank{' --playoffs' * has_only_playoffs} --out {quoted_directory}"
    print_diagnostic(f"Stored in {run.directory}. See more with `{command}`.")
    if run.has_report:
        print_diagnostic(f"Open the report: {run.directory / 'report' / 'index.html'}")


def _print_extreme_contracts(run: Run) -> None:
    # An expiring contract has no remaining surplus to acquire.
    verdicts = select_verdicts(run.table("verdicts")).filter(pl.col("years_left").ne_missing(0))
    hires, releases = verdicts.filter(verdict="hire"), verdicts.filter(verdict="release")
    extremes = pl.concat([hires.head(CONTRACTS_PER_VERDICT), releases.tail(CONTRACTS_PER_VERDICT)])
    if extremes.height:
        print_result()
        contracts.print_contract_table(
            extremes,
            "table",
            run.is_simulated,
            "Best and worst contracts",
            contracts.VERDICT_COLUMNS,
        )
        contracts.print_reasons(extremes[[0, -1]].unique(maintain_order=True), "table")
