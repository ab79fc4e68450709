from datetime import date

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.teams.results import build_results
from puckvalue.teams.standings import compute_standings

pytestmark = pytest.mark.slow
NHL = pv.read_league_rules()


def test_compute_standings_mixed_endings_count_record_and_points(build_rules, parse_results):
    results = parse_results("A B 3 1", "B A 2 1 overtime", "A B 1 2 shootout", "B A 4 0")
    rules = build_rules("points.regulation_win = 3")
    columns = ["team", "record", "points", "regulation_and_overtime_wins", "goals_for"]
    assert compute_standings(rules, results, 2030).select(columns).rows() == [
        ("B", "3-1-0", 7, 2, 9),
        ("A", "1-1-2", 5, 1, 5),
    ]
    earlier = compute_standings(rules, results, 2030, as_of=date(2030, 10, 2))
    assert earlier.select("team", "record").rows() == [("A", "1-0-0"), ("B", "0-1-0")]


@pytest.mark.parametrize(
    ("tiebreaker", "expected"),
    [
        ("fewer_games_played", "B"),
        ("regulation_wins", "C"),
        ("goal_difference", "C"),
        ("goals_for", "D"),
        ("wins", "A"),
    ],
)
def test_compute_standings_equal_points_use_tiebreaker(
    build_rules, parse_results, tiebreaker, expected
):
    wins = ["A X 1 0 shootout", "B X 1 0 overtime", "C X 5 0", "D X 9 8 overtime"]
    results = parse_results(*wins, "A X 0 1", "C Y 0 1", "D Z 0 1")
    rules = build_rules(f'tiebreakers = ["points", "{tiebreaker}"]')
    order = compute_standings(rules, results, 2030).filter(pl.col("team") < "E")["team"]
    assert order[0] == expected


def test_compute_standings_odd_game_is_excluded_from_head_to_head(build_rules, parse_results):
    # A leads the series by 4 points to 3, but B leads by 3 to 2 without A's first home game.
    results = parse_results("A B 5 0", "A B 2 1 overtime", "B A 1 0", "B C 0 1 overtime")
    rules = build_rules('tiebreakers = ["points", "head_to_head", "goal_difference"]')
    standings = compute_standings(rules, results, 2030)
    assert standings.select("team", "points").rows()[:2] == [("B", 4), ("A", 4)]


def test_compute_standings_six_playoff_teams_give_top_seeds_a_bye(build_rules, parse_results):
    teams = "ABCDEFG"
    results = parse_results(*[f"{a} {b} 1 0" for a in teams for b in teams if a < b])
    rules = build_rules("playoffs = { team_count = 6, series_lengths = [3, 5, 7] }")
    standings = compute_standings(rules, results, 2030)
    assert standings["playoff_seed"].to_list() == [1, 2, 3, 4, 5, 6, None]
    assert standings["playoff_opponent"].to_list() == [None, None, "F", "E", "D", "C", None]


def test_compute_standings_team_outside_divisions_raises(parse_results):
    with pytest.raises(pv.UsageError, match="do not list XYZ"):
        compute_standings(NHL, parse_results("TOR XYZ 1 0"), 2030)


def test_compute_standings_simulated_league_accounts_for_every_game(league):
    results, season = build_results(league.games), league.games.seasons[0]
    standings = compute_standings(pv.infer_league_rules(league.games), results, season)
    overtime_games = league.games.filter(season=season, is_playoff=False).events.filter(
        pl.col("period") > 3
    )
    assert standings["games_played"].to_list() == [30] * 8
    assert standings["overtime_losses"].sum() == overtime_games["game_id"].n_unique() > 0


@pytest.mark.parametrize("season", [*range(2011, 2020), 2023])
def test_compute_standings_real_results_give_real_first_round(real_results, season):
    # A playoff id ends in the round, the series and the game. In 2020, round 0 was the qualifier.
    series_numbers = range(2, 10) if season == 2019 else range(11, 19)
    openers = real_results.filter(
        (pl.col("game_id") % 1000).is_in([10 * number + 1 for number in series_numbers]),
        season=season,
        is_playoff=True,
    )
    standings = compute_standings(NHL, real_results, season).drop_nulls("playoff_opponent")
    seeds = dict(standings.select("team", "playoff_seed").iter_rows())
    pairs = standings.select("team", "playoff_opponent").rows()
    hosted_pairs = {(team, opponent) for team, opponent in pairs if seeds[team] < seeds[opponent]}
    assert len(hosted_pairs) == 8
    assert hosted_pairs == set(openers.select("home_team", "away_team").rows())


def test_build_results_real_games_match_official_results(real_games, real_results):
    results = build_results(real_games.filter(season=2018))
    assert results.equals(real_results.filter(season=2018, is_playoff=False).sort("game_id"))
