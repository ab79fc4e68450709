"""A model directory: the manifest `model.json`, and the Parquet tables that it lists.

Table files are content-addressed: each name ends in a SHA-256 prefix of the file's bytes. A new
model's tables therefore never overwrite the old one's, replacing the manifest commits the new model
atomically, and corruption is detected on reading.
"""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import polars as pl

from puckvalue.exceptions import StorageError
from puckvalue.io.atomic import write_atomically

FORMAT = "puckvalue-model"
FORMAT_VERSION = 1
MANIFEST_NAME = "model.json"


@dataclass(frozen=True)
class StoredModel:
    """A model's fitted state. Its `metadata` keys, table names and columns are the file format."""

    method: str
    reward: str
    metadata: Mapping[str, Any]
    tables: Mapping[str, pl.DataFrame]


class _Header(msgspec.Struct):
    format: str
    format_version: int


class _Manifest(_Header, rename={"metadata": "facts"}):
    method: str
    reward: str
    metadata: Mapping[str, Any]
    files: dict[str, Annotated[str, msgspec.Meta(pattern=r"^\w+-[0-9a-f]{16}\.parquet$")]]


def write_model(directory: Path, model: StoredModel) -> None:
    """Write `model` to `directory`, then delete the tables of the model that it replaced."""
    try:
        old_files = _list_table_files(directory / MANIFEST_NAME)
        directory.mkdir(parents=True, exist_ok=True)
        files = {name: _write_table(directory, name, table) for name, table in model.tables.items()}
        manifest = _Manifest(
            FORMAT, FORMAT_VERSION, model.method, model.reward, model.metadata, files
        )
        with write_atomically(directory / MANIFEST_NAME) as temporary_path:
            temporary_path.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        for file_name in old_files - set(files.values()):
            (directory / file_name).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot save the model in {directory}: {error.strerror}. Use another directory."
        ) from error


def read_model(directory: Path) -> StoredModel:
    """Read the model in `directory`, verifying the checksum of each table."""
    try:
        manifest = _read_manifest(directory / MANIFEST_NAME)
        tables = {
            name: _read_table(directory / file_name, name)
            for name, file_name in manifest.files.items()
        }
    except OSError as error:
        raise StorageError(
            f"Cannot open {error.filename}: {error.strerror}. Pass the directory of a saved model."
        ) from error
    return StoredModel(manifest.method, manifest.reward, manifest.metadata, tables)


def build_corruption_error(path: Path, cause: object) -> StorageError:
    return StorageError(f"{path} is damaged ({cause}). Remove it and fit the model again.")


def _list_table_files(manifest_path: Path) -> set[str]:
    try:
        return set(_read_manifest(manifest_path).files.values())
    except FileNotFoundError:
        return set()
    except StorageError as error:
        raise StorageError(
            f"Cannot overwrite {manifest_path}: it is not a model that this version of puckvalue "
            "can read. Move it or use another directory."
        ) from error


def _read_manifest(path: Path) -> _Manifest:
    content = path.read_bytes()
    try:
        header = msgspec.json.decode(content, type=_Header)
        if header.format != FORMAT:
            raise StorageError(
                f"{path} is not a puckvalue model. Pass the directory of a saved model."
            )
        if header.format_version > FORMAT_VERSION:
            raise StorageError(
                f"{path} has format version {header.format_version}, newer than the supported "
                f"{FORMAT_VERSION}. Upgrade puckvalue, or fit the model again."
            )
        return msgspec.json.decode(content, type=_Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise build_corruption_error(path, error) from error


def _compute_file_name(table_name: str, content: bytes) -> str:
    return f"{table_name}-{hashlib.sha256(content).hexdigest()[:16]}.parquet"


def _write_table(directory: Path, table_name: str, table: pl.DataFrame) -> str:
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="lz4", statistics=False)
    file_name = _compute_file_name(table_name, buffer.getvalue())
    with write_atomically(directory / file_name) as temporary_path:
        temporary_path.write_bytes(buffer.getvalue())
    return file_name


def _read_table(path: Path, table_name: str) -> pl.DataFrame:
    content = path.read_bytes()
    if path.name != _compute_file_name(table_name, content):
        raise build_corruption_error(path, "its checksum does not match its name")
    return pl.read_parquet(content)
