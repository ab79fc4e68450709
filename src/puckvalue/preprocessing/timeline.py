"""An array index for every second of a batch of games, shared by events, shifts and penalties.

Each period is a row of `width` cells, and cell `s` of a row is the interval from `s` to `s + 1`
seconds. A shot at 5:00 is in cell 299, so it belongs to the outgoing lineup; the faceoff at 5:00,
and every later event in that second, is in cell 300. The last cell of a row is never in play.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.schema.constants import PERIOD_SECONDS
from puckvalue.schema.expressions import IS_FACEOFF
from puckvalue.stats.arrays import BooleanArray, IntegerArray


@dataclass(frozen=True)
class Timeline:
    # One row per game, in the order of the events: `record`, `game_index`, `first_row` (in
    # `periods`) and `period_count`.
    games: pl.DataFrame
    # One row per period up to each game's last: `record`, `game_index`, `period` and `length` in
    # seconds, which is 0 for a shootout.
    periods: pl.DataFrame
    width: int
    # The non-decreasing cell of each event.
    event_cells: IntegerArray

    @property
    def cell_count(self) -> int:
        return self.periods.height * self.width

    def compute_play_mask(self) -> BooleanArray:
        """Return whether each cell is within its period, with shape (periods, width)."""
        lengths = self.periods["length"].to_numpy().astype(np.int16)
        return np.arange(self.width, dtype=np.int16) < lengths[:, None]


def build_timeline(events: pl.DataFrame) -> Timeline:
    """Index `events`, which is in chronological order within contiguous records."""
    clock = pl.col("period_seconds")
    times = events.select(
        "record",
        "period",
        "is_shootout",
        clock.ceil().cast(pl.Int32),
        game_index=pl.col("record").rle_id().cast(pl.Int64),
        second=pl.when(IS_FACEOFF).then(clock.floor()).otherwise(clock.ceil() - 1).cast(pl.Int32),
    )
    observed = times.group_by("game_index", "period", maintain_order=True).agg(
        pl.col("record").first(), clock.max(), pl.col("is_shootout").all()
    )
    period_count = pl.col("period_count")
    games = (
        observed.group_by("game_index", "record", maintain_order=True)
        .agg(period_count=pl.col("period").max().cast(pl.Int64))
        .with_columns(first_row=period_count.cum_sum() - period_count)
    )
    is_shootout = pl.col("is_shootout").fill_null(False)
    is_last = pl.col("period") == pl.col("period").filter(~is_shootout).max().over("game_index")
    length = pl.when(is_shootout).then(0).when(is_last).then(clock.fill_null(0))
    periods = (
        games.select("record", "game_index", period=pl.int_ranges(1, period_count + 1))
        .explode("period")
        .cast({"period": pl.Int32})
        .join(observed.drop("record"), ["game_index", "period"], "left", maintain_order="left")
        .select(
            "record",
            "game_index",
            "period",
            length=length.otherwise(pl.max_horizontal(clock, PERIOD_SECONDS)),
        )
    )
    lengths = periods["length"].to_numpy()
    width = int(lengths.max(initial=0)) + 1
    rows = games["first_row"].to_numpy()[times["game_index"]] + times["period"].to_numpy() - 1
    seconds = np.minimum(times["second"].to_numpy(), lengths[rows] - 1).clip(0)
    return Timeline(games, periods, width, np.maximum.accumulate(rows * width + seconds))
