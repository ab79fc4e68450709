"""`Sheet`: a manually maintained table with normalized headers and validated cell parsers."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.names import normalize_name, normalize_position
from puckvalue.io import cells, files
from puckvalue.io.tables import Table, read_table
from puckvalue.schema.frames import TableSource, to_polars

logger = logging.getLogger(__name__)

MAX_SHEET_BYTES = 2**28


@dataclass(frozen=True)
class Sheet:
    """Every cell is trimmed text or null. Headers are normalized: "CAP_HIT" is "cap hit"."""

    name: str
    table: pl.DataFrame
    # Each row's one-based number in the source file.
    row_numbers: pl.Series
    # The worksheet's name, in a workbook.
    title: str = ""

    def get_column(self, headers: Sequence[str]) -> pl.Series:
        """Return the column for the first of `headers` that is present, or a null column."""
        null_column = pl.Series(dtype=pl.String).clear(len(self.row_numbers))
        return next((self.table[header] for header in headers if header in self.table), null_column)

    def require_parsed(self, text: pl.Series, parsed: pl.Series, expected: str) -> pl.Series:
        """Return `parsed`, or raise `InputError` if it is null where `text` is not."""
        for index in (text.is_not_null() & parsed.is_null()).arg_true().head(1):
            raise InputError(
                f"{self.name}, row {self.row_numbers[index]}: {text[index]!r} under '{text.name}' "
                f"is not {expected}; correct it or leave it blank"
            )
        return parsed

    def warn_unparsed(self, text: pl.Series, parsed: pl.Series, expected: str) -> pl.Series:
        """Return `parsed`, and log a warning if it is null where `text` is not."""
        indices = (text.is_not_null() & parsed.is_null()).arg_true()
        for index in indices.head(1):
            logger.warning(
                "%s, row %d: %r under '%s' is not %s. Such cells are read as unknown: %d in all.",
                self.name,
                self.row_numbers[index],
                text[index],
                text.name,
                expected,
                len(indices),
            )
        return parsed

    def filter_rows(self, mask: pl.Series) -> Sheet:
        return replace(
            self, table=self.table.filter(mask), row_numbers=self.row_numbers.filter(mask)
        )

    def parse_integers(
        self, headers: Sequence[str], dtype: pl.DataType | type[pl.DataType] = pl.Int64
    ) -> pl.Series:
        text = self.get_column(headers)
        integers = cells.parse_integers(text).cast(dtype, strict=False)
        return self.require_parsed(text, integers, "a whole number")

    def parse_positions(self, headers: Sequence[str]) -> pl.Series:
        text = self.get_column(headers)
        positions = pl.select(normalize_position(pl.lit(text))).to_series()
        return self.require_parsed(text, positions, "a position (C, LW, RW, F, D or G)")

    def parse_dates(self, headers: Sequence[str]) -> pl.Series:
        text = self.get_column(headers)
        dates = cells.parse_dates(text, f"{self.name}, row " + self.row_numbers.cast(pl.String))
        return self.require_parsed(text, dates, "a date, such as 1999-03-25")


def split_header_words(header: str) -> str:
    """Normalize `header` with its camel case split: "primaryPosition" is "primary position"."""
    return normalize_name(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header))


def read_sheet(
    source: TableSource,
    required_headers: Mapping[str, Sequence[str]],
    header_key: Callable[[str], str] = normalize_name,
) -> Sheet:
    """Return the first result of `read_sheets`."""
    return next(read_sheets(source, required_headers, header_key))


def read_sheets(
    source: TableSource,
    required_headers: Mapping[str, Sequence[str]],
    header_key: Callable[[str], str] = normalize_name,
) -> Iterator[Sheet]:
    """Yield a `Sheet` for each worksheet of `source` that has all the required columns.

    `required_headers` maps the description of each required column to its accepted headers, as
    normalized by `header_key`. Raise `InputError` if no worksheet has them all.
    """
    missing_by_row = [list(required_headers)]

    def is_header(row: Sequence[str]) -> bool:
        keys = set(map(header_key, row))
        missing = [name for name, headers in required_headers.items() if keys.isdisjoint(headers)]
        missing_by_row.append(missing)
        return not missing

    content: bytes | pl.LazyFrame
    if isinstance(source, str | os.PathLike):
        name, content = str(source), files.load_document(Path(source).expanduser()).data
        files.check_size(name, len(content), MAX_SHEET_BYTES)
    else:
        name, content = "the frame", to_polars(source).lazy()
    for table in read_table(content, name, is_header):
        yield _build_sheet(table, list(map(header_key, table.header)))
    if descriptions := [
        f"{column} (headed {' or '.join(required_headers[column][:3])})"
        for column in min(missing_by_row, key=len)
    ]:
        raise InputError(f"{name}: no column for {'; '.join(descriptions)}")


def _build_sheet(table: Table, headers: list[str]) -> Sheet:
    """Clean the cells of `table`, and drop its unnamed columns, empty rows and repeated headers."""
    while headers and not headers[-1]:
        headers = headers[:-1]
    rows, columns = list(table.iter_rows()), {}
    for index, header in enumerate(headers):
        if header:
            # Headers repeat where two players with the same name each have a column.
            occurrence = headers[:index].count(header) + 1
            name = header if occurrence == 1 else f"{header} ({occurrence})"
            columns[name] = [row[index] if index < len(row) else None for row in rows]
    frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)).select(
        pl.all().str.replace_all(r"\s+", " ").str.strip_chars().replace(cells.NULL_MARKERS, None)
    )
    is_repeated_header = pl.Series(
        [[normalize_name(cell or "") for cell in row[:2]] == headers[:2] for row in rows],
        dtype=pl.Boolean,
    )
    has_value = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    is_data = has_value & ~is_repeated_header
    row_numbers = is_data.arg_true() + table.header_row_number + 1
    return Sheet(table.name, frame.filter(is_data), row_numbers, table.title)
