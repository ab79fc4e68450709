import polars as pl
import pytest

import puckvalue as pv
from puckvalue.contracts.match_list import match_list
from puckvalue.contracts.matching import match_salaries
from puckvalue.io.salaries.read import read_salaries


@pytest.fixture
def match_rows(write_text_file):
    def match_csv_rows(table, *rows, header="name,salary,pos,team,born", corrections=None):
        salaries = read_salaries(write_text_file("\n".join([header, *rows])))
        return match_salaries(table, salaries, corrections)

    return match_csv_rows


@pytest.mark.parametrize(
    ("game_name", "contract_name"),
    [
        ("Matt Fernby", "Matthew Fernby"),
        ("Mike Fernby", "Michael Fernby"),
        ("Evgenii Borovyev", "Yevgeny Boroviev"),
        ("Alexei Zhurkov", "Aleksey Zhurkov"),
        ("Tim Stürmle", "Tim Stuermle"),
        ("T.J. O'Fern", "TJ OFern"),
        ("Jean-Guy Fernby", "JG Fernby"),
        ("Max Fernby-Oak", "Max Fernby"),
        ("Max Fernby", "M. Fernby"),
        ("Max van Fernby Jr.", "MAX VANFERNBY"),
    ],
)
def test_match_salaries_with_spelling_variant_matches_player(
    players, match_rows, game_name, contract_name
):
    table = players(("Other Player", "F", "AAA", None), (game_name, "F", "AAA", None))
    assert match_rows(table, f"{contract_name},1")["player_id"].to_list() == [2]


@pytest.mark.parametrize(
    "row",
    [
        "Henrik Fernby,1,F,AAA,2000-01-02",
        "Daniel Fernby,1,F,AAA,1994-05-06",
        "Daniel Fernby,1,G,AAA,",
        "Daniel Fernly,1,F,BBB,",
        "Dan Fernby,1,D,BBB,",
    ],
    ids=["twin", "older namesake", "goalie", "another family", "another position"],
)
def test_match_salaries_with_conflicting_fields_lists_candidate_only(players, match_rows, row):
    contracts = match_rows(players(("Daniel Fernby", "F", "AAA", "2000-01-02")), row)
    assert contracts.select("player_id", "match").row(0) == (None, "unmatched")
    assert contracts["candidates"][0] == "Daniel Fernby (F, AAA, 2000-01-02, 1)"


@pytest.mark.parametrize(
    ("first", "second"),
    [("D,,", "F,,"), (",BBB,", ",AAA,"), (",,1999-03-04", ",,2000-01-02")],
)
def test_match_salaries_with_namesakes_uses_position_team_or_birth_date(
    players, match_rows, first, second
):
    table = players(("Sam Oak", "F", "AAA", "2000-01-02"), ("Sam Oak", "D", "BBB", "1999-03-04"))
    assert match_rows(table, f"Sam Oak,1,{first}", f"Sam Oak,2,{second}")[
        "player_id"
    ].to_list() == [
        2,
        1,
    ]


def test_match_salaries_with_identical_namesakes_is_ambiguous_until_corrected(players, match_rows):
    table = players(("Sam Oak", "F", "AAA", None), ("Sam Oak", "D", "BBB", None))
    rows = "Sam Oak,1", "Sam Oak,2"
    contracts = match_rows(table, *rows)
    assert contracts["match"].to_list() == ["ambiguous"] * 2
    assert contracts["candidates"][0] == "Sam Oak (F, AAA, 1); Sam Oak (D, BBB, 2)"
    assert (
        match_list(table, contracts)["match"].to_list() == ["ambiguous"] * 2 + ["no_contract"] * 2
    )
    corrections = pl.DataFrame({"name": "sam oak", "row": [2, 3], "player_id": [2, None]})
    corrected = match_rows(table, *rows, corrections=corrections)
    assert corrected.select("player_id", "match").rows() == [(2, "correction"), (None, "excluded")]
    with pytest.raises(pv.InputError, match="player_id 9, which does not occur"):
        match_rows(table, *rows, corrections=corrections.with_columns(player_id=9))


def test_match_salaries_with_repeated_contract_is_ambiguous_only_if_amounts_differ(
    players, match_rows
):
    table = players(("Sam Oak", "F", "AAA", None))
    assert match_rows(table, "Sam Oak,1,F,AAA", "Sam Oak,1,F,BBB")["player_id"].to_list() == [1]
    assert set(match_rows(table, "Sam Oak,1", "Sam Oak,2")["match"]) == {"ambiguous"}


def test_match_salaries_with_ids_overrides_names_only_for_league_ids(players, match_rows):
    table = players(("Sam Oak", "F", "AAA", None), ("Bo Birch", "F", "AAA", None))
    header = "nhl id,name,salary"
    with_league_ids = match_rows(table, "2,Robert B,1", "77,Sam Oak,1", header=header)
    assert with_league_ids["player_id"].to_list() == [2, None]
    with_foreign_ids = match_rows(table, "76,Bo Birch,1", "77,Sam Oak,1", header=header)
    assert with_foreign_ids["player_id"].to_list() == [2, 1]


def test_match_salaries_with_other_season_raises(players, match_rows):
    with pytest.raises(pv.InputError, match=r"2031-32 and the games for 2030-31.*--salary-season"):
        match_rows(
            players(("Sam Oak", "F", "AAA", None)), "Sam Oak,1,2031", header="name,aav,season"
        )


def test_match_salaries_by_name_equals_match_by_id(by_season, league):
    by_id = match_salaries(by_season, league.salaries)
    by_name = match_salaries(by_season, league.salaries.drop("player_id"))
    assert by_id["player_id"].count() == by_season.filter(is_playoff=False).height
    assert by_name["player_id"].equals(by_id["player_id"])
