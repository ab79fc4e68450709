"""Projections: a player's rating, ice time and WAR in each of the coming seasons.

A player's state is the rating, the fraction of the team's games played, and the hours per game.
For each position, a first-order vector autoregression with an age term gives the next season's:

    next_state = [1, state, years before the peak, years after the peak] @ W

Applying it repeatedly gives the later seasons, conditional on the player staying in the league.
WAR per team game is linear in projected hours and projected goals above average. The regressions
are fitted on the consecutive seasons in the `ratings` table, shrunk toward shipped defaults.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl

from puckvalue.player_ratings.box_score import compute_age_features
from puckvalue.player_ratings.parameters import RatingParameters, load_default_parameters
from puckvalue.player_ratings.season_data import POSITION_INDEX
from puckvalue.player_ratings.season_ratings import ratings
from puckvalue.schema.constants import POSITIONS, SECONDS_PER_HOUR, Z_80
from puckvalue.schema.dates import select_games_before
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.schema.league_inference import infer_league_rules
from puckvalue.schema.league_rules import LeagueRules, get_planned_game_count
from puckvalue.schema.validation import require_columns, validate_range
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.stats.ridge import solve_ridge

MAX_SEASON_COUNT = 30
RATING_COLUMNS = (
    "season",
    "player_id",
    "name",
    "position",
    "team",
    "games_played",
    "team_games",
    "toi_seconds",
    "war",
    "rating",
    "expected_toi_seconds",
    "age",
)

_STATE = ("rating", "game_fraction", "game_hours")
# Bounds that keep an extrapolated state meaningful.
_STATE_MINIMUM = (-np.inf, 0.02, 0.05)
_STATE_MAXIMUM = (np.inf, 1.0, 1.0)

type FitRegression = Callable[[str, FloatArray, FloatArray], FloatArray]


@dataclass(frozen=True)
class ProjectionModel:
    """The weights of the `transition`, `war` and `error` regressions at each position."""

    parameters: RatingParameters
    weights: Mapping[str, FloatArray]

    @classmethod
    def fit(cls, rating_table: pl.DataFrame, parameters: RatingParameters) -> Self:
        """Fit on the consecutive seasons in `rating_table`, with the priors in `parameters`."""

        def fit_regression(name: str, design: FloatArray, targets: FloatArray) -> FloatArray:
            prior = parameters.projection[name]
            precision, mean = np.array(prior.precision), np.array(prior.mean)
            return solve_ridge(design.T @ design, design.T @ targets, precision, mean)

        return cls(parameters, fit_projection_weights(rating_table, fit_regression))

    def predict(self, players: pl.DataFrame, team_games: Mapping[int, int]) -> pl.DataFrame:
        """Project one season's rows of `ratings` to each later season, a key of `team_games`."""
        tables = []
        for index, position in enumerate(POSITIONS):
            group = _add_state(players).filter(index == POSITION_INDEX)
            transition, war_weights, error_weights = (
                self.weights[name] for name in _list_regression_names(position)
            )
            state, ages = group.select(_STATE).to_numpy(), group["age"].to_numpy()
            drift_variance = 0.0
            for season, game_count in team_games.items():
                state = _predict_state(state, ages, transition)
                war = _build_war_design(state) @ war_weights
                hours = state[:, 1] * state[:, 2]
                error = (_build_error_design(state, war) @ error_weights)[:, 0]
                lower, upper = (
                    np.sign(quantile)
                    * np.hypot(
                        quantile * error, Z_80 * hours * war_weights[1] * drift_variance**0.5
                    )
                    for quantile in self.parameters.projection_quantiles[index]
                )
                tables.append(
                    group.select(
                        "player_id",
                        pl.lit(season, pl.Int32).alias("season"),
                        "name",
                        "position",
                        "team",
                        # From the end of the last season to the middle of the projected one.
                        age=pl.Series(ages + 0.75, nan_to_null=True),
                        rating=state[:, 0],
                        games_played=state[:, 1] * game_count,
                        toi_seconds=hours * game_count * SECONDS_PER_HOUR,
                        war=war[:, 0] * game_count,
                        war_lower=(war[:, 0] + lower) * game_count,
                        war_upper=(war[:, 0] + upper) * game_count,
                    )
                )
                ages = ages + 1
                # The first season's error is fitted. Each later one adds a year's drift in rating.
                drift_variance *= transition[1, 0] ** 2
                drift_variance += self.parameters.rating_drifts[index] ** 2
        return pl.concat(tables).sort("player_id", "season")


