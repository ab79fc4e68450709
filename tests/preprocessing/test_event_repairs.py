import polars as pl
import pytest
from scraper_rows import build_full_game, build_game, build_row

import puckvalue as pv


def read_rows(rows, **game):
    return pv.read_games(build_game(rows, **game))


def test_read_games_playoff_shootout_counts_one_goal():
    attempts = [
        build_row(event, 5, 0, team, "Off", [player], home=[], away=[])
        for event, team, player in [
            ("GOAL", "HOM", 101),
            ("MISS", "AWY", 201),
            ("GOAL", "HOM", 102),
        ]
    ]
    rows = [row for row in build_full_game()[:-1] if row["Seconds_Elapsed"] != 450]
    games = read_rows([*rows, *attempts, build_row("GEND", 5)], number=30002)
    assert games.games.select("is_playoff", "home_goals", "away_goals").row(0) == (True, 2, 1)
    assert games.events.filter(period=5)["is_shootout"].all()


def test_read_games_second_playoff_overtime_is_no_shootout():
    overtime = [
        build_row("FAC", 5, 0, "HOM", "Neu", [101, 201]),
        *(build_row(event, 5, 9, "HOM", "Off", [101]) for event in ("MISS", "GOAL")),
    ]
    games = read_rows([*build_full_game()[:-1], *overtime], number=30111)
    assert not games.events["is_shootout"].any()


@pytest.mark.parametrize(("label", "expected_minutes"), [("Match penalty", 5), ("Misconduct", 10)])
def test_read_games_match_penalty_is_major(label, expected_minutes):
    row = build_row("PENL", 3, 1199, "HOM", "Def", [101], Type=f"{label}(10 min)")
    events = read_rows([*build_full_game(), row]).events
    assert (
        events.filter(event_type="penalty", period=3)["penalty_minutes"].item() == expected_minutes
    )


def test_read_games_period_start_after_faceoff_sorts_first():
    start, faceoff, *rows = build_full_game()
    events = read_rows([faceoff, start, *rows]).events
    assert events["event_type"].head(2).to_list() == ["period_start", "faceoff"]


def test_read_games_single_shot_in_second_of_goal_is_kept():
    rows = build_full_game()
    rows.insert(4, build_row("SHOT", 1, 100, "HOM", "Off", [101]))
    assert read_rows(rows).events.height == len(rows)


def read_shots(x_values, zone="Off"):
    """Read 30 home shots at x = 70 in the offensive zone, then one in `zone` per value."""
    locations = [*[("Off", 70)] * 30, *((zone, x) for x in x_values)]
    rows = [
        build_row("SHOT", 1, second, "HOM", shot_zone, [101], xC=x, yC=3)
        for second, (shot_zone, x) in enumerate(locations, start=1)
    ]
    games = read_rows(rows)
    assert "contradictory_location" in games.problems["kind"]
    return games.events.select("zone", "x_feet")


def test_read_games_coordinates_of_other_events_become_null():
    shots = read_shots([0, 20, -69, -20, 0, -80, 10])
    assert set(shots.rows()) == {("offensive", None)}


@pytest.mark.parametrize(
    ("zone", "x_feet", "expected"),
    [("Off", -60, ("offensive", 60)), ("Def", 60, ("defensive", -60))],
)
def test_read_games_shot_at_wrong_end_is_mirrored(zone, x_feet, expected):
    assert read_shots([x_feet], zone).row(-1) == expected


def test_read_games_many_shots_with_wrong_zone_keep_coordinates():
    assert read_shots([70] * 8, "Neu").filter(pl.col("zone") == "offensive", x_feet=70).height == 38
