import format_fixtures as fixtures
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.export.events import write_events
from puckvalue.providers import frame_tables

LEAGUE_CSV = """\
game_id,date,home_team,away_team,period,period_seconds,event_type,side,player_name,x_feet
R1-a,2031-01-15,Owls,Foxes,1,0:00,Faceoff,home,Åsa Lind,0
R1-a,2031-01-15,Owls,Foxes,1,1:10,Penalty,Foxes,Mia Roth,-60
R1-a,2031-01-15,Owls,Foxes,1,1:30,Goal,Owls,Åsa Lind,80
R1-b,2031-01-17,Foxes,Owls,2,0:40,Missed shot,away,Åsa Lind,50
"""


def assert_games_equal(actual, expected):
    for name in ("games", "events", "players", "appearances"):
        assert_frame_equal(getattr(actual, name), getattr(expected, name))


@pytest.mark.parametrize("name", ["events.csv", "events.parquet"])
def test_event_table_synthetic_league_round_trips(tmp_path, league, name):
    games = league.games.filter(pl.col("game_id") % 10 == 1)
    restored = pv.read_games(write_events(games, tmp_path / name))
    assert_games_equal(restored, games)
    assert restored.is_simulated


@pytest.mark.parametrize("source", ["html_report", "statsapi", "thesis"])
def test_event_table_derived_ids_and_nulls_round_trip(tmp_path, source):
    games = pv.read_games(fixtures.write_files(tmp_path / "in", fixtures.build_formats()[source]))
    assert_games_equal(pv.read_games(write_events(games, tmp_path / "events.csv")), games)


def test_event_table_over_row_threshold_is_read_in_batches(tmp_path, league, monkeypatch):
    games = league.games.filter(pl.col("game_id") % 10_000 < 4)
    monkeypatch.setattr(frame_tables, "_MAX_UNBATCHED_ROWS", 10)
    monkeypatch.setattr(frame_tables, "GAMES_PER_BATCH", 4)
    assert_games_equal(pv.read_games(write_events(games, tmp_path / "events.parquet")), games)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "xlsx"])
def test_event_table_any_encoding_gives_same_game(tmp_path, encoding):
    if encoding == "xlsx":
        pl.read_csv(LEAGUE_CSV.encode(), try_parse_dates=False).write_excel(
            tmp_path / "league.xlsx"
        )
    else:
        (tmp_path / "league.csv").write_text(LEAGUE_CSV, encoding)
    games = pv.read_games(tmp_path)
    assert games.seasons == [2030]
    assert sorted(games.players["name"]) == ["Mia Roth", "Åsa Lind"]
    goal = games.events.filter(event_type="goal")
    assert goal.select("period_seconds", "zone", "manpower_diff").row(0) == (90, "offensive", 1)
    by_game = pv.player_games(games, pv.fit(games, method="published").rate(games))
    assert by_game.filter(name="Åsa Lind")["goals"].to_list() == [1, 0]


def test_event_table_named_goalie_is_not_counted_as_skater():
    table = pl.read_csv(LEAGUE_CSV.encode()).with_columns(
        home_on_ice=pl.lit("A One; B Two; C Three; D Four"),
        away_on_ice=pl.lit("E One, F Two, G Three, H Four"),
        home_goalie_name=pl.lit("D Four"),
    )
    events = pv.read_games(table.head(3)).events
    assert events.select("home_skaters", "away_skaters").row(0) == (3, 4)


def test_event_table_formula_like_name_round_trips(tmp_path):
    games = pv.read_games(pl.read_csv(LEAGUE_CSV.replace("Mia Roth", "=Mia()").encode()))
    path = write_events(games, tmp_path / "events.csv")
    assert ",'=Mia()" in path.read_text("utf-8")
    assert_games_equal(pv.read_games(path), games)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("R1-b", "R1-a", "more than one date"),
        ("player_name", "player_id", "not a whole number"),
        ("period_seconds", "time", "lacks the column period_seconds"),
        ("2031-01-17", "soon", "not a date"),
        (",-60", ",60 ft", "'60 ft' under x_feet"),
    ],
)
def test_event_table_invalid_cell_raises_with_cause(tmp_path, old, new, expected_message):
    (tmp_path / "league.csv").write_text(LEAGUE_CSV.replace(old, new), "utf-8")
    with pytest.raises(pv.InputError, match=rf"league\.csv.*{expected_message}"):
        pv.read_games(tmp_path)


def test_event_table_text_game_id_reused_across_files_raises(tmp_path):
    (tmp_path / "2031.csv").write_text(LEAGUE_CSV, "utf-8")
    (tmp_path / "2032.csv").write_text(LEAGUE_CSV.replace("2031-", "2032-"), "utf-8")
    with pytest.raises(pv.InputError, match="more than one date"):
        pv.read_games(tmp_path)


@pytest.mark.parametrize("marker", ["n/a", "null", "-"])
def test_event_table_null_marker_in_text_column_is_null(marker):
    table = pl.read_csv(LEAGUE_CSV.replace("Mia Roth", marker).encode()).drop("x_feet")
    games = pv.read_games(table.with_columns(zone=pl.lit(marker), shot_type=pl.lit(marker)))
    assert games.events.select(pl.col("zone", "shot_type").count()).row(0) == (0, 0)
    assert games.players["name"].to_list() == ["Åsa Lind"]
