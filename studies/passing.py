"""Regenerate the passing model's defaults, or cross-validate the model on the Big Data Cup's games.

    python studies/passing.py defaults DATA_DIRECTORY
    python studies/passing.py validate DATA_DIRECTORY

`DATA_DIRECTORY` has NHL games in `hockey_scraper/` and the Big Data Cup's in `other_leagues/`.
The shipped passing defaults are fitted to the Big Data Cup's games, so `validate` does not use
them: each fold starts from the NHL's expected goals alone.
"""

import argparse
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from defaults_file import encode_rounded
from scipy import stats

import puckvalue as pv
from puckvalue.action_values.passing import model as passing_module
from puckvalue.action_values.passing.model import Defaults, PassingModel, load_defaults
from puckvalue.action_values.passing.puck_states import IS_TRACKED, build_puck_states
from puckvalue.action_values.passing.shot_context import adjust_expected_goals, fit_shot_context
from puckvalue.action_values.passing.threat import ThreatModel, select_training_states
from puckvalue.action_values.smoothed.expected_goals import ExpectedGoalsModel, build_spline_terms
from puckvalue.action_values.smoothed.features import build_action_features
from puckvalue.action_values.smoothed.manpower import get_actor_strength
from puckvalue.schema.expressions import IS_GOAL
from puckvalue.stats.arrays import FloatArray, select_array

ELAPSED_BIN_EDGES = (1, 3, 6, 10, 20)


def fit_defaults(nhl_games: pv.Games, tracked_games: pv.Games) -> Defaults:
    nhl_model = ExpectedGoalsModel.fit([build_action_features(nhl_games)])
    # The last term is that of the rinks, which other leagues do not share.
    rink_term = build_spline_terms(len(nhl_model.rinks), has_location=True)[-1]
    rink_size = len(rink_term.knots) * rink_term.group_count
    xg_prior = msgspec.structs.replace(
        nhl_model,
        rinks=[],
        located_coefficients=nhl_model.located_coefficients[:-rink_size],
    )
    actions = build_action_features(tracked_games)
    actions = actions.with_columns(ExpectedGoalsModel.fit([actions], xg_prior).predict(actions))
    return Defaults(xg_prior, PassingModel.fit(actions, (), prior=None))


def hide_tracked_actions(states: pl.DataFrame) -> pl.DataFrame:
    """Replace each state by the last one that standard play-by-play has, and add its age."""
    row = pl.when(~IS_TRACKED, pl.col("kind").is_not_null()).then(pl.int_range(pl.len()))
    row = row.forward_fill().fill_null(0)
    elapsed = pl.col("period_seconds") - pl.col("period_seconds").gather(row)
    age_bin = sum((elapsed >= edge).cast(pl.Int8) for edge in ELAPSED_BIN_EDGES)
    visible = pl.col("kind", "holder", "x", "y", "forward_feet", "lateral_feet").gather(row)
    hidden = states.with_columns(pl.when(pl.col("kind").is_not_null()).then(visible), age=age_bin)
    return hidden.with_columns(
        hidden.select("manpower", side="holder").select(strength=get_actor_strength("manpower"))[
            "strength"
        ],
        age=pl.format("{} {} {}", "age", "kind", pl.col("x").sign()),
    )


def compute_log_loss(labels: FloatArray, probabilities: FloatArray) -> float:
    return float(-np.log(np.where(labels, probabilities, 1 - probabilities)).mean())


def score_fold(actions: pl.DataFrame, game_id: int) -> list[tuple[str, int, float, float]]:
    """Return each target's row count, and its log loss without and with passes, in one game."""
    is_test = pl.col("game_id") == game_id
    xg_model = ExpectedGoalsModel.fit([actions.filter(~is_test)], load_defaults().expected_goals)
    actions = actions.with_columns(xg_model.predict(actions))
    coefficients = fit_shot_context(actions.filter(~is_test), prior=None)
    shots = actions.with_columns(adjusted=adjust_expected_goals(actions, coefficients)).filter(
        is_test, pl.col("expected_goals").is_not_null(), ~pl.col("is_penalty_shot")
    )
    shot_losses = [
        compute_log_loss(select_array(shots, IS_GOAL), shots[name].to_numpy())
        for name in ("expected_goals", "adjusted")
    ]
    states, attempt_losses = build_puck_states(actions), []
    for table, features in ((hide_tracked_actions(states), ["age"]), (states, [])):
        training, test = (
            select_training_states(table).filter(mask) for mask in (~is_test, is_test)
        )
        predictions = ThreatModel.fit(training, features, prior=None).predict_factors(test)
        labels = test.select("has_attempt_for", "has_attempt_against").to_numpy()
        attempt_losses.append(compute_log_loss(labels, predictions[:, ::2]))
    return [
        ("attempt in 10 s", test.height, attempt_losses[0], attempt_losses[1]),
        ("goal on an unblocked attempt", shots.height, shot_losses[0], shot_losses[1]),
    ]


def cross_validate(games: pv.Games) -> pl.DataFrame:
    """Leave one game out at a time. The 95% interval is Student's t over the games' mean gains."""
    actions = build_action_features(games)
    folds = pl.DataFrame(
        [*score_fold(actions, game_id) for game_id in games.games["game_id"]],
        ["target", "rows", "without_passes", "with_passes"],
        orient="row",
    )
    gain = pl.col("without_passes") - pl.col("with_passes")
    margin = stats.t.ppf(0.975, len(games) - 1) * gain.std() / len(games) ** 0.5
    return folds.group_by("target", maintain_order=True).agg(
        pl.col("rows").sum(),
        pl.col("without_passes", "with_passes").mean(),
        gain=gain.mean(),
        lower=gain.mean() - margin,
        upper=gain.mean() + margin,
        games_improved=(gain > 0).sum(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["defaults", "validate"])
    parser.add_argument("data_directory", type=Path)
    arguments = parser.parse_args()
    games = pv.read_games(list((arguments.data_directory / "other_leagues").glob("*.csv")))
    if arguments.task == "validate":
        with pl.Config(tbl_cols=-1, tbl_width_chars=140, float_precision=4):
            print(cross_validate(games))
        return
    defaults = fit_defaults(pv.read_games(arguments.data_directory / "hockey_scraper"), games)
    path = Path(passing_module.__file__).with_name(passing_module.DEFAULTS_FILE_NAME)
    path.write_bytes(encode_rounded(defaults, ".5f") + b"\n")


if __name__ == "__main__":
    main()
