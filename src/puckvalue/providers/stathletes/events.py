"""The two layouts of Stathletes' events.

The home-and-away layout has `Home Team`, `Clock` and `Detail 1`, with spaces or underscores. The
team layout describes each row from the acting team's side, with `venue` and `clock_seconds`, and is
converted to the first.

Coordinates run from a corner, with the acting team attacking toward x = 200, or from centre ice
as the camera sees them. A game with a clearly negative x has the second kind.
"""

import polars as pl

from puckvalue.providers.clocks import parse_elapsed_seconds
from puckvalue.providers.expressions import match_side, normalize_code, parse_side, to_shot_type
from puckvalue.providers.flat_tables import NameIndex, cast_columns, infer_rosters
from puckvalue.providers.period_ends import append_period_ends
from puckvalue.providers.provider import TableProvider
from puckvalue.providers.stathletes.inference import (
    add_assists,
    add_goalies,
    infer_positions,
    insert_missing_goals,
)
from puckvalue.providers.stathletes.keys import (
    compute_period_length,
    format_player_name,
    parse_team,
    split_dated_games,
)
from puckvalue.schema.constants import SIDES, EventType, select_by_side
from puckvalue.schema.expressions import (
    IS_GOAL,
    IS_HOME,
    IS_PASS,
    IS_PENALTY,
    OPPOSING_SIDE,
)
from puckvalue.schema.problems import build_event_problems
from puckvalue.schema.records import CUSTOM_PREFIX, EVENTS, Records
from puckvalue.schema.rink import HALF_LENGTH_FEET, HALF_WIDTH_FEET
from puckvalue.schema.tables import conform_to_schema

SOURCE = "stathletes"

_EVENT_TYPES = frozendict(
    FACEOFF_WIN="faceoff",
    SHOT="shot",
    GOAL="goal",
    PLAY="pass",
    INCOMPLETE_PLAY="pass",
    TAKEAWAY="takeaway",
    PUCK_RECOVERY="puck_recovery",
    ZONE_ENTRY="zone_entry",
    PENALTY_TAKEN="penalty",
) | {"DUMP_IN/OUT": "dump"}
_OFF_TARGET_TYPES = frozendict(missed="missed_shot", blocked="blocked_shot")
_COORDINATES = frozendict(
    x_feet="x_coordinate",
    y_feet="y_coordinate",
    end_x_feet="x_coordinate_2",
    end_y_feet="y_coordinate_2",
)
# Allows for a location that is recorded just beyond the end boards.
_MIN_CORNER_X_FEET = -10
_COUNT_COLUMNS = ("home_team_skaters", "away_team_skaters", "home_team_goals", "away_team_goals")
# The team layout's names of columns that have the same content in both layouts.
_RENAMED_COLUMNS = frozendict(
    team_name="team",
    clock_seconds="clock",
    player_name="player",
    player_name_2="player_2",
    x_coord="x_coordinate",
    y_coord="y_coordinate",
    x_coord_2="x_coordinate_2",
    y_coord_2="y_coordinate_2",
    event_detail_1="detail_2",
    event_detail_2="detail_3",
    event_detail_3="detail_4",
)
_ALTERNATIVE_NAMES = frozendict(date="game_date", player="player_id", player_2="player_id_2")

_CODE = pl.col("code")
_IS_ATTEMPT = _CODE.is_in(["SHOT", "GOAL"])


