"""What the files do not state: positions, goalies, assists and goals on penalty shots.

The tables have `record`, `side`, `player_id` and `event_type`. A blocked shot is still the
shooter's row, and `depth_feet` is the x coordinate when the acting team attacks toward +x.
"""

import polars as pl

from puckvalue.schema.constants import MAX_SKATERS, SIDES, EventType, Side
from puckvalue.schema.expressions import IS_FACEOFF, IS_GOAL, IS_PASS, IS_PENALTY, IS_ZONE_ENTRY
from puckvalue.schema.rink import BLUE_LINE_FEET

# A goalie's mean touch is at least this deep, and within this distance of the rink's long axis.
_GOALIE_MAX_DEPTH_FEET = -78
_GOALIE_MAX_WIDTH_FEET = 15


def infer_positions(events: pl.DataFrame) -> pl.DataFrame:
    """Return `record`, `player_id` and `inferred_position`, pooled over each team's games.

    A goalie plays the puck only near the net. A defenceman defends more zone entries than the
    player makes entries and takes faceoffs.
    """
    depth = pl.col("depth_feet")
    actor_rows = events.filter(~IS_PENALTY).select(
        "record",
        "player_id",
        depth,
        name="player_name",
        width=pl.col("y_feet").abs(),
        forward_score=(IS_ZONE_ENTRY | IS_FACEOFF).cast(pl.Int32),
    )
    opponent_rows = events.filter(IS_ZONE_ENTRY | IS_FACEOFF).select(
        "record",
        player_id="opponent_id",
        name="second_name",
        forward_score=pl.when(IS_ZONE_ENTRY).then(-1).otherwise(1),
    )
    is_goalie = (
        (depth.mean() < _GOALIE_MAX_DEPTH_FEET)
        & (depth.max() < -BLUE_LINE_FEET)
        & (pl.col("width").mean() < _GOALIE_MAX_WIDTH_FEET)
        & (pl.col("forward_score") == 0).all()
    )
    position = (
        pl.when(is_goalie)
        .then(pl.lit("G"))
        .when(pl.col("forward_score").sum() < 0)
        .then(pl.lit("D"))
        .otherwise(pl.lit("F"))
    )
    return (
        pl.concat([actor_rows, opponent_rows], how="diagonal")
        .drop_nulls("player_id")
        .select("record", "player_id", inferred_position=position.over("name"))
        .unique(["record", "player_id"])
    )


def add_goalies(events: pl.DataFrame, positions: pl.DataFrame) -> pl.DataFrame:
    """Add each side's goalie, the last or else next one to play the puck, and the empty nets."""
    events = events.join(positions, ["record", "player_id"], "left", maintain_order="left")
    for side in SIDES:
        is_goalie = (pl.col("inferred_position") == "G") & (pl.col("side") == side)
        goalie_id = pl.when(is_goalie).then("player_id").forward_fill().backward_fill()
        is_empty = pl.col(f"{side}_skaters") == MAX_SKATERS
        events = events.with_columns(
            pl.when(~is_empty)
            .then(pl.coalesce(goalie_id.over("record", "period"), goalie_id.over("record")))
            .alias(f"{side}_goalie_id"),
            is_empty.alias(f"{side}_net_empty"),
        )
    return events


def add_assists(events: pl.DataFrame) -> pl.DataFrame:
    """Credit the last two teammates who passed or shot since the opponent last had the puck."""
    is_new_possession = (
        IS_FACEOFF
        | pl.col("is_inserted").fill_null(False)
        | pl.any_horizontal(
            pl.col(name).ne_missing(pl.col(name).shift()) for name in ("record", "side")
        )
    )
    is_release = IS_PASS | pl.col("event_type").is_in(["shot", "missed_shot", "blocked_shot"])
    rows = events.with_columns(possession=is_new_possession.cum_sum())
    player_id = pl.col("player_id")
    teammates = player_id.filter(is_release & (player_id != player_id.filter(IS_GOAL).first()))
    assists = (
        rows.filter(IS_GOAL.any().over("possession"))
        .group_by("possession")
        .agg(assists=teammates.reverse().unique(maintain_order=True))
    )
    first, second = (
        pl.when(IS_GOAL).then(pl.col("assists").list.get(index, null_on_oob=True))
        for index in range(2)
    )
    return rows.join(assists, on="possession", how="left", maintain_order="left").with_columns(
        first_assist_id=first, second_assist_id=second
    )


def insert_missing_goals(rows: pl.DataFrame) -> pl.DataFrame:
    """Insert a goal, flagged `is_inserted`, where a faceoff's score has one that no row records.

    Penalty shots have no row. If the opponent's penalty precedes the faceoff, the goal is a penalty
    shot by the fouled player. `rows` has names, and does not need ids.
    """
    rows = rows.with_columns(order=2 * pl.int_range(pl.len()))
    goals = []
    for side in SIDES:
        goal_count = (IS_GOAL & (pl.col("side") == side)).cum_sum().cast(pl.Int32)
        score = pl.col(f"{side}_team_goals").cum_min(reverse=True)
        deficit = (score - goal_count).clip(0).cum_max()
        is_award = IS_PENALTY & (pl.col("side") != side)
        goals.append(
            rows.with_columns(
                is_penalty_shot=is_award.shift(),
                player_name=pl.when(is_award).then("second_name").shift(),
            )
            .filter(IS_FACEOFF, (deficit.diff() > 0).over("record"))
            .select(
                pl.col("record", "period", "period_seconds", "period_length", "player_name"),
                pl.col("home_skaters", "away_skaters", "is_penalty_shot", "is_shootout"),
                pl.col("order") - 1,
                side=pl.lit(side, Side),
                event_type=pl.lit("goal", EventType),
                is_inserted=True,
            )
        )
    return pl.concat([rows, *goals], how="diagonal").sort("order")
