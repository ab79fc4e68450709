from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.exceptions import UsageError
from puckvalue.forecasting.backtest import backtest
from puckvalue.forecasting.study import THESIS_METRICS, forecast_study, select_common_orders

MODELS = ["pooled", "mean5", "running_mean", "position_mean", "arima(1,0,1)", "auto"]
KEY = ["season", "player_id", "game_number"]


def test_backtest_mean_models_use_earlier_played_games(build_series):
    table = build_series([1.0, 2.0, None, 3.0, 4.0, 10.0, 20.0, 30.0])
    forecasts = backtest(table, models=["mean5", "running_mean", "arima(0,0,0)"])
    assert forecasts["game_number"].to_list() == [7, 8] * 3
    assert forecasts["actual"].to_list() == [20, 30] * 3
    assert forecasts["forecast"].to_list() == pytest.approx([4, 7.8, 4, 40 / 6, 4, 7.8])


def test_backtest_window_and_horizon_select_expected_games(build_series):
    table = build_series([1.0, 3.0, 5.0, 7.0, 11.0])
    columns = ["horizon", "game_number", "forecast", "actual"]
    per_game = backtest(table, models="0,0,0", window=2, horizon=2).select(columns)
    assert per_game.rows() == [
        (1, 3, 2, 5),
        (1, 4, 4, 7),
        (1, 5, 6, 11),
        (2, 4, 2, 7),
        (2, 5, 4, 11),
    ]
    mean = backtest(table, models="mean2", window=2, horizon=2, average=True).select(columns)
    assert mean.rows() == [(2, 4, 2, 6), (2, 5, 4, 9)]


def test_backtest_min_games_zero_covers_all_games_and_default_gives_no_rows(build_series):
    table = build_series([1.0, 3.0, 5.0])
    forecasts = backtest(table, models=MODELS, min_games=0)
    assert forecasts.filter(game_number=1)["status"].to_list() == ["no_history"] * len(MODELS)
    assert forecasts.filter(game_number=2)["forecast"].to_list() == [1] * len(MODELS)
    assert_frame_equal(backtest(table, models=MODELS), forecasts.clear())


@pytest.mark.parametrize("options", [{}, {"horizon": 3}, {"horizon": 6, "average": True}])
@pytest.mark.parametrize(
    "is_future",
    [
        (pl.col("season") == 2019) | (pl.col("game_number") >= 20),
        (pl.col("season") == 2019) & (pl.col("game_number") >= 9),
        pl.col("date") >= date(2018, 11, 20),
    ],
)
@pytest.mark.slow
def test_backtest_changed_future_games_leave_earlier_forecasts_unchanged(
    stationary_games, is_future, options
):
    table = stationary_games.filter(pl.col("player_id") < 30)
    outliers = np.random.default_rng(1).normal(-50, 300, table.height)
    changed = table.with_columns(
        direct=pl.when(is_future).then(outliers).otherwise("direct"),
        toi_seconds=pl.when(is_future).then(7).otherwise("toi_seconds"),
    )
    before, after, truncated = (
        backtest(games, models=MODELS, **options).drop("actual")
        for games in (table, changed, table.filter(~is_future))
    )
    # The forecast of a player's first changed game precedes it, so it must be unchanged too.
    first_changed = table.filter(is_future).group_by("player_id").first()
    unaffected_keys = pl.concat([table.filter(~is_future).select(KEY), first_changed.select(KEY)])
    earlier = [
        forecasts.join(unaffected_keys, on=KEY, how="semi", maintain_order="left")
        for forecasts in (before, after)
    ]
    if "date" in is_future.meta.root_names():
        earlier = [
            forecasts.join(truncated, on=KEY, how="semi", maintain_order="left")
            for forecasts in earlier
        ]
    assert_frame_equal(*earlier, check_exact=True)
    assert_frame_equal(
        before.join(truncated, on=KEY, how="semi", maintain_order="left"),
        truncated,
        check_exact=True,
    )
    assert truncated.height > 1000
    assert not before.equals(after)


