"""`read_table`: locate the header row and the body of a CSV file, workbook, Parquet file or frame.

The format is detected from the magic bytes. The body is not parsed until the caller consumes it,
either row by row (`iter_rows`) or, for many CSV files with one header, in bulk (`concat_tables`).
"""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice

import polars as pl
lazy from fastexcel import FastExcelError

from puckvalue.exceptions import InputError
from puckvalue.io import files
from puckvalue.io.text import decode_text
from puckvalue.io.workbooks import read_workbook

# The header must be within this many rows of the top, below any title and notes.
MAX_HEADER_ROW_NUMBER = 30
MAX_TABLE_ROWS = 50_000_000
_DELIMITERS = ",;\t|"
_PARQUET_MAGIC = b"PAR1"
_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
# One CSV row of at most 2**20 tokens. A quoted cell may contain line breaks.
_CSV_ROW = re.compile(r'(?:(?<![^,;\t|\n]) *"[^"]*"|[^\n]){0,1048576}+\n?')
# Fills the row that `concat_tables` inserts before each file, to attribute rows to files.
_FILE_SEPARATOR = "\x1c"

type Row = Sequence[str | None]
type Table = CsvTable | FrameTable


@dataclass(frozen=True)
class CsvTable:
    """A CSV file's header cells and the unparsed text below them."""

    name: str
    header: tuple[str, ...]
    header_row_number: int
    body: str
    delimiter: str
    title: str = ""

    def iter_rows(self) -> Iterator[Row]:
        """Yield the body's rows, accepting the irregular quoting of manually edited files."""
        with translate_read_errors(self.name):
            yield from _parse_csv(self.body, self.delimiter)

    def drop_truncated_row(self) -> CsvTable:
        """Drop the last line if it has no line terminator and fewer cells than the header."""
        start = self.body.rfind("\n") + 1
        last_line = self.body[start : start + csv.field_size_limit()].replace("\r", "")
        cell_count = len(next(_parse_csv(last_line, self.delimiter), ()))
        return replace(self, body=self.body[:start]) if 0 < cell_count < len(self.header) else self


@dataclass(frozen=True)
class FrameTable:
    """The header cells and body of a worksheet, Parquet file or frame, matched by column index."""

    name: str
    header: tuple[str, ...]
    header_row_number: int
    body: pl.LazyFrame
    row_count: int
    # The worksheet's name, in a workbook.
    title: str = ""

    def iter_rows(self) -> Iterator[Row]:
        """Yield the body's rows as text."""
        with translate_read_errors(self.name):
            yield from _iter_text_rows(self.body)


def read_table(
    source: bytes | pl.LazyFrame, name: str, is_header: Callable[[tuple[str, ...]], object]
) -> Iterator[Table]:
    """Yield the table below the first row for which `is_header` is true, once per worksheet.

    `name` identifies `source` in the `InputError` raised if it is damaged or exceeds a size limit.
    """
    with translate_read_errors(name):
        worksheets: list[Iterator[Table]]
        if isinstance(source, pl.LazyFrame):
            worksheets = [_iter_frame_candidates(source, name)]
        elif source.startswith(_PARQUET_MAGIC):
            worksheets = [_iter_frame_candidates(pl.scan_parquet(source), name)]
        elif is_binary_table(source):
            worksheets = [
                _iter_frame_candidates(frame.lazy(), name, title)
                for title, frame in read_workbook(source, name).items()
            ]
        else:
            worksheets = [_iter_csv_candidates(decode_text(source), name)]
        for candidates in worksheets:
            yield from islice((table for table in candidates if is_header(table.header)), 1)


def is_binary_table(data: bytes) -> bool:
    """Return whether `data` starts as a Parquet file or a workbook does."""
    return data.startswith((_PARQUET_MAGIC, _XLS_MAGIC, *files.ZIP_MAGIC))


