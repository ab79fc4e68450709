"""The rows behind the pages, checked against the run's tables."""

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.report.bundles import iter_season_bundles
from puckvalue.report.chart import open_tables
from puckvalue.report.pages import (
    actions,
    contract_years,
    forecasts,
    game,
    previews,
    schedule,
    splits,
    team,
)
from puckvalue.report.serialization import serialize_bundle
from puckvalue.teams.matchup import predict_matchup

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def season(run):
    return open_tables(run).select_season()


def test_season_bundles_without_other_seasons_are_identical(season, tables, rules, store_run):
    def select_latest_rows(table):
        if "season" in table:
            return table.filter(season=2031)
        return table.filter(pl.col("game_id") > 2031 * 10**6) if "game_id" in table else table

    def serialize_season(season):
        files = iter_season_bundles(season, is_detailed=True)
        return {file.name: serialize_bundle(file.bundle) for file in files}

    latest_tables = {name: select_latest_rows(table) for name, table in tables.items()}
    latest_season = open_tables(store_run(latest_tables, rules, report=False)).select_season()
    assert serialize_season(latest_season) == serialize_season(season)


def test_find_missing_games_with_gaps_returns_ranges(tables, store_run):
    games = tables["games"].filter(~(pl.col("game_id") - 2031020000).is_in([1, 5, 6, 7]))
    season = open_tables(store_run({"games": games}, report=False)).select_season()
    assert schedule.find_missing_games(season).rows() == [
        (2031020001, 2031020001, 1),
        (2031020005, 2031020007, 3),
    ]


def test_aggregate_team_totals_counts_blocks_as_opposing_attempts(season):
    game_id = season.games["game_id"][0]
    events = season.actions.filter(game_id=game_id).select("side", "event_type").rows()
    shots = events.count(("home", "shot")) + events.count(("home", "goal"))
    attempts = (
        shots + events.count(("home", "missed_shot")) + events.count(("away", "blocked_shot"))
    )
    totals = game.aggregate_team_totals(season).filter(game_id=game_id, side="home")
    assert totals.select("shots", "attempts").row(0) == (shots, attempts)


def test_build_plays_credits_win_probability_to_acting_team(season):
    changes = game.build_plays(season).drop_nulls("win_probability_added")
    assert set(changes["event_type"]) == {"Goal", "Penalty"}
    means = changes.group_by("event_type", "side").agg(pl.mean("win_probability_added")).rows()
    assert all((mean > 0) == (event_type == "Goal") for event_type, _, mean in means)


def test_tabulate_zone_by_strength_matches_filtered_actions(season, tables):
    events = tables["events"].join(season.games, on="game_id", how="semi")
    faceoffs = events.join(tables["actions"], on=["game_id", "event_number"]).filter(
        pl.when(side="home")
        .then(pl.col("home_skaters") > pl.col("away_skaters"))
        .otherwise(pl.col("away_skaters") > pl.col("home_skaters")),
        event_type="faceoff",
        zone="offensive",
        home_net_empty=False,
        away_net_empty=False,
    )
    row = actions.tabulate_zone_by_strength(season).filter(action="Faceoff", strength="Power play")
    expected = (faceoffs.height, faceoffs["impact"].mean())
    assert row.select("offensive_count", "offensive_impact").row(0) == pytest.approx(expected)


def test_select_forecasts_omits_horizons_that_assume_every_game_is_played(season):
    assert set(forecasts.select_forecasts(season.run)["horizon"]) == {"next_game", "next_games"}


def test_build_plays_with_win_chances_table_uses_its_values(season, tables):
    plays = game.build_plays(season).join(tables["win_chances"], on=["game_id", "event_number"])
    assert plays.height == season.actions.height
    assert plays["home_win_chance"].equals(plays["home_win_chance_right"].round(3))


def test_aggregate_teams_in_regular_season_splits_overtime_losses(season, tables):
    results = tables["results"].filter(season=2031, is_playoff=False)
    is_home_win = pl.col("home_goals") > pl.col("away_goals")
    losses = results.filter(pl.when(is_home_win).then("away_team").otherwise("home_team") == "N/S")
    regulation_count = losses.filter(ending="regulation").height
    row = team.aggregate_teams(season).filter(team="N/S").row(0, named=True)
    win_count = row["games_played"] - losses.height
    assert row["record"] == f"{win_count}-{regulation_count}-{losses.height - regulation_count}"


def test_sum_by_teammate_for_traded_player_matches_split_by_teammate(
    run, season, traded_player_games
):
    player_id = traded_player_games["player_id"][0]
    rows = splits.sum_by_teammate(season).filter(player_id=player_id)
    assert rows["teammate_id"].n_unique() >= splits.MAX_TEAMMATES
    for teammate_id in rows["teammate_id"].unique().sort().gather_every(4):
        expected = pv.split_by_teammate(run, player_id, teammate_id, season=2031)
        actual = rows.filter(teammate_id=teammate_id)
        assert actual["split"].to_list() == expected["split"].to_list()
        for name in ("on_ice_seconds", *splits.SUMMARY_METRICS):
            assert actual[name].to_list() == pytest.approx(expected[name].to_list(), abs=1e-3)


def test_build_contract_bundle_cap_space_matches_compute_cap_space(run, season):
    expected = pv.compute_cap_space(run.table("verdicts"), "N/S", 2031, run.rules)
    cap_space = contract_years.build_contract_bundle(season)["cap_space"]
    cap_space = cap_space.filter(pl.col("contract_count") > 0, team="N/S")
    assert expected.height > 1 and cap_space.select(expected.columns).equals(expected)


def test_predict_scheduled_games_matches_predict_matchup(run, season):
    scheduled_games = previews.predict_scheduled_games(season.run)
    first_game = scheduled_games.row(0, named=True)
    expected = predict_matchup(run, (first_game["home_team"], first_game["away_team"])).prediction
    assert scheduled_games.height == 10
    assert first_game["home_win_probability"] == pytest.approx(expected["home_win_probability"][0])
