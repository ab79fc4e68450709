"""Detection and repair of the seconds in which a shift chart has too few or too many players.

A fault is a maximal run of positions in which the chart's player count is below the expected
count, or above it. `reconciliation` states the order of trust, and `shift_grid` the terms.
"""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from puckvalue.preprocessing.lineups import IS_IN_PLAY, MAX_PLAYERS, MIN_PLAYERS
from puckvalue.preprocessing.penalty_clock import PenaltyClock
from puckvalue.preprocessing.shift_grid import MaskArray, ShiftGrid
from puckvalue.schema.constants import SIDES
from puckvalue.schema.expressions import IS_ACTION, IS_GOAL, IS_PENALTY
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray, select_array

type CountArray = npt.NDArray[np.int8]

# The two players of a line change are often logged a few seconds apart.
MAX_CHANGE_SECONDS = 5
# Two totals of ice time that differ by no more than this agree.
TOLERANCE_SECONDS = 10
_MAX_GOAL_LEAD_SECONDS = 3
_MIN_LINE_SIZE = 4
# A correct chart has about 99% of the acting players on the ice.
_MAX_OFF_ICE_FRACTION = 0.25
_MIN_OFF_ICE_COUNT = 4


@dataclass(frozen=True)
class Faults:
    """The faults of a grid, in order. Fault `i` covers `starts[i]` up to `ends[i]`."""

    starts: IntegerArray
    ends: IntegerArray
    # -1 for too few players, and 1 for too many.
    signs: CountArray

    def select_by_mask(self, is_selected: BooleanArray) -> Faults:
        return Faults(self.starts[is_selected], self.ends[is_selected], self.signs[is_selected])

    def select_long(self) -> Faults:
        """Return the faults that are too long to be line changes."""
        return self.select_by_mask(self.ends - self.starts > MAX_CHANGE_SECONDS)

    def list_positions(self) -> tuple[IntegerArray, IntegerArray]:
        """Return every position in a fault, and the index of that fault."""
        lengths = self.ends - self.starts
        indices = np.repeat(np.arange(len(lengths)), lengths)
        return np.arange(len(indices)) + (self.ends - lengths.cumsum())[indices], indices


def count_players(grid: ShiftGrid, positions: IntegerArray | slice = slice(None)) -> CountArray:
    return np.bitwise_count(grid.masks[positions]).view(np.int8)


def find_faults(grid: ShiftGrid, expected_counts: CountArray) -> Faults:
    counts = count_players(grid)
    signs = (counts > expected_counts).view(np.int8) - (counts < expected_counts).view(np.int8)
    edges = np.append(0, np.flatnonzero(signs[1:] != signs[:-1]) + 1)
    runs = Faults(edges[:-1], edges[1:], signs[edges[:-1]])
    return runs.select_by_mask(runs.signs != 0)


def compute_expected_counts(grid: ShiftGrid, clock: PenaltyClock) -> CountArray:
    """Return the clock's count at each position, or 0 out of play and in games with no chart."""
    has_chart = grid.chart_seconds.reshape(grid.timeline.games.height, -1).any(axis=1)
    is_charted = grid.timeline.compute_play_mask()
    is_charted[~has_chart[grid.timeline.periods["game_index"]]] = False
    return (clock.player_counts * is_charted.ravel()).ravel()


