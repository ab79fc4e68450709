import io
import json
import shutil

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main
from puckvalue.contracts import queries
from puckvalue.contracts.trade import trade

pytestmark = pytest.mark.slow


@pytest.fixture
def latest_verdicts(verdict_table):
    return verdict_table.filter(season=2031)


@pytest.fixture
def run_command(run_with_salaries, capsys):
    def get_output(*arguments, output_directory=run_with_salaries.directory, expected_status=0):
        assert main([*map(str, arguments), "--out", str(output_directory)]) == expected_status
        captured = capsys.readouterr()
        return captured.err if expected_status else captured.out

    return get_output


def test_targets_budget_limits_price_by_route(verdict_table, latest_verdicts):
    team = latest_verdicts["team"][0]
    result = queries.targets(verdict_table, "d", 3e6, for_team=team)
    assert result["surplus"].is_sorted(descending=True)
    assert result["price"].max() <= 3e6
    assert set(result["position"]) == {"D"}
    assert team not in result["team"]
    assert "entry_level" not in result["route"]
    joined = result.join(latest_verdicts, on="player_id")
    for route, price in (("trade", "cap_hit"), ("free_agent", "market_value")):
        route_rows = joined.filter(route=route)
        assert route_rows.height
        assert route_rows["price"].equals(route_rows[price])


def test_expiring_returns_contracts_in_final_season(verdict_table, league, latest_verdicts):
    expiring_contracts = league.salaries.filter(season=2031, expiry_year=2032)
    assert set(queries.expiring(verdict_table)["player_id"]) == set(
        expiring_contracts["player_id"]
    ) & set(latest_verdicts["player_id"])
    with pytest.raises(pv.UsageError, match="expiry year"):
        queries.expiring(verdict_table.with_columns(years_left=None))


def test_comparables_identical_player_is_nearest(latest_verdicts):
    player = latest_verdicts.filter(contract_class="open_market", verdict="hire").head(1)
    table = pl.concat([latest_verdicts, player.with_columns(player_id=1)])
    result = queries.comparables(table, player["player_id"][0], count=4)
    assert result.select("comparable_id", "distance").row(0) == (1, 0)
    assert result.height == 4
    assert "entry_level" not in result["contract_class"]


def test_trade_swapped_sides_negate_surplus(verdict_table, latest_verdicts):
    unexpired = latest_verdicts.filter(pl.col("years_left") > 0).unique("team", maintain_order=True)
    player_ids, surplus = unexpired["player_id"][:3].to_list(), unexpired["term_surplus"]
    net, reversed_net = (
        trade(verdict_table, *sides).row(-1, named=True)
        for sides in ((player_ids[:2], player_ids[2]), (player_ids[2], player_ids[:2]))
    )
    assert (
        net["term_surplus"] == surplus[2] - surplus[0] - surplus[1] == -reversed_net["term_surplus"]
    )
    assert net["surplus_chance"] + reversed_net["surplus_chance"] == pytest.approx(1)
    with pytest.raises(pv.UsageError, match="only once"):
        trade(verdict_table, player_ids[0], player_ids[0])


def test_trade_expiring_contract_counts_rest_of_season(latest_verdicts):
    player = latest_verdicts.filter(years_left=0, expiry_status="UFA").row(0, named=True)
    after, during = (
        trade(table, [], player["player_id"]).row(0, named=True)
        for table in (
            latest_verdicts,
            latest_verdicts.with_columns(remaining_fraction=0.25, remaining_war=0.3),
        )
    )
    assert after["cap_hit"] == during["cap_hit"] == player["cap_hit"]
    assert after["term_surplus"] == after["wins"] == after["next_cap_hit"] == 0
    assert during["term_surplus"] == pytest.approx(player["surplus"] / 4, abs=1)
    assert during["wins"] == 0.3


def test_trade_retention_and_picks_change_net(latest_verdicts):
    player = latest_verdicts.filter(years_left=2).row(0, named=True)
    net = trade(
        latest_verdicts, [], player["name"], retained={player["name"]: 0.5}, give_picks=1e6
    ).row(-1, named=True)
    assert net["cap_hit"] == player["cap_hit"] / 2
    assert net["term_surplus"] == player["term_surplus"] + player["cap_hit"] - 1e6


