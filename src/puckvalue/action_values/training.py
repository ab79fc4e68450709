"""A model's training games, which need not all be in memory at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from puckvalue.schema.games import Games

# Half a season, so that a single season occupies two threads.
GAMES_PER_BATCH = 700


@dataclass(frozen=True)
class TrainingGames:
    """The `games` table, a query of all `events`, and a function that yields each season."""

    games: pl.DataFrame
    # For queries of a few columns. Each game's rows are consecutive.
    events: pl.LazyFrame
    iter_seasons: Callable[[], Iterator[Games]]

    @classmethod
    def from_games(cls, games: Games) -> Self:
        return cls(games.games, games.events.lazy(), games.iter_seasons)

    def iter_batches(self) -> Iterator[Games]:
        return (*season.iter_batches(GAMES_PER_BATCH) for season in self.iter_seasons())

    def count_batches(self) -> int:
        game_counts = self.games["season"].unique_counts()
        return int((game_counts / GAMES_PER_BATCH).ceil().sum())

    def list_event_types(self) -> pl.Series:
        return self.events.select(pl.col("event_type").unique()).collect().to_series()
