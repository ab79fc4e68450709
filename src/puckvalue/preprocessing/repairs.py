"""Validation, repair and chronological ordering of events."""

import polars as pl

from puckvalue.schema.constants import (
    PERIOD_SECONDS,
    SHOOTOUT_PERIOD,
    EventType,
    Zone,
)
from puckvalue.schema.expressions import (
    IS_ACTION,
    IS_BLOCK,
    IS_FACEOFF,
    IS_GOAL,
    IS_PENALTY,
    IS_UNBLOCKED,
)
from puckvalue.schema.problems import build_event_problems
from puckvalue.schema.records import Records

_MAJOR_MINUTES = 5
_MAX_PERIOD = 20
_OFFENSIVE = pl.lit("offensive", Zone)
_HAS_CLOCK = pl.col("period_seconds").is_between(0, PERIOD_SECONDS).fill_null(False)
_HAS_PERIOD = pl.col("period").is_between(1, _MAX_PERIOD).fill_null(False)


def repair_events(records: Records) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the valid events, sorted and numbered within each record, and the problems."""
    events = _assign_sides(records.events, records.rosters)
    is_unknown = pl.col("event_type").is_null()
    has_no_side = IS_ACTION.fill_null(False) & pl.col("side").is_null()
    is_usable = ~is_unknown & ~has_no_side & _HAS_PERIOD
    source_code = pl.col("detail").cast(pl.String).fill_null("")
    checks: list[tuple[pl.Expr, str, str | pl.Expr]] = [
        (is_unknown, "unknown_event", pl.format("of unknown type '{}': dropped", source_code)),
        (has_no_side, "unknown_team", "by neither team: dropped"),
        (~is_unknown & ~_HAS_PERIOD, "bad_period", "with no valid period: dropped"),
        (
            is_usable & ~_HAS_CLOCK,
            "bad_clock",
            "with no valid time: set to that of the previous event",
        ),
    ]
    invalid_events = events.filter(~is_usable | ~_HAS_CLOCK)
    problems = [
        build_event_problems(invalid_events.filter(is_invalid), records.games, kind, message)
        for is_invalid, kind, message in checks
    ]
    usable = events.filter(is_usable) if invalid_events.height else events
    events = _flag_shootouts(_sort_events(usable, records.games))
    if (duplicate_shots := _find_duplicate_shots(events)).height:
        message = "repeating a goal as a shot: dropped"
        problems.append(
            build_event_problems(duplicate_shots, records.games, "duplicate_shot", message)
        )
        events = events.filter(
            ~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(duplicate_shots["index"].implode())
        )
    # A match penalty is recorded as 10 or 15 minutes, but leaves the team short for 5.
    is_match_penalty = IS_PENALTY & pl.col("detail").cast(pl.String).str.contains(r"\bmatch\b")
    events = events.with_columns(
        event_number=pl.int_range(1, pl.len() + 1).over("record"),
        penalty_minutes=pl.when(is_match_penalty).then(_MAJOR_MINUTES).otherwise("penalty_minutes"),
    )
    return _flag_penalty_shots(events), pl.concat(problems)


def _assign_sides(events: pl.DataFrame, rosters: pl.DataFrame) -> pl.DataFrame:
    """Set `side` from the acting player's roster, since sources attribute blocks differently."""
    sides = rosters.lazy().select("record", "player_id", "side")
    sides = sides.unique(["record", "player_id"], keep="first")
    roster_sides = (
        events.lazy()
        .select("record", "player_id", "opponent_id")
        .join(sides, on=["record", "player_id"], how="left", maintain_order="left")
        .join(
            sides.rename({"player_id": "opponent_id", "side": "opponent_side"}),
            on=["record", "opponent_id"],
            how="left",
            maintain_order="left",
        )
        .collect()
    )
    is_teammate_block = IS_BLOCK & (roster_sides["side"] == roster_sides["opponent_side"])

    # A shot blocked by a teammate is not a defensive action, so it becomes a missed shot.
    def replace_if_teammate_block(column: str, value: pl.Expr) -> pl.Expr:
        return pl.when(is_teammate_block).then(value).otherwise(column).alias(column)

    return events.with_columns(
        replace_if_teammate_block("event_type", pl.lit("missed_shot", EventType)),
        replace_if_teammate_block("player_id", pl.col("opponent_id")),
        replace_if_teammate_block("opponent_id", pl.lit(None)),
        replace_if_teammate_block("zone", pl.when(pl.col("zone").is_not_null()).then(_OFFENSIVE)),
        side=pl.when(IS_ACTION).then(pl.coalesce(roster_sides["side"], "side")),
    )


