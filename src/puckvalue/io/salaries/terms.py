"""Parsing of the contract term columns of a salary file."""

import polars as pl

from puckvalue.io.salaries import headers
from puckvalue.io.salaries.money import parse_amounts
from puckvalue.io.sheets import Sheet
from puckvalue.schema.seasons import END_YEAR_PATTERN


def parse_contract_terms(sheet: Sheet, cap_hits: pl.Series) -> dict[str, pl.Series]:
    """Return the optional columns. An invalid cell is null, with a warning."""
    is_entry_level = sheet.get_column(headers.CONTRACT_TYPE).str.contains(r"(?i)entry|\belc\b")
    return {
        "salary_cap": _parse_salary_caps(sheet, cap_hits),
        "contract_type": is_entry_level.replace_strict(
            {True: "entry_level", False: "standard"}, default=None, return_dtype=pl.String
        ),
        "expiry_status": _parse_expiry_statuses(sheet),
        "clause": _parse_clauses(sheet),
        "length_years": _parse_year_counts(sheet, headers.LENGTH),
        "expiry_year": _parse_expiry_years(sheet),
        "years_left": _parse_year_counts(sheet, headers.YEARS_LEFT),
        "signing_age": _parse_year_counts(sheet, headers.SIGNING_AGE),
    }


def _parse_year_counts(sheet: Sheet, synonyms: tuple[str, ...]) -> pl.Series:
    text = sheet.get_column(synonyms)
    years = text.str.extract(r"(?i)^(\d{1,2})([.,]\d+)? ?(y\w*\.?)?$").cast(pl.Int32)
    return sheet.warn_unparsed(text, years, "a number of years")


def _parse_expiry_years(sheet: Sheet) -> pl.Series:
    """Return the calendar year of expiry: 2026 for a contract through 2025-26."""
    year_text = sheet.get_column(headers.EXPIRY_YEAR)
    text = year_text.fill_null(sheet.get_column(headers.EXPIRY_YEAR_OR_STATUS))
    year = text.str.replace(r"^(\d)[,. ](\d{3})\b", "$1$2").str.extract(r"((?:19|2\d)\d\d)")
    is_span = text.str.contains(rf"^\d{{4}}{END_YEAR_PATTERN}$").cast(pl.Int32)
    return sheet.warn_unparsed(year_text, year.cast(pl.Int32) + is_span, "a year, such as 2026")


def _parse_expiry_statuses(sheet: Sheet) -> pl.Series:
    """Return UFA or RFA.

    A player who later received no qualifying offer counts as RFA, the status known at the time.
    """
    text = sheet.get_column(headers.EXPIRY_STATUS).str.to_uppercase()
    return text.str.replace(r".*(NO QO|10\.2).*", "RFA").str.extract("([UR]FA)")


def _parse_clauses(sheet: Sheet) -> pl.Series:
    """Return each contract's clauses, or "none" if the file has a clause column and lists none."""
    text = sheet.get_column(headers.CLAUSE).str.to_uppercase()
    if text.name not in headers.CLAUSE:
        return text
    clauses = (
        text.str.replace_all(r"NO.?(M)OVE(MENT)?|NO.?(T)RADE", "N${1}${3}C")
        .str.replace_all(r"\b(MODIFIED|LIMITED|M).?NTC", "M-NTC")
        .str.extract_all("M-NTC|NTC|NMC")
    )
    return clauses.list.unique().list.sort().list.join(", ").fill_null("").replace("", "none")


def _parse_salary_caps(sheet: Sheet, cap_hits: pl.Series) -> pl.Series:
    header = next((header for header in headers.SALARY_CAP if header in sheet.table), None)
    if header is None:
        return sheet.get_column([]).cast(pl.Float64)
    numbers, multipliers = parse_amounts(sheet, header, is_strict=False)
    caps = numbers * multipliers.fill_null(1.0)
    # A cap in thousands or millions is below a typical salary, so scale it up until it is not.
    for _ in range(2):
        caps = caps.zip_with(caps >= (cap_hits.median() or 0), caps * 1e3)
    return caps
