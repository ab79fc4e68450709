import shutil
import zipfile

import polars as pl
import pytest
from scraper_rows import build_game
from small_runs import FAST_OPTIONS, assert_same_tables, write_game

import puckvalue as pv
from puckvalue.cli import main
from puckvalue.io import files
from puckvalue.pipeline import parsed_records
from puckvalue.preprocessing import reader

pytestmark = pytest.mark.slow


@pytest.fixture
def games_directory(tmp_path):
    for number in (2, 3):
        write_game(tmp_path / "games", number)
    return tmp_path / "games"


@pytest.fixture
def read_file_names(monkeypatch):
    """The names of the files that have been read."""
    names, load = [], files.load_document
    monkeypatch.setattr(files, "load_document", lambda path: names.append(path.name) or load(path))
    return names


def test_run_with_changed_files_parses_only_those_and_equals_fresh_run(
    games_directory, tmp_path, read_file_names
):
    (games_directory / "notes.txt").write_text("not a game")
    pv.run(games_directory, tmp_path / "out", **FAST_OPTIONS)
    read_file_names.clear()
    write_game(games_directory, 1)
    write_game(games_directory, 3, away="OTHER")
    incremental_run = pv.run(games_directory, tmp_path / "out", **FAST_OPTIONS)
    assert sorted(read_file_names) == ["2030-1.csv", "2030-3.csv"]
    assert_same_tables(incremental_run, pv.run(games_directory, tmp_path / "fresh", **FAST_OPTIONS))


def test_add_with_deleted_files_keeps_games_and_settings(
    games_directory, tmp_path, read_file_names
):
    output_directory = tmp_path / "out"
    players = pl.DataFrame({"player_id": [101], "name": ["Orv Tarn"], "position": ["F"]})
    salaries = pl.DataFrame({"player_id": [101], "name": ["Orv Tarn"], "cap_hit": [2e6]})
    pv.run(
        games_directory,
        output_directory,
        reward="win",
        players=players,
        salaries=salaries,
        **FAST_OPTIONS,
    )
    shutil.rmtree(games_directory)
    read_file_names.clear()
    assert (
        main(
            [
                "run",
                str(write_game(tmp_path, 4)),
                "--add",
                "--no-report",
                "--out",
                str(output_directory),
            ]
        )
        == 0
    )
    run = pv.open_run(output_directory)
    assert read_file_names == ["2030-4.csv"]
    assert (len(run.games), run.model.method, run.model.reward) == (3, "published", "win")
    assert run.table("verdicts").select("name", "games_played").rows() == [("Orv Tarn", 3)]


def test_parse_cache_with_archive_tracks_its_members(games_directory, tmp_path):
    with zipfile.ZipFile(games_directory / "more.zip", "w") as archive:
        archive.write(write_game(tmp_path, 5), "autumn/5.csv")
    pv.run(games_directory, tmp_path / "out", **FAST_OPTIONS)
    assert len(pv.run(games_directory, tmp_path / "out", **FAST_OPTIONS).games) == 3
    (games_directory / "more.zip").unlink()
    with pytest.raises(pv.UsageError, match=r"more\.zip"):
        pv.run(games_directory, tmp_path / "out", **FAST_OPTIONS)


def test_parse_cache_when_corrupt_is_rebuilt_unless_adding(games_directory, tmp_path):
    output_directory = tmp_path / "out"
    pv.run(games_directory, output_directory, **FAST_OPTIONS)
    (output_directory / "inputs" / "events.parquet" / "2030.parquet").write_bytes(b"PAR1")
    with pytest.raises(pv.StorageError, match="damaged"):
        pv.run(write_game(tmp_path, 4), output_directory, add=True, **FAST_OPTIONS)
    assert len(pv.run(games_directory, output_directory, **FAST_OPTIONS).games) == 2


def test_add_to_run_made_from_games_raises(league_run, games_directory):
    with pytest.raises(pv.UsageError, match="not made from files"):
        pv.run(games_directory, league_run.directory, add=True)


def test_run_with_paths_and_season_filters_games(games_directory, tmp_path, capsys):
    build_game(date="2031-10-05").write_csv(games_directory / "later.csv")
    options = ["--no-report", "--out", str(tmp_path / "out")]
    assert main(["run", str(games_directory), "--season", "2031-32", *options]) == 0
    assert pv.open_run(tmp_path / "out").games.seasons == [2031]
    assert main(["run", str(games_directory), "--season", "2020", *options]) == 1
    assert "only 2030-31, 2031-32" in capsys.readouterr().err


def test_add_with_overwritten_file_keeps_its_previous_games(games_directory, tmp_path):
    output_directory, nightly_path = tmp_path / "out", tmp_path / "last_night.csv"
    pv.run(games_directory, output_directory, **FAST_OPTIONS)
    for number in (4, 5, 5, 6):
        write_game(tmp_path, number).replace(nightly_path)
        run = pv.run(nightly_path, output_directory, add=True, report=False)
    assert [game_id % 10 for game_id in run.games.games["game_id"]] == [2, 3, 4, 5, 6]
    assert run.games.problems.is_empty()


def test_add_with_same_relative_path_in_two_directories_keeps_both(tmp_path, monkeypatch):
    for step, (directory_name, number, away) in enumerate(
        [("a", 1, "AWY"), ("b", 2, "AWY"), ("b", 2, "FIXD")]
    ):
        (tmp_path / directory_name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / directory_name)
        write_game(tmp_path, number, away=away).replace("g.csv")
        run = pv.run("g.csv", tmp_path / "out", add=step > 0, **FAST_OPTIONS)
    assert run.games.games["away_team"].to_list() == ["AWY", "FIXD"]


def test_add_without_options_keeps_solver_and_seasons(games_directory, tmp_path):
    build_game(date="2031-10-05").write_csv(games_directory / "later.csv")
    solver = pv.ValueIteration(discount=0.9)
    pv.run(games_directory, tmp_path / "out", solver=solver, seasons=[2030], **FAST_OPTIONS)
    run = pv.run(write_game(tmp_path, 4), tmp_path / "out", add=True, report=False)
    assert (run.model.solver, run.games.seasons, len(run.games)) == (solver, [2030], 3)


def test_run_with_compressed_records_equals_run_with_uncompressed(tmp_path, monkeypatch):
    # One file for each parsed part, with the seasons interleaved.
    monkeypatch.setattr(reader, "_BATCH_BYTES", 1)
    for number, season in enumerate((2030, 2031, 2030, 2031), start=1):
        write_game(tmp_path / "games", number, season, name=f"{number}.csv")
    expected = pv.run(tmp_path / "games", tmp_path / "uncompressed", **FAST_OPTIONS)
    assert expected.table("games")["season"].to_list() == [2030, 2030, 2031, 2031]
    monkeypatch.setattr(parsed_records, "MAX_UNCOMPRESSED_BYTES", 0)
    actual = pv.run(tmp_path / "games", tmp_path / "compressed", **FAST_OPTIONS)
    assert_same_tables(actual, expected)
