"""Shift charts as bit masks: for each side and each cell of a `Timeline`, the players on the ice.

Bit `slot` of a mask stands for one player of that team in that game. A lineup is then an array
lookup, a player count a population count, and a repair a slice assignment. Below, a position is
`side * cell_count + cell`, and a team is `2 * game_index + side`.
"""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from puckvalue.preprocessing.timeline import Timeline
from puckvalue.schema.constants import SIDES, PlayerId
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import Records
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray, select_array

type MaskArray = npt.NDArray[np.unsignedinteger]

_MAX_SLOTS = 64


@dataclass(frozen=True)
class ShiftGrid:
    timeline: Timeline
    # The rosters, with `team`, `slot` and `is_goalie`.
    players: pl.DataFrame
    # The mask of each position. Repairs modify it in place.
    masks: MaskArray
    # The mask of each slot.
    bits: MaskArray
    # The team of each row of `masks.reshape(-1, timeline.width)`.
    row_teams: IntegerArray
    # Shape (teams, slots). The id of an unused slot is 0.
    player_ids: IntegerArray
    is_goalie: BooleanArray
    chart_seconds: FloatArray
    # The rows in which shifts overlapped or had no end.
    repaired_rows: IntegerArray
    # The `start` position and `slot` of each shift with neither end nor duration, by position.
    open_shifts: pl.DataFrame

    def get_teams(self, positions: IntegerArray) -> IntegerArray:
        return self.row_teams[positions // self.timeline.width]

    def get_event_positions(self) -> IntegerArray:
        """Return the position of each event, with shape (sides, events)."""
        return self.timeline.event_cells + self.timeline.cell_count * np.arange(2)[:, None]

    def find_bits(self, positions: IntegerArray, player_ids: pl.Series) -> MaskArray:
        """Return each player's bit in the mask at `positions`, or 0 if not on that roster."""
        keys = pl.DataFrame({"team": self.get_teams(positions), "player_id": player_ids})
        slots = keys.join(
            self.players.select("team", "player_id", "slot"),
            on=["team", "player_id"],
            how="left",
            maintain_order="left",
        )["slot"]
        return self.bits[slots.fill_null(0).to_numpy()] * slots.is_not_null().to_numpy()

    def build_lineups(self, positions: IntegerArray) -> tuple[pl.Series, pl.Series]:
        """Return the sorted player ids, and the goalie's id, at each of `positions`."""
        masks, teams = self.masks[positions], self.get_teams(positions)
        # Consecutive events mostly share a lineup, which is then built once.
        is_new = np.ones(len(masks), bool)
        is_new[1:] = (masks[1:] != masks[:-1]) | (teams[1:] != teams[:-1])
        masks, teams = masks[is_new], teams[is_new]
        sizes = np.bitwise_count(masks)
        padded_ids = np.zeros((len(masks), sizes.max(initial=1)), np.int32)
        goalie_ids = np.zeros(len(masks), np.int32)
        for column in padded_ids.T:
            lowest_bits = masks & -masks
            slots = np.bitwise_count(lowest_bits - 1) % len(self.bits)
            indices = teams * len(self.bits) + slots
            column[:] = self.player_ids.take(indices)
            np.copyto(goalie_ids, column, where=self.is_goalie.take(indices) & (masks != 0))
            masks = masks ^ lowest_bits
        lineups = pl.select(
            pl.lit(pl.Series(padded_ids)).arr.to_list().list.head(pl.lit(pl.Series(sizes)))
        )
        rows = is_new.cumsum() - 1
        goalies = pl.Series(goalie_ids, dtype=PlayerId).replace(0, None)
        return lineups.to_series()[rows], goalies[rows]

    def list_shifts(self) -> pl.DataFrame:
        """Return `team`, `slot`, `row` (in `timeline.periods`) and the times of each shift."""
        toggles = self.masks.copy()
        toggles[1:] ^= self.masks[:-1]
        positions = np.flatnonzero(toggles != 0)
        toggles = toggles[positions]
        # A row ends with an empty cell, so each slot's toggles alternate between start and end.
        edges = [positions[(toggles & bit) != 0] for bit in self.bits]
        starts, ends = np.concatenate(edges).reshape(-1, 2).T
        rows = starts // self.timeline.width
        return pl.DataFrame(
            {
                "team": self.row_teams[rows],
                "slot": np.repeat(np.arange(len(edges)), [len(edge) // 2 for edge in edges]),
                "row": rows % self.timeline.periods.height,
                "start_seconds": starts - rows * self.timeline.width,
                "end_seconds": ends - rows * self.timeline.width,
            }
        )


def build_shift_grid(
    records: Records, rosters: pl.DataFrame, timeline: Timeline
) -> tuple[ShiftGrid, pl.DataFrame]:
    """Return the grid of `records.shifts`, and the problems. `rosters` has `is_goalie`."""
    team = 2 * pl.col("game_index") + pl.col("side").to_physical()
    players = (
        rosters.join(timeline.games, on="record")
        .with_columns(team=team)
        .sort("team", "player_id")
        .with_columns(slot=pl.int_range(pl.len()).over("team"))
        .filter(pl.col("slot") < _MAX_SLOTS)
    )
    charts = records.games.select(
        "file", "game_id", chart="record", record=pl.col("record").first().over("game_id")
    )
    shifts, foreign_shifts = _locate_shifts(records.shifts, charts, players, timeline)
    shifts = _remove_overlaps(_select_longest_charts(shifts, charts))

    teams, slots = players["team"].to_numpy(), players["slot"].to_numpy()
    shape = (len(SIDES) * timeline.games.height, int(slots.max(initial=0)) + 1)
    player_ids, is_goalie = np.zeros(shape, np.int64), np.zeros(shape, bool)
    player_ids[teams, slots], is_goalie[teams, slots] = players["player_id"], players["is_goalie"]
    chart_seconds = np.zeros(shape)
    starts, ends, indices = (shifts[name].to_numpy() for name in ("start", "end", "player_index"))
    chart_seconds[teams, slots] = np.bincount(indices, ends - starts, players.height)
    bits = (1 << np.arange(shape[1], dtype=np.uint64)).astype(np.min_scalar_type(2 ** shape[1] - 1))
    masks = np.zeros(len(SIDES) * timeline.cell_count, bits.dtype)
    np.add.at(masks, starts, bits[slots[indices]])
    np.subtract.at(masks, ends, bits[slots[indices]])
    row_teams = (2 * timeline.periods["game_index"].to_numpy() + np.arange(2)[:, None]).ravel()
    grid = ShiftGrid(
        timeline,
        players,
        masks.cumsum(dtype=bits.dtype),
        bits,
        row_teams,
        player_ids,
        is_goalie,
        chart_seconds,
        shifts.filter("is_repaired")["offset"].to_numpy() // timeline.width,
        shifts.filter("is_open")
        .select("start", slot=pl.lit(players["slot"]).gather("player_index"))
        .sort("start", "slot"),
    )

    def build_problems(affected: pl.DataFrame, kind: str, message: str) -> pl.DataFrame:
        counts = affected.group_by("chart").len().join(charts, on="chart")
        return build_game_problems(counts, kind, pl.format(message, "len"))

    return grid, pl.concat(
        [
            build_problems(
                foreign_shifts,
                "foreign_shifts",
                "shifts of players who are not in this game were dropped ({})",
            ),
            build_problems(
                shifts.filter("is_repaired"),
                "repaired_shifts",
                "shifts that overlapped, were repeated or had no end were repaired ({})",
            ),
        ]
    )


def _locate_shifts(
    shifts: pl.DataFrame, charts: pl.DataFrame, players: pl.DataFrame, timeline: Timeline
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the shifts with `start` and `end` positions, and those of players on no roster."""
    start, end = pl.col("start_seconds"), pl.col("end_seconds")
    has_end = (end >= start).fill_null(False)
    key = (pl.col("chart") * 2**32 + pl.col("player_id")).alias("key")
    indices = (
        players.with_row_index("player_index").join(charts, on="record").select(key, "player_index")
    )
    shifts = shifts.rename({"record": "chart"})
    shifts = shifts.with_columns(
        shifts.select(key).join(indices, on="key", how="left", maintain_order="left")[
            "player_index"
        ]
    )

    def get_player_column(name: str) -> pl.Expr:
        return pl.lit(players[name]).gather(pl.col("player_index"))

    row = pl.col("row")
    length = pl.lit(timeline.periods["length"]).gather(row)
    offset = (get_player_column("team") % 2 * timeline.periods.height + row) * timeline.width
    located = (
        shifts.filter(pl.col("period").is_between(1, get_player_column("period_count")))
        .with_columns(row=get_player_column("first_row") + pl.col("period") - 1)
        .with_columns(
            end_seconds=pl.when(has_end)
            .then(end)
            .otherwise(start + pl.col("duration_seconds").fill_null(0)),
            is_repaired=~has_end,
            offset=offset,
        )
        .select(
            "chart",
            "player_index",
            "offset",
            "is_repaired",
            is_open=pl.col("is_repaired") & (end == start) & start.is_between(0, length - 1),
            start=pl.col("offset") + start.clip(0),
            end=pl.col("offset") + end.clip(upper_bound=length),
        )
        .filter((pl.col("end") > pl.col("start")) | pl.col("is_open"))
    )
    return located, shifts.filter(pl.col("player_index").is_null())


def _select_longest_charts(shifts: pl.DataFrame, charts: pl.DataFrame) -> pl.DataFrame:
    """Keep, for each team and period, the chart with the most ice time."""
    charts = charts.filter(pl.col("chart").is_in(shifts["chart"].unique().implode()))
    if charts["record"].is_unique().all():
        return shifts
    longest = (
        shifts.group_by("offset", "chart")
        .agg(seconds=(pl.col("end") - pl.col("start")).sum())
        .join(charts, on="chart")
        .sort(-pl.col("seconds"), "file", "chart")
        .unique("offset", keep="first")
    )
    return shifts.join(longest, on=["offset", "chart"], how="semi", maintain_order="left")


def _remove_overlaps(shifts: pl.DataFrame) -> pl.DataFrame:
    """Start each shift no earlier than the end of the same player's earlier shifts."""
    # With this offset, one running maximum serves all players.
    offset = pl.col("player_index").cast(pl.Int64) * 2**32
    start, end = pl.col("start"), pl.col("end")
    order = np.argsort(select_array(shifts, offset + start), kind="stable")
    latest_end = (offset + end).cum_max().shift(fill_value=0) - offset
    return (
        shifts[order]
        .with_columns(latest_end=latest_end)
        .with_columns(
            pl.max_horizontal(start, "latest_end"),
            pl.max_horizontal(end, "latest_end"),
            pl.col("is_repaired") | (start < pl.col("latest_end")),
        )
    )
