import polars as pl
import pytest

import puckvalue as pv

HEADER = "game_id,season,home_team,away_team,period,period_seconds,event_type,side,player_name"
TEXT = f"""\
{HEADER},receiver_name,x_feet,end_x_feet,end_y_feet,is_successful,Pressure,note
1,2030,N,S,1,0,faceoff,home,Ada Alm,,0,,,,,
1,2030,N,S,1,0:03.25,pass,home,Ada Alm,Bea Berg,10,40,5,yes,2,long
1,2030,N,S,1,4.5,Stick Check,away,Uma Urd,,-40,,,,1,None
1,2030,N,S,1,6.125,stick-check,away,Uma Urd,,-50,,,,,
1,2030,N,S,1,9,goal,home,Bea Berg,,80,,,,3,=1+1
1,2030,N,S,3,1200,game_end,,,,,,,,,
"""


def read_text(text, directory):
    (directory / "events.csv").write_text(text)
    return pv.read_games(directory / "events.csv")


@pytest.fixture
def games(tmp_path):
    return read_text(TEXT, tmp_path)


def test_read_games_keeps_custom_types_columns_and_fractional_seconds(games):
    assert games.problems.is_empty()
    assert games.events.select("period_seconds", "event_type", "Pressure", "note").rows()[1:4] == [
        (3.25, "pass", 2, "long"),
        (4.5, "stick_check", 1, "None"),
        (6.125, "stick_check", None, None),
    ]
    passes = games.events.filter(event_type="pass").join(
        games.players, left_on="receiver_id", right_on="player_id"
    )
    assert passes.select("name", "end_x_feet", "is_successful").rows() == [("Bea Berg", 40, True)]


@pytest.mark.parametrize("label", ["gaol", "shots", "passes", "zone entery", "takaway"])
def test_read_games_misspelt_built_in_type_is_reported(label, tmp_path):
    problems = read_text(TEXT.replace("Stick Check", label), tmp_path).problems
    assert problems["kind"].to_list() == ["unknown_event"]
    assert label in problems["message"][0]


def test_read_games_too_many_custom_types_raises_input_error(tmp_path):
    rows = [f"1,2030,N,S,1,{index},drill {index},home,Ada Alm" for index in range(101)]
    with pytest.raises(pv.InputError, match=r"row 102: 'drill 100'.*limit of 100"):
        read_text("\n".join([HEADER, *rows, ""]), tmp_path)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_write_events_custom_fields_round_trip(games, suffix, tmp_path):
    path = pv.write_events(games, tmp_path / f"copy.{suffix}")
    assert pv.read_games(path).events.equals(games.events)


@pytest.mark.parametrize("method", ["smoothed", "published"])
def test_fit_reward_on_custom_type_is_saved_and_credited(games, method, tmp_path):
    pv.fit(games, method, reward="goal=1,stick_check=0.5").save(tmp_path / "model")
    model = pv.load_model(tmp_path / "model")
    actions = model.rate(games)
    goal_only = pv.fit(games, method, reward="goal=1").rate(games)
    gains = actions.with_columns(gain=pl.col("away_value") - goal_only["away_value"])
    assert gains.filter(event_type="stick_check")["gain"].min() > 0.3
    sources = pv.breakdown(pv.credits(games, actions))
    assert sources.filter(source="stick check")["count"].to_list() == [2]
    unseen = read_text(TEXT.replace("Stick Check", "screen"), tmp_path)
    assert model.rate(unseen).filter(event_type="screen")["impact"].to_list() == [0]


def test_fit_reward_on_absent_type_raises_usage_error(games):
    with pytest.raises(pv.UsageError, match=r"'screen'.*stick_check"):
        pv.fit(games, reward="screen=1")


def test_credits_custom_column_named_as_a_value_is_ignored(games):
    actions = pv.fit(games, "published").rate(games)
    assert pv.credits(games.with_columns(home_drift=pl.lit(1)), actions).equals(
        pv.credits(games, actions)
    )
