"""Errors that name the file and row of a cell, for tables with `file` and `row_number`."""

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io import cells

_LOCATION = pl.format("{}, row {}", "file", "row_number")


def reject_rows(table: pl.DataFrame, is_invalid: pl.Series, column: pl.Series, reason: str) -> None:
    """Raise `InputError` about the first cell of `column` where `is_invalid` is true."""
    for index in is_invalid.arg_true().head(1):
        location = table[index].select(_LOCATION).item()
        raise InputError(f"{location}: {column[index]!r} under {column.name} {reason}")


def parse_date_column(table: pl.DataFrame, column: str) -> pl.Series:
    """Parse `column` as dates, or raise `InputError` if their order of day and month is unknown."""
    text = table[column].cast(pl.String)
    distinct = table.select("file", "row_number", text).filter(text.is_first_distinct())
    dates = cells.parse_dates(distinct[column], distinct.select(_LOCATION).to_series())
    return text.replace_strict(distinct[column], dates, default=None, return_dtype=pl.Date)
