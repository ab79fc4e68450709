import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv

HOME, AWAY = "Women - Northland", "Women - Southland"
COLUMNS = ("period", "remaining", "side", "player", "event", "x", "y", "detail", "result")
COLUMNS += ("second", "end_x", "end_y")
PLAYS = [
    (1, 1200, "home", "Ada Alm", "Faceoff Win", 100, 42.5, "Backhand", None, "Uma Urd"),
    (1, 1195, "home", "Gia Gran", "Puck Recovery", 12, 40),
    (1, 1194, "home", "Gia Gran", "Play", 12, 40, "Direct", None, "Bea Berg", 40, 10),
    (1, 1190, "home", "Bea Berg", "Play", 60, 10, "Direct", None, "Ada Alm", 110, 20),
    (1, 1188, "home", "Ada Alm", "Zone Entry", 126, 20, "Carried", None, "Vera Vik"),
    (1, 1185, "home", "Ada Alm", "Goal", 180, 40, "Wristshot", "On Net"),
    (1, 1185, "away", "Uma Urd", "Faceoff Win", 100, 42.5, "Backhand", None, "Ada Alm"),
    (2, 900, "away", "Wen Wall", "Puck Recovery", 10, 45),
    (2, 890, "away", "Uma Urd", "Zone Entry", 126, 20, "Carried", None, "Bea Berg"),
    (2, 885, "away", "Uma Urd", "Shot", 160, 30, "Slapshot", "Blocked"),
    (2, 880, "away", "Vera Vik", "Incomplete Play", 140, 5, "Indirect", None, "Uma Urd", 190, 5),
    (2, 870, "home", "Bea Berg", "Dump In/Out", 30, 5, "Lost"),
    (3, 20, "away", "Uma Urd", "Shot", 170, 50, "Snapshot", "Missed"),
]
JERSEYS = {"Ada Alm": "9", "Bea Berg": "4", "Uma Urd": "9", "Vera Vik": "5"}
JERSEYS |= {"Gia Gran": "Go", "Wen Wall": "Go"}
IS_HOME = pl.col("side") == "home"
EVENT = pl.col("event")
ACTION_COLUMNS = ["period", "period_seconds", "event_type", "side", "is_successful"]
ACTION_COLUMNS += ["x_feet", "y_feet", "end_x_feet", "end_y_feet", "home_skaters", "away_skaters"]


def build_plays(plays=PLAYS):
    rows = [dict(zip(COLUMNS, play, strict=False)) for play in plays]
    is_goal = (EVENT == "Goal").cast(pl.Int64)
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(
        home_goals=is_goal.cum_sum() - is_goal,
        away_goals=0,
        away_skaters=pl.when(period=2).then(4).otherwise(5),
    )


