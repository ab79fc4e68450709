from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from puckvalue.teams.team_tables import build_season_team_tables, prepare_team_season


def test_build_season_team_tables_suspension_adding_playoff_round_keeps_every_checkpoint(
    league, league_actions, league_run, build_rules
):
    games = league.games.filter(season=2030, is_playoff=False)
    suspension_date = games.games["date"].sort()[len(games) // 2] + timedelta(1)
    teams = sorted(set(games.games["home_team"]))
    rules = build_rules(
        "first_season = 2030",
        f'divisions = [{{ name = "All", conference = "All", teams = {teams} }}]',
        "playoffs = { team_count = 2, series_lengths = [7] }",
        "[suspension]",
        f"start_date = {suspension_date}",
        'tiebreakers = ["points_percentage"]',
        "playoffs = { team_count = 4, series_lengths = [5, 7] }",
        games_per_team=30,
    )
    tables, _ = build_season_team_tables(
        None,
        prepare_team_season(
            games.filter(pl.col("date") < suspension_date),
            league_actions,
            league_run.table("pregame_ratings"),
            rules,
        ),
    )
    history, is_suspended = tables["season_odds_history"], pl.col("as_of") >= suspension_date
    earlier, latest = history.filter(~is_suspended), history.filter(is_suspended)
    assert earlier["as_of"].n_unique() == 5
    assert earlier["round_2_probability"].count() == 0
    assert latest["round_2_probability"].sum() == pytest.approx(2)
    assert_frame_equal(latest, tables["season_odds"], check_column_order=False)


def test_build_season_team_tables_rules_without_divisions_keep_preseason_odds(
    league, league_actions, league_run, build_rules
):
    rules = build_rules("playoffs = { team_count = 2, series_lengths = [7] }", games_per_team=30)
    games = league.games.filter(season=2030, is_playoff=False)
    tables, _ = build_season_team_tables(
        None, prepare_team_season(games, league_actions, league_run.table("pregame_ratings"), rules)
    )
    preseason = tables["season_odds_history"].filter(as_of=games.games["date"].min())
    assert preseason.height == 8
    assert preseason["playoff_probability"].sum() == pytest.approx(2)


def test_build_season_team_tables_one_game_leaves_unrated_teams_average(
    league, league_actions, league_run
):
    games = league.games.filter(game_id=league.games.games["game_id"][0])
    # Both teams' newcomers are rated below average, which says nothing of the teams not seen.
    ratings = league_run.table("pregame_ratings").with_columns(
        pl.col("rating", "even_strength_offense") - 0.2
    )
    tables, _ = build_season_team_tables(
        None, prepare_team_season(games, league_actions, ratings, league_run.rules)
    )
    strengths = tables["season_odds"]["strength_goals"]
    assert strengths.len() == 8
    assert (strengths == 0).sum() == 6
