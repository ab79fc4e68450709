"""The time of the SQLite export relative to another installation's, and a comparison of contents.

python benchmarks/sqlite_export.py RUN_DIRECTORY BASELINE_COMMAND...

BASELINE_COMMAND is the `puckvalue` executable of the other installation, such as version 0.1.0.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from processes import measure_command

SCHEMA_QUERY = "SELECT type, name FROM sqlite_schema ORDER BY name"


def time_export(command: list[str], run_directory: str, path: Path) -> tuple[float, float]:
    """Return the wall and CPU seconds of one export."""
    return measure_command([*command, "export", path, "--out", run_directory])[:2]


def find_differences(path: Path, baseline_path: Path) -> list[str]:
    """Return the failed checks, and the names of the tables whose rows differ."""
    with closing(sqlite3.connect(path)) as current, closing(sqlite3.connect(baseline_path)) as base:
        schema = base.execute(SCHEMA_QUERY).fetchall()
        if not set(schema) <= set(current.execute(SCHEMA_QUERY)):
            return ["schema"]
        differences = [
            text for (text,) in current.execute("PRAGMA integrity_check") if text != "ok"
        ]
        for name in (name for kind, name in schema if kind == "table"):
            # A newer version may have added columns.
            table_info = base.execute("SELECT name FROM pragma_table_info(?)", [name])
            columns = ", ".join(f"`{column}`" for (column,) in table_info)
            query = f'SELECT {columns} FROM "{name}" ORDER BY rowid'
            row_pairs = zip(current.execute(query), base.execute(query), strict=True)
            if any(row != baseline_row for row, baseline_row in row_pairs):
                differences.append(name)
        return differences


def main() -> None:
    run_directory, *baseline_command = sys.argv[1:]
    with tempfile.TemporaryDirectory() as directory:
        path, baseline_path = Path(directory, "current.db"), Path(directory, "baseline.db")
        baseline_times = time_export(baseline_command, run_directory, baseline_path)
        times = time_export([sys.executable, "-m", "puckvalue"], run_directory, path)
        for clock, seconds, baseline in zip(("wall", "CPU"), times, baseline_times, strict=True):
            print(f"{clock}: {seconds:.1f} s, baseline {baseline:.1f} s, {baseline / seconds:.1f}x")
        if differences := find_differences(path, baseline_path):
            sys.exit(f"Differences: {', '.join(differences)}")
        print("Every table of the baseline has equal rows.")


if __name__ == "__main__":
    main()
