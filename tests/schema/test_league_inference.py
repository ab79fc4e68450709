from dataclasses import replace
from datetime import date

import polars as pl
import pytest

import puckvalue as pv

NHL_TEAMS = ["BOS", "MIN", "MTL", "OTT", "TOR", "SEA", "VAN", "NYR"]


def rename_teams(games, codes):
    mapping = dict(zip(games.games["home_team"].unique().sort(), codes, strict=True))
    return replace(games, games=games.games.with_columns(pl.col("^.*_team$").replace(mapping)))


def test_infer_league_rules_simulated_league_has_own_schedule_and_no_money(league):
    rules = pv.infer_league_rules(league.games)
    season = rules.get_season(league.games.seasons[-1])
    assert (season.games_per_team, season.period_count, season.period_seconds) == (30, 3, 1200)
    assert set(season.teams) == set(league.games.games["home_team"])
    assert (season.playoffs.team_count, season.playoffs.series_lengths) == (4, (3, 3))
    assert season.money is None
    assert pv.LeagueRules.from_dict(rules.to_dict()) == rules


def test_infer_league_rules_season_in_progress_keeps_previous_length(league):
    season = league.games.seasons[-1]
    games = league.games.filter(pl.col("date") < date(season, 11, 1))
    assert games.seasons == league.games.seasons
    assert pv.infer_league_rules(games).get_games_per_team(season) == 30


def test_infer_league_rules_no_playoff_games_give_half_of_the_teams_best_of_seven(league):
    rules = pv.infer_league_rules(league.games.filter(is_playoff=False))
    assert rules.get_season(2030).playoffs.series_lengths == (7, 7)


def test_infer_league_rules_nhl_codes_give_nhl_rules(league):
    assert pv.infer_league_rules(rename_teams(league.games, NHL_TEAMS)).name == "NHL"


def test_infer_league_rules_shared_codes_give_no_nhl_money(league):
    one_foreign_code = rename_teams(league.games, [*NHL_TEAMS[:-1], "NY"])
    games = rename_teams(league.games, NHL_TEAMS)
    foreign_ids = replace(games, games=games.games.with_columns(pl.col("game_id") % 10_000))
    assert pv.infer_league_rules(one_foreign_code).get_salary_cap(2030) is None
    assert pv.infer_league_rules(foreign_ids).get_salary_cap(2030) is None


def test_infer_league_rules_no_games_raises(league):
    with pytest.raises(pv.UsageError, match="no game"):
        pv.infer_league_rules(league.games.filter(season=1900))
