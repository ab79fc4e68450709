from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binom

import puckvalue as pv
from puckvalue.teams.results import RESULTS, build_results, select_results
from puckvalue.teams.schedule import build_remaining_schedule
from puckvalue.teams.simulation import GameLink, simulate_season_odds

pytestmark = pytest.mark.slow
NHL = pv.read_league_rules()
NO_RESULTS = RESULTS.to_frame()
LINK = GameLink(slope=0.7)


def build_strengths(teams, means=0.0, deviation=0.0):
    return pl.DataFrame(
        {"team": list(teams), "strength_goals": means, "strength_sd_goals": deviation}
    )


def build_schedule(game_count, **columns):
    return pl.DataFrame({"home_team": ["A"] * game_count, "away_team": "B", **columns})


@pytest.fixture
def rules(build_rules):
    return build_rules().get_season(2030)


def test_simulate_season_odds_fixed_strengths_match_closed_form(rules):
    link = GameLink(slope=0.7, overtime_probability=0.2)
    schedule, strengths = build_schedule(10, offset_goals=0.2), build_strengths("AB", [0.5, 0.0])
    odds = simulate_season_odds(rules, NO_RESULTS, schedule, strengths, link, 100_000)
    probability = expit(0.7 * 0.7)
    expected = [10 * (2 * probability + 0.1), 10 * (2 * (1 - probability) + 0.1)]
    assert odds["points"].to_list() == pytest.approx(expected, abs=0.03)


def test_simulate_season_odds_interval_matches_binomial_and_widens_with_uncertainty(rules):
    link, schedule = GameLink(slope=1, overtime_probability=0), build_schedule(80)
    certain, uncertain = (
        simulate_season_odds(rules, NO_RESULTS, schedule, build_strengths("AB", 0.0, sd), link)
        .select("points_lower", "points_upper")
        .row(0)
        for sd in (0.0, 0.3)
    )
    assert certain == tuple(2 * binom.ppf([0.1, 0.9], 80, 0.5))
    assert uncertain[1] - uncertain[0] > 1.8 * (certain[1] - certain[0])


@pytest.mark.parametrize(
    ("playoff_games", "home_count", "away_count", "required_wins"),
    [((), 4, 3, 4), (("A B 0 1", "A B 0 1", "B A 0 1"), 2, 2, 3)],
)
def test_simulate_season_odds_series_matches_closed_form(
    rules, parse_results, playoff_games, home_count, away_count, required_wins
):
    results = parse_results("A B 1 0", *playoff_games).with_columns(
        is_playoff=pl.col("game_id") > 1
    )
    link, strengths = GameLink(slope=1, home_advantage_goals=1), build_strengths("AB", [0.3, 0.0])
    schedule = build_schedule(1).clear()
    odds = simulate_season_odds(rules, results, schedule, strengths, link, 100_000)
    win_distribution = np.convolve(
        binom.pmf(range(home_count + 1), home_count, expit(1.3)),
        binom.pmf(range(away_count + 1), away_count, expit(-0.7)),
    )
    expected = win_distribution[required_wins:].sum()
    assert odds["championship_probability"][0] == pytest.approx(expected, abs=0.005)


def test_simulate_season_odds_simulated_games_decide_head_to_head(build_rules, parse_results):
    rules = build_rules('tiebreakers = ["points", "head_to_head", "goal_difference"]')
    schedule = pl.DataFrame({"home_team": ["B", "C"], "away_team": ["C", "B"]})
    results = parse_results("A C 1 0", "A C 1 0", "A C 1 0", "C A 9 0", "C A 9 0")
    strengths = build_strengths("ABC", [0.0, 20.0, 0.0])
    odds = simulate_season_odds(rules.get_season(2030), results, schedule, strengths, LINK, 300)
    # B ties C on 4 points by beating it twice, although C has the better goal difference.
    assert odds.select("team", "points", "playoff_probability").rows() == [
        ("A", 6, 1),
        ("B", 4, 1),
        ("C", 4, 0),
    ]


@pytest.mark.parametrize("season", [2011, 2020, 2026])
def test_simulate_season_odds_nhl_formats_fill_each_round(season):
    rules = NHL.get_season(season)
    schedule = build_remaining_schedule(NHL, NO_RESULTS, season)
    arguments = rules, NO_RESULTS, schedule, build_strengths(rules.teams, 0.0, 0.3), LINK, 1000
    odds = simulate_season_odds(*arguments)
    assert odds.select("^.*_probability$").sum().row(0) == pytest.approx((16, 8, 4, 2, 1))
    assert odds["points"].mean() == pytest.approx(rules.games_per_team * 1.115, abs=0.1)
    assert odds["is_schedule_approximated"].all()
    assert odds.equals(simulate_season_odds(*arguments))
    assert not odds.equals(simulate_season_odds(*arguments, seed=1))


