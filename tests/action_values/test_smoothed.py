from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scraper_rows import AWAY, build_game, build_row

import puckvalue as pv
from puckvalue.action_values.rewards import parse_reward
from puckvalue.action_values.smoothed import situations
from puckvalue.action_values.smoothed.features import build_action_features
from puckvalue.action_values.smoothed.manpower import FULL_STRENGTH, MANPOWER_STATES
from puckvalue.action_values.smoothed.rates import TransitionRates
from puckvalue.schema.constants import EventType

VALUE_COLUMNS = ["home_value", "away_value", "impact", "expected_goals"]
REWARDS = ["next_goal", "goal_difference", "next_penalty", "win", "goal=1,shot=0.1"]
EVENT_TYPE = pl.col("event_type")


def compute_mean_impacts(actions):
    return dict(actions.group_by("event_type").agg(pl.col("impact").mean()).rows())


def test_solve_situations_constant_rates_matches_the_closed_form():
    """Home scores 3 goals per 60 and away 2; every other rate is zero."""
    per_second = np.zeros((9, 7, len(MANPOWER_STATES), 5, len(MANPOWER_STATES)))
    per_second[:, :, :, 1, FULL_STRENGTH] = 3 / 3600
    per_second[:, :, :, 2, FULL_STRENGTH] = 2 / 3600

    def solve_values(reward):
        """Return the values with home two goals ahead and 60 seconds left."""
        rates = TransitionRates(["goal", "penalty"], per_second)
        table = situations.solve_situations(rates, parse_reward(reward), FULL_STRENGTH)
        by_situation = table[:, 0].reshape(*situations.GRID_SHAPE, 2)
        return by_situation[0, list(situations.CLOCKS).index(3540), situations.MAX_LEAD + 2, 0]

    goal_probability = 1 - np.exp(-5 / 60)
    expected = [0.6 * goal_probability, 0.4 * goal_probability]
    assert solve_values("next_goal") == pytest.approx(expected, rel=0.01)
    assert solve_values("goal_difference") == pytest.approx([1 / 60, -1 / 60], rel=0.01)
    assert solve_values("win") == pytest.approx([1, 0], abs=0.001)


def test_manpower_codes_penalties_and_empty_nets_give_the_expected_states():
    short_handed = AWAY[1:]
    rows = [
        build_row("PENL", 1, 100, "AWY", "Def", [201, 101], Type="Hooking(2 min)"),
        build_row("FAC", 1, 100, "HOM", "Off", [101, 202], away=short_handed),
        build_row("SHOT", 1, 195, "HOM", "Off", [101], away=short_handed),
        build_row("PENL", 1, 300, "AWY", "Def", [201, 101], Type="Fighting (maj)(5 min)"),
        build_row("FAC", 1, 300, "HOM", "Off", [102, 202]),
        build_row("PENL", 1, 400, "AWY", "Def", [202, 102], Type="Roughing(2 min)"),
        build_row("PENL", 1, 400, "HOM", "Off", [102, 202], Type="Roughing(2 min)"),
        build_row("GOAL", 1, 700, "HOM", "Off", [101]),
        build_row("SHOT", 2, 10, "AWY", "Off", [201], away=[*AWAY[:5], 206]),
        build_row("SHOT", 3, 1150, "AWY", "Off", [201], away=[*AWAY[:5], 206]),
    ]
    codes = build_action_features(pv.read_games(build_game(rows)))["manpower_after"]
    assert [str(MANPOWER_STATES[code]) for code in codes] == [
        "5v4, up to 120 s left",
        "5v4, up to 120 s left",
        "5v4, up to 30 s left",
        "5v5",
        "5v5",
        "5v4, up to 120 s left",
        "4v4",
        "5v5",
        "5v6, delayed call",
        "5v6, away net empty",
    ]


def test_rate_simulated_league_orders_mean_impacts_by_action_type(league_actions):
    impacts = compute_mean_impacts(league_actions)
    assert impacts["penalty"] < -0.05 < impacts["giveaway"] < 0
    assert 0 < impacts["takeaway"] < impacts["shot"] < impacts["goal"] < 0.5
    assert min(impacts["faceoff"], impacts["blocked_shot"]) > 0


@pytest.mark.parametrize("outcome", ["goal", "shot", "missed_shot"])
def test_rate_attempt_outcome_changed_keeps_the_values(
    league, league_model, league_actions, outcome
):
    """Each game is truncated at its 20th attempt, which also checks for look-ahead leakage."""
    is_attempt = EVENT_TYPE.is_in(["goal", "shot", "missed_shot"])
    attempt_number = is_attempt.cum_sum().over("game_id")
    is_last = is_attempt & (attempt_number == 20)
    events = league.games.events.filter((attempt_number < 20) | is_last).with_columns(
        event_type=pl.when(is_last).then(pl.lit(outcome)).otherwise(EVENT_TYPE).cast(EventType)
    )
    changed = league_model.rate(replace(league.games, events=events))
    original = league_actions.join(changed, on=["game_id", "event_number"], how="semi")
    assert_frame_equal(changed.select(VALUE_COLUMNS), original.select(VALUE_COLUMNS))


@pytest.mark.slow
def test_expected_goals_fields_null_only_for_goals_does_not_leak_the_outcome(league):
    is_masked = (EVENT_TYPE == "goal") & (pl.col("event_number") % 2 == 0)
    games = league.games.with_columns(
        pl.when(~is_masked).then(pl.col("x_feet", "y_feet", "shot_type"))
    )
    actions = pv.fit(games).rate(games)
    assert actions.filter(is_masked)["expected_goals"].median() < 0.1


