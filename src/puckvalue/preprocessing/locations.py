"""Zones and coordinates: rotation toward positive x, and repair where the two contradict.

Shots and faceoffs are the evidence, since nearly every shot is taken in the offensive zone:

1. If the two contradict for many of a record's shots and faceoffs, not only as to the end, and
   the zones put more shots in the offensive zone than the coordinates do, then the coordinates
   belong to other events. All of them become null.
2. If zone and coordinates give opposite ends, the coordinates are mirrored for a shot or block
   at the net, for a long shot in a record whose zones are otherwise reliable, and for any event
   of a record in which many shots need that.
3. In any other contradiction, the zone is derived from the coordinates.
"""

import polars as pl

from puckvalue.schema.constants import Zone, select_by_side
from puckvalue.schema.expressions import IS_BLOCK, IS_FACEOFF, IS_UNBLOCKED
from puckvalue.schema.problems import build_event_problems
from puckvalue.schema.rink import BLUE_LINE_FEET
from puckvalue.schema.tables import PROBLEMS

# No rink extends this far from centre ice, so a larger coordinate is a data error.
_MAX_COORDINATE_FEET = 110
_X_FEET = pl.col("x_feet")
_COORDINATES = pl.col("x_feet", "y_feet", "end_x_feet", "end_y_feet")
_HOME_SIGN = select_by_side(pl.lit(1, pl.Int8), pl.lit(-1, pl.Int8))
# An event this near a blue line may be in either zone.
_LINE_TOLERANCE_FEET = 5
# An intact record has almost no contradictions among its 150 shots and faceoffs.
_MIN_CONTRADICTION_COUNT = 4
_MIN_CONTRADICTION_FRACTION = 0.05
# Coordinates of other events are often in the neutral zone; mirrored ones never are.
_MIN_NEUTRAL_FRACTION = 0.1
# Shots and blocks determine the direction; other events only break ties.
_SHOT_VOTE_WEIGHT = 100
_COORDINATE_ZONE = (
    pl.when(_X_FEET > BLUE_LINE_FEET)
    .then(pl.lit("offensive", Zone))
    .when(_X_FEET < -BLUE_LINE_FEET)
    .then(pl.lit("defensive", Zone))
    .when(_X_FEET.is_not_null())
    .then(pl.lit("neutral", Zone))
)


