import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from puckvalue.exceptions import InputError, UsageError
from puckvalue.forecasting.arima.fit import fit_arima
from puckvalue.forecasting.backtest import backtest

# A simulated ARMA(1, 1). The expected values below are from R's forecast package, version 8.20.
# fmt: off
ARMA_SERIES = [
    0.28, 0.92, 1.53, 2.92, 2.71, 1.94, 1.42, 1.76, 1.81, 2.46, 2.89, 2.97, 2.8, 2.04,
    1.9, 1.27, 0.46, 0.1, 1.56, 0.83, 0.2, 1.46, 2.08, 3.92, 3.56, 2.74, 1.07, 1.21,
    2.82, 2.38, 3.17, 3.11, 0.74, 1.65, 3.27, 3.67, 4.28, 3.85, 2.6, 2.93,
]
# fmt: on
# Log likelihood, AICc, and the forecast and upper bound 1 and 3 games ahead; then coefficients.
R_RESULTS = {
    "1,0,0": ([-50.029, 106.725, 2.632, 2.315, 3.736, 3.707], [0.646, 2.088]),
    "0,0,2": ([-48.004, 105.151, 2.863, 2.117, 3.92, 3.542], [0.895, 0.134, 2.117]),
    "1,0,1": ([-47.686, 104.514, 2.872, 2.184, 3.922, 3.648], [0.309, 0.619, 2.111]),
    "2,0,1": ([-47.15, 106.065, 2.96, 2.327, 4.005, 3.799], [0.071, 0.243, 0.87, 2.099]),
    "0,1,1": ([-51.822, 107.978, 3.019, 3.019, 4.205, 5.31], [0.169]),
    "arima(1,1,0)+drift": ([-51.872, 110.43, 3.022, 3.163, 4.225, 5.371], [0.084, 0.07]),
    "1,2,1": ([-52.768, 112.241, 3.03, 3.175, 4.266, 5.544], [0.112, -1]),
}
ORDER_COLUMNS = ["p", "d", "q", "has_constant"]


@pytest.mark.parametrize("order", R_RESULTS)
def test_fit_arima_fixed_order_matches_r(build_series, order):
    next_game, _, third = fit_arima(build_series(ARMA_SERIES), order=order, horizon=3).rows(
        named=True
    )
    statistics = [third["loglik"], third["aicc"]]
    statistics += [row[name] for name in ("forecast", "high") for row in (next_game, third)]
    coefficients = third["ar"] + third["ma"] + [third["constant"]] * third["has_constant"]
    assert statistics == pytest.approx(R_RESULTS[order][0], abs=0.003)
    assert coefficients == pytest.approx(R_RESULTS[order][1], abs=0.003)


@pytest.mark.parametrize("options", [{}, {"criterion": "bic"}, {"search": "exhaustive"}])
def test_fit_arima_auto_order_matches_r(build_series, options):
    fits = fit_arima(build_series(ARMA_SERIES, np.cumsum(ARMA_SERIES)), **options)
    assert fits.select(ORDER_COLUMNS).rows() == [(0, 0, 1, True), (0, 1, 1, True)]
    assert fits["bic"].to_list() == pytest.approx([107.81, 102.43], abs=0.01)


def build_dense_covariance(fit, size):
    weights = np.zeros(3000)
    weights[: fit["q"] + 1] = [1, *fit["ma"]]
    for lag in range(1, len(weights)):
        weights[lag] += sum(
            ar * weights[lag - 1 - offset] for offset, ar in enumerate(fit["ar"][:lag])
        )
    by_lag = np.array([weights[: len(weights) - lag] @ weights[lag:] for lag in range(size)])
    return by_lag[np.abs(np.subtract.outer(range(size), range(size)))]


