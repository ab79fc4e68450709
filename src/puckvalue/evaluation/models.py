"""Scores of the action-value and in-game models, each fitted to earlier games."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from puckvalue.action_values.fitting import fit
from puckvalue.evaluation import baselines
from puckvalue.evaluation.calibration import bin_predictions
from puckvalue.evaluation.walk_forward import WalkedSeason
from puckvalue.schema.expressions import IS_ACTION, IS_GOAL
from puckvalue.schema.games import Games
from puckvalue.teams.in_game import compute_win_chances

# By task and model: the predictions and labels of one season's actions.
type Predictions = dict[tuple[str, str], pl.DataFrame]

# The published model gives some observed outcomes probability 0, whose log loss is infinite.
MIN_PROBABILITY = 1e-3

_EVENT_KEY = ["game_id", "event_number"]
_HOME_VALUE = pl.col("home_value")
_AWAY_VALUE = pl.col("away_value")
# `home_win_chance` includes the action's outcome, but a goal is scored before that is known.
_CHANCE_BEFORE_OUTCOME = (
    pl.when(~IS_GOAL).then("home_win_chance").forward_fill().over("game_id").fill_null(0.5)
)
# The columns that each task's metrics read. Rows where the first is null are not scored.
_TASK_COLUMNS = {
    "next_goal": ("home_value", "away_value", "next_goal"),
    "shot": ("expected_goals", "event_type"),
    "win": ("home_won", "home_value"),
}


def compute_log_loss(outcome_probability: pl.Expr) -> pl.Expr:
    """Return the mean negative logarithm of the probability given to each observed outcome."""
    return -outcome_probability.clip(MIN_PROBABILITY).log().mean()


def _compute_auc(prediction: pl.Expr, label: pl.Expr) -> pl.Expr:
    """Return the area under the ROC curve, from the Mann-Whitney U statistic."""
    positives = label.sum().cast(pl.Float64)
    u_statistic = prediction.rank().filter(label).sum() - positives * (positives + 1) / 2
    return u_statistic / (positives * (pl.len() - positives))


# The probability given to the team that scored next; null if neither did.
_SCORER_VALUE = pl.when(next_goal="home").then(_HOME_VALUE).when(next_goal="away").then(_AWAY_VALUE)
# By prediction task (the `question` column): the metrics, and the (prediction, label) to calibrate.
_METRICS = {
    "next_goal": {
        "log_loss": compute_log_loss(_SCORER_VALUE.otherwise(1 - _HOME_VALUE - _AWAY_VALUE)),
        "who_scores_log_loss": compute_log_loss(
            (_SCORER_VALUE / (_HOME_VALUE + _AWAY_VALUE)).fill_nan(0.5)
        ),
    },
    "shot": {
        "auc": _compute_auc(pl.col("expected_goals"), IS_GOAL),
        "goals_per_expected": IS_GOAL.sum() / pl.col("expected_goals").sum(),
    },
    "win": {"brier": ((_HOME_VALUE - pl.col("home_won").cast(pl.Float64)) ** 2).mean()},
}
_CALIBRATION_TARGETS = {
    "next_goal": (_HOME_VALUE, pl.col("next_goal").eq_missing("home")),
    "shot": (pl.col("expected_goals"), IS_GOAL),
    "win": (_HOME_VALUE, pl.col("home_won")),
}


def split_train_test(games: Games) -> tuple[Games, Games]:
    """Hold out the last third of one season's games."""
    is_test = pl.struct("date", "game_id").rank() > 2 * len(games) / 3
    return games.filter(~is_test), games.filter(is_test)


def predict_actions(walked: WalkedSeason, features: Sequence[str] | None = None) -> Predictions:
    """Return each model's predictions for the season's actions, from earlier games."""
    if walked.training_games is None:
        train_games, test_games = split_train_test(walked.games)
        smoothed_actions = fit(train_games, features=features).rate(test_games)
    else:
        train_games, test_games = walked.training_games, walked.games
        smoothed_actions = walked.actions
    train, test = _label_actions(train_games), _label_actions(test_games)

    def join_values(values: pl.DataFrame) -> pl.DataFrame:
        values = values.drop("event_type", strict=False)
        return test.join(values, on=_EVENT_KEY, maintain_order="left")

    # A shootout decides the winner, but its goals do not count as the next goal.
    without_shootouts = replace(train_games, events=train_games.events.filter(is_shootout=False))
    published, published_win = (
        join_values(fit(sample, "published", reward).rate(test_games))
        for sample, reward in ((without_shootouts, "next_goal"), (train_games, "win"))
    )
    smoothed = join_values(smoothed_actions)
    rules = walked.rules.get_season(walked.data.season)
    in_game = join_values(
        compute_win_chances(test_games, walked.daily_predictions, rules, is_result_known=False)
    )
    predictions = {
        ("next_goal", "constant"): baselines.predict_constant(train, test),
        ("next_goal", "context_only"): baselines.predict_from_context(train, test),
        ("next_goal", "published"): published,
        ("next_goal", "smoothed"): smoothed,
        ("shot", "smoothed"): smoothed,
        ("win", "logistic"): baselines.predict_logistic_win(train, test),
        ("win", "published"): published_win,
        ("win", "smoothed"): smoothed.with_columns(home_value=_CHANCE_BEFORE_OUTCOME),
        ("win", "in_game"): in_game.with_columns(home_value=_CHANCE_BEFORE_OUTCOME),
    }
    return {
        (task, model): table.select(_TASK_COLUMNS[task]).drop_nulls(_TASK_COLUMNS[task][0])
        for (task, model), table in predictions.items()
    }


def score_models(seasons: Sequence[Predictions]) -> dict[str, pl.DataFrame]:
    """Return `model_scores` (one row per task, model and metric) and `calibration` (per bin)."""
    scores, bins = [], []
    for task, model in seasons[0]:
        table = pl.concat(predictions[task, model] for predictions in seasons)
        keys = (pl.lit(task).alias("question"), pl.lit(model).alias("model"))
        metrics = table.select(**_METRICS[task]).unpivot(variable_name="measure")
        scores.append(metrics.select(*keys, pl.all(), count=table.height))
        bins.append(bin_predictions(table, *_CALIBRATION_TARGETS[task]).select(*keys, pl.all()))
    return {"model_scores": pl.concat(scores), "calibration": pl.concat(bins)}


def _label_actions(games: Games) -> pl.DataFrame:
    """Return the actions with the labels `next_goal` (for a goal, its own side) and `home_won`."""
    margin = pl.col("home_goals") - pl.col("away_goals")
    winners = games.games.select(
        "game_id", home_won=pl.when("is_complete", margin != 0).then(margin > 0)
    )
    return (
        games.events.filter(IS_ACTION, ~pl.col("is_shootout"))
        .select(
            pl.col(*_EVENT_KEY, *baselines.CONTEXT_COLUMNS, "period_seconds", "event_type"),
            next_goal=pl.when(IS_GOAL).then("side").backward_fill().over("game_id"),
        )
        .join(winners, on="game_id", maintain_order="left")
    )
