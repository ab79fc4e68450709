"""Table output as aligned text, CSV or JSON."""

from collections.abc import Mapping

import polars as pl
import tabulate

from puckvalue.cli.options import DEFAULT_ROW_LIMIT, FormatName
from puckvalue.cli.terminal import escape_control_characters, print_diagnostic, print_result
from puckvalue.export.cells import escape_formulas, flatten_lists
from puckvalue.schema.games import SIMULATED_CAPTION
from puckvalue.storage.run import mark_simulated

NULL_TEXT = "-"
# The `toi_seconds` column in whole minutes.
TOI_MINUTES = (pl.col("toi_seconds") / 60).round().cast(pl.Int64).alias("minutes")

# By default tabulate widens each header by two spaces, and wide tables would wrap.
tabulate.MIN_PADDING = 0


def print_table(
    table: pl.DataFrame,
    output_format: FormatName = "table",
    *,
    is_simulated: bool = False,
    title: str | None = None,
    caption: str | None = None,
    number_formats: Mapping[str, str] = frozendict(),
) -> None:
    """Print `table` on stdout.

    CSV and JSON contain only the rows, at full precision. `title`, `caption` and `number_formats`
    (a format specification by column, such as `{"cap_hit": ",.0f"}`) apply to aligned text.
    """
    if output_format == "csv":
        text = escape_formulas(flatten_lists(mark_simulated(table, is_simulated))).write_csv()
        print_result(text.removesuffix("\n"))
    elif output_format == "json":
        print_result(mark_simulated(table, is_simulated).write_json())
    else:
        sections = [
            title,
            _format_table(flatten_lists(table), number_formats),
            None if table.height else "(no rows)",
            caption,
            SIMULATED_CAPTION if is_simulated else None,
        ]
        print_result("\n".join(filter(None, sections)))


def limit_rows(table: pl.DataFrame, top: int | None, output_format: FormatName) -> pl.DataFrame:
    """Return the first `top` rows; by default `DEFAULT_ROW_LIMIT` as text, and otherwise all."""
    if top is None and output_format == "table" and table.height > DEFAULT_ROW_LIMIT:
        print_diagnostic(f"Showing {DEFAULT_ROW_LIMIT} of {table.height:,} rows; --top shows more.")
        return table.head(DEFAULT_ROW_LIMIT)
    return table.head(top or table.height)


def _format_table(table: pl.DataFrame, number_formats: Mapping[str, str]) -> str:
    """Align the columns without truncating any cell."""
    columns = [_format_column(column, number_formats.get(column.name)) for column in table]
    return tabulate.tabulate(
        list(zip(*columns, strict=True)),
        headers="firstrow",
        # Otherwise tabulate parses text such as "007" or "1e3" as a number and reformats it.
        disable_numparse=True,
        colalign=["right" if dtype.is_numeric() else "left" for dtype in table.dtypes],
    )


def _format_column(column: pl.Series, number_format: str | None) -> list[str]:
    """Return the header and the cells of `column`, each as one escaped line."""
    number_format = number_format or (
        _choose_float_format(column) if column.dtype.is_float() else ""
    )
    cells = [NULL_TEXT if value is None else format(value, number_format) for value in column]
    return [" ".join(escape_control_characters(cell).split()) for cell in [column.name, *cells]]


def _choose_float_format(column: pl.Series) -> str:
    """Choose one precision for `column` from its maximum absolute value."""
    maximum = max((abs(value) for value in column.drop_nulls().drop_nans()), default=0.0)
    decimal_count = 0 if maximum >= 1000 else 2 if maximum >= 10 else 3 if maximum >= 1 else 4
    return f"z,.{decimal_count}f"
