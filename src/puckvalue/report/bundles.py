"""The assignment of tables to data bundles, one file each, so that a page loads only its rows.

Bundles have three scopes. Season bundles depend only on the rows of their own start year. History
bundles also depend on the `HISTORY_YEARS` years before it. Run bundles are small, and span the run.
"""

from collections.abc import Iterator

import polars as pl

from puckvalue.report.directory import build_directory
from puckvalue.report.pages import (
    actions,
    card,
    contract_years,
    distributions,
    evaluation,
    forecasts,
    game,
    leaders,
    player,
    previews,
    salaries,
    schedule,
    season_totals,
    splits,
    standings,
    team,
)
from puckvalue.report.serialization import DataFile
from puckvalue.report.tables import RunTables, SeasonTables

HISTORY_YEARS = player.FORECAST_LOOKBACK_YEARS
# One file per game or player would produce thousands of files; these shards still load quickly.
GAMES_PER_SHARD = 10
PLAYER_SHARD_COUNT = 16

_GAME_SHARD = pl.col("game_id") // GAMES_PER_SHARD
_PLAYER_SHARD = pl.col("player_id").abs() % PLAYER_SHARD_COUNT


def iter_season_bundles(season: SeasonTables, is_detailed: bool) -> Iterator[DataFile]:
    yield from _iter_summary_bundles(season)
    if is_detailed:
        yield from _iter_game_bundles(season)
        yield from _iter_player_bundles(season)


def iter_history_bundles(season: SeasonTables, is_detailed: bool) -> Iterator[DataFile]:
    """Yield the bundles that compare `season` with earlier ones, or forecast from them."""
    skater_games = distributions.unpivot_skater_games(season)
    yield DataFile(
        "league",
        {
            "histograms": distributions.compute_histograms(skater_games),
            "distributions": distributions.summarize_by_season(skater_games),
            "quantiles": distributions.summarize_by_game_number(skater_games),
            "sample_series": distributions.select_sample_series(season),
            "skater_seasons": season_totals.join_previous_season(season),
        },
    )
    if is_detailed and season.player_games.height:
        yield DataFile("logs", {"games": player.build_game_log(season)}, _PLAYER_SHARD)


def iter_run_bundles(run: RunTables) -> Iterator[DataFile]:
    careers = card.build_careers(run)
    yield DataFile("directory", build_directory(run, careers))
    yield DataFile("diagnostics", evaluation.build_diagnostics_bundle(run))
    yield DataFile("previews", {"games": previews.predict_scheduled_games(run)})
    yield DataFile("forecasts", {"forecasts": forecasts.select_forecasts(run)})
    bundle = {"seasons": careers, "war_history": card.build_war_history(run, careers)}
    yield DataFile("careers", bundle, _PLAYER_SHARD)


def _iter_summary_bundles(season: SeasonTables) -> Iterator[DataFile]:
    leaderboard = leaders.build_leaderboard(season)
    yield DataFile("leaders", leaders.build_leaders_bundle(season, leaderboard))
    yield DataFile(
        "cards",
        {
            "percentiles": card.compute_percentiles(season.run, leaderboard),
            "linemates": player.select_top_linemates(season),
            "strengths": splits.sum_by_strength(season),
        },
    )
    yield DataFile(
        "teams",
        {
            "games": previews.add_predictions(season, schedule.build_schedule(season)),
            "teams": team.aggregate_teams(season),
            "missing_games": schedule.find_missing_games(season),
            "lines": team.select_top_lines(season),
            "odds": standings.select_odds_history(season),
            "rating_components": standings.rank_rating_components(season),
        },
    )
    if season.has_salaries:
        tables = {name: salaries.read_pay_table(season, name) for name in salaries.TABLE_COLUMNS}
        yield DataFile("pay", {**tables, **contract_years.build_contract_bundle(season)})
    yield DataFile(
        "actions",
        {
            "impacts": actions.summarize_impacts(season),
            "impacts_in_context": actions.summarize_impacts_by_context(season),
            "zone_by_strength": actions.tabulate_zone_by_strength(season),
            "impact_cells": actions.aggregate_impact_cells(season),
            "next_actions": actions.count_transitions(season),
        },
    )


def _iter_game_bundles(season: SeasonTables) -> Iterator[DataFile]:
    bundle = {
        "plays": game.build_plays(season),
        "players": game.select_box_scores(season),
        "totals": game.aggregate_team_totals(season),
    }
    yield DataFile("games", bundle, _GAME_SHARD)


def _iter_player_bundles(season: SeasonTables) -> Iterator[DataFile]:
    if season.player_games.height:
        plays = player.aggregate_play_credits(season)
        bundle = {
            "sources": player.aggregate_credit_sources(season),
            "spots": player.aggregate_credit_cells(plays),
            "plays": player.select_extreme_plays(plays),
            "teammates": splits.sum_by_teammate(season),
        }
        yield DataFile("players", bundle, _PLAYER_SHARD)
        yield DataFile("appearances", {"games": splits.select_appearances(season)})
