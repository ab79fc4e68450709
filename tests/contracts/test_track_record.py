import polars as pl
import pytest

import puckvalue as pv
from puckvalue.contracts.matching import match_salaries
from puckvalue.evaluation.evaluate import evaluate_verdicts
from puckvalue.evaluation.market import score_market
from puckvalue.evaluation.verdicts import compute_track_record
from puckvalue.io.salaries.read import read_salaries

pytestmark = pytest.mark.slow


@pytest.fixture
def contracts(run_with_salaries):
    return run_with_salaries.table("contracts")


def test_score_market_shuffled_cap_hits_lose_correlation(by_season, ratings, contracts):
    def compute_correlation(table):
        return score_market(by_season, ratings, table).filter(model="out_of_fold")["correlation"][0]

    shuffled = pl.when(season=2031).then(pl.col("cap_hit").shuffle(0)).otherwise("cap_hit")
    assert compute_correlation(contracts) > 0.5
    assert compute_correlation(contracts.with_columns(cap_hit=shuffled)) < 0.3


def test_track_record_injected_effect_is_recovered(by_season, ratings, contracts, verdict_table):
    injected_effect = pl.col("verdict").replace_strict({"hire": 5, "release": -2}, default=40)
    results = verdict_table.filter(season=2030).select(
        pl.col("season") + 1, "player_id", equal_goal_diff=injected_effect, equal_seconds=36_000
    )
    # Every player appears in the next season, so no outcome is imputed as zero.
    repeated_seasons = by_season.filter(season=2030)
    repeated_seasons = pl.concat(
        [repeated_seasons, repeated_seasons.with_columns(pl.col("season") + 1)]
    )
    record = compute_track_record(repeated_seasons, ratings, contracts, results).filter(
        rule="verdicts"
    )
    differences = (
        record.filter(outcome="goal_diff").select("hire_minus_release", "low", "high").row(0)
    )
    assert differences == pytest.approx((7, 7, 7))


def test_evaluate_verdicts_single_season_returns_empty_tables(
    league, by_season, ratings, contracts
):
    first_season = (table.filter(season=2030) for table in (by_season, ratings, contracts))
    tables = evaluate_verdicts(league.games.filter(season=2030), *first_season)
    assert [table.height for table in tables.values()] == [0, 0]


def test_verdicts_real_seasons_meet_accuracy_targets(real_games, real_data, tmp_path):
    salaries = read_salaries(
        [real_data / f"salaries/cap_hits_{season}.csv" for season in ("2018-19", "2019-20")]
    )
    run = pv.run(real_games, tmp_path, salaries=salaries, report=False)
    by_season, ratings, verdicts = map(run.table, ("player_seasons", "ratings", "verdicts"))
    skaters = by_season.filter(pl.col("position") != "G", season=2018)
    for player_table in (skaters, skaters.drop("birth_date")):
        assert match_salaries(player_table, salaries)["player_id"].count() >= 0.995 * skaters.height
    verdict_by_name = dict(verdicts.filter(season=2018).select("name", "verdict").rows())
    assert verdict_by_name["Connor McDavid"] != "release" == verdict_by_name["Milan Lucic"]

    tables = evaluate_verdicts(real_games, by_season, ratings, run.table("contracts"))
    market = tables["market_scores"].filter(model="before_the_summer").row(0, named=True)
    assert market["correlation"] >= 0.9
    assert market["mean_error_dollars"] <= 700_000
    assert 0.75 <= market["coverage"] <= 0.85
    assert (
        tables["track_record"].filter(pl.col("outcome") != "goals_saved", rule="verdicts")["low"]
        > 0
    ).sum() == 4
