import csv
import datetime
import sqlite3
import zipfile
from contextlib import closing

import polars as pl
import pytest
from small_runs import write_run

from puckvalue.cli import main
from puckvalue.exceptions import StorageError, UsageError
from puckvalue.export import workbook
from puckvalue.export.events import write_events
from puckvalue.export.files import export_run
from puckvalue.storage import open_run

PLAYER_NAMES = ["=1+1", "{=SUM(A1)}", "https://example.org", "Åke O'Hara; DROP TABLE x"]
PLAYER_GAMES = pl.DataFrame(
    {
        "season": [2018, 2018, 2018, 2019],
        "game_id": [1, 1, 2, 3],
        "date": datetime.date(2018, 10, 3),
        "game_number": [1, 1, 2, 1],
        "player_id": [7, 8, 7, 7],
        "name": PLAYER_NAMES,
        "line": [[7, 8], [8], None, [7]],
        "side": pl.Series(["home"] * 4, dtype=pl.Enum(["home", "away"])),
        "direct": [-0.5, 0.25, None, 1.0],
    }
)


@pytest.fixture
def run(tmp_path):
    with write_run(tmp_path / "out", {}, is_simulated=True) as writer:
        writer.write_table("player_games", PLAYER_GAMES)
        writer.write_table("player_seasons", pl.DataFrame({"rate": [float("inf"), 1.5]}))
        writer.write_table("games", PLAYER_GAMES.select("game_id", "season").unique())
        writer.write_table("events", PLAYER_GAMES.select("game_id", event_number=1))
    return open_run(tmp_path / "out")


def execute_query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def test_export_run_csv_escapes_formulas_and_preserves_numbers(run, tmp_path):
    export_run(run, tmp_path / "a.csv", ["player_games"])
    first_row = next(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    cells = [first_row[name] for name in ("name", "direct", "line", "date", "is_simulated")]
    assert cells == ["'=1+1", "-0.5", "7 8", "2018-10-03", "true"]


def test_export_run_workbook_preserves_cell_types(run, tmp_path):
    path = tmp_path / "a.xlsx"
    export_run(run, path, ["player_games", "player_seasons"])
    sheets = pl.read_excel(path, sheet_id=0)
    expected = PLAYER_GAMES.select("name", "date", "direct", is_simulated=True)
    assert sheets["player_games"].select(expected.columns).equals(expected)
    assert sheets["player_seasons"]["rate"].to_list() == [None, 1.5]
    with zipfile.ZipFile(path) as archive:
        sheet_xml = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet_xml
    assert b"hyperlink" not in sheet_xml


def test_export_run_workbook_default_excludes_large_tables(run, tmp_path):
    assert export_run(run, tmp_path / "a.xlsx") == ["player_seasons", "games"]


def test_export_run_database_has_types_and_indexes(run, tmp_path):
    path = tmp_path / "a.sqlite"
    export_run(run, path, ["player_games"])
    statement = (
        "SELECT name, date, line, direct, is_simulated FROM player_games WHERE player_id = 8"
    )
    assert execute_query(path, statement) == [(PLAYER_NAMES[1], "2018-10-03", "8", 0.25, 1)]
    assert "USING INDEX" in execute_query(path, "EXPLAIN QUERY PLAN " + statement)[0][-1]


def test_export_run_existing_database_is_replaced_unless_foreign(run, tmp_path):
    export_run(run, tmp_path / "exported.db", ["games"])
    export_run(run, tmp_path / "exported.db", ["events"], season=2018)
    assert execute_query(tmp_path / "exported.db", "SELECT game_id FROM events") == [
        (1,),
        (1,),
        (2,),
    ]
    execute_query(tmp_path / "foreign.db", "CREATE TABLE scouting (note)")
    with pytest.raises(StorageError, match="--overwrite"):
        export_run(run, tmp_path / "foreign.db", ["games"])
    assert execute_query(tmp_path / "foreign.db", "SELECT name FROM sqlite_master") == [
        ("scouting",)
    ]


def test_export_command_matrix_writes_games_by_player(run, tmp_path):
    path = tmp_path / "matrix.csv"
    options = ["--table", "matrix", "--metric", "direct", "--season", "2018-19"]
    assert main(["export", str(path), *options, "--out", str(run.directory)]) == 0
    assert path.read_text() == "game_number,7,8,is_simulated\n1,-0.5,0.25,true\n2,,,true\n"


def test_export_run_row_limit_exceeded_preserves_existing_file(run, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROW_COUNT", 3)
    (tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(UsageError, match="player_games has 4 rows"):
        export_run(run, tmp_path / "a.xlsx", ["games", "player_games"], overwrite=True)
    assert (tmp_path / "a.xlsx").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.xlsx", "out"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.txt", {}, "suffix of path must be one of .sqlite"),
        ("a.csv", {"tables": ["games", "events"]}, "one table"),
        ("a.csv", {"tables": ["goals"]}, "must be one of events, games"),
        ("a.csv", {"metric": "net"}, "only to the table 'matrix'"),
        ("a.csv", {"season": 1990}, "2018, 2019"),
        ("missing/a.csv", {}, "directory exists"),
    ],
)
def test_export_run_invalid_argument_raises_and_writes_nothing(
    run, tmp_path, name, options, message
):
    with pytest.raises((UsageError, StorageError), match=message):
        export_run(run, tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_export_run_existing_workbook_is_replaced_unless_foreign(run, tmp_path):
    path = tmp_path / "cap.xlsx"
    pl.DataFrame({"name": ["Orv Tarn"]}).write_excel(path)
    original_bytes = path.read_bytes()
    with pytest.raises(StorageError, match="--overwrite"):
        export_run(run, path, ["games"])
    assert path.read_bytes() == original_bytes
    for name in ("games", "events"):
        assert export_run(run, tmp_path / "exported.xlsx", [name]) == [name]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.sqlite"])
def test_export_command_existing_user_file_requires_overwrite(run, tmp_path, capsys, name):
    path = tmp_path / name
    path.write_text("notes")
    arguments = ["export", str(path), "--table", "games", "--out", str(run.directory)]
    assert main(arguments) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert path.read_text() == "notes"
    assert main([*arguments, "--overwrite"]) == 0
    assert path.read_bytes() != b"notes"
    assert main(arguments) == 0


@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_export_run_table_added_to_export_requires_overwrite(run, tmp_path, journal_mode):
    path = tmp_path / "a.sqlite"
    export_run(run, path, ["games"])
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA journal_mode = {journal_mode}; CREATE TABLE notes (a)")
        with pytest.raises(StorageError, match="overwrite=True"):
            export_run(run, path, ["games"])
        assert execute_query(path, "SELECT * FROM notes") == []
        export_run(run, path, ["player_seasons"], overwrite=True)
        assert execute_query(path, "SELECT name FROM sqlite_schema") == [("player_seasons",)]


def test_export_run_sheet_added_to_export_requires_overwrite(run, tmp_path):
    path = tmp_path / "a.xlsx"
    export_run(run, path, ["games"])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "<worksheet/>")
    with pytest.raises(StorageError, match="overwrite=True"):
        export_run(run, path, ["games"])


