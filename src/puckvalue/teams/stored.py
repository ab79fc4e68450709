"""The team models of a stored run."""

from collections.abc import Mapping
from datetime import date
from typing import Protocol

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.schedule import SCHEDULE_TABLE
from puckvalue.schema.seasons import format_season
from puckvalue.teams.parameters import DEFAULT_SIMULATION_COUNT
lazy from puckvalue.teams.history import TeamHistory
lazy from puckvalue.teams.schedule import select_scheduled_games
lazy from puckvalue.teams.season_odds import SeasonSimulator


class StoredRun(Protocol):
    """The part of `Run` that the team models read."""

    @property
    def rules(self) -> LeagueRules: ...

    def has_table(self, name: str) -> bool: ...

    def table(self, name: str) -> pl.DataFrame: ...


def load_history(run: StoredRun) -> TeamHistory:
    if not run.has_table("team_games"):
        raise UsageError("The run has no team ratings: update it with `puckvalue run`.")
    return TeamHistory(run.table("team_games"))


def simulate_run_odds(
    run: StoredRun,
    strength_changes: Mapping[str, float] = frozendict(),
    *,
    season: int | None = None,
    as_of: date | None = None,
    schedule: pl.DataFrame | None = None,
    simulation_count: int = DEFAULT_SIMULATION_COUNT,
    seed: int = 0,
) -> pl.DataFrame:
    """Return the run's `season_odds`, with `strength_changes` in goals per game added by team.

    `season` is by default that of `as_of`, or the run's last; a later one gives pre-season odds.
    Calls share their random draws, so the effect of a change has little sampling noise.
    """
    history = load_history(run)
    simulator = SeasonSimulator(run.rules, run.table("results"), history)
    date_season = simulator.find_season(as_of, schedule)
    season = date_season if season is None else season
    if as_of is not None and season < date_season:
        # A later date would add the next season's games to the strengths.
        raise UsageError(f"as_of={as_of} is after the season {format_season(season)}.")
    if schedule is None and run.has_table(SCHEDULE_TABLE):
        schedule = select_scheduled_games(run.table(SCHEDULE_TABLE), season)
    return simulator.simulate_odds(
        season, as_of, schedule, simulation_count, seed, strength_changes
    )
