"""Enumerations, data types and game constants of the common tables."""

from statistics import NormalDist

import polars as pl

# The actions of the NHL's play-by-play, which the papers define.
STANDARD_ACTION_TYPES = (
    "faceoff",
    "shot",
    "missed_shot",
    "blocked_shot",
    "hit",
    "giveaway",
    "takeaway",
    "goal",
    "penalty",
)
MOVEMENT_TYPES = ("pass", "zone_entry", "puck_recovery", "dump")
# The built-in actions. Any type that is not in `EVENT_TYPES` is a user's own action.
ACTION_TYPES = STANDARD_ACTION_TYPES + MOVEMENT_TYPES
MARKER_TYPES = (
    "period_start",
    "period_end",
    "stoppage",
    "early_intermission_start",
    "early_intermission_end",
    "shootout_end",
    "game_end",
    "game_off",
)
# Event types that the papers do not define: kept in `events`, ignored by the published model.
AUXILIARY_EVENT_TYPES = ("delayed_penalty", "challenge", "emergency_goalie", "failed_shot_attempt")
NON_ACTION_TYPES = MARKER_TYPES + AUXILIARY_EVENT_TYPES
# Saved published models depend on this order.
EVENT_TYPES = STANDARD_ACTION_TYPES + NON_ACTION_TYPES + MOVEMENT_TYPES
UNBLOCKED_TYPES = ("shot", "missed_shot", "goal")

SIDES = ("home", "away")
ZONES = ("offensive", "neutral", "defensive")
STRENGTHS = (
    "even",
    "power_play",
    "short_handed",
    "three_on_three",
    "extra_attacker",
    "against_empty_net",
)
ROLES = (
    "actor",
    "faceoff_loser",
    "penalty_drawer",
    "finisher",
    "goalie",
    "first_assist",
    "second_assist",
    "assisted",
    "average",
    "nobody",
)
POSITION_NAMES = frozendict(F="Forwards", D="Defencemen", G="Goalies")
POSITIONS = tuple(POSITION_NAMES)
HIRE = "hire"
KEEP = "keep"
RELEASE = "release"
TOO_LITTLE_DATA = "too little data"
SHOT_TYPES = ("wrist", "snap", "slap", "backhand", "tip", "deflection", "wrap_around", "other")

EventType = pl.Categorical()
Side = pl.Enum(SIDES)
Zone = pl.Enum(ZONES)
Strength = pl.Enum(STRENGTHS)
Role = pl.Enum(ROLES)
ShotType = pl.Enum(SHOT_TYPES)

# League ids are positive. Ids derived from a name are negative.
PlayerId = pl.Int32

PERIOD_SECONDS = 1200
REGULATION_PERIODS = 3
# In the regular season, where it follows one overtime.
SHOOTOUT_PERIOD = REGULATION_PERIODS + 2
MIN_SKATERS = 3
MAX_SKATERS = 6
SECONDS_PER_HOUR = 3600
# Half-width of a central 80% normal interval, in standard deviations.
Z_80 = NormalDist().inv_cdf(0.9)


def get_opposite_side(side: str) -> str:
    return "away" if side == "home" else "home"


def select_by_side(home: pl.Expr, away: pl.Expr) -> pl.Expr:
    """Return `home` or `away` according to the `side` column, and null where `side` is null."""
    return pl.when(pl.col("side") == "home").then(home).when(pl.col("side") == "away").then(away)
