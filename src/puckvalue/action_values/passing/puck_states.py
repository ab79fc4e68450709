"""The state of the puck after each action: who had it last, how, and where.

A state is seen from the team that had the puck last, the holder, which attacks toward positive x.
The holder is the acting team, except at a block, where it is the shooter's.

    action                        kind          location
    completed, with an end point  received      the end point
    zone entry without one        carried       the entry
    recovery or takeaway          won           the action
    failed, or a giveaway         lost          the start point
    dump without an end point     dumped, or dumped_retained if it succeeded
    attempt, block or faceoff     rebound, blocked or faceoff
"""

import polars as pl

from puckvalue.action_values.smoothed.manpower import get_actor_strength
from puckvalue.schema.constants import STANDARD_ACTION_TYPES
from puckvalue.schema.expressions import (
    IS_BLOCK,
    IS_FACEOFF,
    IS_MOVEMENT,
    IS_PASS,
    IS_UNBLOCKED,
    IS_ZONE_ENTRY,
    OPPOSING_SIDE,
    PERIOD_KEY,
)

CONTROLLED_KINDS = ("received", "carried", "won")
KINDS = (*CONTROLLED_KINDS, "lost", "dumped", "dumped_retained", "rebound", "blocked", "faceoff")
Kind = pl.Enum(KINDS)

# The typical location of an action that has a zone but no coordinates.
_ZONE_X_FEET = frozendict(offensive=60.0, neutral=0.0, defensive=-65.0)
_DEFAULT_Y_FEET = 20.0

_EVENT_TYPE = pl.col("event_type")
_HAS_END = pl.col("end_x_feet").is_not_null() & pl.col("end_y_feet").is_not_null()
# An action that only a tracked feed has. NHL play-by-play has none.
IS_TRACKED = IS_MOVEMENT | (_HAS_END & ~_EVENT_TYPE.is_in(STANDARD_ACTION_TYPES))


def build_puck_states(actions: pl.DataFrame) -> pl.DataFrame:
    """Add the state after each row of `build_action_features`.

    The columns are `kind`, `holder`, `strength`, `x`, `y`, and the `forward_feet` and
    `lateral_feet` of a received pass. `kind` is null for an action that has no state, such as a
    hit or a penalty. `start_x` and `start_y` are the action's own location.

    A feed may record one pass or dump across the blue line twice, the second time as a zone entry.
    That row has `is_restated`, and repeats the state before it.
    """
    is_same_team = (pl.col("side") == pl.col("side").shift()) & (PERIOD_KEY.diff() == 0)
    is_restated = (
        IS_ZONE_ENTRY
        & is_same_team
        & _EVENT_TYPE.is_in(["pass", "dump"]).shift()
        & pl.col("player_id").eq_missing(pl.col("player_id").shift())
    )
    zone_x = pl.col("zone").replace_strict(_ZONE_X_FEET, default=None, return_dtype=pl.Float32)
    actions = actions.with_columns(
        is_restated=is_restated.fill_null(False),
        start_x=pl.coalesce("x_feet", zone_x, IS_UNBLOCKED * _ZONE_X_FEET["offensive"]),
        start_y=pl.col("y_feet").fill_null(_DEFAULT_Y_FEET),
        holder=pl.when(IS_BLOCK).then(OPPOSING_SIDE).otherwise("side"),
    ).with_columns(kind=_classify_states())
    next_row = (
        pl.when(~pl.col("is_restated")).then(pl.int_range(pl.len())).shift(-1).backward_fill()
    )
    is_kept = (pl.col("side").gather(next_row) == pl.col("side")) & ~IS_FACEOFF.gather(next_row)

    def compute_coordinate(axis: str) -> pl.Expr:
        start = pl.col(f"start_{axis}")
        # A completed pass with no end point ends where the team's next action starts.
        end = pl.coalesce(f"end_{axis}_feet", pl.when(is_kept).then(start.gather(next_row)), start)
        location = pl.when(kind="received").then(end).when(IS_BLOCK).then(-start).otherwise(start)
        return location.cast(pl.Float32)

    states = actions.with_columns(
        x=compute_coordinate("x"), y=compute_coordinate("y")
    ).with_columns(
        strength=actions.select("manpower", side="holder")
        .select(get_actor_strength("manpower"))
        .to_series(),
        forward_feet=pl.when(kind="received").then(pl.col("x") - pl.col("start_x")),
        lateral_feet=pl.when(kind="received").then((pl.col("y") - pl.col("start_y")).abs()),
    )
    columns = pl.col("kind", "x", "y", "forward_feet", "lateral_feet")
    return states.with_columns(pl.when("is_restated").then(columns.shift()).otherwise(columns))


def build_start_states(states: pl.DataFrame) -> pl.DataFrame:
    """Return the acting player in control at the start point, as after a pass of zero length."""
    return states.select(
        "strength",
        kind=pl.lit("received", Kind),
        x="start_x",
        y="start_y",
        forward_feet=0.0,
        lateral_feet=0.0,
    )


def build_opposing_states(states: pl.DataFrame) -> pl.DataFrame:
    """Return the states if the opponent had made each faceoff win, recovery or takeaway."""
    return (
        states.with_columns(side="holder")
        .with_columns(side=OPPOSING_SIDE)
        .select(
            "kind",
            "forward_feet",
            "lateral_feet",
            -pl.col("x", "y"),
            strength=get_actor_strength("manpower"),
        )
    )


def _classify_states() -> pl.Expr:
    is_dump, is_successful = _EVENT_TYPE == "dump", pl.col("is_successful")
    is_failed = is_successful.eq_missing(False)
    conditions = {
        "rebound": IS_UNBLOCKED,
        "blocked": IS_BLOCK,
        "faceoff": IS_FACEOFF,
        "dumped_retained": is_dump & is_successful & ~_HAS_END,
        "dumped": is_dump & ~is_successful.eq_missing(True),
        "lost": (_EVENT_TYPE == "giveaway") | (IS_TRACKED & is_failed),
        "won": _EVENT_TYPE.is_in(["takeaway", "puck_recovery"]),
        "received": IS_PASS | (IS_TRACKED & _HAS_END),
        "carried": IS_ZONE_ENTRY,
    }
    return pl.coalesce(
        pl.when(condition).then(pl.lit(name, Kind)) for name, condition in conditions.items()
    )
