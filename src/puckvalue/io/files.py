"""File discovery and loading, with gzip decompression and size limits."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from puckvalue.exceptions import InputError
from puckvalue.io.run_paths import MANIFEST_NAME

MAX_FILE_BYTES = 2**30
# Play-by-play compresses by at most 60 to 1. The limit applies only above `_RATIO_EXEMPT_BYTES`.
MAX_COMPRESSION_RATIO = 300
_RATIO_EXEMPT_BYTES = 2**26
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes


def list_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Return the unique files in or under `paths`, excluding hidden files and stored runs."""
    files: set[Path] = set()
    for path in (Path(path).expanduser() for path in paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or directory")
        visible_files, run_files = set() if path.is_dir() else {path}, set()
        for directory, subdirectories, names in path.walk():
            subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
            # Path.walk lists symbolic links to directories in `names`; they are not followed.
            children = (directory / name for name in names if not name.startswith("."))
            visible_files.update(child for child in children if not child.is_dir())
            if MANIFEST_NAME in names:
                run_files |= _list_run_files(directory)
        files |= visible_files - run_files
    return sorted(files, key=str)


class _ManifestFiles(msgspec.Struct):
    """The fields of a run's manifest that identify its files, in every format version."""

    format_version: int
    files: dict[str, msgspec.Raw]


def _list_run_files(directory: Path) -> set[Path]:
    """Return the files listed in the run manifest in `directory`, which may also contain games."""
    try:
        manifest = msgspec.json.decode(
            (directory / MANIFEST_NAME).read_bytes(), type=_ManifestFiles
        )
    except msgspec.DecodeError, UnicodeDecodeError, OSError, RecursionError:
        return set()
    return {directory / name for name in (MANIFEST_NAME, *manifest.files)}


def load_document(path: Path) -> Document:
    """Read and decompress `path`, or raise `InputError`."""
    try:
        check_size(str(path), path.stat().st_size, MAX_FILE_BYTES)
        with path.open("rb") as file:
            return decompress(
                str(path), file.read() if path.is_file() else file.read(MAX_FILE_BYTES)
            )
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error})") from error


def decompress(name: str, data: bytes) -> Document:
    """Return `data` as a `Document`, decompressed if it is gzip."""
    if not data.startswith(_GZIP_MAGIC):
        return Document(name, data)
    limit = compute_size_limit(len(data), MAX_FILE_BYTES)
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read(2**22):
                content.write(chunk)
                check_size(name, content.tell(), limit)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be read ({error})") from error
    return Document(name, content.getvalue())


def compute_size_limit(compressed_bytes: int, max_bytes: int) -> int:
    """Return the maximum decompressed size of an input of `compressed_bytes`."""
    return min(max_bytes, max(_RATIO_EXEMPT_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes))


def check_size(name: str, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise InputError(f"{name}: larger than the limit of {limit_bytes >> 20:,} MB; split it")
