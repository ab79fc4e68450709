"""`puckvalue export`."""

from pathlib import Path

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic


def export_tables(
    file: Path,
    *,
    table: tuple[str, ...] = (),
    metric: str | None = None,
    season: options.Season = None,
    overwrite: bool = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
) -> None:
    """Write a run's tables to SQLite, CSV or Excel.

    Parameters
    ----------
    file
        The file to write, ending in .sqlite, .db, .csv or .xlsx.
    table
        A table to export; repeat it for more. "matrix" is a season by game and player. By default
        a database gets the model's tree and every table, a workbook the short tables, and a CSV
        file player_seasons.
    metric
        The metric in the matrix. The default is direct.
    overwrite
        Replace the file even if it is not an unmodified earlier export.
    """
    run = pv.open_run(out)
    table_names = pv.export_run(run, file, table, metric, season, overwrite=overwrite)
    suffix = " (simulated data)" if run.is_simulated else ""
    print_diagnostic(f"Wrote {', '.join(table_names)} to {file}{suffix}.")
