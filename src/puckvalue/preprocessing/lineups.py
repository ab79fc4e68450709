"""The lineups that a source lists with its events, checked against the other player counts.

A player count includes the goalie or the extra attacker, so pulling the goalie does not change it.
`reconciliation` states the order of trust.
"""

import polars as pl

from puckvalue.preprocessing.penalty_clock import PenaltyClock
from puckvalue.preprocessing.timeline import Timeline
from puckvalue.schema.constants import MAX_SKATERS, MIN_SKATERS, SIDES, get_opposite_side
from puckvalue.schema.expressions import IS_FACEOFF, IS_PENALTY
from puckvalue.schema.seasons import LEAGUE_GAME_ID_RANGE

MIN_PLAYERS = MIN_SKATERS + 1
MAX_PLAYERS = MAX_SKATERS
IS_IN_PLAY = ~pl.col("is_shootout") & ~pl.col("is_penalty_shot")


def check_listed_lineups(
    events: pl.DataFrame, timeline: Timeline, clock: PenaltyClock
) -> pl.DataFrame:
    """Add missing goalies to the lineups, and set those of the wrong size to null.

    For each side, add `{side}_count`, the most trusted player count; `{side}_clock`, that of the
    penalty clock; and the flags `{side}_is_listed`, `{side}_is_impossible`,
    `{side}_is_rejected` and `{side}_lacks_goalie`.
    """
    cells = timeline.event_cells
    second = (pl.col("record") * 2**6 + pl.col("period")) * 2**12 + pl.col("period_seconds")
    events = events.with_columns(
        *(
            pl.Series(f"{side}_clock", counts[cells], pl.Int16)
            for side, counts in zip(SIDES, clock.player_counts, strict=True)
        ),
        is_ambiguous=clock.is_ambiguous[cells],
        # At the whistle for a penalty, reports often list the lineup without the offenders.
        is_at_penalty=~IS_FACEOFF & second.is_in(second.filter(IS_PENALTY).implode()),
    )
    for side in SIDES:
        events = _restore_goalie(events, side)
    events = events.with_columns(*_count_players(side) for side in SIDES)
    events = _flag_usable_clocks(events)
    events = events.with_columns(map(_select_count, SIDES))
    return events.with_columns(*_reject_lineup(side) for side in SIDES)


def _restore_goalie(events: pl.DataFrame, side: str) -> pl.DataFrame:
    """Find lineups that are short because they omit the goalie, and add the goalie if known.

    A run of lineups without a goalie is no empty net if it includes a save, a named goalie or
    the start of a period.
    """
    on_ice, goalie, net_empty = (
        pl.col(f"{side}_{name}") for name in ("on_ice", "goalie_id", "net_empty")
    )
    flag = f"{side}_lacks_goalie"
    size = on_ice.list.len()
    events = events.with_columns(pl.when(size > 0).then(on_ice))
    is_goalie_absent = (goalie.is_null() | ~on_ice.list.contains(goalie)) & (size > 0) & IS_IN_PLAY
    has_evidence = (
        goalie.is_not_null()
        | net_empty.eq_missing(False)
        | (pl.col("event_type") == "shot") & (pl.col("side") != side)
        | (pl.col("period_seconds") == 0)
    )
    row = pl.col("row")
    is_short = (size < pl.col(f"{side}_clock")) | size.eq_missing(pl.col(f"{side}_skaters")) & (
        net_empty.eq_missing(False)
    )
    omissions = (
        events.lazy()
        .with_row_index("row")
        .filter(is_goalie_absent)
        .with_columns(run=((row.diff() != 1) | (pl.col("record").diff() != 0)).cum_sum())
        .with_columns(pl.col("run").fill_null(0))
        .with_columns(goalie.forward_fill().backward_fill().over("run"))
        .filter(has_evidence.any().over("run"), is_short, net_empty.ne_missing(True))
        .select("row", "record", goalie)
        .collect(engine="in-memory")
    )
    events = events.with_columns(pl.lit(False).alias(flag))
    if omissions.is_empty():
        return events
    sole_goalies = (
        events.select("record", sole_goalie=goalie)
        .drop_nulls()
        .unique()
        .unique("record", keep="none")
    )
    goalie_ids = omissions.join(sole_goalies, "record", "left", maintain_order="left").select(
        goalie.fill_null(pl.col("sole_goalie"))
    )
    rows = omissions["row"]
    events = events.with_columns(
        events[flag].scatter(rows, True),
        events[f"{side}_net_empty"].scatter(rows, False),
        events[f"{side}_goalie_id"].scatter(rows, goalie_ids.to_series()),
    )
    is_restored = pl.col(flag) & goalie.is_not_null()
    return events.with_columns(
        pl.when(is_restored).then(on_ice.list.concat(goalie)).otherwise(on_ice)
    )


