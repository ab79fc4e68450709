import pytest

import puckvalue as pv
from puckvalue.io.odds import read_odds


@pytest.mark.parametrize(
    "text",
    [
        "game_id,home_win_probability\n1,0.6\n2,\n",
        "Game ID;Home probability\n1;60,0%\n",
        "game_id,home_close,away_close\n1,-150,+150\n",
        "id,home_odds,away_odds\n1,1.6,2.4\n1,1.6,2.4\n",
    ],
)
def test_read_odds_each_notation_gives_the_probability(write_text_file, text):
    assert read_odds(write_text_file(text)).rows() == [(1, pytest.approx(0.6))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game_id,home_win_probability\n1,60\n", "row 2.*between 0 and 1"),
        ("game_id,home_odds,away_odds\n1,-50,120\n", "American or decimal"),
        ("game_id,home_odds\n1,1.5\n", "away team's odds"),
        ("game_id,home_win_probability\n1,0.5\n1,0.6\n", "two different odds"),
    ],
)
def test_read_odds_invalid_file_raises(write_text_file, text, message):
    with pytest.raises(pv.InputError, match=message):
        read_odds(write_text_file(text))
