"""The published model that corresponds to a model of any method."""

from collections.abc import Callable

from puckvalue.action_values.base import Model
from puckvalue.action_values.published.model import PublishedModel
from puckvalue.action_values.training import TrainingGames
from puckvalue.schema.games import Games


def get_or_fit_published_model(model: Model, load_games: Callable[[], Games]) -> PublishedModel:
    """Return `model` if it is the published one; otherwise fit that, with the same reward."""
    if isinstance(model, PublishedModel):
        return model
    return PublishedModel.fit(TrainingGames.from_games(load_games()), model.reward_rule, None)