def _count_players(side: str) -> list[pl.Expr]:
    """Return the counts of the lineup and of the strength code, each null unless it is possible."""
    size, skaters = pl.col(f"{side}_on_ice").list.len(), pl.col(f"{side}_skaters")
    has_no_goalie = pl.col(f"{side}_goalie_id").is_null()
    net_empty = pl.col(f"{side}_net_empty").fill_null(
        pl.when(size >= MIN_SKATERS).then(has_no_goalie).when(skaters == MAX_SKATERS).then(True)
    )
    counts = {
        "listed": size + (pl.col(f"{side}_lacks_goalie") & has_no_goalie),
        "stated": skaters + net_empty.ne_missing(True),
    }
    is_possible = {
        name: count.is_between(MIN_PLAYERS, MAX_PLAYERS) for name, count in counts.items()
    }
    is_impossible = ~pl.all_horizontal(is_possible.values()).fill_null(True)
    # An invalid strength code, such as 0000, does not determine `net_empty`.
    is_net_known = IS_IN_PLAY & is_possible["stated"].fill_null(True)
    listed_net_empty = pl.when(IS_IN_PLAY & is_possible["listed"]).then(has_no_goalie)
    return [
        *(
            pl.when(IS_IN_PLAY & is_possible[name])
            .then(count)
            .cast(pl.Int16)
            .alias(f"{side}_{name}")
            for name, count in counts.items()
        ),
        (IS_IN_PLAY & is_impossible).alias(f"{side}_is_impossible"),
        pl.when(is_net_known)
        .then(net_empty)
        .otherwise(listed_net_empty)
        .alias(f"{side}_net_empty"),
    ]


def _flag_usable_clocks(events: pl.DataFrame) -> pl.DataFrame:
    """Add `has_clock`. A user's table may omit the penalties, or follow other rules."""
    is_league_game = pl.col("game_id").is_between(*LEAGUE_GAME_ID_RANGE)
    is_contradicted = pl.all_horizontal(
        (pl.col(f"{side}_listed") != pl.col(f"{side}_clock")).mean() > 0.5 for side in SIDES
    )
    usable_records = (
        events.filter(~is_league_game)
        .group_by("record")
        .agg(is_usable=IS_PENALTY.any() & is_contradicted.ne_missing(True))
        .filter("is_usable")["record"]
    )
    return events.with_columns(
        has_clock=is_league_game | pl.col("record").is_in(usable_records.implode())
    )


def _select_count(side: str) -> pl.Expr:
    listed, stated, clock = (pl.col(f"{side}_{name}") for name in ("listed", "stated", "clock"))
    other_side, has_clock = get_opposite_side(side), pl.col("has_clock")
    other_offset = pl.col(f"{other_side}_listed") - pl.col(f"{other_side}_clock")
    is_clock_refuted = pl.col("is_ambiguous") & other_offset.eq_missing(listed - clock)
    is_lineup_unreliable = (listed < clock) | pl.col(f"{other_side}_is_impossible")
    return (
        pl.when((stated == clock) | stated.is_not_null() & ~has_clock)
        .then(stated)
        .when(stated.is_null() & has_clock & is_lineup_unreliable & ~is_clock_refuted)
        .then(clock)
        .when(stated.is_not_null() & (listed < clock))
        .then(stated)
        .otherwise(pl.coalesce(listed, stated))
        .alias(f"{side}_count")
    )


def _reject_lineup(side: str) -> list[pl.Expr]:
    on_ice, listed, count = (pl.col(f"{side}_{name}") for name in ("on_ice", "listed", "count"))
    is_accepted = ((listed == count) | pl.col("is_at_penalty") & (listed < count)).fill_null(False)
    is_rejected = IS_IN_PLAY & on_ice.is_not_null() & ~is_accepted
    is_listed = pl.when(IS_IN_PLAY).then(listed == count).otherwise(on_ice.is_not_null())
    return [
        pl.when(~is_rejected).then(on_ice),
        is_rejected.alias(f"{side}_is_rejected"),
        is_listed.fill_null(False).alias(f"{side}_is_listed"),
    ]
