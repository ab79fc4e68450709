from dataclasses import replace

import pytest
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.action_values.rewards import parse_reward


@pytest.fixture(scope="module")
def one_game():
    return pv.read_games(build_game())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "neural"}, "method must be one of smoothed, published"),
        ({"method": "published", "features": []}, "features requires method 'smoothed'"),
        ({"solver": pv.ValueIteration()}, "requires method 'published'"),
        ({"features": "altitude"}, "'altitude' is neither a column"),
        ({"reward": "style"}, "reward must be one of next_goal"),
        ({"reward": "dive=1"}, "'dive', which is not an action type"),
        ({"reward": "hit=1,HIT=2"}, "two weights on hit"),
        ({"reward": "hit=many"}, "weight on hit must be a number"),
        ({"reward": {"hit": float("inf")}}, "weight on hit must be a number"),
        ({"reward": {"hit": 0}}, "no nonzero weight"),
    ],
)
def test_fit_invalid_argument_raises(one_game, arguments, message):
    with pytest.raises(pv.UsageError, match=message):
        pv.fit(one_game, **arguments)


def test_fit_no_actions_raises(one_game):
    with pytest.raises(pv.UsageError, match="no actions"):
        pv.fit(replace(one_game, events=one_game.events.filter(event_type="stoppage")))


def test_parse_reward_weights_have_a_canonical_name_that_round_trips():
    reward = parse_reward({"shot": 0.1, " Goal": 1, "hit": 0})
    assert reward.name == "goal=1,shot=0.1"
    assert parse_reward(reward.name) == reward
