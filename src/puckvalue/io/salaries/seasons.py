"""The season of each contract.

A lone year is ambiguous: 2019 is 2019-20 to MoneyPuck and 2018-19 to CapFriendly. It is decided by
the caller, else by the file's own evidence: a season in its name, its salary cap, its contracts'
terms, or its ages. If there is none, the rows are marked in `UNDECIDED_COLUMN`, and
`resolve_season_years` compares them with the games or raises an error.
"""

import re

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.identity.name_matching import compute_match_key
from puckvalue.io.salaries import headers
from puckvalue.io.sheets import Sheet
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.league_rules import load_nhl_rules
from puckvalue.schema.seasons import find_season, format_season, parse_season_column

UNDECIDED_COLUMN = "is_year_undecided"
# The value to subtract from a lone year to get the season's start year.
YEAR_OFFSETS = frozendict(start=0, end=1)
# Evidence decides if it supports one offset this many times more than the other.
_MIN_SUPPORT_RATIO = 3
# Ages are rounded down, so only their mean over many rows dates a table.
_MIN_AGE_COUNT = 20
_SHORT_SEASON_PATTERN = r"(?<!\d)(?<!\d[-_])(?!2021)(\d\d)[-_/ ]?(\d\d)(?![-_]?\d)"
_YEAR = pl.col("season")


def find_labelled_season(label: str) -> int | None:
    """Return the season in a name or header, written with both years: 2023-24, 23-24 or 2324."""
    short_years = {
        2000 + int(first)
        for first, second in re.findall(_SHORT_SEASON_PATTERN, label)
        if int(second) == int(first) + 1
    }
    return find_season(label) or (short_years.pop() if len(short_years) == 1 else None)


def parse_season_cells(sheet: Sheet, is_strict: bool) -> dict[str, pl.Series]:
    """Return the year in each `season` cell, and whether it is a lone year."""
    cells = sheet.get_column(headers.SEASON)
    # A spreadsheet converts the seasons up to 2011-12 to the first day of a month.
    text = cells.str.replace(r"^(\d{4}-\d\d)-01( 00:00:00)?$", "$1")
    spans = text.replace_strict(
        {label: find_labelled_season(label) for label in text.drop_nulls().unique()},
        default=None,
        return_dtype=pl.Int32,
    )
    years = spans.fill_null(parse_season_column(text))
    if is_strict:
        sheet.require_parsed(cells, years, "a season, such as 2018-19")
    return {"season": years, UNDECIDED_COLUMN: years.is_not_null() & spans.is_null()}


def assign_seasons(
    table: pl.DataFrame, name: str, season: int | None, year: str | None, default: int | None
) -> pl.DataFrame:
    """Convert `season` to start years where they can be decided, or set it to the argument.

    A blank takes the column's only value if it has just one, and otherwise `default`.
    """
    years = table["season"].drop_nulls().unique()
    is_undecided = pl.col(UNDECIDED_COLUMN)
    if season is not None:
        if len(years) > 1:
            raise UsageError(f"{name} lists several seasons, so season={season} cannot apply")
        return table.with_columns(is_undecided & False, season=pl.lit(season, pl.Int32))
    if len(years) == 1:
        table = table.with_columns(_YEAR.fill_null(years[0]), is_undecided | is_undecided.any())
    offset = YEAR_OFFSETS[year] if year else _infer_offset(table.filter(is_undecided), default)
    if offset is not None:
        table = _apply_offset(table, is_undecided, offset)
    return table.with_columns(_YEAR.fill_null(pl.lit(default, pl.Int32)))


def resolve_season_years(salaries: FrameLike, players: pl.DataFrame) -> FrameLike:
    """Decide the lone years that `read_salaries` could not, from the players' seasons.

    `players` has `season`, `player_id`, `name` and `games_played`. A file's games played decide if
    they equal those of one reading. Otherwise only one reading may fit the seasons played.
    """
    if UNDECIDED_COLUMN not in getattr(salaries, "columns", ()):
        return salaries
    table = to_polars(salaries)
    is_undecided = pl.col(UNDECIDED_COLUMN).fill_null(False)
    for (file,), rows in table.filter(is_undecided).group_by("file", maintain_order=True):
        if (offset := _compare_games_played(rows, players)) is not None:
            table = _apply_offset(table, is_undecided & pl.col("file").eq_missing(file), offset)
    if (rows := table.filter(is_undecided)).height:
        table = _apply_offset(table, is_undecided, _compare_seasons(rows, set(players["season"])))
    return table.drop(UNDECIDED_COLUMN)