def parse_games(table: pl.DataFrame) -> Records:
    table = table.with_columns(parse_elapsed_seconds(table, "clock"))
    table = cast_columns(table, ["period", *_COUNT_COLUMNS], ["clock", *_COORDINATES.values()])
    table = table.with_columns(
        *(pl.coalesce(names) for names in _ALTERNATIVE_NAMES.items()),
        parse_team(pl.col("team", "home_team", "away_team")),
        code=normalize_code(pl.col("event")),
    )
    rows, tables = split_dated_games(table.filter(_CODE.ne_missing("EVENT"), _CODE.is_not_null()))
    rows = _add_player_names(_parse_events(rows))
    games = tables["games"].join(_summarize_games(rows), on="record", maintain_order="left")
    rows = insert_missing_goals(rows)
    names = NameIndex(rows.select("player_name", "second_name"))
    side, second_name = pl.col("side"), pl.col("second_name")
    rows = rows.with_columns(
        player_id=names.get_id(pl.col("player_name"), side),
        receiver_id=pl.when(IS_PASS).then(names.get_id(second_name, side)),
        opponent_id=pl.when(~IS_PASS).then(names.get_id(second_name, OPPOSING_SIDE)),
    )
    positions = infer_positions(rows)
    events = _assign_blocks(add_assists(add_goalies(rows, positions)))
    rosters = names.add_names(infer_rosters(conform_to_schema(events, EVENTS))).drop("position")
    return Records.from_tables(
        games=games,
        problems=tables["problems"],
        events=append_period_ends(events),
        rosters=rosters.join(positions, ["record", "player_id"], "left", maintain_order="left"),
    ).add_problems(
        build_event_problems(
            rows.filter("is_inserted"),
            games,
            "missing_goal",
            "inserted: the score has a goal that no row records",
        )
    )


def parse_team_layout(table: pl.DataFrame) -> Records:
    table = cast_columns(table, unchanged_columns=["clock_seconds"])
    table = table.with_columns(side=parse_side(pl.col("venue")))
    code, is_successful = normalize_code(pl.col("event")), _parse_flag("event_successful")
    event = (
        pl.when(code == "SHOT", is_successful)
        .then(pl.lit("Goal"))
        .when(code == "PLAY", ~is_successful)
        .then(pl.lit("Incomplete Play"))
        .otherwise("event")
    )
    # The flag of a zone entry states whether a shot followed, which is not its own result.
    dump_result = is_successful.replace_strict({True: "Retained", False: "Lost"})
    # A zone entry states the score and the skaters from the defending team's side.
    is_home_first = (code == "ZONE_ENTRY") != IS_HOME
    situation = pl.col("situation_type").str
    side_columns = [
        pl.when(is_home).then(first).when(~is_home).then(second).alias(f"{side}_{name}")
        for name, is_home, pair in (
            ("team", IS_HOME, ("team_name", "opp_team_name")),
            ("team_goals", is_home_first, ("goals_for", "goals_against")),
            ("team_skaters", is_home_first, (situation.head(1), situation.tail(1))),
        )
        for side, (first, second) in zip(SIDES, (pair, pair[::-1]), strict=True)
    ]
    date = pl.col("game_date")
    day_first_date = date.str.to_date("%d/%m/%Y", strict=False).cast(pl.String)
    converted = table.with_columns(
        *side_columns,
        event=event,
        date=pl.coalesce(pl.when(date.str.contains(r"/\d{4}$")).then(day_first_date), date),
        detail_1=pl.when(code == "DUMP_IN/OUT").then(dump_result).otherwise("event_type"),
    )
    return PROVIDER.parse_table(converted.drop("game_date").rename(dict(_RENAMED_COLUMNS)))


