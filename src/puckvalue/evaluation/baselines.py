"""Baseline predictors. Each is fitted to `train`, and returns `test` with its predictions added."""

import polars as pl

from puckvalue.schema.constants import PERIOD_SECONDS, REGULATION_PERIODS, SIDES
from puckvalue.schema.expressions import GAME_SECONDS
from puckvalue.stats.splines import compute_sigmoid, fit_logistic_regression

CONTEXT_COLUMNS = ["goal_diff", "manpower_diff", "period"]
CONTEXT_PRIOR_COUNT = 10

# For each prediction column, the label: whether that team scored the next goal.
_LABELS = {f"{side}_value": pl.col("next_goal").eq_missing(side) for side in SIDES}


def predict_constant(train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """Predict each team's overall frequency of scoring the next goal."""
    return test.join(train.select(**_LABELS).mean(), how="cross")


def predict_from_context(train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """Predict each team's next-goal frequency in the context, shrunk toward the overall one."""
    priors = train.select(**_LABELS).mean().row(0, named=True)
    frequencies = train.group_by(CONTEXT_COLUMNS).agg(
        (label.sum() + CONTEXT_PRIOR_COUNT * priors[name]).alias(name)
        / (pl.len() + CONTEXT_PRIOR_COUNT)
        for name, label in _LABELS.items()
    )
    return test.join(
        frequencies, on=CONTEXT_COLUMNS, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(pl.col(name).fill_null(prior) for name, prior in priors.items())


def predict_logistic_win(train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """Predict a home win by logistic regression on lead, lead / sqrt(minutes left) and manpower."""
    remaining_minutes = (REGULATION_PERIODS * PERIOD_SECONDS - GAME_SECONDS).clip(10) / 60
    lead = pl.col("goal_diff").cast(pl.Float64)
    predictors = [
        lead,
        (lead / remaining_minutes.sqrt()).alias("scaled_lead"),
        pl.col("manpower_diff").fill_null(0),
        pl.lit(1).alias("intercept"),
    ]
    train = train.drop_nulls("home_won")
    coefficients = fit_logistic_regression(
        train.select(predictors).to_numpy(), train["home_won"].cast(pl.Float64).to_numpy()
    )
    log_odds = test.select(predictors).to_numpy() @ coefficients
    return test.with_columns(home_value=compute_sigmoid(log_odds))
