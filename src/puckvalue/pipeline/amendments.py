"""Changes to a stored run that keep its games and model: salaries, scores and backtests."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from puckvalue.pipeline.executor import execute_stages
from puckvalue.pipeline.game_tables import store_games
from puckvalue.pipeline.inputs import store_rules, store_salaries
from puckvalue.pipeline.scores import label_stored_scores, store_scores
from puckvalue.pipeline.stages import STAGES
from puckvalue.storage import Run, RunWriter, amend_run, open_run
lazy from puckvalue.evaluation.evaluate import evaluate, evaluate_verdicts
lazy from puckvalue.report.site import update_report

log = logging.getLogger(__name__)


@contextmanager
def amend_scores(directory: str | Path) -> Iterator[tuple[Run, dict[str, pl.DataFrame]]]:
    """Yield the stored run and an empty dict, whose tables are committed when the block exits."""
    scores: dict[str, pl.DataFrame] = {}
    with _amend_run_and_report(directory) as writer:
        yield open_run(directory), scores
        store_scores(writer, scores)


def add_salaries_to_run(
    directory: str | Path, salaries: pl.DataFrame | None, corrections: pl.DataFrame | None = None
) -> Run:
    """Merge `salaries` and `corrections` into the run in `directory`, and value its contracts."""
    with _amend_run_and_report(directory) as writer:
        label_stored_scores(writer)
        if not writer.list_seasons("events"):
            # Format version 1 has no partitions and no rules, which the stages require.
            store_games(writer, writer.read_games())
            store_rules(writer, None)
        store_salaries(writer, salaries, corrections, add=False)
        execute_stages(writer, STAGES)
    return open_run(directory)


def evaluate_run(
    directory: str | Path, seasons: Collection[int] | None = None, odds: Path | None = None
) -> Run:
    """Add the tables of `evaluate` and, given contracts, `evaluate_verdicts` to a stored run."""
    with amend_scores(directory) as (stored_run, new_tables):
        new_tables |= evaluate(stored_run.games, seasons=seasons, odds=odds, rules=stored_run.rules)
        if stored_run.has_table("contracts"):
            log.info("Scoring the verdicts")
            by_season, ratings, contracts = map(
                stored_run.table, ("player_seasons", "ratings", "contracts")
            )
            new_tables |= evaluate_verdicts(
                stored_run.games, by_season, ratings, contracts, stored_run.rules
            )
    return open_run(directory)


@contextmanager
def _amend_run_and_report(directory: str | Path) -> Iterator[RunWriter]:
    with amend_run(directory) as writer:
        yield writer
        if writer.stored_run and writer.stored_run.has_report:
            update_report(writer)
