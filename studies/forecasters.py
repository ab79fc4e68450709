"""The pooled forecaster against the thesis's suggestions: a Gaussian process and boosted trees.

python studies/forecasters.py THESIS_DIRECTORY

The alternatives are fitted to 2007-08. All models are evaluated on the skaters' windows of 2008-09.
The script requires the `lightgbm` package, which is not a dependency of puckvalue.
"""

import sys
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
from replicate import METRICS, read_thesis_games
from scipy.optimize import minimize

import puckvalue as pv
from puckvalue.forecasting.history import History, compute_history_sums, get_toi_seconds
from puckvalue.forecasting.panel import GAME_KEY, Panel, build_played_panel
from puckvalue.forecasting.pooled import PooledForecaster
from puckvalue.stats.arrays import FloatArray

TRAINING_SEASON = 2007


def predict_gaussian_process(panel: Panel, is_training: np.ndarray) -> FloatArray:
    """Predict by Kalman filter, for a constant level plus an AR(1) process plus white noise.

    The noise variance is inversely proportional to a fitted power of ice time, which downweights
    the per-hour metrics of short games.
    """
    mean, seconds = (
        PooledForecaster(panel).gather_field("mean"),
        get_toi_seconds(panel.table) / 1000,
    )
    deviations = np.nan_to_num(panel.values - mean) / panel.values[is_training].std()
    series_starts = np.flatnonzero(panel.mark_group_starts("player_id"))
    series_lengths = np.diff(series_starts, append=len(deviations))

    def run_kalman_filter(parameters: FloatArray) -> tuple[FloatArray, FloatArray]:
        level_variance, ar_variance, noise_variance, time_constant = np.exp(parameters[:4])
        transition = np.array([1, np.exp(-1 / time_constant)])
        states = np.zeros((len(series_starts), 2))
        covariances = np.tile(np.diag([level_variance, ar_variance]), (len(series_starts), 1, 1))
        forecasts, variances = np.empty((2, len(deviations)))
        for game_index in range(series_lengths.max()):
            active = np.flatnonzero(series_lengths > game_index)
            rows, cross_covariances = (
                series_starts[active] + game_index,
                covariances[active].sum(axis=2),
            )
            forecasts[rows] = states[active].sum(axis=1)
            variances[rows] = (
                cross_covariances.sum(axis=1) + noise_variance * seconds[rows] ** -parameters[4]
            )
            gains = cross_covariances / variances[rows, None]
            states[active] = transition * (
                states[active] + gains * (deviations - forecasts)[rows, None]
            )
            posterior = covariances[active] - gains[:, :, None] * cross_covariances[:, None, :]
            covariances[active] = posterior * np.outer(transition, transition) + np.diag(
                ar_variance * (1 - transition**2)
            )
        return forecasts, variances

    def compute_negative_log_likelihood(parameters: FloatArray) -> float:
        forecasts, variances = run_kalman_filter(parameters)
        return (np.log(variances) + (deviations - forecasts) ** 2 / variances)[is_training].mean()

    bounds = [(-9, 2)] * 3 + [(0, 6), (-2, 3)]
    optimum = minimize(
        compute_negative_log_likelihood,
        [-2, -3, -0.5, 2.5, 0],
        bounds=bounds,
        options={"maxiter": 25},
    )
    return mean + run_kalman_filter(optimum.x)[0] * panel.values[is_training].std()


def predict_boosted_trees(panel: Panel, is_training: np.ndarray) -> FloatArray:
    """Predict from lags and weighted means of value and ice time, game count and position."""
    seconds = get_toi_seconds(panel.table)
    history = History(*compute_history_sums(panel, seconds).T)
    with np.errstate(invalid="ignore"):
        averages = [
            history.value_sum / history.games,
            history.weighted_sum / history.seconds,
            history.form_weighted_sum / history.form_seconds,
            history.role_seconds / history.role_games,
        ]
    lags = [
        np.where(panel.games_before >= lag, np.roll(column, lag), np.nan)
        for column in (panel.values, seconds)
        for lag in range(1, 6)
    ]
    features = np.column_stack([*averages, *lags, history.games, panel.table["position"] == "D"])
    is_validation = is_training & (panel.table["player_id"] % 5 == 0).to_numpy()
    training, validation = (
        lightgbm.Dataset(features[rows], panel.values[rows])
        for rows in (is_training & ~is_validation, is_validation)
    )
    tree_parameters = {
        "learning_rate": 0.03,
        "num_leaves": 8,
        "min_data_in_leaf": 200,
        "verbose": -1,
    }
    early_stopping = lightgbm.early_stopping(50, verbose=False)
    trees = lightgbm.train(
        tree_parameters | {"num_threads": 1},
        training,
        1000,
        [validation],
        callbacks=[early_stopping],
    )
    return np.asarray(trees.predict(features))


def compute_rmse(games: pl.DataFrame, metric: str) -> pl.DataFrame:
    panel = build_played_panel(games, metric)
    is_training = (panel.table["season"] == TRAINING_SEASON).to_numpy()
    alternatives = panel.table.select(GAME_KEY).with_columns(
        gaussian_process=predict_gaussian_process(panel, is_training),
        boosted_trees=predict_boosted_trees(panel, is_training),
    )
    backtest = pv.backtest(games, metric, ["mean5", "running_mean", "position_mean", "pooled"])
    predictions = (
        backtest.filter(pl.col("season") > TRAINING_SEASON)
        .pivot("model", index=[*GAME_KEY, "actual"], values="forecast")
        .join(alternatives, on=GAME_KEY)
    )
    residuals = pl.exclude(*GAME_KEY, "actual") - pl.col("actual")
    return predictions.select((residuals**2).mean().sqrt()).unpivot(
        variable_name="model", value_name=metric
    )


def compute_horizon_coverage(games: pl.DataFrame, metric: str) -> dict[str, object]:
    """Return interval coverage for players who played at least 85% of the horizon's games."""
    is_training_season = pl.col("season") == TRAINING_SEASON
    is_before_cutoff = is_training_season | (pl.col("game_number") <= 30)
    coverage: dict[str, object] = {"metric": metric}
    for horizon, is_observed in (
        ("rest_of_season", is_before_cutoff),
        ("next_season", is_training_season),
    ):
        outcomes = (
            games.filter(~is_observed)
            .group_by("player_id")
            .agg(pl.col(metric).mean(), played_count=pl.len())
        )
        evaluated = (
            pv.forecast(games.filter(is_observed), metric)
            .filter(horizon=horizon)
            .join(outcomes, on="player_id")
        )
        regulars = evaluated.filter(pl.col("played_count") >= 0.85 * pl.col("games"))
        coverage[horizon] = regulars.select(pl.col(metric).is_between("low", "high").mean()).item()
    return coverage


def main(directory: Path) -> None:
    games = read_thesis_games(directory).filter(pl.col("position") != "G")
    table = pl.concat([compute_rmse(games, metric) for metric in METRICS], how="align")
    print(table.sort("direct").write_csv(float_precision=4))
    coverage = pl.DataFrame([compute_horizon_coverage(games, metric) for metric in METRICS])
    print(coverage.write_csv(float_precision=3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
