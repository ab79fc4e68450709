"""Atomic replacement of a stored run.

A writer stages its files and manifest in `.puckvalue/staging`. The commit point is the rename of
that directory to `.puckvalue/committed`. Its files are then moved into the run directory, manifest
last. Every step after the commit point is idempotent, so if the process terminates among them, the
next process to open the directory completes the commit.
"""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

lazy from filelock import FileLock

from puckvalue.exceptions import StorageError
from puckvalue.storage.manifest import MANIFEST_NAME, read_manifest

INTERNAL_DIRECTORY = Path(".puckvalue")
STAGING_DIRECTORY = INTERNAL_DIRECTORY / "staging"
COMMITTED_DIRECTORY = INTERNAL_DIRECTORY / "committed"
WRITER_LOCK_FILE = INTERNAL_DIRECTORY / "writer.lock"
# Held only while files are moved, so a reader never blocks for a writer's whole run.
MOVE_LOCK_FILE = INTERNAL_DIRECTORY / "move.lock"


def commit_staged_files(directory: Path) -> None:
    (directory / STAGING_DIRECTORY).rename(directory / COMMITTED_DIRECTORY)
    finish_commit(directory)


def finish_commit(directory: Path) -> None:
    """Move committed files into `directory`. If there are none, nothing is written."""
    if not (directory / COMMITTED_DIRECTORY).exists():
        return
    try:
        with FileLock(directory / MOVE_LOCK_FILE):
            _move_committed_files(directory)
    except OSError as error:
        raise StorageError(
            f"The latest run in {directory} is committed, but moving its files failed ({error}): "
            "make the directory writable, free some space, and open it again."
        ) from error


def list_relative_files(directory: Path) -> list[str]:
    """List the files under `directory`, recursively, as sorted relative POSIX paths."""
    paths = (path for path in directory.rglob("*") if not path.is_dir())
    return sorted(path.relative_to(directory).as_posix() for path in paths)


def list_parent_directories(file_names: Iterable[str]) -> list[PurePosixPath]:
    """List all ancestor directories of `file_names`, parents before children."""
    paths = [*map(PurePosixPath, {name.rpartition("/")[0] for name in file_names} - {""})]
    return sorted({*(path, *path.parents[:-1]) for path in paths})


def _move_committed_files(directory: Path) -> None:
    committed_directory = directory / COMMITTED_DIRECTORY
    if new_manifest := read_manifest(committed_directory):
        if old_manifest := read_manifest(directory):
            _remove_files(directory, old_manifest.files.keys() - new_manifest.files.keys())
        names = [name for name in list_relative_files(committed_directory) if name != MANIFEST_NAME]
        for parent in list_parent_directories(names):
            (directory / parent).mkdir(exist_ok=True)
        for name in [*names, MANIFEST_NAME]:
            (committed_directory / name).replace(directory / name)
    shutil.rmtree(committed_directory, ignore_errors=True)


def _remove_files(directory: Path, file_names: set[str]) -> None:
    """Remove the files, and any of their parent directories that become empty."""
    for name in file_names:
        if (directory / name).is_file():
            (directory / name).unlink()
    for parent in reversed(list_parent_directories(file_names)):
        with suppress(OSError):
            (directory / parent).rmdir()
