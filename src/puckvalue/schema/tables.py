"""Schemas of the tables that pipeline stages exchange. Unknown is null, never zero."""

from collections.abc import Mapping

import polars as pl

from puckvalue.schema.constants import EventType, PlayerId, Role, ShotType, Side, Strength, Zone

type Schema = Mapping[str, pl.DataType | type[pl.DataType]]

GAMES: Schema = frozendict(
    game_id=pl.Int64,
    season=pl.Int32,
    date=pl.Date,
    home_team=pl.String,
    away_team=pl.String,
    is_playoff=pl.Boolean,
    # Counted from the events; a shootout's winner gets one goal, as in the standings.
    home_goals=pl.Int32,
    away_goals=pl.Int32,
    # False if the record ends before the game does, in which case the score may not be final.
    is_complete=pl.Boolean,
    source=pl.String,
)

# Sorted by game and event number. Scores, counts and goalies are those before the event.
# A user's own columns follow these.
EVENTS: Schema = frozendict(
    game_id=pl.Int64,
    event_number=pl.Int32,
    period=pl.Int32,
    period_seconds=pl.Float64,
    event_type=EventType,
    # The side of the acting player: the faceoff winner, the blocker, the penalised player.
    side=Side,
    zone=Zone,
    player_id=PlayerId,
    # The faceoff's loser, the blocked shooter, the player hit, the player who drew the penalty.
    opponent_id=PlayerId,
    first_assist_id=PlayerId,
    second_assist_id=PlayerId,
    x_feet=pl.Float32,
    y_feet=pl.Float32,
    shot_type=ShotType,
    penalty_minutes=pl.Int16,
    # A penalty's offence or a stoppage's reason, as the source states it, in lower case.
    detail=pl.Categorical,
    goal_diff=pl.Int16,
    manpower_diff=pl.Int16,
    # An extra attacker counts as a skater.
    home_skaters=pl.Int16,
    away_skaters=pl.Int16,
    home_net_empty=pl.Boolean,
    away_net_empty=pl.Boolean,
    home_goalie_id=PlayerId,
    away_goalie_id=PlayerId,
    home_on_ice=pl.List(PlayerId),
    away_on_ice=pl.List(PlayerId),
    is_penalty_shot=pl.Boolean,
    is_shootout=pl.Boolean,
    # Where the action took the puck or, if it failed, was meant to.
    end_x_feet=pl.Float32,
    end_y_feet=pl.Float32,
    # The teammate for whom a pass was meant.
    receiver_id=PlayerId,
    # Whether the acting team kept the puck.
    is_successful=pl.Boolean,
)

PLAYERS: Schema = frozendict(
    player_id=PlayerId,
    name=pl.String,
    position=pl.String,
    birth_date=pl.Date,
    # L or R: the side from which a skater shoots, or the hand with which a goalie catches.
    handedness=pl.String,
    # C, LW, RW, D or G.
    detailed_position=pl.String,
)

# One row for each player who took part in a game.
APPEARANCES: Schema = frozendict(
    game_id=pl.Int64,
    player_id=PlayerId,
    side=Side,
    team=pl.String,
    toi_seconds=pl.Int32,
    plus_minus=pl.Int32,
)

# Sorted by game. A player's shifts do not overlap. A period has the shifts of both teams or none.
SHIFTS: Schema = frozendict(
    game_id=pl.Int64,
    player_id=PlayerId,
    side=Side,
    period=pl.Int32,
    start_seconds=pl.Int16,
    end_seconds=pl.Int16,
)

# In the flat event table, the `event_type` of a row that holds an appearance.
APPEARANCE_ROW_TYPE = "player"

PROBLEMS: Schema = frozendict(
    file=pl.String,
    game_id=pl.Int64,
    kind=pl.String,
    message=pl.String,
)

# The minimum columns that every model's `rate` returns, with one row for each action.
ACTIONS: Schema = frozendict(
    game_id=pl.Int64,
    event_number=pl.Int32,
    event_type=EventType,
    side=Side,
    player_id=PlayerId,
    is_shootout=pl.Boolean,
    home_value=pl.Float64,
    away_value=pl.Float64,
    impact=pl.Float64,
)

CREDITS: Schema = frozendict(
    game_id=pl.Int64,
    event_number=pl.Int32,
    player_id=PlayerId,
    role=Role,
    credit=pl.Float64,
    event_type=EventType,
    # The side of the credited player.
    side=Side,
    strength=Strength,
)


def conform_to_schema(table: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Select and cast the columns of `schema`. Missing columns are filled with null."""
    if table.width == 0:
        return pl.DataFrame(schema=schema)
    missing_columns = [
        pl.lit(None, dtype).alias(name) for name, dtype in schema.items() if name not in table
    ]
    parsed_dates = [
        pl.col(name).str.to_date()
        for name, dtype in table.schema.items()
        if dtype == pl.String and schema.get(name) == pl.Date
    ]
    return table.with_columns(*missing_columns, *parsed_dates).select(
        pl.col(name).cast(dtype) for name, dtype in schema.items()
    )
