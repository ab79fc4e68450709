import json

import pytest

from puckvalue.cli import main


@pytest.fixture
def run_command(league_run, capsys):
    def get_result(*arguments):
        exit_status = main([*arguments, "--out", str(league_run.directory)])
        captured = capsys.readouterr()
        return exit_status, captured.out + captured.err

    return get_result


def test_predict_without_a_player_shows_both_probabilities(league_run, run_command):
    home, away = league_run.table("games").select("home_team", "away_team").row(-1)
    [game] = json.loads(run_command("predict", home.lower(), away, "--format", "json")[1])
    lineup = league_run.table("latest_lineups").filter(season=2031, team=home, position="D")
    _, text = run_command("predict", home, away, "--without", str(lineup["player_id"][0]))
    assert f"{away} at {home}" in text
    assert "Replacement level" in text
    assert f"With the latest line-ups: {home} {game['home_win_probability']:.1%}" in text


def test_standings_says_when_the_schedule_is_approximated(run_command):
    _, replayed = run_command("standings", "--as-of", "2031-11-01")
    _, future = run_command("standings", "--season", "2032")
    assert "W-L-OTL" in replayed
    assert "approximated" not in replayed
    assert "approximated" in future
    assert "0-0-0" in future


def test_standings_projects_points_only_while_games_remain(run_command):
    assert "projected" in run_command("standings", "--as-of", "2031-11-01")[1]
    assert "projected" not in run_command("standings")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "NOPE", "NADA"], "No team is called NOPE"),
        (["standings", "--as-of", "soon"], "--as-of must be a date"),
        (["standings", "--as-of", "2001-01-01"], "starts in 2030-31"),
        (["standings", "--season", "2001"], "starts in 2030-31"),
    ],
)
def test_team_commands_invalid_argument_fails(run_command, arguments, message):
    exit_status, text = run_command(*arguments)
    assert exit_status == 1
    assert message in text
