"""The paths of a run's files, relative to its directory.

A table is either the file `<name>.parquet`, or a directory of that name with one partition,
`<season>.parquet`, for each season. Parquet readers accept both. A name that contains a slash is
internal.
"""

from collections.abc import Iterable
from dataclasses import fields

from puckvalue.schema.games import Games

TABLE_SUFFIX = ".parquet"
MODEL_DIRECTORY = "model"
REPORT_DIRECTORY = "report"
REPORT_INDEX_FILE = "report/index.html"
RULES_FILE = "inputs/rules.json"
GAME_TABLE_NAMES = tuple(field.name for field in fields(Games))

_PARTITION_SEPARATOR = TABLE_SUFFIX + "/"


def format_table_path(name: str, season: int | None = None) -> str:
    """Return the path of the table `name`, or of its partition for `season`."""
    return name + TABLE_SUFFIX + ("" if season is None else f"/{season:04}{TABLE_SUFFIX}")


def parse_table_path(path: str) -> tuple[str, int | None]:
    """Invert `format_table_path`."""
    name, _, season = path.removesuffix(TABLE_SUFFIX).partition(_PARTITION_SEPARATOR)
    return name, int(season) if season else None


def select_paths(paths: Iterable[str], parent: str) -> list[str]:
    """Return those of `paths` that are `parent` or are under it, sorted."""
    prefix = parent + "/"
    return sorted(path for path in paths if path == parent or path.startswith(prefix))
