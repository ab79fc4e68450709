"""Out-of-sample accuracy of the market model on the contracts that skaters signed next."""

import numpy as np
import polars as pl

from puckvalue.contracts.market import MarketModel
from puckvalue.contracts.market_defaults import is_priced_from_earlier_data, load_market_models
from puckvalue.contracts.seasons import build_contract_seasons
from puckvalue.contracts.signings import find_signings
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.stats.determinism import average_in_order

FOLD_COUNT = 10
MIN_GAMES_PLAYED = 20
# The predictors that know nothing of the other contracts of the same summer.
FORECAST_MODELS = ("before_the_summer", "given_the_term")

_PREDICTION_SCHEMA = (
    {"model": pl.String}
    | dict.fromkeys(("season", "new_term_years", "term_years"), pl.Int32)
    | dict.fromkeys(("new_cap_hit", "market_value", "market_low", "market_high"), pl.Float64)
)


def score_market(
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    contracts: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Return the `market_scores` table."""
    return summarize_predictions(predict_signings(by_season, ratings, contracts, rules))


def predict_signings(
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    contracts: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Return each predictor's cap hit for each signing.

    `before_the_summer` is the verdicts' `market_value`, and `given_the_term` the price at the term
    that was signed. The other two are cross-validated within the summer, so they are not forecasts:
    `out_of_fold` is the market model, and `points_alone` a linear regression on points.
    """
    seasons = build_contract_seasons(by_season, ratings, contracts, rules)
    rules = seasons[0].finances.rules
    signings = find_signings(pl.concat(season.players for season in seasons), contracts)
    eligible = signings.filter(~IS_GOALIE, pl.col("games_played") >= MIN_GAMES_PLAYED)
    predictions = [
        *_predict_summer(summer, load_market_models(season, rules, signings)["skaters"])
        for (season,), summer in eligible.group_by("season", maintain_order=True)
        if summer.height >= FOLD_COUNT and is_priced_from_earlier_data(season, rules)
    ]
    table = pl.concat([pl.DataFrame(schema=_PREDICTION_SCHEMA), *predictions], how="diagonal")
    return table.select(*_PREDICTION_SCHEMA)


def summarize_predictions(predictions: pl.DataFrame) -> pl.DataFrame:
    """Return a row of scores for each predictor in `predictions`."""
    actual = pl.col("new_cap_hit")
    term_error = (pl.col("term_years") - pl.col("new_term_years")).abs()
    return predictions.group_by("model", maintain_order=True).agg(
        is_forecast=pl.first("model").is_in(FORECAST_MODELS),
        contracts=pl.len(),
        correlation=pl.corr("market_value", actual).fill_nan(None),
        mean_error_dollars=average_in_order((pl.col("market_value") - actual).abs()),
        coverage=actual.is_between("market_low", "market_high").mean(),
        exact_term_fraction=(term_error == 0).mean(),
        mean_term_error_years=term_error.mean(),
    )


def _predict_summer(summer: pl.DataFrame, model: MarketModel) -> list[pl.DataFrame]:
    outcomes = summer.select("player_id", "new_cap_hit", "new_term_years")
    prices = model.predict(summer).join(outcomes, on="player_id", maintain_order="left")
    at_likely_term = pl.int_range(pl.len()) == pl.col("term_probability").arg_max()
    at_signed_term = pl.col("term_years") == pl.col("new_term_years").clip(1, pl.max("term_years"))
    predictions = [
        ("before_the_summer", prices.filter(at_likely_term.over("player_id"))),
        (
            "given_the_term",
            prices.filter(at_signed_term)
            .drop("term_years")
            .with_columns(
                market_value="cap_hit", market_low="cap_hit_lower", market_high="cap_hit_upper"
            ),
        ),
    ]
    folds = np.arange(summer.height) % FOLD_COUNT
    for fold in range(FOLD_COUNT):
        train, test = summer.filter(folds != fold), summer.filter(folds == fold)
        fold_prices = model.update_price(train).predict_price(test)
        predictions.append(("out_of_fold", fold_prices.hstack(test["season", "new_cap_hit"])))
        if not summer["points"].has_nulls():
            slope, intercept = np.polyfit(train["points"], train["new_cap_hit"], 1)
            linear_fit = intercept + slope * pl.col("points")
            predictions.append(
                ("points_alone", test.select("season", "new_cap_hit", market_value=linear_fit))
            )
    return [table.with_columns(model=pl.lit(name)) for name, table in predictions]
