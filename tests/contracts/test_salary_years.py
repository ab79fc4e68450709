import polars as pl
import pytest

import puckvalue as pv

BY_SEASON = pl.DataFrame(
    {"season": 2018, "player_id": 1, "name": "Arlo Venn", "position": "F", "games_played": 3}
)
SALARIES_CSV = "name,gp,cap hit,year\nArlo Venn,{},900000,2018\nArlo Venn,{},9500000,2019\n"


@pytest.mark.parametrize(("game_counts", "expected"), [((62, 3), 9.5e6), ((3, 62), 9e5)])
def test_match_salaries_lone_years_follow_games_played(write_text_file, game_counts, expected):
    salaries = pv.read_salaries(write_text_file(SALARIES_CSV.format(*game_counts)))
    contracts = pv.match_salaries(BY_SEASON, salaries)
    assert contracts.select("season", "player_id", "cap_hit").rows() == [(2018, 1, expected)]


def test_match_salaries_ambiguous_lone_years_raise(write_text_file):
    salaries = pv.read_salaries(write_text_file(SALARIES_CSV.format("", "")))
    with pytest.raises(pv.InputError, match="year='end'"):
        pv.match_salaries(BY_SEASON, salaries)
