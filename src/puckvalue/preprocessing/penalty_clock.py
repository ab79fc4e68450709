"""The number of players to which each team is entitled, computed from penalties and goals.

Coincidental penalties of equal length cancel, except that one minor each at full strength is played
4v4. One player's penalties run consecutively, and a team serves at most two at a time. A goal
against the short-handed team ends its oldest minor, or the first half of a double minor; a major
or a 4v4 minor continues. In regular-season overtime no team drops below three skaters: its opponent
gains one. In the PWHL a short-handed goal also ends the scoring team's oldest minor.

Example: a home double minor at 1:00 and an away goal at 1:30 give 4v5 from 1:00 until 3:30.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import polars as pl

from puckvalue.preprocessing.timeline import Timeline
from puckvalue.schema.constants import MIN_SKATERS, PERIOD_SECONDS, REGULATION_PERIODS, SIDES
from puckvalue.schema.expressions import GAME_SECONDS, IS_GOAL, IS_OVERTIME, IS_PENALTY
from puckvalue.schema.games import PWHL_SOURCE
from puckvalue.stats.arrays import BooleanArray

_WHOLE_SECONDS = GAME_SECONDS.cast(pl.Int64)
_MINOR_SECONDS = 120
_MAJOR_SECONDS = 300
# Consecutive durations by penalty minutes. Other penalties, such as misconducts, cost no skater.
_DURATIONS_BY_MINUTES = frozendict(
    {2: (_MINOR_SECONDS,), 4: (_MINOR_SECONDS, _MINOR_SECONDS), 5: (_MAJOR_SECONDS,)}
)
_MAX_CONCURRENT_PENALTIES = 2
_FIRST_THREE_ON_THREE_SEASON = 2015


@dataclass(frozen=True)
class PenaltyClock:
    """The state implied by the penalties in each cell of a `Timeline`."""

    # Players on the ice, including the goalie or extra attacker. Shape (sides, cells).
    player_counts: npt.NDArray[np.int8]
    # True where both counts may be off by the same amount: in overtime, where a penalised player
    # returns before the teams can be reduced, and after penalties to both teams.
    is_ambiguous: BooleanArray


class PenaltyEvent(NamedTuple):
    """A penalty, or a goal if `minutes` is None. `side` is 0 for home and 1 for away."""

    game_index: int
    game_seconds: int
    side: int
    player_id: int | None
    minutes: int | None


@dataclass
class ActivePenalty:
    """The remaining consecutive penalties of one player, in seconds."""

    durations: list[int]
    # Game time at which `durations[0]` expires, or None while the penalty is queued.
    end_seconds: int | None = None
    # A minor that is played 4v4 does not end on a goal.
    is_coincidental: bool = False


class PenaltyTracker:
    """The active penalties of both teams during one game."""

    def __init__(self, has_jailbreak_rule: bool = False) -> None:
        self.has_jailbreak_rule = has_jailbreak_rule
        self.queues: tuple[list[ActivePenalty], list[ActivePenalty]] = ([], [])
        self.changes = [(0, 0, 0)]

    def process_events(self, events: Iterable[PenaltyEvent]) -> list[tuple[int, int, int]]:
        """Return (game seconds, home penalised count, away penalised count) at each change."""
        for seconds, group in groupby(events, key=lambda event: event.game_seconds):
            simultaneous_events = list(group)
            self._expire_before(seconds)
            for goal in (event for event in simultaneous_events if event.minutes is None):
                self._apply_goal(goal.side, seconds)
            if penalties := [event for event in simultaneous_events if event.minutes]:
                self._expire_before(seconds + 1)
                self._add_penalties(penalties, seconds)
        self._expire_before(math.inf)
        return self.changes

    def _expire_before(self, seconds: float) -> None:
        while expired := [
            (penalty.end_seconds, penalty)
            for penalty in (*self.queues[0], *self.queues[1])
            if penalty.end_seconds and penalty.end_seconds < seconds
        ]:
            self._end_penalty(*min(expired, key=lambda pair: pair[0]))

    def _apply_goal(self, scoring_side: int, seconds: int) -> None:
        penalized_counts = self.changes[-1][1:]
        short_side = int(penalized_counts[1] > penalized_counts[0])
        if penalized_counts[0] == penalized_counts[1] or (
            short_side == scoring_side and not self.has_jailbreak_rule
        ):
            return
        minors = [
            penalty
            for penalty in self.queues[short_side]
            if penalty.end_seconds
            and penalty.durations[0] == _MINOR_SECONDS
            and not penalty.is_coincidental
        ]
        if minors:
            self._end_penalty(seconds, min(minors, key=lambda penalty: penalty.end_seconds or 0))

    def _add_penalties(self, events: list[PenaltyEvent], seconds: int) -> None:
        # For each side, the durations by player. A penalty with no player gets a unique key.
        assessed: list[dict[object, list[int]]] = [defaultdict(list), defaultdict(list)]
        for event in events:
            durations = _DURATIONS_BY_MINUTES[event.minutes or 0]
            assessed[event.side][event.player_id or object()] += durations
        is_one_minor_each = all(list(side.values()) == [[_MINOR_SECONDS]] for side in assessed)
        is_regulation = seconds < REGULATION_PERIODS * PERIOD_SECONDS
        is_four_on_four = is_one_minor_each and is_regulation and not any(self.queues)
        if not is_four_on_four:
            _cancel_coincidental_penalties(
                *(sorted(side.values(), key=len, reverse=True) for side in assessed)
            )
        for queue, side in zip(self.queues, assessed, strict=True):
            queue += [
                ActivePenalty(sorted(durations, reverse=True), is_coincidental=is_four_on_four)
                for durations in side.values()
            ]
        self._record_change(seconds)

    def _end_penalty(self, seconds: int, penalty: ActivePenalty) -> None:
        del penalty.durations[0]
        penalty.end_seconds = None
        self._record_change(seconds)

    def _record_change(self, seconds: int) -> None:
        """Drop finished penalties, start queued ones, and append the counts to `changes`."""
        for queue in self.queues:
            queue[:] = [penalty for penalty in queue if penalty.durations]
            for penalty in queue[:_MAX_CONCURRENT_PENALTIES]:
                penalty.end_seconds = penalty.end_seconds or seconds + penalty.durations[0]
        home_count, away_count = (
            min(len(queue), _MAX_CONCURRENT_PENALTIES) for queue in self.queues
        )
        self.changes.append((seconds, home_count, away_count))


def _cancel_coincidental_penalties(home: list[list[int]], away: list[list[int]]) -> None:
    """Remove pairs of equal durations in place. Each inner list belongs to one player."""
    for home_durations in home:
        for duration in list(home_durations):
            if away_durations := next((other for other in away if duration in other), None):
                home_durations.remove(duration)
                away_durations.remove(duration)


def _iter_penalty_events(events: pl.DataFrame) -> Iterator[PenaltyEvent]:
    # Null minutes default to a minor, the mode.
    minutes = pl.when(IS_PENALTY).then(pl.col("penalty_minutes").fill_null(2))
    rows = events.filter(IS_GOAL | minutes.is_in(list(_DURATIONS_BY_MINUTES))).select(
        "game_index", _WHOLE_SECONDS, pl.col("side").to_physical(), "player_id", minutes
    )
    return map(PenaltyEvent._make, rows.iter_rows())


def _list_changes(events: pl.DataFrame, games: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """Return `cell`, and the penalties that `home` and `away` serve from then on, by cell."""
    rows = [(game_index, 0, 0, 0) for game_index in range(timeline.games.height)]
    pwhl_games = timeline.games.join(games.filter(source=PWHL_SOURCE), on="record", how="semi")
    jailbreak_indices = set(pwhl_games["game_index"])
    for game_index, group in groupby(_iter_penalty_events(events), lambda event: event.game_index):
        tracker = PenaltyTracker(has_jailbreak_rule=game_index in jailbreak_indices)
        rows += [(game_index, *change) for change in tracker.process_events(group)]
    changes = pl.DataFrame(
        rows, dict.fromkeys(("game_index", "seconds", *SIDES), pl.Int64), orient="row"
    )
    return _locate_cells(changes, timeline).sort("cell", maintain_order=True)


def _locate_cells(table: pl.DataFrame, timeline: Timeline) -> pl.DataFrame:
    """Add the `cell` of game time `seconds`, and drop the rows after the game's last period."""
    period_index = pl.col("seconds") // PERIOD_SECONDS
    second = (pl.col("seconds") % PERIOD_SECONDS).clip(upper_bound=timeline.width - 1)
    return (
        table.join(timeline.games, on="game_index", maintain_order="left")
        .filter(period_index < pl.col("period_count"))
        .with_columns(cell=(pl.col("first_row") + period_index) * timeline.width + second)
    )