def format_clock(seconds):
    return pl.format("{}:{}", seconds // 60, (seconds % 60).cast(pl.String).str.zfill(2))


def to_home_and_away_layout(plays):
    return plays.select(
        **{
            "Date": pl.lit("2031-02-08"),
            "Home Team": pl.lit(HOME),
            "Away Team": pl.lit(AWAY),
            "Period": "period",
            "Clock": format_clock(pl.col("remaining")),
            "Home Team Skaters": 5,
            "Away Team Skaters": "away_skaters",
            "Home Team Goals": "home_goals",
            "Away Team Goals": "away_goals",
            "Team": pl.when(IS_HOME).then(pl.lit(HOME)).otherwise(pl.lit(AWAY)),
            "Player": "player",
            "Event": "event",
            "X Coordinate": "x",
            "Y Coordinate": "y",
            "Detail 1": "detail",
            "Detail 2": "result",
            "Detail 3": pl.lit("t"),
            "Detail 4": pl.lit("f"),
            "Player 2": "second",
            "X Coordinate 2": "end_x",
            "Y Coordinate 2": "end_y",
        }
    )


def to_team_layout(plays):
    is_home_first = (EVENT == "Zone Entry") != IS_HOME
    is_failed = EVENT.is_in(["Shot", "Incomplete Play", "Dump In/Out", "Zone Entry"])
    return plays.select(
        game_date=pl.lit("8/2/2031"),
        team_name=pl.when(IS_HOME).then(pl.lit(HOME)).otherwise(pl.lit(AWAY)),
        opp_team_name=pl.when(IS_HOME).then(pl.lit(AWAY)).otherwise(pl.lit(HOME)),
        venue="side",
        period="period",
        clock_seconds="remaining",
        situation_type=pl.when(is_home_first)
        .then(pl.format("5 on {}", "away_skaters"))
        .otherwise(pl.format("{} on 5", "away_skaters")),
        goals_for=pl.when(is_home_first).then("home_goals").otherwise("away_goals"),
        goals_against=pl.when(is_home_first).then("away_goals").otherwise("home_goals"),
        player_name="player",
        event=EVENT.replace({"Goal": "Shot", "Incomplete Play": "Play"}),
        event_successful=pl.when(is_failed).then(pl.lit("f")).otherwise(pl.lit("t")),
        x_coord="x",
        y_coord="y",
        event_type="detail",
        player_name_2="second",
        x_coord_2="end_x",
        y_coord_2="end_y",
        event_detail_1="result",
        event_detail_2=pl.lit("t"),
        event_detail_3=pl.lit("f"),
    )


def to_camera_edition(plays):
    sign = pl.when((pl.col("period") == 2) == IS_HOME).then(1).otherwise(-1)
    plays = plays.with_columns(
        (pl.col("x", "end_x") - 100) * sign,
        (pl.col("y", "end_y") - 42.5) * sign,
        pl.col("player", "second").replace(JERSEYS),
    )
    table = to_home_and_away_layout(plays).rename(
        {"Player": "Player Id", "Player 2": "Player Id 2"}
    )
    return table.rename(lambda name: name.replace(" ", "_"))


def select_names(games, event_type, column):
    names = dict(games.players.select("player_id", "name").rows())
    return [names.get(value) for value in games.events.filter(event_type=event_type)[column]]


@pytest.fixture(scope="module")
def games():
    return pv.read_games(to_home_and_away_layout(build_plays()))


def test_read_games_home_and_away_layout_keeps_every_action(games):
    assert games.problems.is_empty()
    assert games.games.select("season", "home_team", "home_goals", "is_complete").rows() == [
        (2030, "NORTHLAND", 1, True)
    ]
    assert games.events["side"].count() == len(PLAYS)
    passes = games.events.filter(event_type="pass")
    assert passes.select("period_seconds", "x_feet", "end_x_feet", "is_successful").rows() == [
        (6, -88, -60, True),
        (10, -40, 10, True),
        (320, 40, 90, False),
    ]
    assert select_names(games, "pass", "receiver_id") == ["Bea Berg", "Ada Alm", "Uma Urd"]


def test_read_games_blocked_shot_belongs_to_the_defending_team(games):
    block = games.events.filter(event_type="blocked_shot")
    assert block.select("side", "player_id", "x_feet", "has_traffic").rows() == [
        ("home", None, -60, True)
    ]
    assert select_names(games, "blocked_shot", "opponent_id") == ["Uma Urd"]


def test_read_games_infers_positions_goalies_and_assists(games):
    positions = dict(games.players.select("name", "position").rows())
    assert [positions[name] for name in JERSEYS] == ["F", "D", "F", "D", "G", "G"]
    assert [
        select_names(games, "goal", column)
        for column in ("first_assist_id", "second_assist_id", "away_goalie_id")
    ] == [["Bea Berg"], ["Gia Gran"], ["Wen Wall"]]


@pytest.mark.parametrize("convert", [to_team_layout, to_camera_edition])
def test_read_games_other_editions_give_the_same_game(games, convert, tmp_path):
    convert(build_plays()).write_csv(tmp_path / "events.csv")
    other = pv.read_games(tmp_path)
    assert_frame_equal(other.games, games.games)
    assert_frame_equal(other.events.select(ACTION_COLUMNS), games.events.select(ACTION_COLUMNS))
    assert sorted(other.players["position"]) == sorted(games.players["position"])
    assert other.problems.is_empty()


def test_read_games_score_rises_after_penalty_inserts_the_penalty_shot():
    penalty = (3, 10, "home", "Bea Berg", "Penalty Taken", 30, 40, "Hooking", None, "Uma Urd")
    plays = build_plays([*PLAYS, penalty, (3, 10, *PLAYS[0][2:])])
    plays = plays.with_columns(away_goals=pl.int_range(pl.len()) // (len(PLAYS) + 1))
    games = pv.read_games(to_team_layout(plays))
    assert games.games.select("home_goals", "away_goals").rows() == [(1, 1)]
    assert select_names(games, "goal", "player_id") == ["Ada Alm", "Uma Urd"]
    assert games.events.filter(event_type="goal")["is_penalty_shot"].to_list() == [False, True]
    assert games.problems["kind"].to_list() == ["missing_goal"]


def test_read_games_location_beyond_the_end_boards_keeps_the_corner_origin():
    plays = build_plays().with_columns(pl.col("x").replace(10, -1))
    events = pv.read_games(to_home_and_away_layout(plays)).events
    assert events.filter(event_type="goal")["x_feet"].to_list() == [80]


def test_read_games_record_stops_in_second_period_is_incomplete():
    games = pv.read_games(to_home_and_away_layout(build_plays(PLAYS[:-1])))
    assert games.problems["kind"].to_list() == ["incomplete_game"]


def test_read_games_big_data_cup_matches_the_files(real_data):
    directory = real_data / "other_leagues"
    games = pv.read_games(list(directory.glob("*.csv")))
    row_count = sum(
        pl.read_csv(path).height for path in directory.glob("*.csv") if "Shifts" not in path.name
    )
    assert len(games) == 10
    assert sorted(games.problems["kind"]) == [*["incomplete_shifts"] * 2, "missing_goal"]
    assert games.events["side"].count() == row_count + 1
    assert games.shifts["game_id"].n_unique() == 4
    assert games.players["name"].is_unique().all()


def test_read_games_with_shifts_gives_ice_time_and_lineups():
    rosters = {
        HOME: ["Ada Alm", "Bea Berg", "Gia Gran", "Cleo Carr", "Dee Dahl", "Eve Eng"],
        AWAY: ["Uma Urd", "Vera Vik", "Wen Wall", "Xia Xu", "Yva York", "Zoe Zell"],
    }
    # Goalies have one shift a period, and skaters ten.
    shifts = pl.DataFrame(
        {
            "team_name": team,
            "player_name": name,
            "period": period,
            "start": start,
            "end": start - length,
        }
        for team, names in rosters.items()
        for name, length in zip(names, (120, 120, 1200, 120, 120, 120), strict=True)
        for period in (1, 2, 3)
        for start in range(1200, 0, -length)
    ).with_columns(
        Date=pl.lit("2031-02-08"),
        game_name=pl.lit(f"2031-02-08 - Olympic (Women) - Southland at {HOME}"),
        shift_number=1,
        start_clock=format_clock(pl.col("start")),
        end_clock=format_clock(pl.col("end")),
    )
    games = pv.read_games(to_home_and_away_layout(build_plays()), shifts)
    assert games.appearances["toi_seconds"].to_list() == [3600] * 12
    assert games.events.filter(event_type="goal")["home_on_ice"].list.len().to_list() == [6]
