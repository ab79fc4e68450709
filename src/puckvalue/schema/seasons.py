"""Season notation and NHL game ids: 2018020001 is game 1 of the 2018-19 regular season.

A season is identified by its start year. Importing this module does not load polars, because the
downloader and the command line use it.
"""

import re

lazy import polars as pl

from puckvalue.exceptions import UsageError

# Values of the game type field of a game id.
PRESEASON = 1
REGULAR_SEASON = 2
PLAYOFFS = 3

# The ten-digit ids, which encode a season and a game type.
LEAGUE_GAME_ID_RANGE = (10**9, 10**10 - 1)

SEASON_START_MONTH = 8

# The part of 2018-19, 2018/2019 or 20182019 that follows the start year. Captures the end year.
END_YEAR_PATTERN = r" ?[-_/\u2013\u2014]? ?(\d{4}|\d\d)"
_SEASON_PATTERN = rf"(\d{{4}})(?:{END_YEAR_PATTERN})?"


def parse_season(text: str) -> int:
    """Return the start year of a season written as 2018, 2018-19, 2018/2019 or 20182019."""
    match = re.fullmatch(_SEASON_PATTERN, text.strip())
    if match and _has_consecutive_years(match):
        return int(match[1])
    raise UsageError(f"{text!r} is not a season: write its first year, as 2018 or 2018-19.")


def parse_season_column(text: pl.Series) -> pl.Series:
    """Return the start year in each cell, or null. The end year is not validated.

    Also accepts the spreadsheet number formats 2018.0 and 2,018.
    """
    ungrouped = text.str.replace(r"^(\d)[,. ](\d{3})$", "$1$2")
    return ungrouped.str.extract(rf"^{_SEASON_PATTERN}(?:[.,]0+)?$").cast(pl.Int32)


def find_season(text: str) -> int | None:
    """Return the season that a file name or header contains with both years, if it is unique."""
    matches = re.finditer(rf"(?<!\d)((?:19|20)\d\d){END_YEAR_PATTERN}(?![-_]?\d)", text)
    start_years = {int(match[1]) for match in matches if _has_consecutive_years(match)}
    return start_years.pop() if len(start_years) == 1 else None


def _has_consecutive_years(match: re.Match[str]) -> bool:
    return str(int(match[1]) + 1).endswith(match[2] or "")


def format_season(season: int) -> str:
    return f"{season}-{(season + 1) % 100:02}"


def extract_season[GameId: (int, pl.Expr, pl.Series)](game_id: GameId) -> GameId:
    return game_id // 10**6


def extract_game_type[GameId: (int, pl.Expr, pl.Series)](game_id: GameId) -> GameId:
    return game_id // 10**4 % 100


def infer_season(date: pl.Expr) -> pl.Expr:
    """Return the season of a game's date. A season starts in August."""
    return date.dt.year() - (date.dt.month() < SEASON_START_MONTH).cast(pl.Int32)
