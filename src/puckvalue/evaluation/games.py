"""Scores of the game predictions, and the line-up test of the player ratings.

The line-up test freezes every rating before the season, sums it over the players who dressed, and
adds only home ice and back-to-back games.
"""

import numpy as np
import polars as pl

from puckvalue.evaluation.walk_forward import WalkedSeason
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.stats.splines import fit_logistic_regression

_SCHEMA = frozendict(
    predictor=pl.String,
    season=pl.Int32,
    log_loss=pl.Float64,
    brier=pl.Float64,
    calibration_slope=pl.Float64,
    rating_slope=pl.Float64,
    count=pl.Int64,
)
# Keeps a regression on a few separable games finite, and is negligible on a season's.
_RIDGE_PENALTY = 1e-3
_PROBABILITY = pl.col("home_win_probability")


def predict_outcomes(walked: WalkedSeason) -> pl.DataFrame:
    """Return each predictor's `home_win_probability` for the finished regular-season games.

    `lineup` is the sum of the ratings from which it predicts, home less away.
    """
    frozen = walked.preseason_matchups
    earlier = frozen.filter(pl.col("season") < walked.data.season)["is_win"]
    home_win_rate = (earlier.sum() + 1) / (earlier.count() + 2)
    predictors = {"daily": (walked.daily_predictions, walked.history.matchups)}
    if walked.training_games is not None:
        home_ice = frozen.select("game_id", home_win_probability=home_win_rate)
        predictors |= {
            "preseason": (walked.predict_from_earlier_seasons(), frozen),
            "lineup_test": (walked.predict_from_earlier_seasons("lineup_test"), frozen),
            "home_ice": (home_ice, frozen.with_columns(lineup=pl.lit(None, pl.Float64))),
        }
    outcomes = pl.concat(
        matchups.filter(season=walked.data.season)
        .select("season", "game_id", "is_win", "goal_difference", "back_to_back", "lineup")
        .join(predictions.select("game_id", _PROBABILITY), on="game_id", maintain_order="left")
        .with_columns(predictor=pl.lit(name))
        for name, (predictions, matchups) in predictors.items()
    )
    return walked.select_regular_season(outcomes.drop_nulls("is_win"))


def score_games(outcomes: pl.DataFrame, odds: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return `game_scores`: a row for each predictor and season, and for all seasons (null)."""
    if odds is not None:
        priced = outcomes.filter(predictor="daily").join(
            odds, on="game_id", suffix="_of_odds", maintain_order="left"
        )
        benchmark = priced.with_columns(
            home_win_probability="home_win_probability_of_odds",
            lineup=pl.lit(None, pl.Float64),
            predictor=pl.lit("odds"),
        )
        priced = priced.with_columns(predictor=pl.lit("daily_on_games_with_odds"))
        outcomes = pl.concat(
            table.select(outcomes.columns) for table in (outcomes, priced, benchmark)
        )
    rows = [
        (predictor, season, *_score_predictions(games), games.height)
        for (predictor,), table in outcomes.group_by("predictor", maintain_order=True)
        for (season,), games in [((None,), table), *table.group_by("season", maintain_order=True)]
    ]
    return pl.DataFrame(rows, dict(_SCHEMA), orient="row")


def _score_predictions(games: pl.DataFrame) -> tuple[float, float, float | None, float | None]:
    """Return the log loss, the Brier score, and the slopes of wins and of goal difference."""
    probabilities = games["home_win_probability"].to_numpy()
    is_win, ones = games["is_win"].to_numpy().astype(np.float64), np.ones(games.height)
    errors = np.abs(is_win - probabilities)
    calibration_slope = rating_slope = None
    if games["predictor"][0] != "home_ice":
        design = np.column_stack([ones, np.log(probabilities / (1 - probabilities))])
        calibration_slope = fit_logistic_regression(design, is_win, _RIDGE_PENALTY * np.eye(2))[1]
    if games["lineup"].n_unique() > 1:
        design = np.column_stack([games.select("lineup", "back_to_back").to_numpy(), ones])
        with limit_blas_threads():
            rating_slope = np.linalg.lstsq(design, games["goal_difference"].to_numpy())[0][0]
    return -np.log1p(-errors).mean(), (errors**2).mean(), calibration_slope, rating_slope
