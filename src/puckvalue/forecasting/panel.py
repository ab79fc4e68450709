"""Validation of a per-game table, and its layout as a panel of contiguous, ordered series."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.identity.names import normalize_position
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.validation import require_columns, validate_minimum
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray

# The inclusive range (first, last) of games after the forecast origin; 1 is the next game.
type Span = tuple[int, int]

SERIES_KEY = ["season", "player_id"]
GAME_KEY = [*SERIES_KEY, "game_number"]
SORT_KEY = ["player_id", "season", "game_number"]
_OPTIONAL_COLUMNS = ["name", "position", "birth_date", "team", "game_id", "date", "toi_seconds"]
# Sums of squares of larger values can overflow.
MAX_ABSOLUTE_VALUE = 1e100
MAX_HORIZON = 100


@dataclass(frozen=True)
class Panel:
    """`table` is sorted by `SORT_KEY` and holds the metric as `value`.

    A series is one player's season.
    """

    table: pl.DataFrame

    @cached_property
    def values(self) -> FloatArray:
        return self.table["value"].to_numpy()

    @cached_property
    def starts(self) -> IntegerArray:
        """The index of each series' first row."""
        return np.flatnonzero(self.mark_group_starts(*SERIES_KEY))

    @cached_property
    def lengths(self) -> IntegerArray:
        return np.diff(self.starts, append=self.table.height)

    @cached_property
    def games_before(self) -> IntegerArray:
        """For each row, the number of earlier rows in its series."""
        return np.arange(self.table.height) - np.repeat(self.starts, self.lengths)

    @cached_property
    def games_remaining(self) -> IntegerArray:
        """For each row, the number of rows to the end of its series, including itself."""
        return np.repeat(self.lengths, self.lengths) - self.games_before

    def mark_group_starts(self, *columns: str) -> BooleanArray:
        """Mark each row that differs from the previous row in any of `columns`."""
        is_changed = (pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)
        return self.table.select(pl.any_horizontal(is_changed)).to_series().to_numpy()

    def compute_future_means(self, first: int, last: int) -> FloatArray:
        """Average games `first` to `last`, where 1 is the row itself; NaN past the series' end."""
        rows = np.flatnonzero(self.games_remaining >= last)
        means = np.full(self.table.height, np.nan)
        total = sum(self.values[rows + offset] for offset in range(first - 1, last))
        means[rows] = total / (last - first + 1)
        return means


def build_played_panel(by_game: FrameLike, metric: str, playoffs: bool = False) -> Panel:
    """Return the panel of games in which `metric` is not null. Nulls are never read as zero."""
    return Panel(normalize_player_games(by_game, metric, playoffs).drop_nulls("value"))


def normalize_player_games(by_game: FrameLike, metric: str, playoffs: bool = False) -> pl.DataFrame:
    """Return validated regular-season or playoff rows in `SORT_KEY` order, `metric` as `value`."""
    table = require_columns(by_game, GAME_KEY, "player_games", InputError)
    _validate_columns(table, metric)
    is_playoff = pl.col("is_playoff").cast(pl.Boolean) if "is_playoff" in table else pl.lit(False)
    table = table.select(
        *GAME_KEY,
        *(name for name in _OPTIONAL_COLUMNS if name in table),
        value=pl.col(metric).cast(pl.Float64).fill_nan(None),
        is_playoff=is_playoff.fill_null(False),
    ).filter(is_playoff=playoffs)
    if table.is_empty():
        raise UsageError(f"the table has no {'playoff' if playoffs else 'regular-season'} games")
    table = _parse_positions_and_dates(table).sort(SORT_KEY)
    _validate_rows(table, metric)
    return table


def validate_horizon(horizon: int, name: str = "horizon") -> None:
    validate_minimum(1, **{name: horizon})
    if horizon > MAX_HORIZON:
        raise UsageError(f"{name} must be at most {MAX_HORIZON}; got {horizon}.")


def _validate_columns(table: pl.DataFrame, metric: str) -> None:
    if metric not in table:
        metrics = table.select(pl.selectors.numeric()).drop(*GAME_KEY, "game_id", strict=False)
        raise UsageError(f"unknown metric '{metric}'; choose from {', '.join(metrics.columns)}")
    for name in ("season", "game_number", "toi_seconds", "is_playoff", metric):
        dtype = table.schema.get(name, pl.Null())
        if not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Null)):
            raise InputError(f"column '{name}' has dtype {dtype}; cast it to a numeric dtype")


def _parse_positions_and_dates(table: pl.DataFrame) -> pl.DataFrame:
    position = pl.lit(None, pl.String)
    if "position" in table:
        labels = table["position"].cast(pl.String).unique()
        normalized = pl.select(normalize_position(pl.lit(labels))).to_series()
        position = pl.col("position").cast(pl.String).replace_strict(labels, normalized)
    dates = (
        pl.col(name).str.head(10).str.to_date("%Y-%m-%d", strict=False)
        if table[name].dtype == pl.String
        else pl.col(name).cast(pl.Date, strict=False)
        for name in ("date", "birth_date")
        if name in table
    )
    return table.with_columns(*dates, position=position)


def _validate_rows(table: pl.DataFrame, metric: str) -> None:
    is_numbered = pl.col("season", "game_number").cast(pl.Float64).is_finite().fill_null(False)
    has_key = pl.col("player_id").is_not_null() & pl.all_horizontal(is_numbered)
    is_duplicate = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in GAME_KEY)
    is_infinite = pl.col("value").abs() > MAX_ABSOLUTE_VALUE
    for is_invalid, message in (
        (~has_key, "has a null or non-finite key; correct or drop the row"),
        (is_duplicate, "appears twice; keep one row for each game"),
        (is_infinite, f"has an infinite {metric}; correct it or set it to null"),
    ):
        for season, player_id, game_number in table.filter(is_invalid)[:1, GAME_KEY].rows():
            raise InputError(f"player {player_id}, season {season}, game {game_number} {message}")
    if not table["value"].count():
        raise UsageError(f"'{metric}' has no value in any game; choose another metric")
