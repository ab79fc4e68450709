import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.player_ratings.war import WAR_COMPONENTS


def correlate_team_totals(war, games):
    """Return the correlation and slope of teams' goal difference on their players' goals."""
    goals = games.events.filter(event_type="goal", is_shootout=False).join(
        games.games.filter(is_playoff=False), on="game_id"
    )
    margins = pl.concat(
        goals.select("season", team=f"{side}_team", margin=2 * (pl.col("side") == side) - 1.0)
        for side in ("home", "away")
    )
    teams = (
        war.group_by("season", "team")
        .agg(total=pl.sum("goals_above_replacement"))
        .join(margins.group_by("season", "team").sum(), on=["season", "team"])
        .with_columns(pl.col("total") - pl.mean("total").over("season"))
    )
    return teams.select(
        pl.corr("total", "margin"), slope=pl.cov("total", "margin") / pl.var("total")
    ).row(0)


def test_war_components_sum_to_total_inside_interval(league_run):
    war = league_run.table("war")
    error = pl.sum_horizontal(WAR_COMPONENTS) - pl.col("goals_above_replacement")
    assert war.select(error.abs().max()).item() < 1e-9
    assert war.select(pl.col("war").is_between("war_lower", "war_upper").all()).item()


@pytest.mark.slow
def test_war_by_game_sums_to_each_team_row(league, league_actions, league_run):
    key = ["season", "player_id", "team"]
    by_game = pv.compute_war(league.games, league_actions, by_game=True).filter(is_playoff=False)
    totals = by_game.group_by(key).agg(pl.sum("war", *WAR_COMPONENTS))
    assert_frame_equal(totals, league_run.table("war")[totals.columns], check_row_order=False)


def test_war_team_totals_match_goal_difference(league, league_run):
    correlation, slope = correlate_team_totals(league_run.table("war"), league.games)
    assert correlation > 0.97
    assert 0.85 < slope < 1.15


def test_war_playoff_games_do_not_change_regular_season(league, league_actions, league_run):
    war = pv.compute_war(league.games.filter(season=2030, is_playoff=False), league_actions)
    assert_frame_equal(war, league_run.table("war").filter(season=2030))


@pytest.mark.slow
def test_war_without_lineups_has_null_special_teams_and_adds_up(league, league_actions):
    games = pv.Games(
        league.games.games,
        league.games.with_columns(pl.col("^.*_on_ice$").list.head(0).shift(10**9)).events,
        league.games.players,
        league.games.appearances,
        league.games.problems,
    )
    war = pv.compute_war(games, league_actions)
    assert war.filter(position="F")["power_play"].count() == 0
    assert correlate_team_totals(war, games)[0] > 0.97


def test_war_real_seasons_add_up_with_stars_on_top(real_games, real_actions):
    games = real_games.filter(season=2018)
    war = pv.compute_war(games, real_actions)
    correlation, slope = correlate_team_totals(war, games)
    assert correlation > 0.95
    assert 0.9 < slope < 1.1
    assert abs(war["goaltending"].sum()) < 10
    leaders = set(pv.rank(war, top=20)["name"])
    assert {"Sidney Crosby", "Nikita Kucherov", "Connor McDavid"} <= leaders


@pytest.mark.parametrize("position", ["F", "D", "G"])
def test_war_replacement_offset_is_proportional_to_ice_time(league_run, position):
    war = league_run.table("war").filter(pl.col("toi_seconds") > 0, season=2030, position=position)
    rates = war["replacement_offset"] / war["toi_seconds"]
    assert rates.min() > 0
    assert rates.min() == pytest.approx(rates.max())
