"""Newly parsed records, held in memory until each season is merged."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import polars as pl

from puckvalue.pipeline.record_store import select_records
from puckvalue.schema.records import Records

# About ten seasons with shifts. The tables of later parts are compressed.
MAX_UNCOMPRESSED_BYTES = 2**30
_LARGE_TABLE_NAMES = ("events", "rosters", "shifts")


class ParsedRecords:
    """The concatenation of `parts`. `summary` has all tables but events, rosters and shifts."""

    def __init__(self, parts: Iterable[Records]) -> None:
        self._loaders: list[Callable[[], Records]] = []
        summaries, size_bytes, empty = [], 0, Records.from_tables()
        for part in parts:
            tables = {name: getattr(part, name) for name in _LARGE_TABLE_NAMES}
            size_bytes += sum(table.estimated_size() for table in tables.values())
            summaries.append(replace(part, **{name: getattr(empty, name) for name in tables}))
            if size_bytes <= MAX_UNCOMPRESSED_BYTES:
                self._loaders.append(partial(replace, part))
            else:
                buffers = {name: _compress_table(table) for name, table in tables.items()}
                self._loaders.append(partial(_decompress_records, summaries[-1], buffers))
        self.summary = Records.concat(summaries)
        self._offsets = Records.list_offsets(summaries)

    def select_records(self, games: pl.DataFrame) -> Records:
        """Return the record-level tables of `games`, a subset of the rows of `summary.games`."""
        part_indices = pl.Series(self._offsets).search_sorted(games["record"], "right") - 1
        indices = part_indices.unique().sort()
        records = Records.concat(
            [self._loaders[index]() for index in indices],
            [self._offsets[index] for index in indices],
        )
        return select_records(records, games)


def _compress_table(table: pl.DataFrame) -> bytes:
    return table.write_ipc(None, compression="lz4").getvalue()


def _decompress_records(summary: Records, buffers: dict[str, bytes]) -> Records:
    return replace(summary, **{name: pl.read_ipc(buffer) for name, buffer in buffers.items()})
