"""The interface common to all action-value models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import polars as pl

from puckvalue.action_values.rewards import Reward
from puckvalue.action_values.serialization import StoredModel, write_model
from puckvalue.action_values.training import GAMES_PER_BATCH, TrainingGames
from puckvalue.concurrency import map_in_threads
from puckvalue.progress import track_progress
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.tables import ACTIONS
from puckvalue.stats.markov import ValueIteration


class Model(ABC):
    """A fitted, immutable action-value model, as returned by `fit` and `load_model`.

    Attributes
    ----------
    method : str
        `"smoothed"` or `"published"`.
    """

    method: ClassVar[str]
    reward_rule: Reward

    @property
    def reward(self) -> str:
        """The reward's name, or its weights as text; either is a valid `reward` for `fit`."""
        return self.reward_rule.name

    def rate(self, games: Games) -> pl.DataFrame:
        """Value every action in `games`.

        Parameters
        ----------
        games : Games
            Any games, in or out of the training sample.

        Returns
        -------
        polars.DataFrame
            The `actions` table, one row per action. `home_value` and `away_value` are the state
            values after the action (for a goal, at its shot), and `impact` is the acting team's
            gain in value.

        Raises
        ------
        UsageError
            If `games` is not a `Games`, or its events lack a column that the model has as a
            feature.
        """
        batches = list(require_games(games).iter_batches(GAMES_PER_BATCH))
        results = map_in_threads(self._rate_batch, batches)
        tables = list(track_progress("Valuing actions", results, len(batches)))
        return pl.concat(tables) if tables else pl.DataFrame(schema=ACTIONS)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model to a directory, for `load_model`.

        Parameters
        ----------
        folder : str or path-like
            The directory, created if missing. A model already there is replaced atomically, and
            other files are left unchanged.

        Raises
        ------
        StorageError
            If the directory is not writable, or holds a `model.json` that this version cannot read.
        """
        write_model(Path(folder), self.to_stored())

    def __repr__(self) -> str:
        return f"<Model: method {self.method}, reward {self.reward}>"

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """Describe the fit.

        Returns
        -------
        dict
            JSON-serialisable values: `method`, `reward`, `games` (the number of training games),
            and the method's own sizes and diagnostics.
        """

    @classmethod
    @abstractmethod
    def fit(
        cls,
        games: TrainingGames,
        reward: Reward,
        solver: ValueIteration | None = None,
        features: Sequence[str] | None = None,
    ) -> Self:
        """Implement `puckvalue.fit`. Raise `UsageError` for an option that does not apply."""

    @abstractmethod
    def _rate_batch(self, games: Games) -> pl.DataFrame:
        """Implement `rate` for one batch of games."""

    @abstractmethod
    def to_stored(self) -> StoredModel:
        """Return the fitted state as metadata and tables."""

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        """Invert `to_stored`."""
