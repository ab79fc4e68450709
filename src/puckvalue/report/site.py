"""Writes the report directory in parts, and keeps the stored parts whose inputs are unchanged."""

from collections.abc import Callable, Iterable
from copy import replace
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path

from puckvalue.concurrency import start_in_threads
from puckvalue.progress import track_progress
from puckvalue.report.assets import write_assets
from puckvalue.report.bundles import (
    HISTORY_YEARS,
    iter_history_bundles,
    iter_run_bundles,
    iter_season_bundles,
)
from puckvalue.report.serialization import write_data_file
from puckvalue.report.tables import RunTables, SeasonTables
from puckvalue.storage import RunWriter, amend_run
from puckvalue.storage.cache_keys import compute_code_version, compute_key
from puckvalue.storage.layout import REPORT_DIRECTORY, REPORT_INDEX_FILE
from puckvalue.storage.manifest import Task

DETAILED_SEASON_COUNT = 3
DATA_DIRECTORY = "data"
PROGRESS_MESSAGE = "Writing the report"
# The subpackages whose code can change a page.
CODE_PACKAGES = (
    "report",
    "attribution",
    "forecasting",
    "player_ratings",
    "contracts",
    "teams",
    "splits",
)


@dataclass(frozen=True)
class _Part:
    """Files that `write` derives from the rows of the start years `years`; None means all rows."""

    name: str
    years: tuple[int | None, ...]
    write: Callable[[RunTables, Path], list[Path]]


def write_report(out: str | Path, *, all_seasons: bool = False) -> Path:
    """Write or replace the HTML report of a stored run.

    Parameters
    ----------
    out : str or Path
        The run's directory.
    all_seasons : bool
        Whether to include plays and per-game charts for every season, not only the latest three.

    Returns
    -------
    Path
        The report's `index.html`.

    Raises
    ------
    StorageError
        If `out` contains no valid run, or cannot be written.
    """
    with amend_run(out) as writer:
        writer.settings["report_all_seasons"] = all_seasons
        # Report files have no fingerprint, so an edited one is restored only by rewriting it.
        writer.remove_tasks(REPORT_DIRECTORY)
        update_report(writer)
    return writer.output_directory / REPORT_INDEX_FILE


def update_report(writer: RunWriter) -> None:
    """Stage the parts of the report that read a table whose rows have changed."""
    # The rules are in no cache key: the parts that use them also read tables derived from them.
    run = RunTables(writer, writer.load_rules() if writer.has_table("results") else None)
    has_all_seasons = writer.settings.get("report_all_seasons")
    parts = _list_parts(run, None if has_all_seasons else DETAILED_SEASON_COUNT)
    version = compute_code_version(*CODE_PACKAGES), run.labels, run.is_simulated
    digest_table = cache(writer.digest_table)
    directory = writer.directory / REPORT_DIRECTORY

    def compute_part_key(part: _Part, names: Iterable[str]) -> str:
        digests = [digest_table(name, year) for name in names for year in part.years]
        return compute_key(version, digests)

    def is_part_current(part: _Part) -> bool:
        task = writer.tasks.get(part.name)
        return bool(task and writer.is_task_current(part.name, compute_part_key(part, task.inputs)))

    def write_part(part: _Part) -> Task:
        # The copy has none of the cached properties, which would hide what the part reads.
        tables = replace(run)
        paths = part.write(tables, directory)
        file_names = tuple(path.relative_to(writer.directory).as_posix() for path in paths)
        table_names = tuple(sorted(tables.accessed_names))
        return Task(compute_part_key(part, table_names), file_names, table_names)

    current_names = [part.name for part in parts if is_part_current(part)]
    writer.remove_tasks(REPORT_DIRECTORY, current_names)
    if not current_names:
        # Format version 1 stored the files without a task.
        writer.remove_path(REPORT_DIRECTORY)
    (directory / DATA_DIRECTORY).mkdir(parents=True, exist_ok=True)
    stale_parts = [part for part in parts if part.name not in current_names]
    # A finished part holds no memory, so every part is queued at once.
    with start_in_threads(write_part, stale_parts, len(parts)) as tasks:
        for part, task in zip(track_progress(PROGRESS_MESSAGE, stale_parts), tasks, strict=True):
            writer.tasks[part.name] = task


def _list_parts(run: RunTables, detailed_season_count: int | None) -> list[_Part]:
    """Return the parts, with the slowest first so that the workers finish together."""
    seasons = run.list_seasons()[::-1]
    detailed_years = list(dict.fromkeys(season.year for season in seasons))[:detailed_season_count]
    name = f"{REPORT_DIRECTORY}/run/{len(detailed_years)}"
    parts = [_Part(name, (None,), partial(_write_run_files, detailed_years))]
    for season in seasons:
        is_detailed = season.year in detailed_years
        parts.append(
            _Part(
                f"{REPORT_DIRECTORY}/{season.key}" + "/detailed" * is_detailed,
                tuple(range(season.year - HISTORY_YEARS, season.year + 1)),
                partial(_write_season, season.year, season.is_playoff, is_detailed),
            )
        )
    return parts


def _write_season(
    year: int, is_playoff: bool, is_detailed: bool, run: RunTables, directory: Path
) -> list[Path]:
    season = SeasonTables(run, year, is_playoff)
    files = chain(
        iter_season_bundles(season, is_detailed), iter_history_bundles(season, is_detailed)
    )
    return [*write_data_file(directory / DATA_DIRECTORY, file, f"{season.key}-") for file in files]


def _write_run_files(detailed_years: list[int], run: RunTables, directory: Path) -> list[Path]:
    paths = [*write_data_file(directory / DATA_DIRECTORY, file) for file in iter_run_bundles(run)]
    return paths + write_assets(directory, run, detailed_years)
