"""The game model: from two line-ups to a game's expected score and outcome probabilities.

    expected_goal_difference = features @ coefficients
    home_win_probability     = expit(link_slope * expected_goal_difference)
    overtime_probability     = even_overtime_probability * 4 p (1 - p)

The features are home ice, and home less away in back-to-back games, line-up value and `RESIDUALS`.
The coefficients are fitted to goal differences, which are less noisy than wins, and only the link
to wins. Every estimate weights games by recency, and is shrunk toward a shipped prior.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.stats.ridge import solve_ridge
from puckvalue.teams.lineups import LINEUP_VALUE, TEAM_COMPONENTS
from puckvalue.teams.parameters import TeamParameters
from puckvalue.teams.team_games import RESIDUALS

STRENGTH_FEATURES = ("lineup", *RESIDUALS)
FEATURES = ("home_ice", "back_to_back", *STRENGTH_FEATURES)
REFIT_INTERVAL_DAYS = 7
# The weight of the prior in games, and the half-life of a game's weight. The league's scoring and
# overtime rates need far fewer games than the coefficients, and change faster.
COEFFICIENT_PRIOR_GAMES = 2500
COEFFICIENT_HALF_LIFE_DAYS = 1500
RATE_PRIOR_GAMES = 100
RATE_HALF_LIFE_DAYS = 250
LINK_NEWTON_STEP_COUNT = 3


def build_matchups(sides: pl.DataFrame) -> pl.DataFrame:
    """Return a row a game with the `FEATURES`, and the home side's other columns.

    In `sides`, which has `TEAM_COMPONENTS` and `RESIDUALS`, each away row follows its home row.
    """
    values = sides.select(
        *RESIDUALS,
        LINEUP_VALUE,
        back_to_back=pl.col("is_back_to_back").cast(pl.Float64),
        pace=pl.col("offense") - pl.col("defense") - pl.col("goaltending"),
    )
    home, away = values.gather_every(2), values.gather_every(2, offset=1)
    return (
        sides.gather_every(2)
        .drop("side", "is_back_to_back", *TEAM_COMPONENTS)
        .rename({"team": "home_team", "opponent": "away_team"})
        .with_columns(home - away)
        .with_columns(home["pace"] + away["pace"], home_ice=1.0)
    )


@dataclass(frozen=True)
class GameModel[Value: (float, pl.Expr)]:
    """A fitted game model or, with expressions as values, one for each row of a table."""

    coefficients: Mapping[str, Value]
    link_slope: Value
    total_goals: Value
    pace_slope: Value
    even_overtime_probability: Value
    shootout_fraction: Value

    @staticmethod
    def fit(
        matchups: pl.DataFrame, day: int, parameters: TeamParameters, name: str = "daily"
    ) -> GameModel[float]:
        """Fit the model `name` to the `matchups` with a result before the week of `day`."""
        return GameModelFitter(matchups, parameters, name).fit_model(day)

    def predict(self, matchups: pl.DataFrame) -> pl.DataFrame:
        """Return each game's outcome probabilities and expected goals, shootouts aside."""
        difference = self.sum_features(*self.coefficients)
        probability = 1 / (1 + (-self.link_slope * difference).exp())
        total = (self.total_goals + self.pace_slope * pl.col("pace")).clip(difference.abs())
        # The bound keeps both teams' probabilities of a regulation win non-negative.
        overtime_probability = pl.min_horizontal(self.even_overtime_probability, 0.5)
        return matchups.select(
            pl.col("season", "game_id", "date", "home_team", "away_team"),
            home_win_probability=probability,
            overtime_probability=overtime_probability * 4 * probability * (1 - probability),
            expected_goal_difference=difference,
            expected_home_goals=(total + difference) / 2,
            expected_away_goals=(total - difference) / 2,
        )

    def sum_features(self, *names: str) -> pl.Expr:
        """Return the goals that the features `names` contribute."""
        return pl.sum_horizontal(pl.col(name) * self.coefficients[name] for name in names)


