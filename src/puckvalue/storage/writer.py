"""Transactional writing of a run. A failure leaves the previous run and unlisted files intact."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import override

import msgspec
import polars as pl

from puckvalue.exceptions import StorageError
from puckvalue.schema.games import Games
from puckvalue.storage.cache_keys import compute_key
from puckvalue.storage.layout import (
    GAME_TABLE_NAMES,
    MODEL_DIRECTORY,
    REPORT_DIRECTORY,
    RULES_FILE,
    TABLE_SUFFIX,
    format_table_path,
    parse_table_path,
    select_paths,
)
from puckvalue.storage.locking import acquire_write_lock, build_write_error, check_path_conflicts
from puckvalue.storage.manifest import (
    FORMAT_VERSION,
    MANIFEST_NAME,
    Fingerprint,
    Manifest,
    Task,
    read_manifest,
)
from puckvalue.storage.reader import RunReader, collect_games, drop_lineups
from puckvalue.storage.run import Run, mark_simulated, open_run
from puckvalue.storage.transaction import (
    STAGING_DIRECTORY,
    commit_staged_files,
    list_relative_files,
)
lazy from puckvalue.action_values.base import Model
lazy from puckvalue.schema.league_rules import LeagueRules

# Small enough that a query for one game decodes few other rows.
ROW_GROUP_SIZE = 100_000
# Each pending write holds its table in memory.
MAX_PENDING_WRITES = 24


class RunWriter(RunReader):
    """An open transaction, which reads as the run that it would commit.

    That run has every file under `directory`, the staging directory, and the files of `stored_run`
    that were neither rewritten nor removed.
    """

    def __init__(self, output_directory: Path, stored_run: Run | None) -> None:
        manifest = stored_run._manifest if stored_run else Manifest(FORMAT_VERSION, {}, False, {})
        self.directory = output_directory / STAGING_DIRECTORY
        self.output_directory = output_directory
        self.stored_run = stored_run
        self.settings = dict(manifest.settings)
        self.is_simulated = manifest.is_simulated
        self.tasks = dict(manifest.tasks)
        self._retained_files = dict(manifest.files)
        self._scope_digests: dict[tuple[object, ...], str] = {}
        self._verified_files: set[str] = set()
        self._staged_files: dict[str, Future[Fingerprint | None]] = {}
        self._pending_writes: deque[Future[Fingerprint | None]] = deque()
        self._executor = ThreadPoolExecutor(1)

    def reserve_paths(self, paths: Iterable[str]) -> None:
        """Raise `StorageError` now, not at the commit, if a user's file has one of `paths`."""
        manifest = read_manifest(self.output_directory)
        listed_files = manifest.files if manifest else {}
        new_paths = [path for path in paths if not select_paths(listed_files, path)]
        check_path_conflicts(self.output_directory, new_paths)

    def write_table(self, name: str, table: pl.DataFrame, season: int | None = None) -> None:
        """Write a table or its partition for `season`, concurrently with the caller's next step."""
        file_name = format_table_path(name, season)
        if format_table_path(name) in self._list_files():
            self.remove_path(format_table_path(name))
        self.remove_path(file_name)
        table = mark_simulated(table, self.is_simulated and "/" not in name)
        self._staged_files[file_name] = self._executor.submit(
            self._write_parquet, self.directory / file_name, table
        )
        self._pending_writes.append(self._staged_files[file_name])
        if len(self._pending_writes) > MAX_PENDING_WRITES:
            self._pending_writes.popleft().result()

    def write_tables(self, tables: Mapping[str, pl.DataFrame], season: int | None = None) -> None:
        for name, table in tables.items():
            self.write_table(name, table, season)

    def write_model(self, model: Model) -> None:
        self.remove_path(MODEL_DIRECTORY)
        model.save(self.directory / MODEL_DIRECTORY)
        self._register_staged_files()

    def write_rules(self, rules: LeagueRules | None) -> None:
        """Store `rules`, or those inferred from the games if it is None."""
        content = msgspec.json.encode((rules or self._infer_rules()).to_dict(), order="sorted")
        self.remove_path(RULES_FILE)
        (self.directory / RULES_FILE).parent.mkdir(exist_ok=True)
        (self.directory / RULES_FILE).write_bytes(content)
        self._register_staged_files()

    def remove_path(self, path: str) -> None:
        """Remove the file `path`, or the files under it, from the run."""
        self._remove_files(select_paths(self._list_files(), path))

    def list_tables(self, directory: str, season: int) -> list[str]:
        """Return the internal tables under `directory` that have a partition for `season`."""
        tables = map(parse_table_path, select_paths(self._list_files(), directory))
        return [name for name, table_season in tables if table_season == season]

    def read_games(self, season: int | None = None, *, has_lineups: bool = True) -> Games:
        """Read all games, or those of `season` with the players who appear in them."""
        if season is None:
            tables = self._scan_game_tables()
        else:
            tables = {name: self._scan_scope(name, season) for name in GAME_TABLE_NAMES}
        return collect_games(tables if has_lineups else drop_lineups(tables))

    def load_model(self) -> Model:
        return self._load_model()

    def load_rules(self) -> LeagueRules:
        return self._load_rules()

    def digest_path(self, path: str) -> str:
        """Return a digest of the content of the file `path`, or of the files under it."""
        names = select_paths(self._list_files(), path)
        fingerprints = filter(None, map(self._get_fingerprint, names))
        return compute_key(names, [(item.size_bytes, item.crc32) for item in fingerprints])

    def digest_table(self, name: str, season: int | None = None) -> str:
        """Return a digest of a table, or of the rows of it that belong to `season`."""
        if season is None or format_table_path(name) not in self._list_files():
            return self.digest_path(format_table_path(name, season))
        # Every stage asks for these digests, which take a query each.
        key = (
            season,
            *map(self.digest_table, (name, "games")),
            self.digest_path(format_table_path("appearances", season)),
        )
        if key not in self._scope_digests:
            self._scope_digests[key] = digest_rows(self._scan_scope(name, season).collect())
        return self._scope_digests[key]

    def align_partitions(self, name: str) -> None:
        """Give all partitions of `name` one schema, without which they cannot be read together."""
        if not self.list_seasons(name) or not select_paths(self._staged_files, name + TABLE_SUFFIX):
            return
        partitions = {season: self.scan_season(name, season) for season in self.list_seasons(name)}
        empty = pl.concat((table.clear() for table in partitions.values()), how="diagonal_relaxed")
        for season, table in partitions.items():
            if table.collect_schema() != empty.collect_schema():
                aligned = pl.concat([empty, table], how="diagonal_relaxed")
                self.write_table(name, aligned.collect(), season)

    def is_task_current(self, name: str, key: str) -> bool:
        """Test whether the task `name` last ran with `key`, and its files are intact."""
        task = self.tasks.get(name)
        return task is not None and task.key == key and self.are_files_intact(task.files)

    def are_files_intact(self, file_names: Iterable[str]) -> bool:
        try:
            for file_name in file_names:
                self._verify_file(file_name)
        except StorageError, KeyError:
            return False
        return True

    def is_path_intact(self, path: str) -> bool:
        return self.are_files_intact(select_paths(self._list_files(), path))

    @contextmanager
    def collect_written_files(self) -> Iterator[list[str]]:
        """Yield a list that, after the block, holds the files that the block staged."""
        previous_files, file_names = dict(self._staged_files), list[str]()
        yield file_names
        self._register_staged_files()
        file_names += (
            name for name, write in self._staged_files.items() if previous_files.get(name) != write
        )

    @contextmanager
    def record_task(self, name: str, key: str) -> Iterator[None]:
        """Replace the files of the task `name` with those that the block writes."""
        self.remove_task(name)
        with self.collect_written_files() as file_names:
            yield
        self.tasks[name] = Task(key, tuple(file_names))

    def remove_task(self, name: str) -> None:
        """Remove a task and its stored files, except those that this transaction has rewritten."""
        if task := self.tasks.pop(name, None):
            self._remove_files(self._retained_files.keys() & task.files)

    def remove_tasks(self, prefix: str, retained_names: Collection[str] = ()) -> None:
        for name in select_paths(self.tasks, prefix):
            if name not in retained_names:
                self.remove_task(name)

    def _scan_scope(self, name: str, season: int) -> pl.LazyFrame:
        """Like `scan_season`, but restrict `players` and `problems` to the season's games too."""
        if name not in ("players", "problems"):
            return self.scan_season(name, season)
        source, key = ("appearances", "player_id") if name == "players" else ("games", "game_id")
        selection = self.scan_season(source, season).select(key)
        return self.scan(name).join(selection, on=key, how="semi", maintain_order="left")

    @override
    def _list_files(self) -> Collection[str]:
        return self._retained_files.keys() | self._staged_files.keys()

    @override
    def _verify_file(self, name: str) -> Path:
        if name in self._staged_files:
            self._staged_files[name].result()
            return self.directory / name
        if self.stored_run is None or name not in self._retained_files:
            raise KeyError(name)
        if name not in self._verified_files:
            self.stored_run._verify_file(name)
            self._verified_files.add(name)
        return self.output_directory / name

    def _get_fingerprint(self, name: str) -> Fingerprint | None:
        write = self._staged_files.get(name)
        return write.result() if write else self._retained_files[name]

    def _remove_files(self, file_names: Iterable[str]) -> None:
        for name in file_names:
            self._retained_files.pop(name, None)
            if write := self._staged_files.pop(name, None):
                write.result()
                (self.directory / name).unlink()

    def _register_staged_files(self) -> None:
        """Add the files that were written to `directory` directly, not by `write_table`."""
        for name in list_relative_files(self.directory):
            if name not in self._staged_files:
                self._retained_files.pop(name, None)
                self._staged_files[name] = self._executor.submit(self._fingerprint_file, name)

    def _fingerprint_file(self, name: str) -> Fingerprint | None:
        is_report_file = name.startswith(REPORT_DIRECTORY + "/")
        return None if is_report_file else _sync_and_checksum(self.directory / name)

    def _write_parquet(self, path: Path, table: pl.DataFrame) -> Fingerprint:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            table.write_parquet(path.absolute(), compression="lz4", row_group_size=ROW_GROUP_SIZE)
        except (OSError, pl.exceptions.ComputeError) as error:
            raise build_write_error(self.output_directory, error) from error
        return _sync_and_checksum(path)

    @contextmanager
    def _commit_on_success(self) -> Iterator[RunWriter]:
        try:
            yield self
            self._register_staged_files()
            files = {name: self._get_fingerprint(name) for name in sorted(self._list_files())}
        finally:
            self._executor.shutdown(cancel_futures=True)
        check_path_conflicts(self.output_directory, list(self._staged_files))
        manifest = Manifest(FORMAT_VERSION, self.settings, self.is_simulated, files, self.tasks)
        (self.directory / MANIFEST_NAME).write_bytes(manifest.to_json())
        _sync_and_checksum(self.directory / MANIFEST_NAME)
        commit_staged_files(self.output_directory)


