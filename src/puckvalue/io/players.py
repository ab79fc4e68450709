"""Reader for player lists: ids with any of name, position, birth date and handedness."""

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.names import normalize_detailed_position, normalize_handedness
from puckvalue.io.sheets import Sheet, read_sheet, split_header_words
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.frames import TableSource
from puckvalue.schema.games import merge_player_rows

ID_HEADERS = ("player id", "playerid", "nhl id", "person id", "id")
_FULL_NAME_HEADERS = (
    "full name",
    "fullname",
    "player name",
    "playername",
    "player full name",
    "person full name",
    "skater full name",
    "goalie full name",
)
# In a flattened roster, "name" may be the position's or the team's, so it ranks last.
_GENERIC_NAME_HEADERS = ("name", "player")
NAME_HEADERS = (*_GENERIC_NAME_HEADERS, *_FULL_NAME_HEADERS)
_FIRST_NAME_HEADERS = ("first name", "firstname", "first name default", "given name", "first")
LAST_NAME_HEADERS = ("last name", "lastname", "last name default", "surname", "family name", "last")
POSITION_HEADERS = (
    "position",
    "pos",
    "p",
    "position code",
    "positioncode",
    "primary position",
    "primaryposition",
    "primary position code",
    "position abbreviation",
    "position name",
)
BIRTH_DATE_HEADERS = ("birth date", "birthdate", "date of birth", "dob", "born", "birthday")
HANDEDNESS_HEADERS = (
    "handedness",
    "handed",
    "hand",
    "shoots",
    "shoots catches",
    "shootscatches",
    "catches",
)


def read_players(source: TableSource) -> pl.DataFrame:
    """Read a list of players.

    Parameters
    ----------
    source : path or DataFrame
        A CSV, xlsx or Parquet file, or a frame, with an id column and at least one of name,
        position, birth date and handedness. A name may be split into first and last.

    Returns
    -------
    polars.DataFrame
        The columns of `Games.players`. For a repeated id, the last non-null values are kept.

    Raises
    ------
    InputError
        If a required column is missing, a cell is invalid, or no row has an id.
    """
    attribute_headers = (
        POSITION_HEADERS
        + NAME_HEADERS
        + LAST_NAME_HEADERS
        + BIRTH_DATE_HEADERS
        + HANDEDNESS_HEADERS
    )
    sheet = read_sheet(
        source,
        {"the player's id": ID_HEADERS, "a position or name": attribute_headers},
        split_header_words,
    )
    position_headers = (*POSITION_HEADERS, *_find_position_code_headers(sheet), "detailed position")
    players = pl.select(
        player_id=sheet.parse_integers(ID_HEADERS, PlayerId),
        name=parse_names(sheet),
        position=sheet.parse_positions(position_headers),
        birth_date=sheet.parse_dates(BIRTH_DATE_HEADERS),
        handedness=normalize_handedness(pl.lit(sheet.get_column(HANDEDNESS_HEADERS))),
        detailed_position=normalize_detailed_position(
            pl.lit(sheet.get_column(("detailed position", *position_headers)))
        ),
    ).drop_nulls("player_id")
    if players.is_empty():
        raise InputError(f"{sheet.name}: lists no player with an id")
    return merge_player_rows(players)


def parse_names(sheet: Sheet, extra_headers: tuple[str, ...] = ()) -> pl.Series:
    """Return the full name, else the first and last names joined, else a generic name column."""
    first, last = sheet.get_column(_FIRST_NAME_HEADERS), sheet.get_column(LAST_NAME_HEADERS)
    # "First" and "Last" may also be the seasons of a career.
    split_names = pl.when(last.str.contains(r"\pL")).then(first + " " + last)
    generic_names = sheet.get_column(_GENERIC_NAME_HEADERS + extra_headers)
    names = pl.coalesce(sheet.get_column(_FULL_NAME_HEADERS), split_names, generic_names, last)
    names = names.str.normalize("NFC").str.replace_all("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return pl.select(name=names).to_series()


def _find_position_code_headers(sheet: Sheet) -> list[str]:
    """Return the headers such as "code" whose cells are all positions, in a flattened roster."""
    return [
        header
        for header in ("code", "abbreviation")
        if header in sheet.table and sheet.table[header].str.contains("^([CDFG]|[LR]W?)$").all()
    ]
