"""Signatures of input files, by which a file that is already parsed is not opened again."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from puckvalue.io.files import list_files
from puckvalue.storage.cache_keys import compute_code_version

type PathLike = str | os.PathLike[str]

# `file` is the path as given, which labels the records; `path` is absolute. `parser` is the
# version of the parsers.
FILES_SCHEMA = frozendict(
    file=pl.String,
    path=pl.String,
    size_bytes=pl.Int64,
    modified_nanoseconds=pl.Int64,
    parser=pl.Int64,
)
_CONTENT_COLUMNS = ("path", "size_bytes", "modified_nanoseconds")


@dataclass(frozen=True)
class FileChanges:
    """The named files, compared with those that a run has parsed. Tables have `FILES_SCHEMA`."""

    stored: pl.DataFrame
    # The stored rows of the named files that need no parsing.
    hits: pl.DataFrame
    # The named files to parse. `is_unchanged` marks those where only `parser` differs.
    misses: pl.DataFrame

    @classmethod
    def from_paths(
        cls, paths: Sequence[PathLike], stored: pl.DataFrame, problems: pl.DataFrame
    ) -> Self:
        signatures = _read_signatures(list_files(paths))
        # Unreadable files are retried, because a change of permissions keeps the signature.
        readable = stored.join(problems.filter(kind="unreadable_file"), on="file", how="anti")
        hits = readable.join(signatures, on=[*_CONTENT_COLUMNS, "parser"], how="semi")
        unchanged = readable.join(signatures, on=_CONTENT_COLUMNS, how="semi")
        misses = signatures.join(hits, on="path", how="anti", maintain_order="left")
        # Records are keyed by `file`, and relative paths from two working directories can collide.
        other_labels = stored.join(misses, on="path", how="anti")["file"]
        is_collision = pl.col("file").is_in(other_labels.implode())
        return cls(
            stored,
            hits,
            misses.with_columns(
                file=pl.when(is_collision).then("path").otherwise("file"),
                is_unchanged=pl.col("path").is_in(unchanged["path"].implode()),
            ),
        )

    def list_files(self, add: bool) -> pl.DataFrame:
        """Return the named files and, with `add`, the other stored ones."""
        retained = self.stored.join(self.misses, on="path", how="anti") if add else self.hits
        return pl.concat([retained, self.misses.drop("is_unchanged")]).sort("file", "path")


def add_source_paths(table: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    """Add `path`: that in `files` of each row's `file`, or of the archive that holds it."""
    paths = dict(files.select("file", "path").iter_rows())

    def find_path(name: str | None) -> str | None:
        while name and name not in paths:
            name = name[: max(name.rfind("/"), name.rfind(os.sep), 0)]
        return paths.get(name)

    return table.with_columns(path=pl.Series(map(find_path, table["file"]), dtype=pl.String))


def _read_signatures(paths: Iterable[Path]) -> pl.DataFrame:
    parser_version = int(compute_code_version("io", "providers")[:15], 16)

    def read_signature(path: Path) -> tuple[str, str, int | None, int | None, int]:
        # A pipe or a broken symlink gets nulls, which never match in a join.
        status = path.stat() if path.is_file() else None
        size, modified = (status.st_size, status.st_mtime_ns) if status else (None, None)
        return str(path), os.path.normpath(path.absolute()), size, modified, parser_version

    signatures = pl.DataFrame(map(read_signature, paths), FILES_SCHEMA, orient="row")
    return signatures.unique("path", keep="first", maintain_order=True)
