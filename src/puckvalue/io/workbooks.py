"""Reading of Excel workbooks, within limits on their size in memory."""

import io
import zipfile

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io import files

# The reader allocates the whole rectangle that encloses a worksheet's values, and aborts the
# process if it cannot. A larger rectangle must have a value in 1 of `_MAX_SPARSITY` cells.
_MAX_SPARSE_CELLS = 2**22
_MAX_SPARSITY = 20
# The start tag of a cell that has content.
_CELL_PATTERN = r"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["'][A-Z]{1,3}[0-9]{1,9}["'](?:[^<>]*[^/<>])?>"""


def read_workbook(data: bytes, name: str) -> dict[str, pl.DataFrame]:
    """Return every worksheet as text, with empty rows kept so that row numbers are preserved."""
    if data.startswith(files.ZIP_MAGIC):
        archive = zipfile.ZipFile(io.BytesIO(data))
        size_bytes = sum(part.file_size for part in archive.infolist())
        files.check_size(
            name, size_bytes, files.compute_size_limit(len(data), files.MAX_FILE_BYTES)
        )
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                _check_used_range(archive.read(part).decode(errors="replace"), name)
    return pl.read_excel(
        data,
        sheet_id=0,
        has_header=False,
        read_options={"skip_rows": 0},
        infer_schema_length=0,
        drop_empty_rows=False,
        drop_empty_cols=False,
        raise_if_empty=False,
    )


def _check_used_range(worksheet_xml: str, name: str) -> None:
    """Raise `InputError` if a stray cell makes the worksheet's used range too large."""
    tags = pl.Series([worksheet_xml]).str.extract_all(_CELL_PATTERN).explode().drop_nulls()
    if tags.is_empty():
        return
    references = tags.str.extract_groups(r"""\sr=["'](?<letters>[A-Z]+)(?<row>[0-9]+)""")
    letters, rows = references.struct["letters"], references.struct["row"].cast(pl.Int64)
    columns = letters.replace_strict({text: _parse_column(text) for text in letters.unique()})
    cell_count = int(rows.sort()[-1]) * int(columns.sort()[-1])
    if cell_count > max(_MAX_SPARSE_CELLS, _MAX_SPARSITY * len(tags)):
        index = (rows / rows.median() + columns / columns.median()).arg_max() or 0
        raise InputError(
            f"{name}: cell {letters[index]}{rows[index]} lies far outside the table, and extends "
            f"its worksheet to {cell_count:,} cells; delete that cell"
        )


def _parse_column(letters: str) -> int:
    """Return 1 for A and 27 for AA."""
    return sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(letters)))
