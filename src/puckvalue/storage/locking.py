"""The single-writer lock on a run directory, and the check against overwriting unlisted files."""

import errno
import os
import shutil
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock, Timeout

from puckvalue.exceptions import StorageError
from puckvalue.storage.manifest import read_manifest
from puckvalue.storage.transaction import (
    INTERNAL_DIRECTORY,
    STAGING_DIRECTORY,
    WRITER_LOCK_FILE,
    finish_commit,
    list_parent_directories,
    list_relative_files,
)


@contextmanager
def acquire_write_lock(directory: Path) -> Iterator[None]:
    """Lock `directory` without blocking, and create an empty staging directory in it.

    The operating system releases the lock if the process is killed.
    """
    lock = FileLock(directory / WRITER_LOCK_FILE, blocking=False)
    is_new = not directory.exists()
    try:
        (directory / INTERNAL_DIRECTORY).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise StorageError(
            f"Another puckvalue process is writing to {directory}: "
            "wait for it, or use another output directory."
        ) from error
    except OSError as error:
        raise build_write_error(directory, error) from error
    try:
        finish_commit(directory)
        shutil.rmtree(directory / STAGING_DIRECTORY, ignore_errors=True)
        (directory / STAGING_DIRECTORY).mkdir()
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise build_write_error(directory, error) from error
        raise
    finally:
        shutil.rmtree(directory / STAGING_DIRECTORY, ignore_errors=True)
        lock.release()
        if is_new and list_relative_files(directory) in ([], [WRITER_LOCK_FILE.as_posix()]):
            # Remove the empty directory that a failed first run created.
            with suppress(OSError):
                (directory / WRITER_LOCK_FILE).unlink(missing_ok=True)
                (directory / INTERNAL_DIRECTORY).rmdir()
                directory.rmdir()


def check_path_conflicts(directory: Path, file_names: Sequence[str]) -> None:
    """Raise `StorageError` if writing `file_names` would replace a path that the manifest omits."""
    finish_commit(directory)
    manifest = read_manifest(directory)
    listed_files = manifest.files if manifest else {}
    conflicts = [
        path
        for name in file_names
        if os.path.lexists(path := directory / name)
        and not (name in listed_files and path.is_file())
        and not _is_listed_directory(directory, name, listed_files)
    ] + [
        path
        for parent in list_parent_directories(file_names)
        if (path := directory / parent).is_symlink()
        or (path.is_file() and parent.as_posix() not in listed_files)
    ]
    if conflicts:
        raise StorageError(
            f"Cannot overwrite {conflicts[0]}: it is not listed in run.json. "
            "Move it or use another output directory."
        )


def _is_listed_directory(directory: Path, name: str, listed_files: Container[str]) -> bool:
    """Test whether `name` is a directory whose files are all listed, as a partitioned table is."""
    children = list_relative_files(directory / name)
    return bool(children) and all(f"{name}/{child}" in listed_files for child in children)


def build_write_error(directory: Path, error: Exception) -> StorageError:
    return StorageError(
        f"Cannot write to {directory} ({getattr(error, 'strerror', None) or error}); any earlier "
        "run there is unchanged. Check its free space and permissions, or use another output "
        "directory."
    )