def reconcile_locations(
    events: pl.DataFrame, games: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `events` with rotated coordinates that agree with the zones, and the problems."""
    zone, distance = pl.col("zone"), _X_FEET.abs() - BLUE_LINE_FEET
    is_neutral = zone == "neutral"
    events = _normalize_attack_direction(events, games).with_columns(
        is_across_line=~pl.col("is_shootout")
        & (
            pl.when(is_neutral).then(distance).when(~is_neutral).then(-distance)
            > _LINE_TOLERANCE_FEET
        ),
        is_opposite=~pl.col("is_shootout")
        & ~is_neutral
        & (distance > 0)
        & (zone != _COORDINATE_ZONE),
    )
    is_across_line, is_opposite = pl.col("is_across_line"), pl.col("is_opposite")
    if not events.select((is_across_line | is_opposite).any()).item():
        return events, pl.DataFrame(schema=PROBLEMS)

    def is_frequent(flag: pl.Expr) -> pl.Expr:
        return (flag.sum() >= _MIN_CONTRADICTION_COUNT) & (
            flag.mean() > _MIN_CONTRADICTION_FRACTION
        )

    zone_advantage = (zone == "offensive").cast(pl.Int32) - (_X_FEET > BLUE_LINE_FEET)
    evidence = (
        events.lazy()
        .filter(IS_UNBLOCKED | IS_FACEOFF)
        .group_by("record")
        .agg(
            is_displaced=is_frequent(is_across_line | is_opposite)
            & (is_across_line.sum() > _MIN_NEUTRAL_FRACTION * is_opposite.sum()),
            is_mirrored=is_frequent(is_opposite),
            zone_advantage=(zone_advantage * IS_UNBLOCKED).sum(),
        )
        .collect(engine="in-memory")
    )

    def is_record_with(flag: str) -> pl.Expr:
        records = evidence.filter(flag, pl.col("zone_advantage") > 0)["record"]
        return pl.col("record").is_in(records.implode())

    is_at_net = (IS_UNBLOCKED & (zone == "offensive")) | (IS_BLOCK & (zone == "defensive"))
    # Feeds often record a shot from a team's own zone at the mirrored point.
    is_long_shot = IS_UNBLOCKED & (
        (is_opposite | is_across_line).mean().over("record") <= _MIN_CONTRADICTION_FRACTION
    )
    repairs = {
        "with coordinates that belong to other events: set to null": is_record_with("is_displaced")
        & _X_FEET.is_not_null(),
        "with coordinates at the wrong end: mirrored": is_opposite
        & (is_at_net | is_long_shot | is_record_with("is_mirrored")),
        "with a zone that contradicts the coordinates: derived from them": is_opposite
        | is_across_line,
    }
    repair = pl.col("repair")
    events = events.with_columns(
        repair=pl.coalesce(pl.when(flag).then(index) for index, flag in enumerate(repairs.values()))
    )
    message = repair.replace_strict(dict(enumerate(repairs)), return_dtype=pl.String)
    problems = build_event_problems(
        events.drop_nulls("repair"), games, "contradictory_location", message
    )
    return events.with_columns(
        pl.when(repair == 1)
        .then(0 - _COORDINATES)
        .when(repair.ne_missing(0))
        .then(_COORDINATES)
        .name.keep(),
        zone=pl.when(repair == 2).then(_COORDINATE_ZONE).otherwise(zone),
    ), problems


def _normalize_attack_direction(events: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Rotate coordinates. The home team's direction is a majority vote of each period's events."""
    # Nearly every shot is taken, and blocked, at the end that is attacked.
    weight = (
        pl.when(IS_UNBLOCKED & pl.col("zone").ne_missing("defensive"))
        .then(_SHOT_VOTE_WEIGHT)
        .when(IS_BLOCK & pl.col("zone").ne_missing("offensive"))
        .then(-_SHOT_VOTE_WEIGHT)
        .when(pl.col("zone") == "offensive")
        .then(1)
        .when(pl.col("zone") == "defensive")
        .then(-1)
    )
    vote = (weight * _HOME_SIGN * _X_FEET.sign()).cast(pl.Int32, strict=False)
    home_direction = (
        pl.when(pl.col("vote").sum().over("record", "period") < 0).then(-1).otherwise(1)
    )
    # In a shootout both teams may shoot at either end.
    shootout_sign = pl.when(_X_FEET < 0).then(-1).otherwise(1)
    is_normalized = pl.col("record").is_in(
        games.filter("is_direction_normalized")["record"].implode()
    )
    rotation_sign = (
        pl.when(is_normalized)
        .then(1)
        .when("is_shootout")
        .then(shootout_sign)
        .otherwise(home_direction * _HOME_SIGN)
    )
    return (
        events.with_columns(pl.when(_COORDINATES.abs() <= _MAX_COORDINATE_FEET).then(_COORDINATES))
        .with_columns(vote=vote)
        .with_columns(rotation_sign=rotation_sign)
        .with_columns(_COORDINATES * pl.col("rotation_sign"))
        # Negating zero gives -0.0, which would print with its sign.
        .with_columns(_COORDINATES.replace(0.0, 0.0))
    )


def fill_zones(events: pl.DataFrame) -> pl.DataFrame:
    """Derive `zone` from normalised coordinates, in records that have no zones."""
    has_zones = pl.col("zone").is_not_null().any().over("record")
    return events.with_columns(pl.when(has_zones).then("zone").otherwise(_COORDINATE_ZONE))
