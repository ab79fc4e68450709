import math

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.evaluation.models import split_train_test


def get_score(tables, model, measure):
    return tables["model_scores"].filter(model=model, measure=measure)["value"].item()


def get_correlation(table, measure, group="skaters"):
    return table.filter(measure=measure, group=group)["correlation"].item()


@pytest.mark.slow
def test_evaluate_simulated_league_gives_the_smoothed_model_the_lowest_loss(league):
    odds = league.games.games.tail(50).select("game_id", home_win_probability=0.5)
    tables = pv.evaluate(league.games, odds=odds)
    games = tables["game_scores"].filter(pl.col("season").is_null())
    game_losses = dict(games.select("predictor", "log_loss").iter_rows())
    assert game_losses["odds"] == pytest.approx(math.log(2))
    assert game_losses["daily"] < game_losses["home_ice"]
    assert tables["season_scores"]["count"].to_list() == [8, 8]
    assert tables["playoff_calibration"]["count"].sum() == 3 * 8
    losses = [
        get_score(tables, name, "log_loss") for name in ("smoothed", "context_only", "published")
    ]
    assert losses == sorted(losses)
    assert get_score(tables, "smoothed", "auc") > 0.7
    bins = tables["calibration"].filter(pl.col("count") > 2000, question="shot")
    assert (bins["predicted"] - bins["observed"]).abs().max() < 0.02
    assert get_correlation(tables["repeatability"], "points") > 0.5


def test_split_train_test_one_season_holds_out_the_last_third(league):
    train, test = split_train_test(league.games.filter(season=2030))
    assert train.games["date"].max() <= test.games["date"].min()
    assert len(train) == pytest.approx(2 * len(test), abs=2)


def test_evaluate_too_few_games_raises(league):
    with pytest.raises(pv.UsageError, match="at least"):
        pv.evaluate(league.games.filter(game_id=2030020001))


@pytest.mark.slow
def test_evaluate_real_seasons_meets_the_accuracy_thresholds(real_games):
    tables = pv.evaluate(real_games)
    baseline = get_score(tables, "context_only", "log_loss")
    assert baseline == pytest.approx(0.8705, abs=0.001)
    assert get_score(tables, "smoothed", "log_loss") <= 0.972 * baseline
    assert get_score(tables, "smoothed", "who_scores_log_loss") <= 0.684
    assert get_score(tables, "smoothed", "auc") >= 0.78
    assert 0.95 <= get_score(tables, "smoothed", "goals_per_expected") <= 1.05
    assert get_score(tables, "smoothed", "brier") < get_score(tables, "logistic", "brier")
    assert get_score(tables, "in_game", "brier") < get_score(tables, "smoothed", "brier")
    assert get_correlation(tables["prediction"], "rating") > 0.32
    assert get_correlation(tables["repeatability"], "rating", "forwards") >= 0.70
    assert get_correlation(tables["repeatability"], "rating", "defencemen") >= 0.60