@pytest.mark.parametrize("order", [(3, 0, 0), (0, 0, 4), (2, 0, 2), (1, 0, 3), (4, 0, 1)])
def test_fit_arima_likelihood_and_interval_match_dense_covariance(build_series, order):
    fit = fit_arima(build_series(ARMA_SERIES), order=order).row(0, named=True)
    covariance, centered = build_dense_covariance(fit, 46), np.array(ARMA_SERIES) - fit["constant"]
    past, cross_covariance, future = (
        covariance[:40, :40],
        covariance[40:, :40],
        covariance[40:, 40:],
    )
    noise_variance = centered @ np.linalg.solve(past, centered) / 40
    loglik = -20 * np.log(2 * np.pi * np.e * noise_variance) - np.linalg.slogdet(past)[1] / 2
    assert fit["loglik"] == pytest.approx(loglik, abs=1e-6)

    options = {"window": 40, "horizon": 6, "average": True}
    average_row = backtest(
        build_series(ARMA_SERIES + [0.0] * 6), models=f"arima{order}", **options
    ).row(0, named=True)
    mean = fit["constant"] + (cross_covariance @ np.linalg.solve(past, centered)).mean()
    variance = (future - cross_covariance @ np.linalg.solve(past, cross_covariance.T)).mean() * fit[
        "noise_variance"
    ]
    assert [average_row["forecast"], average_row["high"]] == pytest.approx(
        [mean, mean + 1.2815516 * variance**0.5]
    )


@pytest.mark.parametrize("order", ["auto", (0, 0, 0), (1, 0, 1), (0, 1, 1)])
@pytest.mark.parametrize("level", [0.0, 0.1, -3e8])
def test_fit_arima_constant_series_forecasts_constant(build_series, order, level):
    fit = fit_arima(build_series([level] * 12), order=order).row(0, named=True)
    assert [fit["forecast"], fit["low"], fit["high"]] == pytest.approx([level] * 3)
    assert (fit["status"], fit["loglik"]) == ("constant", None)


def test_fit_arima_linear_series_is_extrapolated(build_series):
    fit = fit_arima(build_series(np.arange(20) * 0.1), horizon=2)
    assert fit["forecast"].to_list() == pytest.approx([2.0, 2.1])


@pytest.mark.parametrize("order", ["auto", (2, 0, 2), (2, 2, 0)])
def test_fit_arima_under_five_games_falls_back_to_mean(build_series, order):
    fits = fit_arima(
        build_series(*([1.0, 2.0, 6.0, 3.0][:size] for size in (1, 2, 3, 4))), order=order
    )
    assert fits["forecast"].to_list() == pytest.approx([1, 1.5, 3, 3])
    assert fits.select(*ORDER_COLUMNS, "status").unique().rows() == [
        (0, 0, 0, True, "fallback_mean")
    ]


@pytest.mark.parametrize("order", ["auto", (1, 0, 1), (0, 1, 1)])
@pytest.mark.parametrize("factor", [1e-8, 1e8])
def test_fit_arima_scaled_series_scales_forecast(build_series, order, factor):
    unscaled, scaled = fit_arima(
        build_series(ARMA_SERIES, np.array(ARMA_SERIES) * factor), order=order
    ).rows(named=True)
    for name in ("forecast", "low", "high"):
        assert scaled[name] / factor == pytest.approx(unscaled[name], rel=1e-5)


def test_fit_arima_missing_values_are_skipped(build_series):
    with_missing = [*ARMA_SERIES[:9], None, float("nan"), *ARMA_SERIES[9:]]
    assert_frame_equal(
        fit_arima(build_series(with_missing)),
        fit_arima(build_series(ARMA_SERIES)),
        check_exact=True,
    )


def test_fit_arima_other_series_do_not_change_fit(build_series):
    random = np.random.default_rng(3)
    other_series = [random.normal(size=size).cumsum() * 1e5 for size in range(1, 90, 4)]
    batch_fits = fit_arima(build_series(ARMA_SERIES, *other_series))
    assert_frame_equal(batch_fits.head(1), fit_arima(build_series(ARMA_SERIES)), check_exact=True)
    assert batch_fits["forecast"].is_finite().fill_null(False).all()


