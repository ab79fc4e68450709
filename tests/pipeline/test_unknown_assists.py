"""The table of the thesis's figure 3.1 records no assists, and unknown is null."""

from dataclasses import replace

import format_fixtures
import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main


def test_player_games_from_thesis_table_has_null_assists_and_points(league_model):
    games = pv.read_games(format_fixtures.build_thesis_table())
    player_games = pv.player_games(games, league_model.rate(games))
    for table in (player_games, pv.player_seasons(player_games)):
        assert table["goals"].sum() == 3
        assert table["assists"].count() == table["points"].count() == 0


def test_player_games_with_no_assist_in_season_has_null_points(league, league_actions):
    games = league.games.with_columns(pl.when(False).then(pl.col("^.*_assist_id$")))
    player_games = pv.player_games(games, league_actions)
    assert player_games["goals"].sum() > player_games["points"].count() == 0


def test_player_games_with_second_source_has_assists(tmp_path, league_model):
    files = format_fixtures.build_formats()
    games = pv.read_games(format_fixtures.write_files(tmp_path, files["thesis"] | files["nhl_api"]))
    player_games = pv.player_games(games, league_model.rate(games))
    assert (
        player_games["assists"].sum()
        == sum(len(play.assists) for play in format_fixtures.PLAYS)
        > 0
    )


@pytest.mark.slow
def test_run_without_assists_supports_verdicts_evaluation_and_lookup(tmp_path, league, capsys):
    games = replace(league.games, games=league.games.games.with_columns(source=pl.lit("thesis")))
    run = pv.run(games, tmp_path, salaries=league.salaries)
    assert run.table("verdicts")["market_value"].is_finite().all(ignore_nulls=False)
    tables = map(run.table, ("player_seasons", "ratings", "contracts"))
    scores = pv.evaluate_verdicts(games, *tables)
    assert set(scores["market_scores"]["model"]) == {
        "before_the_summer",
        "given_the_term",
        "out_of_fold",
    }
    assert set(scores["track_record"]["outcome"]) - {"goals_saved"} == {
        "goal_diff",
        "goal_diff_per_hour",
    }
    assert main(["player", str(games.players["player_id"][0]), "--out", str(tmp_path)]) == 0
    scoring_line = capsys.readouterr().out.splitlines()[1]
    assert scoring_line.endswith(" goals")
