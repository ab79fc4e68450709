"""Table access that is common to a stored run and to a run being written."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path

import polars as pl
lazy import msgspec

from puckvalue.exceptions import StorageError
from puckvalue.schema.games import Games, sort_by_column
from puckvalue.storage.layout import (
    GAME_TABLE_NAMES,
    MODEL_DIRECTORY,
    RULES_FILE,
    TABLE_SUFFIX,
    format_table_path,
    parse_table_path,
    select_paths,
)
from puckvalue.storage.manifest import Settings
from puckvalue.storage.migrations import add_missing_game_columns, upgrade_table
lazy from puckvalue.action_values.base import Model
lazy from puckvalue.action_values.fitting import load_model
lazy from puckvalue.schema.league_inference import infer_league_rules
lazy from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules

SIMULATED_COLUMN = "is_simulated"


class RunReader(ABC):
    """Reads a run's tables, games, model and rules, and verifies each file first."""

    directory: Path
    settings: Settings
    is_simulated: bool

    @abstractmethod
    def _list_files(self) -> Collection[str]:
        """Return the relative paths of the run's files."""

    @abstractmethod
    def _verify_file(self, name: str) -> Path:
        """Return the location of a listed file, or raise `StorageError` if it is not intact."""

    @property
    def table_names(self) -> list[str]:
        """The names of the top-level tables, sorted."""
        names = {name.partition("/")[0] for name in self._list_files()}
        return sorted(parse_table_path(name)[0] for name in names if name.endswith(TABLE_SUFFIX))

    def has_table(self, name: str) -> bool:
        """Test whether the run has a table.

        Parameters
        ----------
        name : str
            The table's name, without the file suffix.

        Returns
        -------
        bool
        """
        return bool(self._list_table_files(name))

    def table(self, name: str) -> pl.DataFrame:
        """Read a table into memory.

        Parameters
        ----------
        name : str
            One of `table_names`.

        Returns
        -------
        polars.DataFrame

        Raises
        ------
        StorageError
            Under the same conditions as `scan`.
        """
        return self.scan(name).collect()

    def scan(self, name: str) -> pl.LazyFrame:
        """Verify a table's files against the manifest, and return a lazy query of them.

        Parameters
        ----------
        name : str
            One of `table_names`.

        Returns
        -------
        polars.LazyFrame

        Raises
        ------
        StorageError
            If there is no such table, or a file is missing, corrupt or replaced by a newer run.
        """
        if not (file_names := self._list_table_files(name)):
            raise StorageError(
                f"The run has no table {name!r}; it has {', '.join(self.table_names)}."
            )
        return self._scan_files(file_names)

    def list_seasons(self, name: str) -> list[int]:
        """Return the seasons for which the table `name` has a partition."""
        seasons = (parse_table_path(path)[1] for path in self._list_table_files(name))
        return sorted(season for season in seasons if season is not None)

    def scan_season(self, name: str, season: int) -> pl.LazyFrame:
        """Scan the partition for `season`, or else the rows of that season, or else every row."""
        if (file_name := format_table_path(name, season)) in self._list_files():
            return self._scan_files([file_name])
        table = self.scan(name)
        if self.list_seasons(name):
            return table.clear()
        return table.filter(season=season) if "season" in table.collect_schema() else table

    def read_games_without_lineups(self) -> Games:
        """Read the games without shifts and on-ice columns, which halves their size in memory.

        Returns
        -------
        Games
            Sufficient to fit or apply an action-value model.

        Raises
        ------
        StorageError
            Under the same conditions as `scan`.
        """
        return collect_games(drop_lineups(self._scan_game_tables()))

    def _list_table_files(self, name: str) -> list[str]:
        return select_paths(self._list_files(), format_table_path(name))

    def _scan_files(self, file_names: list[str]) -> pl.LazyFrame:
        paths = [self._verify_file(name).absolute() for name in file_names]
        table = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
        if self.is_simulated:
            table = table.drop(SIMULATED_COLUMN, strict=False)
        return upgrade_table(parse_table_path(file_names[0])[0], table)

    def _scan_game_tables(self) -> dict[str, pl.LazyFrame]:
        return add_missing_game_columns(
            {name: self.scan(name) for name in GAME_TABLE_NAMES if self.has_table(name)}
        )

    def _load_model(self) -> Model:
        file_names = select_paths(self._list_files(), MODEL_DIRECTORY)
        directories = [self._verify_file(name).parent for name in file_names]
        return load_model(directories[0] if directories else self.directory / MODEL_DIRECTORY)

    def _load_rules(self) -> LeagueRules:
        if RULES_FILE not in self._list_files():
            return self._infer_rules()
        values = msgspec.json.decode(self._verify_file(RULES_FILE).read_bytes())
        return LeagueRules.from_dict(values)

    def _infer_rules(self) -> LeagueRules:
        """Infer the rules from `games` and the event times. Without team codes, use the NHL's."""
        games = self.table("games")
        if games.drop_nulls(["home_team", "away_team"]).is_empty():
            return load_nhl_rules()
        events = self.scan("events").select("game_id", "period", "period_seconds").collect()
        empty = pl.DataFrame()
        return infer_league_rules(Games(games, events, empty, empty, empty))


def drop_lineups(tables: dict[str, pl.LazyFrame]) -> dict[str, pl.LazyFrame]:
    """Return the game tables without `shifts` and the on-ice columns."""
    events = tables["events"].drop("home_on_ice", "away_on_ice")
    return {name: table for name, table in tables.items() if name != "shifts"} | {"events": events}


def collect_games(tables: dict[str, pl.LazyFrame]) -> Games:
    """Collect `tables` in `game_id` order, which a league's own ids need not share with seasons."""

    def collect_table(name: str) -> pl.DataFrame:
        table = tables[name].collect()
        return table if name in ("players", "problems") else sort_by_column(table, "game_id")

    return Games(**{name: collect_table(name) for name in tables})
