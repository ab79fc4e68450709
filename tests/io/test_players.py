from datetime import date

import polars as pl
import pytest

import puckvalue as pv

EXPECTED = [(7, "Åke Exempel", "F", date(1999, 3, 25)), (8, "Bo Test", "D", None)]
COLUMNS = ["player_id", "name", "position", "birth_date"]


@pytest.mark.parametrize(
    "content",
    [
        "player_id,name,position,birth_date\n7,Åke Exempel,C,1999-03-25\n8,Bo Test,D,\n".encode(),
        "Roster\n\nID;Player;Pos;DOB\n7,0;Åke Exempel;LW;25.03.1999\n;;;\n8;Bo Test;RD\n".encode(
            "cp1252"
        ),
        'playerId\tName\tPOS\tBorn\n7\tÅke Exempel\tC\t"Mar. 25, 1999"\n8\tBo Test\tD\t'.encode(
            "utf-16"
        ),
    ],
    ids=["clean", "european", "excel-text"],
)
def test_read_players_with_any_csv_dialect_returns_same_rows(tmp_path, content):
    (tmp_path / "players.csv").write_bytes(content)
    assert pv.read_players(tmp_path / "players.csv").select(COLUMNS).rows() == EXPECTED


def test_read_players_with_workbook_returns_same_rows(tmp_path):
    table = pl.DataFrame(EXPECTED, ["id", "name", "position", "birth date"], orient="row")
    table.write_excel(tmp_path / "players.xlsx", position="A3")
    assert pv.read_players(tmp_path / "players.xlsx").select(COLUMNS).rows() == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,position\nBo,D\n", "no column for the player's id"),
        ("id,position\n7,C\nx8,D\n", "row 3: 'x8'"),
        ("id,position\n7,Zamboni\n", "row 2: 'Zamboni'"),
        ("id,dob\n7,01/02/1999\n", "day-first or month-first"),
    ],
)
def test_read_players_with_invalid_file_reports_cause(tmp_path, text, cause):
    (tmp_path / "players.csv").write_text(text)
    with pytest.raises(pv.InputError, match=rf"players\.csv.*{cause}"):
        pv.read_players(tmp_path / "players.csv")


@pytest.mark.parametrize(
    "text",
    [
        "player_id,firstName,lastName,primaryPosition,shootsCatches\n7,Arlo,Venn,LW,R\n",
        "id,firstName.default,lastName.default,positionCode,Shoots\n7,Arlo,Venn,L,Right\n",
        "fullName,id,code,name,shootsCatches\nArlo Venn,7,L,Left Wing,R\n",
        "player_id,name,position,handedness,detailed_position\n7,Arlo Venn,F,R,LW\n",
    ],
    ids=["split_name", "nested_name", "position_under_name", "own_schema"],
)
def test_read_players_with_any_headers_keeps_all_attributes(tmp_path, text):
    (tmp_path / "players.csv").write_text(text)
    expected = [(7, "Arlo Venn", "F", None, "R", "LW")]
    assert pv.read_players(tmp_path / "players.csv").rows() == expected
