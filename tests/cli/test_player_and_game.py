import json
import shutil

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main
from puckvalue.identity.search import find_game, find_player

PLAYERS = pl.DataFrame(
    {
        "player_id": [1, 2, 3, 4],
        "name": ["Émile Tarn", "Bex Quill", "Bex Quill", "Orv Tarnwick"],
        "position": ["F", "F", "D", "G"],
    }
)


@pytest.fixture
def get_output(league_run, capsys):
    def run_command(*arguments):
        assert main([*arguments, "--out", str(league_run.directory)]) == 0
        return capsys.readouterr().out

    return run_command


@pytest.mark.parametrize(
    ("query", "expected_id"), [("tarn", 1), ("TARN, emile", 1), ("tarnw", 4), (3, 3)]
)
def test_find_player_partial_name_returns_id(query, expected_id):
    assert find_player(PLAYERS, query) == expected_id


@pytest.mark.parametrize(
    ("query", "message"),
    [("Bex Quill", r"\(F, 2\), Bex Quill \(D, 3\)"), ("Tarnwik", "Nearest: Orv")],
)
def test_find_player_ambiguous_name_lists_candidates(query, message):
    with pytest.raises(pv.UsageError, match=message):
        find_player(PLAYERS, query)


@pytest.mark.parametrize(
    ("query", "expected_id"),
    [("Aho, Sebastian", 1), ("Alexander Ovechkin", 2), ("Ovechkin, Alexander", 2), ("kane", 4)],
)
def test_find_player_other_form_of_name_returns_id(query, expected_id):
    names = ["Sebastian Aho", "Alex Ovechkin", "Janne Kuokkanen", "Patrick Kane"]
    assert find_player(PLAYERS.with_columns(name=pl.Series(names)), query) == expected_id


def test_find_game_team_and_date_return_id(league):
    games = league.games.games
    first_game = games.row(0, named=True)
    assert (
        find_game(games, first_game["away_team"].lower(), first_game["date"])
        == first_game["game_id"]
    )
    assert find_game(games) == games["game_id"].max()
    with pytest.raises(pv.UsageError, match="No game fits"):
        find_game(games, "nowhere")


def test_player_without_a_name_asks_for_one(capsys):
    assert main(["player"]) == 1
    assert "name or id" in capsys.readouterr().err


def test_player_run_directory_after_an_inline_value_is_found(league_run, capsys):
    player = league_run.table("player_seasons").row(-1, named=True)
    arguments = [str(player["player_id"]), "--split=team", str(league_run.directory)]
    assert main(["player", *arguments]) == 0
    assert player["name"] in capsys.readouterr().out


@pytest.mark.parametrize(("header", "metric"), [("WAR", "war"), ("xGF%", "xgf_percentage")])
def test_rank_displayed_header_is_a_metric(get_output, header, metric):
    assert get_output("rank", "--metric", header) == get_output("rank", "--metric", metric)


def test_compare_position_is_that_of_rank(get_output):
    players = json.loads(get_output("rank", "--position", "F", "--top", "2", "--format", "json"))
    lines = get_output("compare", *(str(player["player_id"]) for player in players)).splitlines()
    assert lines[3].split() == ["position", "F", "F"]


def test_game_last_goal_has_the_final_score(league_run, get_output):
    results = league_run.table("results").filter(ending="regulation")
    game = results.row(0, named=True)
    lines = get_output("game", str(game["game_id"])).splitlines()
    scores = [line.split()[2] for line in lines if " goal " in line]
    assert scores[-1] == f"{game['away_goals']}-{game['home_goals']}"


def test_player_breakdown_sums_to_direct(league_run, get_output):
    leader = pv.rank(league_run.table("player_seasons")).row(0, named=True)
    breakdown = json.loads(get_output("player", leader["name"], "--format", "json"))
    assert sum(row["credit"] for row in breakdown) == pytest.approx(leader["direct"])
    summary = get_output("player", *leader["name"].split())
    assert f"Direct {leader['direct']:+.2f}" in summary
    assert "Simulated" in summary


def test_game_json_lists_every_goal(league, get_output):
    game = league.games.games.filter(pl.col("home_goals") > pl.col("away_goals") + 1).row(
        0, named=True
    )
    actions = pl.DataFrame(json.loads(get_output("game", str(game["game_id"]), "--format", "json")))
    goals = actions.filter(event_type="goal", team=game["home_team"])
    assert goals.height == game["home_goals"]
    assert goals["win_chance_added"].sum() > 0.3
    assert f"{game['home_team']} {game['home_goals']}," in get_output("game", str(game["game_id"]))


@pytest.mark.slow
def test_evaluate_stored_run_prints_and_stores_scores(league_run, tmp_path, capsys):
    output_directory = shutil.copytree(league_run.directory, tmp_path / "out")
    assert main(["evaluate", str(output_directory)]) == 0
    assert "context_only" in capsys.readouterr().out
    assert {"model_scores", "calibration", "ratings"} <= set(
        pv.open_run(output_directory).table_names
    )
