"""Play-by-play in a frame, Parquet file or worksheet, converted to `Records`."""

from collections.abc import Iterator

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io.tables import FrameTable, Table, is_binary_table, read_table
from puckvalue.providers.provider import TableProvider
from puckvalue.providers.registry import find_table_provider, may_contain_header
from puckvalue.schema.games import GAMES_PER_BATCH
from puckvalue.schema.records import Records

UNKNOWN_FORMAT_MESSAGE = "is not play-by-play in a known format"
NO_ROWS_MESSAGE = "has a header and no rows"
# A longer table is parsed `GAMES_PER_BATCH` games at a time, to limit memory.
_MAX_UNBATCHED_ROWS = 3_000_000


def detect_tables(source: bytes | pl.LazyFrame, name: str) -> list[tuple[Table, TableProvider]]:
    """Return each table of `source` that is in a known format, with its provider."""
    if isinstance(source, bytes) and not (is_binary_table(source) or may_contain_header(source)):
        return []
    tables = read_table(source, name, find_table_provider)
    return [(table, match) for table in tables if (match := find_table_provider(table.header))]


def read_frame(frame: pl.LazyFrame, name: str) -> Records:
    """Parse `frame`, or raise an `InputError` that calls it `name` if its format is unknown."""
    match detect_tables(frame, name):
        case [(FrameTable() as table, provider)]:
            return Records.concat(list(parse_frame_table(table, provider)))
    raise InputError(f"{name} {UNKNOWN_FORMAT_MESSAGE}")


def parse_frame_table(table: FrameTable, provider: TableProvider) -> Iterator[Records]:
    indices = provider.locate_columns(table.header, table.name)
    columns = {name: pl.nth(index) for name, index in indices.items()}
    row_number = pl.int_range(pl.len()) + table.header_row_number + 1
    rows = table.body.select(**columns, file=pl.lit(table.name), row_number=row_number)
    if not table.row_count:
        yield Records.from_rejected_file(table.name, "empty_file", NO_ROWS_MESSAGE)
    elif table.row_count <= _MAX_UNBATCHED_ROWS:
        yield provider.parse_table(rows.collect())
    else:
        game_id = pl.col(provider.required[0])
        game_ids = rows.select(game_id.unique(maintain_order=True)).collect()
        for batch in game_ids.iter_slices(GAMES_PER_BATCH):
            is_in_batch = game_id.is_in(batch.to_series().implode(), nulls_equal=True)
            yield provider.parse_table(rows.filter(is_in_batch).collect())
