"""Excel export, with one worksheet per table."""

from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl
import polars.selectors as cs
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError
lazy from xlsxwriter.worksheet import Worksheet

from puckvalue.exceptions import UsageError
from puckvalue.export.cells import flatten_lists
from puckvalue.progress import log_progress

# Excel's row limit, minus the header row.
MAX_ROW_COUNT = 2**20 - 1
MAX_SHEET_NAME_LENGTH = 31
MAX_COLUMN_WIDTH = 60
PROGRESS_INTERVAL_ROWS = 10_000


def write_workbook(tables: Mapping[str, pl.LazyFrame], path: Path) -> None:
    for name, table in tables.items():
        if (row_count := table.select(pl.len()).collect().item()) > MAX_ROW_COUNT:
            raise UsageError(
                f"{name} has {row_count:,} rows, and an Excel worksheet is limited to "
                f"{MAX_ROW_COUNT:,}: select one season, or export to .csv or .sqlite."
            )
    # In constant_memory mode XlsxWriter buffers rows in files, here in the staging directory.
    workbook = Workbook(
        path, {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd"}
    )
    for name, table in tables.items():
        _write_sheet(workbook, name, _sanitize_cells(table.collect()))
    try:
        workbook.close()
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _sanitize_cells(table: pl.DataFrame) -> pl.DataFrame:
    return flatten_lists(table).with_columns(
        pl.when(cs.float().is_finite()).then(cs.float()),
        # XlsxWriter writes text enclosed in <r> tags as raw XML; a trailing space prevents that.
        cs.string().str.replace(r"(?s)^(<r>.*</r>)$", "${1} "),
    )


def _write_sheet(workbook: Workbook, name: str, table: pl.DataFrame) -> None:
    sheet = workbook.add_worksheet(name[:MAX_SHEET_NAME_LENGTH])
    header_format = workbook.add_format({"bold": True})
    for column_index, column in enumerate(table):
        sheet.set_column(column_index, column_index, _compute_column_width(column))
        sheet.write_string(0, column_index, column.name, header_format)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, table.width - 1)
    cell_writers = [_get_cell_writer(sheet, dtype) for dtype in table.dtypes]
    for row_index, row in enumerate(table.iter_rows()):
        if row_index % PROGRESS_INTERVAL_ROWS == 0:
            log_progress(f"Exporting {name}", row_index, table.height)
        for column_index, value in enumerate(row):
            if value is not None:
                cell_writers[column_index](row_index + 1, column_index, value)


def _get_cell_writer(sheet: Worksheet, dtype: pl.DataType) -> Callable[[int, int, object], object]:
    """Return the method for `dtype`. `Worksheet.write` would convert text to formulas and links."""
    if dtype.is_numeric():
        return sheet.write_number
    if dtype.is_temporal():
        return sheet.write_datetime
    return sheet.write_boolean if dtype == pl.Boolean else sheet.write_string


def _compute_column_width(column: pl.Series) -> int:
    lengths = column.head(1000).cast(pl.String).str.len_chars().drop_nulls()
    max_length = 8 if column.dtype.is_float() else max(lengths, default=0)
    # Three characters of padding fit the header's filter button.
    return min(max(max_length, len(column.name)) + 3, MAX_COLUMN_WIDTH)