def concat_tables(
    tables: Sequence[CsvTable], column_indices: Mapping[str, int]
) -> tuple[pl.DataFrame, list[str]]:
    """Parse `tables`, which share a header and delimiter, in one scan.

    Return the columns in `column_indices` as text, with `file` and `row_number`, and the names of
    the files that have an unclosed quote.
    """
    delimiter, column_count = tables[0].delimiter, len(tables[0].header)
    separator_row = delimiter.join(_FILE_SEPARATOR * column_count) + "\n"
    names = pl.Series([table.name for table in tables])
    # Scanning one joined buffer takes half the time of scanning a list of buffers.
    parts = [
        (separator_row, _trim_before_quotes(table), "" if table.body.endswith("\n") else "\n")
        for table in tables
    ]
    with suppress(pl.exceptions.PolarsError):
        rows = (
            pl.scan_csv(
                b"".join(map(str.encode, chain.from_iterable(parts))),
                has_header=False,
                separator=delimiter,
                schema={str(index): pl.String for index in range(column_count)},
                null_values=["", "NA"],
                truncate_ragged_lines=True,
            )
            .select(**{name: str(index) for name, index in column_indices.items()})
            .collect()
        )
        is_separator = rows.to_series().eq_missing(_FILE_SEPARATOR)
        # An unclosed quote can absorb the separator rows that follow it.
        if is_separator.sum() == len(tables):
            table_index = is_separator.cum_sum() - 1
            header_rows = pl.Series([table.header_row_number for table in tables])
            offsets = (header_rows - is_separator.arg_true()).gather(table_index)
            rows = rows.with_columns(
                file=names.gather(table_index), row_number=pl.int_range(pl.len()) + offsets
            )
            return rows.filter(~is_separator), []
    if len(tables) == 1:
        return pl.DataFrame(), names.to_list()
    # One malformed file fails the whole scan, so isolate it.
    frames, failures = zip(
        *(concat_tables([table], column_indices) for table in tables), strict=True
    )
    return pl.concat(frames, how="diagonal"), [*names for names in failures]


def _trim_before_quotes(table: CsvTable) -> str:
    """Return the body without spaces before opening quotes, which polars would not recognize."""
    return table.body.replace(f'{table.delimiter} "', f'{table.delimiter}"')


@contextmanager
def translate_read_errors(name: str) -> Iterator[None]:
    """Convert the errors of the table libraries to an `InputError` about the file `name`."""
    try:
        yield
    except InputError:
        raise
    except (
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        csv.Error,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{name}: is damaged ({reason}); save or download it again") from error


def _iter_frame_candidates(frame: pl.LazyFrame, name: str, title: str = "") -> Iterator[Table]:
    """Yield `frame` with each row in turn as the header, starting with its column names.

    The column names of a worksheet (which has a `title`) are generated, so they are skipped.
    """
    row_count = frame.select(pl.len()).collect().item()
    if row_count > MAX_TABLE_ROWS:
        raise InputError(f"{name}: has more than the limit of {MAX_TABLE_ROWS:,} rows; split it")
    name_rows = [] if title else [frame.collect_schema().names()]
    rows = chain(name_rows, _iter_text_rows(frame.head(MAX_HEADER_ROW_NUMBER - len(name_rows))))
    for row_number, row in enumerate(rows, start=1):
        header, offset = tuple(cell or "" for cell in row), row_number - len(name_rows)
        yield FrameTable(name, header, row_number, frame.slice(offset), row_count - offset, title)


def _iter_text_rows(frame: pl.LazyFrame) -> Iterator[Row]:
    """Yield the rows of `frame` as text; list and struct cells become null."""
    nested_names = frame.select(pl.selectors.nested()).collect_schema()
    flat = frame.with_columns(pl.lit(None).alias(name) for name in nested_names)
    yield from flat.cast(pl.String, strict=False).collect().iter_rows()


def _iter_csv_candidates(text: str, name: str) -> Iterator[Table]:
    """Yield `text` with each row in turn as the header, once per delimiter that the row has."""
    # Classic Mac OS terminates lines with a carriage return alone.
    text = text if "\n" in text else text.replace("\r", "\n")
    rows = islice(_CSV_ROW.finditer(text), MAX_HEADER_ROW_NUMBER)
    for row_number, row in enumerate(rows, start=1):
        body = text[row.end() :]
        for header, delimiter in _split_header(row[0]):
            yield CsvTable(name, header, row_number, body, delimiter)


@lru_cache(maxsize=64)
def _split_header(row: str) -> list[tuple[tuple[str, ...], str]]:
    """Return the cells of `row` for each possible delimiter, with the most cells first."""
    splits = []
    for delimiter in [delimiter for delimiter in _DELIMITERS if delimiter in row] or [","]:
        with suppress(csv.Error):
            splits.append((tuple(next(_parse_csv(row, delimiter), ())), delimiter))
    return sorted(splits, key=lambda split: -len(split[0]))


def _parse_csv(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
