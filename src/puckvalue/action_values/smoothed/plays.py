"""The play transition model: how many events follow a play, in excess of the situation's rate.

A play is an action type, zone and strength. Its excess `x` for an event class is the expected
number of such events until the next goal, penalty or end of period, minus the number that the
situation's rate predicts:

    x(p) = E[events - rate * seconds until the next action] + sum(P(p, q) x(q))

An offensive-zone faceoff win may have an excess of +0.02 goals for and -0.005 against. Attempts
count as their expected goals, not their outcome, which removes most of the variance.

The equation is solved as a Markov reward process. Each play is then split by each feature in turn,
and a split with `n` observations is shrunk toward its parent with weight `k / (n + k)`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from puckvalue.action_values.smoothed.features import BUILT_IN_FEATURES
from puckvalue.action_values.smoothed.manpower import STRENGTH_STATES, get_actor_strength
from puckvalue.action_values.smoothed.rates import TransitionRates, classify_next_events
from puckvalue.concurrency import map_in_threads
from puckvalue.schema.constants import STANDARD_ACTION_TYPES, ZONES
from puckvalue.schema.expressions import IS_GOAL, IS_HOME, IS_PENALTY, IS_UNBLOCKED
from puckvalue.schema.vocabulary import encode_event_types
from puckvalue.stats.arrays import FloatArray, select_array, sum_by_group
from puckvalue.stats.determinism import sum_in_order
from puckvalue.stats.markov import MarkovChain, solve_bellman_equation

PLAYS_PER_TYPE = len(ZONES) * len(STRENGTH_STATES)
# The values of k: for shrinking a play toward zero, and a split toward its parent.
PLAY_PRIOR_COUNT = 30
SPLIT_PRIOR_COUNT = 400
PUCK_BATTLE_TYPES = ("hit", "giveaway", "takeaway")

# Saved models name the excess columns `surplus_0`, `surplus_1` and so on.
_EXCESS_COLUMNS = r"^surplus_\d+$"
# The `next_play` of an action that terminates the chain.
_TERMINAL = -1
_OPPONENT_STRENGTHS = {
    "power_play": "short_handed",
    "five_on_three": "short_handed",
    "short_handed": "power_play",
    "extra_attacker": "against_empty_net",
    "against_empty_net": "extra_attacker",
}


@dataclass(frozen=True)
class PlayTransitionModel:
    """Excess vectors have two elements per tracked event type: acting team, then opponent."""

    # From `list_action_types`. An action of any other type has an impact of zero.
    action_types: Sequence[str]
    feature_columns: Sequence[str]
    # One row per play and split: `play`, the first `depth` features (the others are null), `count`
    # and the excess columns. The first rows are the plays, at depth 0.
    splits: pl.DataFrame
    # For each play, the excess of a faceoff or puck battle in its zone, before either team wins it.
    pre_action_baselines: FloatArray

    @classmethod
    def fit(
        cls,
        batches: Iterable[pl.DataFrame],
        rates: TransitionRates,
        features: Sequence[str],
        action_types: Sequence[str],
    ) -> Self:
        """Fit to `batches` of `build_action_features` that have `expected_goals`."""
        transitions = pl.concat(
            map_in_threads(
                lambda batch: _count_transitions(batch, rates, features, action_types), batches
            )
        )
        counts = transitions["count"].to_numpy()
        play_counts = sum_by_group(
            transitions["play"].to_numpy(), counts, len(action_types) * PLAYS_PER_TYPE
        )
        excess = _solve_play_chain(transitions, play_counts)
        # A transition's return is its immediate excess plus that of the next play.
        by_next_play = np.r_[excess, _swap_teams(excess), np.zeros_like(excess[:1])]
        next_excess = by_next_play[transitions["next_play"].to_numpy()] * counts[:, None]
        totals = transitions.select(_EXCESS_COLUMNS).to_numpy() + next_excess
        returns = transitions.select("play", *features, "count", *_to_columns(totals))
        plays = pl.DataFrame({"play": np.arange(len(excess), dtype=np.int16), "count": play_counts})
        levels = [plays.with_columns(*_to_columns(excess), depth=0)]
        for depth in range(1, len(features) + 1):
            levels.append(_shrink_splits(returns, levels[-1], ["play", *features[:depth]]))
        baselines = _compute_pre_action_baselines(excess, play_counts)
        return cls(action_types, features, pl.concat(levels, how="diagonal"), baselines)

    def predict_excess_events(self, actions: pl.DataFrame) -> tuple[FloatArray, FloatArray]:
        """Return the excess before and after each action, by action and event class (from 1).

        Each action uses the deepest split that matches it.
        """
        keys = actions.select(
            _encode_play("manpower_after", self.action_types).alias("play"),
            *_select_features(self.feature_columns),
        )
        lookup = keys.unique().with_columns(row=pl.col("play").cast(pl.UInt32))
        splits = self.splits.with_row_index("split")
        for depth in range(1, len(self.feature_columns) + 1):
            key = ["play", *self.feature_columns[:depth]]
            level = splits.filter(depth=depth).select(*key, "split")
            lookup = lookup.join(level, on=key, how="left", nulls_equal=True).select(
                *keys.columns, row=pl.coalesce("split", "row")
            )
        rows = keys.join(lookup, on=keys.columns, nulls_equal=True, maintain_order="left")["row"]
        is_away = select_array(actions, ~IS_HOME)

        plays_before = select_array(actions, _encode_play("manpower", self.action_types))
        is_unknown = plays_before >= len(self.pre_action_baselines)

        def gather_home_first(excess: FloatArray, indices: np.ndarray) -> FloatArray:
            both_sides = np.r_[excess, _swap_teams(excess)].astype(np.float32)
            gathered = both_sides.take(indices + is_away * len(excess), axis=0, mode="clip")
            gathered[is_unknown] = 0
            return gathered

        return (
            gather_home_first(self.pre_action_baselines, plays_before),
            gather_home_first(self.splits.select(_EXCESS_COLUMNS).to_numpy(), rows.to_numpy()),
        )


def _encode_play(manpower_column: str, action_types: Sequence[str]) -> pl.Expr:
    """Return the flat index of (type, zone, strength). Every unblocked attempt is a shot."""
    action = pl.when(IS_UNBLOCKED).then(action_types.index("shot"))
    action_code = action.otherwise(encode_event_types(action_types)).cast(pl.Int16)
    default_zone = (
        pl.when(IS_UNBLOCKED).then(ZONES.index("offensive")).otherwise(ZONES.index("neutral"))
    )
    zone = pl.col("zone").to_physical().fill_null(default_zone).cast(pl.Int16)
    strength = get_actor_strength(manpower_column).to_physical().cast(pl.Int16)
    return (action_code * len(ZONES) + zone) * len(STRENGTH_STATES) + strength


def _select_features(columns: Sequence[str]) -> list[pl.Expr]:
    return [BUILT_IN_FEATURES.get(name, pl.col(name)).alias(name) for name in columns]


def _count_transitions(
    actions: pl.DataFrame,
    rates: TransitionRates,
    features: Sequence[str],
    action_types: Sequence[str],
) -> pl.DataFrame:
    """Return the count and total immediate excess by `play`, `features` and `next_play`.

    `next_play` is offset by the number of plays if the opponent makes it.
    """
    next_classes = classify_next_events(actions, rates.event_types)
    observed = np.eye(2 * len(rates.event_types) + 1)[:, 1:].take(next_classes, axis=0)
    next_xg = pl.when(~pl.col("ends_period")).then(pl.col("expected_goals").shift(-1)).fill_null(0)
    observed[:, :2] = actions.select(
        home=next_xg * IS_HOME.shift(-1, fill_value=False),
        away=next_xg * ~IS_HOME.shift(-1, fill_value=False),
    ).to_numpy()
    excess = observed - rates.predict_event_counts(actions)
    excess = np.where(select_array(actions, ~IS_HOME)[:, None], _swap_teams(excess), excess)
    play, play_count = (
        _encode_play("manpower_after", action_types),
        len(action_types) * PLAYS_PER_TYPE,
    )
    is_terminal = pl.col("ends_period") | (IS_GOAL | IS_PENALTY).shift(-1)
    next_play = play.shift(-1) + (IS_HOME.shift(-1) != IS_HOME).cast(pl.Int16) * play_count
    return (
        actions.lazy()
        .select(
            *_select_features(features),
            *_to_columns(excess),
            play=play,
            next_play=pl.when(is_terminal).then(_TERMINAL).otherwise(next_play),
            count=1.0,
            is_goal=IS_GOAL,
        )
        .filter(~pl.col("is_goal"))
        .group_by("play", *features, "next_play", maintain_order=True)
        .agg(sum_in_order(pl.col("count", _EXCESS_COLUMNS)))
        .collect(engine="in-memory")
    )


def _solve_play_chain(transitions: pl.DataFrame, play_counts: FloatArray) -> FloatArray:
    """Return each play's excess vector, of shape (play_count, 2 * event type count).

    The chain has two states per play: one for the acting team's events, one for the opponent's.
    """
    plays, play_count = transitions["play"].to_numpy().astype(np.int64), len(play_counts)
    weights = 1 / (play_counts + PLAY_PRIOR_COUNT)
    rewards = weights * [
        sum_by_group(plays, column.to_numpy(), play_count)
        for column in transitions.select(_EXCESS_COLUMNS)
    ]
    continuing = transitions.filter(pl.col("next_play") != _TERMINAL)
    sources, targets = continuing.select(pl.col("play", "next_play").cast(pl.Int64)).to_numpy().T
    chain = MarkovChain(
        2 * play_count,
        np.r_[sources, sources + play_count],
        np.r_[targets, (targets + play_count) % (2 * play_count)],
        np.tile(continuing["count"].to_numpy() * weights[sources], 2),
    )
    solution = solve_bellman_equation(chain, rewards.reshape(-1, 2 * play_count))
    return solution.values.reshape(-1, play_count).T


def _shrink_splits(returns: pl.DataFrame, parents: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Return the mean of `returns` by `key`, shrunk toward the `parents` at `key[:-1]`."""
    posterior_means = [
        (pl.col(name) + SPLIT_PRIOR_COUNT * pl.col(f"{name}_parent"))
        / (pl.col("count") + SPLIT_PRIOR_COUNT)
        for name in parents.select(_EXCESS_COLUMNS).columns
    ]
    return (
        returns.lazy()
        .group_by(key)
        .agg(sum_in_order(pl.col("count", _EXCESS_COLUMNS)))
        .sort(key)
        .join(
            parents.lazy(), on=key[:-1], nulls_equal=True, suffix="_parent", maintain_order="left"
        )
        .select(*key, "count", *posterior_means, depth=len(key) - 1)
        .collect(engine="in-memory")
    )


