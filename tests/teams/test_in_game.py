from types import SimpleNamespace

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.schema.tables import EVENTS, conform_to_schema
from puckvalue.teams.in_game import compute_win_chances


def replay_events(*events, pregame=0.6, result=None, is_playoff=False):
    """Each event is "PERIOD SECONDS TYPE SIDE [penalty minutes]", at five skaters a side."""
    rows, lead = [], 0
    for number, event in enumerate(events, start=1):
        period, seconds, event_type, side, minutes, *_ = *event.split(), None
        rows.append((number, int(period), int(seconds), event_type, side, minutes, lead))
        lead += (event_type == "goal") * (1 if side == "home" else -1)
    names = "event_number period period_seconds event_type side penalty_minutes goal_diff"
    table = pl.DataFrame(rows, names.split(), orient="row").with_columns(
        game_id=1, home_skaters=5, away_skaters=5, is_shootout=pl.col("period") == 5
    )
    game = pl.select(
        game_id=pl.lit(1, pl.Int64),
        is_playoff=is_playoff,
        is_complete=result is not None,
        home_goals=result or 0,
        away_goals=0,
        home_win_probability=pregame,
    )
    games = SimpleNamespace(games=game, events=conform_to_schema(table, EVENTS))
    return compute_win_chances(games, game, pv.read_league_rules().get_season(2018))


@pytest.mark.parametrize("is_playoff", [False, True])
@pytest.mark.parametrize("pregame", [0.2, 0.5, 0.731])
def test_win_probabilities_start_at_the_pregame_probability(pregame, is_playoff):
    probabilities = replay_events("1 0 faceoff home", pregame=pregame, is_playoff=is_playoff)
    assert probabilities["home_win_chance"].item() == pytest.approx(pregame)


def test_win_probabilities_stay_at_the_result_after_an_overtime_goal():
    probabilities = replay_events(
        "4 0 faceoff home", "4 9 goal away", "4 9 penalty away 2", "4 9 hit home"
    )
    assert probabilities["home_win_chance"].to_list()[1:] == [0, 0, 0]


def test_win_probabilities_end_at_the_shootout_result():
    probabilities = replay_events("4 290 shot home", "5 0 goal away", "5 0 shot home", result=-1)
    assert probabilities["home_win_chance"].to_list() == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_win_probabilities_net_the_penalties_at_one_stoppage():
    single = replay_events("2 60 penalty home 2")["win_chance_added"].item()
    penalties = ["away 5", "home 5", "away 2", "home 2", "home 2", "away 10"]
    netted = replay_events(*(f"2 60 penalty {penalty}" for penalty in penalties))
    assert single < -0.02
    assert netted["win_chance_added"].to_list() == [0, single, 0, 0, 0, 0]


def test_win_probabilities_of_a_run_join_the_prediction_to_the_result(league_run):
    probabilities = league_run.table("win_chances").join(
        league_run.table("events"), on=["game_id", "event_number"], maintain_order="left"
    )
    assert probabilities.filter(event_type="penalty")["win_chance_added"].max() <= 0
    ends = (
        probabilities.group_by("game_id")
        .agg(first=pl.first("home_win_chance"), last=pl.last("home_win_chance"))
        .join(league_run.table("game_predictions"), on="game_id")
        .join(league_run.table("results"), on="game_id")
    )
    assert (ends["first"] - ends["home_win_probability"]).abs().max() < 1e-9
    assert (ends["last"] == (ends["home_goals"] > ends["away_goals"])).all()
