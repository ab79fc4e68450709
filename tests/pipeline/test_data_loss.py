"""No command discards or silently ignores what a run stores or is given."""

import gzip
import json
import shutil

import polars as pl
import pytest
from scraper_rows import build_full_game
from small_runs import FAST_OPTIONS, build_salaries, read_directory, write_game

import puckvalue as pv
from puckvalue.cli import main
from puckvalue.io.game_list import GAME_LIST_NAME
from puckvalue.pipeline import runner
from puckvalue.pipeline.amendments import add_salaries_to_run, amend_scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("template")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        for number in (1, 2, 3):
            write_game(directory / "games", number)
        pv.run(
            "games",
            "out",
            reward="win",
            salaries=build_salaries(2030, name="Unlike Anyone"),
            corrections=pl.DataFrame({"name": ["Unlike Anyone"], "player_id": [102]}),
            **FAST_OPTIONS,
        )
    return directory


@pytest.fixture
def games_directory(template_directory):
    return template_directory / "games"


@pytest.fixture
def out(template_directory, tmp_path):
    """A run of three games with the reward `win`, and one salary that a correction matches."""
    return shutil.copytree(template_directory / "out", tmp_path / "out")


def add_games(source, out, **options):
    return pv.run(source, out, add=True, report=False, **options)


def list_contracts(run):
    return run.table("contracts").select("season", "player_id", "cap_hit").rows()


def test_run_without_stored_games_stops_and_names_options(out, tmp_path, capsys):
    expected = read_directory(out)
    assert main(["run", str(write_game(tmp_path, 4)), "--out", str(out)]) == 1
    message = capsys.readouterr().err
    assert "3 of the games" in message
    assert "--add" in message
    assert "--replace" in message
    assert read_directory(out) == expected


def test_run_of_simulated_games_over_real_run_stops(out, league):
    expected = read_directory(out)
    with pytest.raises(pv.UsageError, match="--replace"):
        pv.run(league.games, out)
    assert read_directory(out) == expected


def test_run_with_replace_discards_games_settings_and_salaries(out, tmp_path):
    run = pv.run(write_game(tmp_path, 4), out, replace=True, **FAST_OPTIONS)
    assert (len(run.games), run.model.reward, run.has_table("verdicts")) == (1, "next_goal", False)
    assert not (out / "inputs_pay").exists()


def test_run_over_moved_and_grown_directory_keeps_settings_and_salaries(
    out, games_directory, tmp_path
):
    moved_directory = shutil.copytree(games_directory, tmp_path / "moved")
    write_game(moved_directory, 4)
    run = pv.run(moved_directory, out, report=False)
    assert (len(run.games), run.model.method, run.model.reward) == (4, "published", "win")
    assert run.settings["fitted_on"]["game_count"] == 4
    assert list_contracts(run) == [(2030, 102, 2e6)]
    assert run.games.problems.is_empty()


def test_add_with_early_salaries_keeps_them_and_earlier_seasons(out, tmp_path):
    assert list_contracts(add_games([], out, salaries=build_salaries(2031, 3e6))) == [
        (2030, 102, 2e6)
    ]
    run = add_games(write_game(tmp_path, 1, 2031), out)
    assert list_contracts(run) == [(2030, 102, 2e6), (2031, 101, 3e6)]


def test_add_salaries_to_run_keeps_other_seasons_and_corrections(out, tmp_path):
    add_games(write_game(tmp_path, 1, 2031), out)
    run = add_salaries_to_run(out, build_salaries(2031, 3e6))
    assert list_contracts(run) == [(2030, 102, 2e6), (2031, 101, 3e6)]


def test_add_with_only_corrections_applies_them(out):
    corrections = pl.DataFrame({"name": ["Unlike Anyone"], "player_id": [103]})
    assert list_contracts(add_games([], out, corrections=corrections)) == [(2030, 103, 2e6)]


def test_add_after_file_is_truncated_keeps_stored_events(out, tmp_path, caplog):
    expected = add_games(write_game(tmp_path, 4), out).games.events
    path = write_game(tmp_path, 4, rows=build_full_game()[:-3])
    assert add_games([], out).games.events.equals(expected)
    assert "fewer rows" not in caplog.text
    assert add_games(path, out).games.events.equals(expected)
    assert "fewer rows" in caplog.text


def test_run_with_truncated_copy_stops(out, games_directory, tmp_path):
    copy_directory = shutil.copytree(games_directory, tmp_path / "copy")
    write_game(copy_directory, 2, rows=build_full_game()[:9])
    with pytest.raises(pv.UsageError, match="2030020002"):
        pv.run(copy_directory, out)


