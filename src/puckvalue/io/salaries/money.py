"""Parsing of salary amounts into dollars.

A unit suffix in the cell takes precedence ("12.5M", "925k"). Numbers without one use the `unit`
argument, or else a unit inferred from their magnitude and the header: 12.5 can only be millions,
and 925,000 only dollars. The other cells of the column determine whether the separator in "1,250"
is a decimal mark or a thousands separator. Amounts in another currency are not converted.
"""

import logging
import re
from contextlib import suppress

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.io.sheets import Sheet
from puckvalue.schema.validation import validate_choice

logger = logging.getLogger(__name__)

_UNITS = frozendict(dollars=1.0, thousands=1e3, millions=1e6)
UNIT_MULTIPLIERS = frozendict(
    dict.fromkeys(("k", "000", "000s", "thousand", "thousands"), 1e3)
    | dict.fromkeys(("m", "mm", "mn", "mil", "mill", "mio", "million", "millions"), 1e6)
)
CURRENCY_CODES = ("usd", "cad", "eur", "gbp", "chf", "sek", "nok", "dkk", "czk", "rub")
_CURRENCY_SYMBOLS = frozendict(
    {"us$": "usd", "ca$": "cad", "c$": "cad", "€": "eur", "£": "gbp", "₽": "rub", "kč": "czk"}
)
_CURRENCY_PATTERN = "|".join([*map(re.escape, _CURRENCY_SYMBOLS), *CURRENCY_CODES, "kr"])
# The valid range covers a day's pay in a small league and twice the NHL's largest contract.
_MIN_DOLLARS = 100
_MAX_DOLLARS = 4e7
# The limit for another currency allows for the rouble's exchange rate.
_MAX_FOREIGN_AMOUNT = 100 * _MAX_DOLLARS
# A column whose upper quartile reaches this value is in dollars: in thousands, a quarter of its
# players would earn $20M.
_MIN_UPPER_QUARTILE_DOLLARS = 2e4
_NEGATIVE_PATTERN = r"^[^\d]{0,4}[-\u2212\u2013(][^\d]{0,4}\d[^a-z]*[km]?\)?$"
# One number without a unit is in millions up to this value.
_MAX_BARE_MILLIONS = 200

_AMOUNT_PATTERN = rf"^([\d.,]*\d(?:e\+?\d+)?)({'|'.join(filter(str.isalpha, UNIT_MULTIPLIERS))})?$"
_NO_CONTRACT_PATTERN = r"^(ufa|rfa|tbd|unsigned|unknown|[?\u2013\u2014-]*)$"


def read_dollars(sheet: Sheet, header: str, unit: str | None) -> pl.Series:
    """Return the column `header` in dollars. Blank and zero amounts are null."""
    if unit is not None:
        validate_choice("unit", unit, _UNITS)
    numbers, multipliers = parse_amounts(sheet, header)
    unitless = numbers.filter(multipliers.is_null()).drop_nulls()
    default_multiplier = _UNITS[unit] if unit else _infer_multiplier(sheet, header, unitless)
    dollars = (numbers * multipliers.fill_null(default_multiplier)).round(2)
    limit = _MAX_DOLLARS if _find_currency(sheet, header) == "usd" else _MAX_FOREIGN_AMOUNT
    for index in (~dollars.is_between(_MIN_DOLLARS, limit)).arg_true().head(1):
        raise InputError(
            f"{sheet.name}, row {sheet.row_numbers[index]}: {sheet.table[header][index]!r} under "
            f"'{header}' would be ${dollars[index]:,.0f} for one season; write the whole column in "
            "one unit, and set unit= (--salary-unit)"
        )
    return dollars


def find_credits(sheet: Sheet, header: str) -> pl.Series:
    """Flag the negative amounts, such as a buyout's credit, and log a warning if there are any."""
    cells = sheet.table[header]
    is_credit = cells.str.to_lowercase().str.contains(_NEGATIVE_PATTERN).fill_null(False)
    for index in is_credit.arg_true().head(1):
        logger.warning(
            "%s, row %d: %r under '%s' is a credit. Such rows are skipped: %d in all.",
            sheet.name,
            sheet.row_numbers[index],
            cells[index],
            header,
            is_credit.sum(),
        )
    return is_credit


