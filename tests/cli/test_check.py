import json

import format_fixtures
import pytest
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.cli import main


@pytest.fixture
def games_directory(tmp_path):
    files = format_fixtures.build_formats()["statsapi"] | {
        "4.csv": build_game(number=20004).write_csv(),
        "notes": "hello",
    }
    return format_fixtures.write_files(tmp_path, files)


def test_check_mixed_sources_reports_gaps_and_problems(games_directory, capsys):
    assert main(["check", str(games_directory)]) == 0
    captured = capsys.readouterr()
    assert "games 2030020002 to 2030020003 were not read" in captured.out
    assert "unrecognised_file" in captured.out
    assert "1 of 2 games (statsapi) has no players on the ice" in " ".join(captured.err.split())


@pytest.mark.slow
def test_check_stored_run_reports_stored_problems(games_directory, capsys):
    output_directory = str(games_directory / "out")
    assert (
        main(
            [
                "run",
                str(games_directory),
                "--method",
                "published",
                "--no-report",
                "--out",
                output_directory,
            ]
        )
        == 0
    )
    player_games = (
        pv.open_run(output_directory).table("player_games").filter(game_id=format_fixtures.GAME_ID)
    )
    assert (
        player_games["collective"].null_count()
        == player_games.height
        == player_games["direct"].count()
    )
    capsys.readouterr()
    for source in ([str(games_directory)], ["--out", output_directory], [output_directory]):
        assert main(["check", *source, "--format", "json"]) == 0
        kinds = [row["kind"] for row in json.loads(capsys.readouterr().out)]
        assert kinds == ["unrecognised_file", "missing_games"]
