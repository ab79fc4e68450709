"""Expressions that convert the sources' sides, dates and event codes to the common schema."""

from functools import cache

import polars as pl

from puckvalue.identity.names import normalize_detailed_position, normalize_position
from puckvalue.schema.constants import EVENT_TYPES, ZONES, EventType, ShotType, Side, Zone
from puckvalue.schema.expressions import AWAY, HOME

EVENT_CODES = {
    "FAC": "faceoff",
    "SHOT": "shot",
    "MISS": "missed_shot",
    "BLOCK": "blocked_shot",
    "HIT": "hit",
    "GIVE": "giveaway",
    "TAKE": "takeaway",
    "GOAL": "goal",
    "PENL": "penalty",
    "PSTR": "period_start",
    "PEND": "period_end",
    "STOP": "stoppage",
    "EISTR": "early_intermission_start",
    "EIEND": "early_intermission_end",
    "SOC": "shootout_end",
    "GEND": "game_end",
    "GOFF": "game_off",
    "DELPEN": "delayed_penalty",
    "CHL": "challenge",
    "EGPID": "emergency_goalie",
    "EGT": "emergency_goalie",
}
EVENT_CODES |= {name.upper(): name for name in EVENT_TYPES} | {
    "SHOT_ON_GOAL": "shot",
    "FACE_OFF": "faceoff",
    "EARLY_INT_START": "early_intermission_start",
    "EARLY_INT_END": "early_intermission_end",
    "SHOOTOUT_COMPLETE": "shootout_end",
    "SHOOTOUT_COMPLETED": "shootout_end",
    "EMERGENCY_GOALTENDER": "emergency_goalie",
}
# Codes of rows that are not game events.
SKIPPED_CODES = (
    "PGSTR",
    "PGEND",
    "ANTHEM",
    "CHANGE",
    "GAME_SCHEDULED",
    "GAME_OFFICIAL",
    "PERIOD_READY",
    "PERIOD_OFFICIAL",
)

_SIDES = dict.fromkeys(("home", "h"), "home") | dict.fromkeys(
    ("away", "a", "visitor", "visitors", "visiting", "v", "road", "guest"), "away"
)
# Longer than any goalie has played in one game.
_CLOCK_LIMIT_SECONDS = 180 * 60
_ZONES = {label: zone for zone in ZONES for label in (zone, zone[:3].title(), zone[0].upper())}
# Keyed by the first four letters, which all sources share: "WRIST SHOT", "Tip-In", "wrap-around".
_SHOT_TYPES = {
    "wris": "wrist",
    "snap": "snap",
    "slap": "slap",
    "back": "backhand",
    "tip": "tip",
    "tip-": "tip",
    "defl": "deflection",
    "wrap": "wrap_around",
}


def match_side(team: str | pl.Expr, home: str | pl.Expr, away: str | pl.Expr) -> pl.Expr:
    """Return the side whose team equals `team`, or null. A string is a column name."""
    team, home, away = (
        pl.col(column) if isinstance(column, str) else column for column in (team, home, away)
    )
    return pl.when(team == home).then(HOME).when(team == away).then(AWAY)


def parse_side(label: pl.Expr) -> pl.Expr:
    text = label.cast(pl.String).str.strip_chars().str.to_lowercase()
    return text.replace_strict(_SIDES, default=None, return_dtype=Side)


def parse_positions(label: pl.Expr) -> dict[str, pl.Expr]:
    """Return the columns `position` and `detailed_position` for a label such as "LW"."""
    return {
        "position": normalize_position(label),
        "detailed_position": normalize_detailed_position(label),
    }


def can_cast_to_text(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Null))


def parse_iso_date(column: str) -> pl.Expr:
    return pl.col(column).str.head(10).str.to_date("%Y-%m-%d", strict=False)


def normalize_code(label: pl.Expr) -> pl.Expr:
    """Convert "missed-shot" or "Missed Shot" to "MISSED_SHOT"."""
    return (
        label.cast(pl.String)
        .str.strip_chars()
        .str.to_uppercase()
        .str.replace_many([" ", "-"], ["_", "_"])
    )


def is_event(code: pl.Expr) -> pl.Expr:
    return ~code.is_in(SKIPPED_CODES).fill_null(False)


def select_detail(code: pl.Expr, infraction: pl.Expr, reason: pl.Expr) -> pl.Expr:
    """Return `infraction` for a penalty, `reason` for a stoppage, or `code` if it is unknown."""
    event_type = to_event_type(code)
    text = (
        pl.when(event_type == "penalty")
        .then(infraction)
        .when(event_type == "stoppage")
        .then(reason)
    )
    return pl.when(event_type.is_null()).then(code).otherwise(text.str.to_lowercase())


@cache
def _build_clock_type() -> pl.Enum:
    """Return every "M:SS" up to `_CLOCK_LIMIT_SECONDS`, then the "0M:SS", both in order."""
    clocks = [f"{seconds // 60}:{seconds % 60:02}" for seconds in range(_CLOCK_LIMIT_SECONDS)]
    return pl.Enum([*clocks, *(f"0{clock}" for clock in clocks[:600])])


def parse_clock(clock: pl.Expr) -> pl.Expr:
    """Convert "12:34" to seconds; any other text becomes null."""
    # A lookup is four times as fast as splitting the text.
    index = clock.str.strip_chars().cast(_build_clock_type(), strict=False).to_physical()
    return index.cast(pl.Int32) % _CLOCK_LIMIT_SECONDS


def to_event_type(code: pl.Expr) -> pl.Expr:
    return code.replace_strict(EVENT_CODES, default=None, return_dtype=EventType)


def to_zone(label: pl.Expr) -> pl.Expr:
    return label.replace_strict(_ZONES, default=None, return_dtype=Zone)


def correct_teammate_block_zone(zone: pl.Expr, is_teammate_block: pl.Expr) -> pl.Expr:
    """Return the shooter's zone. Feeds often give that of the defending team, as for any block."""
    is_inverted = is_teammate_block & (zone == "defensive")
    return pl.when(is_inverted).then(pl.lit("offensive", Zone)).otherwise(zone)


def to_shot_type(label: pl.Expr) -> pl.Expr:
    prefix = label.str.head(4).str.to_lowercase()
    shot_type = prefix.replace_strict(_SHOT_TYPES, default="other", return_dtype=ShotType)
    return pl.when(label.is_not_null()).then(shot_type)


def extract_infraction(description: pl.Expr) -> pl.Expr:
    """Extract "Hooking" from a description such as "BOS #55 SMITH Hooking(2 min)"."""
    return description.str.extract(r"\b((?:PS ?- ?)?[A-Z][a-z][^(]*?) *\(")