def test_trade_retention_beyond_limits_names_limit(latest_verdicts):
    player_ids = latest_verdicts.filter(team=latest_verdicts["team"][0])["player_id"][:4].to_list()
    for retained, message in (
        ({player_ids[0]: 0.6}, "limit of 0.5"),
        (dict.fromkeys(player_ids, 0.1), "limit is 3"),
        ({latest_verdicts["player_id"][-1]: 0.1}, "neither give nor get"),
    ):
        with pytest.raises(pv.UsageError, match=message):
            trade(latest_verdicts, player_ids, [], retained=retained, rules=pv.read_league_rules())


def test_evaluate_trade_during_season_moves_cap_wins_and_odds(
    run_with_salaries, league, latest_verdicts
):
    as_of = league.games.games.filter(season=2031)["date"].quantile(0.4, "lower")
    star = latest_verdicts.filter(position="F").top_k(1, by="next_war").row(0, named=True)
    partner = latest_verdicts.filter(pl.col("team") != star["team"])["team"][0]
    tables = pv.evaluate_trade(run_with_salaries, star["name"], [], as_of=as_of, partner=partner)
    seller, buyer = tables["teams"].to_dicts()
    assert (seller["team"], buyer["team"]) == (star["team"], partner)
    assert seller["cap_space_change"] == -buyer["cap_space_change"] == star["cap_hit"]
    assert buyer["wins_change"] == -seller["wins_change"] > 0
    assert tables["assets"]["remaining_fraction"][0] == pytest.approx(0.6, abs=0.1)
    assert seller["playoff_probability_after"] < seller["playoff_probability_before"]
    assert buyer["playoff_probability_after"] > buyer["playoff_probability_before"]


def test_compute_run_verdicts_between_seasons_uses_earlier_games(run_with_salaries, verdict_table):
    table = pv.compute_run_verdicts(run_with_salaries, "2031-08-01")
    expected = verdict_table.filter(season=2030)
    assert table.select("season", "player_id").equals(expected.select("season", "player_id"))
    assert table["remaining_fraction"].max() == 0


def test_targets_during_season_price_rentals_at_cap_hit(latest_verdicts):
    is_even = pl.col("player_id") % 2 == 0
    table = latest_verdicts.with_columns(
        remaining_fraction=0.25,
        handedness=pl.when(is_even).then(pl.lit("R")).otherwise(pl.lit("L")),
        clause=pl.when(pl.col("player_id") % 3 == 0).then(pl.lit("NMC")),
    )
    result = queries.targets(table, "F", 6e6, handedness="r").join(table, on="player_id")
    assert set(result["route"]) == {"rental", "trade"}
    assert result["price"].equals(result["cap_hit"])
    assert set(result["player_id"] % 6) == {2, 4}
    assert "NMC" in queries.targets(table, "F", 6e6, include_no_move=True)["clause"]


def test_compute_cap_space_sums_unexpired_contracts(verdict_table, latest_verdicts):
    team = latest_verdicts["team"][0]
    row = pv.compute_cap_space(verdict_table, team).row(2, named=True)
    expected = latest_verdicts.filter(pl.col("years_left") >= 2, team=team)["cap_hit"].sum()
    assert (row["contract_season"], row["committed"]) == (2033, expected)
    assert row["cap_space"] == pytest.approx(80e6 * 1.02**3 - expected)


def test_evaluate_offer_walk_away_price_breaks_even(run_with_salaries, latest_verdicts):
    player_id = latest_verdicts.top_k(1, by="worth")["player_id"][0]
    offer = pv.evaluate_offer(run_with_salaries, player_id, term_years=6, cap_hit=2e6)
    assert offer["contract_season"].to_list() == list(range(2032, 2038))
    assert offer["term_surplus"][0] == pytest.approx(offer["surplus"].sum(), abs=6)
    assert offer["surplus_chance"][0] > 0.5
    even = pv.evaluate_offer(run_with_salaries, player_id, 6, offer["walk_away_price"][0])
    assert even.select("term_surplus", "surplus_chance").row(0) == (0, 0.5)


@pytest.mark.parametrize(
    ("term_years", "cap_hit", "message"),
    [(0, 2e6, "at least 1"), (9, 2e6, "at most"), (2, 2.5, "such as 4e6"), (2, 2e9, "maximum")],
)
def test_evaluate_offer_illegal_terms_name_limit(
    run_with_salaries, latest_verdicts, term_years, cap_hit, message
):
    with pytest.raises(pv.UsageError, match=message):
        pv.evaluate_offer(run_with_salaries, latest_verdicts["name"][0], term_years, cap_hit)


