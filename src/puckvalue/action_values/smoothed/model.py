"""The smoothed model: expected goals, situation values and play excesses, fitted in that order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, override

import msgspec
import numpy as np
import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.passing.model import PassingModel, has_tracked_actions, load_defaults
from puckvalue.action_values.passing.shot_context import adjust_expected_goals
from puckvalue.action_values.rewards import NAMED_REWARDS, Reward, parse_reward
from puckvalue.action_values.serialization import StoredModel
from puckvalue.action_values.smoothed.expected_goals import ExpectedGoalsModel
from puckvalue.action_values.smoothed.features import (
    CUSTOM_COLUMN_PREFIX,
    DEFAULT_FEATURES,
    build_action_features,
    get_custom_features,
)
from puckvalue.action_values.smoothed.manpower import MANPOWER_STATES, THREE_ON_THREE
from puckvalue.action_values.smoothed.plays import PlayTransitionModel
from puckvalue.action_values.smoothed.rates import fit_rates
from puckvalue.action_values.smoothed.situations import (
    CLOCKS,
    GRID_SHAPE,
    LEADS,
    REGULATION_CLOCKS,
    get_tracked_types,
    solve_situations,
)
from puckvalue.action_values.smoothed.valuation import (
    ActionStates,
    compute_action_values,
    compute_win_probabilities,
)
from puckvalue.action_values.training import TrainingGames
from puckvalue.concurrency import map_in_threads
from puckvalue.exceptions import UsageError
from puckvalue.progress import track_progress
from puckvalue.schema.constants import REGULATION_PERIODS, STANDARD_ACTION_TYPES
from puckvalue.schema.games import Games
from puckvalue.schema.vocabulary import list_action_types
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.markov import ValueIteration

# A feature of higher cardinality would split each play into single observations.
MAX_FEATURE_CARDINALITY = 100


@dataclass(frozen=True, eq=False, repr=False)
class SmoothedModel(Model):
    """A Markov model on clock, lead, manpower, play and expected goals, with shrinkage.

    See `docs/methods/smoothed-model.md` for the equations.
    """

    method: ClassVar[str] = "smoothed"

    reward_rule: Reward
    game_count: int
    xg_model: ExpectedGoalsModel
    plays: PlayTransitionModel
    # From `solve_situations`: shape (situation, event class, team).
    value_table: FloatArray
    # The same for the win reward, restricted to home and to the goal and penalty classes.
    win_table: FloatArray
    # None if the training games have no tracked actions.
    passing: PassingModel | None

    def __post_init__(self) -> None:
        self.value_table.flags.writeable = self.win_table.flags.writeable = False

    @classmethod
    @override
    def fit(
        cls,
        games: TrainingGames,
        reward: Reward,
        solver: ValueIteration | None = None,
        features: Sequence[str] | None = None,
    ) -> Self:
        if solver is not None:
            raise UsageError(
                "Value iteration (solver) requires method 'published'; got method 'smoothed'."
            )
        features = [features] if isinstance(features, str) else features
        features = list(dict.fromkeys(DEFAULT_FEATURES if features is None else features))
        custom_features = get_custom_features(games.events.collect_schema(), features)
        for name in custom_features:
            if games.events.select(pl.n_unique(name)).collect().item() > MAX_FEATURE_CARDINALITY:
                raise UsageError(
                    f"The feature {name!r} has over {MAX_FEATURE_CARDINALITY} distinct values. "
                    "Group them into bins, as with pl.col(...) // 10."
                )
        tables = map_in_threads(
            lambda batch: build_action_features(batch, custom_features), games.iter_batches()
        )
        batches = list(track_progress("Building action features", tables, games.count_batches()))
        defaults = load_defaults() if any(map(has_tracked_actions, batches)) else None
        xg_model = ExpectedGoalsModel.fit(batches, defaults.expected_goals if defaults else None)
        tables = map_in_threads(
            lambda actions: actions.with_columns(xg_model.predict(actions)), batches
        )
        batches = list(track_progress("Predicting expected goals", tables, len(batches)))
        passing = None
        if defaults:
            custom_columns = [CUSTOM_COLUMN_PREFIX + name for name in custom_features]
            passing = PassingModel.fit(pl.concat(batches), custom_columns, defaults.passing)
            batches = [
                actions.with_columns(adjust_expected_goals(actions, passing.shot_coefficients))
                for actions in batches
            ]
        rates = fit_rates(track_progress("Fitting event rates", batches), get_tracked_types(reward))
        overtime_manpower = _infer_overtime_manpower(batches)
        value_table, win_table = (
            solve_situations(rates, rule, overtime_manpower).astype(np.float32)
            for rule in (reward, NAMED_REWARDS["win"])
        )
        columns = [
            CUSTOM_COLUMN_PREFIX + name if name in custom_features else name for name in features
        ]
        action_types = list_action_types(games.list_event_types())
        plays = PlayTransitionModel.fit(
            track_progress("Fitting plays", batches), rates, columns, action_types
        )
        return cls(
            reward,
            games.games.height,
            xg_model,
            plays,
            value_table,
            win_table[:, :5, :1].copy(),
            passing,
        )

    @property
    def features(self) -> list[str]:
        """The features that split a play, in order."""
        return [name.removeprefix(CUSTOM_COLUMN_PREFIX) for name in self.plays.feature_columns]

    @override
    def _rate_batch(self, games: Games) -> pl.DataFrame:
        actions = build_action_features(
            games, get_custom_features(games.events.columns, self.features)
        )
        actions = actions.with_columns(self.xg_model.predict(actions))
        passing = None
        if has_tracked_actions(actions):
            passing = self.passing or load_defaults().passing
            actions = actions.with_columns(
                adjust_expected_goals(actions, passing.shot_coefficients)
            )
        states = ActionStates.from_actions(actions, self.plays, passing)
        return actions.select(
            pl.col("game_id", "event_number", "event_type", "side", "player_id"),
            pl.lit(False).alias("is_shootout"),
            *compute_action_values(states, self.value_table, self.reward_rule, self.xg_model),
            home_win_chance=compute_win_probabilities(states, self.win_table),
        )

    @override
    def summary(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "reward": self.reward,
            "games": self.game_count,
            "features": self.features,
            "action_types": list(self.plays.action_types),
            "situations": len(self.value_table),
            "plays": self.plays.splits.filter(pl.col("count") > 0).height,
        }

    def situation_table(self) -> pl.DataFrame:
        """Tabulate the value of each situation, before conditioning on the play in progress.

        Returns
        -------
        polars.DataFrame
            One row per `is_playoff`, `is_overtime`, `game_seconds`, `goal_diff` and `manpower`,
            with `home_value`, `away_value` and `home_win_chance`.
        """
        is_playoff, clock, lead, manpower = np.indices(GRID_SHAPE).reshape(len(GRID_SHAPE), -1)
        return pl.DataFrame(
            {
                "is_playoff": is_playoff > 0,
                "is_overtime": clock >= len(REGULATION_CLOCKS),
                "game_seconds": CLOCKS[clock],
                "goal_diff": LEADS[lead],
                "manpower": pl.Series(map(str, MANPOWER_STATES)).gather(manpower),
                "home_value": self.value_table[:, 0, 0],
                "away_value": self.value_table[:, 0, 1],
                "home_win_chance": self.win_table[:, 0, 0],
            }
        ).filter(~pl.col("is_overtime") | (pl.col("goal_diff") == 0))

    def build_puck_value_table(self) -> pl.DataFrame:
        """Tabulate the value of controlling the puck at each location, at even strength.

        Returns
        -------
        polars.DataFrame
            One row per `x_feet` and `y_feet`, for one half of the symmetric rink.
            `attempt_probability` is that of a shot attempt by the team in the next 10 seconds.
            `value` is its expected goals minus its opponent's in that time, with an 80% interval
            from `value_lower` to `value_upper`.

        Raises
        ------
        UsageError
            If the training games have no passes or other tracked actions.
        """
        if not self.passing:
            raise UsageError("The training games have no passes. Fit a model to games that do.")
        return self.passing.build_value_table()

    @override
    def to_stored(self) -> StoredModel:
        # These keys and column names are fixed by format version 1.
        tables = {
            "situations": pl.DataFrame({"values": self.value_table, "wins": self.win_table}),
            "plays": self.plays.splits,
            "spots": pl.DataFrame({"surplus": self.plays.pre_action_baselines}),
        }
        metadata = self.summary() | {
            "danger": msgspec.to_builtins(self.xg_model),
            "columns": self.plays.feature_columns,
            "passing": msgspec.to_builtins(self.passing),
        }
        return StoredModel(self.method, self.reward, metadata, tables)

    @classmethod
    @override
    def from_stored(cls, stored: StoredModel) -> Self:
        metadata, tables = stored.metadata, stored.tables
        return cls(
            reward_rule=parse_reward(stored.reward),
            game_count=metadata["games"],
            xg_model=msgspec.convert(metadata["danger"], ExpectedGoalsModel),
            plays=PlayTransitionModel(
                action_types=metadata.get("action_types", STANDARD_ACTION_TYPES),
                feature_columns=metadata["columns"],
                splits=tables["plays"],
                pre_action_baselines=tables["spots"]["surplus"].to_numpy(),
            ),
            value_table=tables["situations"]["values"].to_numpy(),
            win_table=tables["situations"]["wins"].to_numpy(),
            passing=msgspec.convert(metadata.get("passing"), PassingModel | None),
        )


def _infer_overtime_manpower(batches: Sequence[pl.DataFrame]) -> int:
    """Return the modal manpower at the start of regular-season overtime: 3v3 since 2015, or 4v4."""
    codes = pl.concat(
        actions.filter(period=REGULATION_PERIODS + 1, period_seconds=0, is_playoff=False)[
            "manpower"
        ]
        for actions in batches
    )
    return int(codes.mode().sort()[0]) if len(codes) else THREE_ON_THREE
