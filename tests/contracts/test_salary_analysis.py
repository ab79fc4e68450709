import polars as pl
import pytest

import puckvalue as pv
from puckvalue.contracts import salary_analysis
from puckvalue.contracts.salary_bands import add_salary_bands
from puckvalue.contracts.salary_curves import pay_curves
from puckvalue.io.salaries.read import read_salaries


def test_salary_bands_small_bins_are_merged():
    millions = [0.6, 0.7, 0.9, 1.0, 1.6, 2.4, 2.5, 2.6, 2.7, 9.0]
    table = pl.DataFrame({"cap_hit": [amount * 1e6 for amount in millions], "position": "F"})
    bands = add_salary_bands(table, ["position"], min_band_size=3).select(
        pl.col("band_low", "band_high") / 1e6
    )
    assert bands.rows() == [(0.5, 1.0)] * 3 + [(1.0, 2.5)] * 3 + [(2.5, 9.5)] * 4


@pytest.fixture
def paid_table():
    """Ten forwards in each of two bands, whose Direct is twice their cap hit in millions."""
    table = pl.DataFrame({"player_id": range(20)}).with_columns(
        season=2030,
        position=pl.lit("F"),
        games_played=80,
        salary_cap=1e8,
        cap_hit=1e6 + 3e6 * (pl.col("player_id") // 10) + 1e4 * pl.col("player_id"),
    )
    return salary_analysis.paid_players(table.with_columns(direct=pl.col("cap_hit") / 5e5), table)


def test_pay_quantiles_rank_within_band(paid_table):
    table = salary_analysis.pay_quantiles(paid_table, ["direct"])
    assert table["quantile"].to_list() == pytest.approx(
        [0.05 + 0.1 * rank for rank in range(10)] * 2
    )
    assert table["rule"].to_list() == (["release"] * 2 + ["keep"] * 6 + ["hire"] * 2) * 2
    assert salary_analysis.pay_bands(table)["q50"].to_list() == pytest.approx([2.09, 8.29])


def test_pay_curves_linear_metric_is_recovered(paid_table):
    curve = pay_curves(salary_analysis.pay_quantiles(paid_table, ["direct"]))
    assert curve["fitted"].to_list() == pytest.approx((curve["cap_hit"] / 5e5).to_list())
    assert curve["correlation"][0] == pytest.approx(1)


def test_pay_quantiles_pooled_seasons_use_latest_cap(paid_table):
    earlier = paid_table.with_columns(pl.col("season") - 1, pl.col("cap_hit", "salary_cap") / 2)
    pooled = salary_analysis.pay_quantiles(
        pl.concat([earlier, paid_table]), ["direct"], pool_seasons=True
    )
    assert pooled["cap_hit"].to_list() == paid_table["cap_hit"].to_list() * 2
    assert salary_analysis.pay_bands(pooled, pool_seasons=True)["players"].to_list() == [20, 20]


def test_top_paid_unknown_metric_lists_choices(paid_table):
    with pytest.raises(pv.UsageError, match="no metric 'grit'; choose from direct"):
        salary_analysis.top_paid(paid_table, "grit")


# Sans Fuentes (2019), tables 5.1 and 5.3: surname, Direct and Collective, for 2007-08 then 2008-09.
PUBLISHED_LEADERS = {
    "direct": """Ovechkin 71.96 232.56 Phaneuf 59.22 246.12 Nash 59.01 158.82 Iginla 58.94 204.12
        Brown 53.78 171.40 Morrow 51.15 171.59 Chara 50.74 203.78 Hunter 50.31 153.36
        Green 48.26 219.72 Datsyuk 48.22 198.44 Ovechkin 75.93 239.89 Brown 59.76 178.34
        Weber 53.14 201.19 Malkin 50.76 220.41 Phaneuf 50.34 240.57 Lecavalier 49.46 188.17
        Souray 49.38 203.08 Carter 48.88 189.35 Nash 48.88 171.59 Louis 47.82 204.19""",
    "collective": """Lundqvist 1.31 449.62 Kiprusoff 4.13 447.26 Nabokov 3.00 440.79
        Brodeur 4.58 419.29 Miller 4.11 418.40 Ward 1.67 417.03 Vokoun 2.87 398.65
        Luongo 2.09 393.72 Toskala 1.73 380.84 DiPietro 5.75 372.26 Kiprusoff 3.03 462.40
        Turco 6.24 454.18 Lundqvist 1.66 447.99 Ward 2.24 396.95 Nabokov 2.59 380.95
        Fleury 2.87 375.41 Backstrom 4.61 373.02 Roloson 2.62 353.05 Mason 1.63 352.33
        Bryzgalov 0.69 346.39""",
}


@pytest.mark.parametrize("metric", PUBLISHED_LEADERS)
def test_top_paid_thesis_data_matches_published_tables(real_data, metric):
    player_games = pl.read_parquet(real_data / "thesis" / "player_games.parquet").join(
        pl.read_parquet(real_data / "thesis" / "players.parquet"), on=["season", "player_id"]
    )
    salaries = read_salaries(sorted((real_data / "salaries").glob("dropyourgloves_*")))
    top = salary_analysis.top_paid(
        salary_analysis.paid_players(pv.player_seasons(player_games), salaries), metric
    )
    rows = top.select("name", "direct", "collective").rows()
    actual = " ".join(
        f"{name.split()[-1]} {direct:.2f} {collective:.2f}" for name, direct, collective in rows
    )
    assert actual.split() == PUBLISHED_LEADERS[metric].split()
    assert top["cap_hit"].count() == top["age"].count() == 20
