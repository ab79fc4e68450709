import polars as pl
import pytest

import puckvalue as pv
from puckvalue.identity.name_matching import is_same_name
from puckvalue.identity.search import find_player

NAME_VARIANTS = [
    ("Evgenii Fernov", "Yevgeny Fernov"),
    ("Chuck Fernby", "Charles Fernby"),
    ("Ted Fernby", "Edward Fernby"),
    ("Mike Fernby", "Michael Fernby"),
    ("Sasha Fernov", "Alexander Fernov"),
    ("Thordur Fernsson", "Þórður Fernsson"),
    ("Ivan Petrov", "Иван Петров"),
]
DISTINCT_NAMES = [
    ("Henrik Fernby", "Daniel Fernby"),
    ("Joe Fernby", "John Fernby"),
    ("Patrick Fernby", "Peter Fernby"),
    ("Bill Fernby", "Robert Fernby"),
    ("Ian Fernby", "John Fernby"),
    ("Chuck Fernby", "Charles Oak"),
]


@pytest.mark.parametrize(("left", "right"), NAME_VARIANTS + DISTINCT_NAMES)
def test_name_matching_in_games_salaries_and_search_agrees(read_named_games, left, right):
    expected = (left, right) in NAME_VARIANTS
    players = pl.DataFrame({"player_id": [7], "name": right, "position": "F"})
    assert is_same_name(left, right) == is_same_name(right, left) == expected

    games = read_named_games([left], players=players)
    assert (games.players["player_id"].item() == 7) == expected

    by_season = players.with_columns(season=2030, games_played=50, team=pl.lit("HOM"))
    salaries = pv.read_salaries(pl.DataFrame({"name": [left], "salary": [1e6]}))
    assert (pv.match_salaries(by_season, salaries)["player_id"].item() == 7) == expected

    if expected:
        assert find_player(players, left) == 7
    else:
        with pytest.raises(pv.UsageError, match="No player is called"):
            find_player(players, left)


def test_read_games_with_two_matching_known_players_derives_id(read_named_games):
    players = pl.DataFrame({"player_id": [7, 8], "name": ["Edward Oak", "Theodore Oak"]})
    assert read_named_games(["Ted Oak"], players=players).players["player_id"].item() < 0
