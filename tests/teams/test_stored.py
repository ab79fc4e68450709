from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.teams.matchup import predict_matchup
from puckvalue.teams.stored import simulate_run_odds


@pytest.fixture
def teams(league_run):
    return league_run.table("games").select("home_team", "away_team").row(-1)


def get_probability(matchup):
    return matchup.prediction["home_win_probability"].item()


def test_simulate_run_odds_without_changes_equals_the_stored_odds(league_run):
    assert_frame_equal(
        simulate_run_odds(league_run), league_run.table("season_odds").filter(season=2031)
    )


def test_simulate_run_odds_stronger_team_gains_playoff_probability(league_run, teams):
    before, after = (
        simulate_run_odds(league_run, {teams[0]: goals}, as_of=date(2031, 9, 1))
        .filter(team=teams[0])["playoff_probability"]
        .item()
        for goals in (0, 0.2)
    )
    assert 0.02 < after - before < 0.2
    with pytest.raises(pv.UsageError, match="No team is called NOPE"):
        simulate_run_odds(league_run, {"NOPE": 1})


def test_season_odds_history_narrows_over_the_season(league_run):
    widths = (
        league_run.table("season_odds_history")
        .filter(season=2031)
        .group_by("as_of", maintain_order=True)
        .agg(width=(pl.col("points_upper") - pl.col("points_lower")).mean())["width"]
    )
    assert len(widths) == 9
    assert widths.is_sorted(descending=True)


def test_team_ratings_components_sum_to_the_rating(league_run):
    ratings = league_run.table("team_ratings")
    components = ratings.select("offense", "defense", "special_teams", "goaltending", "team_effect")
    assert (components.sum_horizontal() - ratings["rating"]).abs().max() < 1e-12
    assert ratings.height == 2 * league_run.table("games").height


def test_predict_matchup_factors_sum_to_the_goal_difference(league_run, teams):
    matchup = predict_matchup(league_run, teams, back_to_back_teams=teams[:1])
    assert sum(matchup.factors.values()) == pytest.approx(
        matchup.prediction["expected_goal_difference"].item()
    )
    home, away = (matchup.players.filter(team=team)["goals"].sum() for team in teams)
    assert home - away == pytest.approx(matchup.factors["players"])
    assert matchup.factors["rest"] < 0 < matchup.factors["home_ice"]


def test_predict_matchup_moved_skater_leaves_a_replacement(league_run, teams):
    latest = predict_matchup(league_run, teams)
    best_id = latest.players.filter(team=teams[0], position="F")["player_id"][0]
    removed = predict_matchup(league_run, teams, removed_ids=[best_id])
    moved = predict_matchup(league_run, teams, added_ids=[[], [best_id]])
    assert get_probability(moved) < get_probability(removed) < get_probability(latest)
    assert moved.players.height == latest.players.height
    assert moved.players.filter(player_id=best_id)["team"].to_list() == [teams[1]]
    assert moved.players.filter(pl.col("player_id").is_null())["team"].to_list() == [teams[0]]


def test_predict_matchup_removed_goalie_starts_the_backup(league_run, teams):
    def get_starter_id(*removed_ids):
        players = predict_matchup(league_run, teams, removed_ids).players
        return players.filter(team=teams[0], position="G")["player_id"].item()

    starter_id = get_starter_id()
    goalies = league_run.table("ratings").filter(season=2031, team=teams[0], position="G")
    assert get_starter_id(starter_id) in set(goalies["player_id"]) - {starter_id}
