import polars as pl
import pytest

from puckvalue.identity.derived_ids import add_name_keys, derive_player_id, fill_derived_ids
from puckvalue.schema.constants import PlayerId

# Stored runs contain derived ids, so these values, computed by format version 1, must not change.
NAME_HASHES = {
    "Þórður Jónsson": -850654992,
    "Léo Lecœur": -471226888,
    "Işık Yıldız": -1087668886,  # noqa: RUF001
    "Иван Петров": -571531156,
    "王 伟": -407101068,
    "Søren Bæk": -556215806,
    "RYAN.O'FERN": -1402335341,
    "Tim Straße": -186106048,
    "Mike Fernby": -1199529307,
}
EVENT_TABLE_IDS = [
    -418443504,
    -2016517395,
    -974231673,
    -1809694416,
    -1631932212,
    -867306587,
    -1848899672,
    -1250376464,
    -1253916365,
]


def test_derive_player_id_for_any_script_equals_pinned_value():
    assert {name: derive_player_id(name) for name in NAME_HASHES} == NAME_HASHES


def test_read_games_without_ids_derives_pinned_ids(read_named_games):
    games = read_named_games(list(NAME_HASHES))
    assert games.events["player_id"].to_list() == EVENT_TABLE_IDS


@pytest.mark.parametrize(
    ("frequent_name", "rare_name", "jersey_number", "expected_id_count"),
    [
        ("Patrick Oak", "Pat Oak", 9, 1),
        ("Artem Oak", "Artyom Oak", 9, 1),
        ("Evgenii Oak", "Yevgeny Oak", 9, 1),
        ("Patrick Oak", "Pat Oak", 10, 2),
        ("Patrick Oak", "Henrik Oak", 9, 2),
    ],
)
def test_fill_derived_ids_with_equal_jersey_uses_most_frequent_spelling(
    frequent_name, rare_name, jersey_number, expected_id_count
):
    entries = pl.DataFrame(
        {
            "name": [frequent_name, frequent_name, rare_name],
            "jersey_number": [9, 9, jersey_number],
            "day": [1, 2, 3],
            "team": "HOM",
            "position": "F",
        }
    ).with_columns(new_id=pl.lit(None, PlayerId))
    ids = fill_derived_ids(add_name_keys(entries))["new_id"]
    assert ids[0] == derive_player_id(f"{frequent_name.replace(' ', '')} F")
    assert ids.n_unique() == expected_id_count
