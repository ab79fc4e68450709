"""Stathletes' shifts. The teams are in two columns, or in `game_name` as "DATE - AWAY at HOME"."""

import polars as pl

from puckvalue.providers.clocks import parse_elapsed_seconds
from puckvalue.providers.expressions import match_side
from puckvalue.providers.flat_tables import NameIndex, cast_columns
from puckvalue.providers.provider import TableProvider
from puckvalue.providers.stathletes.keys import (
    compute_period_length,
    format_player_name,
    parse_team,
    split_dated_games,
)
from puckvalue.schema.records import Records

_GAME_NAME_PATTERN = r"^(?:\d[\d/-]+ )?(?:- )?(.+) (?:at|@) (.+)$"
# A skater's mean shift is under two minutes.
_MIN_GOALIE_SHIFT_SECONDS = 240
_CLOCK_COLUMNS = ("start_clock", "end_clock")


def parse_shifts(table: pl.DataFrame) -> Records:
    table = table.with_columns(parse_elapsed_seconds(table, name) for name in _CLOCK_COLUMNS)
    game_name = pl.col("game_name").str
    table = cast_columns(table, ["period"], _CLOCK_COLUMNS).with_columns(
        away_team=parse_team(pl.coalesce("away_team", game_name.extract(_GAME_NAME_PATTERN, 1))),
        home_team=parse_team(pl.coalesce("home_team", game_name.extract(_GAME_NAME_PATTERN, 2))),
        team=parse_team(pl.coalesce("team", "team_name")),
    )
    rows, tables = split_dated_games(table.drop_nulls("period"))
    start, end = map(pl.col, _CLOCK_COLUMNS)
    rows = rows.with_columns(
        side=match_side("team", "home_team", "away_team"),
        name=format_player_name(pl.coalesce("player_name", "player_id"), pl.col("team")),
        start_seconds=compute_period_length(start) - start,
        end_seconds=compute_period_length(start) - end,
    )
    names = NameIndex([rows["name"]])
    rows = rows.with_columns(player_id=names.get_id(pl.col("name"), pl.col("side")))
    is_goalie = (start - end).mean() > _MIN_GOALIE_SHIFT_SECONDS
    rosters = rows.group_by("record", "player_id", "side", maintain_order=True).agg(
        position=pl.when(is_goalie).then(pl.lit("G"))
    )
    return Records.from_tables(
        games=tables["games"].with_columns(source=pl.lit("stathletes_shifts"), is_companion=True),
        problems=tables["problems"],
        rosters=names.add_names(rosters.drop_nulls("player_id")),
        shifts=rows.with_columns(
            pl.col("start_seconds", "end_seconds").cast(pl.Int16, strict=False)
        ),
    )


PROVIDER = TableProvider(
    name="Big Data Cup shift",
    signature=("shift_number", "shift_length", *_CLOCK_COLUMNS),
    required=("date", "period", *_CLOCK_COLUMNS),
    optional=(
        "game_name",
        "home_team",
        "away_team",
        "team",
        "team_name",
        "player_name",
        "player_id",
    ),
    parse=parse_shifts,
)
