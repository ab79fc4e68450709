"""The `as_of` argument: a date before which games are known."""

from datetime import date, datetime

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.games import Games, require_games


def parse_date(value: date | str, name: str = "as_of") -> date:
    """Return `value` as a date. Text is in ISO format; `name` labels it in the error message."""
    try:
        return value.date() if isinstance(value, datetime) else date.fromisoformat(str(value))
    except ValueError as error:
        raise UsageError(f"{name} must be a date, as YYYY-MM-DD; got {value!r}.") from error


def to_day_number(value: date | str) -> int:
    """Return the days from 1970-01-01 to `value`, which is how polars stores a date."""
    return (parse_date(value) - date(1970, 1, 1)).days


def select_games_before(games: Games, as_of: date | str | None) -> Games:
    """Return the games dated before `as_of`, or all of them if it is None."""
    require_games(games)
    if as_of is None:
        return games
    earlier_games = games.filter(pl.col("date") < parse_date(as_of))
    if len(earlier_games) == 0:
        raise UsageError(
            f"No game is dated before as_of={as_of}; the first is {games.games['date'].min()!s}."
        )
    return earlier_games
