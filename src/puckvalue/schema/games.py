"""`Games`: the common tables that readers return and models consume."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.tables import SHIFTS

SIMULATED_SOURCE = "simulated"
SIMULATED_CAPTION = "Simulated data: these are not real players or games."
# The table format of figure 3.1 of the thesis, which records no assists.
THESIS_SOURCE = "thesis"
PWHL_SOURCE = "pwhl"

# About 800,000 events: amortises per-batch overhead and bounds the memory of intermediate tables.
GAMES_PER_BATCH = 2500


@dataclass(frozen=True, repr=False)
class Games:
    """Any number of games, as polars tables. `puckvalue.schema.tables` defines the columns.

    Attributes
    ----------
    games : polars.DataFrame
        One row per game, sorted by `game_id`.
    events : polars.DataFrame
        One row per event, sorted by `game_id` and `event_number`.
    players : polars.DataFrame
        One row per player.
    appearances : polars.DataFrame
        One row per game and player, sorted by `game_id`.
    problems : polars.DataFrame
        The input that was repaired or skipped.
    shifts : polars.DataFrame
        One row per shift, sorted by `game_id`, for the periods in which the shifts of both teams
        are complete. Empty by default.
    """

    games: pl.DataFrame
    events: pl.DataFrame
    players: pl.DataFrame
    appearances: pl.DataFrame
    problems: pl.DataFrame
    shifts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SHIFTS))

    def __len__(self) -> int:
        return self.games.height

    def __repr__(self) -> str:
        return (
            f"<Games: {len(self):,} {'simulated ' if self.is_simulated else ''}games, "
            f"{self.events.height:,} events, {self.players.height:,} players, "
            f"{self.problems.height:,} problems>"
        )

    @property
    def seasons(self) -> list[int]:
        """The start years of the seasons present, in ascending order."""
        return self.games["season"].unique().sort().to_list()

    @property
    def is_simulated(self) -> bool:
        """Whether any game comes from `simulate`."""
        return bool((self.games["source"] == SIMULATED_SOURCE).any())

    def filter(self, *conditions: pl.Expr, **equals: object) -> Games:
        """Select games by the columns of `games`.

        Parameters
        ----------
        *conditions : polars.Expr
            Predicates on `games`.
        **equals
            Required column values, as in `season=2018`. A date may be an ISO string.

        Returns
        -------
        Games
            The matching games, with their events, players, appearances, problems and shifts.

        Raises
        ------
        UsageError
            If a column does not exist, or a value has the wrong type.
        """
        try:
            equalities = [_is_equal(self.games[name], value) for name, value in equals.items()]
            games = self.games.filter(*conditions, *equalities)
        except pl.exceptions.PolarsError as error:
            cause = str(error).partition("\n")[0]
            columns = ", ".join(self.games.columns)
            raise UsageError(f"Cannot filter the games ({cause}). They have {columns}.") from error
        is_selected = pl.col("game_id").is_in(games["game_id"].implode())
        appearances = self.appearances.filter(is_selected)
        return Games(
            games=games,
            events=self.events.filter(is_selected),
            players=self.players.filter(
                pl.col("player_id").is_in(appearances["player_id"].implode())
            ),
            appearances=appearances,
            problems=self.problems.filter(is_selected),
            shifts=self.shifts.filter(is_selected),
        )

    def with_columns(self, *expressions: pl.Expr, **named: pl.Expr) -> Games:
        """Add columns to `events`, such as a custom model feature.

        Parameters
        ----------
        *expressions, **named : polars.Expr
            As for `polars.DataFrame.with_columns`.

        Returns
        -------
        Games
            A copy with the new columns.
        """
        return replace(self, events=self.events.with_columns(*expressions, **named))

    def iter_batches(self, size: int = GAMES_PER_BATCH) -> Iterator[Games]:
        """Iterate over consecutive batches of games, without copying rows.

        Parameters
        ----------
        size : int
            The maximum number of games in a batch.

        Returns
        -------
        Iterator[Games]
            The batches. `players` and `problems` are not filtered.
        """
        return map(self._select_games, self.games.iter_slices(size))

    def iter_seasons(self) -> Iterator[Games]:
        """Iterate over the seasons in ascending order.

        Returns
        -------
        Iterator[Games]
            The games of each season. `players` and `problems` are not filtered.
        """
        return map(self._select_games, self.games.sort("season", "game_id").partition_by("season"))

    def _select_games(self, games: pl.DataFrame) -> Games:
        return replace(
            self,
            games=games,
            events=select_game_rows(self.events, games),
            appearances=select_game_rows(self.appearances, games),
            shifts=select_game_rows(self.shifts, games),
        )

    @staticmethod
    def concat(parts: Sequence[Games]) -> Games:
        """Concatenate disjoint sets of games.

        Parameters
        ----------
        parts : sequence of Games
            Sets with no `game_id` in common.

        Returns
        -------
        Games
            All the games. Each player attribute is the last non-null value in `parts`.
        """

        def concat_table(name: str) -> pl.DataFrame:
            tables: list[pl.DataFrame] = [getattr(part, name) for part in parts]
            return sort_by_column(pl.concat(tables, how="diagonal_relaxed"), "game_id")

        return Games(
            games=concat_table("games"),
            events=concat_table("events"),
            players=merge_player_rows(pl.concat([part.players for part in parts])),
            appearances=concat_table("appearances"),
            problems=pl.concat([part.problems for part in parts]),
            shifts=concat_table("shifts"),
        )


def merge_player_rows(players: pl.DataFrame) -> pl.DataFrame:
    """Return one row per `player_id`, sorted, with the last non-null value of each column."""
    return players.group_by("player_id").agg(pl.all().drop_nulls().last()).sort("player_id")


def require_games(games: object) -> Games:
    if not isinstance(games, Games):
        raise UsageError(f"Expected the Games that read_games returns, not {type(games).__name__}.")
    return games


def _is_equal(column: pl.Series, value: object) -> pl.Expr:
    is_date_string = column.dtype == pl.Date and isinstance(value, str)
    return pl.col(column.name) == (pl.lit(value).str.to_date() if is_date_string else pl.lit(value))


def select_game_rows(table: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `table` in `games`, both sorted by `game_id`."""
    return select_sorted_rows(table, games["game_id"])


def select_sorted_rows(table: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """Return the rows whose column `keys.name` is in `keys`, both sorted. A range is not copied."""
    column = table[keys.name]
    start = column.search_sorted(keys[0], side="left")
    end = column.search_sorted(keys[-1], side="right")
    is_selected = column[start:end].is_in(keys.implode())
    return table[start:end] if is_selected.all() else table[start:end].filter(is_selected)


def sort_by_column(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Sort stably by the column `name`. A table that is already sorted is not copied."""
    return table if table[name].is_sorted() else table.sort(name, maintain_order=True)


def scan_game_rows(table: pl.LazyFrame, game_ids: pl.Series) -> pl.LazyFrame:
    """Filter to `game_ids`. The range predicate lets the Parquet reader skip row groups."""
    game_id = pl.col("game_id")
    is_in_range = game_id.is_between(pl.lit(game_ids.min()), pl.lit(game_ids.max()))
    return table.filter(is_in_range, game_id.is_in(game_ids.implode()))
