import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.contracts.verdicts import verdicts
from puckvalue.player_ratings.projection import project_ratings

pytestmark = pytest.mark.slow

KEY = ["season", "player_id"]
DOLLAR_COLUMNS = ["cap_hit", "market_value", "worth", "surplus", "low", "high"]


def assert_consistent_columns(table):
    assert table.height == table.n_unique(KEY) > 0
    checks = table.select(
        finite=pl.all_horizontal(pl.col(*DOLLAR_COLUMNS, "surplus_chance").is_finite()),
        surplus=(pl.col("worth") - pl.col("cap_hit") - pl.col("surplus")).abs() < 1,
        interval=pl.col("surplus").is_between("low", "high"),
        market=pl.col("market_value").is_between("market_low", "market_high"),
        probability=(pl.col("surplus_chance") > 0.5) == (pl.col("surplus") > 0),
        hire=(pl.col("verdict") != "hire") | (pl.col("surplus_chance") >= 0.8),
        release=(pl.col("verdict") != "release") | (pl.col("surplus_chance") <= 0.2),
        reason=pl.col("reason").str.ends_with("."),
    )
    assert [check.name for check in checks if not check.all(ignore_nulls=False)] == []


def test_verdicts_simulated_league_columns_are_consistent(verdict_table):
    assert_consistent_columns(verdict_table)
    assert set(verdict_table["verdict"]) == {"hire", "keep", "release", "too little data"}


def test_verdicts_hires_have_higher_skill_at_same_cap_hit(verdict_table, league):
    table = verdict_table.join(league.skills, on=KEY)
    slope, intercept = np.polyfit(table["cap_hit"], table["skill"], 1)
    means = table.group_by("verdict").agg(
        pl.mean("cap_hit"),
        residual=(pl.col("skill") - intercept - slope * pl.col("cap_hit")).mean(),
    )
    hires, releases = (means.filter(verdict=name) for name in ("hire", "release"))
    assert hires["residual"][0] > 0.1
    assert releases["residual"][0] < 0
    assert hires["cap_hit"][0] < releases["cap_hit"][0]


def test_verdicts_later_seasons_do_not_leak(by_season, ratings, league, verdict_table):
    first_season = [table.filter(season=2030) for table in (by_season, ratings, league.salaries)]
    assert_frame_equal(verdicts(*first_season), verdict_table.filter(season=2030))


def test_verdicts_pandas_input_equals_polars(by_season, ratings, league, verdict_table):
    frames = [pd.DataFrame(table.to_dicts()) for table in (by_season, ratings, league.salaries)]
    assert_frame_equal(verdicts(*frames), verdict_table)


@pytest.mark.parametrize("count", [1, 2, 7, 60])
@pytest.mark.parametrize("missing_columns", [[], ["birth_date", "toi_seconds", "position", "team"]])
def test_verdicts_minimal_salary_columns_are_sufficient(
    by_season, ratings, league, count, missing_columns
):
    active_contracts = league.salaries.join(by_season, on=KEY, how="semi").filter(season=2031)
    salaries = active_contracts.select("name", "cap_hit").sample(count, seed=count)
    table = verdicts(by_season.drop(missing_columns), ratings, salaries)
    assert_consistent_columns(table)
    assert table.height == count
    assert (
        table["market_value"]
        .is_between(salaries["cap_hit"].min() / 2, 23 * salaries["cap_hit"].max())
        .all()
    )


def test_verdicts_three_games_give_too_little_data(league):
    games = league.games.filter(
        pl.col("game_id").is_in(league.games.games["game_id"][:3].implode())
    )
    actions = pv.fit(games).rate(games)
    by_season = pv.player_seasons(pv.player_games(games, actions))
    table = verdicts(by_season, pv.ratings(games, actions), league.salaries)
    assert_consistent_columns(table)
    assert set(table["verdict"]) == {"too little data"}


def test_worth_every_season_sums_to_payroll(verdict_table):
    totals = verdict_table.group_by("season").agg(pl.sum("worth") / pl.sum("cap_hit"))
    assert totals["worth"].to_list() == pytest.approx([1, 1], abs=0.02)
    assert verdict_table.n_unique(["season", "win_price"]) == 2


def test_worth_by_year_matches_projection_and_contract_mean(
    run_with_salaries, ratings, verdict_table
):
    years = run_with_salaries.table("worth_by_year").filter(season=2031)
    projections = project_ratings(ratings, rules=run_with_salaries.rules)
    positive = years.filter(pl.col("war") > 0).join(
        projections, left_on=["player_id", "contract_season"], right_on=["player_id", "season"]
    )
    expected = positive["minimum_salary"] + positive["win_price"] * positive["war_right"]
    assert positive["worth"].to_list() == pytest.approx(expected.to_list(), abs=1)
    means = years.drop_nulls("cap_hit").group_by(KEY).agg(pl.mean("worth"), pl.len())
    means = means.join(verdict_table, on=KEY)
    assert means["worth"].to_list() == pytest.approx(means["worth_right"].to_list(), abs=1)
    assert means["len"].to_list() == means["years_left"].to_list()


