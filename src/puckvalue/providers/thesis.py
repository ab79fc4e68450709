"""The flat table of figure 3.1 in Sans Fuentes's thesis: ids, but no dates, names or positions."""

import polars as pl

from puckvalue.providers.clocks import parse_elapsed_seconds
from puckvalue.providers.expressions import (
    is_event,
    normalize_code,
    parse_side,
    to_event_type,
    to_zone,
)
from puckvalue.providers.flat_tables import (
    build_on_ice,
    cast_columns,
    infer_rosters,
    parse_league_game_ids,
    split_games,
)
from puckvalue.providers.provider import TableProvider, partition_games
from puckvalue.schema.constants import SIDES, PlayerId
from puckvalue.schema.games import THESIS_SOURCE
from puckvalue.schema.records import EVENTS, Records
from puckvalue.schema.tables import conform_to_schema

_SLOT_COLUMNS = {side: [f"{side}player{slot}" for slot in range(1, 10)] for side in SIDES}
_CODE = pl.col("code")
_SKATER_EVENT_TYPES = ("faceoff", "shot", "missed_shot", "blocked_shot", "hit", "goal")
# Between a player's first and last event, a goalie is on the ice for nearly all events and a
# skater for at most half.
_MIN_GOALIE_ON_ICE_FRACTION = 0.8
_MIN_GOALIE_EVENTS = 10


def parse_games(table: pl.DataFrame) -> Records:
    id_columns = [
        "playerid",
        "awayteamid",
        "hometeamid",
        *_SLOT_COLUMNS["home"],
        *_SLOT_COLUMNS["away"],
    ]
    table = table.with_columns(parse_elapsed_seconds(table, "eventtime"))
    table = cast_columns(
        table, [*id_columns, "eventnumber", "period", "periodnumber"], ["eventtime"]
    )
    table = table.with_columns(
        game_id=parse_league_game_ids(table["gameid"]),
        period=pl.coalesce("period", "periodnumber"),
        code=normalize_code(pl.col("eventtype")),
    )
    table, games = split_games(table, "eventnumber", "hometeamid", "awayteamid")
    games = games.with_columns(
        source=pl.lit(THESIS_SOURCE), home_team="hometeamid", away_team="awayteamid"
    )
    events = conform_to_schema(_build_events(table.filter(is_event(_CODE))), EVENTS)
    rosters = infer_rosters(events).join(
        _infer_goalies(events), on=["record", "player_id"], how="left", maintain_order="left"
    )
    return Records.from_tables(**partition_games(games), events=events, rosters=rosters)


def _build_events(table: pl.DataFrame) -> pl.DataFrame:
    def get_player_id(column: str) -> pl.Expr:
        return pl.when(pl.col(column) > 0).then(column)

    def build_side_on_ice(side: str) -> pl.Expr:
        # The printed figure has only one slot per side, which is not a lineup.
        has_lineups = get_player_id(_SLOT_COLUMNS[side][3]).is_not_null().any().over("record")
        return pl.when(has_lineups).then(
            build_on_ice(list(map(get_player_id, _SLOT_COLUMNS[side])), pl.lit(None, PlayerId))
        )

    return table.select(
        "record",
        "period",
        period_seconds="eventtime",
        event_type=to_event_type(_CODE),
        side=parse_side(pl.col("team")),
        zone=to_zone(pl.col("zone").str.to_lowercase()),
        player_id=get_player_id("playerid"),
        detail=pl.when(to_event_type(_CODE).is_null()).then(_CODE),
        **{f"{side}_on_ice": build_side_on_ice(side) for side in SIDES},
    )


def _infer_goalies(events: pl.DataFrame) -> pl.DataFrame:
    """Return the players who are mostly on the ice and have no event in `_SKATER_EVENT_TYPES`."""
    rows = events.lazy().with_row_index()
    on_ice_rows = [
        rows.select("record", "index", player_id=f"{side}_on_ice").explode("player_id")
        for side in SIDES
    ]
    event_span = pl.col("index").max() - pl.col("index").min() + 1
    return (
        pl.concat(on_ice_rows)
        .drop_nulls()
        .group_by("record", "player_id")
        .agg(
            is_mostly_on_ice=(pl.len() >= _MIN_GOALIE_ON_ICE_FRACTION * event_span)
            & (pl.len() >= _MIN_GOALIE_EVENTS)
        )
        .filter("is_mostly_on_ice")
        .join(
            rows.filter(pl.col("event_type").is_in(_SKATER_EVENT_TYPES)),
            on=["record", "player_id"],
            how="anti",
        )
        .select("record", "player_id", inferred_position=pl.lit("G"))
        .collect()
    )


PROVIDER = TableProvider(
    name="figure 3.1",
    signature=(
        "gameid",
        "awayteamid",
        "hometeamid",
        "eventtime",
        "eventtype",
        "eventnumber",
        "zone",
    ),
    required=("gameid", "awayteamid", "hometeamid", "eventtime", "eventtype", "playerid", "team"),
    optional=(
        "eventnumber",
        "period",
        "periodnumber",
        "zone",
        *_SLOT_COLUMNS["home"],
        *_SLOT_COLUMNS["away"],
    ),
    parse=parse_games,
)
