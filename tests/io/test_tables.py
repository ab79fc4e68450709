import io

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.io.tables import concat_tables, read_table
from puckvalue.io.text import decode_text

FRAME = pl.DataFrame({"id": [7, 8], "name": ["Åsa Lind", "Bo, Jr."]})


def has_id(header):
    return "id" in header


def serialize(write, **options):
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "$$$;;|€", "id,name\n" + "1,2\n" * 500 + "3,Lafrenière"])
def test_decode_text_supported_encoding_round_trips(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("source", "expected_row_number"),
    [
        (FRAME.lazy(), 1),
        (serialize(FRAME.write_parquet), 1),
        (serialize(FRAME.write_excel, position="A3"), 3),
        (b"Roster, 2030\n\n" + serialize(FRAME.write_csv, separator=";"), 3),
        ('id, "full\nname"\n7, Åsa Lind\n8, "Bo, Jr."'.encode("cp1252"), 1),
    ],
    ids=["frame", "parquet", "xlsx", "csv_with_title", "csv_with_irregular_quotes"],
)
def test_read_table_any_format_gives_same_rows(source, expected_row_number):
    (table,) = read_table(source, "roster", has_id)
    assert table.header_row_number == expected_row_number
    assert list(map(tuple, table.iter_rows())) == FRAME.cast(pl.String).rows()


@pytest.mark.parametrize(
    "data", [b"PAR1 invalid", b"PK\x03\x04 invalid", b"\xd0\xcf\x11\xe0 invalid"]
)
def test_read_table_damaged_binary_file_raises(data):
    with pytest.raises(pv.InputError, match="roster: is damaged"):
        list(read_table(data, "roster", has_id))


def test_concat_tables_unclosed_quote_rejects_only_that_file():
    bodies = {"a": b'1, "x\ny"\n2,z', "b": b'3,"x\n4,y\n', "c": b"5\n"}
    tables = [*read_table(b"id,name\n" + body, name, has_id) for name, body in bodies.items()]
    rows, malformed_files = concat_tables(tables, {"id": 0, "name": 1})
    assert rows.rows() == [("1", "x\ny", "a", 2), ("2", "z", "a", 3), ("5", None, "c", 2)]
    assert malformed_files == ["b"]


def test_read_table_binary_data_gives_no_table():
    assert list(read_table(bytes(range(256)) * 4, "image", has_id)) == []


def test_read_table_header_with_several_delimiters_uses_the_one_that_matches():
    (table,) = read_table(b"id;pay, in dollars, net\n7;1,5\n", "roster", has_id)
    assert list(table.iter_rows()) == [["7", "1,5"]]
