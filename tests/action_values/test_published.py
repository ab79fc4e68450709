import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scraper_rows import build_game, build_row

import puckvalue as pv


def build_one_period_game(number, *plays):
    rows = [build_row("FAC", 1, 0, "HOM", "Neu", [101, 201]), *plays, build_row("GEND", 1, 1200)]
    return build_game(rows, number=number)


@pytest.fixture(scope="module")
def three_games():
    """Four sequences start tied with a home faceoff win. They end in a home goal, a stoppage, an
    away goal and the end of the game, so each team's value is v = 1/4 + v/4 = 1/3.
    """
    return pv.read_games(
        build_one_period_game(20001, build_row("GOAL", 1, 10, "HOM", "Off", [102])),
        build_one_period_game(
            20002,
            build_row("SHOT", 1, 10, "HOM", "Off", [103]),
            build_row("STOP", 1, 10),
            build_row("FAC", 1, 10, "HOM", "Neu", [101, 201]),
            build_row("GOAL", 1, 20, "AWY", "Off", [202]),
        ),
        build_one_period_game(20003),
    )


def test_fit_three_games_matches_the_analytic_solution(three_games):
    model = pv.fit(three_games, method="published")
    start = model.state(0, 0, 1)
    assert (start.support, start.home_value, start.away_value) == pytest.approx((4, 1 / 3, 1 / 3))
    shot = model.state(0, 0, 1, ["faceoff:home:neutral", "shot:home:offensive"])
    assert (shot.support, shot.home_value, shot.away_value) == pytest.approx((2, 2 / 3, 1 / 6))
    assert dict(shot.next_events.select("event_type", "confidence").rows()) == {
        "goal": 0.5,
        "stoppage": 0.5,
    }
    impacts = dict(model.rate(three_games).select("player_id", "impact").rows())
    # The scorer gets the inserted shot's impact, equal to a saved shot's, not the increase to 1.
    assert impacts == pytest.approx({101: 0, 102: 1 / 3, 103: 1 / 3, 202: 2 / 3})


def test_state_and_rate_unseen_history_backs_off_to_the_longest_prefix(three_games):
    model = pv.fit(three_games, method="published")
    unseen = model.state(0, 0, 1, ["faceoff:home:neutral", "hit:away:neutral"])
    assert (unseen.support, unseen.matched_event_count) == (0, 1)
    new_game = build_one_period_game(
        20004,
        build_row("SHOT", 1, 5, "HOM", "Off", [103]),
        build_row("HIT", 1, 9, "AWY", "Neu", [202, 101]),
    )
    actions = model.rate(pv.read_games(new_game))
    assert actions["home_value"].to_list() == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert actions["impact"][-1] == 0


@pytest.mark.parametrize("event", ["dive:home", "shot", "shot:home:attic", "stoppage:home"])
def test_state_malformed_event_raises(three_games, event):
    with pytest.raises(pv.UsageError, match="type:side:zone"):
        pv.fit(three_games, method="published").state(history=[event])


@pytest.fixture(scope="module", params=[1, 2])
def random_games(request):
    return pv.simulate(seasons=1, teams=4, games_per_team=4, seed=request.param).games


@pytest.mark.parametrize("reward", ["next_goal", "goal_difference", "next_penalty", "win", "hit=2"])
@pytest.mark.slow
def test_value_iteration_small_tolerance_converges_to_the_exact_solution(random_games, reward):
    exact = pv.fit(random_games, "published", reward)
    iterated = pv.fit(random_games, "published", reward, pv.ValueIteration(tolerance=1e-14))
    assert abs(exact.solution.values - iterated.solution.values).max() < 1e-8
    assert exact.residual < 1e-10
    assert iterated.sweeps > 10


def test_value_iteration_max_sweeps_reached_reports_nonconvergence(league):
    model = pv.fit(league.games, "published", solver=pv.ValueIteration(max_sweeps=3))
    summary = model.summary()
    assert (summary["sweeps"], summary["converged"]) == (3, False)
    assert summary["residual"] > 0.01


@pytest.mark.slow
def test_rate_sides_swapped_gives_symmetric_values(league, mirrored_games):
    original = pv.fit(league.games, "published").rate(league.games)
    mirrored = pv.fit(mirrored_games, "published").rate(mirrored_games)
    assert_frame_equal(
        original.select("home_value", "away_value", "impact"),
        mirrored.select("impact", home_value="away_value", away_value="home_value"),
        check_column_order=False,
        abs_tol=1e-10,
    )


@pytest.mark.slow
def test_rate_after_save_and_load_is_identical(league, tmp_path):
    train, test = (league.games.filter(season=year) for year in league.games.seasons)
    model = pv.fit(train, "published", "goal=1,shot=0.1")
    model.save(tmp_path)
    assert_frame_equal(pv.load_model(tmp_path).rate(test), model.rate(test), check_exact=True)


def test_state_unseen_context_raises(three_games):
    with pytest.raises(pv.UsageError, match="goal_diff=4, manpower_diff=0, period=1"):
        pv.fit(three_games, "published").state(goal_diff=4)


@pytest.mark.slow
def test_tree_tables_training_games_are_mutually_consistent(league):
    tables = pv.fit(league.games, "published").tree_tables(league.games)
    visits = tables["node_information"].group_by(node_id="ending_id").len()
    event_nodes = tables["nodes"].filter(node_type="event").join(visits, on="node_id", how="left")
    assert (event_nodes["occurrences"] == event_nodes["len"]).all(ignore_nulls=False)
    assert tables["edges"].group_by("from_id").sum()["probability"].max() == pytest.approx(1)
    rewarded = tables["nodes"].join(tables["rewards"], on="node_id").filter(home_reward=1)
    assert rewarded.select("event_type", "side").unique().rows() == [("goal", "home")]


@pytest.mark.slow
def test_fit_real_2018_season_matches_the_reference_values(real_games):
    games = real_games.filter(season=2018)
    model = pv.fit(games, "published")
    summary = model.summary()
    assert (summary["sequences"], summary["states"]) == pytest.approx((81_152, 226_258), rel=0.01)
    for context, values in {
        (0, 0, 1): (0.521, 0.479),
        (0, 1, 1): (0.604, 0.396),
        (0, -1, 1): (0.422, 0.578),
        (1, 0, 3): (0.485, 0.341),
    }.items():
        state = model.state(*context)
        assert (state.home_value, state.away_value) == pytest.approx(values, abs=0.005)
    actions = model.rate(games).filter(~pl.col("is_shootout"))
    means = dict(actions.group_by("event_type").agg(pl.col("impact").mean()).rows())
    expected = {"goal": 0.085, "shot": 0.016, "takeaway": 0.008, "faceoff": 0.008, "hit": -0.001}
    expected |= {
        "blocked_shot": 0.001,
        "missed_shot": -0.001,
        "giveaway": -0.009,
        "penalty": -0.032,
    }
    assert means == pytest.approx(expected, abs=0.005)
