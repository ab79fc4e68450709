import polars as pl
import pytest

import puckvalue as pv

GAME = {
    "game_id": 7,
    "game_date": "Monday, February 17, 2031",
    "game_season": 2031,
    "game_season_id": "5",
    "home_team_id": 3,
    "home_team": "Montréal Victoire",
    "away_team_id": 4,
    "away_team": "PWHL New York",
    "player_name_first": "Ada",
    "player_position": "C",
}
HOME_PLAYER = {"team_id": 3, "player_id": 11, "player_name_last": "Alm", "x_coord": -70.0}
AWAY_PLAYER = {"team_id": 4, "player_id": 21, "player_name_last": "Urd", "x_coord": 60.0}
HOME_GOALIE = {"goalie_id": 1, "goalie_first": "Gia", "goalie_last": "Gran"}
AWAY_GOALIE = {"goalie_id": 2, "goalie_first": "Wen", "goalie_last": "Wall"}
SKATERS = {"plus_player_one_id": 12, "minus_player_one_id": 21, "minus_player_one_position": "Urd"}
PLAYS = [
    (1, "0:00", "faceoff", HOME_PLAYER | {"team_id": None, "home_win": 0, "x_coord": 0.0}),
    (1, "1:00", "shot", HOME_PLAYER | AWAY_GOALIE | {"goal": True, "event_type": "Slap"}),
    (1, "1:00", "goal", HOME_PLAYER | SKATERS | {"player_two_id": 12, "power_play": 0}),
    (2, "5:00", "penalty", HOME_PLAYER | {"event_type": "Hooking", "penalty_length": "2.00"}),
    (2, "6:00", "shot", AWAY_PLAYER | HOME_GOALIE | {"goal": True, "event_type": "Default"}),
    (2, "6:00", "goal", AWAY_PLAYER | {"plus_player_one_id": 21, "power_play": 1}),
    (4, "4:10", "shot", AWAY_PLAYER | HOME_GOALIE | {"goal": False}),
]
SCHEDULE = {
    "game_id": ["7", "8"],
    "game_status": ["Final SO", "7:00 pm EST"],
    "home_score": ["1", "0"],
    "away_score": ["2", "0"],
    "winner": ["New York", None],
    "game_json": [True, False],
}


def build_plays(plays=PLAYS, **game):
    rows = [
        GAME
        | game
        | {"period_of_game": str(period), "time_of_period": time, "event": event}
        | cells
        for period, time, event, cells in plays
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


@pytest.fixture(scope="module")
def games():
    return pv.read_games(build_plays(), pl.DataFrame(SCHEDULE))


def test_read_games_with_schedule_counts_the_shootout_goal(games):
    columns = ("season", "is_playoff", "home_team", "away_team", "home_goals", "away_goals")
    assert games.games.select(columns).rows() == [(2030, False, "MTL", "NY", 1, 2)]
    assert games.problems.is_empty()


def test_read_games_goal_rows_are_merged_and_strength_comes_from_penalties(games):
    columns = ("side", "x_feet", "shot_type", "first_assist_id", "away_goalie_id", "manpower_diff")
    assert games.events.filter(event_type="goal").select(columns).rows() == [
        ("home", 70, "slap", 12, 2, 0),
        ("away", 60, None, None, None, -1),
    ]
    assert games.events.filter(event_type="shot").height == 1


def test_read_games_faceoff_lost_at_home_names_only_the_loser(games):
    faceoffs = games.events.filter(event_type="faceoff")
    assert faceoffs.select("side", "player_id", "opponent_id").rows() == [("away", None, 11)]


def test_read_games_skaters_at_goals_give_plus_minus_but_no_ice_time(games):
    plus_minus = dict(games.appearances.select("player_id", "plus_minus").rows())
    assert plus_minus == {1: 0, 2: 0, 11: 0, 12: 1, 21: -1}
    assert games.appearances["toi_seconds"].count() == 0


def test_read_games_short_handed_goal_ends_the_minor():
    plays = [*PLAYS[:4], (2, "5:30", "goal", HOME_PLAYER), (2, "5:40", "shot", AWAY_PLAYER)]
    events = pv.read_games(build_plays(plays)).events
    assert events.filter(pl.col("period_seconds").is_in([330.0, 340.0]))[
        "manpower_diff"
    ].to_list() == [-1, 0]


def test_read_games_playoff_season_id_gives_playoff_game():
    assert pv.read_games(build_plays(game_season_id="6")).games["is_playoff"].to_list() == [True]


def test_read_games_real_seasons_match_the_schedules(real_data):
    directory = real_data / "other_leagues"
    games = pv.read_games(list(directory.glob("*.parquet")))
    expected = pl.concat(
        pl.read_parquet(path, columns=["game_id", "home_score", "away_score", "game_type"])
        for path in directory.glob("pwhl_schedule*")
    ).select(pl.exclude("game_type").cast(pl.Int64), pl.col("game_type") == "playoffs")
    actual = games.games.select("game_id", "home_goals", "away_goals", "is_playoff")
    assert actual.rows() == sorted(expected.rows())
    assert games.problems.is_empty()
