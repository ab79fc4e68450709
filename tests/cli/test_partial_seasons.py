import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main
from puckvalue.teams.season_odds import SeasonSimulator
from puckvalue.teams.stored import load_history


@pytest.fixture
def patch_table(monkeypatch):
    """Apply a function to every table of the given name that a run loads."""

    def register_transform(name, transform):
        load_table = pv.Run.table

        def load_patched_table(run, table_name):
            table = load_table(run, table_name)
            return transform(table) if table_name == name else table

        monkeypatch.setattr(pv.Run, "table", load_patched_table)

    return register_transform


def test_standings_null_round_is_omitted(league_run, patch_table, capsys):
    patch_table("season_odds", lambda odds: odds.with_columns(round_9_probability=None))
    assert main(["standings", str(league_run.directory)]) == 0
    output = capsys.readouterr().out
    assert "championship" in output
    assert "round_9" not in output


def test_standings_round_stored_last_precedes_championship(league_run, patch_table, capsys):
    patch_table("season_odds", lambda odds: odds.with_columns(round_3_probability=0.5))
    assert main(["standings", str(league_run.directory)]) == 0
    headers = capsys.readouterr().out.splitlines()[1].split()
    assert headers[-4:] == ["playoff", "round_2", "round_3", "championship"]


def test_simulate_odds_only_playoff_games_raises(league_run):
    results = league_run.table("results").with_columns(is_playoff=True)
    simulator = SeasonSimulator(league_run.rules, results, load_history(league_run))
    with pytest.raises(pv.UsageError, match="only playoff games of 2031-32"):
        simulator.simulate_odds(2031)


def test_rank_playoffs_without_playoff_games_names_the_cause(ranking_directory, capsys):
    assert main(["rank", ranking_directory, "--playoffs"]) == 1
    assert "None is a playoff game" in capsys.readouterr().err


def test_player_two_teams_sums_war_bounds(league_run, capsys):
    war = league_run.table("war").filter(pl.len().over("season", "player_id") == 2)
    season, player_id = war.select("season", "player_id").row(0)
    rows = war.filter(season=season, player_id=player_id)
    assert main(["player", str(league_run.directory), str(player_id), f"--season={season}"]) == 0
    lower, upper = rows["war_lower"].sum(), rows["war_upper"].sum()
    assert f"(at least 80%: {lower:+.2f} to {upper:+.2f})" in capsys.readouterr().out
