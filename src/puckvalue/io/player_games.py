"""Reader for per-game metrics: a long table, or a matrix of games (rows) by players (columns)."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.identity.names import normalize_name
from puckvalue.io import cells
from puckvalue.io.players import BIRTH_DATE_HEADERS, ID_HEADERS, NAME_HEADERS, POSITION_HEADERS
from puckvalue.io.schedule import DATE_HEADERS
from puckvalue.io.sheets import Sheet, read_sheet
from puckvalue.schema.frames import TableSource
from puckvalue.schema.seasons import parse_season_column

logger = logging.getLogger(__name__)

NUMBER_HEADERS = ("game number", "game", "countgame", "gamenumber", "game no", "game num", "gm")
SEASON_HEADERS = ("season", "year")
ICE_TIME_HEADERS = ("toi seconds", "toi", "time on ice", "timeonice", "ice time", "icetime")
PLAYOFF_HEADERS = ("is playoff", "playoff", "playoffs")
# In a game log, "P" is points.
_POSITION_HEADERS = tuple(header for header in POSITION_HEADERS if header != "p")
_GAME_HEADERS = {
    *NUMBER_HEADERS,
    *DATE_HEADERS,
    *SEASON_HEADERS,
    *PLAYOFF_HEADERS,
    "game id",
    "team",
    "is simulated",
    "x",
    "unnamed 0",
}
_PLAYER_HEADERS = {*ID_HEADERS, *NAME_HEADERS, *_POSITION_HEADERS, *BIRTH_DATE_HEADERS}
_BOOLEANS = frozendict(
    dict.fromkeys(("true", "t", "yes", "y", "1"), True)
    | dict.fromkeys(("false", "f", "no", "n", "0"), False)
)
# No player has exceeded this in one game, so a column with no larger value is in minutes.
_MAX_ICE_TIME_MINUTES = 180


def read_player_games(
    source: TableSource, metrics: Sequence[str] | str = (), ice_time: TableSource | None = None
) -> pl.DataFrame:
    """Read a table of per-game metrics for forecasting.

    Parameters
    ----------
    source : path or DataFrame
        A CSV, xlsx or Parquet file, or a frame. Either a long table with a player column, or a
        matrix with one row per game and one column per player. In a matrix a blank is a game
        missed and a zero is a game played.
    metrics : str or sequence of str, optional
        The columns to read from a long table; by default every numeric column. For a matrix, the
        name of its one metric; by default "value".
    ice_time : path or DataFrame, optional
        An ice time matrix for a matrix `source`. A game with no ice time counts as missed.

    Returns
    -------
    polars.DataFrame
        One row per `season`, `player_id` and `game_number`, with a column for each metric.

    Raises
    ------
    InputError
        If a required column is missing, a cell is invalid, or a game is repeated.
    UsageError
        If `metrics` or `ice_time` does not apply to the table.
    """
    metrics = [metrics] if isinstance(metrics, str) else list(metrics)
    sheet = _read_game_sheet(source)
    if not {*ID_HEADERS, *NAME_HEADERS}.isdisjoint(sheet.table.columns):
        if ice_time is not None:
            raise UsageError(
                f"{sheet.name} is a long table: give ice time as its toi_seconds column"
            )
        return _parse_long_table(sheet, metrics)
    if len(metrics) > 1:
        raise UsageError(f"{sheet.name} is a matrix, which holds one metric; name only one")
    metric = metrics[0] if metrics else "value"
    table = _parse_matrix(sheet, metric)
    if ice_time is not None:
        return _join_ice_time(table, _read_game_sheet(ice_time))
    if (zero_count := (table[metric] == 0).sum()) > table.height / 5:
        logger.warning(
            "%s: %d zeros count as games played. If they mark games missed, blank them or give "
            "the ice-time matrix.",
            sheet.name,
            zero_count,
        )
    return table


def _read_game_sheet(source: TableSource) -> Sheet:
    sheet = read_sheet(source, {"the game's number or date": NUMBER_HEADERS + DATE_HEADERS})
    if sheet.table.is_empty():
        raise InputError(f"{sheet.name}: has a header but no games")
    return sheet


def _parse_long_table(sheet: Sheet, metrics: list[str]) -> pl.DataFrame:
    ids = _require_values(sheet, sheet.get_column(ID_HEADERS + NAME_HEADERS), "player")
    attributes = pl.DataFrame(
        {
            "name": sheet.get_column(NAME_HEADERS),
            "position": sheet.parse_positions(_POSITION_HEADERS),
            "birth_date": sheet.parse_dates(BIRTH_DATE_HEADERS),
            "team": sheet.get_column(["team"]),
            "toi_seconds": _parse_ice_time(sheet, sheet.get_column(ICE_TIME_HEADERS)),
        }
    )
    values = [
        _parse_metric(sheet, sheet.table[header]).alias(name)
        for name, header in _select_metrics(sheet, metrics)
    ]
    return _parse_game_keys(sheet, _parse_player_ids(ids)).with_columns(
        *_list_nonempty_columns(attributes), *values
    )


def _select_metrics(sheet: Sheet, metrics: list[str]) -> list[tuple[str, str]]:
    """Return the (name, header) of each metric to read."""
    reserved_headers = _GAME_HEADERS | _PLAYER_HEADERS | set(ICE_TIME_HEADERS)
    numeric = {
        column.name.replace(" ", "_"): column.name
        for column in sheet.table
        if column.name not in reserved_headers
        and cells.parse_floats(column).count() > column.count() / 2
    }
    for metric in metrics:
        if normalize_name(metric) not in sheet.table:
            raise UsageError(f"{sheet.name}: no column '{metric}'; it has {', '.join(numeric)}")
    if not (metrics or numeric):
        raise InputError(f"{sheet.name}: no column of numbers to forecast")
    return [(metric, normalize_name(metric)) for metric in metrics] or list(numeric.items())


def _parse_matrix(sheet: Sheet, metric: str) -> pl.DataFrame:
    players = [header for header in sheet.table.columns if header not in _GAME_HEADERS]
    if not players:
        raise InputError(
            f"{sheet.name}: has neither a player_id column nor a column for each player"
        )
    ids = _parse_player_ids(pl.Series([_parse_player_header(header) for header in players]))
    game_count = len(sheet.row_numbers)
    rows = pl.int_range(len(players) * game_count, eager=True)
    games = _parse_game_keys(sheet, pl.zeros(game_count, eager=True))[rows % game_count]
    parse = _parse_ice_time if metric == "toi_seconds" else _parse_metric
    stacked = Sheet(sheet.name, sheet.table, sheet.row_numbers[rows % game_count])
    try:
        values = parse(stacked, pl.concat([sheet.table[header] for header in players]))
    except InputError:
        # Parse each column separately so that the error names the player.
        for header in players:
            parse(sheet, sheet.table[header])
        raise
    table = games.with_columns(ids[rows // game_count], values.alias(metric))
    return table.drop_nulls(metric)


def _parse_player_header(header: str) -> str:
    """Return 8471679 for the forms X8471679 (written by R) and 8471679.0 (by spreadsheets)."""
    return re.sub(r"^x?(\d+)( 0+)?$", r"\1", header)


def _join_ice_time(table: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    key = ["player_id", "game_number", *(["season"] if table["season"].n_unique() > 1 else [])]
    seconds = _parse_matrix(sheet, "toi_seconds").select(*key, "toi_seconds")
    ice_time_players = set(map(_parse_player_header, sheet.table.columns))
    for player in table["player_id"].unique(maintain_order=True):
        if str(player) not in ice_time_players:
            raise InputError(
                f"{sheet.name}: no column for player {player}; add the player's ice time"
            )
    if (game_count := sheet.table.height) < table.n_unique(["season", "game_number"]):
        raise InputError(
            f"{sheet.name}: has only {game_count} games; it needs the other matrix's rows"
        )
    seconds = seconds.cast({"player_id": table["player_id"].dtype}, strict=False)
    return table.join(seconds.filter(pl.col("toi_seconds") > 0), on=key, maintain_order="left")


def _parse_game_keys(sheet: Sheet, ids: pl.Series) -> pl.DataFrame:
    """Return the season, player and game of each row, and reject duplicates."""
    table = pl.DataFrame(
        {
            "player_id": ids,
            "date": sheet.parse_dates(DATE_HEADERS),
            "is_playoff": _parse_booleans(sheet, PLAYOFF_HEADERS),
            "is_simulated": _parse_booleans(sheet, ["is simulated"]),
        }
    )
    table = table.with_columns(season=_parse_seasons(sheet, table["date"]))
    if sheet.get_column(NUMBER_HEADERS).count():
        _require_values(sheet, sheet.get_column(NUMBER_HEADERS), "game number")
        table = table.with_columns(game_number=sheet.parse_integers(NUMBER_HEADERS))
    else:
        _require_values(sheet, table["date"], "game number or date")
        number = pl.col("date").rank("dense").over("season", "player_id")
        table = table.with_columns(game_number=number.cast(pl.Int64))
    key = pl.struct("season", "player_id", "game_number", "is_playoff")
    for row in sheet.row_numbers.filter(~table.select(key.is_first_distinct()).to_series()).head(1):
        raise InputError(
            f"{sheet.name}, row {row}: repeats an earlier row's game; "
            "remove it, or add a season column if it is another season's"
        )
    return pl.DataFrame(
        _list_nonempty_columns(table.select("season", "player_id", "game_number", "^(is_.*|date)$"))
    )


def _list_nonempty_columns(table: pl.DataFrame) -> list[pl.Series]:
    return [column for column in table if column.count()]


def _parse_seasons(sheet: Sheet, dates: pl.Series) -> pl.Series:
    """Return the start year from the season column, else from the date, else 0."""
    text = sheet.get_column(SEASON_HEADERS)
    if not text.count():
        start_years = dates.dt.year() - (dates.dt.month() < 9)
        return start_years.fill_null(strategy="forward").fill_null(0).cast(pl.Int64)
    # Any other integer is accepted as a season label.
    seasons = parse_season_column(text).cast(pl.Int64).fill_null(cells.parse_integers(text))
    return sheet.require_parsed(
        _require_values(sheet, text, "season"), seasons, "a season such as 2018 or 2018-19"
    )


def _parse_player_ids(text: pl.Series) -> pl.Series:
    """Return integer ids if every cell is an integer, and otherwise the text itself."""
    numbers = cells.parse_integers(text)
    return (text if numbers.has_nulls() else numbers).alias("player_id")


def _parse_metric(sheet: Sheet, text: pl.Series) -> pl.Series:
    numbers, nulls = cells.parse_floats(text), pl.Series(dtype=pl.Float64).clear(len(text))
    sheet.require_parsed(text, numbers.zip_with(numbers.is_finite(), nulls), "a finite number")
    has_comma = text.str.contains(",", literal=True)
    may_be_grouped = text.filter(has_comma).str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    if may_be_grouped and (numbers.filter(~has_comma) != 0).any():
        expected = "unambiguous: its comma may be a decimal mark or group thousands"
        sheet.require_parsed(text, nulls.zip_with(has_comma, numbers), expected)
    return numbers


def _parse_ice_time(sheet: Sheet, text: pl.Series) -> pl.Series:
    """Return seconds from seconds, minutes or MM:SS, which a spreadsheet may write as MM:SS:00."""
    parts = text.str.extract_groups(r"^(?:0?0:)?(\d+):([0-5]\d)(?::00)?$").struct.unnest()
    clock = 60 * parts["1"].cast(pl.Float64) + parts["2"].cast(pl.Float64)
    numbers = cells.parse_floats(text)
    if text.name == "toi seconds" or (numbers > _MAX_ICE_TIME_MINUTES).any():
        numbers = cells.parse_floats(text.str.replace(r"^([1-9])[,.' ](\d{3})($|[.,])", "$1$2$3"))
    else:
        numbers *= 60
    return sheet.require_parsed(text, numbers.fill_null(clock), "an ice time")


def _parse_booleans(sheet: Sheet, headers: Sequence[str]) -> pl.Series:
    text = sheet.get_column(headers)
    parsed = text.str.to_lowercase().replace_strict(
        _BOOLEANS, default=None, return_dtype=pl.Boolean
    )
    return sheet.require_parsed(text, parsed, "true or false")


def _require_values(sheet: Sheet, column: pl.Series, description: str) -> pl.Series:
    for row in sheet.row_numbers.filter(column.is_null()).head(1):
        raise InputError(
            f"{sheet.name}, row {row}: has no {description}; fill it in or remove the row"
        )
    return column
