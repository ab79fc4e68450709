"""The season tables of hockeyR, and those of sportsdataverse, which derive from them.

hockeyR names the players on the ice, and attributes a block to the shooter's team. sportsdataverse
adds their ids, attributes a block to the blocker's team, and omits the game id of a line change.
"""

import polars as pl

from puckvalue.providers.cell_errors import parse_date_column
from puckvalue.providers.expressions import (
    is_event,
    normalize_code,
    parse_side,
    select_detail,
    to_event_type,
    to_shot_type,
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
from puckvalue.schema.constants import SIDES, PlayerId, Side
from puckvalue.schema.expressions import invert_side
from puckvalue.schema.records import EVENTS, Records
from puckvalue.schema.tables import conform_to_schema

_ON_ICE_NAME_COLUMNS = (*ON_ICE_COLUMNS["home"], *ON_ICE_COLUMNS["away"])
_NAME_COLUMN_BY_ID_COLUMN = {
    f"event_player_{number}_id": f"event_player_{number}_name" for number in (1, 2, 3)
} | {f"{slot}_id": slot for slot in _ON_ICE_NAME_COLUMNS}
_NAME_COLUMN_BY_ID_COLUMN["event_goalie_id"] = "event_goalie_name"
_CODE = pl.col("code")
_IS_HOCKEYR = pl.col("home_abbreviation").is_not_null()


def parse_games(table: pl.DataFrame) -> Records:
    integer_columns = [
        "period",
        "period_seconds",
        "event_idx",
        "penalty_minutes",
        "home_final",
        "away_final",
    ]
    table = cast_columns(
        table, [*integer_columns, *_NAME_COLUMN_BY_ID_COLUMN], ["x", "y"]
    ).with_columns(
        parse_league_game_ids(table["game_id"]),
        pl.col(r"^event_player_\d_type$", "penalty_severity", "period_type").str.to_uppercase(),
        code=normalize_code(pl.col("event_type")),
        home_team=pl.coalesce("home_abbreviation", "home_abbr"),
        away_team=pl.coalesce("away_abbreviation", "away_abbr"),
    )
    game_columns = (
        "game_date",
        "home_team",
        "away_team",
        "home_final",
        "away_final",
        "home_abbreviation",
    )
    table, games = split_games(table.with_columns(_fill_game_id()), "event_idx", *game_columns)
    is_decided = pl.col("home_final") != pl.col("away_final")
    games = games.with_columns(
        source=pl.when(_IS_HOCKEYR).then(pl.lit("hockeyr")).otherwise(pl.lit("sportsdataverse")),
        date=parse_date_column(games, "game_date"),
        # The final score omits the shootout winner's goal, so a tie is not the real result.
        stated_home_goals=pl.when(is_decided).then("home_final"),
        stated_away_goals=pl.when(is_decided).then("away_final"),
    )
    names = NameIndex(table.select(_ON_ICE_NAME_COLUMNS))
    rows = _build_rows(table, names)
    rosters = names.add_names(infer_rosters(rows))
    return Records.from_tables(
        **partition_games(games),
        events=_add_period_starts(rows.filter(is_event(_CODE))),
        rosters=_add_names(rosters, table),
        shifts=extract_shifts(rows),
    )


def _fill_game_id() -> pl.Expr:
    """Fill a line change's game id from its date and home team, or else from its neighbours.

    The neighbour is the next row at time 0 of period 1, and otherwise the previous row.
    """
    game_id = pl.col("game_id")
    is_opening = (pl.col("period") == 1) & (pl.col("period_seconds") == 0)
    nearest = pl.when(is_opening).then(game_id.backward_fill()).otherwise(game_id.forward_fill())
    game_key = pl.col("game_date", "home_team")
    same_day_id = pl.when(pl.all_horizontal(game_key.is_not_null())).then(
        game_id.first(ignore_nulls=True).over("game_date", "home_team")
    )
    return game_id.fill_null(pl.when(_CODE == "CHANGE").then(same_day_id.fill_null(nearest)))


def _build_rows(table: pl.DataFrame, names: NameIndex) -> pl.DataFrame:
    first_id, second_id, third_id = (pl.col(f"event_player_{number}_id") for number in (1, 2, 3))
    is_block, is_goal = _CODE == "BLOCKED_SHOT", _CODE == "GOAL"
    # Early hockeyR tables list the blocker first, and attribute the block to the blocker's team.
    is_swapped = is_block & pl.col("event_player_1_type").ne_missing("BLOCKER")
    team_side = parse_side(pl.col("event_team_type"))
    has_opponent = _CODE.is_in(["FACEOFF", "HIT", "PENALTY", "BLOCKED_SHOT"])
    is_bench = pl.col("penalty_severity").is_in(["BENCH MINOR", "BEN"]).fill_null(False)
    secondary_type = pl.col("secondary_type")

    def is_not_role(number: int, *roles: str) -> pl.Expr:
        return ~pl.col(f"event_player_{number}_type").is_in(roles).fill_null(False)

    def is_assist(number: int) -> pl.Expr:
        """sportsdataverse lists the goalie who conceded in the first free assist slot."""
        player_id = pl.col(f"event_player_{number}_id")
        is_opponent = pl.any_horizontal(
            player_id == pl.col("event_goalie_id"),
            *(
                (team_side != side) & (player_id == pl.col(f"{slot}_id"))
                for side in SIDES
                for slot in ON_ICE_COLUMNS[side]
            ),
        )
        return is_not_role(number, "GOALIE") & ~is_opponent.fill_null(False)

    lineups: dict[str, pl.Expr] = {}
    for side in SIDES:
        *slots, goalie = (
            pl.coalesce(f"{slot}_id", names.get_id(pl.col(slot), pl.lit(side, Side)))
            for slot in ON_ICE_COLUMNS[side]
        )
        named_goalie = pl.when(team_side != side).then("event_goalie_id")
        lineups[f"{side}_on_ice"] = build_on_ice(slots, goalie)
        lineups[f"{side}_goalie_id"] = goalie.fill_null(named_goalie)
    return (
        table.lazy()
        .select(
            "record",
            "code",
            "period",
            "period_seconds",
            event_type=to_event_type(_CODE),
            side=pl.when(is_swapped & _IS_HOCKEYR)
            .then(invert_side(team_side))
            .otherwise(team_side),
            player_id=pl.when(is_swapped).then(second_id).when(~is_bench).then(first_id),
            opponent_id=pl.when(is_swapped)
            .then(first_id)
            .when(has_opponent & is_not_role(2, "SERVEDBY"))
            .then(second_id),
            first_assist_id=pl.when(is_goal & is_assist(2)).then(second_id),
            second_assist_id=pl.when(is_goal & is_assist(3)).then(third_id),
            x_feet="x",
            y_feet="y",
            shot_type=to_shot_type(pl.when(_CODE != "PENALTY").then(secondary_type)),
            penalty_minutes=pl.col("penalty_minutes").cast(pl.Int16, strict=False),
            detail=select_detail(_CODE, secondary_type, pl.coalesce("reason", "description")),
            is_shootout=pl.col("period_type").is_in(["SHOOTOUT", "SO"]),
            **lineups,
        )
        .collect(engine="in-memory")
    )


def _add_period_starts(rows: pl.DataFrame) -> pl.DataFrame:
    """Begin each period with its start, which hockeyR omits and sportsdataverse may list late."""
    has_start = (pl.col("event_type") == "period_start").any().over("record", "period")
    first_rows = rows.filter(~has_start).unique(
        ["record", "period"], keep="first", maintain_order=True
    )
    starts = first_rows.select(
        "record", "period", "is_shootout", period_seconds=0, event_type=pl.lit("period_start")
    )
    events = pl.concat([conform_to_schema(starts, EVENTS), conform_to_schema(rows, EVENTS)])
    is_start = pl.col("event_type").eq_missing("period_start")
    return events.sort("record", "period", ~is_start, maintain_order=True)


def _add_names(rosters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """Add the name of each NHL id. Players with no event are named only in line changes."""
    rows = table.lazy()
    ids, names = (pl.col(name).str.split(", ") for name in ("ids_on", "players_on"))
    changes = (
        rows.filter(ids.list.len() == names.list.len())
        .select("record", player_id=ids, name=names, side=parse_side(pl.col("event_team_type")))
        .explode("player_id", "name")
        .with_columns(pl.col("player_id").cast(PlayerId, strict=False))
    )
    pairs = [
        rows.select("record", player_id=id_column, name=name)
        for id_column, name in _NAME_COLUMN_BY_ID_COLUMN.items()
    ]
    id_names = (
        pl.concat([pair.unique(maintain_order=True) for pair in (changes, *pairs)], how="diagonal")
        .filter(pl.col("player_id") > 0)
        .drop_nulls("name")
        .unique(["record", "player_id"], keep="first", maintain_order=True)
        .collect(engine="in-memory")
    )
    merged = rosters.join(
        id_names, on=["record", "player_id"], how="full", coalesce=True, maintain_order="left_right"
    )
    return merged.with_columns(
        side=pl.coalesce("side", "side_right"),
        name=replace_name_dots(pl.coalesce("name", "name_right")),
    )


PROVIDER = TableProvider(
    name="hockeyR or sportsdataverse",
    signature=(
        "event_team_type",
        "event_player_1_id",
        "event_idx",
        "secondary_type",
        "period_seconds",
    ),
    required=(
        "game_id",
        "event_type",
        "event_team_type",
        "period",
        "period_seconds",
        "event_player_1_id",
        "event_player_2_id",
    ),
    optional=(
        "game_date",
        "event_idx",
        "period_type",
        "x",
        "y",
        "secondary_type",
        "description",
        "reason",
        "penalty_minutes",
        "penalty_severity",
        "players_on",
        "ids_on",
        *(f"{side}_{fact}" for side in SIDES for fact in ("abbreviation", "abbr", "final")),
        *(f"event_player_{number}_type" for number in (1, 2, 3)),
        *list(_NAME_COLUMN_BY_ID_COLUMN)[2:],
        *_NAME_COLUMN_BY_ID_COLUMN.values(),
    ),
    parse=parse_games,
)
