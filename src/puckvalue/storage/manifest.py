"""The manifest, `run.json`: a run's settings and the files that belong to it."""

import zlib
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import msgspec

from puckvalue.exceptions import StorageError
from puckvalue.io.run_paths import MANIFEST_NAME

# Version 2 adds season partitions and `tasks`. A version 1 manifest is a valid one with neither.
FORMAT_VERSION = 2

# A larger file is checksummed only if its modification time changed, which keeps lookups fast.
MAX_ALWAYS_CHECKSUMMED_BYTES = 64 * 2**20

# JSON values by name; the type of each depends on its key.
type Settings = dict[str, Any]


class Fingerprint(msgspec.Struct, frozen=True):
    """A file's size, modification time and CRC-32. Parquet readers do not detect corrupt values."""

    size_bytes: int
    modified_nanoseconds: int
    crc32: int

    @classmethod
    def from_file(cls, path: Path) -> Self:
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, checksum)

    def matches_file(self, path: Path) -> bool:
        status = path.stat()
        can_skip_checksum = (
            status.st_mtime_ns == self.modified_nanoseconds
            and self.size_bytes > MAX_ALWAYS_CHECKSUMMED_BYTES
        )
        return status.st_size == self.size_bytes and (
            can_skip_checksum or self.from_file(path).crc32 == self.crc32
        )


class Task(msgspec.Struct, frozen=True):
    """A cached computation. Its `files` are reused while the digest of its inputs equals `key`."""

    key: str
    files: tuple[str, ...]
    # The tables that it read, if they are discovered at run time and not declared.
    inputs: tuple[str, ...] = ()


class ManifestHeader(msgspec.Struct, frozen=True):
    """The only field that every format version shares."""

    format_version: int


class Manifest(ManifestHeader, frozen=True):
    settings: Settings
    is_simulated: bool
    # Keyed by relative POSIX path. Report files are never read back, so they have no fingerprint.
    files: dict[str, Fingerprint | None]
    tasks: dict[str, Task] = {}

    def __post_init__(self) -> None:
        # The next run deletes these files, so path traversal must be rejected. PureWindowsPath
        # handles both separators; the substring test avoids constructing one for most names.
        for name in self.files:
            if ".." in name or name.startswith(("/", "\\")) or ":" in name:
                path = PureWindowsPath(name)
                if path.anchor or ".." in path.parts:
                    raise ValueError(f"{name} is outside the run directory")

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, enc_hook=str), indent=1)


def read_manifest(directory: Path) -> Manifest | None:
    """Return the manifest in `directory`, or None if there is none."""
    path = directory / MANIFEST_NAME
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=ManifestHeader).format_version
        if version > FORMAT_VERSION:
            raise StorageError(
                f"{path} has format version {version}, and this puckvalue reads up to "
                f"{FORMAT_VERSION}: upgrade puckvalue, or create a new run in another directory."
            )
        return msgspec.json.decode(content, type=Manifest)
    except FileNotFoundError, NotADirectoryError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise StorageError(
            f"{path} is damaged or is not a puckvalue manifest ({error}): restore it from a "
            "backup, or create a new run in another directory."
        ) from error