@pytest.mark.slow
def test_rate_sides_swapped_gives_symmetric_values(league, league_actions, mirrored_games):
    same_rinks = replace(mirrored_games, games=league.games.games)
    mirrored = pv.fit(same_rinks).rate(same_rinks)
    assert_frame_equal(
        league_actions.select("impact", "home_value", "away_value"),
        mirrored.select("impact", home_value="away_value", away_value="home_value"),
        abs_tol=1e-5,
    )


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.slow
def test_fit_one_game_without_optional_fields_gives_bounded_values(reward):
    minimal_game = build_game().select(~pl.selectors.matches("Player|Goalie|^[xy]C$"))
    games = pv.read_games(minimal_game)
    actions = pv.fit(games, reward=reward).rate(games)
    assert actions.select(pl.all_horizontal(pl.col(VALUE_COLUMNS[:3]).abs() < 10).all()).item()
    assert actions["impact"].null_count() == 0
    # Three of the game's four attempts scored, and the prior scoring probability is 0.07.
    assert 0.07 < actions["expected_goals"].mean() < 0.5


@pytest.mark.slow
def test_rate_each_reward_satisfies_its_invariant(league):
    games = league.games.filter(season=2030)
    actions_by_reward = {reward: pv.fit(games, reward=reward).rate(games) for reward in REWARDS[1:]}
    assert (
        actions_by_reward["goal_difference"]["home_value"]
        + actions_by_reward["goal_difference"]["away_value"]
    ).abs().max() < 1e-4
    assert (
        actions_by_reward["win"]["home_value"] + actions_by_reward["win"]["away_value"] - 1
    ).abs().max() < 1e-4
    penalties = actions_by_reward["next_penalty"].filter(event_type="penalty", side="home")
    assert penalties.select("home_value", "away_value").unique().rows() == [(0, 1)]
    with_shot_reward, without_shot_reward = (
        compute_mean_impacts(actions_by_reward[name])["shot"]
        for name in (REWARDS[4], "goal_difference")
    )
    assert with_shot_reward - without_shot_reward == pytest.approx(0.1, abs=0.03)


def test_situation_table_playoff_overtime_has_goal_probability_one(league_model):
    table = league_model.situation_table().filter(game_seconds=3600, goal_diff=0, manpower="5v5")
    totals = table.select("is_playoff", pl.col("home_value") + pl.col("away_value"))
    assert totals.filter(is_playoff=True)["home_value"].min() == pytest.approx(1, abs=1e-4)
    assert totals.filter(is_playoff=False)["home_value"].max() < 0.9


@pytest.mark.slow
def test_fit_custom_feature_splits_plays_and_survives_saving(league, tmp_path):
    games = league.games.with_columns(is_wide=pl.col("y_feet").abs() > 20)
    model = pv.fit(games, features=["is_wide"])
    without_features = pv.fit(games, features=[])
    assert model.summary()["plays"] > 2 * without_features.summary()["plays"]
    model.save(tmp_path)
    assert_frame_equal(pv.load_model(tmp_path).rate(games), model.rate(games), check_exact=True)
    with pytest.raises(pv.UsageError, match="is_wide"):
        model.rate(league.games)
    with pytest.raises(pv.UsageError, match="bins"):
        pv.fit(games, features=["period_seconds"])


@pytest.mark.slow
def test_expected_goals_outcome_dependent_field_is_masked(league):
    def predict_expected_goals(**is_recorded):
        masked_columns = (
            pl.when(condition).then(pl.col(f"^.*{name}$"))
            for name, condition in is_recorded.items()
        )
        games = league.games.filter(season=2030).with_columns(*masked_columns)
        return pv.fit(games).rate(games)["expected_goals"]

    on_net, never = EVENT_TYPE != "missed_shot", pl.lit(False)
    assert predict_expected_goals(shot_type=on_net).equals(predict_expected_goals(shot_type=never))
    assert predict_expected_goals(net_empty=EVENT_TYPE == "goal").max() < 0.7


def test_rate_penalty_shot_is_charged_to_the_penalty(league_model):
    rows = [
        build_row("FAC", 1, 0, "HOM", "Neu", [101, 201]),
        build_row("PENL", 1, 100, "AWY", "Def", [201, 101], Type="PS-Hooking on breakaway(0 min)"),
        build_row("SHOT", 1, 100, "HOM", "Off", [101], Description="Penalty Shot, Wrist"),
    ]
    _, penalty, shot = league_model.rate(pv.read_games(build_game(rows))).to_dicts()
    assert penalty["impact"] == pytest.approx(-shot["expected_goals"], abs=0.06)
    assert (shot["impact"], shot["finishing"]) == pytest.approx((0, -0.3))


@pytest.mark.parametrize("name", ["game_seconds", "count", "play", "next_play"])
@pytest.mark.slow
def test_fit_custom_feature_with_an_internal_column_name_gives_finite_impacts(name):
    games = pv.read_games(build_game()).with_columns(pl.col("period").alias(name))
    assert pv.fit(games, features=[name]).rate(games)["impact"].is_finite().all()


@pytest.mark.slow
def test_rate_feed_without_lineups_still_ranks_goalies(statsapi_games):
    actions = pv.fit(statsapi_games).rate(statsapi_games)
    by_season = pv.player_seasons(pv.player_games(statsapi_games, actions))
    assert abs(by_season["goals_saved"].sum()) < 50
    assert pv.rank(by_season, "goals_saved", position="G")["name"][0] == "Carey Price"
