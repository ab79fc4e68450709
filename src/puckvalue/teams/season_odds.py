"""`SeasonSimulator`: the standings and the odds of a season, as of any date."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.dates import to_day_number
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.seasons import format_season
from puckvalue.teams.history import TeamHistory
from puckvalue.teams.parameters import DEFAULT_SIMULATION_COUNT
from puckvalue.teams.results import get_next_date, list_teams, require_teams, select_results
from puckvalue.teams.schedule import build_remaining_schedule
from puckvalue.teams.simulation import GameLink, simulate_season_odds
from puckvalue.teams.standings import tabulate_standings

_STANDINGS_COLUMNS = ("conference", "division", "games_played", "record")


@dataclass(frozen=True)
class SeasonSimulator:
    """Of the `results` on and after a method's `as_of`, only the dates and teams are used."""

    rules: LeagueRules
    results: pl.DataFrame
    history: TeamHistory

    def simulate_odds(
        self,
        season: int,
        as_of: date | None = None,
        schedule: pl.DataFrame | None = None,
        simulation_count: int = DEFAULT_SIMULATION_COUNT,
        seed: int = 0,
        strength_changes: Mapping[str, float] = frozendict(),
        lineup_values: pl.DataFrame | None = None,
    ) -> pl.DataFrame:
        """Return `season_odds`. `strength_changes` is in goals per game, by team."""
        if season < (first_season := self.history.team_games["season"][0]):
            raise UsageError(
                f"The data starts in {format_season(first_season)}, so there are no odds "
                f"for {format_season(season)}."
            )
        played = select_results(self.results, season, as_of)
        if played.height and played["is_playoff"].all():
            raise UsageError(
                f"The data has only playoff games of {format_season(season)}, so there are no "
                "standings or odds."
            )
        current_date = as_of or get_next_date(played)
        day = self.history.next_day if current_date is None else to_day_number(current_date)
        rules = self.rules.get_season(season, current_date)
        remaining = build_remaining_schedule(self.rules, self.results, season, as_of, schedule)
        teams = list_teams(rules, played, remaining)
        require_teams(strength_changes, teams)
        strengths = self.history.estimate_strengths(teams, season, day, lineup_values).with_columns(
            pl.col("strength_goals")
            + pl.Series([float(strength_changes.get(team, 0)) for team in teams])
        )
        model = self.history.fit_model(day)
        sides = self.history.list_scheduled_sides(
            remaining.with_columns(season=pl.lit(season, pl.Int32)), day
        )
        back_to_back = sides["is_back_to_back"].cast(pl.Float64)
        offsets = model.coefficients["home_ice"] + model.coefficients["back_to_back"] * (
            back_to_back.gather_every(2) - back_to_back.gather_every(2, offset=1)
        )
        link = GameLink(
            slope=model.link_slope,
            home_advantage_goals=model.coefficients["home_ice"],
            overtime_probability=model.even_overtime_probability,
            shootout_fraction=model.shootout_fraction,
        )
        remaining = remaining.with_columns(offset_goals=offsets)
        odds = simulate_season_odds(
            rules, played, remaining, strengths, link, simulation_count, seed
        )
        standings = tabulate_standings(rules, played, teams).select(
            pl.col("team", *_STANDINGS_COLUMNS), current_points="points"
        )
        return odds.join(
            standings.hstack(strengths.drop("team")), on="team", maintain_order="left"
        ).select(
            "season",
            pl.lit(current_date, pl.Date).alias("as_of"),
            pl.col(*standings.columns, *odds.drop("season", "team").columns),
            pl.col("strength_goals", "strength_sd_goals"),
        )

    def find_season(self, as_of: date | None, schedule: pl.DataFrame | None = None) -> int:
        """Return the season in progress on `as_of` or, in the off-season, the next one.

        Without `as_of`, the date is that of the next game of `schedule`, if any.
        """
        if as_of is None and schedule is not None:
            later = schedule.filter(pl.col("date").cast(pl.Int32) >= self.history.next_day)
            as_of = min(later["date"], default=None)
        if as_of is None:
            return int(self.history.team_games["season"][-1])
        season = self.history.find_season(as_of)
        # A season that is replayed can have games after the usual start of the off-season.
        later_seasons = self.results.filter(pl.col("date") >= as_of)["season"]
        return min([season, *later_seasons.unique()])

    def find_checkpoint(self, season: int, fraction: float) -> date | None:
        """Return the date of the game after `fraction` of the regular season, if it was played."""
        rules = self.rules.get_season(season)
        played = select_results(self.results, season).filter(~pl.col("is_playoff"))
        index = int(fraction * rules.games_per_team * len(list_teams(rules, played)) / 2)
        return played["date"][index] if index < played.height else None
