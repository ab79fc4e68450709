"""Writing a file at a path that the user chose, without discarding the user's data.

Without `overwrite`, an existing file is replaced only if it is empty, or is byte for byte what the
same function last wrote at that path. The digests are kept in the user's cache directory, since a
CSV file has no field for one. A missing digest makes the check fail, which is the safe outcome.
"""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from puckvalue.exceptions import StorageError

STAGING_PREFIX = ".puckvalue-export-"
OVERWRITE_REMEDY = "choose another path, or replace it with --overwrite (Python: overwrite=True)."


@contextmanager
def write_output_file(path: Path, producer: str, overwrite: bool) -> Iterator[Path]:
    """Yield a path in a staging directory, and rename it to `path` if the block succeeds.

    `producer` names the calling function, so that one kind of output never replaces another.
    Raises `StorageError` if `path` holds the user's data, or on any `OSError`.
    """
    try:
        target_path = path.resolve()
        record_path = _get_record_path(target_path, producer)
        if not overwrite:
            _require_replaceable(path, record_path)
        with _create_staging_directory(target_path.parent) as staging_directory:
            staged_path = staging_directory / f"output{path.suffix}"
            yield staged_path
            digest = _compute_digest(staged_path)
            if not overwrite:
                # The user may have saved the file while the block ran.
                _require_replaceable(path, record_path)
            staged_path.replace(target_path)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path} ({error.strerror or error}): check that its directory exists and "
            "has free space, and that no other program has the file open."
        ) from error
    with suppress(OSError):
        record_path.parent.mkdir(parents=True, exist_ok=True)
        record_path.write_bytes(digest)


def _get_record_path(path: Path, producer: str) -> Path:
    path_digest = hashlib.sha256(bytes(path)).hexdigest()
    return user_cache_path("puckvalue", False) / "exports" / f"{producer}-{path_digest}"


def _compute_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _require_replaceable(path: Path, record_path: Path) -> None:
    if not path.exists() or path.stat().st_size == 0:
        return
    with suppress(OSError):
        if record_path.read_bytes() == _compute_digest(path):
            return
    raise StorageError(
        f"{path} exists, and is not known to be an unmodified earlier export: {OVERWRITE_REMEDY}"
    )


@contextmanager
def _create_staging_directory(parent: Path) -> Iterator[Path]:
    """Yield a new directory in `parent`, first deleting those of killed processes.

    A process locks `<directory>.lock` while its directory exists. The operating system releases
    the lock of a killed process.
    """
    for lock_path in parent.glob(f"{STAGING_PREFIX}*.lock"):
        # filelock's Timeout is an OSError: the directory belongs to a running process.
        with suppress(OSError), _lock_directory(lock_path.with_suffix(""), blocking=False):
            pass
    # FileLock would create a missing `parent`.
    parent.resolve(strict=True)
    directory = parent / f"{STAGING_PREFIX}{uuid.uuid4().hex}"
    with _lock_directory(directory, blocking=True):
        directory.mkdir()
        yield directory


@contextmanager
def _lock_directory(directory: Path, blocking: bool) -> Iterator[None]:
    """Hold the lock of `directory`, and delete the directory and its lock file on exit."""
    lock_path = directory.with_suffix(".lock")
    acquired_lock = FileLock(lock_path).acquire(blocking=blocking)
    try:
        with acquired_lock:
            try:
                yield
            finally:
                shutil.rmtree(directory, ignore_errors=True)
    finally:
        lock_path.unlink(missing_ok=True)
