"""Readers for salary files and match corrections."""

import logging
import os
from dataclasses import replace
from pathlib import Path

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.identity.names import (
    normalize_detailed_position,
    normalize_handedness,
    normalize_position,
    normalize_team_code,
)
from puckvalue.io import cells
from puckvalue.io.players import (
    BIRTH_DATE_HEADERS,
    HANDEDNESS_HEADERS,
    LAST_NAME_HEADERS,
    POSITION_HEADERS,
)
from puckvalue.io.salaries import headers, seasons, terms
from puckvalue.io.salaries.money import find_credits, read_dollars
from puckvalue.io.salaries.name_cells import parse_name_cells
from puckvalue.io.salaries.season_columns import stack_season_columns
from puckvalue.io.sheets import Sheet, read_sheets
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.frames import TableSource
from puckvalue.schema.salaries import CORRECTIONS, SALARIES
from puckvalue.schema.tables import conform_to_schema
from puckvalue.schema.validation import validate_choice

logger = logging.getLogger(__name__)

_SUMMARY_ROW_PATTERN = r"(?i)^((grand|team|sub) ?)?(totals?|sum|average|mean)\b"


def read_salaries(
    source: TableSource | list[TableSource] | tuple[TableSource, ...],
    *,
    season: int | None = None,
    unit: str | None = None,
    column: str | None = None,
    player_column: str | None = None,
    year: str | None = None,
) -> pl.DataFrame:
    """Read contracts from salary files.

    Parameters
    ----------
    source : path, DataFrame, or list of them
        CSV, xlsx or Parquet files, or frames. Columns are recognised by their headers.
    season : int, optional
        Start year of the season. By default it is taken from the season column, or else from the
        salary header, the worksheet title or the file name. If the seasons are columns, it
        selects one.
    unit : {"dollars", "thousands", "millions"}, optional
        Unit of amounts without a suffix. By default it is inferred from their magnitude.
    column : str, optional
        Header of the salary column. By default cap hit, else AAV, else salary.
    player_column : str, optional
        Header of the column of names, if it is not a usual one.
    year : {"start", "end"}, optional
        Whether a season written as 2019 is 2019-20 or 2018-19. By default it is inferred from the
        file, or else from the games when the contracts are matched.

    Returns
    -------
    polars.DataFrame
        One row per contract and season, with `cap_hit` in dollars. Negative amounts are skipped.
        If `year` could not be inferred yet, `is_year_undecided` marks the rows.

    Raises
    ------
    InputError
        If a required column is missing or ambiguous, or an amount or a season is invalid.
    UsageError
        If `source`, `season`, `unit` or `year` is invalid.
    """
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise UsageError("source must contain at least one salary file")
    if season is not None and not isinstance(season, int):
        raise UsageError(f"season must be its first year, such as 2018; got {season!r}")
    if year is not None:
        validate_choice("year", year, seasons.YEAR_OFFSETS)
    player_headers = (
        (headers.normalize_header(player_column),)
        if player_column
        else headers.NAME + LAST_NAME_HEADERS + headers.ID
    )
    description = "the player" + (
        "" if player_column else ", which player_column= (--salary-player-column) can name"
    )
    table = pl.concat(
        _read_contracts(
            _select_player_column(sheet, player_column),
            season,
            unit,
            column,
            year or ("start" if _is_salary_frame(item) else None),
        )
        for item in sources
        for sheet in _read_matching_sheets(item, {description: player_headers})
    )
    return table if table[seasons.UNDECIDED_COLUMN].any() else table.drop(seasons.UNDECIDED_COLUMN)


def read_corrections(source: TableSource) -> pl.DataFrame:
    """Read manual matches of contracts to players, for `match_salaries`.

    Parameters
    ----------
    source : path or DataFrame
        A table with the name as the salary file spells it and the player's id. A blank id excludes
        the contract. An optional `birth_date` or `row` column distinguishes namesakes.

    Returns
    -------
    polars.DataFrame
        The columns `name`, `birth_date`, `row` and `player_id`.

    Raises
    ------
    InputError
        If a required column is missing, a name is blank, or a cell is invalid.
    """
    sheet = _read_matching_sheets(
        source, {"the name in the salary file": headers.NAME, "the id": headers.ID}
    )[0]
    table = pl.DataFrame(
        {
            "name": parse_name_cells(sheet, headers.EXTRA_NAME)["name"],
            "birth_date": sheet.parse_dates(BIRTH_DATE_HEADERS),
            "row": sheet.parse_integers(["row"]),
            "player_id": sheet.parse_integers(headers.ID, PlayerId),
        }
    )
    for row in sheet.row_numbers.filter(table["name"].is_null()).head(1):
        raise InputError(
            f"{sheet.name}, row {row}: the name is blank; copy it from the salary file"
        )
    return conform_to_schema(table, CORRECTIONS)


