"""Parsers for the period and the elapsed time, as people type them and spreadsheets convert them.

A spreadsheet reads 1:10 as a time of day, and saves it as 1:10:00, 1:10 AM or the day fraction
0.0486. The notation is therefore inferred from all the cells of a file:

- H:MM:SS is MM:SS:00 if every SS is 00 and some value would exceed a period.
- Fractions below 1 are fractions of a day, under the same rule.
- Numbers up to 20 with decimals are MM.SS if enough of them have decimals and none exceeds .59.
  Otherwise they could be decimal minutes, and the file is rejected.
"""

import polars as pl

from puckvalue.io import cells
from puckvalue.providers.cell_errors import reject_rows
from puckvalue.providers.expressions import can_cast_to_text
from puckvalue.schema.constants import PERIOD_SECONDS, REGULATION_PERIODS, SHOOTOUT_PERIOD

SHOOTOUT_PATTERN = r"(?i)^\s*(SO|S/O|shoot.?out)\s*$"
OVERTIME_PATTERN = r"(?i)^\s*(\d?)(?:st|nd|rd|th)? ?(?:OT|overtime) ?(\d?)\s*$"
_ORDINAL_PATTERN = r"(?i)^\s*(?:P|period)? ?(\d)(?:st|nd|rd|th)?(?: period)?\s*$"
_TIME_PATTERN = (
    r"(?i)(?:^|[\sT])(?<first>[0-9]{1,2}):(?<second>[0-9]{2})(?::(?<third>[0-9]{2}))?"
    r"(?:[.,](?<fraction>[0-9]*))?\s*(?:(?<meridiem>[AP])\.?M\.?)?$"
)
_SECONDS_PER_DAY = 86_400
_MIN_DISTINCT_MM_SS_VALUES = 5


def parse_periods(periods: pl.Series) -> pl.Series:
    """Parse period numbers, and labels such as 2nd, OT, 2OT and SO."""
    numbers = cells.parse_integers(periods)
    if numbers.null_count() == periods.null_count():
        return numbers
    text = pl.lit(periods.cast(pl.String))
    overtime_number = text.str.replace(OVERTIME_PATTERN, "${1}${2}").cast(pl.Int64, strict=False)
    labelled = (
        pl.when(text.str.contains(SHOOTOUT_PATTERN))
        .then(SHOOTOUT_PERIOD)
        .when(text.str.contains(OVERTIME_PATTERN))
        .then(REGULATION_PERIODS + overtime_number.fill_null(1))
        .otherwise(text.str.extract(_ORDINAL_PATTERN).cast(pl.Int64, strict=False))
    )
    return numbers.fill_null(pl.select(labelled).to_series())


def parse_elapsed_seconds(table: pl.DataFrame, column: str) -> pl.Series:
    """Return `column` in seconds, or raise `InputError` if its notation is ambiguous."""
    clock = table[column]
    if not can_cast_to_text(clock.dtype):
        return pl.Series(column, dtype=pl.Float64).clear(len(clock))
    if clock.dtype == pl.Duration:
        return _rescale_times_of_day(table, clock.dt.total_seconds(fractional=True)).alias(column)
    if clock.dtype.is_numeric() and (clock % 1 == 0).all():
        return clock.cast(pl.Float64)
    text = clock.cast(pl.String).str.strip_chars()
    if (integers := text.cast(pl.Int64, strict=False)).null_count() == text.null_count():
        return integers.cast(pl.Float64)
    return _parse_times(table, text).fill_null(_parse_numbers(table, text)).alias(column)


def _rescale_times_of_day(table: pl.DataFrame, seconds: pl.Series) -> pl.Series:
    """Divide `seconds` by 60 in each file whose minutes were stored as hours."""
    value = pl.col("seconds")
    is_time_of_day = ((value % 60 == 0).all() & (value.max() > PERIOD_SECONDS)).over("file")
    rescaled = pl.when(is_time_of_day).then(value // 60).otherwise(value)
    return table.select("file", seconds=seconds).select(rescaled).to_series()


def _parse_times(table: pl.DataFrame, text: pl.Series) -> pl.Series:
    parts = text.str.extract_groups(_TIME_PATTERN).struct.unnest()
    first, second, third = (pl.col(name).cast(pl.Int64) for name in ("first", "second", "third"))
    is_afternoon = pl.col("meridiem").str.to_uppercase() == "P"
    leading_pair = (first % 12 + 12 * is_afternoon.cast(pl.Int64)).fill_null(first) * 60 + second
    fraction = pl.format("0.{}0", "fraction").cast(pl.Float64).fill_null(0)
    short_times, long_times = parts.select(
        short=leading_pair + fraction, long=leading_pair * 60 + third + fraction
    )
    return _rescale_times_of_day(table, long_times).fill_null(short_times)


def _parse_numbers(table: pl.DataFrame, text: pl.Series) -> pl.Series:
    # "1,100" is 1100 seconds, unless the comma is a decimal mark elsewhere in the file.
    integer, decimal = pl.col("integer"), pl.col("decimal")
    is_grouped = (integer.is_between(1000, PERIOD_SECONDS) & (decimal >= 1)).fill_null(False)
    has_fractions = ((decimal % 1 > 0) & ~is_grouped).any().over("file", "mark")
    numbers = (
        table.select(
            "file",
            integer=cells.parse_integers(text),
            decimal=cells.parse_floats(text),
            mark=text.str.extract("([.,])"),
        )
        .select(pl.when(has_fractions).then(decimal).otherwise(pl.coalesce(integer, decimal)))
        .to_series()
    )
    number = pl.col("number")
    hundredths = (number % 1 * 100).round(3)
    has_decimals = hundredths > 0
    is_mm_ss = (hundredths.is_between(0, 59) & (hundredths % 1 == 0)).all() & (
        number.filter(has_decimals).n_unique() >= _MIN_DISTINCT_MM_SS_VALUES
    )
    rows = table.select("file", number=numbers).with_columns(
        is_day_fraction=(has_decimals.any() & (number.max() < 1)).over("file"),
        is_minutes=(has_decimals.any() & number.max().is_between(1, 20)).over("file"),
        is_mm_ss=is_mm_ss.over("file"),
    )
    is_ambiguous = rows.select(pl.col("is_minutes") & ~pl.col("is_mm_ss") & has_decimals)
    reject_rows(
        table,
        is_ambiguous.to_series(),
        text,
        "could be seconds, decimal minutes or MM.SS; write seconds or a time such as 12:34",
    )
    # A day fraction may be rounded, so the limit has a margin.
    has_hours = number.max().over("file") * _SECONDS_PER_DAY > 1.01 * PERIOD_SECONDS
    seconds = (
        pl.when("is_day_fraction")
        .then((number * _SECONDS_PER_DAY / pl.when(has_hours).then(60).otherwise(1)).round())
        .when("is_minutes")
        .then(number // 1 * 60 + hundredths)
        .otherwise(number)
    )
    return rows.select(seconds).to_series()
