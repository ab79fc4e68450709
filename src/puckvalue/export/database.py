"""Tables as a SQLite database. ADBC inserts Arrow columns with no Python object per cell."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl
import polars.selectors as cs
lazy from adbc_driver_manager import dbapi
lazy from adbc_driver_sqlite import dbapi as sqlite_dbapi

from puckvalue.export.cells import flatten_lists
from puckvalue.progress import log_progress

# The header field that SQLite reserves for identifying the application that wrote a file.
APPLICATION_ID = b"PUCK"

# The caller deletes the file on failure and syncs it on success, so SQLite need do neither.
CONNECTION_SETTINGS = (
    "page_size = 16384",
    "journal_mode = OFF",
    "synchronous = OFF",
    "threads = 2",
    f"application_id = {int.from_bytes(APPLICATION_ID)}",
)
BATCH_ROW_COUNT = 200_000

# Join and lookup keys. A table gets an index for each key whose first column it has.
INDEX_KEYS = (
    ("game_id", "event_number"),
    ("player_id",),
    ("node_id",),
    ("parent_id",),
    ("from_id",),
    ("to_id",),
    ("starting_id",),
    ("ending_id",),
)


def delete_journals(path: Path) -> None:
    """Delete the journals of a replaced database, which SQLite would apply to its replacement."""
    for suffix in ("-journal", "-wal", "-shm"):
        Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)


def write_database(tables: Mapping[str, pl.LazyFrame], path: Path) -> None:
    """Write each of `tables`, with its indexes, to a new database at `path`."""
    try:
        with (
            sqlite_dbapi.connect(str(path), autocommit=True) as connection,
            connection.cursor() as cursor,
        ):
            for setting in CONNECTION_SETTINGS:
                cursor.execute(f"PRAGMA {setting}")
            for name, table in tables.items():
                _write_table(cursor, name, _cast_to_sqlite_types(table))
    except dbapi.Error as error:
        # A full disk or an I/O error.
        raise OSError(str(error)) from error


def _cast_to_sqlite_types(table: pl.LazyFrame) -> pl.LazyFrame:
    # SQLite has no NaN, and stores it as NULL.
    return flatten_lists(table).with_columns(
        cs.boolean().cast(pl.Int8),
        cs.float().fill_nan(None),
        (~(cs.boolean() | cs.float() | cs.integer())).cast(pl.String),
    )


def _write_table(cursor: dbapi.Cursor, name: str, table: pl.LazyFrame) -> None:
    columns = ", ".join(
        f"{_quote_identifier(column)} {_get_sql_type(dtype)}"
        for column, dtype in table.collect_schema().items()
    )
    cursor.execute(f"CREATE TABLE {_quote_identifier(name)} ({columns})")
    for batch in _iter_batches(name, table):
        cursor.adbc_ingest(name, batch, mode="append")
    for index_name, key in _get_indexes(name, table).items():
        cursor.execute(
            f"CREATE INDEX {_quote_identifier(index_name)} "
            f"ON {_quote_identifier(name)} ({', '.join(key)})"
        )


def _get_indexes(name: str, table: pl.LazyFrame) -> dict[str, list[str]]:
    """Return the key columns of each index of `table`, by index name."""
    schema = table.collect_schema()
    return {
        f"{name}_by_{key[0]}": [column for column in key if column in schema]
        for key in INDEX_KEYS
        if key[0] in schema
    }


def _iter_batches(name: str, table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    completed_count, row_count = 0, table.select(pl.len()).collect().item()
    for batch in table.collect_batches(chunk_size=BATCH_ROW_COUNT, lazy=True):
        log_progress(f"Exporting {name}", completed_count, row_count)
        yield batch
        completed_count += batch.height


def _get_sql_type(dtype: pl.DataType) -> str:
    return "INTEGER" if dtype.is_integer() else "REAL" if dtype.is_float() else "TEXT"


def _quote_identifier(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'
