"""Salary tables as they are copied from web pages and spreadsheets."""

from datetime import date

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.io.salaries.seasons import resolve_season_years

BY_SEASON = pl.DataFrame({"season": [2018], "player_id": 7, "name": "Arlo Venn", "games_played": 3})
TWO_YEARS_CSV = "player,GP,cap hit,year\nArlo Venn,{},1M,2018\nArlo Venn,{},9M,2019\n"


@pytest.mark.parametrize(
    ("cell", "position", "team"),
    [
        ("12. Otto Van Brekke", None, None),
        ("#9 Van Brekke, Otto", None, None),
        ("Otto Van Brekke\\vanbrot01", None, None),
        ("Otto Van Brekke, F, FOX", "F", "FOX"),
        ("Van Brekke, Otto, LD, FOX", "D", "FOX"),
        ("3 Otto Van Brekke FOX C/LW", "F", "FOX"),
        ("Otto Van Brekke (FOX - G)", "G", "FOX"),
        ("Otto Van Brekke, RW, Fox Valley", "F", None),
        ("Otto Van Brekke (FOX)", None, "FOX"),
        ("Otto Van Brekke - D", "D", None),
    ],
)
def test_read_salaries_decorated_name_is_split(cell, position, team):
    table = pv.read_salaries(pl.DataFrame({"player": [cell], "salary": 1e6}))
    assert table.select("name", "position", "team").row(0) == ("Otto Van Brekke", position, team)


def test_read_salaries_capitals_in_few_names_are_kept():
    names = ["Jean Luc ROY", "Van Brekke, C", "Arlo Venn", "DAG FERRIN"]
    table = pv.read_salaries(pl.DataFrame({"player": names, "salary": 1e6}))
    assert table["name"].to_list() == ["Jean Luc ROY", "C Van Brekke", *names[2:]]


@pytest.mark.parametrize("credit", ["-41667.0", "-$41,667", "($41,667)", "$\N{MINUS SIGN}0.04M"])
def test_read_salaries_credit_is_skipped_with_warning(write_text_file, caplog, credit):
    table = pv.read_salaries(write_text_file(f"Player;Cap Hit\nA B;{credit}\nC D;2M\n"))
    assert table.select("row", "cap_hit").rows() == [(3, 2e6)]
    assert "row 2" in caplog.text


def test_read_salaries_invalid_optional_cells_are_null(write_text_file, caplog):
    text = (
        "name,salary,born,length,exp year,salary cap\nA B,1M,90-01-20,x,soon,?!\nC D,2M,x,2,2031,\n"
    )
    table = pv.read_salaries(write_text_file(text))
    assert table.select("birth_date", "length_years", "expiry_year", "salary_cap").rows() == [
        (date(1990, 1, 20), None, None, None),
        (None, 2, 2031, None),
    ]
    assert "row 3: 'x' under 'born'" in caplog.text


@pytest.mark.parametrize(
    ("header", "low", "high"),
    [("salary", "$35,000", "80000"), ("Salary (k)", "35", "80"), ("pay", "35 000 €", "€80k")],
)
def test_read_salaries_small_league_keeps_amounts(write_text_file, header, low, high):
    text = f"name;{header};salary cap\nA B;{low};900000\nC D;{high};900000\n"
    table = pv.read_salaries(write_text_file(text))
    assert table.select("cap_hit", "salary_cap").rows() == [(35e3, 9e5), (80e3, 9e5)]


def test_read_salaries_mac_roman_file_is_decoded(tmp_path):
    (tmp_path / "pay.csv").write_bytes("name,salary\rA Rivière,2M\r".encode("mac_roman"))
    assert pv.read_salaries(tmp_path / "pay.csv")["name"].to_list() == ["A Rivière"]


def test_read_salaries_player_column_selects_names(write_text_file):
    path = write_text_file("name,Spelare,salary\nOwls,Arlo Venn,2M\n")
    assert pv.read_salaries(path, player_column="Spelare")["name"].to_list() == ["Arlo Venn"]


def test_read_salaries_column_per_season_gives_row_per_season(write_text_file):
    path = write_text_file("Player,2030-31,2031-32,2032-33\nA B,1M,2M,UFA\nC D,3M,RFA,\n")
    columns = ["name", "season", "cap_hit", "expiry_year", "expiry_status"]
    assert pv.read_salaries(path).select(columns).rows() == [
        ("A B", 2030, 1e6, 2032, "UFA"),
        ("C D", 2030, 3e6, 2031, "RFA"),
        ("A B", 2031, 2e6, 2032, "UFA"),
    ]
    assert pv.read_salaries(path, season=2031)["cap_hit"].to_list() == [2e6]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pay_2324.csv", 2023),
        ("pay 19-20.csv", 2019),
        ("pay2021.csv", None),
        ("2023-10-11.csv", None),
    ],
)
def test_read_salaries_short_season_in_file_name_is_used(write_text_file, name, expected):
    assert pv.read_salaries(write_text_file("name,pay\nA B,1M\n", name))["season"][0] == expected


@pytest.mark.parametrize(
    ("name", "columns", "cells", "expected"),
    [
        ("pay_2018-19.csv", "team", "OWL", 2018),
        ("pay.csv", "salary cap", "79.5M", 2018),
        ("pay.csv", "salary cap", "81.5M", 2019),
        ("pay.csv", "length,exp year", "2,2019", 2018),
        ("pay.csv", "length,exp year", "2,2021", 2019),
        ("pay.csv", "age,born", "28,1990-03-01", 2018),
    ],
)
def test_read_salaries_lone_year_follows_evidence(write_text_file, name, columns, cells, expected):
    path = write_text_file(f"name,pay,year,{columns}\n" + f"A B,1M,2019,{cells}\n" * 20, name)
    table = pv.read_salaries(path)
    assert (table["season"][0], "is_year_undecided" in table) == (expected, False)


@pytest.mark.parametrize(("games_played", "expected"), [((62, 3), 9e6), ((3, 62), 1e6)])
def test_resolve_season_years_follows_games_played(write_text_file, games_played, expected):
    salaries = pv.read_salaries(write_text_file(TWO_YEARS_CSV.format(*games_played)))
    assert resolve_season_years(salaries, BY_SEASON).filter(season=2018)["cap_hit"].to_list() == [
        expected
    ]


def test_resolve_season_years_without_evidence_requires_year(write_text_file):
    path = write_text_file(TWO_YEARS_CSV.format("", ""))
    with pytest.raises(pv.InputError, match=r"pay\.csv: the year 2019 .*--salary-year"):
        resolve_season_years(pv.read_salaries(path), BY_SEASON)
    assert pv.read_salaries(path, year="end")["season"].to_list() == [2017, 2018]
