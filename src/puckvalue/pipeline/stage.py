"""The three kinds of stage, and the inputs that a stage receives.

A stage is a pure function of its declared inputs. It runs again only when its `version` or the
content of an input changes; otherwise its stored outputs are kept.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.io.run_paths import format_state_directory
from puckvalue.schema.games import Games
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.storage import RunWriter
from puckvalue.storage.layout import GAME_TABLE_NAMES, MODEL_DIRECTORY, RULES_FILE

type Tables = Mapping[str, pl.DataFrame]

# Inputs that are not single tables. Any other input is the name of a table.
GAMES = "@games"
MODEL = "@model"
RULES = "@rules"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """What all stages declare.

    Attributes
    ----------
    name
        Unique, and stored in the manifest.
    description
        The progress message.
    packages
        The subpackages that compute the stage. A digest of their files is the stage's version, so
        that no stored output outlives the code or the default parameters that produced it.
    inputs
        Table names, `GAMES`, `MODEL` or `RULES`. If the run lacks one, the stage is skipped and
        its outputs are removed.
    optional_inputs
        Tables that the stage reads with `StageInputs.get_table`, such as `SCHEDULE_TABLE`.
    outputs
        The tables that `compute` may return.
    """

    name: str
    description: str
    packages: tuple[str, ...]
    inputs: tuple[str, ...]
    optional_inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RunStage(Stage):
    """Runs once, over all seasons. Adding any game reruns it, so it should read small tables."""

    compute: Callable[[StageInputs], Tables]


@dataclass(frozen=True, kw_only=True)
class SeasonStage(Stage):
    """Runs for each season, on that season's rows. Its outputs are partitioned by season."""

    compute: Callable[[StageInputs], Tables]


@dataclass(frozen=True, kw_only=True)
class SequentialStage[Prepared](Stage):
    """A `SeasonStage` that also maps the previous season's state, at first None, to the next.

    `prepare` does the work that needs no state, while earlier seasons are being computed.
    """

    prepare: Callable[[StageInputs], Prepared]
    compute: Callable[[Prepared, Tables | None], tuple[Tables, Tables]]


type AnyStage = RunStage | SeasonStage | SequentialStage[Any]


def read_state(writer: RunWriter, stage_name: str, season: int) -> Tables:
    directory = format_state_directory(stage_name)
    return {
        name.removeprefix(directory + "/"): writer.scan_season(name, season).collect()
        for name in writer.list_tables(directory, season)
    }


def digest_state(writer: RunWriter, stage_name: str, season: int) -> str:
    names = writer.list_tables(format_state_directory(stage_name), season)
    return " ".join(writer.digest_table(name, season) for name in names)


class StageInputs:
    """A stage's declared inputs, restricted to `season` unless that is None."""

    def __init__(self, writer: RunWriter, stage: Stage, season: int | None) -> None:
        self.season = season
        self._writer = writer
        self._stage = stage

    @cached_property
    def games(self) -> Games:
        self._require_declared(GAMES)
        return self._writer.read_games(self.season)

    @cached_property
    def games_without_lineups(self) -> Games:
        self._require_declared(GAMES)
        return self._writer.read_games(self.season, has_lineups=False)

    @cached_property
    def model(self) -> Model:
        self._require_declared(MODEL)
        return self._writer.load_model()

    @cached_property
    def rules(self) -> LeagueRules:
        self._require_declared(RULES)
        return self._writer.load_rules()

    def read_table(self, name: str) -> pl.DataFrame:
        self._require_declared(name)
        if self.season is None:
            return self._writer.table(name)
        return self._writer.scan_season(name, self.season).collect()

    def get_table(self, name: str) -> pl.DataFrame | None:
        """Read an optional input, or return None if the run lacks it."""
        return self.read_table(name) if self._writer.has_table(name) else None

    def are_available(self) -> bool:
        return all(
            name in (GAMES, MODEL, RULES) or self._writer.has_table(name)
            for name in self._stage.inputs
        )

    def list_digests(self) -> list[str]:
        return [*self._digest_input(name) for name in self._list_declared()]

    def _digest_input(self, name: str) -> list[str]:
        writer = self._writer
        if name in (MODEL, RULES):
            return [writer.digest_path(MODEL_DIRECTORY if name == MODEL else RULES_FILE)]
        if name == GAMES:
            return [writer.digest_table(table, self.season) for table in GAME_TABLE_NAMES]
        return [writer.digest_table(name, self.season)]

    def _list_declared(self) -> tuple[str, ...]:
        return self._stage.inputs + self._stage.optional_inputs

    def _require_declared(self, name: str) -> None:
        if name not in self._list_declared():
            raise LookupError(f"Stage {self._stage.name} reads {name}, which it does not declare.")