def _compute_pre_action_baselines(excess: FloatArray, play_counts: FloatArray) -> FloatArray:
    """Return the mean excess of both teams' faceoffs, or puck battles, in one zone of the rink."""
    strengths = [
        STRENGTH_STATES.index(_OPPONENT_STRENGTHS.get(name, name)) for name in STRENGTH_STATES
    ]
    # The last axis holds the total excess of each event class, then the count.
    totals = np.c_[excess * play_counts[:, None], play_counts].reshape(
        -1, len(ZONES), len(STRENGTH_STATES), excess.shape[1] + 1
    )
    opponent = totals[:, ::-1, strengths]
    totals = totals + np.concatenate([_swap_teams(opponent[..., :-1]), opponent[..., -1:]], axis=-1)
    battle_totals = totals[[STANDARD_ACTION_TYPES.index(name) for name in PUCK_BATTLE_TYPES]].sum(
        axis=0
    )
    totals[np.arange(len(totals)) != STANDARD_ACTION_TYPES.index("faceoff")] = battle_totals
    return (totals[..., :-1] / totals[..., -1:].clip(1)).reshape(excess.shape)


def _to_columns(excess: FloatArray) -> list[pl.Series]:
    return [pl.Series(f"surplus_{index}", column) for index, column in enumerate(excess.T)]


def _swap_teams(excess: FloatArray) -> FloatArray:
    return excess[..., np.arange(excess.shape[-1]) ^ 1]
