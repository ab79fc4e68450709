"""`export_run`: table selection, and dispatch on the output file's suffix."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import polars as pl

from puckvalue.action_values.published.companion import get_or_fit_published_model
from puckvalue.attribution.matrix import game_matrix
from puckvalue.exceptions import StorageError, UsageError
from puckvalue.export.cells import escape_formulas, flatten_lists, remove_directories
from puckvalue.export.database import delete_journals, write_database
from puckvalue.export.workbook import write_workbook
from puckvalue.io.output_file import OVERWRITE_REMEDY, write_output_file
from puckvalue.schema.validation import validate_choice
from puckvalue.storage.run import Run, mark_simulated

type LazyTables = Mapping[str, pl.LazyFrame]
type Writer = Callable[[LazyTables, Path], None]

MATRIX_TABLE = "matrix"
TREE_TABLES = ("nodes", "edges", "node_information", "rewards", "values")
# A table that has all the columns of one of these keys is too fine-grained to browse in a
# spreadsheet, so a workbook includes it only on request.
DETAIL_KEYS = (
    {"event_number"},
    {"game_id", "player_id"},
    {"game_id", "period"},
    {"game_id", "skater_1"},
    {"game_number", "player_id"},
    {"player_id", "comparable_id"},
    {"player_id", "quantile"},
)


def write_csv(tables: LazyTables, path: Path) -> None:
    (table,) = tables.values()
    escape_formulas(flatten_lists(table.collect())).write_csv(path)


WRITERS: dict[str, Writer] = {
    ".sqlite": write_database,
    ".db": write_database,
    ".csv": write_csv,
    ".xlsx": write_workbook,
}


def export_run(
    run: Run,
    path: str | Path,
    tables: Sequence[str] = (),
    metric: str | None = None,
    season: int | None = None,
    *,
    overwrite: bool = False,
) -> list[str]:
    """Write tables of a run to a SQLite, CSV or Excel file, replacing it atomically.

    Parameters
    ----------
    run : Run
        A stored run.
    path : str or Path
        Output file, ending in .sqlite, .db, .csv or .xlsx.
    tables : sequence of str
        Names of stored tables, of the published model's tree tables, or "matrix" (one season of
        `metric` by game and player). By default a database gets the tree tables and every stored
        table, a workbook the summary tables, and a CSV file `player_seasons`.
    metric : str, optional
        The values of the matrix. The default is "direct".
    season : int, optional
        Start year of a season. Filters every table that has a `season` or `game_id` column.
    overwrite : bool
        Replace `path` even if it is not an unmodified earlier export.

    Returns
    -------
    list of str
        The names of the exported tables.

    Raises
    ------
    UsageError
        If an argument is invalid, or the tables do not fit the format.
    StorageError
        If `path` cannot be written, or replacing it requires `overwrite`.
    """
    path = Path(path).expanduser()
    validate_choice("The suffix of path", path.suffix.lower(), WRITERS)
    writer = WRITERS[path.suffix.lower()]
    names = list(dict.fromkeys(tables)) or _get_default_tables(run, writer)
    if writer is write_csv and len(names) > 1:
        raise UsageError(
            f"A CSV file holds one table; got {len(names)}. Export to .xlsx or .sqlite instead."
        )
    input_paths = _get_input_paths(run)
    # An unmodified export may since have become an input of the run.
    if not overwrite and path.exists() and path.name in {Path(file).name for file in input_paths}:
        raise StorageError(f"{path} has the name of an input file of the run: {OVERWRITE_REMEDY}")
    with write_output_file(path, "tables", overwrite) as staged_path:
        loaded_tables = _load_tables(run, names, metric, season)
        if writer is write_workbook:
            loaded_tables = {
                name: remove_directories(table, input_paths)
                for name, table in loaded_tables.items()
            }
        writer(loaded_tables, staged_path)
    if writer is write_database:
        delete_journals(path)
    return names


def _get_input_paths(run: Run) -> set[str]:
    names = filter(run.has_table, ("inputs/files", "contracts", "problems"))
    tables = (run.scan(name).select("file").drop_nulls().unique().collect() for name in names)
    return {*table["file"] for table in tables}


def _is_detail_table(table: pl.LazyFrame) -> bool:
    columns = set(table.collect_schema())
    # Combinations of players that no position restricts grow with the square of the roster.
    has_all_combinations = "player_ids" in columns and "position" not in columns
    return has_all_combinations or any(key <= columns for key in DETAIL_KEYS)


def _get_default_tables(run: Run, writer: Writer) -> list[str]:
    if writer is write_csv:
        return ["player_seasons"]
    if writer is write_database:
        return [*TREE_TABLES, *run.table_names]
    names = [name for name in run.table_names if not _is_detail_table(run.scan(name))]
    return sorted(names, key=lambda name: name != "player_seasons")


def _load_tables(run: Run, names: list[str], metric: str | None, season: int | None) -> LazyTables:
    for name in names:
        validate_choice("table", name, [*run.table_names, MATRIX_TABLE, *TREE_TABLES])
    if metric is not None and MATRIX_TABLE not in names:
        raise UsageError(f"metric applies only to the table {MATRIX_TABLE!r}: add it to tables.")
    tables = {name: run.scan(name) for name in names if run.has_table(name)}
    if MATRIX_TABLE in names:
        tables[MATRIX_TABLE] = game_matrix(
            run.table("player_games"), metric or "direct", season
        ).lazy()
    if any(name in TREE_TABLES for name in names):
        games_without_lineups = run.read_games_without_lineups()
        model = get_or_fit_published_model(run.model, lambda: games_without_lineups)
        tree_tables = model.tree_tables(games_without_lineups)
        tables |= {name: table.lazy() for name, table in tree_tables.items()}
    if season is not None:
        games = run.table("games")
        validate_choice("season", season, games["season"].unique().sort().to_list())
        game_ids = games.filter(season=season)["game_id"]
        tables = {name: _filter_season(table, season, game_ids) for name, table in tables.items()}
    return {name: mark_simulated(tables[name], run.is_simulated) for name in names}


def _filter_season(table: pl.LazyFrame, season: int, game_ids: pl.Series) -> pl.LazyFrame:
    schema = table.collect_schema()
    if "season" in schema:
        return table.filter(season=season)
    if "game_id" in schema:
        return table.filter(pl.col("game_id").is_in(game_ids.implode()))
    return table
