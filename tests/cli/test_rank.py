import io
import json

import polars as pl
import pytest

from puckvalue.cli import main


def test_rank_default_directory_lists_latest_skaters(ranking_directory, monkeypatch, capsys):
    monkeypatch.chdir(ranking_directory + "/..")
    assert main(["rank"]) == 0
    title, _, _, first_row, second_row, caption = capsys.readouterr().out.splitlines()
    assert title == "Skaters by direct, 2018-19"
    assert first_row.split() == ["1", "Bo", "Birch", "D", "AAA", "1", "150", "1", "3", "2.500"]
    assert second_row.split()[1:5] == ["Ari", "Åberg", "F", "BBB/AAA"]
    assert caption.startswith("Simulated")


def test_rank_csv_and_json_contain_same_rows(ranking_directory, capsys):
    main(["rank", ranking_directory, "--season", "2017-18", "--format", "csv"])
    csv_rows = pl.read_csv(io.StringIO(capsys.readouterr().out)).to_dicts()
    main(["rank", "--out", ranking_directory, "--season", "2017", "--format", "json"])
    assert json.loads(capsys.readouterr().out) == csv_rows
    assert [(row["direct"], row["is_simulated"]) for row in csv_rows] == [(3.0, True)]


@pytest.mark.parametrize("metric", ["games_played", "toi_seconds", "goals", "assists", "direct"])
def test_rank_numeric_metric_is_last_column(ranking_directory, metric, capsys):
    assert main(["rank", ranking_directory, "--metric", metric]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[-1] == metric


def test_rank_no_qualifying_player_prints_empty_table(ranking_directory, capsys):
    assert main(["rank", ranking_directory, "--min-minutes", "9000"]) == 0
    assert "(no rows)" in capsys.readouterr().out


def test_rank_unknown_team_lists_choices(ranking_directory, capsys):
    assert main(["rank", ranking_directory, "--team", "ZZZ"]) == 1
    captured = capsys.readouterr()
    assert captured.out == ""
    assert captured.err == (
        "puckvalue: This run has no such games. Seasons: 2017-18, 2018-19. Teams: AAA, BBB.\n"
    )


def test_rank_team_counts_only_games_for_that_team(ranking_directory, capsys):
    assert main(["rank", ranking_directory, "--team", "bbb", "--format", "json"]) == 0
    [row] = json.loads(capsys.readouterr().out)
    assert (row["player_id"], row["games_played"], row["goals"]) == (1, 1, 0)
