"""Input files on disk or inside zip archives, loaded on demand."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from puckvalue.exceptions import InputError
from puckvalue.io import files
from puckvalue.io.files import Document

MAX_ARCHIVE_BYTES = 16 * 2**30
MAX_ARCHIVE_DEPTH = 2
_TYPICAL_COMPRESSION_RATIO = 15
# Encryption raises RuntimeError, and an unsupported compression method NotImplementedError.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Entry:
    name: str
    # Estimated size after decompression.
    size_bytes: int
    load: Callable[[], Document]
    # The number of enclosing archives.
    depth: int = 0


def is_archive(data: bytes) -> bool:
    """Return whether `data` is a zip archive other than an xlsx workbook."""
    return data.startswith(files.ZIP_MAGIC) and b"xl/workbook.xml" not in data[-(2**16) :]


def list_entries(paths: Iterable[Path], stack: ExitStack) -> list[Entry]:
    """Return an entry per file. A `.zip` is opened on `stack` so threads can share its members."""
    entries = []
    for path in paths:
        size_bytes = path.stat().st_size if path.exists() else 0
        if path.suffix.lower() == ".zip":
            try:
                archive = stack.enter_context(zipfile.ZipFile(path))
                entries += _list_zip_entries(
                    archive, str(path), files.compute_size_limit(size_bytes, MAX_ARCHIVE_BYTES), 1
                )
                continue
            except (*_ZIP_ERRORS, InputError):
                pass  # Loading the entry raises the same error, which is reported then.
        entries.append(
            Entry(
                str(path), _estimate_size(path.name, size_bytes), partial(files.load_document, path)
            )
        )
    return entries


def list_members(document: Document, depth: int) -> list[Entry]:
    """Return the entries of the in-memory archive `document`, nested in `depth` archives."""
    if depth >= MAX_ARCHIVE_DEPTH:
        raise InputError(
            f"{document.name}: archives are nested past the limit of {MAX_ARCHIVE_DEPTH}; "
            "extract it"
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(document.data))
    except _ZIP_ERRORS as error:
        raise InputError(f"{document.name}: is a damaged zip archive ({error})") from error
    limit = files.compute_size_limit(
        len(document.data), min(files.MAX_FILE_BYTES, MAX_ARCHIVE_BYTES)
    )
    return _list_zip_entries(archive, document.name, limit, depth + 1)


def _list_zip_entries(
    archive: zipfile.ZipFile, name: str, limit_bytes: int, depth: int
) -> list[Entry]:
    members = [member for member in archive.infolist() if _is_visible(member)]
    files.check_size(name, sum(member.file_size for member in members), limit_bytes)

    def build_entry(member: zipfile.ZipInfo) -> Entry:
        member_name = f"{name}/{member.filename}"
        size_bytes = _estimate_size(member_name, member.file_size)
        return Entry(
            member_name, size_bytes, partial(_load_member, archive, member, member_name), depth
        )

    return sorted(map(build_entry, members), key=lambda entry: entry.name)


def _is_visible(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
    return bool(parts) and not member.is_dir() and not is_hidden


def _estimate_size(name: str, size_bytes: int) -> int:
    return (
        size_bytes * _TYPICAL_COMPRESSION_RATIO
        if name.endswith((".gz", ".parquet"))
        else size_bytes
    )


def _load_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Document:
    files.check_size(name, member.file_size, files.MAX_FILE_BYTES)
    try:
        with archive.open(member) as stream:
            return files.decompress(name, stream.read(member.file_size + 1))
    except _ZIP_ERRORS as error:
        raise InputError(f"{name}: cannot be extracted ({error})") from error