@pytest.mark.parametrize("order", ["auto", (1, 0, 0), (2, 0, 2), (0, 2, 2), (5, 1, 5)])
def test_fit_arima_degenerate_series_give_finite_forecasts(build_series, order):
    degenerate = [[1.0, -1.0] * 10, [0.0] * 19 + [1.0], [1.0] + [0.0] * 19, 2.0 ** np.arange(20)]
    fits = fit_arima(
        build_series(*degenerate, np.arange(20.0) ** 2, [1.0, 2.0, 3.0] * 7), order=order
    )
    assert (
        fits.select(pl.col("forecast").is_between("low", "high").fill_null(False)).to_series().all()
    )


def test_fit_arima_infinite_value_error_names_player_and_game(build_series):
    with pytest.raises(InputError, match="player 2, season 2018, game 3 has an infinite direct"):
        fit_arima(build_series(ARMA_SERIES, [1.0, 2.0, float("-inf")]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": (1, 0)}, "three non-negative integers"),
        ({"order": (-1, 0, 0)}, "three non-negative integers"),
        ({"order": (6, 0, 0)}, "at most 5"),
        ({"order": (0, 2, 0), "constant": True}, "constant requires d"),
        ({"criterion": "hqc"}, "criterion must be one of aic"),
        ({"horizon": 0}, "horizon must be"),
    ],
)
def test_fit_arima_invalid_argument_raises_usage_error(build_series, options, message):
    with pytest.raises(UsageError, match=message):
        fit_arima(build_series(ARMA_SERIES), **options)


def join_r_fits(thesis_games, r_fits, **options):
    """Join `r_fits` to `fit_arima` on the same games; its columns get the suffix `_actual`."""
    r_fits = r_fits.with_row_index("fit").with_columns(
        start=pl.coalesce(pl.col("^window_start$"), 1)
    )
    key = ["season", "player_id", "metric"]
    values = thesis_games.unpivot(
        r_fits["metric"].unique().to_list(),
        index=[*key[:2], "game_number"],
        variable_name="metric",
    ).with_columns(played_number=pl.col("game_number").rank("ordinal").over(key))
    games = (
        r_fits.join(values, on=key)
        .filter(pl.col("played_number").is_between("start", pl.col("start") + pl.col("n"), "left"))
        .select("season", "game_number", player_id="fit", direct="value")
    )
    fits = fit_arima(games, **options)
    return r_fits.join(fits, left_on="fit", right_on="player_id", suffix="_actual")


@pytest.mark.parametrize(
    ("name", "search", "min_fraction"),
    [
        ("r_auto_arima", "stepwise", 0.9),
        ("r_auto_windows", "stepwise", 0.99),
        ("r_auto_arima_exhaustive", "exhaustive", 0.9),
    ],
)
def test_fit_arima_real_series_select_same_order_as_r(
    thesis_games, real_data, name, search, min_fraction
):
    r_fits = pl.read_parquet(real_data / "thesis" / f"{name}.parquet")
    joined = join_r_fits(thesis_games, r_fits, search=search)
    matching = joined.filter(
        pl.col(column) == pl.col(f"{column}_actual") for column in ORDER_COLUMNS
    )
    print(f"{name}: R's order and constant for {matching.height} of {r_fits.height}")
    assert matching.height >= min_fraction * r_fits.height


def test_fit_arima_real_series_reach_r_log_likelihood(thesis_games, real_data):
    r_fits = pl.read_parquet(real_data / "thesis" / "r_fixed_order.parquet")
    differences = pl.concat(
        join_r_fits(thesis_games, order_fits, order=order).select(
            pl.col("loglik_actual") - pl.col("loglik")
        )
        for order, order_fits in r_fits.group_by("p", "d", "q")
    ).to_series()
    reached_count, exceeded_count = (differences >= -0.01).sum(), (differences > 0.01).sum()
    print(f"{reached_count} of {r_fits.height} reach R's likelihood; {exceeded_count} exceed it")
    assert reached_count >= 0.99 * r_fits.height
