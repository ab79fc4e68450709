from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from xlsxwriter import Workbook

import puckvalue as pv
from puckvalue.io.salaries.money import parse_dollars
from puckvalue.io.salaries.read import read_corrections, read_salaries


@pytest.mark.parametrize(
    ("header", "high", "low"),
    [
        ("Cap Hit", "$12,500,000", "$925,000"),
        ("CAP_HIT", "12500000", "925000.00"),
        ("AAV", "12.5M", "925k"),
        ("AAV", "$12.500 million", "925,000"),
        ("salary", "12,5", "0,925"),
        ("salary", "12.5", ".925"),
        ("Salary", "12.500.000,00 $", "925.000"),
        ("Salary", "12\N{NO-BREAK SPACE}500\N{NO-BREAK SPACE}000", "925 000"),
        ("Salary ($M)", "12.500", "0.925"),
        ("Cap hit ($000)", "12,500", "925"),
        ("2030-31 Cap Hit", "1.25E+07", "9.25e5"),
    ],
)
def test_read_salaries_with_any_amount_notation_returns_dollars(write_text_file, header, high, low):
    table = read_salaries(write_text_file(f"Player;{header}\nAnn Alder;{high}\nBo Birch;{low}\n"))
    assert table["cap_hit"].to_list() == [12_500_000, 925_000]


def test_read_salaries_with_title_and_total_rows_parses_contracts(write_text_file):
    text = (
        "Payroll, autumn\n\nPLAYER,Cap Hit %,Cap Hit,Pos,Date of Birth,Type,Expiry,Exp. Year,+/-\n"
        '"Ålder, Ånn",5.1,"$4,000,000",LD/RD,"Sep. 7, 2005",Entry-Level,UFANo QO,2032-33,(3)\n'
        '\nBo Birch,,UFA,G,,Standard (1-way),UFA,2031\nTotal,,"$84,000,000",,,,,\n'
    )
    first, second = read_salaries(write_text_file(text, "caps_2030-31.csv")).to_dicts()
    expected = {"row": 4, "season": 2030, "name": "Ånn Ålder", "position": "D", "cap_hit": 4e6}
    expected |= {"birth_date": date(2005, 9, 7), "contract_type": "entry_level"}
    expected |= {"expiry_status": "RFA", "expiry_year": 2033, "plus_minus": -3}
    assert {name: first[name] for name in expected} == expected
    assert (second["cap_hit"], second["expiry_year"]) == (None, 2031)


def test_read_salaries_from_csv_xlsx_or_frame_returns_same_table(league, tmp_path):
    league.salaries.write_csv(tmp_path / "pay.csv")
    league.salaries.write_excel(tmp_path / "pay.xlsx")
    for source in (tmp_path / "pay.csv", tmp_path / "pay.xlsx", league.salaries):
        table = read_salaries(source).select(league.salaries.columns)
        assert_frame_equal(table, league.salaries, check_dtypes=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,salary\nA B,12500\nC D,925\n", "dollars or thousands.*--salary-unit"),
        ("name,salary\nA B,12.5\nC D,925000\n", "row 2.*one unit"),
        ("name,salary\nA B,lots\n", "row 2: 'lots'.*not an amount"),
        ("name,salary\nA B,€900000\nC D,$800000\n", "row 3.*not in EUR"),
        ("name,salary,pay\nA B,1,2\n", "salary or pay.*--salary-column"),
        ("name,cap hit %\nA B,5.1\n", "no column is headed.*--salary-column"),
        ("name,salary\n", "lists no player"),
        ("team,salary\nTOR,1\n", "no column for the player"),
        ("name,salary,season\nA B,1,last\n", "row 2.*not a season"),
    ],
)
def test_read_salaries_with_invalid_file_reports_cause(write_text_file, text, message):
    with pytest.raises(pv.InputError, match=f"pay.csv.*{message}"):
        read_salaries(write_text_file(text))


def test_read_salaries_with_explicit_options_overrides_inference(write_text_file):
    path = write_text_file("First name,Last name,2030-31,2031-32\nAnn,Alder,900,12500\n")
    table = read_salaries(path, column="2031-32", unit="thousands")
    assert table.select("name", "season", "cap_hit").row(0) == ("Ann Alder", 2031, 12.5e6)
    assert read_salaries(path, column="2030-31", unit="thousands", season=2029)["season"][0] == 2029


def test_parse_dollars_with_any_notation_returns_dollars():
    assert {parse_dollars(text) for text in ("4.5M", "$4,500,000", "4,5", "4500k")} == {4.5e6}
    with pytest.raises(pv.UsageError, match="not an annual salary"):
        parse_dollars("plenty")


def test_read_corrections_with_blank_id_returns_null(write_text_file):
    table = read_corrections(write_text_file('Name,Player ID\n"Alder, Ann",7\nBo Birch,\n'))
    assert table.select("name", "player_id").rows() == [("Ann Alder", 7), ("Bo Birch", None)]


def test_read_salaries_with_real_files_needs_no_options(real_data):
    table = read_salaries(sorted((real_data / "salaries").iterdir()))
    maxima = table.group_by("season").agg(pl.max("cap_hit"))
    assert sorted(maxima["season"]) == [2007, 2008, 2014, 2018, 2019, 2020]
    assert maxima["cap_hit"].is_between(8e6, 13e6).all()


def test_read_salaries_with_workbook_reads_sheets_with_equal_headers(tmp_path):
    with Workbook(tmp_path / "cap.xlsx") as workbook:
        for title, name in (("2030-31", "Orv Tarn"), ("2031-32", "Bex Quill")):
            pl.DataFrame({"Player": [name], "Cap Hit": [2e6]}).write_excel(workbook, title)
        pl.DataFrame({"Player": ["Gav Husk"], "Buyout": [1e6]}).write_excel(workbook, "Buyouts")
    contracts = pv.read_salaries(tmp_path / "cap.xlsx")
    assert contracts.select("season", "name").rows() == [(2030, "Orv Tarn"), (2031, "Bex Quill")]


def test_read_salaries_with_capfriendly_columns_keeps_hand_position_and_clause(write_text_file):
    text = (
        'PLAYER,POS,HANDED,CLAUSE,CAP HIT\nA B,"RW, C",Left,"NMC, M-NTC",9M\n'
        "C D,LD/RD,Right,,2M\nE F,F,,No-trade,3M\n"
    )
    table = read_salaries(write_text_file(text))
    assert table.select("detailed_position", "handedness", "clause").rows() == [
        ("RW", "L", "M-NTC, NMC"),
        ("D", "R", "none"),
        (None, None, "NTC"),
    ]
