"""Reward functions.

A team's value is its expected future reward. Every reward is signed so that more is better for the
team that receives it, so a positive impact is always good for the acting player.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import ACTION_TYPES, NON_ACTION_TYPES, SIDES
from puckvalue.stats.arrays import FloatArray

# Larger than any practical weight, and small enough that sums over a league's history are finite.
MAX_WEIGHT = 1e9
WEIGHTS_EXAMPLE = "goal=1,shot=0.1"


@dataclass(frozen=True)
class Reward:
    """The reward of each event type, to the acting team and to its opponent."""

    name: str
    to_actor: Mapping[str, float] = frozendict()
    to_opponent: Mapping[str, float] = frozendict()
    # Event types that end the episode.
    absorbing_types: tuple[str, ...] = ()
    # Whether the winner receives a terminal reward of 1.
    has_win_reward: bool = False

    def to_array(self, event_types: Sequence[str]) -> FloatArray:
        """Return the rewards by receiving team, event type and acting side (home, away, none)."""
        rewards = np.zeros((len(SIDES), len(event_types), len(SIDES) + 1))
        for actor, opponent in ((0, 1), (1, 0)):
            rewards[actor, :, actor] = [self.to_actor.get(name, 0) for name in event_types]
            rewards[opponent, :, actor] = [self.to_opponent.get(name, 0) for name in event_types]
        return rewards

    @property
    def advantage_scale(self) -> float:
        """The factor in `advantage = advantage_scale * (own value - opponent's value)`.

        It is 0.5 for a zero-sum reward, where the difference would count each gain twice.
        """
        return 1.0 if self.absorbing_types else 0.5


NAMED_REWARDS = {
    reward.name: reward
    for reward in (
        Reward("next_goal", to_actor={"goal": 1}, absorbing_types=("goal",)),
        Reward("goal_difference", to_actor={"goal": 1}, to_opponent={"goal": -1}),
        # The offending team is the actor of a penalty, so the reward goes to its opponent.
        Reward("next_penalty", to_opponent={"penalty": 1}, absorbing_types=("penalty",)),
        Reward("win", has_win_reward=True),
    )
}

type RewardLike = str | Mapping[str, float] | Reward


def parse_reward(reward: RewardLike) -> Reward:
    """Parse a reward's name, a mapping of action types to weights, or text like `goal=1,shot=0.1`.

    Weights define a zero-sum reward with no absorbing events.
    """
    if isinstance(reward, Reward):
        return reward
    if isinstance(reward, Mapping):
        return _build_weighted_reward(reward.items())
    if isinstance(reward, str) and "=" in reward:
        terms = [term.partition("=") for term in reward.split(",") if term.strip()]
        return _build_weighted_reward((name, weight) for name, _, weight in terms)
    if isinstance(reward, str) and reward.strip().lower() in NAMED_REWARDS:
        return NAMED_REWARDS[reward.strip().lower()]
    raise UsageError(
        f"reward must be one of {', '.join(NAMED_REWARDS)}, or weights such as {WEIGHTS_EXAMPLE}; "
        f"got {reward!r}."
    )


def validate_reward_types(reward: Reward, action_types: Sequence[str]) -> None:
    """Raise `UsageError` if `reward` has a weight on a type that is not in `action_types`."""
    for name in reward.to_actor:
        if name not in action_types:
            raise _build_type_error(name, action_types)


def _build_type_error(name: str, action_types: Sequence[str]) -> UsageError:
    return UsageError(
        f"reward has a weight on {name!r}, which is not an action type of the games. Use weights "
        f"such as {WEIGHTS_EXAMPLE}, on {', '.join(action_types)}."
    )


def _build_weighted_reward(terms: Iterable[tuple[str, str | float]]) -> Reward:
    weights: dict[str, float] = {}
    for raw_name, raw_weight in terms:
        name = str(raw_name).strip().lower()
        if name in NON_ACTION_TYPES or not re.fullmatch(r"\w+", name):
            raise _build_type_error(raw_name, ACTION_TYPES)
        if name in weights:
            raise UsageError(f"reward has two weights on {name}. Give each action type one.")
        try:
            weights[name] = float(raw_weight)
        except TypeError, ValueError, OverflowError:
            weights[name] = math.nan
        if not abs(weights[name]) <= MAX_WEIGHT:
            raise UsageError(
                f"The reward weight on {name} must be a number of magnitude at most "
                f"{MAX_WEIGHT:,.0f}; got {raw_weight!r}."
            )
    weights = {name: weight for name, weight in sorted(weights.items()) if weight}
    if not weights:
        raise UsageError(f"reward has no nonzero weight. Use weights such as {WEIGHTS_EXAMPLE}.")
    return Reward(
        name=",".join(f"{name}={weight!r}".removesuffix(".0") for name, weight in weights.items()),
        to_actor=weights,
        to_opponent={name: -weight for name, weight in weights.items()},
    )
