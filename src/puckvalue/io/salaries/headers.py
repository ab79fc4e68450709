"""Recognised column headers of salary files, normalised and in order of precedence."""

import re

from puckvalue.exceptions import InputError
from puckvalue.io.players import ID_HEADERS, NAME_HEADERS
from puckvalue.io.salaries.money import CURRENCY_CODES, UNIT_MULTIPLIERS
from puckvalue.io.sheets import Sheet, split_header_words

EXTRA_NAME = ("players", "skater", "joueur")
NAME = (*NAME_HEADERS, *EXTRA_NAME)
ID = (*ID_HEADERS[:-1], "nhlid", "nhl player id", ID_HEADERS[-1])
SEASON = ("season", "year", "season id", "seasonid")
TEAM = ("team", "tm", "club", "team code", "team abbrev")
SIGNING_TEAM = ("signing team", "signed by")
SALARY_CAP = ("salary cap", "y salary cap", "cap ceiling", "upper limit", "league cap")
CONTRACT_TYPE = ("contract type", "type", "level", "contract level")
EXPIRY_STATUS = ("expiry status", "expiry", "expiration status", "fa status", "status")
CLAUSE = ("clause", "clauses", "contract clause", "trade protection")
EXPIRY_YEAR = ("expiry year", "exp year", "expiration year", "end year", "expires")
EXPIRY_YEAR_OR_STATUS = ("expiry", "expiration")
YEARS_LEFT = ("years left", "years remaining", "yrs left", "remaining years")
LENGTH = ("length years", "length", "term", "contract length", "years", "yrs")
SIGNING_AGE = ("signing age", "age at signing", "signed age")
BOX_SCORE = frozendict(
    games_played=("games played", "gp"),
    goals=("goals", "g"),
    # In the salary tables of the thesis, GA is assists.
    assists=("assists", "a", "ga"),
    plus_minus=("plus minus", "plusminus", "plusmin", "plus min"),
)

# Cap hit is the cost to the team under the cap, so it takes precedence over cash salary.
_SALARY_HEADERS = (
    ("cap hit", "caphit", "cap charge", "cap number"),
    ("aav", "average annual value", "annual average value", "average salary", "avg salary"),
    ("salary", "total salary", "nhl salary", "annual salary", "pay", "wage", "salaire"),
    ("base salary",),
)
_YEAR_HEADER = re.compile(r"\b(?:(?:19|20)\d\d(?: ?\d{4}| ?\d\d)?|\d\d ?\d\d)\b(?! \()")
_QUALIFIERS = {*UNIT_MULTIPLIERS, "in", "of", "us", "dollars", "euros", *CURRENCY_CODES}


def normalize_header(header: str) -> str:
    """Normalise `header`, keeping "Cap hit %" distinct from "Cap hit"."""
    return split_header_words(header.replace("%", " percent ").replace("+/-", "plus minus"))


def find_header(sheet: Sheet, column: str) -> str:
    """Return the header that the caller's `column` denotes, or raise `InputError`."""
    headers = {header.replace(" ", ""): header for header in sheet.table.columns}
    if header := headers.get(normalize_header(column).replace(" ", "")):
        return header
    raise InputError(f"{sheet.name}: no column {column!r}; it has {', '.join(headers.values())}")


def find_salary_headers(sheet: Sheet) -> list[str]:
    """Return the best recognised salary header, or one per season if the seasons are columns."""
    headers = sheet.table.columns
    remedy = "select one with column= (--salary-column)"
    for synonyms in _SALARY_HEADERS:
        matches = [header for header in headers if _strip_qualifiers(header) in synonyms]
        if len(matches) == 1 or (matches and all(map(_YEAR_HEADER.search, matches))):
            return matches
        if matches:
            raise InputError(
                f"{sheet.name}: the salary column could be {' or '.join(matches)}; {remedy}"
            )
    if matches := [
        header
        for header in headers
        if _YEAR_HEADER.search(header) and not _strip_qualifiers(header)
    ]:
        return matches
    raise InputError(
        f"{sheet.name}: no column is headed cap hit, AAV or salary among "
        f"{', '.join(headers[:30])}; {remedy}"
    )


def extract_season_label(header: str) -> str | None:
    """Return "2023-24" for "cap hit 2023 24", and "2024" for "salary 2024"."""
    match = _YEAR_HEADER.search(header)
    return match and match[0].replace(" ", "-")


def _strip_qualifiers(header: str) -> str:
    return " ".join(
        word for word in header.split() if word not in _QUALIFIERS and not word.isdigit()
    )