def test_optimize_roster_respects_contracts_and_locks(run_with_salaries, latest_verdicts):
    team = latest_verdicts["team"][0]
    contracts = latest_verdicts.filter(pl.col("years_left") > 0, pl.col("cap_hit") > 1e6, team=team)
    excluded, *kept = contracts.sort("cap_hit", descending=True)["player_id"]
    locked = latest_verdicts.filter(pl.col("team") != team).bottom_k(1, by="war")["player_id"][0]
    rosters = pv.optimize_roster(
        run_with_salaries, team, 95e6, [locked], [excluded], alternative_count=1
    )
    best, second = rosters.partition_by("alternative")
    assert best.height == second.height == 23
    assert best["cap_hit"].sum() <= 95e6
    assert best["war"].sum() >= second["war"].sum() - 1e-4
    assert {locked, *kept} <= set(best["player_id"]) != set(second["player_id"])
    assert excluded not in rosters["player_id"]
    with pytest.raises(pv.UsageError, match="both locked and excluded"):
        pv.optimize_roster(run_with_salaries, team, locked=[locked], excluded=[locked])


def test_contract_commands_print_table_and_json(run_command, latest_verdicts):
    name, team = latest_verdicts["name"][0], latest_verdicts["team"][0]
    other_name = latest_verdicts.filter(pl.col("team") != team)["name"][0]
    for arguments, column in (
        (["verdicts", "--verdict", "release"], "surplus"),
        (["roster", team.lower(), "--reasons"], "worth"),
        (["expiring", "--season", "2030-31"], "renewal_verdict"),
        (["targets", "F", "4.5M"], "route"),
        (["comparables", name], "distance"),
        (["trade", "--give", name, "--get", other_name], "term_surplus"),
        (["trade", "--give", name, "--retain", f"{name}=25%", "--get-picks", "1M"], "wins_change"),
        (["offer", name, "--years", "3", "--cap-hit", "2.5M"], "worth_upper"),
        (["optimize", team, "--salary-cap", "120M"], "route"),
        (["matches", "--all"], "match"),
        (["pay", "--position", "skaters"], "collective"),
        (["pay", "--show", "correlations"], "correlation"),
        (["pay", "--show", "curves", "--pool-seasons"], "fitted"),
        (["pay", "--show", "bands", "--metric", "points"], "q75"),
        (["pay", "--show", "rule"], "quantile"),
    ):
        text = run_command(*arguments)
        assert column in text
        assert "Simulated data" in text
        assert column in json.loads(run_command(*arguments, "--format", "json"))[0]


def test_contract_commands_invalid_option_reports_remedy(run_command):
    assert "choose from" in run_command("roster", "ZZZ", expected_status=1)
    assert "4.5M" in run_command("targets", "F", "lots", expected_status=1)
    assert "only for 2030-31, 2031-32" in run_command(
        "verdicts", "--season", 1999, expected_status=1
    )
    assert "need --salaries" in run_command(
        "verdicts", "--salary-unit", "millions", expected_status=1
    )


def test_verdicts_new_salaries_replace_their_season_and_escape_formulas(
    run_command, run_with_salaries, latest_verdicts, write_text_file, tmp_path
):
    output_directory = shutil.copytree(run_with_salaries.directory, tmp_path / "out")
    path = write_text_file(f'name,cap hit\n{latest_verdicts["name"][0]},2.5M\n"=SUM(A1)",1M\n')
    stdout = run_command(
        "verdicts", "--salaries", path, "--format", "csv", output_directory=output_directory
    )
    assert pl.read_csv(io.StringIO(stdout))["cap_hit"].to_list() == [2.5e6]
    verdicts, season = pv.open_run(output_directory).table("verdicts"), latest_verdicts["season"][0]
    assert verdicts.filter(season=season).height == 1
    earlier_verdicts = run_with_salaries.table("verdicts").filter(season=season - 1)
    assert verdicts.filter(season=season - 1).height == earlier_verdicts.height > 0
    assert ",'=SUM(A1)," in run_command(
        "matches", "--all", "--format", "csv", output_directory=output_directory
    )


def test_run_invalid_salaries_fail_before_writing(run_command, league, write_text_file, tmp_path):
    output_directory = tmp_path / "out"
    path = write_text_file("name,salary\nA B,lots\n")
    assert "'lots'" in run_command(
        "run",
        tmp_path / "absent",
        "--salaries",
        path,
        output_directory=output_directory,
        expected_status=1,
    )
    with pytest.raises(pv.InputError, match="2040-41"):
        pv.run(league.games, output_directory, salaries=league.salaries.with_columns(season=2040))
    assert not output_directory.exists()
