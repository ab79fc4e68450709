"""`puckvalue check`."""

from pathlib import Path

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic, print_result
lazy from puckvalue.cli.display import print_table
lazy from puckvalue.preprocessing import coverage

MAX_LISTED_PROBLEMS = 20


def check_games(
    *paths: Path,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    players: options.PlayersFile = None,
    kind: str | None = None,
    game: int | None = None,
    format: options.Format = "table",
) -> None:
    """Report what was read, repaired and skipped, and which fields the sources lack.

    Parameters
    ----------
    paths
        Play-by-play files, directories or archives. The default is the stored run.
    kind
        List every problem of this kind, such as score_mismatch.
    game
        List every problem of the game with this id.
    """
    games = pv.read_games(paths, players=players) if paths else pv.open_run(out).games
    problems = pl.concat([games.problems, coverage.find_missing_games(games)])
    filters = {
        name: value for name, value in (("kind", kind), ("game_id", game)) if value is not None
    }
    is_overview = not filters and format == "table"
    if is_overview:
        title = "Games read, and their field coverage"
        print_table(
            coverage.summarize_coverage(games), is_simulated=games.is_simulated, title=title
        )
    for message in coverage.describe_missing_fields(coverage.compute_game_coverage(games)):
        print_diagnostic(message)
    if not is_overview:
        print_table(problems.filter(True, **filters), format, is_simulated=games.is_simulated)
    elif problems.is_empty():
        print_result("\nNo problems: nothing was repaired or skipped, and no stated score differs.")
    else:
        _print_problem_overview(problems)


def _print_problem_overview(problems: pl.DataFrame) -> None:
    counts_by_kind = problems.group_by("kind").agg(
        problems=pl.len(), games=pl.col("game_id").drop_nulls().n_unique()
    )
    print_table(counts_by_kind.sort("kind"), title="\nProblems by kind")
    # Sample round-robin by kind, so that a frequent kind does not displace the others.
    index_in_kind = pl.int_range(pl.len()).over("kind")
    sample = problems.sort(index_in_kind, maintain_order=True).head(MAX_LISTED_PROBLEMS)
    omitted_count = problems.height - sample.height
    print_table(
        sample.sort("kind", "game_id").select("game_id", "kind", "message", "file"),
        title="\nProblems by game",
        caption=f"And {omitted_count:,} more: see them with --kind, --game or --format csv."
        if omitted_count
        else None,
    )
