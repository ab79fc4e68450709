"""Serialization of tables to the data files that the browser loads.

A page opened from `file://` can run scripts but cannot fetch files. Each data file is therefore a
script with one call, `registerDataBundle(name, payload)`, where `payload` is the bundle's tables
as column-oriented JSON, zlib-compressed and Base64-encoded.
"""

import base64
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import deflate
import polars as pl
import polars.selectors as cs

type DataBundle = Mapping[str, pl.DataFrame]

DECIMAL_PLACES = 5
# libdeflate is twice as fast as zlib. Level 2 doubles the time to save 6% of the size.
COMPRESSION_LEVEL = 1


class DataFile(NamedTuple):
    """The file `<name>.js` or, given `shard`, a file `<name>-<value>.js` for each of its values."""

    name: str
    bundle: DataBundle
    shard: pl.Expr | None = None


def round_floats(table: pl.DataFrame) -> pl.DataFrame:
    """Round float columns to `DECIMAL_PLACES`, and normalize -0.0 to 0.0.

    The sign of a sum that cancels to zero depends on the summation order.
    """
    value = cs.float().cast(pl.Float64).round(DECIMAL_PLACES)
    return table.with_columns(pl.when(value == 0).then(0.0).otherwise(value).name.keep())


def serialize_bundle(bundle: DataBundle) -> bytes:
    return _join_tables(
        bundle,
        {
            name: _serialize_rows(_encode_values(table).select(pl.all().implode()))[0]
            for name, table in bundle.items()
            if table.height
        },
    )


def write_data_file(directory: Path, file: DataFile, prefix: str = "") -> list[Path]:
    """Write `file` or its shards to `directory`, with `prefix` before each name."""
    name = prefix + file.name
    if file.shard is None:
        return [_write_script(directory, name, serialize_bundle(file.bundle))]
    shards = _serialize_shards(file.bundle, file.shard)
    return [_write_script(directory, f"{name}-{value}", content) for value, content in shards]


def _serialize_shards(bundle: DataBundle, shard: pl.Expr) -> Iterator[tuple[int, bytes]]:
    """Yield each value of `shard`, and the JSON of every table's rows that have it."""
    # One query for each table: a query for each table and shard costs more than the encoding.
    shards: defaultdict[int, dict[str, bytes]] = defaultdict(dict)
    for name, table in bundle.items():
        if table.height:
            groups = _encode_values(table).group_by(shard=shard).agg(pl.col(table.columns))
            rows = _serialize_rows(groups.drop("shard"))
            for value, columns_json in zip(groups["shard"], rows, strict=True):
                shards[value][name] = columns_json
    for value, tables in sorted(shards.items()):
        yield value, _join_tables(bundle, tables)


def _encode_values(table: pl.DataFrame) -> pl.DataFrame:
    """Round the floats, and replace each enum value by its index."""
    return round_floats(table).with_columns(cs.enum().to_physical())


def _serialize_rows(table: pl.DataFrame) -> list[bytes]:
    """Return each row as a JSON object."""
    buffer = io.BytesIO()
    table.write_ndjson(buffer)
    return buffer.getvalue().split(b"\n")[:-1]


def _join_tables(bundle: DataBundle, columns_json: Mapping[str, bytes]) -> bytes:
    """Return the JSON of `bundle`, in which a table that `columns_json` lacks is empty."""
    members = []
    for name, table in bundle.items():
        categories = {
            column: dtype.categories.to_list()
            for column, dtype in table.schema.items()
            if isinstance(dtype, pl.Enum)
        }
        header = f'{json.dumps(name)}:{{"categories":{json.dumps(categories)},"columns":'
        members.append(header.encode() + columns_json.get(name, b"{}") + b"}")
    return b"{%b}" % b",".join(members)


def _write_script(directory: Path, name: str, bundle_json: bytes) -> Path:
    payload = base64.b64encode(deflate.zlib_compress(bundle_json, COMPRESSION_LEVEL))
    path = directory / f"{name}.js"
    path.write_bytes(b'registerDataBundle("%b","%b");\n' % (name.encode(), payload))
    return path