def test_add_with_corrected_game_under_new_name_replaces_stale_copy(out, games_directory, tmp_path):
    # The stale copy has more actions, so deduplication alone would prefer it.
    rows = [row for row in build_full_game() if row["Event"] != "BLOCK"]
    add_games(write_game(tmp_path, 2, name="z.csv", rows=rows), out)
    blocks = add_games(games_directory, out).games.events.filter(event_type="blocked_shot")
    assert blocks["game_id"].to_list() == [2030020001, 2030020003]


def test_add_after_another_add_commits_first_keeps_both(out, tmp_path, monkeypatch):
    open_transaction = runner.open_transaction

    def add_other_game_first(*arguments, **options):
        monkeypatch.undo()
        add_games(write_game(tmp_path, 4), out)
        return open_transaction(*arguments, **options)

    monkeypatch.setattr(runner, "open_transaction", add_other_game_first)
    assert len(add_games(write_game(tmp_path, 5), out).games) == 5


def test_scores_after_other_metric_and_new_games_stay_labelled(out, tmp_path, capsys):
    for metric, error in (("direct", 1.0), ("net", 2.0), ("net", 3.0)):
        with amend_scores(out) as (_, scores):
            scores["backtest_errors"] = pl.DataFrame({"metric": [metric], "error": [error]})
    path = str(write_game(tmp_path, 4))
    assert main(["run", path, "--add", "--no-report", "--out", str(out)]) == 0
    run = pv.open_run(out)
    assert run.table("backtest_errors").rows() == [("direct", 1.0), ("net", 3.0)]
    assert run.table("score_coverage").select("metric", "game_count").rows() == [
        ("direct", 3),
        ("net", 3),
    ]
    messages = capsys.readouterr().err
    assert "Scored on 3 of the 4 games: backtest_errors" in messages
    assert "fitted on 3 games, 2030-10-01 to 2030-10-03" in messages


def test_add_with_game_of_left_out_season_includes_season(tmp_path):
    paths = [write_game(tmp_path, 1, season) for season in (2030, 2031)]
    pv.run(paths, tmp_path / "out", seasons=[2030], **FAST_OPTIONS)
    run = add_games(write_game(tmp_path, 2, 2031), tmp_path / "out")
    assert run.games.games["season"].to_list() == [2030, 2031, 2031]
    with pytest.raises(pv.UsageError, match="--replace"):
        pv.run(list(tmp_path.glob("*.csv")), tmp_path / "out", seasons=[2031])


def test_add_after_given_model_keeps_it_until_refit(out, games_directory, tmp_path):
    model = pv.fit(pv.read_games(games_directory / "2030-1.csv"), "published")
    add_games([], out, model=model)
    assert add_games(write_game(tmp_path, 4), out).model.summary() == model.summary()
    assert add_games([], out, refit=True).model.summary()["games"] == 4


def test_add_when_model_has_seen_under_two_thirds_refits(out, tmp_path):
    runs = (add_games(write_game(tmp_path, number), out) for number in (4, 5))
    assert [run.model.summary()["games"] for run in runs] == [3, 5]


def test_add_with_simulated_file_raises(out, league, tmp_path):
    last_game = league.games.filter(game_id=league.games.games["game_id"].max())
    pv.write_events(last_game, tmp_path / "simulated.parquet")
    with pytest.raises(pv.InputError, match=r"simulated\.parquet is simulated"):
        add_games(tmp_path / "simulated.parquet", out)


def test_add_keeps_given_rules_and_merges_schedules(out, tmp_path):
    assert pv.open_run(out).rules.name == "inferred"
    game = {"id": 2030020009, "gameDate": "2030-10-09", "homeTeamId": 10, "visitingTeamId": 6}
    write_game(tmp_path / "cache", 4)
    (tmp_path / "cache" / GAME_LIST_NAME).write_bytes(
        gzip.compress(json.dumps({"data": [game]}).encode())
    )
    add_games(tmp_path / "cache", out, rules=pv.read_league_rules())
    schedule = pl.DataFrame({"date": ["2031-10-05"], "home_team": ["HOM"], "away_team": ["AWY"]})
    run = add_games([], out, schedule=schedule)
    assert run.rules == pv.read_league_rules()
    assert run.table("inputs/schedule")["home_team"].to_list() == ["TOR", "HOM"]