def _find_currency(sheet: Sheet, header: str) -> str:
    """Return the column's currency, "usd" by default, or raise `InputError` if it has several."""
    cells = sheet.table[header]
    marks = cells.str.to_lowercase().str.extract(rf"({_CURRENCY_PATTERN}|\$)")
    currencies = marks.replace(dict(_CURRENCY_SYMBOLS))
    named = [word for word in header.split() if word in CURRENCY_CODES]
    currency = next(iter([*named, *currencies.filter(currencies != "$").head(1)]), "usd")
    is_same = currencies.is_in([currency, "$" if currency in ("usd", "cad") else currency])
    for index in (~is_same).arg_true().head(1):
        raise InputError(
            f"{sheet.name}, row {sheet.row_numbers[index]}: {cells[index]!r} under '{header}' is "
            f"not in {currency.upper()}, as other amounts are; convert them to one currency"
        )
    if currency != "usd":
        logger.warning("%s: amounts in %s are not converted.", sheet.name, currency.upper())
    return currency


def parse_dollars(text: str) -> float:
    """Parse one salary or payroll in any notation that a salary file may use."""
    sheet = Sheet("the amount", pl.DataFrame({"pay": [text]}), pl.Series([1]))
    with suppress(InputError):
        number, multiplier = (column[0] for column in parse_amounts(sheet, "pay"))
        if number and multiplier:
            return round(number * multiplier, 2)
        if number and not _MAX_BARE_MILLIONS < number < _MIN_UPPER_QUARTILE_DOLLARS:
            return round(number * (1e6 if number <= _MAX_BARE_MILLIONS else 1), 2)
    raise UsageError(f"{text!r} is not an annual salary or payroll: write it as 4.5M or 4500000.")


def parse_amounts(sheet: Sheet, header: str, is_strict: bool = True) -> tuple[pl.Series, pl.Series]:
    """Return each cell's number, and the multiplier of its unit suffix or null."""
    cells = sheet.table[header]
    text = cells.str.to_lowercase().str.replace_all(rf"{_CURRENCY_PATTERN}|[$\s'\u2019_]|\*+$", "")
    is_blank = text.str.contains(_NO_CONTRACT_PATTERN).fill_null(True)
    digits, suffixes = text.str.extract(_AMOUNT_PATTERN, 1), text.str.extract(_AMOUNT_PATTERN, 2)
    multipliers = suffixes.replace_strict(UNIT_MULTIPLIERS, default=None, return_dtype=pl.Float64)
    numbers = _parse_numbers(digits, multipliers.eq_missing(1e6))
    check = sheet.require_parsed if is_strict else sheet.warn_unparsed
    check(cells.clone().set(is_blank, None), numbers, "an amount in dollars")
    return numbers.replace(0.0, None), multipliers


def _parse_numbers(digits: pl.Series, is_millions: pl.Series) -> pl.Series:
    text = pl.lit(digits)
    ungrouped = []
    for mark, other in ((",", "."), (".", ",")):
        is_grouped = digits.str.contains(rf"^[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?$")
        could_be_decimal = digits.str.contains(rf"^\d*[{mark}]\d+$")
        column_has_decimals = (could_be_decimal & ~is_grouped & ~is_millions).any()
        is_decimal = could_be_decimal & (is_millions | column_has_decimals)
        ungrouped.append(
            pl.when(is_grouped & ~is_decimal).then(text.str.replace_all(mark, "", literal=True))
        )
    normalized = pl.coalesce(*ungrouped, text).str.replace(",", ".", literal=True)
    return pl.select(normalized.cast(pl.Float64, strict=False)).to_series()


def _infer_multiplier(sheet: Sheet, header: str, unitless: pl.Series) -> float:
    if unitless.is_empty():
        return 1.0
    upper_quartile = unitless.sort()[len(unitless) * 3 // 4]
    header_units = {UNIT_MULTIPLIERS.get(word) for word in header.split()} - {None}
    if upper_quartile >= _MIN_UPPER_QUARTILE_DOLLARS and (
        not header_units or upper_quartile * 1e3 > _MAX_DOLLARS
    ):
        return 1.0
    if upper_quartile * 1e6 <= _MAX_DOLLARS and 1e3 not in header_units:
        return 1e6
    # With a header in millions, 1.250 was parsed as 1250, so the multiplier is 1e3 there too.
    if header_units:
        return 1e3
    raise InputError(
        f"{sheet.name}: amounts such as {upper_quartile:,.0f} under '{header}' could be dollars "
        "or thousands; set unit= (--salary-unit)"
    )
