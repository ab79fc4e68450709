"""Cell conversions for formats that support only numbers, dates and text."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

import polars as pl
import polars.selectors as cs

# Text that a spreadsheet evaluates as a formula when it opens a CSV file.
FORMULA_PATTERN = r"^(\s*[=+\-@]|[\t\r])"
NUMBER_PATTERN = r"^[+-]?\d+(\.\d+)?$"


def flatten_lists[Frame: (pl.DataFrame, pl.LazyFrame)](table: Frame) -> Frame:
    """Convert lists to space-separated text, structs to JSON, and categoricals to text."""
    return table.with_columns(
        (cs.list() | cs.array()).cast(pl.List(pl.String)).list.join(" "),
        cs.struct().struct.json_encode(),
        (cs.categorical() | cs.enum()).cast(pl.String),
    )


def remove_directories(table: pl.LazyFrame, paths: Iterable[str]) -> pl.LazyFrame:
    """Remove the directories of the absolute `paths` from every text cell."""
    # PureWindowsPath parses the paths of every platform.
    directories = {
        path.removesuffix(parsed_path.name)
        for path in paths
        if (parsed_path := PureWindowsPath(path)).root and len(parsed_path.parts) > 2
    }
    if not directories:
        return table
    longest_first = sorted(directories, key=len, reverse=True)
    return table.with_columns(cs.string().str.replace_many(longest_first, [""], leftmost=True))


def escape_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """Prefix formula-like cells and column names with an apostrophe, to prevent CSV injection."""
    headers = pl.DataFrame({"header": table.columns}).select(_escape_column("header")).to_series()
    text_columns = [name for name, dtype in table.schema.items() if dtype == pl.String]
    escaped = table.with_columns(_escape_column(name) for name in text_columns)
    return escaped.rename(dict(zip(table.columns, headers, strict=True)))


def _escape_column(name: str) -> pl.Expr:
    text = pl.col(name)
    is_formula = text.str.contains(FORMULA_PATTERN) & ~text.str.contains(NUMBER_PATTERN)
    return pl.when(is_formula).then("'" + text).otherwise(text).alias(name)