def _sort_events(events: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    game_columns = events.select("record").join(
        games.select("record", "game_id", "is_playoff").with_row_index("game_index"),
        on="record",
        how="left",
        maintain_order="left",
    )
    clock = pl.when(_HAS_CLOCK).then("period_seconds")
    events = events.with_columns(
        game_id=game_columns["game_id"],
        period_seconds=clock.forward_fill().over("record", "period").fill_null(0),
        is_shootout=pl.col("is_shootout").fill_null(
            (pl.col("period") == SHOOTOUT_PERIOD) & ~game_columns["is_playoff"]
        ),
    )
    period = pl.lit(game_columns["game_index"]).cast(pl.Int64) * 100 + pl.col("period")
    # A period's start precedes its first faceoff, even if the source lists it later.
    is_start = (pl.col("event_type") == "period_start") & (pl.col("period_seconds") == 0)
    time_key = events.select(period * 10_000 + pl.col("period_seconds") - is_start).to_series()
    if time_key.is_sorted():
        return events
    return events.sort(
        time_key * 2 + events.select(~_is_logged_late()).to_series(), maintain_order=True
    )


def _flag_shootouts(events: pl.DataFrame) -> pl.DataFrame:
    """Flag the shootouts that neither the game's type nor the source's period type reveals.

    Such a period follows overtime, has no faceoff, and has several attempts, all at the same time.
    """
    period_key = pl.col("record") * 100 + pl.col("period")
    attempt_times = pl.col("period_seconds").filter(IS_UNBLOCKED)
    shootouts = (
        events.lazy()
        .filter(pl.col("period") >= SHOOTOUT_PERIOD, ~pl.col("is_shootout"))
        .group_by(key=period_key)
        .agg(
            is_match=~IS_FACEOFF.any() & (attempt_times.len() > 1) & (attempt_times.n_unique() == 1)
        )
        .filter("is_match")
        .collect(engine="in-memory")
    )
    return events.with_columns(pl.col("is_shootout") | period_key.is_in(shootouts["key"].implode()))


def _find_duplicate_shots(events: pl.DataFrame) -> pl.DataFrame:
    """Return `index` and `record` of shots that repeat a goal, where most goals have one.

    In any other record, a shot in the second of the same player's goal is a real rebound.
    """
    key = ["record", "period", "period_seconds", "side", "player_id"]
    rows = events.lazy().with_row_index().filter(~pl.col("is_shootout"))
    goals = rows.filter(IS_GOAL).select(*key, "x_feet", goal_count=pl.len().over("record"))
    return (
        rows.filter(event_type="shot")
        .select("index", *key, "x_feet")
        .join(goals, on=key, nulls_equal=True)
        .filter((pl.col("x_feet") == pl.col("x_feet_right")).fill_null(True))
        .group_by(*key, "goal_count")
        .agg(pl.col("index").max())
        .filter(2 * pl.len().over("record") > pl.col("goal_count"))
        .collect(engine="in-memory")
    )


def _is_logged_late() -> pl.Expr:
    """Flag plays logged out of order, which sort before the stoppage and faceoff of that second."""
    clock = pl.col("period") * 10_000 + pl.col("period_seconds")
    is_play = IS_ACTION & ~IS_FACEOFF & (pl.col("period_seconds") > 0)
    return is_play & (clock < clock.cum_max().over("record"))


def _flag_penalty_shots(events: pl.DataFrame) -> pl.DataFrame:
    """Fill null `is_penalty_shot`: true for the opponent's last attempt in the award's second."""
    time_columns = ["record", "period", "period_seconds"]
    unflagged = events.lazy().with_row_index().filter(pl.col("is_penalty_shot").is_null())
    is_award = pl.col("detail").cast(pl.String).str.contains(r"^ps\b|penalty shot")
    awards = (
        unflagged.filter(event_type="penalty")
        .filter(is_award)
        .select(*time_columns, offender="side")
    )
    attempts = (
        unflagged.filter(IS_UNBLOCKED)
        .join(awards, on=time_columns)
        .filter(pl.col("side") != pl.col("offender"))
        .group_by(time_columns)
        .agg(pl.col("index").max())
        .collect()
    )
    flags = events["is_penalty_shot"].fill_null(False).scatter(attempts["index"], True)
    return events.with_columns(flags)
