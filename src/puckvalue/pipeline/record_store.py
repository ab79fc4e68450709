"""A run's parsed records, partitioned by season. They are the only copy of a deleted file's games.

Records are stored as the parsers return them, before any merging or derivation, so stored and
newly parsed records assemble as if every file had just been parsed. `record` is unique within a
partition, and all records of a game are in one partition.
"""

from dataclasses import fields, replace

import polars as pl

from puckvalue.pipeline.input_files import FILES_SCHEMA
from puckvalue.schema.records import Records
from puckvalue.schema.seasons import extract_season
from puckvalue.storage import RunWriter
from puckvalue.storage.layout import format_table_path
from puckvalue.storage.migrations import VERSION_1_RECORD_COLUMNS

FILES_TABLE = "inputs/files"
# These belong to a file, not to a record, and are not partitioned.
_FILE_LEVEL_NAMES = ("players", "problems")
_RECORD_LEVEL_NAMES = tuple(
    field.name for field in fields(Records) if field.name not in _FILE_LEVEL_NAMES
)
RECORD_SEASON = pl.coalesce("season", extract_season(pl.col("game_id")).cast(pl.Int32))


class RecordStore:
    """Reads and writes records in an open transaction."""

    def __init__(self, writer: RunWriter) -> None:
        self._writer = writer

    @property
    def exists(self) -> bool:
        return self._writer.has_table(FILES_TABLE)

    def is_intact(self) -> bool:
        return all(map(self._writer.is_path_intact, _list_paths()))

    def remove_records(self) -> None:
        for path in _list_paths():
            self._writer.remove_path(path)

    def migrate_records(self) -> None:
        """Partition the records that format version 1 stored in one file per table."""
        if self._writer.has_table("inputs/games") and not self.list_seasons():
            tables = {
                name: self._writer.table(f"inputs/{name}").rename(
                    dict(VERSION_1_RECORD_COLUMNS), strict=False
                )
                for name in _RECORD_LEVEL_NAMES
                if self._writer.has_table(f"inputs/{name}")
            }
            records = Records.from_tables(**tables)
            for season, games in split_games_by_season(records.games).items():
                self.write_season(season, select_records(records, games))

    def list_seasons(self) -> list[int]:
        return self._writer.list_seasons("inputs/games")

    def read_files(self) -> pl.DataFrame:
        return self._writer.table(FILES_TABLE) if self.exists else pl.DataFrame(schema=FILES_SCHEMA)

    def read_index(self) -> pl.DataFrame:
        """Return the key columns of every record, and its `partition`."""
        columns = ("record", "file", "source", "game_id", "season", "is_companion")
        empty = Records.from_tables().games.select(*columns, partition=pl.col("season"))
        partitions = (
            self.scan_table("games", season).select(*columns, partition=pl.lit(season, pl.Int32))
            for season in self.list_seasons()
        )
        return pl.concat([empty.lazy(), *partitions]).collect()

    def scan_table(self, name: str, season: int) -> pl.LazyFrame:
        return self._writer.scan_season(f"inputs/{name}", season)

    def read_file_level_records(self) -> Records:
        """Return records that have only `players` and `problems`."""
        names = _FILE_LEVEL_NAMES if self.exists else ()
        return Records.from_tables(**{name: self._writer.table(f"inputs/{name}") for name in names})

    def read_season(self, season: int) -> Records:
        """Read a partition. Tables and columns that its writer did not know are empty and null."""
        return Records.from_tables(
            **{
                name: self.scan_table(name, season).collect()
                for name in _RECORD_LEVEL_NAMES
                if season in self._writer.list_seasons(f"inputs/{name}")
            }
        )

    def digest_season(self, season: int) -> list[str]:
        return [self._writer.digest_table(f"inputs/{name}", season) for name in _RECORD_LEVEL_NAMES]

    def write_season(self, season: int, records: Records) -> None:
        tables = {f"inputs/{name}": getattr(records, name) for name in _RECORD_LEVEL_NAMES}
        self._writer.write_tables(tables, season)

    def write_file_level_records(self, files: pl.DataFrame, records: Records) -> None:
        tables = {f"inputs/{name}": getattr(records, name) for name in _FILE_LEVEL_NAMES}
        self._writer.write_tables({FILES_TABLE: files} | tables)


def split_games_by_season(
    games: pl.DataFrame, index: pl.DataFrame | None = None
) -> dict[int, pl.DataFrame]:
    """Split `Records.games` by season. A game that is already in `index` stays in its partition."""
    stored_partition = pl.lit(None, pl.Int32)
    if index is not None:
        stored = index.unique("game_id")
        stored_partition = pl.col("game_id").replace_strict(
            stored["game_id"], stored["partition"], default=None, return_dtype=pl.Int32
        )
    stated_season = pl.col("season").min().over("game_id")
    games = games.with_columns(
        partition=pl.coalesce(stored_partition, stated_season, RECORD_SEASON, 0)
    )
    partitions = games.partition_by("partition", as_dict=True, include_key=False)
    return {key[0]: rows for key, rows in partitions.items()}


def select_records(records: Records, games: pl.DataFrame) -> Records:
    """Return the record-level tables of the rows `games`, which may be empty."""
    if games.is_empty():
        return Records.from_tables()
    return replace(records.select_records(games), players=records.players.clear())


def _list_paths() -> list[str]:
    names = (FILES_TABLE, *(f"inputs/{field.name}" for field in fields(Records)))
    return [format_table_path(name) for name in names]
