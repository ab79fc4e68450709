"""The reader of a schedule: the downloader's cached game list, or a user's table."""

import os
from pathlib import Path

import msgspec
import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.names import normalize_team_code
from puckvalue.io.files import load_document
from puckvalue.io.game_list import GAME_LIST_NAME, ListedGame
from puckvalue.io.sheets import read_sheet
from puckvalue.schema.frames import TableSource
from puckvalue.schema.schedule import SCHEDULE
from puckvalue.schema.seasons import REGULAR_SEASON, extract_game_type

DATE_HEADERS = ("date", "game date", "gamedate")
REQUIRED_HEADERS = {
    "the date": DATE_HEADERS,
    "the home team": ("home team", "home", "hometeam"),
    "the away team": ("away team", "away", "visitor", "awayteam", "visiting team", "road"),
}
GAME_ID_HEADERS = ("game id", "gameid", "id")
# The game list names teams only by the NHL's numeric ids.
TEAM_CODE_BY_ID = frozendict(
    enumerate(
        "NJD NYI NYR PHI PIT BOS BUF MTL OTT TOR ATL CAR FLA TBL WSH "
        "CHI DET NSH STL CGY COL EDM VAN ANA DAL LAK PHX SJS CBJ MIN".split(),
        start=1,
    )
) | {52: "WPG", 53: "ARI", 54: "VGK", 55: "SEA", 59: "UTA", 68: "UTA"}


class _GameList(msgspec.Struct):
    data: list[ListedGame]


def read_schedule(path: TableSource) -> pl.DataFrame:
    """Read a schedule of regular-season games.

    Parameters
    ----------
    path : path or DataFrame
        A table (CSV, xlsx, Parquet or a frame) with a date, a home team, an away team and
        optionally a game id; or a directory that `fetch` filled, or its `.game-list.json.gz`.

    Returns
    -------
    DataFrame
        `game_id`, `date`, `home_team` and `away_team`, by date. A game without an id gets a
        negative one.

    Raises
    ------
    InputError
        If a column or value is missing or invalid, a game id repeats, or there is no game.
    """
    name = str(path) if isinstance(path, str | os.PathLike) else "the frame"
    if isinstance(path, str | os.PathLike) and (files := _find_game_lists(Path(path).expanduser())):
        schedule = pl.concat(map(_read_game_list, files))
    else:
        schedule = _read_table(path)
    schedule = schedule.unique(maintain_order=True)
    if schedule.is_empty():
        raise InputError(f"{name}: no regular-season game")
    if (
        repeated := schedule.drop_nulls("game_id").filter(pl.col("game_id").is_duplicated())
    ).height:
        raise InputError(f"{name}: game id {repeated['game_id'][0]} is given to different games")
    generated_ids = -1 - pl.int_range(pl.len())
    return schedule.sort("date", maintain_order=True).with_columns(
        pl.col("game_id").fill_null(generated_ids)
    )


def _find_game_lists(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.name.endswith((".json", ".json.gz")) else []
    if files := sorted(path.rglob(GAME_LIST_NAME)):
        return files
    raise InputError(f"{path}: no {GAME_LIST_NAME}; run `puckvalue fetch`, or give a schedule file")


def _read_game_list(path: Path) -> pl.DataFrame:
    try:
        games = msgspec.json.decode(load_document(path).data, type=_GameList).data
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not the NHL's game list ({error})") from error
    rows = []
    for game in games:
        if extract_game_type(game.id) == REGULAR_SEASON:
            team_ids = (game.home_team_id, game.visiting_team_id)
            teams = [TEAM_CODE_BY_ID.get(team_id or 0) for team_id in team_ids]
            if None in teams:
                raise InputError(
                    f"{path}: game {game.id} has an unknown team id in {team_ids}; "
                    "give the schedule as a table with team codes"
                )
            rows.append((game.id, game.game_date, *teams))
    return pl.DataFrame(rows, schema=SCHEDULE, orient="row").sort("game_id")


def _read_table(source: TableSource) -> pl.DataFrame:
    sheet = read_sheet(source, REQUIRED_HEADERS)
    date_headers, home_headers, away_headers = REQUIRED_HEADERS.values()
    columns = (
        sheet.parse_integers(GAME_ID_HEADERS),
        sheet.parse_dates(date_headers),
        sheet.get_column(home_headers),
        sheet.get_column(away_headers),
    )
    table = pl.DataFrame(dict(zip(SCHEDULE, columns, strict=True))).with_columns(
        normalize_team_code(pl.col("home_team", "away_team"))
    )
    is_valid = pl.col("date").is_not_null() & (pl.col("home_team") != pl.col("away_team"))
    for index in table.select(~is_valid.fill_null(False)).to_series().arg_true().head(1):
        raise InputError(
            f"{sheet.name}, row {sheet.row_numbers[index]}: a game needs a date and two different "
            "teams; correct or delete the row"
        )
    return table.cast(SCHEDULE)
