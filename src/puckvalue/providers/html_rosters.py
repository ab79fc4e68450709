"""The NHL's HTML roster report: RO020001.HTM."""

import re
from collections.abc import Iterator

import polars as pl

from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_positions
from puckvalue.providers.html_reports import Report, compute_provisional_id, get_text, parse_reports
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.constants import Side
from puckvalue.schema.records import Records

_COLUMNS = ("side", "jersey_number", "position", "name")


def parse_roster_reports(documents: list[Document]) -> Records:
    games, rows, problems = parse_reports(
        documents, _extract_rows, dict.fromkeys(_COLUMNS, pl.String)
    )
    side, jersey_number = pl.col("side").cast(Side), pl.col("jersey_number")
    rosters = rows.with_columns(
        side,
        jersey_number.cast(pl.UInt8, strict=False),
        # Remove the suffix of a captain or alternate.
        pl.col("name").str.replace(r" *\([CA]\)$", ""),
        **parse_positions(pl.col("position")),
        player_id=compute_provisional_id(side, jersey_number),
        is_provisional=True,
    )
    return Records.from_tables(
        games=games.with_columns(is_companion=True),
        rosters=rosters.drop_nulls("player_id"),
        problems=problems,
    )


def _extract_rows(report: Report) -> Iterator[tuple[str | None, ...]]:
    """Yield `_COLUMNS` for each player. The lists are: away, home, then scratches (no side)."""
    sides, side = iter(["away", "home"]), None
    for cells in report.select_rows():
        values = [get_text(cell) for cell in cells[:3]]
        if values[:1] == ["#"]:
            side = next(sides, None)
        elif len(values) == 3 and re.fullmatch("[A-Za-z]{1,2}", values[1]):
            yield side, *values


PROVIDER = DocumentProvider(
    "HTML roster report", parse_roster_reports, html_title_pattern=rb"playing roster"
)
