"""Parsing of the player's cell in a copied table: "12. Venn, Arlo", "Arlo Venn, F, OWL"."""

import polars as pl

from puckvalue.io.players import parse_names
from puckvalue.io.sheets import Sheet

# A rank or jersey number before the name, and Hockey-Reference's id or a footnote mark after it.
_DECORATION_PATTERN = r"^(?:#|T-?)?\d+(?:[.):] ?| - | )|\\\w+$|[*\u2020]+$"
_ONE_POSITION = "(?:[LR][WD]?|[CDFGW])"
_POSITION = rf"(?<position>{_ONE_POSITION}(?:(?:/|, ?){_ONE_POSITION})*)"
_TEAM = r"(?<team>[A-Z]{3}|[A-Z]\.[A-Z]|LA|NJ|SJ|TB)"
_NAME = r"^(?<name>[^\s,]+ [^,]+?|[^,]+, ?[^,]+?)"
_SEPARATOR = r"(?: ?[,|(\[\u2022] ?| [-\u2013/] | |\) \()"
_END = r"[)\]]?$"
# A position beside a team is no part of a name.
_UNAMBIGUOUS_PATTERNS = (
    f"{_NAME}{_SEPARATOR}{_POSITION}{_SEPARATOR}{_TEAM}{_END}",
    f"{_NAME}{_SEPARATOR}{_TEAM}{_SEPARATOR}{_POSITION}{_END}",
    f"{_NAME}, ?{_POSITION}, ?[^,]{{4,}}$",
)
# One alone could be an initial or a surname, so it is removed only if most cells have one.
_COLUMN_PATTERNS = (
    f"{_NAME}{_SEPARATOR}{_POSITION}{_END}",
    f"{_NAME}{_SEPARATOR}{_TEAM}{_END}",
)


def parse_name_cells(sheet: Sheet, name_headers: tuple[str, ...]) -> pl.DataFrame:
    """Return `name` as "First Last", and the `position` and `team` that its cell includes."""
    text = parse_names(sheet, name_headers).str.replace_all(_DECORATION_PATTERN, "")
    text = text.str.replace(r"(?i), ?(jr|sr|iii?)\b", " $1").str.strip_chars()
    fields = pl.DataFrame(schema=dict.fromkeys(("name", "position", "team"), pl.String))
    fields = fields.clear(len(text))
    for pattern in (*_UNAMBIGUOUS_PATTERNS, *_COLUMN_PATTERNS):
        groups = text.str.extract_groups(pattern).struct.unnest()
        if pattern in _UNAMBIGUOUS_PATTERNS or groups["name"].count() > text.count() / 2:
            fields = fields.with_columns(fields[group.name].fill_null(group) for group in groups)
    names = fields["name"].fill_null(text)
    return fields.with_columns(name=names.str.replace(r"^([^,]+?) ?, ?([^,]+)$", "$2 $1"))
