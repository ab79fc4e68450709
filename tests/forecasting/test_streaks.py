import numpy as np
import polars as pl
import pytest

from puckvalue.forecasting.streaks import slumps, streak_persistence


def test_slumps_shifted_final_games_give_slump_and_hot_verdicts(stationary_games):
    is_late = (pl.col("season") == 2019) & (pl.col("game_number") > 50)
    shift = pl.col("player_id").replace_strict({4: -2.0, 7: 2.0}, default=0.0) * is_late
    result = slumps(stationary_games.with_columns(pl.col("direct") + shift)).select(
        "player_id", "verdict"
    )
    assert (result.row(0), result.row(-1)) == ((4, "slump"), (7, "hot"))


def test_slumps_forecast_is_independent_of_tested_games(stationary_games):
    is_late = (pl.col("season") == 2019) & (pl.col("game_number") > 50)
    zeroed_games = stationary_games.with_columns(
        direct=pl.when(is_late).then(0.0).otherwise("direct")
    )
    baseline, result = (
        slumps(table).sort("player_id") for table in (stationary_games, zeroed_games)
    )
    assert result["forecast"].equals(baseline["forecast"])
    assert result["actual"].unique().to_list() == [0]


def test_slumps_stationary_players_have_uniform_percentiles(stationary_games):
    result = slumps(stationary_games)
    assert np.quantile(result["percentile"], [0.2, 0.5, 0.8]) == pytest.approx(
        [0.2, 0.5, 0.8], abs=0.1
    )
    assert (result["verdict"] == "noise").mean() > 0.9


def test_streak_tests_too_few_games_give_null_results(build_series):
    assert slumps(build_series([1.0, 2.0])).is_empty()
    assert slumps(build_series([1.0, 2.0]), games=2)["verdict"].to_list() == [None]
    assert streak_persistence(build_series([1.0, 2.0]))["p_value"].to_list() == [None]


def test_streak_persistence_independent_games_give_zero_carry_over(build_series):
    noise = np.random.default_rng(4).exponential(size=(3000, 15))
    result = streak_persistence(build_series(*noise)).row(0, named=True)
    assert result["carry_over"] == pytest.approx(0, abs=0.04)
    assert result["p_value"] > 0.05


def test_streak_persistence_ar1_series_recovers_coefficient(build_series):
    noise = np.random.default_rng(4).normal(size=(100, 80))
    for game in range(1, 80):
        noise[:, game] += 0.2 * noise[:, game - 1]
    result = streak_persistence(build_series(*noise), games=1).row(0, named=True)
    assert result["carry_over"] == pytest.approx(0.2, abs=0.03)
    assert result["p_value"] < 1e-6
