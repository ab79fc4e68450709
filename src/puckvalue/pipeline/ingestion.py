"""Parsing of new and changed files, and merging of their records into the stored ones."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from puckvalue.pipeline.guards import build_data_loss_error, require_one_kind_of_source
from puckvalue.pipeline.input_files import FileChanges, PathLike, add_source_paths
from puckvalue.pipeline.parsed_records import ParsedRecords
from puckvalue.pipeline.record_store import (
    RECORD_SEASON,
    RecordStore,
    select_records,
    split_games_by_season,
)
from puckvalue.pipeline.revisions import pair_records, pair_versions, summarize_records
from puckvalue.preprocessing.reader import iter_file_records, require_records
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import Records
from puckvalue.storage import RunWriter

log = logging.getLogger(__name__)


def ingest_files(writer: RunWriter, paths: Sequence[PathLike], add: bool) -> set[int]:
    """Store the records of the files at `paths`, and return the seasons that those files hold.

    Only named files are opened. With `add`, every stored record stays unless a newer version
    replaces it. Without, a stored record that the named files do not supply raises `UsageError`.
    """
    store = RecordStore(writer)
    if not add and not store.is_intact():
        # Every file is parsed again; `require_stored_games` checks that no game is lost.
        store.remove_records()
    store.migrate_records()
    file_level = store.read_file_level_records()
    changes = FileChanges.from_paths(paths, store.read_files(), file_level.problems)
    parsed = ParsedRecords(iter_file_records(map(Path, changes.misses["file"])))
    new_records = parsed.summary
    index = add_source_paths(store.read_index(), changes.stored).with_columns(
        is_hit=_is_path_in(changes.hits)
    )
    if not add and not index["is_hit"].any():
        require_records(new_records, paths)
    if add and changes.misses.height and new_records.games.is_empty():
        log.warning("The new files hold no game: %s.", ", ".join(changes.misses["file"].head(3)))
    new_partitions = split_games_by_season(new_records.games, index)
    unnamed_seasons = set() if add else set(index.filter(~pl.col("is_hit"))["partition"])
    problems, lost = [], []
    for season in sorted(new_partitions.keys() | unnamed_seasons):
        new = parsed.select_records(new_partitions[season]) if season in new_partitions else None
        merge = _SeasonMerge(store.read_season(season), new, changes, add)
        if not add and (records := merge.find_lost()).height:
            lost.append(records)
        if not lost:
            problems.append(merge.build_duplicate_problems())
            store.write_season(season, merge.build_records())
    if lost:
        raise build_data_loss_error(writer, pl.concat(lost))
    file_level = _merge_file_level_records(file_level, new_records, changes, add)
    store.write_file_level_records(changes.list_files(add), file_level.add_problems(*problems))
    require_one_kind_of_source(store.read_index())
    named_records = (index.filter("is_hit"), new_records.games)
    return {*table.select(RECORD_SEASON).to_series().drop_nulls() for table in named_records}


class _SeasonMerge:
    """One partition's stored and new records, and which of each to keep."""

    def __init__(
        self, stored: Records, new: Records | None, changes: FileChanges, add: bool
    ) -> None:
        self._add = add
        self._stored_records, self._new_records = stored, new or Records.from_tables()
        self._stored = add_source_paths(summarize_records(stored), changes.stored).with_columns(
            is_hit=_is_path_in(changes.hits)
        )
        self._new = add_source_paths(summarize_records(self._new_records), changes.misses)
        versions = pair_versions(self._stored, self._new)
        # An unchanged file that is parsed again is no revision: it replaces only its own records,
        # and those that another file has replaced stay replaced.
        is_reparsed = _is_path_in(changes.misses.filter("is_unchanged"), "path_new")
        is_same_file, is_truncated = pl.col("is_same_file"), pl.col("is_truncated")
        self._replaced = versions.filter(~is_truncated, is_same_file | ~is_reparsed)
        self._truncated = versions.filter(is_truncated, is_same_file)
        outdated = versions.filter(is_reparsed, ~is_same_file.any().over("record_new"))
        self._rejected_ids = pl.concat([self._truncated["record_new"], outdated["record_new"]])

    def find_lost(self) -> pl.DataFrame:
        """Return the stored records, with rows, for which the named files have no equivalent."""
        unnamed = self._stored.filter(~pl.col("is_hit"))
        named = pl.concat([self._stored.filter("is_hit").drop("is_hit"), self._list_accepted()])
        covered = pair_records(unnamed, named).filter(~pl.col("is_truncated"))
        has_rows = pl.col("event_count") + pl.col("shift_count") > 0
        return unnamed.filter(has_rows).join(covered, on="record", how="anti")

    def build_duplicate_problems(self) -> pl.DataFrame:
        """Report each record that a different file replaces, as deduplication would."""
        replaced = self._replaced.filter(~pl.col("is_same_file"), pl.col("is_hit") | self._add)
        message = pl.format("skipped: the same game was read from {}", "file_new")
        return build_game_problems(
            replaced.sort("file_new").unique("record", keep="first"), "duplicate_game", message
        )

    def build_records(self) -> Records:
        if self._truncated.height:
            log.warning(
                "%s has fewer rows than the run stores for %d of its games, which are unchanged.",
                self._truncated["file_new"].min(),
                self._truncated["game_id"].n_unique(),
            )
        retained = self._stored.filter(pl.col("is_hit") | self._add).join(
            self._replaced, on="record", how="anti"
        )
        parts = ((self._stored_records, retained), (self._new_records, self._list_accepted()))
        return Records.concat(
            [
                select_records(
                    records, records.games.join(kept, "record", "semi", maintain_order="left")
                )
                for records, kept in parts
            ]
        )

    def _list_accepted(self) -> pl.DataFrame:
        return self._new.filter(~pl.col("record").is_in(self._rejected_ids.implode()))


def _merge_file_level_records(
    stored: Records, new: Records, changes: FileChanges, add: bool
) -> Records:
    """Keep the problems of files that were not parsed again, and players that no file restates."""
    problems = add_source_paths(stored.problems, changes.stored).filter(
        ~_is_path_in(changes.misses) if add else _is_path_in(changes.hits)
    )
    players = add_source_paths(stored.players, changes.stored).join(
        add_source_paths(new.players, changes.misses),
        on=["path", "player_id"],
        how="anti",
        maintain_order="left",
    )
    return replace(
        stored,
        players=pl.concat([players.drop("path"), new.players]),
        problems=pl.concat([problems.drop("path"), new.problems]),
    )


def _is_path_in(files: pl.DataFrame, column: str = "path") -> pl.Expr:
    return pl.col(column).is_in(files["path"].implode()).fill_null(False)
