"""Small fictional games in `cases/`, each with one fault that real feeds have."""

from pathlib import Path

import polars as pl

import puckvalue as pv

SKATER_COUNTS = ("home_skaters", "away_skaters")


def read_case(name):
    return pv.read_games(Path(__file__).parent / "cases" / name)


def get_totals(games, player_id):
    return games.appearances.filter(player_id=player_id).select("toi_seconds", "plus_minus").row(0)


def test_read_games_goal_repeated_as_shot_drops_shot():
    games = read_case("goal_with_twin_shot")
    assert games.events["event_type"].to_list() == ["shot", "goal", "shot", "game_end"]
    assert games.events["event_number"].to_list() == [1, 2, 3, 4]
    assert games.problems["kind"].to_list() == ["duplicate_shot"]


def test_read_games_goalie_missing_from_lineups_restores_goalie():
    games = read_case("goalie_missing_from_line_ups")
    assert games.events.filter(event_type="goal")["home_net_empty"].to_list() == [False, False]
    assert games.players.filter(player_id=9100007)["name"].item() == "Gus Harrowby"
    assert get_totals(games, 9100007) == (3600, 0)
    assert "repaired_line_ups" in games.problems["kind"]


def test_read_games_period_without_lineups_gives_null_totals():
    games = read_case("period_without_line_ups")
    assert get_totals(games, 9100008) == (None, None)
    assert games.events.filter(event_type="goal").select(SKATER_COUNTS).rows() == [(5, 5)] * 2
    assert games.problems["kind"].to_list() == ["incomplete_line_ups"]


def test_read_games_change_logged_before_goal_moves_change():
    games = read_case("shift_edge_at_goal")
    assert games.events.filter(event_type="goal").select(SKATER_COUNTS).rows() == [(5, 4)]
    assert get_totals(games, 9100002) == (3600, 0)
    assert games.shifts.filter(player_id=9100010, period=1)["start_seconds"].to_list() == [0, 600]


def test_read_games_shifts_stop_early_keeps_complete_periods_only():
    games = read_case("shifts_stop_early")
    assert get_totals(games, 9100007) == get_totals(games, 9100002) == (None, None)
    assert set(games.shifts["period"]) == {1, 2}
    assert games.problems["kind"].to_list() == ["incomplete_shifts"]


def test_read_games_skater_missing_from_shifts_keeps_even_strength():
    games = read_case("skater_missing_from_shifts")
    assert set(games.events["manpower_diff"]) == {0}
    assert get_totals(games, 9100006) == (None, None)
    assert get_totals(games, 9100009) == (3600, 1)
    assert games.problems["kind"].to_list() == ["incomplete_shifts"]


def test_read_games_surname_respelled_gives_one_player():
    games = read_case("surname_respelled")
    player_id = games.players.filter(pl.col("name").str.starts_with("Arlo"))["player_id"].item()
    assert games.events.filter(event_type="goal")["player_id"].to_list() == [player_id] * 2


def test_read_games_teammate_block_has_shooter_zone():
    misses = read_case("teammate_block_zone").events.filter(event_type="missed_shot")
    assert misses.select("side", "zone", "x_feet").rows() == [("home", "offensive", 81)]


def test_read_games_hit_zone_contradicts_coordinates_derives_zone():
    games = read_case("zone_against_coordinates")
    hits = games.events.filter(event_type="hit").select("x_feet", "zone")
    assert hits.rows() == [(92, "offensive"), (-70, "defensive"), (85, "offensive")]
    assert games.problems["kind"].to_list() == ["contradictory_location"]
