"""The cache directory of one season.

Files are written atomically, so no visible file is partial, and its modification time is its
download time. The files are the source of truth: the index `.grades.json` only memoizes their
validation, and may be deleted at any time.
"""

import gzip
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from puckvalue.download.exceptions import DownloadError
from puckvalue.download.resources import Resource
from puckvalue.download.validation import ResponseQuality
from puckvalue.io.atomic import TEMPORARY_PREFIX, write_atomically

logger = logging.getLogger(__name__)

_INDEX_FILE_NAME = ".grades.json"

# (File size, modification time in nanoseconds).
type _FileSignature = tuple[int, int]


class Cache:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._index: dict[str, tuple[_FileSignature, ResponseQuality]] = {}
        with suppress(OSError, ValueError):
            self._index = msgspec.json.decode(
                (directory / _INDEX_FILE_NAME).read_bytes(),
                type=dict[str, tuple[_FileSignature, ResponseQuality]],
            )

    @contextmanager
    def acquire_write_lock(self) -> Iterator[None]:
        """Exclude other writers. A concurrent fetch blocks, then reuses the files of this one."""
        self.directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.directory / ".lock")
        try:
            acquired_lock = lock.acquire(blocking=False)
        except Timeout:
            logger.info("Waiting for another fetch into %s", self.directory)
            acquired_lock = lock.acquire()
        with acquired_lock:
            # A killed process leaves the temporary file of `write_atomically` behind.
            for temporary_path in self.directory.glob(f"{TEMPORARY_PREFIX}*"):
                temporary_path.unlink()
            yield
            self._write_file(_INDEX_FILE_NAME, msgspec.json.encode(self._index))

    def get_quality(self, resource: Resource) -> ResponseQuality:
        """Return the quality of the cached response. A missing or corrupt file has no rows."""
        try:
            signature = self._get_file_signature(resource)
            entry = self._index.get(resource.file_name)
            if entry is None or entry[0] != signature:
                quality = resource.validate_body(self.read_body(resource))
                entry = self._index[resource.file_name] = (signature, quality)
        except FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, DownloadError:
            return ResponseQuality()
        return entry[1]

    def has_rows(self, resource: Resource) -> bool:
        return self.get_quality(resource).row_count > 0

    def is_complete(self, resource: Resource) -> bool:
        return self.get_quality(resource).is_complete

    def is_stable(self, resource: Resource) -> bool:
        """True if the resource has rows, and was downloaded on or after its `stable_date`."""
        path = self.directory / resource.file_name
        return (
            self.has_rows(resource)
            and date.fromtimestamp(path.stat().st_mtime) >= resource.stable_date
        )

    def is_up_to_date(self, resource: Resource) -> bool:
        return self.is_complete(resource) and self.is_stable(resource)

    def read_body(self, resource: Resource) -> bytes:
        data = (self.directory / resource.file_name).read_bytes()
        return gzip.decompress(data) if resource.file_name.endswith(".gz") else data

    def store_if_better(self, resource: Resource, body: bytes, quality: ResponseQuality) -> bool:
        """Store `body` unless it is empty or worse than the cached body. Return True if stored."""
        if not quality.can_replace(self.get_quality(resource)):
            return False
        data = gzip.compress(body, 6, mtime=0) if resource.file_name.endswith(".gz") else body
        self._write_file(resource.file_name, data)
        self._index[resource.file_name] = (self._get_file_signature(resource), quality)
        return True

    def _get_file_signature(self, resource: Resource) -> _FileSignature:
        file_status = (self.directory / resource.file_name).stat()
        return file_status.st_size, file_status.st_mtime_ns

    def _write_file(self, file_name: str, data: bytes) -> None:
        with write_atomically(self.directory / file_name) as path, path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