def project_players(
    games: Games,
    actions: FrameLike,
    as_of: date | str | None = None,
    season_count: int = 8,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Project the latest season's players over the seasons after it.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.
    as_of : date or str, optional
        Use only the games before this date.
    season_count : int, default 8
        The number of seasons to project.
    rules : LeagueRules, optional
        Gives the length of each coming season. The default is `infer_league_rules(games)`.

    Returns
    -------
    polars.DataFrame
        One row per player and projected `season`, with `rating`, `games_played`, `toi_seconds`,
        and `war` with its 80% interval `war_lower` to `war_upper`. Each figure assumes that the
        player is still in the league in that season.

    Raises
    ------
    UsageError
        If `season_count` is not between 1 and 30, or `actions` does not value the games.
    """
    validate_range(1, MAX_SEASON_COUNT, season_count=season_count)
    games = select_games_before(games, as_of)
    table = ratings(games, actions, as_of)
    return project_ratings(table, None, season_count, rules or infer_league_rules(games))


def project_ratings(
    rating_table: FrameLike,
    season: int | None = None,
    season_count: int = 8,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Project the players of `season`, by default the latest, using no later row of the table.

    Without `rules`, each coming season is as long as the longest in the table.
    """
    validate_range(1, MAX_SEASON_COUNT, season_count=season_count)
    table = require_columns(rating_table, RATING_COLUMNS, "ratings")
    season = table.select(pl.max("season")).item() if season is None else season
    table = table.filter(pl.col("season") <= season)
    longest_season = table.select(pl.max("team_games")).item()
    team_games = {
        year: get_planned_game_count(rules, season, year) if rules else longest_season
        for year in range(season, season + season_count + 1)
    }
    players = _complete_season(table, season, team_games.pop(season))
    with limit_blas_threads():
        model = ProjectionModel.fit(table, load_default_parameters())
        return model.predict(players, team_games)


def fit_projection_weights(
    rating_table: pl.DataFrame, fit_regression: FitRegression
) -> dict[str, FloatArray]:
    """Fit each regression as `fit_regression(name, design, targets)`, and return the weights."""
    table = _add_state(rating_table)
    outcomes = table.select(
        "player_id",
        pl.col("season") - 1,
        next_rating="rating",
        next_game_fraction="game_fraction",
        next_game_hours=(
            pl.col("toi_seconds") / pl.col("games_played") / SECONDS_PER_HOUR
        ).fill_null(pl.col("game_hours")),
        next_war=pl.col("war") / pl.col("team_games"),
        next_team_games="team_games",
    )
    # A season that has barely begun is too noisy to be an outcome.
    season_pairs = table.join(outcomes, on=["player_id", "season"], maintain_order="left").filter(
        2 * pl.col("next_team_games") >= pl.col("team_games")
    )
    weights: dict[str, FloatArray] = {}
    for index, position in enumerate(POSITIONS):
        pairs = season_pairs.filter(index == POSITION_INDEX)
        state, ages = pairs.select(_STATE).to_numpy(), pairs["age"].to_numpy()
        next_state = pairs.select(f"next_{name}" for name in _STATE).to_numpy()
        next_war = pairs.select("next_war").to_numpy()
        transition_name, war_name, error_name = _list_regression_names(position)
        transition_design = _build_transition_design(state, ages)
        weights[transition_name] = fit_regression(transition_name, transition_design, next_state)
        state = _predict_state(state, ages, weights[transition_name])
        war_design = _build_war_design(state)
        weights[war_name] = fit_regression(war_name, war_design, next_war)
        war = war_design @ weights[war_name]
        error_design = _build_error_design(state, war)
        weights[error_name] = fit_regression(error_name, error_design, np.abs(next_war - war))
    return weights


def _list_regression_names(position: str) -> list[str]:
    return [f"{name}_{position}" for name in ("transition", "war", "error")]


def _complete_season(table: pl.DataFrame, season: int, game_count: int) -> pl.DataFrame:
    """Return the rows of `season`, with unplayed games filled in at last season's availability."""
    availability = _add_state(table).select("season", "player_id", "game_fraction")
    remaining_games = (game_count - pl.col("team_games")).clip(0) * pl.col(
        "game_fraction"
    ).is_not_null()
    return (
        table.filter(season=season)
        .join(
            availability.filter(season=season - 1).drop("season"),
            on="player_id",
            how="left",
            maintain_order="left",
        )
        .with_columns(
            games_played=pl.col("games_played")
            + remaining_games * pl.col("game_fraction").fill_null(0),
            team_games=pl.col("team_games") + remaining_games,
        )
    )


def _add_state(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        game_fraction=(pl.col("games_played") / pl.col("team_games")).clip(upper_bound=1),
        game_hours=pl.col("expected_toi_seconds") / SECONDS_PER_HOUR,
    )


def _predict_state(state: FloatArray, ages: FloatArray, transition: FloatArray) -> FloatArray:
    return (_build_transition_design(state, ages) @ transition).clip(_STATE_MINIMUM, _STATE_MAXIMUM)


def _build_transition_design(state: FloatArray, ages: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(state)), state, compute_age_features(ages)])


def _build_war_design(state: FloatArray) -> FloatArray:
    """Return hours and goals above average, both per team game."""
    hours = state[:, 1] * state[:, 2]
    return np.column_stack([hours, hours * state[:, 0]])


def _build_error_design(state: FloatArray, war: FloatArray) -> FloatArray:
    """Return the terms of the mean absolute error: sampling error grows as the root of hours."""
    return np.column_stack([np.sqrt(state[:, 1] * state[:, 2]), np.abs(war)])