def test_write_events_modified_export_requires_overwrite(league, tmp_path):
    games = league.games.filter(game_id=league.games.games["game_id"][0])
    path = write_events(games, tmp_path / "a.csv")
    expected = write_events(games, path).read_bytes()
    path.write_bytes(expected + b"note")
    with pytest.raises(StorageError, match="overwrite=True"):
        write_events(games, path)
    assert write_events(games, path, overwrite=True).read_bytes() == expected


def test_export_run_workbook_omits_local_directories(tmp_path):
    files = ["/home/ann/a.csv", "/home/ann/games/b.csv", "C:\\Users\\ann\\c.csv"]
    problems = pl.DataFrame({"file": files, "message": f"1/2 of {files[1]} is missing"})
    with write_run(tmp_path / "out", {}, is_simulated=True) as writer:
        writer.write_table("problems", problems)
    export_run(open_run(tmp_path / "out"), tmp_path / "a.xlsx")
    sheet = pl.read_excel(tmp_path / "a.xlsx")
    assert sheet["file"].to_list() == ["a.csv", "b.csv", "c.csv"]
    assert set(sheet["message"]) == {"1/2 of b.csv is missing"}


def test_export_run_workbook_default_selects_tables_by_grain(tmp_path):
    columns_by_table = {
        "backtest": ["player_id", "game_number"],
        "comparables": ["player_id", "comparable_id"],
        "game_units": ["game_id", "skater_1", "skater_2"],
        "lines": ["player_ids", "position"],
        "pairs": ["player_ids"],
        "pay_quantiles": ["player_id", "quantile"],
        "problems": ["file", "game_id"],
        "unlisted_by_game": ["game_id", "player_id"],
        "unlisted_by_season": ["season", "player_id"],
    }
    with write_run(tmp_path / "out", {}, is_simulated=True) as writer:
        for name, columns in columns_by_table.items():
            writer.write_table(name, pl.DataFrame(dict.fromkeys(columns, "1")))
    names = export_run(open_run(tmp_path / "out"), tmp_path / "a.xlsx")
    assert names == ["lines", "problems", "unlisted_by_season"]
