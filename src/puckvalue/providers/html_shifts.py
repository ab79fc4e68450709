"""The NHL's HTML shift reports: TH020001.HTM (home) and TV020001.HTM (away)."""

import re
from collections.abc import Iterator

import polars as pl

from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_clock
from puckvalue.providers.html_reports import Report, compute_provisional_id, get_text, parse_reports
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.constants import Side
from puckvalue.schema.records import Records

_PERIOD_AND_START = re.compile(r"(?i)([0-9]+|OT[0-9]?) [0-9]+:[0-9]+ ?/")
_OVERTIME_PERIODS = {"OT": "4"} | {f"OT{number}": str(number + 3) for number in range(1, 7)}
_COLUMNS = ("side", "heading", "period", "start", "end", "duration")


def parse_shift_reports(documents: list[Document]) -> Records:
    games, rows, problems = parse_reports(
        documents, _extract_rows, dict.fromkeys(_COLUMNS, pl.String)
    )
    # A heading reads "5 NOVAK, JAN".
    heading, side = pl.col("heading").str, pl.col("side").cast(Side)
    jersey_number = heading.extract(r"^([0-9]{1,2}) ")
    rows = rows.with_columns(
        side, jersey_number=jersey_number, player_id=compute_provisional_id(side, jersey_number)
    ).drop_nulls("player_id")
    return Records.from_tables(
        games=games.with_columns(is_companion=True),
        rosters=rows.filter(pl.col("period").is_null()).with_columns(
            name=heading.replace(r"^\S* (.*?), *(.*)", "$2 $1"), is_provisional=True
        ),
        shifts=rows.drop_nulls("period").with_columns(
            pl.col("period").replace(_OVERTIME_PERIODS).cast(pl.Int16, strict=False),
            # A time reads "elapsed / remaining".
            start_seconds=parse_clock(pl.col("start").str.extract("^([^/]*)")),
            end_seconds=parse_clock(pl.col("end").str.extract("^([^/]*)")),
            duration_seconds=parse_clock(pl.col("duration")),
        ),
        problems=problems,
    )


def _extract_rows(report: Report) -> Iterator[tuple[str | None, ...]]:
    """Yield `_COLUMNS` for each player heading (with null times) and for each shift below it."""
    titles = " ".join(get_text(node, deep=True) for node in report.tree.css("title, #GameInfo"))
    side = "away" if re.search(r"(?i)Time On Ice.{0,20}(Away|Visit)", titles) else "home"
    heading = None
    for cells in filter(None, report.select_rows()):
        values = [get_text(cell) for cell in cells[1:5]]
        if "playerheading" in (cells[0].attributes.get("class") or "").lower():
            heading = get_text(cells[0])
            yield side, heading, None, None, None, None
        elif len(values) == 4 and _PERIOD_AND_START.match(" ".join(values)):
            yield side, heading, *values


PROVIDER = DocumentProvider(
    "HTML shift report", parse_shift_reports, html_title_pattern=rb"time on ice"
)
