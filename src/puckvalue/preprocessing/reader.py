"""`read_games`: from files, directories or frames in any supported format to `Games`."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io.archives import Entry, list_entries
from puckvalue.io.files import list_files
from puckvalue.io.players import read_players
from puckvalue.preprocessing.assembly import assemble_games
from puckvalue.preprocessing.workers import BatchParser, start_worker
from puckvalue.progress import log_progress
from puckvalue.providers.detection import read_batch
from puckvalue.providers.frame_tables import read_frame
from puckvalue.schema.frames import FrameLike, TableSource, to_polars
from puckvalue.schema.games import Games
from puckvalue.schema.records import Records

_BATCH_BYTES = 24 * 2**20
_MAX_THREADS = 4
# Parsing this much takes about twice as long as starting a worker.
_BYTES_PER_WORKER = 64 * 2**20
_DOCUMENT_NAME = re.compile(r"\.(json|html?)(\.gz)?$", re.IGNORECASE)

type _GameSources = (
    TableSource
    | list[TableSource]
    | tuple[TableSource, ...]
    | set[TableSource]
    | Iterator[TableSource]
)


def read_games(
    source: _GameSources,
    *more: _GameSources,
    players: TableSource | None = None,
) -> Games:
    """Read play-by-play data in any supported format.

    Parameters
    ----------
    source, *more : path, DataFrame, or list of them
        Files, directories, zip archives, or polars or pandas frames. The format of each is
        detected from its content, and records of the same game are merged.
    players : path or DataFrame, optional
        Ids with names, positions and birth dates, as for `read_players`. These override the
        values in the games.

    Returns
    -------
    Games
        The common tables. `problems` lists the input that was repaired or skipped.

    Raises
    ------
    InputError
        If a path does not exist, `players` is invalid, or no usable game is found.
    """
    known_players = None if players is None else read_players(players)
    sources: list[TableSource] = [
        *(item if isinstance(item, list | tuple | set | Iterator) else [item])
        for item in (source, *more)
    ]
    paths = [item for item in sources if isinstance(item, str | os.PathLike)]
    frames = [item for item in sources if not isinstance(item, str | os.PathLike)]
    records = Records.concat([read_files(list_files(paths)), *map(_read_frame, frames)])
    games = assemble_games(records, known_players)
    if len(games) == 0:
        raise InputError(_format_no_games_message(games.problems, paths))
    return games


def require_records(records: Records, paths: Sequence[str | os.PathLike[str]]) -> None:
    if records.games.is_empty():
        raise InputError(_format_no_games_message(records.problems.sort(pl.all()), paths))


def _read_frame(frame: FrameLike) -> Records:
    if not isinstance(frame, pl.LazyFrame) and not hasattr(frame, "columns"):
        raise InputError(f"cannot read games from a {type(frame).__name__}; give a path or a frame")
    return read_frame(to_polars(frame).lazy(), "the frame")


def read_files(files: Iterable[Path]) -> Records:
    return Records.concat(list(iter_file_records(files)))


def iter_file_records(files: Iterable[Path]) -> Iterator[Records]:
    """Parse `files` in a thread pool. For many JSON or HTML files, threads delegate to workers."""
    paths = list(files)
    with ExitStack() as stack:
        entries = list_entries(paths, stack)
        batches = list(_iter_batches(entries))
        thread_count = min(_MAX_THREADS, pl.thread_pool_size())
        worker_count = min(thread_count - 1, _count_useful_workers(paths, entries))
        idle_parsers: SimpleQueue[BatchParser] = SimpleQueue()
        for index in range(thread_count):
            idle_parsers.put(
                stack.enter_context(start_worker()) if index < worker_count else read_batch
            )

        def parse_batch(batch: list[Entry]) -> list[Records]:
            parser = idle_parsers.get()
            try:
                return parser(batch)
            finally:
                idle_parsers.put(parser)

        pool = ThreadPoolExecutor(thread_count)
        stack.callback(pool.shutdown, cancel_futures=True)
        completed_count = 0
        log_progress("Reading files", completed_count, len(entries))
        results = pool.map(parse_batch, batches, buffersize=2 * thread_count)
        for batch, records in zip(batches, results, strict=True):
            completed_count += len(batch)
            log_progress("Reading files", completed_count, len(entries))
            yield from records


def _count_useful_workers(paths: list[Path], entries: list[Entry]) -> int:
    # An open archive cannot be sent to a worker, and a frozen application cannot start one.
    has_archive = any(path.suffix.lower() == ".zip" for path in paths)
    if has_archive or not sys.executable or hasattr(sys, "frozen"):
        return 0
    document_bytes = sum(entry.size_bytes for entry in entries if _DOCUMENT_NAME.search(entry.name))
    return document_bytes // _BYTES_PER_WORKER


def _iter_batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    start = size = 0
    for end, entry in enumerate(entries, start=1):
        size += entry.size_bytes
        if size >= _BATCH_BYTES or end == len(entries):
            yield entries[start:end]
            start, size = end, 0


def _format_no_games_message(
    problems: pl.DataFrame, paths: Sequence[str | os.PathLike[str]]
) -> str:
    if problems.is_empty():
        return f"no usable game in {', '.join(map(str, paths)) or 'the input'}: it contains none"
    first = problems.row(0, named=True)
    suffix = f" (and {problems.height - 1} more problems)" if problems.height > 1 else ""
    return f"no usable game: {first['file']}: {first['message']}{suffix}"