def _read_matching_sheets(
    source: TableSource, required_headers: dict[str, tuple[str, ...]]
) -> list[Sheet]:
    """Read the first matching worksheet and all with equal headers, such as one per team."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "columns"):
        raise UsageError(f"source must be a path or a table; got {type(source).__name__}")
    first, *others = read_sheets(source, required_headers, headers.normalize_header)
    matching = [
        sheet
        for sheet in others
        if sheet.table.columns == first.table.columns and sheet.table.height
    ]
    return [_drop_summary_rows(sheet) for sheet in (first, *matching)]


def _drop_summary_rows(sheet: Sheet) -> Sheet:
    """Drop totals, and notes and subheadings, which fill only the first cell."""
    sheet = replace(sheet, table=sheet.table.select(pl.all().str.normalize("NFKC")))
    first = pl.nth(0)
    is_total = first.str.contains(_SUMMARY_ROW_PATTERN).fill_null(False)
    is_total |= (
        pl.lit(sheet.get_column(headers.NAME)).str.contains(_SUMMARY_ROW_PATTERN).fill_null(False)
    )
    is_note = first.is_not_null() & (pl.sum_horizontal(pl.all().is_not_null()) == 1)
    if sheet.table.columns[0] in headers.NAME:
        is_note &= ~first.str.contains(r"\pL")
    return sheet.filter_rows(sheet.table.select(~is_total & ~is_note).to_series())


def _is_salary_frame(source: TableSource) -> bool:
    """Return whether `source` is a frame in puckvalue's schema, whose seasons are start years."""
    columns = set(getattr(source, "columns", ()))
    return {"season", "cap_hit"} <= columns <= SALARIES.keys()


def _select_player_column(sheet: Sheet, player_column: str | None) -> Sheet:
    """Copy `player_column` to the header that takes precedence among names."""
    if player_column is None:
        return sheet
    names = pl.col(headers.find_header(sheet, player_column)).alias("full name")
    return replace(sheet, table=sheet.table.with_columns(names))


def _read_contracts(
    sheet: Sheet, season: int | None, unit: str | None, column: str | None, year: str | None
) -> pl.DataFrame:
    names = parse_name_cells(sheet, headers.EXTRA_NAME)["name"]
    sheet = sheet.filter_rows(names.is_not_null() | sheet.get_column(headers.ID).is_not_null())
    header, *other_headers = (
        headers.find_salary_headers(sheet)
        if column is None
        else [headers.find_header(sheet, column)]
    )
    if other_headers:
        sheet, header = stack_season_columns(sheet, [header, *other_headers])
    # Among season columns, `season` selects rows instead of overriding them.
    selected_season, season = (season, None) if other_headers else (None, season)
    table = _parse_contracts(sheet.filter_rows(~find_credits(sheet, header)), header, unit, season)
    labels = (header, sheet.title, Path(sheet.name).stem)
    default_season = next(filter(None, map(seasons.find_labelled_season, labels)), None)
    table = seasons.assign_seasons(table, sheet.name, season, year, default_season)
    if selected_season is None:
        return table
    if table[seasons.UNDECIDED_COLUMN].any() or selected_season not in table["season"]:
        raise UsageError(
            f"{sheet.name}: no header states both years of season={selected_season}; "
            "select its column with column= (--salary-column)"
        )
    return table.filter(season=selected_season)


def _parse_contracts(
    sheet: Sheet, header: str, unit: str | None, season: int | None
) -> pl.DataFrame:
    dollars = read_dollars(sheet, header, unit)
    if dollars.count() == 0:
        raise InputError(f"{sheet.name}: lists no player with an amount under '{header}'")
    name_cells = parse_name_cells(sheet, headers.EXTRA_NAME)
    table = pl.DataFrame(
        {
            "row": sheet.row_numbers,
            "cap_hit": dollars,
            # Non-numeric ids of other sites, such as "mcdavco01", become null.
            "player_id": cells.parse_integers(sheet.get_column(headers.ID)),
            "name": name_cells["name"],
            "team": sheet.get_column(headers.TEAM).fill_null(name_cells["team"]),
            "signing_team": sheet.get_column(headers.SIGNING_TEAM),
            "position": sheet.get_column(POSITION_HEADERS).fill_null(name_cells["position"]),
            "detailed_position": sheet.get_column(["detailed position"]),
            "handedness": sheet.get_column(HANDEDNESS_HEADERS),
            "birth_date": _parse_birth_dates(sheet),
            "age": cells.parse_floats(sheet.get_column(["age"])),
        }
        | seasons.parse_season_cells(sheet, is_strict=season is None)
        | terms.parse_contract_terms(sheet, dollars)
        | {
            name: cells.parse_integers(sheet.get_column(synonyms))
            for name, synonyms in headers.BOX_SCORE.items()
        }
    ).with_columns(
        normalize_team_code(pl.col("team", "signing_team")),
        pl.col("player_id").cast(PlayerId, strict=False),
        pl.col(*headers.BOX_SCORE).cast(pl.Int32, strict=False),
        position=normalize_position(pl.col("position")),
        detailed_position=normalize_detailed_position(pl.coalesce("detailed_position", "position")),
        handedness=normalize_handedness(pl.col("handedness")),
        file=pl.lit(Path(sheet.name).name),
    )
    return conform_to_schema(table, {**SALARIES, seasons.UNDECIDED_COLUMN: pl.Boolean})


def _parse_birth_dates(sheet: Sheet) -> pl.Series:
    """Parse the birth dates. Invalid or ambiguous ones are null, with a warning."""
    text = sheet.get_column(BIRTH_DATE_HEADERS)
    try:
        return sheet.warn_unparsed(text, cells.parse_dates(text, sheet.name), "a date")
    except InputError as error:
        logger.warning("%s. The birth dates are read as unknown.", error)
        return pl.Series(dtype=pl.Date).clear(len(text))