def test_backtest_pooled_is_near_oracle_with_calibrated_tails(stationary_games):
    forecasts = backtest(stationary_games, models="pooled").join(stationary_games, on=KEY)
    errors = forecasts.select(
        ((pl.col("forecast", "talent") - pl.col("actual")) ** 2).mean().sqrt()
    )
    assert errors["forecast"][0] < 1.02 * errors["talent"][0]
    assert (forecasts["actual"] < forecasts["low"]).mean() == pytest.approx(0.1, abs=0.015)
    assert (forecasts["actual"] > forecasts["high"]).mean() == pytest.approx(0.1, abs=0.015)


def test_backtest_pooled_first_game_uses_previous_season(stationary_games):
    first_games = backtest(stationary_games, models="pooled", min_games=0).filter(
        season=2019, game_number=1
    )
    forwards = first_games.join(stationary_games, on=KEY).filter(position="F")
    assert forwards.select(pl.corr("forecast", "talent")).item() > 0.85


def test_backtest_pooled_goalies_do_not_affect_skaters(stationary_games):
    goalies = stationary_games.filter(pl.col("player_id") < 9).with_columns(
        pl.col("player_id") + 500, pl.col("direct") * -40, position=pl.lit("G")
    )
    forecasts = backtest(pl.concat([stationary_games, goalies]), models="pooled")
    assert_frame_equal(
        forecasts.filter(pl.col("player_id") < 500), backtest(stationary_games, models="pooled")
    )
    assert forecasts.filter(pl.col("player_id") >= 500)["forecast"].max() < 0


def test_forecast_study_fallback_is_counted_but_not_scored(build_series):
    table = build_series([1.0, 4.0, 2.0, 8.0, 5.0, 7.0, 3.0])
    study = forecast_study(table, models=["arima(3,0,2)", "mean5"])
    assert study.backtest["status"].to_list() == ["fallback_mean"] * 2 + ["ok"] * 2
    fallback_errors, mean_errors = study.errors.select(
        "forecasts", "unscored", "me", "rmse", "mae"
    ).rows()
    assert fallback_errors == (0, 2, None, None, None)
    assert mean_errors == pytest.approx((2, 0, -0.4, ((9 + 2.2**2) / 2) ** 0.5, 2.6))


@pytest.mark.slow
def test_forecast_study_default_models_include_common_orders(stationary_games):
    study = forecast_study(stationary_games.filter(season=2018))
    modal_orders = study.orders.group_by("by", "group", maintain_order=True).first()
    assert modal_orders["group"].to_list() == ["all", "D", "F", "60"]
    assert modal_orders["order"].unique().to_list() == ["arima(0,0,0)"]
    assert study.orders.filter(by="position")["series"].sum() == 150
    common = select_common_orders(study.orders)
    assert common["share"].min() > 0.02
    assert study.errors["model"].to_list() == [*common["order"], "auto", "mean5", "pooled"]
    assert study.errors.sort("rmse")["model"][0] == "pooled"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["prophet"]}, "unknown model 'prophet'"),
        ({"models": []}, "at least one"),
        ({"window": 0}, "window must be"),
        ({"horizon": 10**6}, "at most 100"),
    ],
)
def test_backtest_invalid_argument_raises_usage_error(build_series, options, message):
    with pytest.raises(UsageError, match=message):
        backtest(build_series([1.0] * 9), **options)


def test_forecast_study_thesis_series_pooled_beats_mean5(thesis_games):
    def compute_errors(**options):
        study = forecast_study(thesis_games, THESIS_METRICS, ["mean5", "pooled"], **options)
        return study.errors.filter(players="skaters").partition_by("model")

    mean5, pooled = compute_errors()
    assert mean5["forecasts"].to_list() == [80_146] * 4
    assert mean5["rmse"].to_list() == pytest.approx([0.382, 2.703, 0.859, 3.872], abs=5e-4)
    assert (pooled["rmse"] <= (1 - 0.073) * mean5["rmse"]).all()
    assert pooled["coverage"].is_between(0.78, 0.82).all()
    mean5, pooled = compute_errors(horizon=20, average=True)
    assert (pooled["rmse"] <= 0.65 * mean5["rmse"]).all()


def test_backtest_real_direct_pooled_beats_mean_models(real_games, real_actions):
    by_game = pv.player_games(real_games, real_actions)
    forecasts = backtest(by_game, models=MODELS[:4]).filter(season=2019)
    errors = forecasts.group_by("model").agg(
        error=((pl.col("forecast") - pl.col("actual")) ** 2).mean()
    )
    assert errors.sort("error")["model"][0] == "pooled"