def close_open_shifts(grid: ShiftGrid, expected_counts: CountArray) -> None:
    """Extend each shift that has no end for as long as the team is short of players."""
    width = grid.timeline.width
    for start, slot in grid.open_shifts.iter_rows():
        remainder = slice(start, start - start % width + width - 1)
        is_short = count_players(grid, remainder) < expected_counts[remainder]
        # A line change can hide the shortage for a few seconds.
        short_seconds = np.append(-1, np.flatnonzero(is_short))
        is_last = np.diff(short_seconds, append=2 * width) > MAX_CHANGE_SECONDS
        masks = grid.masks[start : start + short_seconds[is_last.argmax()] + 1]
        is_off_ice = np.logical_and.accumulate((masks & grid.bits[slot]) == 0)
        masks[is_off_ice] |= grid.bits[slot]
        grid.chart_seconds[grid.row_teams[start // width], slot] += is_off_ice.sum()


def correct_expected_counts(
    expected_counts: CountArray,
    grid: ShiftGrid,
    clock: PenaltyClock,
    events: pl.DataFrame,
    box_seconds: FloatArray,
) -> None:
    """Set `expected_counts` to the chart's count where other evidence refutes the penalty clock."""
    cell_count, counts = grid.timeline.cell_count, count_players(grid)

    def is_possible(positions: IntegerArray) -> BooleanArray:
        return (counts[positions] >= MIN_PLAYERS) & (counts[positions] <= MAX_PLAYERS)

    cells = np.flatnonzero(clock.is_ambiguous)
    pairs = np.stack([cells, cells + cell_count])
    is_equal_offset = np.equal(*(counts[pairs] - expected_counts[pairs]))
    pairs = pairs[:, is_equal_offset & is_possible(pairs).all(axis=0)]
    expected_counts[pairs] = counts[pairs]

    faults = find_faults(grid, expected_counts)
    positions, indices = faults.list_positions()
    # The strength code and the listed lineup of each action in a fault vote on the chart's count.
    has_vote = select_array(events, IS_ACTION & ~IS_PENALTY & IS_IN_PLAY)
    event_positions = grid.get_event_positions()[:, has_vote].ravel()
    event_counts = np.concatenate(
        [events[f"{side}_count"].fill_null(0).to_numpy()[has_vote] for side in SIDES]
    )
    votes = np.where(event_counts == counts[event_positions], 1, -1) * (event_counts > 0)
    totals = np.append(0, votes.cumsum())
    vote_sums = (
        totals[event_positions.searchsorted(faults.ends)]
        - totals[event_positions.searchsorted(faults.starts)]
    )
    # A displaced shift keeps the player's total, but causes faults of both signs.
    is_long, teams = faults.ends - faults.starts > MAX_CHANGE_SECONDS, grid.get_teams(faults.starts)
    is_confirmed = (np.abs(grid.chart_seconds - box_seconds) <= MAX_CHANGE_SECONDS).all(axis=1)
    is_confirmed[np.intersect1d(*(teams[is_long & (faults.signs == s)] for s in (-1, 1)))] = False
    is_refuted = (vote_sums > 0) | ((vote_sums == 0) & is_long & is_confirmed[teams])
    positions = positions[is_refuted[indices] & is_possible(positions)]
    expected_counts[positions] = counts[positions]


def repair_faults(
    grid: ShiftGrid, expected_counts: CountArray, events: pl.DataFrame, box_seconds: FloatArray
) -> IntegerArray:
    """Add or remove a player in each fault that only one player explains. Return their starts."""
    faults = find_faults(grid, expected_counts).select_long()
    event_positions = grid.get_event_positions().ravel()
    named_goalies = np.concatenate(
        [events[f"{side}_goalie_id"].fill_null(0).to_numpy() for side in SIDES]
    )
    excess_seconds = grid.chart_seconds - box_seconds
    repaired = []
    for start, end, sign, team in zip(
        faults.starts,
        faults.ends,
        faults.signs.tolist(),
        grid.get_teams(faults.starts),
        strict=True,
    ):
        masks = grid.masks[start:end]
        # A player can be added if off the ice throughout, and removed if on it throughout.
        candidates = np.bitwise_and.reduce(masks if sign > 0 else ~masks)
        is_candidate = ((candidates & grid.bits) != 0) & (grid.player_ids[team] != 0)
        is_goalie = grid.is_goalie[team]
        event_range = slice(*event_positions.searchsorted([start, end]))
        is_named = (grid.player_ids[team][:, None] == named_goalies[event_range]).any(axis=1)
        edge_masks = grid.masks[start - 1] | grid.masks[end]
        explanations = (
            # The box score differs from the chart by at least the fault's length.
            sign * excess_seconds[team]
            >= max(end - start - MAX_CHANGE_SECONDS, MAX_CHANGE_SECONDS),
            # Shots name a goalie, and the chart has none.
            is_named & is_goalie & (sign < 0 and bool(is_candidate[is_goalie].all())),
            # A false shift starts and ends with the fault. So does a real one, if the fault is
            # where a teammate's overlapping shifts were merged.
            ((edge_masks & grid.bits) == 0)
            & (sign > 0 and start // grid.timeline.width not in grid.repaired_rows)
            & ~(excess_seconds[team] <= 0),
        )
        for is_explained in explanations:
            slots = np.flatnonzero(is_candidate & is_explained)
            if len(slots) == 1 and np.median(np.bitwise_count(masks)) >= MIN_PLAYERS - 1:
                masks ^= grid.bits[slots[0]]
                excess_seconds[team, slots[0]] -= sign * (end - start)
                repaired.append(start)
                break
    return np.array(repaired, np.int64)


def _locate_actors(
    grid: ShiftGrid, events: pl.DataFrame, is_selected: pl.Expr
) -> tuple[IntegerArray, MaskArray]:
    """Return the position of each selected action on its own side, and the acting player's bit."""
    actions = (
        events.lazy()
        .with_columns(cell=grid.timeline.event_cells)
        .filter(is_selected & IS_IN_PLAY)
        .select(
            "player_id",
            position=pl.col("cell")
            + pl.col("side").to_physical().cast(pl.Int64) * grid.timeline.cell_count,
        )
        .collect(engine="in-memory")
    )
    positions = actions["position"].to_numpy()
    return positions, grid.find_bits(positions, actions["player_id"])


def delay_changes_before_goals(
    grid: ShiftGrid, expected_counts: CountArray, events: pl.DataFrame
) -> tuple[IntegerArray, IntegerArray]:
    """Move a change that was logged just before a goal to the time of the goal.

    The evidence is a wrong player count or a scorer off the ice, at the goal but not just before,
    or a whole line that changes within one second, which happens only at a stoppage.
    Return the positions of the repaired goals, and of those whose scorer is still off the ice.
    """
    positions, scorer_bits = _locate_actors(grid, events, IS_GOAL)
    cell_count, masks = grid.timeline.cell_count, grid.masks
    pairs = np.stack([positions, (positions + cell_count) % len(masks)])

    def get_earlier_positions(lead_seconds: int) -> IntegerArray:
        return pairs - np.minimum(lead_seconds, positions % grid.timeline.width)

    def is_consistent(lead_seconds: int) -> BooleanArray:
        earlier = get_earlier_positions(lead_seconds)
        has_scorer = (masks[earlier[0]] & scorer_bits) == scorer_bits
        return has_scorer & (count_players(grid, earlier) == expected_counts[pairs]).all(axis=0)

    is_repaired = np.zeros(len(positions), bool)
    for lead_seconds in range(1, _MAX_GOAL_LEAD_SECONDS + 1):
        incoming = masks[pairs] & ~masks[get_earlier_positions(lead_seconds)]
        has_new_line = (np.bitwise_count(incoming) >= _MIN_LINE_SIZE).any(axis=0)
        is_early = is_consistent(lead_seconds) & (
            ~is_consistent(0) | (has_new_line & (lead_seconds == 1))
        )
        goals = pairs[:, is_early]
        for offset in range(lead_seconds):
            masks[goals - offset] = masks[goals - lead_seconds]
        is_repaired |= is_early
    is_off_ice = (masks[positions] & scorer_bits) != scorer_bits
    return positions[is_repaired], positions[is_off_ice & (expected_counts[positions] > 0)]


def clear_mismatched_periods(grid: ShiftGrid, events: pl.DataFrame) -> None:
    """Remove a team's shifts in periods where they contradict the plays, as if offset in time."""
    positions, bits = _locate_actors(grid, events, IS_ACTION & ~IS_PENALTY)
    rows, row_count = positions // grid.timeline.width, len(grid.row_teams)
    # An action may be logged a few seconds after the player left the ice.
    nearby_masks = grid.masks[positions] | grid.masks.take(
        positions - MAX_CHANGE_SECONDS, mode="clip"
    )
    is_full = count_players(grid, positions) >= MAX_PLAYERS
    off_ice_counts = np.bincount(rows, is_full & ((nearby_masks & bits) != bits), row_count)
    action_counts = np.bincount(rows, is_full, row_count)
    is_mismatched = (off_ice_counts >= _MIN_OFF_ICE_COUNT) & (
        off_ice_counts > _MAX_OFF_ICE_FRACTION * action_counts
    )
    grid.masks.reshape(row_count, -1)[is_mismatched] = 0
