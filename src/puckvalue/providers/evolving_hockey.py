"""Evolving-Hockey's play-by-play export. It has no player ids, but its names are unique."""

import polars as pl

from puckvalue.identity.names import normalize_team_code
from puckvalue.providers.cell_errors import parse_date_column
from puckvalue.providers.expressions import (
    extract_infraction,
    is_event,
    match_side,
    normalize_code,
    select_detail,
    to_event_type,
    to_shot_type,
    to_zone,
)
from puckvalue.providers.flat_tables import (
    ON_ICE_COLUMNS,
    NameIndex,
    build_on_ice,
    cast_columns,
    extract_shifts,
    infer_rosters,
    parse_league_game_ids,
    replace_name_dots,
    split_games,
)
from puckvalue.providers.provider import TableProvider, partition_games
from puckvalue.schema.constants import PERIOD_SECONDS, SHOOTOUT_PERIOD, SIDES
from puckvalue.schema.expressions import HOME, invert_side
from puckvalue.schema.records import Records
from puckvalue.schema.seasons import REGULAR_SEASON, extract_game_type

_PLAYER_COLUMNS = ("event_player_1", "event_player_2", "event_player_3")
_CODE = pl.col("code")
_DESCRIPTION = pl.col("event_description")


def parse_games(table: pl.DataFrame) -> Records:
    integer_columns = ["game_period", "game_seconds", "event_index"]
    table = cast_columns(table, integer_columns, ["coords_x", "coords_y"]).with_columns(
        parse_league_game_ids(table["game_id"]),
        normalize_team_code(pl.col("event_team", "home_team", "away_team")),
        pl.col("event_zone").str.to_titlecase(),
        period="game_period",
        code=normalize_code(pl.col("event_type")),
    )
    table, games = split_games(table, "event_index", "game_date", "home_team", "away_team")
    games = games.with_columns(
        source=pl.lit("evolving_hockey"),
        date=parse_date_column(games, "game_date"),
    )
    names = NameIndex(
        table.select(*_PLAYER_COLUMNS, *ON_ICE_COLUMNS["home"], *ON_ICE_COLUMNS["away"])
    )
    rows = _build_rows(table, names)
    rosters = names.add_names(infer_rosters(rows)).with_columns(replace_name_dots(pl.col("name")))
    return Records.from_tables(
        **partition_games(games),
        events=rows.filter(is_event(_CODE)),
        rosters=rosters,
        shifts=extract_shifts(rows),
    )


def _build_rows(table: pl.DataFrame, names: NameIndex) -> pl.DataFrame:
    def get_player_id(column: str) -> pl.Expr:
        return names.get_id(pl.col(column), HOME)

    first_id, second_id, third_id = map(get_player_id, _PLAYER_COLUMNS)
    is_teammate_block = (_CODE == "BLOCK") & _DESCRIPTION.str.contains("TEAMMATE", literal=True)
    is_block, is_goal, is_penalty = _CODE == "BLOCK", _CODE == "GOAL", _CODE == "PENL"
    team_side = match_side("event_team", "home_team", "away_team")
    # A block is recorded for the shooter's team, and a faceoff lists the away player first.
    is_swapped = is_block | ((_CODE == "FAC") & (team_side == "home"))
    is_bench = (is_penalty & _DESCRIPTION.str.contains(r"^\S+\sTEAM\b")).fill_null(False)
    zone, detail = pl.col("event_zone"), pl.col("event_detail")
    is_shootout = (pl.col("game_period") == SHOOTOUT_PERIOD) & (
        extract_game_type(pl.col("game_id")) == REGULAR_SEASON
    )
    clock = pl.col("game_seconds") - PERIOD_SECONDS * (pl.col("game_period") - 1)
    lineups: dict[str, pl.Expr] = {}
    for side in SIDES:
        *slots, goalie = map(get_player_id, ON_ICE_COLUMNS[side])
        lineups |= {f"{side}_on_ice": build_on_ice(slots, goalie), f"{side}_goalie_id": goalie}
    return (
        table.lazy()
        .with_columns(code=pl.when(is_teammate_block).then(pl.lit("MISS")).otherwise(_CODE))
        .select(
            "record",
            "code",
            period="game_period",
            period_seconds=pl.when(is_shootout).then(0).otherwise(clock),
            event_type=to_event_type(_CODE),
            side=pl.when(is_block).then(invert_side(team_side)).otherwise(team_side),
            zone=to_zone(
                pl.when(is_block).then(zone.replace({"Off": "Def", "Def": "Off"})).otherwise(zone)
            ),
            player_id=pl.when(is_swapped).then(second_id).when(~is_bench).then(first_id),
            opponent_id=pl.when(is_swapped)
            .then(first_id)
            .when(_CODE.is_in(["FAC", "HIT", "PENL"]))
            .then(second_id),
            first_assist_id=pl.when(is_goal).then(second_id),
            second_assist_id=pl.when(is_goal).then(third_id),
            x_feet="coords_x",
            y_feet="coords_y",
            shot_type=to_shot_type(
                pl.when(_CODE.is_in(["SHOT", "MISS", "BLOCK", "GOAL"])).then(detail)
            ),
            penalty_minutes=pl.when(is_penalty).then(detail).str.extract("^([0-9]{1,2})"),
            detail=select_detail(_CODE, extract_infraction(_DESCRIPTION), _DESCRIPTION),
            is_penalty_shot=~is_penalty & _DESCRIPTION.str.contains("Penalty Shot", literal=True),
            **lineups,
        )
        .collect(engine="in-memory")
    )


PROVIDER = TableProvider(
    name="Evolving-Hockey",
    signature=("game_period", "event_player_1", "event_zone", "coords_x", "event_description"),
    required=(
        "game_id",
        "home_team",
        "away_team",
        "game_period",
        "game_seconds",
        "event_type",
        "event_team",
        *_PLAYER_COLUMNS[:2],
    ),
    optional=(
        "game_date",
        "event_index",
        "event_zone",
        "event_description",
        "event_detail",
        "coords_x",
        "coords_y",
        _PLAYER_COLUMNS[2],
        *ON_ICE_COLUMNS["home"],
        *ON_ICE_COLUMNS["away"],
    ),
    parse=parse_games,
)
