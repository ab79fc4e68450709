"""The reader of a user's game odds, which are a benchmark and never an input of a model."""

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io.cells import parse_floats
from puckvalue.io.schedule import GAME_ID_HEADERS
from puckvalue.io.sheets import Sheet, read_sheet
from puckvalue.schema.constants import SIDES
from puckvalue.schema.frames import TableSource

PROBABILITY_HEADERS = ("home win probability", "home probability")
PRICE_HEADERS = ("odds", "close", "moneyline", "ml")
# American odds are at least this far from zero; smaller numbers are decimal odds.
MIN_AMERICAN_ODDS = 100


def read_odds(source: TableSource) -> pl.DataFrame:
    """Return `game_id` and `home_win_probability`, with the margin removed proportionally.

    Games without a value are dropped. Raise `InputError` for a missing column or invalid value.
    """
    home_headers, away_headers = (
        [f"{side} {header}" for header in PRICE_HEADERS] for side in SIDES
    )
    required_headers = {
        "the game id": GAME_ID_HEADERS,
        "the home team's probability or odds": (*PROBABILITY_HEADERS, *home_headers),
    }
    sheet = read_sheet(source, required_headers)
    if any(header in sheet.table for header in PROBABILITY_HEADERS):
        probabilities = _parse_probabilities(sheet)
    elif any(header in sheet.table for header in away_headers):
        home, away = (_parse_prices(sheet, headers) for headers in (home_headers, away_headers))
        probabilities = home / (home + away)
    else:
        raise InputError(f"{sheet.name}: no column for the away team's odds (headed away odds)")
    odds = (
        pl.DataFrame(
            {
                "game_id": sheet.parse_integers(GAME_ID_HEADERS),
                "home_win_probability": probabilities,
            }
        )
        .drop_nulls()
        .unique(maintain_order=True)
    )
    if (repeated := odds.filter(pl.col("game_id").is_duplicated())).height:
        raise InputError(f"{sheet.name}: game id {repeated['game_id'][0]} has two different odds")
    return odds


def _parse_probabilities(sheet: Sheet) -> pl.Series:
    text = sheet.get_column(PROBABILITY_HEADERS)
    value = pl.lit(parse_floats(text.str.strip_suffix("%")))
    value = pl.when(text.str.ends_with("%")).then(value / 100).otherwise(value)
    parsed = pl.select(pl.when(value.is_between(0, 1, closed="none")).then(value)).to_series()
    return sheet.require_parsed(text, parsed, "a probability between 0 and 1")


def _parse_prices(sheet: Sheet, headers: list[str]) -> pl.Series:
    """Return the probability that each American or decimal price implies."""
    text = sheet.get_column(headers)
    price = pl.lit(parse_floats(text))
    implied = (
        pl.when(price.is_infinite())
        .then(None)
        .when(price >= MIN_AMERICAN_ODDS)
        .then(100 / (price + 100))
        .when(price <= -MIN_AMERICAN_ODDS)
        .then(price / (price - 100))
        .when(price > 1)
        .then(1 / price)
    )
    return sheet.require_parsed(text, pl.select(implied).to_series(), "American or decimal odds")
