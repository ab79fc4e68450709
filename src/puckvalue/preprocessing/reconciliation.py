"""Reconciliation of all evidence on who was on the ice. This module states the order of trust.

Player count of a team at an event:

1. A count on which two of the lineup, the strength code and the penalty clock agree.
2. A listed lineup with more players than the clock allows, since the clock can miss an early
   release but a report rarely invents a player.
3. The strength code.
4. The penalty clock. The lineups overrule it if both are off by the same amount in overtime or
   after penalties to both teams, and a shift chart also does if the box score confirms the chart.

At the whistle for a penalty, the count is that of the listed lineup if there is no strength code.

Lineup: the listed one, else that of the shifts, provided that it has that count; otherwise null.

Ice time and plus-minus: the box score; else the shifts, if they have no fault that the player
could explain; else the listed lineups, if they cover the game; otherwise null.

Example: a chart omits a skater, so the team seems to play with four for 20 minutes. The code and
the clock both give five, which is the count. With a box score the skater's shifts are restored.
Without one, the team's lineup in those minutes, and its skaters' ice time, are null.
"""

from dataclasses import dataclass

import polars as pl

from puckvalue.preprocessing.lineups import IS_IN_PLAY, check_listed_lineups
from puckvalue.preprocessing.penalty_clock import run_penalty_clock
from puckvalue.preprocessing.shift_grid import build_shift_grid
from puckvalue.preprocessing.shifts import apply_shifts
from puckvalue.preprocessing.timeline import build_timeline
from puckvalue.schema.constants import SIDES
from puckvalue.schema.expressions import IS_ACTION
from puckvalue.schema.problems import build_event_problems
from puckvalue.schema.records import Records
from puckvalue.schema.tables import SHIFTS


@dataclass(frozen=True)
class Reconciliation:
    # With final lineups, goalies and manpower, and `{side}_is_listed`: whether the lineup is the
    # one that the source listed.
    events: pl.DataFrame
    rosters: pl.DataFrame
    shifts: pl.DataFrame
    problems: list[pl.DataFrame]


def reconcile_lineups(
    records: Records, events: pl.DataFrame, rosters: pl.DataFrame
) -> Reconciliation:
    """Reconcile the merged `events` and `rosters`, which has `is_goalie`, with `records.shifts`."""
    games = records.games.filter(rank=0)
    timeline = build_timeline(events)
    clock = run_penalty_clock(events, games, timeline)
    events = check_listed_lineups(events, timeline, clock)
    shifts, problems = pl.DataFrame(schema=SHIFTS), []
    if records.shifts.height and rosters.height and events.height:
        grid, chart_problems = build_shift_grid(records, rosters, timeline)
        result = apply_shifts(grid, clock, events, games)
        events = events.hstack(result.lineups).with_columns(
            *_fill_from_chart(side) for side in SIDES
        )
        rosters, shifts = result.rosters, result.shifts
        problems = [chart_problems, result.problems]
    problems += _build_lineup_problems(events, games)
    return Reconciliation(_add_manpower(events), rosters, shifts, problems)


def _fill_from_chart(side: str) -> list[pl.Expr]:
    def get_column(name: str) -> pl.Expr:
        return pl.col(f"{side}_{name}")

    is_filled = ~get_column("is_listed") & get_column("chart_count").is_not_null()
    goalie_id = get_column("goalie_id").fill_null(
        pl.when(is_filled & get_column("net_empty").ne_missing(True)).then(
            get_column("chart_goalie_id")
        )
    )
    return [
        pl.when(~is_filled).then(get_column("on_ice")).otherwise(get_column("chart_on_ice")),
        goalie_id,
        get_column("net_empty").fill_null(pl.when(is_filled).then(goalie_id.is_null())),
        pl.when(is_filled)
        .then(get_column("chart_count"))
        .otherwise(get_column("count"))
        .alias(f"{side}_count"),
    ]


def _add_manpower(events: pl.DataFrame) -> pl.DataFrame:
    """Set the skater counts, which are null in a shootout, and `manpower_diff`."""
    is_shootout = pl.col("is_shootout")
    is_whistle = pl.col("is_at_penalty") & pl.col("event_type").is_in(["penalty", "stoppage"])
    for side in SIDES:
        count, net_empty = pl.col(f"{side}_count"), pl.col(f"{side}_net_empty")
        if not events["has_clock"].all():
            nearest = count.forward_fill().backward_fill().over("record", "period")
            events = events.with_columns(
                count.fill_null(pl.when(~pl.col("has_clock")).then(nearest))
            )
        # The published model's contexts are defined by the lineups as listed at such a whistle.
        is_listed_count = is_whistle & pl.col(f"{side}_stated").is_null()
        count = pl.when(is_listed_count).then(f"{side}_listed").fill_null(count)
        # A marker with no lineup, such as the game's end, continues the previous event's state.
        net_empty = net_empty.fill_null(
            pl.when(~IS_ACTION).then(net_empty.forward_fill().over("record"))
        )
        is_empty = pl.when(IS_IN_PLAY).then(net_empty).when(~is_shootout).then(False)
        skaters = count.fill_null(pl.col(f"{side}_clock")) - is_empty.ne_missing(True)
        events = events.with_columns(
            is_empty, pl.when(~is_shootout).then(skaters).alias(f"{side}_skaters")
        )
    return events.with_columns(
        manpower_diff=(pl.col("home_skaters") - pl.col("away_skaters")).fill_null(0)
    )


def _build_lineup_problems(events: pl.DataFrame, games: pl.DataFrame) -> list[pl.DataFrame]:
    def is_any(name: str) -> pl.Expr:
        return pl.any_horizontal(f"{side}_{name}" for side in SIDES)

    is_unlisted = pl.any_horizontal(pl.col(f"{side}_on_ice").is_null() for side in SIDES)
    is_replaced = pl.any_horizontal(
        pl.col(f"{side}_is_rejected") & pl.col(f"{side}_on_ice").is_not_null() for side in SIDES
    )
    has_lists = pl.col("record").is_in(
        pl.col("record").filter(is_any("is_listed") | is_any("is_rejected")).unique().implode()
    )
    checks = (
        (
            is_any("is_impossible"),
            "impossible_strength",
            "with an invalid player count: replaced by that of the other sources or the penalties",
        ),
        (
            has_lists & is_unlisted & ~is_any("is_impossible"),
            "incomplete_line_ups",
            "with a missing or incomplete lineup: it is null, as are the ice time and plus-minus "
            "that depend on it",
        ),
        (
            is_replaced,
            "repaired_line_ups",
            "with a lineup of the wrong size: taken from the shifts",
        ),
        (
            is_any("lacks_goalie"),
            "repaired_line_ups",
            "with no goalie in the lineup of a team whose net was not empty: added if known",
        ),
    )
    flags = events.select(
        "record", *((check & IS_ACTION & IS_IN_PLAY).alias(text) for check, _, text in checks)
    )
    return [build_event_problems(flags.filter(text), games, kind, text) for _, kind, text in checks]
