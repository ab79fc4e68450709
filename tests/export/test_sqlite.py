"""The ADBC export, compared with the same rows inserted through SQLite."""

import sqlite3
from contextlib import closing

import numpy as np
import polars as pl

from puckvalue.export import database


def assert_matches_inserted_rows(table, path):
    database.write_database({"loaded": table.lazy(), "second": table.head(3).lazy()}, path)
    with closing(sqlite3.connect(path)) as connection:
        # integrity_check also compares every index with its table.
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        placeholders = ", ".join("?" * table.width)
        connection.executemany(f"INSERT INTO loaded VALUES ({placeholders})", table.iter_rows())
        rows = connection.execute("SELECT * FROM loaded ORDER BY rowid").fetchall()
        assert len(rows) == 2 * table.height
        assert rows[: table.height] == rows[table.height :]
        connection.execute("DELETE FROM loaded WHERE rowid % 3")
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_write_database_boundary_values_match_sqlite(tmp_path):
    powers = [sign * 2**bits for bits in range(63) for sign in (1, -1)]
    integers = [None, -(2**63), 2**63 - 1, *powers, *(power - 1 for power in powers)]
    floats = [None, float("nan"), float("inf"), -0.0, 1.0, 5e-324, -0.1]
    table = (
        pl.DataFrame({"player_id": integers})
        .join(pl.DataFrame({"value": floats}), how="cross")
        .join(pl.DataFrame({"node_id": [None, "", "Åke", "a\0b", "007", "🏒"]}), how="cross")
        .with_columns(flag=pl.col("value") > 0, unknown=None)
    )
    assert_matches_inserted_rows(table, tmp_path / "a.db")


def test_write_database_many_batches_keep_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROW_COUNT", 1000)
    game_ids = np.random.default_rng(0).integers(50, size=4000)
    table = pl.DataFrame({"game_id": game_ids, "event_number": game_ids[::-1], "text": "x"})
    assert_matches_inserted_rows(table, tmp_path / "a.db")