def test_contract_prices_terms_form_distribution(run_with_salaries):
    prices = run_with_salaries.table("contract_prices")
    totals = prices.group_by(KEY).agg(pl.sum("term_probability"))["term_probability"]
    assert totals.to_numpy() == pytest.approx(1)
    assert prices["cap_hit"].is_between(prices["cap_hit_lower"], prices["cap_hit_upper"]).all()


def test_verdicts_cap_hit_determines_verdict(by_season, ratings, league, verdict_table):
    star = verdict_table.filter(season=2031, contract_class="open_market").top_k(1, by="worth")
    is_star = pl.col("player_id") == star["player_id"][0]

    def compute_verdict(cap_hit):
        salaries = league.salaries.filter(season=2031).with_columns(
            cap_hit=pl.when(is_star).then(cap_hit).otherwise("cap_hit")
        )
        table = verdicts(by_season, ratings, salaries)
        return table.filter(is_star).select("verdict", "keep_kind").row(0)

    actual = [compute_verdict(star["worth"][0] * factor) for factor in (0.1, 1, 6)]
    assert actual == [("hire", None), ("keep", "fair"), ("release", None)]


def test_verdicts_keep_is_fair_or_uncertain(verdict_table):
    assert set(verdict_table.filter(verdict="keep")["keep_kind"]) == {"fair", "uncertain"}
    assert verdict_table.filter(pl.col("verdict") != "keep")["keep_kind"].count() == 0
    assert not verdict_table["reason"].str.contains(r"(?i)\b(he|his|him)\b").any()


def test_verdicts_entry_level_hire_requires_class_baseline(verdict_table):
    entry_level = verdict_table.filter(pl.col("position") != "G", contract_class="entry_level")
    kept_with_surplus = entry_level.filter(pl.col("surplus_chance") >= 0.8, verdict="keep")
    assert kept_with_surplus.height
    assert kept_with_surplus["reason"].str.contains("entry-level contract at that price").all()


def test_verdicts_pending_free_agent_is_not_restricted(verdict_table):
    pending = verdict_table.filter(years_left=0, expiry_status="UFA")
    assert set(pending["next_class"]) == {"open_market"}
    assert "restricted" not in pending["contract_class"]


@pytest.mark.parametrize("dropped_columns", [[], ["salary_cap"]])
def test_verdicts_rescaled_salaries_rescale_every_amount(
    by_season, ratings, league, dropped_columns
):
    salaries = league.salaries.drop(dropped_columns)
    small_salaries = salaries.with_columns(pl.col("^(cap_hit|salary_cap)$") / 50)
    expected, actual = (verdicts(by_season, ratings, table) for table in (salaries, small_salaries))
    assert_frame_equal(
        actual.select(DOLLAR_COLUMNS) * 50, expected.select(DOLLAR_COLUMNS), abs_tol=5000
    )
    assert actual["salary_cap"].has_nulls() == bool(dropped_columns)
    assert not actual["reason"].str.contains(r"\$0\.").any()


def test_verdicts_given_rules_limit_prices(by_season, ratings, league, write_text_file):
    path = write_text_file(
        'name = "Test"\ngames_per_team = 30\n[money]\ncurrency = "EUR"\nsalary_cap = 8e7\n'
        "minimum_salary = 1e6\nmaximum_salary_cap_fraction = 0.05\nmaximum_term_years = 2\n"
    )
    table = verdicts(by_season, ratings, league.salaries, rules=pv.read_league_rules(path))
    assert (table["market_low"].min(), table["market_high"].max()) == (1e6, 4e6)
    assert table["likely_term_years"].max() == 2
    assert table.filter(verdict="hire")["reason"].str.contains("€").all()


def test_verdicts_invalid_table_names_producer(by_season, ratings, league):
    with pytest.raises(pv.UsageError, match="from ratings; this one lacks rating"):
        verdicts(by_season, by_season, league.salaries)
    with pytest.raises(pv.UsageError, match="from read_salaries; got str"):
        verdicts(by_season, ratings, "pay.csv")
    with pytest.raises(pv.InputError, match="none of its 1 contracts"):
        verdicts(by_season, ratings, pl.DataFrame({"name": "No Body", "cap_hit": 1e6}))