class GameModelFitter:
    """Fits the model `name` for any day, from arrays of `matchups` that are extracted once."""

    def __init__(
        self, matchups: pl.DataFrame, parameters: TeamParameters, name: str = "daily"
    ) -> None:
        self._parameters, self._prior = parameters, parameters.priors[name]
        games = matchups.drop_nulls("is_win").sort("day", maintain_order=True)
        self._days = games["day"].to_numpy()
        self._design = games.select(*self._prior.coefficients).to_numpy()
        self._outcomes = (
            games.select(
                "goal_difference",
                "is_win",
                pl.col("total_goals") - parameters.pace_slope * pl.col("pace"),
                is_overtime=pl.col("ending") != "regulation",
                is_shootout=pl.col("ending") == "shootout",
            )
            .cast(pl.Float64)
            .to_numpy()
        )
        self._models_by_day: dict[int, GameModel[float]] = {}

    def fit_model(self, day: int) -> GameModel[float]:
        """Return the model of the games with a result before the week of `day`."""
        day -= day % REFIT_INTERVAL_DAYS
        if day not in self._models_by_day:
            self._models_by_day[day] = self._fit_earlier_games(day)
        return self._models_by_day[day]

    def fit_row_models(self, days: pl.Series) -> GameModel[pl.Expr]:
        """Return the model of each of `days`, for the table of which they are a column."""
        distinct_days, indices = np.unique(days.to_numpy(), return_inverse=True)
        models = [self.fit_model(day) for day in distinct_days.tolist()]

        def build_column(values: Iterable[float]) -> pl.Expr:
            return pl.lit(pl.Series(np.fromiter(values, np.float64)[indices]))

        coefficients = {
            name: build_column(model.coefficients[name] for model in models)
            for name in self._prior.coefficients
        }
        scalars = {
            field.name: build_column(getattr(model, field.name) for model in models)
            for field in fields(GameModel)
            if field.name != "coefficients"
        }
        return GameModel(coefficients, **scalars)

    def _fit_earlier_games(self, day: int) -> GameModel[float]:
        parameters, prior = self._parameters, self._prior
        game_count = np.searchsorted(self._days, day)
        ages, design = day - self._days[:game_count], self._design[:game_count]
        goal_differences, is_win, totals, is_overtime, is_shootout = self._outcomes[:game_count].T
        weights = np.exp2(-ages / COEFFICIENT_HALF_LIFE_DAYS)
        penalty = COEFFICIENT_PRIOR_GAMES * np.array(list(prior.mean_squares.values()))
        prior_mean = np.array(list(prior.coefficients.values()))
        with limit_blas_threads():
            weighted_design = design.T * weights
            moments = weighted_design @ goal_differences[:, None]
            coefficients = solve_ridge(
                weighted_design @ design, moments, penalty, prior_mean[:, None]
            )[:, 0]
            differences = design @ coefficients
        # A game between equal teams gives the information x^2 / 4 about the slope.
        link_precision = (penalty * prior_mean**2).sum() / 4
        link_slope = fit_link_slope(differences, is_win, weights, prior.link_slope, link_precision)
        rate_weights = np.exp2(-ages / RATE_HALF_LIFE_DAYS)

        def estimate_rate(
            counts: FloatArray, exposures: FloatArray | float, prior_rate: float
        ) -> float:
            total = (rate_weights * counts).sum() + RATE_PRIOR_GAMES * prior_rate
            return float(total / ((rate_weights * exposures).sum() + RATE_PRIOR_GAMES))

        evenness = 1 - np.tanh(link_slope * differences / 2) ** 2
        return GameModel(
            coefficients=frozendict(zip(prior.coefficients, coefficients.tolist(), strict=True)),
            link_slope=link_slope,
            total_goals=estimate_rate(totals, 1.0, parameters.total_goals),
            pace_slope=parameters.pace_slope,
            even_overtime_probability=estimate_rate(
                is_overtime, evenness, parameters.overtime_probability
            ),
            shootout_fraction=estimate_rate(is_shootout, is_overtime, parameters.shootout_fraction),
        )


def fit_link_slope(
    differences: FloatArray,
    is_win: FloatArray,
    weights: FloatArray | float = 1.0,
    prior_slope: float = 0.0,
    prior_precision: float = 0.0,
) -> float:
    """Return the posterior mode of a logistic regression through the origin, by Newton's method."""
    slope = prior_slope
    for _ in range(LINK_NEWTON_STEP_COUNT):
        probabilities = (1 + np.tanh(slope * differences / 2)) / 2
        gradient = (weights * differences * (probabilities - is_win)).sum()
        hessian = (weights * differences**2 * probabilities * (1 - probabilities)).sum()
        slope -= (gradient + prior_precision * (slope - prior_slope)) / (hessian + prior_precision)
    return float(slope)