def _find_ambiguous_cells(events: pl.DataFrame, timeline: Timeline) -> BooleanArray:
    is_ambiguous = np.repeat(timeline.periods.select(IS_OVERTIME).to_series(), timeline.width)
    coincidences = (
        events.filter(IS_PENALTY)
        .group_by("game_index", seconds=_WHOLE_SECONDS)
        .agg(pl.col("side").n_unique())
        .filter(side=len(SIDES))
    )
    for cell in _locate_cells(coincidences, timeline)["cell"]:
        is_ambiguous[cell : cell + _MINOR_SECONDS + 1] = True
    return is_ambiguous


def run_penalty_clock(
    events: pl.DataFrame, games: pl.DataFrame, timeline: Timeline
) -> PenaltyClock:
    events = (
        events.lazy()
        .filter(IS_GOAL & ~pl.col("is_penalty_shot") | IS_PENALTY, ~pl.col("is_shootout"))
        .select(
            "record",
            "period",
            "period_seconds",
            "event_type",
            "side",
            "player_id",
            "penalty_minutes",
        )
        .join(timeline.games.lazy(), on="record", maintain_order="left")
        .collect(engine="in-memory")
    )
    changes = _list_changes(events, games, timeline)
    penalized = np.repeat(
        changes.select(SIDES).to_numpy().T.astype(np.int8),
        np.diff(changes["cell"], append=timeline.cell_count),
        axis=1,
    )
    overtime_count = pl.when(pl.col("season") >= _FIRST_THREE_ON_THREE_SEASON).then(3).otherwise(4)
    full_counts = timeline.periods.join(games, on="record", maintain_order="left").select(
        pl.when(IS_OVERTIME & ~pl.col("is_playoff")).then(overtime_count).otherwise(5)
    )
    larger_count = np.maximum(
        np.repeat(full_counts.to_series().cast(pl.Int8), timeline.width),
        MIN_SKATERS + np.maximum(*penalized),
    )
    return PenaltyClock(larger_count + 1 - penalized, _find_ambiguous_cells(events, timeline))
