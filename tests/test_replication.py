import math
import shutil

import faults
import polars as pl
import printed
import pytest
import replicate
from small_runs import STORED_RUNS_DIRECTORY

import puckvalue as pv


@pytest.fixture(scope="module")
def inputs(league, tmp_path_factory):
    directory = tmp_path_factory.mktemp("replication")
    for season in league.games.seasons:
        season_directory = directory / "seasons" / str(season)
        season_directory.mkdir(parents=True)
        pv.write_events(league.games.filter(season=season), season_directory / "events.parquet")
    return replicate.Inputs(directory)


@pytest.fixture(scope="module")
def author_by_game(real_data):
    return replicate.read_thesis_games(real_data / "thesis")


def test_inputs_season_directories_load_regular_season_games(inputs, league):
    expected = league.games.filter(is_playoff=False).games["game_id"]
    assert sorted(inputs.games.games["game_id"]) == sorted(expected)


def test_inputs_stored_run_replaces_season_directories(tmp_path):
    run_directory = tmp_path / "run"
    shutil.unpack_archive(STORED_RUNS_DIRECTORY / "run-1.zip", run_directory)
    loaded = replicate.Inputs(tmp_path, run_directory).games
    expected = pl.read_parquet(run_directory / "games.parquet")["game_id"]
    assert sorted(loaded.games["game_id"]) == sorted(expected)


@pytest.mark.parametrize(("section", "message"), [("paper", "2014-15"), ("rankings", "thesis")])
def test_main_missing_data_exits_with_message(inputs, capsys, section, message):
    with pytest.raises(SystemExit, match="1"):
        replicate.main([str(inputs.data_directory), section])
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_summarize_table_3_printed_leaders_rank_near_top(real_data):
    # Two training seasons: with one, the ranks near 20 are dominated by sampling noise.
    games = pv.read_games(real_data / "statsapi", real_data / "hockey_scraper" / "2018-19")
    ranking = replicate.rank_paper_games(games, pv.fit(games, "published"))
    summary = replicate.summarize_table_3(ranking).row(0, named=True)
    assert summary["top_20_count"] >= 7
    assert summary["top_60_count"] >= 13


def test_replicate_table_4_pairs_only_consecutive_seasons():
    by_season = pl.DataFrame(
        {
            "season": [2030] * 3 + [2031] * 3 + [2033] * 3,
            "player_id": [1, 2, 3] * 3,
            "position": "F",
        }
        | dict.fromkeys(printed.TABLE_4, (1.0, 2, 3, 2, 4, 6, 3, 2, 1))
    )
    table = replicate.replicate_table_4(by_season)
    assert table["skaters"].to_list() == pytest.approx([1] * len(printed.TABLE_4))
    assert set(table["skater_pair_count"]) == {3}


def test_compute_figure_5_3_error_author_values_match_printed(author_by_game):
    assert replicate.compute_figure_5_3_error(author_by_game) < 0.0005


def test_compare_top_tens_author_values_differ_only_by_misprint(author_by_game):
    entries = replicate.compare_top_tens(replicate.select_top_tens(author_by_game))
    assert entries["is_same_player"].sum() == 100
    assert entries.filter(~pl.col("is_same_value"))["surname"].to_list() == ["Cowan"]


@pytest.mark.slow
def test_replicate_figure_5_4_points_correlate_with_cap_hit(league, inputs):
    by_game = pv.player_games(league.games, inputs.model.rate(league.games))
    quantiles = replicate.compute_salary_quantiles(by_game, league.salaries)
    expected = (
        quantiles.filter(position="F", metric="points")
        .drop_nulls("band_low")
        .group_by("season")
        .agg(pl.corr("value", "cap_hit"))["value"]
        .mean()
    )
    actual = replicate.replicate_figure_5_4(quantiles).filter(metric="points")["F"].item()
    assert actual == pytest.approx(expected)


@pytest.mark.slow
def test_measure_overfitting_model_loses_to_constant(inputs):
    measures = dict(faults.measure_overfitting(inputs.games).rows())
    assert measures["Next-goal log loss, constant"] <= math.log(2)
    assert measures["Next-goal log loss, model"] > math.log(2)


@pytest.mark.slow
def test_rate_by_largest_term_penalty_impact_changes_sign(inputs):
    variants = {"correct": inputs.actions, "largest_term": inputs.largest_term_actions}
    penalty = faults.compare_mean_impacts(variants).filter(event_type="penalty")
    assert penalty["correct"].item() < 0 < penalty["largest_term"].item()


def test_add_summed_rates_short_game_inflates_sum():
    by_game = pl.DataFrame(
        {"season": 2030, "player_id": 1, "game_number": [1, 2], "toi_seconds": [3, 3597]}
    ).with_columns(direct=0.5, direct_per_hour=1800 / pl.col("toi_seconds"), collective_per_hour=0)
    season = faults.add_summed_rates(by_game).row(0, named=True)
    assert (season["summed_direct_rates"], season["direct_per_hour"]) == pytest.approx(
        (600.5, 1), 1e-4
    )
    assert season["max_game_toi_seconds"] == 3


def test_apply_shifted_mask_missed_game_becomes_zero():
    by_game = pl.DataFrame(
        {"season": 2030, "player_id": [1, 1, 2, 2], "position": "F", "game_number": [1, 2, 2, 3]}
    ).with_columns(direct=0.5)
    masked = faults.apply_shifted_mask(by_game, ["direct"]).sort("game_number")
    assert masked.select("player_id", "game_number", "direct").rows() == [(1, 2, 0.5), (1, 3, 0)]
