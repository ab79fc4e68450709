"""Read access to a run's tables, whole or restricted to one season."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.report.labels import Labels, format_label_column
from puckvalue.schema.constants import ACTION_TYPES
from puckvalue.schema.expressions import EVENT_KEY
from puckvalue.schema.games import scan_game_rows
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.on_ice import compute_acting_strength
from puckvalue.schema.seasons import format_season
from puckvalue.schema.vocabulary import list_custom_types
from puckvalue.storage.reader import RunReader

# The columns of `events` that `SeasonTables.actions` keeps.
_EVENT_COLUMNS = (
    "period",
    "period_seconds",
    "zone",
    "x_feet",
    "y_feet",
    "goal_diff",
    "penalty_minutes",
    "first_assist_id",
    "second_assist_id",
)


@dataclass(frozen=True)
class RunTables:
    """The tables of a stored run, or of one that is being written."""

    reader: RunReader
    # Used only for the standings and the cap space, which a format 1 run does not have.
    rules: LeagueRules | None
    # The tables that were read or tested for. A copy starts with none.
    accessed_names: set[str] = field(default_factory=set, init=False)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.reader.settings["method"], self.reader.settings["reward"])

    @property
    def is_simulated(self) -> bool:
        return self.reader.is_simulated

    @cached_property
    def season_keys(self) -> list[tuple[int, bool]]:
        """The distinct `(season, is_playoff)` pairs in ascending order."""
        keys = self.read_table("games", columns=("season", "is_playoff"))
        return keys.unique().sort(pl.all()).rows()

    def has_table(self, name: str) -> bool:
        self.accessed_names.add(name)
        return self.reader.has_table(name)

    def scan_table(self, name: str, year: int | None = None) -> pl.LazyFrame:
        """Scan the table `name`. Given `year`, the files of other years are not opened."""
        self.accessed_names.add(name)
        return self.reader.scan(name) if year is None else self.reader.scan_season(name, year)

    def read_table(
        self,
        name: str,
        *predicates: pl.Expr,
        year: int | None = None,
        columns: Sequence[str] = ("*",),
        **constraints: object,
    ) -> pl.DataFrame:
        """Return the filtered table `name`, or an empty frame if the run does not have it.

        A null player name is replaced by "Player <player_id>".
        """
        if not self.has_table(name):
            return pl.DataFrame()
        query = self.scan_table(name, year).filter(True, *predicates, **constraints)
        rows = query.select(columns).collect(engine="in-memory")
        if "name" in rows and "player_id" in rows and rows["name"].has_nulls():
            return rows.with_columns(pl.col("name").fill_null(pl.format("Player {}", "player_id")))
        return rows

    @property
    def headline_metric(self) -> str:
        """The metric by which players are ranked. A format 1 run has no `war` table."""
        if self.labels.method == "published":
            return "direct"
        return "war" if self.has_table("war") else "rating"

    def list_seasons(self) -> list[SeasonTables]:
        """Return the regular seasons and playoffs in ascending order."""
        return [SeasonTables(self, *key) for key in self.season_keys]

    def select_season(self, year: int | None = None, playoffs: bool | None = None) -> SeasonTables:
        """Return the latest matching season, preferring regular seasons. None matches any value."""
        seasons = self.list_seasons()
        matches = [
            season
            for season in seasons
            if year in (None, season.year) and playoffs in (None, season.is_playoff)
        ]
        if not matches:
            raise UsageError(
                f"The run has no games for season={year}, playoffs={playoffs}. "
                f"Available seasons: {', '.join(season.label for season in seasons)}."
            )
        return max(matches, key=lambda season: (not season.is_playoff, season.year))


@dataclass(frozen=True)
class SeasonTables:
    """The rows of `run` for the regular season or the playoffs with start year `year`."""

    run: RunTables
    year: int
    is_playoff: bool

    @property
    def key(self) -> str:
        """The season's identifier in file names and URLs."""
        return f"{self.year}{'-playoffs' * self.is_playoff}"

    @property
    def label(self) -> str:
        return format_season(self.year) + " playoffs" * self.is_playoff

    @cached_property
    def games(self) -> pl.DataFrame:
        return self.read_table("games")

    @cached_property
    def player_games(self) -> pl.DataFrame:
        return self.read_table("player_games")

    @cached_property
    def has_annual_tables(self) -> bool:
        return not self.is_playoff or (self.year, False) not in self.run.season_keys

    @cached_property
    def has_salaries(self) -> bool:
        return not self.read_annual_table("verdicts", "player_id").is_empty()

    @cached_property
    def actions(self) -> pl.DataFrame:
        """The actions outside shootouts, with `_EVENT_COLUMNS`, `strength` and `action`."""
        events = self.scan_game_table("events").select(
            EVENT_KEY, *_EVENT_COLUMNS, compute_acting_strength()
        )
        values = self.scan_game_table("actions").filter(~pl.col("is_shootout"))
        actions = join_event_rows(values.with_columns(EVENT_KEY), events)
        action_types = (*ACTION_TYPES, *list_custom_types(actions["event_type"]))
        return actions.with_columns(action=format_label_column("event_type", action_types))

    @cached_property
    def credits(self) -> pl.DataFrame:
        return self.read_game_table("credits", pl.col("player_id").is_not_null())

    def read_table(self, name: str, *columns: str, lookback_years: int = 0) -> pl.DataFrame:
        """Read a table that has `is_playoff`, for this season and `lookback_years` earlier ones."""
        return pl.concat(
            self.run.read_table(name, year=year, columns=columns or ("*",), is_playoff=is_playoff)
            for year, is_playoff in self.run.season_keys
            if 0 <= self.year - year <= lookback_years and is_playoff == self.is_playoff
        )

    def read_annual_table(self, name: str, *columns: str) -> pl.DataFrame:
        """Read a table that has no `is_playoff`, such as ratings, lines or verdicts.

        Its rows belong to the regular season, or to the playoffs if the year has nothing else.
        """
        return self.run.read_table(
            name, pl.lit(self.has_annual_tables), year=self.year, columns=columns or ("*",)
        )

    def scan_game_table(self, name: str) -> pl.LazyFrame:
        """Select the rows of this season's games, from a table that the run must have."""
        return scan_game_rows(self.run.scan_table(name, self.year), self.games["game_id"])

    def read_game_table(self, name: str, *predicates: pl.Expr) -> pl.DataFrame:
        """Read the rows of this season's games, or an empty frame if the run lacks the table."""
        if not self.run.has_table(name):
            return pl.DataFrame()
        return self.scan_game_table(name).filter(True, *predicates).collect(engine="in-memory")


def join_event_rows(left: pl.LazyFrame, right: pl.LazyFrame) -> pl.DataFrame:
    """Left-join on `EVENT_KEY`. Both are in event order, so a merge replaces the hash table."""
    left, right = left.set_sorted("key"), right.set_sorted("key")
    return left.join(right, on="key", how="left", maintain_order="left").collect().rechunk()


def select_optional(table: pl.DataFrame, *names: str) -> list[pl.Expr]:
    """Select the columns `names`, with nulls for those that the run's format or method lacks."""
    return [
        pl.col(name) if name in table else pl.lit(None, pl.Float64).alias(name) for name in names
    ]