@contextmanager
def open_transaction(directory: str | Path, *, replace: bool = False) -> Iterator[RunWriter]:
    """Lock `directory`, and commit what the block writes unless it raises.

    The stored run, if any, is read under the lock. Unless `replace`, its files are retained.
    """
    directory = Path(directory).expanduser()
    # A manifest that cannot be read stops the writer before it creates any file.
    check_path_conflicts(directory, [])
    with acquire_write_lock(directory):
        stored_run = open_run(directory) if not replace and read_manifest(directory) else None
        with RunWriter(directory, stored_run)._commit_on_success() as writer:
            yield writer


@contextmanager
def amend_run(directory: str | Path) -> Iterator[RunWriter]:
    """Change the run in `directory`, which must exist."""
    with open_transaction(open_run(directory).directory) as writer:
        yield writer


def digest_rows(table: pl.DataFrame) -> str:
    """Return a digest of the schema and rows. It may change with the version of polars."""
    hashes = table.with_columns(pl.col(pl.Categorical).cast(pl.String)).hash_rows()
    return compute_key(table.schema, hashes.to_numpy().tobytes())


def _sync_and_checksum(path: Path) -> Fingerprint:
    # Some file systems report a full disk only at fsync, which must precede the commit point.
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return Fingerprint.from_file(path)
