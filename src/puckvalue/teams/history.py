"""`TeamHistory`: the teams' games so far, and the predictions and ratings that follow from them."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from puckvalue.teams.game_model import (
    STRENGTH_FEATURES,
    GameModel,
    GameModelFitter,
    build_matchups,
)
from puckvalue.teams.lineups import LINEUP_VALUE, TEAM_COMPONENTS, add_lineup_values
from puckvalue.teams.parameters import TeamParameters, load_team_parameters
from puckvalue.teams.team_games import RESIDUALS, add_residuals, compute_residuals, list_sides

# A date belongs to the next season from this month on, unless a game was played shortly before.
OFFSEASON_START_MONTH = 7
MAX_SEASON_BREAK = timedelta(days=30)


@dataclass(frozen=True)
class TeamHistory:
    """Every result of a method for a given day depends only on the games of earlier days."""

    # All seasons, in chronological order.
    team_games: pl.DataFrame
    parameters: TeamParameters = field(default_factory=load_team_parameters)

    @cached_property
    def residuals(self) -> pl.DataFrame:
        return compute_residuals(self.team_games, self.parameters)

    @cached_property
    def matchups(self) -> pl.DataFrame:
        return build_matchups(add_residuals(self.team_games, self.residuals, pl.col("day")))

    @property
    def next_day(self) -> int:
        """The day after the last game, in days since 1970."""
        return int(self.team_games["day"][-1]) + 1

    def find_season(self, value: date) -> int:
        """Return the season in progress on the date `value` or, in the off-season, the next one."""
        games = self.team_games.select("season", date=pl.col("day").cast(pl.Date))
        earlier = games.filter(pl.col("date") <= value)
        season, last_date = earlier.row(-1) if earlier.height else games.row(0)
        if abs(value - last_date) <= MAX_SEASON_BREAK:
            return int(season)
        opening_date = games.filter(season=season)["date"][0]
        year, opening_year = (
            day.year - (day.month < OFFSEASON_START_MONTH) for day in (value, opening_date)
        )
        return int(season + year - opening_year)

    def add_seasons(self, schedule: pl.DataFrame) -> pl.DataFrame:
        """Return `schedule` with the `season` of each game's date."""
        seasons = {game_date: self.find_season(game_date) for game_date in set(schedule["date"])}
        return schedule.with_columns(
            season=pl.col("date").replace_strict(seasons, return_dtype=pl.Int32)
        )

    def fit_model(self, day: int) -> GameModel[float]:
        return self._fitter.fit_model(day)

    def predict_season(self, season: int) -> pl.DataFrame:
        """Return the pre-game prediction of each game of `season`."""
        matchups = self.matchups.filter(season=season)
        return self._fitter.fit_row_models(matchups["day"]).predict(matchups).sort("game_id")

    def list_scheduled_sides(self, schedule: pl.DataFrame, day: int) -> pl.DataFrame:
        """Return the sides of `schedule`, with rest counted from it and the games before `day`."""
        played = self.team_games.filter(pl.col("day") == day - 1, side="home").select(
            "season", "game_id", "date", home_team="team", away_team="opponent"
        )
        games = pl.concat([schedule.select(played.columns), played], how="vertical_relaxed")
        return list_sides(games).head(2 * schedule.height)

    def build_future_matchups(
        self, sides: pl.DataFrame, lineups: pl.DataFrame, day: int
    ) -> pl.DataFrame:
        """Return the features of the games of `sides` with rated `lineups`, as of `day`."""
        sides = add_lineup_values(sides, lineups, self.parameters)
        return build_matchups(add_residuals(sides, self.residuals, pl.lit(day)))

    def tabulate_ratings(self, season: int) -> pl.DataFrame:
        """Return the season's `team_ratings`: a row for each team after each of its games."""
        rows = self._recent_lineups.filter(season=season)
        model = self._fitter.fit_row_models(rows["day"])
        return rows.with_columns(LINEUP_VALUE).select(
            pl.col("season", "game_id", "date", "team", "games_played"),
            model.sum_features(*STRENGTH_FEATURES).alias("rating"),
            pl.col(*TEAM_COMPONENTS) * model.coefficients["lineup"],
            model.sum_features(*RESIDUALS).alias("team_effect"),
        )

    def estimate_strengths(
        self, teams: list[str], season: int, day: int, lineup_values: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """Return each team's `strength_goals` and `strength_sd_goals` for the rest of `season`.

        `lineup_values` has `team` and `TEAM_COMPONENTS`, which replace those of recent line-ups.
        """
        parameters = self.parameters
        is_latest = (pl.col("day") < day) & (pl.col("next_game_day") >= day).fill_null(True)
        latest = pl.DataFrame({"team": teams}).join(
            self._recent_lineups.filter(is_latest), on="team", how="left", maintain_order="left"
        )
        if lineup_values is not None:
            latest = latest.update(lineup_values.select("team", *TEAM_COMPONENTS), on="team")
        is_current = pl.col("season").eq_missing(season)
        # A team with no game yet is taken to be as strong as the mean of those with one.
        rating = pl.when(pl.col("season").is_not_null()).then(
            self.fit_model(day).sum_features(*STRENGTH_FEATURES)
        )
        persistence = (
            pl.when(is_current)
            .then(parameters.season_persistence)
            .otherwise(parameters.offseason_persistence)
        )
        initial_sd = (
            pl.when(pl.col("first_season") < season)
            .then(parameters.preseason_sd_goals)
            .otherwise(parameters.unrated_sd_goals)
        )
        game_count = pl.when(is_current).then("games_played").otherwise(0)
        return latest.with_columns(LINEUP_VALUE).select(
            "team",
            strength_goals=persistence * (rating - rating.mean()).fill_null(0),
            strength_sd_goals=(initial_sd**-2 + game_count * parameters.precision_per_game) ** -0.5,
        )

    @cached_property
    def _fitter(self) -> GameModelFitter:
        return GameModelFitter(self.matchups, self.parameters)

    @cached_property
    def _recent_lineups(self) -> pl.DataFrame:
        """After each game, the team's residuals and the mean value of its season's line-ups."""
        components = pl.col(*TEAM_COMPONENTS).ewm_mean(
            half_life=self.parameters.lineup_half_life_games
        )
        table = self.team_games.drop_nulls("team").select(
            pl.col("season", "game_id", "date", "day", "team"),
            pl.int_range(1, pl.len() + 1, dtype=pl.Int32)
            .over("season", "team")
            .alias("games_played"),
            components.over("season", "team"),
            first_season=pl.min("season").over("team"),
            next_game_day=pl.col("day").shift(-1).over("team"),
        )
        return add_residuals(table, self.residuals, pl.col("day") + 1)
