"""The registry of methods, and the functions that fit or load a model through it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, overload

import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.published.model import PublishedModel
from puckvalue.action_values.rewards import RewardLike, parse_reward, validate_reward_types
from puckvalue.action_values.serialization import MANIFEST_NAME, build_corruption_error, read_model
from puckvalue.action_values.smoothed.model import SmoothedModel
from puckvalue.action_values.training import TrainingGames
from puckvalue.exceptions import UsageError
from puckvalue.schema.expressions import IS_ACTION
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.validation import validate_choice
from puckvalue.schema.vocabulary import list_action_types
from puckvalue.stats.markov import ValueIteration

METHODS: dict[str, type[Model]] = {model.method: model for model in (SmoothedModel, PublishedModel)}


@overload
def fit(
    games: Games,
    method: Literal["smoothed"] = ...,
    reward: RewardLike = ...,
    solver: None = ...,
    features: Sequence[str] | None = ...,
) -> SmoothedModel: ...
@overload
def fit(
    games: Games,
    method: Literal["published"],
    reward: RewardLike = ...,
    solver: ValueIteration | None = ...,
    features: None = ...,
) -> PublishedModel: ...
@overload
def fit(
    games: Games,
    method: str,
    reward: RewardLike = ...,
    solver: ValueIteration | None = ...,
    features: Sequence[str] | None = ...,
) -> Model: ...
def fit(
    games: Games,
    method: str = "smoothed",
    reward: RewardLike = "next_goal",
    solver: ValueIteration | None = None,
    features: Sequence[str] | None = None,
) -> Model:
    """Estimate the value function of a Markov game model from play-by-play.

    Parameters
    ----------
    games : Games
        The training games.
    method : {"smoothed", "published"}
        The model to fit.
    reward : str or mapping
        `next_goal`, `goal_difference`, `next_penalty`, `win`, or weights on action types, as in
        `{"goal": 1, "shot": 0.1}` or `"goal=1,shot=0.1"`.
    solver : ValueIteration, optional
        Published method only: use value iteration in place of the exact solution.
    features : sequence of str, optional
        Smoothed method only: the features that split a play, in order. Each is one of
        `DEFAULT_FEATURES` (the default) or a column of `games.events` with at most 100 values.

    Returns
    -------
    Model
        A smoothed model also has `situation_table`; a published one has `state`, `tree_tables`,
        `sweeps` and `residual`.

    Raises
    ------
    UsageError
        If `games` has no actions, an argument is invalid, or an option does not apply to `method`.

    References
    ----------
    Schulte, Zhao and Routley, "What is the Value of an Action in Ice Hockey?" (2015).
    """
    training = TrainingGames.from_games(require_games(games))
    return fit_training_games(training, method, reward, solver, features)


def fit_training_games(
    games: TrainingGames,
    method: str,
    reward: RewardLike,
    solver: ValueIteration | None,
    features: Sequence[str] | None,
) -> Model:
    """Implement `fit`."""
    validate_choice("method", method, METHODS)
    reward_rule = parse_reward(reward)
    if not games.events.select((IS_ACTION & ~pl.col("is_shootout")).any()).collect().item():
        raise UsageError("games has no actions to fit. Pass at least one played game.")
    validate_reward_types(reward_rule, list_action_types(games.list_event_types()))
    return METHODS[method].fit(games, reward_rule, solver, features)


def load_model(path: str | PathLike[str]) -> Model:
    """Load a model that `Model.save` wrote.

    Parameters
    ----------
    path : str or path-like
        The model's directory.

    Returns
    -------
    Model
        A model that rates games exactly as the saved one did.

    Raises
    ------
    StorageError
        If the model is missing, damaged, or of a newer format version.
    """
    stored = read_model(Path(path))
    try:
        return METHODS[stored.method].from_stored(stored)
    except (KeyError, TypeError, ValueError, UsageError) as error:
        raise build_corruption_error(Path(path) / MANIFEST_NAME, error) from error
