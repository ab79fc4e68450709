"""Conversion of a salary table with a column per season to a row per contract and season."""

from dataclasses import replace

import polars as pl

from puckvalue.io.salaries import headers
from puckvalue.io.sheets import Sheet

# These describe one season, and the table does not say which.
_SEASONAL_HEADERS = (
    "age",
    *headers.SEASON,
    *headers.SALARY_CAP,
    *headers.YEARS_LEFT,
    *[*synonyms for synonyms in headers.BOX_SCORE.values()],
)


def stack_season_columns(sheet: Sheet, salary_headers: list[str]) -> tuple[Sheet, str]:
    """Return the stacked sheet, with a season column, and the header of its amounts.

    UFA or RFA in the column after a contract's last season gives its expiry.
    """
    labels = {header: headers.extract_season_label(header) or "" for header in salary_headers}
    first = salary_headers[0]
    amount_header = " ".join(first.replace(labels[first].replace("-", " "), "").split()) or "salary"
    statuses = {
        header: pl.col(header).str.to_uppercase().str.extract("^([UR]FA)") for header in labels
    }
    table = sheet.table.drop(_SEASONAL_HEADERS, strict=False)
    if {*headers.EXPIRY_YEAR, *headers.EXPIRY_STATUS}.isdisjoint(table.columns):
        # A lone year does not say in which calendar year the season starts.
        expiries = [
            status + (f" {labels[header][:4]}" if len(labels[header]) > 5 else "")
            for header, status in statuses.items()
        ]
        table = table.with_columns(expiry=pl.coalesce(expiries))
    rows = pl.concat(
        table.with_columns(
            pl.col(header).alias(amount_header), season=pl.lit(label), row_number=sheet.row_numbers
        ).filter(pl.col(header).is_not_null() & statuses[header].is_null())
        for header, label in labels.items()
    )
    stacked = replace(sheet, table=rows.drop("row_number"), row_numbers=rows["row_number"])
    return stacked, amount_header
