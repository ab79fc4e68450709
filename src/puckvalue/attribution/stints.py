"""Stints: the intervals between two consecutive line changes or faceoffs.

Stints are exact where a period has shifts. Elsewhere the time between two events is assigned to the
players listed at the later one. An event belongs to the stint that ends at or after its time, so
at a line change it goes to the outgoing players; a faceoff goes to the incoming players.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.schema.constants import MAX_SKATERS, MIN_SKATERS, SIDES
from puckvalue.schema.expressions import (
    HOME_SIGN,
    IS_ACTION,
    IS_BLOCK,
    IS_FACEOFF,
    IS_GOAL,
    IS_UNBLOCKED,
    PERIOD_KEY,
)
from puckvalue.schema.games import Games
from puckvalue.schema.on_ice import add_elapsed_seconds, find_lineup_changes
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray, select_array
lazy from puckvalue.attribution.kernels import fill_slots

# A block is the blocker's action, so it counts as an attempt by the other team.
SIGNED_ATTEMPTS = IS_UNBLOCKED.cast(pl.Int32) - IS_BLOCK.cast(pl.Int32)
# Time constant of the exponential decay of a zone start's advantage.
ZONE_START_DECAY_SECONDS = 15
# The index of an unused skater slot, an empty net, or an event outside every stint.
NO_INDEX = -1

# Time keys of consecutive periods are this far apart, which exceeds the length of any period.
_PERIOD_STRIDE_SECONDS = 4096
_SHIFT_COLUMNS = ("game_id", "player_id", "side", "period", "start_seconds", "end_seconds")
_LINEUP_COLUMNS = pl.col(
    "game_id", "period", "period_seconds", "event_type", "side", "home_on_ice", "away_on_ice"
)


@dataclass(frozen=True)
class Stints:
    """The stints of one season. Axis 1 of each array is the side: home, then away."""

    # `game_id`, `period`, `toi_seconds`, and from the home side's view `lead` and `zone_start`.
    table: pl.DataFrame
    # Player indices, of shape (stint_count, 2, MAX_SKATERS), ascending and padded with NO_INDEX.
    skaters: IntegerArray
    # An extra attacker counts as a skater.
    skater_counts: IntegerArray
    # Player indices, of shape (stint_count, 2).
    goalies: IntegerArray
    is_net_empty: BooleanArray
    # For each event, the index of its stint.
    event_stints: IntegerArray

    def sum_events(self, values: pl.Series) -> FloatArray:
        """Sum `values`, which has an element for each event, within each stint."""
        amounts = values.cast(pl.Float64).fill_null(0).to_numpy()
        return np.bincount(self.event_stints + 1, amounts, self.table.height + 1)[1:]


def build_stints(games: Games, events: pl.DataFrame, players: pl.DataFrame) -> Stints:
    """Split `games` into stints, omitting those with an impossible number of skaters.

    `events` are the non-shootout events of `games`. `players` is sorted by `player_id`, has a
    Boolean `is_goalie`, and defines the player indices.
    """
    exact_shifts = games.shifts.select(_SHIFT_COLUMNS)
    exact_periods = exact_shifts.select(PERIOD_KEY.unique()).to_series()
    has_shifts = PERIOD_KEY.is_in(exact_periods.implode())
    shifts = (
        pl.concat(
            [exact_shifts, *_infer_shifts(events.select(_LINEUP_COLUMNS).filter(~has_shifts))],
            how="vertical_relaxed",
        )
        .select(
            index=pl.col("player_id").replace_strict(
                players["player_id"], pl.int_range(players.height, eager=True), default=None
            ),
            is_away=pl.col("side") == "away",
            start=_compute_time_key("start_seconds"),
            end=_compute_time_key("end_seconds"),
        )
        .drop_nulls("index")
    )
    timeline = events.select(
        time=_compute_time_key("period_seconds"),
        is_faceoff=IS_FACEOFF,
        is_penalty_shot="is_penalty_shot",
        lead=pl.col("goal_diff") + HOME_SIGN * IS_GOAL,
        zone=HOME_SIGN
        * ((pl.col("zone") == "offensive").cast(pl.Int8) - (pl.col("zone") == "defensive")),
    )
    faceoffs = timeline.filter("is_faceoff")
    edges = [shifts[name].to_numpy() for name in ("start", "end")]
    starts = np.unique(np.concatenate([*edges, faceoffs["time"]]))
    spans = np.array(
        [*map(starts.searchsorted, edges), shifts["is_away"], shifts["index"]], np.int32
    )
    is_goalie = players["is_goalie"].to_numpy()[spans[3]]
    skaters, skater_counts = _assign_slots(spans.compress(~is_goalie, axis=1), len(starts))
    goalies = _assign_slots(spans.compress(is_goalie, axis=1), len(starts))[0][..., 0]
    is_valid = np.logical_and(*((skater_counts >= MIN_SKATERS) & (skater_counts <= MAX_SKATERS)).T)

    table = _describe_stints(starts, timeline, faceoffs).filter(is_valid)
    goalies = goalies.compress(is_valid, axis=0)
    # A source that never lists a team's goalie has not shown that the net is empty.
    has_goalie = pl.DataFrame(goalies >= 0, SIDES, orient="row").select(
        pl.all().any().over(table["game_id"])
    )
    times = timeline["time"].to_numpy()
    positions = starts.searchsorted(times) + timeline["is_faceoff"].to_numpy()
    stint_indices = np.append(NO_INDEX, np.where(is_valid, is_valid.cumsum() - 1, NO_INDEX))
    return Stints(
        table=table,
        skaters=skaters.compress(is_valid, axis=0),
        skater_counts=skater_counts.compress(is_valid, axis=0),
        goalies=goalies,
        is_net_empty=(goalies < 0) & has_goalie.to_numpy(),
        event_stints=np.where(timeline["is_penalty_shot"], NO_INDEX, stint_indices[positions]),
    )


def _compute_time_key(seconds_column: str) -> pl.Expr:
    return PERIOD_KEY * _PERIOD_STRIDE_SECONDS + pl.col(seconds_column).cast(pl.Float64)


def _infer_shifts(events: pl.DataFrame) -> list[pl.DataFrame]:
    """Return, for each side, a shift for each player in each run of events with one lineup."""
    # A marker with no lineup continues the previous one, but at an action the lineup is unknown.
    is_known = pl.all_horizontal(pl.col("home_on_ice", "away_on_ice").is_not_null()) | ~IS_ACTION
    intervals = add_elapsed_seconds(events.with_columns(is_known=is_known)).filter(
        pl.col("seconds") > 0
    )
    interval_key = PERIOD_KEY * 2 + pl.col("is_known")
    is_boundary = select_array(intervals, interval_key.ne_missing(interval_key.shift()))
    shifts = []
    for side in SIDES:
        is_first = pl.Series(find_lineup_changes(intervals[f"{side}_on_ice"]) | is_boundary)
        shifts.append(
            intervals.select(
                pl.col("game_id", "period", "is_known").filter(is_first),
                player_id=pl.col(f"{side}_on_ice").filter(is_first),
                start_seconds=(pl.col("period_seconds") - pl.col("seconds")).filter(is_first),
                end_seconds=pl.col("period_seconds").filter(is_first.shift(-1, fill_value=True)),
            )
            .filter("is_known")
            .with_columns(side=pl.lit(side, events["side"].dtype))
            .explode("player_id")
            .select(_SHIFT_COLUMNS)
        )
    return shifts


def _assign_slots(spans: IntegerArray, stint_count: int) -> tuple[IntegerArray, IntegerArray]:
    """Return the players of `spans` in each stint and side, and how many they are."""
    players = np.full((stint_count, len(SIDES), MAX_SKATERS), NO_INDEX, np.int32)
    counts = np.zeros(players.shape[:2], np.int32)
    fill_slots(spans, players, counts)
    return players, counts


def _describe_stints(
    starts: FloatArray, timeline: pl.DataFrame, faceoffs: pl.DataFrame
) -> pl.DataFrame:
    """Return the columns of `Stints.table`; `zone_start` is the mean of a decaying +1, 0 or -1."""
    time, seconds = pl.col("time"), pl.col("toi_seconds")
    period_key = (time // _PERIOD_STRIDE_SECONDS).cast(pl.Int64)
    decay = ZONE_START_DECAY_SECONDS
    mean_decay = (
        ((pl.col("faceoff_time") - time) / decay).exp()
        * (1 - (-seconds / decay).exp())
        * (decay / seconds)
    )
    return (
        pl.DataFrame({"time": starts})
        .join_asof(timeline.select("time", "lead").sort("time", maintain_order=True), on="time")
        .join_asof(
            faceoffs.select("time", "zone", faceoff_time="time").sort("time", maintain_order=True),
            on="time",
        )
        .with_columns(toi_seconds=time.shift(-1) - time)
        .select(
            "toi_seconds",
            pl.col("lead").fill_null(0),
            game_id=period_key // 100,
            period=period_key % 100,
            zone_start=(pl.col("zone") * mean_decay).fill_null(0),
        )
    )