def test_simulate_season_odds_inferred_rules_replay_simulated_league(league):
    rules, results = pv.infer_league_rules(league.games), build_results(league.games)
    season, as_of = 2031, date(2031, 11, 1)
    schedule = build_remaining_schedule(rules, results, season, as_of)
    season_rules, played = rules.get_season(season), select_results(results, season, as_of)
    strengths = build_strengths(season_rules.teams)
    odds = simulate_season_odds(season_rules, played, schedule, strengths, LINK, 500)
    assert odds["playoff_probability"].sum() == pytest.approx(4)
    assert not odds["is_schedule_approximated"].any()


def simulate_playoffs(rules, regular_games, playoff_games, parse_results):
    results = parse_results(*regular_games, *playoff_games).with_columns(
        is_playoff=pl.col("game_id") > len(regular_games)
    )
    schedule, strengths = build_schedule(1).clear(), build_strengths("ABCDEF")
    odds = simulate_season_odds(rules.get_season(2030), results, schedule, strengths, LINK, 200)
    return odds.sort("team")


# The standings are in alphabetical order.
ORDERED_GAMES = ("A F 6 0", "B F 5 0", "C F 4 0", "D F 3 0", "E F 2 0")


@pytest.mark.parametrize(
    ("playoff_games", "field", "finalists"),
    [
        (("A B 0 1", "C D 0 1"), "ABCD", "BD"),
        (("A E 0 1", "B C 1 0"), "ABCE", "BE"),
        (("A B 1 0", "E F 0 1"), "ABEF", "AF"),
        (("A E 0 1", "B F 0 1"), "ABEF", "EF"),
    ],
)
def test_simulate_season_odds_played_series_override_seeding(
    build_rules, parse_results, caplog, playoff_games, field, finalists
):
    rules = build_rules('playoffs = { format = "league", team_count = 4, series_lengths = [1, 1] }')
    odds = simulate_playoffs(rules, ORDERED_GAMES, playoff_games, parse_results)
    assert "".join(odds.filter(playoff_probability=1)["team"]) == field
    assert "".join(odds.filter(round_2_probability=1)["team"]) == finalists
    assert not caplog.records


def test_simulate_season_odds_first_series_of_two_bye_teams_is_in_second_round(
    build_rules, parse_results
):
    rules = build_rules(
        'playoffs = { format = "league", team_count = 5, series_lengths = [1, 1, 1] }'
    )
    odds = simulate_playoffs(rules, ORDERED_GAMES, ("D E 0 1", "B C 0 1", "A E 1 0"), parse_results)
    assert "".join(odds.filter(round_2_probability=1)["team"]) == "ABCE"
    assert "".join(odds.filter(round_3_probability=1)["team"]) == "AC"


def test_simulate_season_odds_round_robin_playoff_warns_and_follows_rules(
    build_rules, parse_results, caplog
):
    rules = build_rules('playoffs = { format = "league", team_count = 2, series_lengths = [1] }')
    odds = simulate_playoffs(rules, ORDERED_GAMES, ("C D 1 0", "D E 1 0"), parse_results)
    assert "".join(odds.filter(playoff_probability=1)["team"]) == "AB"
    assert "2030-31 do not fit" in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_simulate_season_odds_simulated_league_reproduces_its_playoffs(seed, caplog):
    games = pv.simulate(seasons=1, teams=16, games_per_team=8, seed=seed).games
    rules, results = pv.infer_league_rules(games).get_season(2030), build_results(games)
    schedule, strengths = build_schedule(1).clear(), build_strengths(rules.teams)
    odds = simulate_season_odds(rules, results, schedule, strengths, LINK, 50)
    playoff_games = results.filter("is_playoff")
    assert set(odds.filter(playoff_probability=1)["team"]) == set(playoff_games["home_team"])
    final = playoff_games.row(-1, named=True)
    champion = final["home_team" if final["home_goals"] > final["away_goals"] else "away_team"]
    assert odds.filter(championship_probability=1)["team"].to_list() == [champion]
    assert "do not fit" not in caplog.text


@pytest.mark.parametrize(
    "strengths",
    [build_strengths("A"), build_strengths("ABB"), build_strengths("AB", [0.0, float("nan")])],
)
def test_simulate_season_odds_invalid_strength_names_team(rules, strengths):
    with pytest.raises(pv.UsageError, match=r"strength_sd_goals for B\."):
        simulate_season_odds(rules, NO_RESULTS, build_schedule(1), strengths, LINK)


def test_game_link_probability_above_one_raises():
    with pytest.raises(pv.UsageError, match="overtime_probability"):
        GameLink(slope=1, overtime_probability=23)


@pytest.mark.parametrize("season", [*range(2011, 2019), 2023])
def test_simulate_season_odds_real_playoffs_reproduce_every_round(real_results, season):
    rules, results = NHL.get_season(season), select_results(real_results, season)
    schedule = build_remaining_schedule(NHL, results, season)
    odds = simulate_season_odds(rules, results, schedule, build_strengths(rules.teams), LINK, 50)
    for number in (2, 3, 4):
        games = results.filter("is_playoff", pl.col("game_id") // 100 % 10 == number)
        reached = odds.filter(pl.col(f"round_{number}_probability") == 1)
        assert set(reached["team"]) == set(games["home_team"])
    assert odds["championship_probability"].max() == 1