def _parse_flag(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.contains("^[t1y]")


def _parse_events(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `events` other than players. A blocked shot is still the shooter's."""
    detail, result = pl.col("detail_1").str.to_lowercase(), pl.col("detail_2").str.to_lowercase()
    event_type = pl.coalesce(
        pl.when(_CODE == "SHOT").then(result.replace_strict(_OFF_TARGET_TYPES, default=None)),
        _CODE.replace_strict(_EVENT_TYPES, default=None),
    )
    is_corner_origin = pl.col("x_coordinate").min().over("record") >= _MIN_CORNER_X_FEET
    origin_feet = {"x": HALF_LENGTH_FEET, "y": HALF_WIDTH_FEET}
    rows = rows.with_columns(
        *(
            (pl.col(column) - is_corner_origin * origin_feet[column[0]]).alias(name)
            for name, column in _COORDINATES.items()
        ),
        *(pl.col(f"{side}_team_skaters").alias(f"{side}_skaters") for side in SIDES),
        pl.when(_IS_ATTEMPT).then(_parse_flag("detail_3")).alias(CUSTOM_PREFIX + "has_traffic"),
        pl.when(_IS_ATTEMPT).then(_parse_flag("detail_4")).alias(CUSTOM_PREFIX + "is_one_timer"),
        is_direction_normalized=is_corner_origin.fill_null(True),
        side=match_side("team", "home_team", "away_team"),
        event_type=event_type.cast(EventType),
        period_length=compute_period_length(pl.col("clock")),
        period_seconds=compute_period_length(pl.col("clock")) - pl.col("clock"),
        shot_type=pl.when(_IS_ATTEMPT).then(to_shot_type(detail)),
        detail=pl.when(event_type.is_null()).then("event").when(~_IS_ATTEMPT).then(detail),
        is_successful=pl.when(event_type == "pass")
        .then(_CODE == "PLAY")
        .when(event_type == "dump")
        .then(detail == "retained"),
        is_shootout=False,
    )
    # Zone entries are at the attacked blue line, and shots beyond it.
    home_sign = select_by_side(pl.lit(1), pl.lit(-1))
    votes = (pl.col("x_feet").sign() * home_sign).filter(_IS_ATTEMPT | (_CODE == "ZONE_ENTRY"))
    camera_sign = votes.sum().sign().over("record", "period") * home_sign
    direction = pl.when("is_direction_normalized").then(1).otherwise(camera_sign)
    return rows.with_columns(depth_feet=pl.col("x_feet") * direction)


def _add_player_names(rows: pl.DataFrame) -> pl.DataFrame:
    opposing_team = pl.when(IS_HOME).then("away_team").otherwise("home_team")
    second_team = pl.when(IS_PASS).then("team").otherwise(opposing_team)
    rows = rows.with_columns(
        player_name=format_player_name(pl.col("player"), pl.col("team")),
        second_name=format_player_name(pl.col("player_2"), second_team),
    )
    # The second player of a penalty may be the teammate who serves it.
    is_teammate = (
        pl.col("second_name").is_in(pl.col("player_name").implode()).over("record", "side")
    )
    return rows.with_columns(pl.when(~(IS_PENALTY & is_teammate)).then("second_name"))


def _assign_blocks(events: pl.DataFrame) -> pl.DataFrame:
    """Make each blocked shot an action of the defending team. The files name no blocker."""
    is_block = pl.col("event_type").eq_missing("blocked_shot")
    coordinates = pl.col("x_feet", "y_feet")
    return events.with_columns(
        pl.when(is_block, "is_direction_normalized").then(-coordinates).otherwise(coordinates),
        side=pl.when(is_block).then(OPPOSING_SIDE).otherwise("side"),
        player_id=pl.when(~is_block).then("player_id"),
        opponent_id=pl.when(is_block).then("player_id").otherwise("opponent_id"),
    )


def _summarize_games(rows: pl.DataFrame) -> pl.DataFrame:
    """Return each record's source and stated score. A goal's row has the score before it."""
    scores = {
        f"stated_{side}_goals": (
            pl.col(f"{side}_team_goals") + (IS_GOAL & (pl.col("side") == side)).cast(pl.Int32)
        ).last()
        for side in SIDES
    }
    return rows.group_by("record").agg(
        pl.col("is_direction_normalized").first(), source=pl.lit(SOURCE), **scores
    )


_REQUIRED_COLUMNS = ("home_team", "away_team", "period", "clock", "team", "event")
_DETAIL_COLUMNS = ("detail_1", "detail_2", "detail_3", "detail_4")

PROVIDER = TableProvider(
    name="Big Data Cup",
    signature=(*_COUNT_COLUMNS, *_COORDINATES.values(), *_DETAIL_COLUMNS),
    required=(*_REQUIRED_COLUMNS, *_COORDINATES.values(), "detail_1", "detail_2"),
    optional=(
        *_COUNT_COLUMNS,
        "detail_3",
        "detail_4",
        *_ALTERNATIVE_NAMES,
        *_ALTERNATIVE_NAMES.values(),
    ),
    parse=parse_games,
)

_TEAM_LAYOUT_COLUMNS = (
    "game_date",
    "opp_team_name",
    "venue",
    "period",
    "situation_type",
    "goals_for",
    "goals_against",
    "event",
    "event_successful",
    "event_type",
    *_RENAMED_COLUMNS,
)

TEAM_LAYOUT_PROVIDER = TableProvider(
    name="Big Data Cup",
    signature=_TEAM_LAYOUT_COLUMNS,
    required=_TEAM_LAYOUT_COLUMNS,
    optional=(),
    parse=parse_team_layout,
)
