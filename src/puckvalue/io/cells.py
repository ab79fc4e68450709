"""Lenient parsers from table cells to numbers and dates. An invalid cell becomes null."""

import polars as pl

from puckvalue.exceptions import InputError

NULL_MARKERS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "-", "--"]

_UNAMBIGUOUS_DATE_FORMATS = (
    "%Y-%m-%d",
    "%Y%m%d",
    "%b-%d-%Y",
    "%B-%d-%Y",
    "%d-%b-%Y",
    "%d-%B-%Y",
    "%Y-%b-%d",
)
# Spreadsheets count days from 1899-12-30, and polars from 1970-01-01.
_UNIX_EPOCH_SERIAL = 25_569
# A two-digit year from this one on is in the twentieth century.
_CENTURY_PIVOT = 50


def parse_floats(cells: pl.Series) -> pl.Series:
    """Parse floats with a decimal point or comma, and no thousands separator."""
    parsed = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and parsed.null_count() > cells.null_count():
        normalized = (
            cells.str.strip_chars()
            .str.replace_many([",", "\N{MINUS SIGN}", "\N{EN DASH}"], [".", "-", "-"])
            .str.replace(r"^\(([\d.]+)\)$|^([\d.]+)-$", "-${1}${2}")
        )
        parsed = normalized.cast(pl.Float64, strict=False)
    return parsed.fill_nan(None)


def parse_integers(cells: pl.Series) -> pl.Series:
    """Parse integers, including forms such as 8471679.0 and 1,200."""
    if cells.dtype == pl.String:
        # Plain digits, the common case, need none of the checks below.
        parsed = cells.cast(pl.Int32, strict=False)
        if parsed.null_count() == cells.null_count():
            return parsed.cast(pl.Int64)
    parsed = parse_floats(cells)
    if parsed.null_count() > cells.null_count() or (parsed != parsed.floor()).any():
        text = cells.cast(pl.String).str.strip_chars()
        is_grouped = text.str.contains(r"^\d{1,3}([,.'\s]\d{3})+([,.]0)?$").fill_null(False)
        digits = text.str.replace(r"[,.]0$", "").str.replace_all(r"\D", "")
        parsed = parse_floats(digits.zip_with(is_grouped, text))
        parsed = parsed.zip_with(parsed == parsed.floor(), parsed.clear(len(parsed)))
    return parsed.cast(pl.Int64, strict=False)


def parse_dates(cells: pl.Series, location: str | pl.Series) -> pl.Series:
    """Parse dates in the common formats, and the serial numbers of spreadsheets.

    The order of day, month and year is chosen for the whole column by the number of valid cells.
    In a tie, dates with dots are day-first. For any other tie between orders that differ, raise an
    `InputError` that starts with `location`, which is a file's name or one text per cell.
    """
    raw = cells.cast(pl.String).str.strip_chars()
    text = (
        raw.str.replace(r"[T ]\d{1,2}:\d\d.*$", "")
        .str.replace(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", "")
        .str.replace(r"(?i)\bsept\b", "Sep")
        .str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
        .str.replace_all(r"[\s./,-]+", "-")
        .str.strip_chars("-")
    )
    year_last = _expand_year(text, r"^(\w{1,9}-\w{1,9}-)(\d\d)()$")
    serials = raw.str.extract(r"^([1-7]\d{4})(?:[.,]\d+)?$").cast(pl.Int32, strict=False)
    unambiguous = pl.select(
        pl.coalesce(
            (serials - _UNIX_EPOCH_SERIAL).cast(pl.Date),
            *(
                _parse_with_format(year_last if date_format.endswith("Y") else text, date_format)
                for date_format in _UNAMBIGUOUS_DATE_FORMATS
            ),
        )
    ).to_series()
    candidates = [
        _parse_with_format(year_last, "%d-%m-%Y"),
        _parse_with_format(year_last, "%m-%d-%Y"),
    ]
    if raw.str.contains(r"^\d\d-\d\d-\d\d$").any():
        year_first = _expand_year(text, r"^()(\d\d)(-\d\d-\d\d)$")
        candidates.append(_parse_with_format(year_first, "%Y-%m-%d"))
    best, *others = sorted(map(unambiguous.fill_null, candidates), key=pl.Series.null_count)
    has_dots = raw.str.contains(r"^\d\d?\. ?\d\d?\.")
    for other in (other for other in others if other.null_count() == best.null_count()):
        for index in (best.ne_missing(other) & ~has_dots).arg_true().head(1):
            raise InputError(
                f"{location if isinstance(location, str) else location[index]}: the date "
                f"{raw[index]} is ambiguous: it could be day-first or month-first; "
                "write it as YYYY-MM-DD"
            )
    return best.alias(cells.name)


def _expand_year(text: pl.Series, pattern: str) -> pl.Series:
    """Add the century to the two-digit year that is the second of three groups in `pattern`."""
    is_last_century = text.str.extract(pattern, 2).cast(pl.Int32, strict=False) >= _CENTURY_PIVOT
    return text.str.replace(pattern, "${1}19${2}${3}").zip_with(
        is_last_century.fill_null(False), text.str.replace(pattern, "${1}20${2}${3}")
    )


def _parse_with_format(text: pl.Series, date_format: str) -> pl.Series:
    dates = text.str.to_date(date_format, strict=False)
    # %Y also accepts a year of one or two digits.
    return dates.zip_with(dates.dt.year() > 1000, dates.clear(len(dates)))
