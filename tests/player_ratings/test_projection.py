from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.player_ratings.projection import project_ratings


@pytest.fixture(scope="module")
def ratings(league_run):
    return league_run.table("ratings")


def test_project_ratings_later_seasons_do_not_change_result(ratings):
    assert_frame_equal(project_ratings(ratings, 2030), project_ratings(ratings.filter(season=2030)))


def test_project_ratings_young_player_gains_and_old_player_declines(ratings):
    player = ratings.filter(season=2030, position="F").sort("toi_seconds")[-30]
    young, old = (
        project_ratings(player.with_columns(age=age, rating=0.1), season_count=3)["rating"]
        for age in (20.0, 34.0)
    )
    assert young[-1] > 0.1 > old[-1]


def test_project_ratings_interval_contains_war_and_widens_per_hour(ratings):
    projections = project_ratings(ratings).filter(position="F")
    assert projections.select(pl.col("war").is_between("war_lower", "war_upper").all()).item()
    width = ((pl.col("war_upper") - pl.col("war_lower")) / pl.col("toi_seconds")).mean()
    widths = projections.group_by("season").agg(width=width).sort("season")["width"]
    assert widths.len() == 8
    assert widths[-1] > widths[0]


def test_project_ratings_rules_set_the_season_length(ratings):
    table = ratings.filter(season=2030).with_columns(season=2024, team_games=82, games_played=82)
    games = project_ratings(table, season_count=2, rules=pv.read_league_rules())["games_played"]
    unchanged = project_ratings(table, season_count=2)["games_played"]
    assert (games / unchanged).head(2).to_list() == pytest.approx([1, 84 / 82])


def test_project_players_as_of_uses_only_earlier_games(league, league_actions):
    as_of = date(2031, 9, 1)
    projections = pv.project_players(league.games, league_actions, as_of, season_count=2)
    earlier = pv.project_players(league.games.filter(season=2030), league_actions, as_of, 2)
    assert projections["season"].unique().to_list() == [2031, 2032]
    assert_frame_equal(projections, earlier)


@pytest.mark.parametrize("season_count", [0, 31])
def test_project_players_invalid_season_count_raises(league, league_actions, season_count):
    with pytest.raises(pv.UsageError, match="season_count"):
        pv.project_players(league.games, league_actions, season_count=season_count)