def _apply_offset(table: pl.DataFrame, is_selected: pl.Expr, offset: int) -> pl.DataFrame:
    return table.with_columns(
        pl.col(UNDECIDED_COLUMN) & ~is_selected, season=_YEAR - is_selected.cast(pl.Int32) * offset
    )


def _select_offset(start_support: float, end_support: float) -> int | None:
    if start_support > _MIN_SUPPORT_RATIO * end_support:
        return 0
    return 1 if end_support > _MIN_SUPPORT_RATIO * start_support else None


def _infer_offset(rows: pl.DataFrame, labelled_season: int | None) -> int | None:
    """Return the offset that the first decisive kind of evidence in `rows` supports."""
    years = rows["season"].unique().to_list()
    if not years:
        return None
    if len(years) == 1 and labelled_season in (years[0], years[0] - 1):
        return years[0] - labelled_season
    rules = load_nhl_rules()

    def has_cap(offset: int) -> pl.Expr:
        caps = {year: rules.get_salary_cap(year - offset) for year in years}
        return pl.col("salary_cap") == _YEAR.replace_strict(caps, return_dtype=pl.Float64)

    expiry_year, birth_date = pl.col("expiry_year"), pl.col("birth_date")
    # The mean date on which the ages were true, in years after the start of the lone year.
    age_date = (
        birth_date.dt.year() + birth_date.dt.ordinal_day() / 365 + pl.col("age") + 0.5 - _YEAR
    )
    evidence = [
        (has_cap(0) & ~has_cap(1), has_cap(1) & ~has_cap(0)),
        # No season starts in the year its contract expires, or ends in the year it begins.
        (expiry_year - pl.col("length_years") == _YEAR, expiry_year == _YEAR),
        # A later date proves nothing, because some tables list the age at download.
        (
            pl.lit(False),
            (age_date.count() >= _MIN_AGE_COUNT) & age_date.mean().is_between(-0.7, 0.25),
        ),
    ]
    offsets = (
        _select_offset(*rows.select(start=start.sum(), end=end.sum()).row(0))
        for start, end in evidence
    )
    return next((offset for offset in offsets if offset is not None), None)


def _compare_games_played(rows: pl.DataFrame, players: pl.DataFrame) -> int | None:
    """Return the offset under which most games played equal the players', if only one does."""
    games_played = {
        (season, key): count
        for season, player_id, name, count in players.select(
            "season", "player_id", "name", "games_played"
        ).iter_rows()
        for key in (player_id, name and compute_match_key(name))
    }
    stated = rows.drop_nulls("games_played").select("season", "player_id", "name", "games_played")
    agreements = []
    for offset in YEAR_OFFSETS.values():
        is_equal = [
            games_played[key] == count
            for year, player_id, name, count in stated.iter_rows()
            if (key := (year - offset, compute_match_key(name) if name else player_id))
            in games_played
        ]
        agreements.append(sum(is_equal) / max(len(is_equal), 1))
    return _select_offset(*agreements) if max(agreements) >= 0.5 else None


def _compare_seasons(rows: pl.DataFrame, seasons: set[int]) -> int:
    """Return the only offset that fits `seasons`, or raise `InputError`."""
    years = set(rows["season"])
    previous_years = {year - 1 for year in years}
    if years == seasons or previous_years.isdisjoint(seasons):
        return 0
    # One later year could as well be the next season's contracts.
    if previous_years == seasons and len(years) > 1:
        return 1
    year = max(year for year in years if year - 1 in seasons)
    raise InputError(
        f"{rows['file'][0]}: the year {year} could be the start of {format_season(year)} or the "
        f"end year of {format_season(year - 1)}. With start years, the salaries are for "
        f"{', '.join(map(format_season, sorted(years)))} and the games for "
        f"{', '.join(map(format_season, sorted(seasons)))}; pass year='start' or year='end' to "
        "read_salaries, or --salary-year to a command (or --salary-season, for one season)"
    )
