from dataclasses import replace

import polars as pl
import pytest
from passing import cross_validate
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.schema.constants import EventType

EVENT_KEY = ["game_id", "event_number"]
IS_PASS = pl.col("event_type") == "pass"
COLUMNS = ("period_seconds", "event_type", "side", "player_name", "x_feet", "y_feet")
COLUMNS += ("end_x_feet", "end_y_feet", "is_successful")
FACEOFF = (0, "faceoff", "home", "Ada Alm", 0, 0)


def build_game(*plays):
    rows = [dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, play, strict=False)) for play in plays]
    table = pl.DataFrame(rows, infer_schema_length=None).with_columns(
        game_id=1, season=2030, home_team=pl.lit("N"), away_team=pl.lit("S"), period=1
    )
    return pv.read_games(table)


def rate_last(model, *plays):
    return model.rate(build_game(FACEOFF, *plays)).row(-1, named=True)


@pytest.fixture(scope="module")
def default_model():
    """A model that has seen no pass, and therefore values passes by the shipped defaults."""
    return pv.fit(build_game(FACEOFF))


@pytest.fixture(scope="module")
def passing_league():
    return pv.simulate(seasons=1, teams=4, games_per_team=40, passes=True)


@pytest.fixture(scope="module")
def passing_model(passing_league):
    return pv.fit(passing_league.games)


@pytest.fixture(scope="module")
def passing_actions(passing_league, passing_model):
    return passing_model.rate(passing_league.games)


def test_rate_pass_is_worth_the_change_from_start_to_end(default_model):
    def rate_pass(*end_and_result):
        play = (10, "pass", "home", "Ada Alm", 40, 35, *end_and_result)
        return rate_last(default_model, play)["impact"]

    to_slot, backward = rate_pass(78, 0, True), rate_pass(10, 35, True)
    assert to_slot > 0.02
    assert rate_pass(40, 35, True) == 0
    assert rate_pass(78, 0, False) == rate_pass(10, 35, False) < backward < 0


def test_rate_zone_entry_that_restates_a_pass_has_no_impact(default_model):
    completed = (10, "pass", "home", "Ada Alm", -30, 30, 10, 30, True)
    restated, carried = (
        rate_last(default_model, completed, (12, "zone_entry", "home", name, 26, 30))["impact"]
        for name in ("Ada Alm", "Bea Berg")
    )
    assert restated == 0
    assert carried > 0.005


def test_rate_pass_without_end_point_ends_at_the_next_action(default_model):
    shot = (11, "shot", "home", "Bea Berg", 78, 0)
    implicit, explicit = (
        default_model.rate(build_game(FACEOFF, (10, "pass", "home", "Ada Alm", 40, 35, *end), shot))
        for end in ((), (78, 0))
    )
    assert_frame_equal(implicit, explicit)


def test_expected_goals_pass_across_the_slot_raises_them(default_model):
    across, along = (
        rate_last(
            default_model,
            (10, "pass", "home", "Ada Alm", *start, 78, -10, True),
            (11, "shot", "home", "Bea Berg", 78, -10),
        )["expected_goals"]
        for start in ((78, 20), (60, -26))
    )
    assert across > 1.2 * along


def test_fit_games_without_passes_does_not_load_the_defaults(monkeypatch):
    monkeypatch.setattr("puckvalue.action_values.smoothed.model.load_defaults", None)
    games = build_game(FACEOFF, (11, "shot", "home", "Bea Berg", 78, -10))
    model = pv.fit(games)
    assert model.rate(games).height == 2
    with pytest.raises(pv.UsageError, match="no passes"):
        model.build_puck_value_table()


@pytest.mark.slow
def test_cross_validate_big_data_cup_passes_predict_attempts_better(real_data):
    games = pv.read_games(real_data / "other_leagues" / "BDC_2024_Womens_Data.csv")
    attempts = cross_validate(games).row(0, named=True)
    assert attempts["lower"] > 0
    assert attempts["games_improved"] == len(games)


@pytest.mark.slow
def test_compute_passing_value_recovers_the_planted_skill(passing_league, passing_actions):
    players = pv.compute_passing_value(passing_league.games, passing_actions).join(
        passing_league.skills, on=["season", "player_id"]
    )
    assert players.select(pl.corr("passing_value", "passing")).item() > 0.7
    widths = players["value_per_100_upper"] - players["value_per_100_lower"]
    assert widths[players["pass_count"].arg_min()] > widths[players["pass_count"].arg_max()] > 0


@pytest.mark.slow
def test_credits_with_passes_replace_the_assist_shares(passing_league, passing_actions):
    credits = pv.credits(passing_league.games, passing_actions)
    assert passing_league.games.events["first_assist_id"].count() > 0
    assert credits.filter(role="first_assist").is_empty()
    assert credits.group_by("game_id").agg(pl.sum("credit"))["credit"].abs().max() < 1e-9
    assert pv.breakdown(credits).filter(source="passes")["credit"].sum() == pytest.approx(
        passing_actions.filter(IS_PASS)["impact"].sum()
    )


@pytest.mark.slow
def test_compute_war_with_passes_moves_value_to_good_passers(passing_league, passing_actions):
    games = passing_league.games
    renamed = pl.when(IS_PASS).then(pl.lit("touch", EventType)).otherwise("event_type")
    with_credit, without_credit = (
        pv.compute_war(version, passing_actions)
        .group_by("player_id", maintain_order=True)
        .agg(pl.sum("even_strength_offense"))
        for version in (games, games.with_columns(event_type=renamed))
    )
    changes = with_credit.with_columns(
        change=pl.col("even_strength_offense") - without_credit["even_strength_offense"]
    ).join(passing_league.skills, on="player_id")
    assert changes.select(pl.corr("change", "passing")).item() > 0.5


@pytest.mark.slow
def test_build_puck_value_table_fewer_games_widen_the_intervals(passing_league, passing_model):
    games = passing_league.games
    one_game_model = pv.fit(games.filter(game_id=games.games["game_id"][0]))
    few, many = (
        model.build_puck_value_table().select(pl.col("value_upper") - pl.col("value_lower"))
        for model in (one_game_model, passing_model)
    )
    assert few.mean().item() > 2 * many.mean().item()


@pytest.mark.slow
def test_load_model_with_passes_rates_identically(
    passing_league, passing_model, passing_actions, tmp_path
):
    passing_model.save(tmp_path)
    assert pv.load_model(tmp_path).rate(passing_league.games).equals(passing_actions)


@pytest.mark.slow
def test_fit_custom_feature_changes_the_value_of_passes(passing_league):
    games = passing_league.games
    precedes_shot = pl.col("event_type").shift(-1).is_in(["shot", "goal", "missed_shot"])
    games = replace(games, events=games.events.head(8000)).with_columns(is_open=precedes_shot)
    games = games.filter(pl.col("game_id") < games.events["game_id"].max())
    passes = pv.fit(games, features=["is_open"]).rate(games).join(games.events, on=EVENT_KEY)
    passes = passes.filter(IS_PASS, "is_successful", zone="offensive")
    means = dict(passes.group_by("is_open").agg(pl.mean("impact")).rows())
    assert means[True] > means[False] + 0.005
