"""Expressions on the common tables that several stages use."""

import polars as pl

from puckvalue.schema.constants import (
    MOVEMENT_TYPES,
    NON_ACTION_TYPES,
    PERIOD_SECONDS,
    REGULATION_PERIODS,
    SECONDS_PER_HOUR,
    UNBLOCKED_TYPES,
    Side,
    select_by_side,
)

HOME = pl.lit("home", Side)
AWAY = pl.lit("away", Side)


def invert_side(side: pl.Expr) -> pl.Expr:
    return pl.when(side == "home").then(AWAY).when(side == "away").then(HOME)


# Expressions on `events`.
IS_ACTION = ~pl.col("event_type").is_in(NON_ACTION_TYPES)
IS_MOVEMENT = pl.col("event_type").is_in(MOVEMENT_TYPES)
IS_PASS = pl.col("event_type") == "pass"
IS_UNBLOCKED = pl.col("event_type").is_in(UNBLOCKED_TYPES)
IS_BLOCK = pl.col("event_type") == "blocked_shot"
IS_ZONE_ENTRY = pl.col("event_type") == "zone_entry"
IS_FACEOFF = pl.col("event_type") == "faceoff"
IS_GOAL = pl.col("event_type") == "goal"
IS_PENALTY = pl.col("event_type") == "penalty"
IS_HOME = pl.col("side") == "home"
IS_OVERTIME = pl.col("period") > REGULATION_PERIODS
HOME_SIGN = pl.when(IS_HOME).then(1).otherwise(-1)
OPPOSING_SIDE = invert_side(pl.col("side"))
OPPOSING_GOALIE = select_by_side(pl.col("away_goalie_id"), pl.col("home_goalie_id"))
GAME_SECONDS = (pl.col("period") - 1) * PERIOD_SECONDS + pl.col("period_seconds")
# A single integer key joins, sorts and compares faster than two columns.
PERIOD_KEY = pl.col("game_id") * 100 + pl.col("period")
EVENT_KEY = (pl.col("game_id") * 2**16 + pl.col("event_number")).alias("key")

# Expressions on player tables. A null position counts as a skater.
IS_GOALIE = pl.col("position").eq_missing("G")
IS_SKATER = pl.col("position").ne_missing("G")
TOI_HOURS = pl.col("toi_seconds") / SECONDS_PER_HOUR
