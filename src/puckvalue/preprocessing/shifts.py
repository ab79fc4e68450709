"""The lineups, ice time and `shifts` table that the repaired shift charts support."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.preprocessing import shift_repairs
from puckvalue.preprocessing.penalty_clock import PenaltyClock
from puckvalue.preprocessing.shift_grid import ShiftGrid
from puckvalue.preprocessing.shift_repairs import (
    MAX_CHANGE_SECONDS,
    TOLERANCE_SECONDS,
    CountArray,
    Faults,
    count_players,
)
from puckvalue.schema.constants import SIDES, Side
from puckvalue.schema.expressions import IS_FACEOFF
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.tables import SHIFTS, conform_to_schema
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray, select_array

# A box score with less of the team's expected ice time than this was saved during the game.
_MIN_BOX_SCORE_FRACTION = 0.98


@dataclass(frozen=True)
class ShiftResult:
    # One row per event: `{side}_chart_on_ice`, `{side}_chart_goalie_id` and `{side}_chart_count`.
    lineups: pl.DataFrame
    # The rosters, with `toi_seconds` filled where the shifts determine it.
    rosters: pl.DataFrame
    shifts: pl.DataFrame
    problems: pl.DataFrame


def apply_shifts(
    grid: ShiftGrid, clock: PenaltyClock, events: pl.DataFrame, games: pl.DataFrame
) -> ShiftResult:
    """Repair `grid` in place. `events` has the columns of `check_listed_lineups`."""
    expected_counts = shift_repairs.compute_expected_counts(grid, clock)
    row_seconds = expected_counts.reshape(len(grid.row_teams), -1).sum(axis=1, dtype=np.int32)
    expected_seconds = np.bincount(grid.row_teams, row_seconds)
    box_seconds = _tabulate_box_scores(grid)
    is_partial_box = box_seconds.sum(axis=1) < _MIN_BOX_SCORE_FRACTION * expected_seconds
    box_seconds[is_partial_box] = np.nan

    shift_repairs.close_open_shifts(grid, expected_counts)
    shift_repairs.clear_mismatched_periods(grid, events)
    shift_repairs.correct_expected_counts(expected_counts, grid, clock, events, box_seconds)
    repaired = shift_repairs.repair_faults(grid, expected_counts, events, box_seconds)
    delayed, contradicted = shift_repairs.delay_changes_before_goals(grid, expected_counts, events)
    faults = shift_repairs.find_faults(grid, expected_counts).select_long()

    fault_seconds = np.bincount(
        faults.starts // grid.timeline.width, faults.ends - faults.starts, len(grid.row_teams)
    )
    is_incomplete = fault_seconds > TOLERANCE_SECONDS
    incomplete_rows = np.flatnonzero(is_incomplete)
    shifts = grid.list_shifts()
    is_known = _compute_uncertain_seconds(grid, faults) <= TOLERANCE_SECONDS
    is_known[expected_seconds == 0] = False
    return ShiftResult(
        lineups=_sample_lineups(grid, expected_counts, faults, contradicted, events),
        rosters=_add_ice_time(grid, shifts, is_known, is_partial_box),
        shifts=_build_shift_table(grid, shifts, is_incomplete, games),
        problems=pl.concat(
            _build_problems(grid, rows, games, kind, message)
            for rows, kind, message in (
                (
                    incomplete_rows,
                    "incomplete_shifts",
                    "the shifts lack players or have too many ({}); the lineups and ice time "
                    "that no other source gives are null",
                ),
                (
                    np.append(repaired, delayed) // grid.timeline.width,
                    "repaired_shifts",
                    "shifts that contradicted the plays or the box score were corrected ({})",
                ),
                (
                    np.setdiff1d(contradicted // grid.timeline.width, incomplete_rows),
                    "incomplete_shifts",
                    "the shifts have a scorer off the ice ({}) and are not used for that goal",
                ),
            )
        ),
    )


def _tabulate_box_scores(grid: ShiftGrid) -> FloatArray:
    """Return the stated ice time by team and slot, which is NaN for a team without any."""
    stated = grid.players.drop_nulls("toi_seconds")
    seconds = np.full(grid.player_ids.shape, np.nan)
    seconds[stated["team"].to_numpy()] = 0
    seconds[stated["team"].to_numpy(), stated["slot"].to_numpy()] = stated["toi_seconds"]
    return seconds


def _compute_uncertain_seconds(grid: ShiftGrid, faults: Faults) -> FloatArray:
    """Return, by team and slot, the seconds of `faults` that the player could explain."""
    positions, indices = faults.list_positions()
    masks, teams = grid.masks[positions], grid.get_teams(positions)
    is_surplus = faults.signs[indices] > 0
    goalie_masks = (grid.is_goalie * grid.bits).sum(axis=1, dtype=grid.bits.dtype)[teams]
    candidate_masks = np.where(is_surplus, masks, ~masks)
    has_one_goalie = np.bitwise_count(masks & goalie_masks) == 1
    candidate_masks[has_one_goalie] &= ~goalie_masks[has_one_goalie]
    team_count = len(grid.player_ids)
    return np.column_stack(
        [np.bincount(teams, (candidate_masks & bit) != 0, team_count) for bit in grid.bits]
    )


def _sample_lineups(
    grid: ShiftGrid,
    expected_counts: CountArray,
    faults: Faults,
    contradicted: IntegerArray,
    events: pl.DataFrame,
) -> pl.DataFrame:
    """Return each event's lineups. Within a line change, the nearest of the right size is used."""
    is_usable = expected_counts > 0
    is_usable[faults.list_positions()[0]] = False
    is_usable[contradicted] = False
    # A faceoff belongs to the incoming lineup, and any other event to the outgoing one.
    directions = np.where(select_array(events, IS_FACEOFF), 1, -1)
    distances = range(1, MAX_CHANGE_SECONDS + 1)
    width = grid.timeline.width
    columns: dict[str, pl.Series] = {}
    for side, positions in zip(SIDES, grid.get_event_positions(), strict=True):
        counts, is_known = expected_counts[positions], is_usable[positions]
        rows = np.flatnonzero(is_known & (count_players(grid, positions) != counts))
        for offset in (*distances, *(-distance for distance in distances)):
            seconds = positions[rows] % width
            nearby = (
                positions[rows] - seconds + (seconds + offset * directions[rows]).clip(0, width - 1)
            )
            is_match = count_players(grid, nearby) == counts[rows]
            positions[rows[is_match]] = nearby[is_match]
            rows = rows[~is_match]
        is_known[rows] = False
        on_ice, goalie_ids = grid.build_lineups(positions[is_known])
        indices = pl.Series(is_known.cumsum() - 1).set(pl.Series(~is_known), None)
        columns |= {
            f"{side}_chart_on_ice": on_ice.gather(indices),
            f"{side}_chart_goalie_id": goalie_ids.gather(indices),
            f"{side}_chart_count": pl.Series(counts[is_known], dtype=pl.Int16).gather(indices),
        }
    return pl.DataFrame(columns)


