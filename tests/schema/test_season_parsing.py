import subprocess
import sys

import polars as pl
import pytest

from puckvalue.exceptions import UsageError
from puckvalue.schema.seasons import find_season, parse_season, parse_season_column


@pytest.mark.parametrize(
    "text", ["2018", "2018-19", "2018/2019", "20182019", "2018 \N{EN DASH} 19", "2018_19"]
)
def test_season_parsers_with_any_notation_return_start_year(text):
    assert parse_season(text) == parse_season_column(pl.Series([text])).item() == 2018


@pytest.mark.parametrize("text", ["", "18-19", "2018-20", "2018..2019", "last"])
def test_parse_season_with_invalid_text_raises(text):
    with pytest.raises(UsageError, match="not a season"):
        parse_season(text)


def test_parse_season_column_with_spreadsheet_formats_returns_year_or_null():
    text = pl.Series(["2018.0", "2,018", "20182019.0", "last", None])
    assert parse_season_column(text).to_list() == [2018, 2018, 2018, None, None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cap_hits_2018-19", 2018),
        ("1999 00 cap hit", 1999),
        ("salary 2018", None),
        ("export 2011-12-05", None),
        ("2018-19 to 2019-20", None),
    ],
)
def test_find_season_in_label_requires_one_full_season(text, expected):
    assert find_season(text) == expected


def test_import_of_seasons_and_exceptions_does_not_load_polars():
    script = (
        "import sys, puckvalue.exceptions, puckvalue.schema.seasons as seasons;"
        "print(seasons.parse_season('2018-19'), 'polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2018 False\n"
