import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.schema.constants import ACTION_TYPES


def compute_event_rates(games):
    in_play = games.events.filter(~pl.col("is_shootout"), pl.col("event_type").is_in(ACTION_TYPES))
    return dict(in_play.group_by("event_type").agg(pl.len() / len(games)).rows())


def test_simulate_equal_seeds_give_identical_events():
    events, repeated_events, other_seed_events = (
        pv.simulate(1, 4, 3, seed).games.events for seed in (1, 1, 2)
    )
    assert_frame_equal(events, repeated_events)
    assert not events.equals(other_seed_events)


def test_simulate_games_are_complete_and_have_no_problems(league):
    games = league.games
    assert games.is_simulated
    assert games.problems.is_empty()
    assert games.games["is_complete"].all()
    assert (games.games["home_goals"] != games.games["away_goals"]).all()
    assert games.games["is_playoff"].any()


def test_simulate_events_cover_every_strength(league):
    events = league.games.events.filter(~pl.col("is_shootout"))
    strengths = set(events.select("home_skaters", "away_skaters").rows())
    assert strengths >= {(5, 5), (5, 4), (4, 5), (4, 4), (3, 3), (6, 5), (5, 3)}
    assert events["home_net_empty"].any()


def test_simulate_acting_player_is_on_ice(league):
    for side in ("home", "away"):
        actions = league.games.events.filter(side=side)
        assert actions.select(pl.col("player_id").is_in(pl.col(f"{side}_on_ice")).all()).item()


@pytest.mark.slow
def test_simulate_skill_correlates_with_plus_minus():
    league = pv.simulate(seasons=1, teams=16, seed=3)
    totals = league.games.appearances.group_by("player_id").agg(pl.col("plus_minus").sum())
    skaters = league.skills.filter(pl.col("position") != "G").join(totals, on="player_id")
    assert skaters.select(pl.corr("skill", "plus_minus")).item() > 0.3


def test_simulate_every_active_player_has_contract(league):
    assert league.skills.join(league.salaries, on=["season", "player_id"], how="anti").is_empty()


@pytest.mark.parametrize("arguments", [{"teams": 3}, {"seasons": 0}, {"seed": -1}])
def test_simulate_invalid_argument_raises_usage_error(arguments):
    with pytest.raises(pv.UsageError, match=next(iter(arguments))):
        pv.simulate(**arguments)


def test_simulate_event_rates_match_real_rates(league, real_games):
    assert compute_event_rates(league.games) == pytest.approx(
        compute_event_rates(real_games), rel=0.2
    )
