"""The choice between keeping a run's action-value model and fitting a new one."""

import logging
from dataclasses import dataclass
from functools import partial

import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.fitting import fit_training_games
from puckvalue.action_values.rewards import RewardLike, parse_reward
from puckvalue.action_values.training import TrainingGames
from puckvalue.stats.markov import ValueIteration
from puckvalue.storage import RunWriter
from puckvalue.storage.manifest import Settings

log = logging.getLogger(__name__)

MODEL_SETTING_KEYS = ("method", "reward", "features", "iteration")
DEFAULT_SETTINGS = frozendict(method="smoothed", reward="next_goal")
# A model that was fitted on a smaller fraction of the run's games is refitted. The training set
# then grows by half each time, so all refits together cost at most three fits on the final run.
MIN_FITTED_FRACTION = 2 / 3


@dataclass(frozen=True)
class ModelOptions:
    """The arguments of `run` that select the model. None stands for the stored setting."""

    method: str | None
    reward: RewardLike | None
    solver: ValueIteration | None
    model: Model | None
    refit: bool


def update_model(writer: RunWriter, options: ModelOptions, add: bool) -> None:
    """Keep, fit or store the model, and describe its training games in the setting `fitted_on`."""
    if options.model is not None:
        _store_model(writer, options.model, _describe_given_model(options.model))
        return
    if "method" in writer.settings and "fitted_on" not in writer.settings:
        writer.settings["fitted_on"] = _describe_version_1_model(writer)
    games = writer.table("games")
    if _can_keep_model(writer.settings, options, add, games.height):
        return
    log.info("Fitting the model")
    settings: Settings = {**DEFAULT_SETTINGS, **writer.settings}
    if options.method not in (None, settings["method"]):
        # Only the reward carries over to another method.
        settings = {"method": options.method, "reward": settings["reward"]}
    solver = options.solver or _get_solver(settings)
    reward = options.reward or settings["reward"]
    read_season = partial(writer.read_games, has_lineups=False)
    training = TrainingGames(
        games, writer.scan("events"), lambda: map(read_season, writer.list_seasons("events"))
    )
    model = fit_training_games(
        training, settings["method"], reward, solver, settings.get("features")
    )
    _store_model(writer, model, describe_games(games) | {"is_given": False})


def describe_games(games: pl.DataFrame) -> Settings:
    """Return `game_count`, and the ISO `first_date` and `last_date`, which may be None."""
    date = pl.col("date").cast(pl.String)
    return games.select(game_count=pl.len(), first_date=date.min(), last_date=date.max()).row(
        0, named=True
    )


def _can_keep_model(settings: Settings, options: ModelOptions, add: bool, game_count: int) -> bool:
    if options.refit or "fitted_on" not in settings:
        return False
    if (
        options.method not in (None, settings["method"])
        or (options.reward and parse_reward(options.reward).name != settings["reward"])
        or options.solver not in (None, _get_solver(settings))
    ):
        return False
    fitted_on = settings["fitted_on"]
    is_representative = fitted_on["game_count"] >= MIN_FITTED_FRACTION * game_count
    return bool(fitted_on["is_given"] or (add and is_representative))


def _get_solver(settings: Settings) -> ValueIteration | None:
    return ValueIteration(**settings["iteration"]) if settings.get("iteration") else None


def _describe_given_model(model: Model) -> Settings:
    game_count = model.summary()["games"]
    return {"game_count": game_count, "first_date": None, "last_date": None, "is_given": True}


def _describe_version_1_model(writer: RunWriter) -> Settings:
    """A version 1 run fitted its model on all of its games, unless the model was given."""
    description = _describe_given_model(writer.load_model())
    if (
        writer.stored_run
        and len(games := writer.stored_run.table("games")) == description["game_count"]
    ):
        return describe_games(games) | {"is_given": False}
    return description


def _store_model(writer: RunWriter, model: Model, fitted_on: Settings) -> None:
    summary = model.summary()
    writer.settings |= {key: summary.get(key) for key in MODEL_SETTING_KEYS}
    writer.settings["fitted_on"] = fitted_on
    writer.write_model(model)
