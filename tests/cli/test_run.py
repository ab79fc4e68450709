import json
import sqlite3
from contextlib import closing

import pytest
from polars.testing import assert_frame_equal
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.cli import main


@pytest.fixture
def game_paths(tmp_path):
    games_directory = tmp_path / "games"
    games_directory.mkdir()
    for number in range(1, 4):
        build_game(number=20000 + number, date=f"2030-10-0{number}").write_csv(
            games_directory / f"{number}.csv"
        )
    return sorted(map(str, games_directory.iterdir()))


@pytest.fixture
def published_directory(game_paths, tmp_path):
    output_directory = str(tmp_path / "out")
    assert (
        main(
            ["run", *game_paths, "--method", "published", "--no-report", "--out", output_directory]
        )
        == 0
    )
    return output_directory


@pytest.mark.slow
def test_run_reversed_file_order_gives_identical_tables(game_paths, published_directory, tmp_path):
    output_directory = str(tmp_path / "reversed")
    assert (
        main(
            [
                "run",
                *game_paths[::-1],
                "--method",
                "published",
                "--no-report",
                "--out",
                output_directory,
            ]
        )
        == 0
    )
    expected, actual = pv.open_run(published_directory), pv.open_run(output_directory)
    assert {"actions", "credits", "player_games", "player_seasons"} <= set(expected.table_names)
    for name in expected.table_names:
        assert_frame_equal(expected.table(name), actual.table(name), check_exact=True)


@pytest.mark.slow
def test_run_value_iteration_reports_sweeps(game_paths, tmp_path, capsys):
    options = ["--method", "published", "--discount", "0.9", "--no-report"]
    assert main(["run", *game_paths, *options, "--out", str(tmp_path / "out")]) == 0
    assert "sweeps; residual" in capsys.readouterr().err


def test_run_no_usable_game_prints_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("puckvalue.cli.terminal.PROGRESS_DELAY_SECONDS", 60)
    (tmp_path / "notes.txt").write_text("nothing here")
    assert main(["run", str(tmp_path / "notes.txt"), "--out", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "notes.txt" in line
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_states_observed_history_lists_next_event(published_directory, capsys):
    capsys.readouterr()
    history = ["period_start", "faceoff:home:neutral"]
    assert main(["states", *history, "--out", published_directory, "--format", "json"]) == 0
    (next_event,) = json.loads(capsys.readouterr().out)
    assert (next_event["event_type"], next_event["confidence"]) == ("shot", 1)
    assert (next_event["state_support"], next_event["state_home_value"]) == (3, 1)


@pytest.mark.slow
def test_export_sqlite_contains_tree(published_directory, tmp_path):
    assert main(["export", str(tmp_path / "tree.sqlite"), "--out", published_directory]) == 0
    query = """
        SELECT DISTINCT nodes.event_type, home_reward, home_value
        FROM nodes JOIN rewards USING (node_id) JOIN "values" USING (node_id)
        JOIN edges ON to_id = node_id JOIN node_information ON ending_id = node_id
        WHERE side = 'home' AND event_type = 'goal'
    """
    with closing(sqlite3.connect(tmp_path / "tree.sqlite")) as database:
        assert database.execute(query).fetchall() == [("goal", 1, 1)]