def _add_ice_time(
    grid: ShiftGrid, shifts: pl.DataFrame, is_known: BooleanArray, is_partial_box: BooleanArray
) -> pl.DataFrame:
    slot_count = len(grid.bits)
    index = pl.col("team") * slot_count + pl.col("slot")
    totals = np.bincount(
        shifts.select(index).to_series(),
        shifts["end_seconds"] - shifts["start_seconds"],
        is_known.size,
    )
    seconds = pl.Series(np.where(is_known.ravel(), totals, np.nan), nan_to_null=True)
    is_stated = pl.lit(pl.Series(~is_partial_box)).gather(pl.col("team"))
    return grid.players.with_columns(
        pl.when(is_stated).then(pl.col("toi_seconds", "plus_minus"))
    ).with_columns(pl.col("toi_seconds").fill_null(pl.lit(seconds.cast(pl.Int32)).gather(index)))


def _build_shift_table(
    grid: ShiftGrid, shifts: pl.DataFrame, is_incomplete: BooleanArray, games: pl.DataFrame
) -> pl.DataFrame:
    """Return the shifts of the periods that are complete for both teams, by period and player."""
    rows = shifts["row"].to_numpy()
    is_complete = ~is_incomplete.reshape(len(SIDES), -1).any(axis=0)
    indices = np.flatnonzero(is_complete[rows])
    shifts = shifts[indices[np.argsort(rows[indices], kind="stable")]]
    periods = grid.timeline.periods.join(games, on="record", maintain_order="left")
    teams = shifts["team"].to_numpy()
    return conform_to_schema(
        shifts.with_columns(
            *periods.select("game_id", "period")[shifts["row"]],
            player_id=grid.player_ids[teams, shifts["slot"].to_numpy()],
            side=pl.Series(SIDES, dtype=Side).gather(teams % len(SIDES)),
        ),
        SHIFTS,
    )


def _build_problems(
    grid: ShiftGrid, rows: IntegerArray, games: pl.DataFrame, kind: str, message: str
) -> pl.DataFrame:
    """Return one problem per game, with the teams and periods of `rows` in `message`."""
    sides, period_rows = np.divmod(np.unique(rows), grid.timeline.periods.height)
    labels = (
        grid.timeline.periods[period_rows]
        .with_columns(side=pl.Series(SIDES).gather(sides))
        .group_by("record", maintain_order=True)
        .agg(label=pl.format("{} period {}", "side", "period"))
        .join(games, on="record")
    )
    return build_game_problems(labels, kind, pl.format(message, pl.col("label").list.join(", ")))
