"""Parsing shared by the NHL's HTML reports: the header that identifies the game, and table rows."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl
lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from puckvalue.io.files import Document
from puckvalue.io.text import decode_text
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.records import GAMES, Records
from puckvalue.schema.seasons import PLAYOFFS, PRESEASON, REGULAR_SEASON

# Provisional ids are -1 - jersey_number for the home team, and this much lower for the away team.
AWAY_ID_OFFSET = 1000
# Reports from Montreal and Ottawa may be in French.
_MONTH_PATTERNS = (
    "jan f[eé][bv] mar a[pv]r ma[yi] jui?n jui?l a[uo][guû] sep oct nov d[eé]c".split()
)
_DATE = re.compile(r"(?:([^\W\d]+)\.? (\d\d?),|(\d\d?)(?:er)? ([^\W\d]+),?) (20\d\d)\b")
_GAME_NUMBER = re.compile(r"(?:Game|Match) (\d{4})\b")
_TEAM_HEADING = re.compile(r"([A-Z.]{2,4}) (?:On Ice|Sur (?:la )?glace)", re.IGNORECASE)
_PLAYOFF_CAPTION = re.compile(r"round|final|playoff|qualif|stanley", re.IGNORECASE)
_GAME_COLUMNS = "record file game_id date away_team home_team stated_away_goals stated_home_goals"


@dataclass(frozen=True)
class Report:
    tree: LexborHTMLParser
    is_truncated: bool

    def select_rows(self, selector: str = "tr") -> list[list[LexborNode]]:
        """Return the cells of each row that matches `selector`, except a truncated last row."""
        rows = self.tree.css(selector)[: -1 if self.is_truncated else None]
        return [[cell for cell in row.iter() if cell.tag == "td"] for row in rows]


def parse_reports(
    documents: Sequence[Document],
    extract_rows: Callable[[Report], Iterable[tuple[object, ...]]],
    schema: dict[str, pl.DataType | type[pl.DataType]],
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Return the games of `documents`, their extracted rows, and a problem for each invalid header.

    `extract_rows` yields tuples that match `schema`; `record` is added. One tree is held at a time.
    """
    games: list[tuple[object, ...]] = []
    rows, rejections = [], []
    for document in documents:
        text = decode_text(document.data)
        report = Report(LexborHTMLParser(text), "</html" not in text and "</HTML" not in text)
        if header := _parse_header(report.tree, document.name):
            rows += [(len(games), *row) for row in extract_rows(report)]
            games.append((len(games), document.name, *header))
        else:
            message = "is a game report whose header has no date or game number; download it again"
            rejections.append(Records.from_rejected_file(document.name, "unreadable_file", message))
    return (
        pl.DataFrame(games, {name: GAMES[name] for name in _GAME_COLUMNS.split()}, orient="row"),
        pl.DataFrame(rows, {"record": pl.Int64, **schema}, orient="row"),
        Records.concat(rejections).problems,
    )


def get_text(node: LexborNode | None, *, deep: bool = False) -> str:
    """Return the text of `node`, and of its descendants if `deep`, with whitespace collapsed."""
    return "" if node is None else " ".join(node.text(deep=deep, separator=" ").split())


def compute_provisional_id(side: pl.Expr, jersey_number: pl.Expr) -> pl.Expr:
    number = jersey_number.cast(pl.UInt8, strict=False).cast(PlayerId)
    return -1 - number - AWAY_ID_OFFSET * side.to_physical().cast(PlayerId)


def _parse_header(tree: LexborHTMLParser, file: str) -> tuple[object, ...] | None:
    """Return the game id, the date, and the away and home teams and goals; None if invalid."""
    text = get_text(tree.css_first("#GameInfo") or tree.body, deep=True)
    number_match, date_match = _GAME_NUMBER.search(text), _DATE.search(text)
    if not (number_match and date_match and (game_date := _parse_date(date_match))):
        return None
    game_type = _infer_game_type(file, number_match[1], text[: date_match.start()], game_date)
    # Playoffs have extended into September.
    season = game_date.year - (game_date.month < 9 or game_type == PLAYOFFS)
    headings = map(get_text, tree.css("td[class*=heading i]") or tree.css("td"))
    teams = [match[1] for match in map(_TEAM_HEADING.match, headings) if match]
    scores = map(get_text, tree.css('[style*="40px"]'))
    goals = [int(score) for score in scores if re.fullmatch("[0-9]{1,2}", score)]
    game_id = (season * 100 + game_type) * 10_000 + int(number_match[1])
    return game_id, game_date, *[*teams, None, None][:2], *[*goals, None, None][:2]


def _parse_date(match: re.Match[str]) -> date | None:
    month_name = (match[1] or match[4]).lower()
    patterns = enumerate(_MONTH_PATTERNS, start=1)
    month = next((number for number, pattern in patterns if re.match(pattern, month_name)), 0)
    try:
        return date(int(match[5]), month, int(match[2] or match[3]))
    except ValueError:
        return None


def _infer_game_type(file: str, game_number: str, caption: str, game_date: date) -> int:
    """Infer the game type from a file name such as PL020001.HTM, else the caption and date."""
    if match := re.search(rf"(?:[A-Za-z]{{2}}|20\d\d)(0[1-9]){game_number}(?!\d)[^/\\]*$", file):
        return int(match[1])
    if _PLAYOFF_CAPTION.search(caption):
        return PLAYOFFS
    is_early = game_date.month == 9 and game_date.day < 29
    return PRESEASON if is_early or re.search(r"(?i)pre-?season", caption) else REGULAR_SEASON
