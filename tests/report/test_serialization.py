import base64
import json
import zlib

import polars as pl

from puckvalue.report.serialization import DataFile, serialize_bundle, write_data_file


def read_columns(path):
    bundle = json.loads(zlib.decompress(base64.b64decode(path.read_text().split('"')[3])))
    return {name: table["columns"] for name, table in bundle.items()}


def test_write_data_file_with_shard_splits_every_table_in_row_order(tmp_path):
    bundle = {
        "names": pl.DataFrame({"id": [3, 2, 1], "name": ["a\nb", None, "c\u2028d"]}),
        "values": pl.DataFrame({"id": [4], "value": [1 / 3]}),
        "absent": pl.DataFrame(),
    }
    paths = write_data_file(tmp_path, DataFile("rows", bundle, pl.col("id") % 2), "2030-")
    assert [path.name for path in paths] == ["2030-rows-0.js", "2030-rows-1.js"]
    assert list(map(read_columns, paths)) == [
        {
            "names": {"id": [2], "name": [None]},
            "values": {"id": [4], "value": [0.33333]},
            "absent": {},
        },
        {"names": {"id": [3, 1], "name": ["a\nb", "c\u2028d"]}, "values": {}, "absent": {}},
    ]


def test_serialize_bundle_value_that_rounds_to_zero_has_no_sign():
    bundle = {"rows": pl.DataFrame({"value": [-1e-9, None, -0.5]})}
    assert b'{"value":[0.0,null,-0.5]}' in serialize_bundle(bundle)
