"""The rating model: each player's expected effect on goal difference, from all earlier games.

Evidence about a player is a vector of features: RAPM coefficients (`on_ice`), shrunk box-score
rates (`individual`), and ice time, experience and age (`role`). The last two groups are the prior
of a player with little on-ice evidence. Stacking regressions map the features before each game to
the goals in that game:

    skaters, at each situation   goals for and against per 60 = sum over the unit of features @ W
    skaters                      value of penalties drawn less taken per 60 = features @ w
    goalies                      goals saved above expected per 60 = features @ w

A skater's rating weights the situations by expected ice time. The weights are refitted each day,
from earlier games and a shipped prior, so no rating depends on a later game.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from puckvalue.player_ratings import box_score
from puckvalue.player_ratings.parameters import RatingParameters
from puckvalue.player_ratings.rapm import OUTCOMES, OnlineRapm, StintRows
from puckvalue.player_ratings.season_data import (
    CONTEXT_COUNT,
    EVEN_STRENGTH,
    GOALIE_INDEX,
    PENALTY_KILL,
    POSITION_INDEX,
    POWER_PLAY,
    SITUATIONS,
)
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.ridge import compute_variance_fractions, solve_ridge
lazy from puckvalue.stats.indicators import IndicatorMatrix

RATING_COMPONENTS = (
    "even_strength_offense",
    "even_strength_defense",
    "power_play",
    "penalty_kill",
    "penalties",
    "goaltending",
)
FEATURE_GROUPS = frozendict(
    on_ice=tuple(f"{outcome}_{side}" for side in ("for", "against") for outcome in OUTCOMES),
    individual=tuple(f"{name}_rate" for name in box_score.RATE_EXPOSURES),
    role=box_score.ROLE_FEATURES,
)
FEATURES = tuple(name for group in FEATURE_GROUPS.values() for name in group)
STINT_FEATURES = (*FEATURE_GROUPS["on_ice"], "power_play_usage", "penalty_kill_usage")
# A ridge penalty that forces a weight to zero.
EXCLUSION_PENALTY = 1e12
# The features of each stacking regression.
STACKING_FEATURES = frozendict(
    dict.fromkeys(SITUATIONS, tuple(name for name in FEATURES if name != "goals_saved_rate")),
    penalties=("penalties_taken_rate", "penalties_drawn_rate", "years_before_peak"),
    goaltending=("goals_saved_rate", "recent_games", "inexperience", "years_after_peak"),
)
# The variance of one team's goals in an hour, which is about their Poisson mean.
GOAL_VARIANCE_PER_HOUR = 2.6
# A player whose decayed ice time is below this is dropped when a season begins.
MIN_RETAINED_HOURS = 0.05
# The weights follow changes in the game and in how it is recorded, over several seasons.
STACKING_HALF_LIFE_DAYS = 1100
UNIT_PRIOR_HOURS = 5
DAYS_PER_YEAR = 365.25

_FEATURE_INDICES = {
    name: [FEATURES.index(feature) for feature in features]
    for name, features in STACKING_FEATURES.items()
}
_PLAYER_SCHEMA = {"player_id": pl.Int32, "position": pl.String, "birth_date": pl.Date}


@dataclass(frozen=True)
class RatingModel:
    """The evidence about every player on one day. Each method returns a new model."""

    parameters: RatingParameters
    # In days since 1970.
    day: int
    # `player_id`, `position`, `birth_date` and `position_index`; sorted by id, which gives indices.
    players: pl.DataFrame
    # Decayed sums, with the columns `box_score.SUM_COLUMNS`.
    sums: FloatArray
    rapm: OnlineRapm
    # For each stacking regression: the decayed normal equations.
    stacking_grams: Mapping[str, FloatArray]
    stacking_moments: Mapping[str, FloatArray]

    @classmethod
    def from_parameters(cls, parameters: RatingParameters) -> Self:
        """Return a model that has seen no game."""
        priors = parameters.stacking.items()
        return cls(
            parameters,
            day=0,
            players=pl.DataFrame(schema=_PLAYER_SCHEMA).with_columns(position_index=POSITION_INDEX),
            sums=np.zeros((0, len(box_score.SUM_COLUMNS))),
            rapm=OnlineRapm.create_empty(CONTEXT_COUNT),
            stacking_grams={name: np.array(prior.gram) for name, prior in priors},
            stacking_moments={name: np.array(prior.moments) for name, prior in priors},
        )

    def begin_season(self) -> Self:
        """Drop the players who have long been absent."""
        is_retained = box_score.get_sums(self.sums, "hours") >= MIN_RETAINED_HOURS
        return self._reindex_players(self.players.filter(is_retained))

    def add_players(self, players: pl.DataFrame) -> Self:
        """Add the new `players`, and update the position and birth date of the others."""
        table = pl.concat(
            [part.select(_PLAYER_SCHEMA.keys()) for part in (self.players, players)],
            how="vertical_relaxed",
        )
        return self._reindex_players(table.unique("player_id", keep="last").sort("player_id"))

    def advance_to(self, day: int) -> Self:
        """Decay the evidence until `day`, and solve RAPM."""
        days, parameters = max(day - self.day, 0), self.parameters
        # The shipped normal equations do not age until stints begin to replace them.
        factor = 0.5 ** (days / STACKING_HALF_LIFE_DAYS) if self.has_stints else 1
        rapm = self.rapm.decay_evidence(days, parameters.half_life_days)
        return replace(
            self,
            day=day,
            stacking_grams={name: factor * gram for name, gram in self.stacking_grams.items()},
            stacking_moments={name: factor * sums for name, sums in self.stacking_moments.items()},
            sums=self.sums * 0.5 ** (days / box_score.get_half_lives(parameters)),
            rapm=rapm.solve_coefficients(parameters.rapm_penalty_hours),
        )

    def add_day(self, rows: StintRows, player_indices: IntegerArray, counts: FloatArray) -> Self:
        """Add the current day's stints, and the box-score `counts` of its appearances."""
        features = self._features
        # The appended zero is selected by the index of an unknown goalie.
        goals_saved = np.append(self._predict_rate("goaltending", features), 0)
        rapm, day = self.rapm.add_stints(rows, self._effects.reshape(-1, 2), goals_saved)
        day_features = features.reshape(-1, len(FEATURES))[day.columns]
        goal_moments = day.moments[:, OUTCOMES.index("goals") :: len(OUTCOMES)]
        # For each regression: the features X, then WX and Wy.
        arrays = (day_features, day.gram @ day_features, goal_moments)
        observations = {
            name: tuple(array[day.columns % len(SITUATIONS) == index] for array in arrays)
            for index, name in enumerate(SITUATIONS)
        }
        player_features = features[player_indices, EVEN_STRENGTH]
        is_goalie = self._positions[player_indices] == GOALIE_INDEX
        hours, taken, drawn, saved = (
            box_score.get_sums(counts, name)[:, None]
            for name in ("hours", "penalties_taken", "penalties_drawn", "goals_saved")
        )
        for name, totals, selected in (
            ("penalties", taken + drawn, ~is_goalie),
            ("goaltending", saved, is_goalie),
        ):
            observations[name] = (
                player_features[selected],
                (player_features * hours)[selected],
                totals[selected],
            )
        grams, stacking_moments = dict(self.stacking_grams), dict(self.stacking_moments)
        for name, (design, weighted_design, targets) in observations.items():
            columns = _FEATURE_INDICES[name]
            grams[name] = grams[name] + (design.T @ weighted_design)[np.ix_(columns, columns)]
            stacking_moments[name] = stacking_moments[name] + (design.T @ targets)[columns]
        sums = self.sums + IndicatorMatrix(player_indices[:, None], len(self.sums)).sum_by_column(
            counts
        )
        return replace(
            self, sums=sums, rapm=rapm, stacking_grams=grams, stacking_moments=stacking_moments
        )

    def predict_components(self, feature_group: str | None = None) -> FloatArray:
        """Return each player's `RATING_COMPONENTS` in goals per 60; a row sums to the rating.

        With `feature_group`, only that key of `FEATURE_GROUPS` contributes.
        """
        features, effects = self._features, self._effects
        if feature_group is not None:
            features = features * np.isin(FEATURES, FEATURE_GROUPS[feature_group])
            effects = self._predict_effects(features)
        time_fractions = self.usage / self.usage.sum(axis=1, keepdims=True)
        goals_for, goals_against = effects.transpose(2, 1, 0) * time_fractions.T
        is_goalie = self._positions == GOALIE_INDEX
        skater_components = np.column_stack(
            [
                goals_for[EVEN_STRENGTH],
                -goals_against[EVEN_STRENGTH],
                goals_for[POWER_PLAY] - goals_against[POWER_PLAY],
                goals_for[PENALTY_KILL] - goals_against[PENALTY_KILL],
                self._predict_rate("penalties", features),
            ]
        )
        # Teams differ by more than their players' stint effects add up to. Nothing shows which
        # teammate causes the excess, so it is shared by those who were on the ice together.
        excess = (self.parameters.skater_scale - 1) * self._average_units(skater_components)
        components = np.column_stack(
            [
                (skater_components + excess) * ~is_goalie[:, None],
                self._predict_rate("goaltending", features) * is_goalie,
            ]
        )
        hours = box_score.get_recent_hours(self.sums).sum(axis=1)
        return components - box_score.average_by_position(components, hours, self._positions)

    def predict_deviations(self) -> FloatArray:
        """Return the posterior standard deviation of each player's rating."""
        is_goalie = self._positions == GOALIE_INDEX
        prior_deviations = np.array(self.parameters.talent_deviations)[self._positions]
        # A skater's evidence is goals for and against; a goalie's is goals against.
        penalty = GOAL_VARIANCE_PER_HOUR * (2 - is_goalie) / prior_deviations**2
        rows = slice(EVEN_STRENGTH, None, len(SITUATIONS))
        goalie_hours = box_score.get_sums(self.sums, "goalie_hours")
        gram = self.rapm.gram[rows, rows].toarray() + np.diag(goalie_hours)
        return prior_deviations * np.sqrt(compute_variance_fractions(gram, penalty))

    @cached_property
    def stacking_weights(self) -> dict[str, FloatArray]:
        """The posterior mean of each stacking regression's weights.

        With no stints, the features that need them are left out, so that the others take over.
        """
        excluded = () if self.has_stints else STINT_FEATURES
        return {
            name: solve_ridge(
                self.stacking_grams[name],
                self.stacking_moments[name],
                np.add(
                    prior.penalty,
                    [
                        EXCLUSION_PENALTY * (feature in excluded)
                        for feature in STACKING_FEATURES[name]
                    ],
                ),
            )
            for name, prior in self.parameters.stacking.items()
        }

    @property
    def has_stints(self) -> bool:
        """Whether any game so far has listed the players on the ice."""
        return self.rapm.gram.nnz > 0

    @cached_property
    def usage(self) -> FloatArray:
        """Each player's expected hours in the next game played, by situation."""
        return box_score.predict_usage(self.sums, self._positions, self.parameters)

    @property
    def ages(self) -> FloatArray:
        """Each player's age in years, or NaN if the birth date is unknown."""
        return (self.day - self.players["birth_date"].to_physical().to_numpy()) / DAYS_PER_YEAR

    @cached_property
    def _positions(self) -> IntegerArray:
        return self.players["position_index"].to_numpy()

    @cached_property
    def _features(self) -> FloatArray:
        """`FEATURES` by player and situation, centred on the position's mean at that situation."""
        player_count, on_ice_count = len(self.sums), len(FEATURE_GROUPS["on_ice"])
        features = np.empty((player_count, len(SITUATIONS), len(FEATURES)))
        features[..., :on_ice_count] = self.rapm.coefficients.reshape(
            -1, len(SITUATIONS), on_ice_count
        )
        features[..., on_ice_count:] = np.hstack(
            [
                box_score.compute_shrunk_rates(self.sums, self._positions, self.parameters),
                box_score.compute_role_features(self.sums, self.usage, self.ages),
            ]
        )[:, None]
        for index, hours in enumerate(box_score.get_recent_hours(self.sums).T):
            features[:, index] -= box_score.average_by_position(
                features[:, index], hours, self._positions
            )
        return features

    @cached_property
    def _effects(self) -> FloatArray:
        return self._predict_effects(self._features)

    def _average_units(self, values: FloatArray) -> FloatArray:
        """Average `values` over each player's even-strength units, weighted by shared hours."""
        columns = np.zeros((len(values), len(SITUATIONS), values.shape[1] + 1))
        columns[:, EVEN_STRENGTH] = np.column_stack([values, np.ones(len(values))])
        totals = (self.rapm.gram @ columns.reshape(-1, columns.shape[2])).reshape(columns.shape)
        # The player's own value stands in where there are no units.
        totals = totals[:, EVEN_STRENGTH] + UNIT_PRIOR_HOURS * columns[:, EVEN_STRENGTH]
        return totals[:, :-1] / totals[:, -1:]

    def _predict_effects(self, features: FloatArray) -> FloatArray:
        """Return goals for and against per 60, by player and situation."""
        by_situation = [
            features[:, index] @ self._pad_weights(name) for index, name in enumerate(SITUATIONS)
        ]
        return np.stack(by_situation, axis=1)

    def _predict_rate(self, name: str, features: FloatArray) -> FloatArray:
        return features[:, EVEN_STRENGTH] @ self._pad_weights(name)[:, 0]

    def _pad_weights(self, name: str) -> FloatArray:
        """Return a regression's weights for all `FEATURES`, with zeros for those it omits."""
        weights = np.zeros((len(FEATURES), self.stacking_weights[name].shape[1]))
        weights[_FEATURE_INDICES[name]] = self.stacking_weights[name]
        return weights

    def _reindex_players(self, players: pl.DataFrame) -> Self:
        old_ids = self.players["player_id"].to_numpy()
        new_ids = players["player_id"].to_numpy()
        old_indices = np.where(np.isin(new_ids, old_ids), old_ids.searchsorted(new_ids), -1)
        # Index -1 selects the appended row of zeros.
        sums = np.pad(self.sums, ((0, 1), (0, 0)))[old_indices]
        rapm = self.rapm.select_players(old_indices, len(old_ids))
        return replace(
            self, players=players.with_columns(position_index=POSITION_INDEX), sums=sums, rapm=rapm
        )
