import json

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def latest_verdicts(run_with_salaries):
    return run_with_salaries.table("verdicts").filter(season=2031)


@pytest.fixture
def read_output(run_with_salaries, capsys):
    def read_stdout(*arguments):
        assert main([*map(str, arguments), f"--out={run_with_salaries.directory}"]) == 0
        return capsys.readouterr().out

    return read_stdout


def test_trade_picks_have_no_surplus_chance(latest_verdicts):
    player_id = latest_verdicts.filter(years_left=2)["player_id"][0]
    table = pv.trade(latest_verdicts, [player_id], [], get_picks=1e6)
    assert table.filter(side="get")["surplus_chance"].to_list() == [None, None]
    assert 0 < table.filter(side="net")["surplus_chance"].item() < 1


@pytest.mark.parametrize(("years_left", "expected"), [(0, (0, 0)), (1, (1, 0)), (2, (1, 1))])
def test_evaluate_trade_after_season_moves_only_later_cap_hits(
    run_with_salaries, latest_verdicts, years_left, expected
):
    player = latest_verdicts.filter(years_left=years_left).row(0, named=True)
    teams = pv.evaluate_trade(run_with_salaries, [player["player_id"]], [])["teams"]
    assert teams["contract_season"].item() == 2032
    changes = teams.select(pl.col("cap_space_change", "next_cap_space_change") / player["cap_hit"])
    assert changes.row(0) == pytest.approx(expected)


def test_trade_command_small_cap_change_uses_one_unit(read_output, latest_verdicts):
    player_id = latest_verdicts.filter(pl.col("cap_hit") < 9e5)["player_id"][0]
    output = read_output("trade", "--give", player_id, "--get-picks", "2M")
    assert output.count("Money is in millions") == 2


def test_roster_command_as_of_uses_earlier_games(read_output, run_with_salaries, latest_verdicts):
    as_of = run_with_salaries.table("games").filter(season=2030)["date"].quantile(0.5, "lower")
    output = read_output(
        "roster", latest_verdicts["team"][0], f"--as-of={as_of:%F}", "--format=json"
    )
    rows = json.loads(output)
    assert {row["season"] for row in rows} == {2030}
    assert max(row["games_played"] for row in rows) < 20


def test_contract_commands_fair_verdict_names_the_class(read_output, latest_verdicts):
    player = latest_verdicts.filter(keep_kind="fair").row(0, named=True)
    assert "keep (fair for its class)" in read_output("roster", player["team"])
