"""`Provider`: a format's name, detection rule and parser; and the check of a game's identity."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.names import normalize_team_code
from puckvalue.io.files import Document
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import CUSTOM_PREFIX, Records

type Provider = DocumentProvider | TableProvider

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
_HTML_TITLE = re.compile(rb"<title>[^<]{0,200}|id=.?gameinfo.{0,600}", re.DOTALL)
_HTML_HEAD_BYTES = 2**16
# A header with no letter, or a generated one, is an index. Polars reads ^...$ as a pattern.
_CUSTOM_NAME = re.compile(r"(?!\^|unnamed:|_+unnamed|column_?\d+$).*[^\W\d_].*")


@dataclass(frozen=True)
class DocumentProvider:
    """A JSON or HTML format, detected from a file's bytes without parsing it."""

    name: str
    parse: Callable[[list[Document]], Records]
    # A JSON object is in this format if it contains all of these substrings.
    json_markers: tuple[bytes, ...] = ()
    # An HTML page is in this format if its lowercase title matches this regular expression.
    html_title_pattern: bytes = b""

    def is_match(self, data: bytes) -> bool:
        if self.json_markers:
            return bool(_JSON_START.match(data)) and all(key in data for key in self.json_markers)
        return bool(_HTML_START.match(data)) and any(
            re.search(self.html_title_pattern, title)
            for title in _HTML_TITLE.findall(data[:_HTML_HEAD_BYTES].lower())
        )


@dataclass(frozen=True)
class TableProvider:
    """A flat table format, detected from its header. Column names are in lowercase snake case."""

    name: str
    # Receives `file`, `row_number` and every required and optional column, of any dtype; absent
    # ones are null.
    parse: Callable[[pl.DataFrame], Records]
    # A table with more than `signature_threshold` of these columns is in this format, even if it
    # lacks a required column.
    signature: Sequence[str]
    # The first is the game id.
    required: Sequence[str]
    optional: Sequence[str]
    # Optional columns that are all required if any is present.
    all_or_none: Sequence[str] = ()
    signature_threshold: float = 0.5
    # If set, other columns are read too, with `CUSTOM_PREFIX`, unless they are in this collection.
    ignored: Collection[str] | None = None

    def is_match(self, columns: Collection[str]) -> bool:
        match_count = sum(name in columns for name in self.signature)
        return match_count > self.signature_threshold * len(self.signature)

    def locate_columns(self, header: Sequence[str], file: str) -> dict[str, int]:
        """Return the index in `header` of each column to read, or raise `InputError`."""
        columns = normalize_header(header)
        has_group = any(name in columns for name in self.all_or_none)
        required = [*self.required, *(self.all_or_none if has_group else ())]
        if missing := [name for name in required if name not in columns]:
            raise InputError(
                f"{file}: this {self.name} table lacks the column {', '.join(missing)}; "
                "save it again with all its columns"
            )
        names = (*self.required, *self.optional)
        indices = {name: columns.index(name) for name in names if name in columns}
        if self.ignored is not None:
            indices |= {
                CUSTOM_PREFIX + header[columns.index(name)].strip(): columns.index(name)
                for name in columns
                if name not in (*names, *self.ignored) and _CUSTOM_NAME.fullmatch(name)
            }
        return indices

    def parse_table(self, table: pl.DataFrame) -> Records:
        """Call `parse` on `table` with its absent optional columns added as nulls."""
        nulls = {name: pl.lit(None, pl.String) for name in self.optional if name not in table}
        return self.parse(table.with_columns(**nulls))


def normalize_header(header: Sequence[str]) -> list[str]:
    """Convert each cell of `header` to lowercase snake case: "Game Id" becomes "game_id"."""
    return ["_".join(cell.lower().split()) for cell in header]


def partition_games(games: pl.DataFrame, *extra_columns: str) -> dict[str, pl.DataFrame]:
    """Split into `games` with an id, teams and `extra_columns`, and `problems` for the rest."""
    required = ("game_id", *extra_columns, "home_team", "away_team")
    is_one_team = normalize_team_code(pl.col("home_team").cast(pl.String)).eq_missing(
        normalize_team_code(pl.col("away_team").cast(pl.String))
    )
    is_complete = pl.all_horizontal(pl.col(required).is_not_null())
    is_identified = is_complete & ~is_one_team
    missing_columns = pl.concat_str(
        [pl.when(pl.col(name).is_null()).then(pl.lit(name)) for name in required],
        separator=" or ",
        ignore_nulls=True,
    )
    message = (
        pl.when(is_complete)
        .then(pl.format("skipped: {} is both home_team and away_team", "home_team"))
        .otherwise(pl.format("rows with no valid {} were left out", missing_columns))
    )
    return {
        "games": games.filter(is_identified),
        "problems": build_game_problems(
            games.filter(~is_identified), "unknown_game", message
        ).unique(),
    }
