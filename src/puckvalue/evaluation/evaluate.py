"""The public entry points of the evaluation package."""

from collections.abc import Collection, Sequence

import polars as pl

from puckvalue.attribution.results import compute_equal_strength_results
from puckvalue.evaluation.games import predict_outcomes, score_games
from puckvalue.evaluation.market import score_market
from puckvalue.evaluation.models import predict_actions, score_models
from puckvalue.evaluation.players import compute_season_metrics, score_player_metrics
from puckvalue.evaluation.seasons import replay_season_odds, score_season_odds
from puckvalue.evaluation.verdicts import compute_track_record
from puckvalue.evaluation.walk_forward import iter_walked_seasons, select_scored_seasons
from puckvalue.exceptions import UsageError
from puckvalue.io.odds import read_odds
from puckvalue.schema.frames import TableSource
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.league_rules import LeagueRules

MIN_GAMES = 6


def evaluate(
    games: Games,
    features: Sequence[str] | None = None,
    *,
    seasons: Collection[int] | None = None,
    odds: TableSource | None = None,
    rules: LeagueRules | None = None,
) -> dict[str, pl.DataFrame]:
    """Score the action values, player metrics, game predictions and season odds, walking forward.

    Parameters
    ----------
    games : Games
        At least six games. Each season is scored by models of the earlier ones. Given only one
        season, the action-value models are scored on the last third of its games.
    features : sequence of str, optional
        The smoothed model's features, as in `fit`.
    seasons : collection of int, optional
        The start years of the seasons to score. The default is every season after the first.
    odds : path or DataFrame, optional
        A benchmark for the game predictions: `game_id`, and `home_win_probability` or both teams'
        American or decimal odds.
    rules : LeagueRules, optional
        By default, `infer_league_rules(games)`.

    Returns
    -------
    dict of str to polars.DataFrame
        `model_scores`, `calibration`, `game_scores`, `season_scores`, `playoff_calibration`,
        `repeatability` and `prediction`. The last four are empty without two consecutive seasons,
        and `prediction` also needs the players on the ice.

    Raises
    ------
    UsageError
        If there are too few games, a feature or season is invalid, or `odds` has no scored game.
    InputError
        If `odds` lacks a column or has an invalid value.
    """
    if len(require_games(games)) < MIN_GAMES:
        raise UsageError(f"Evaluation requires at least {MIN_GAMES} games; got {len(games)}.")
    seasons = select_scored_seasons(games, seasons)
    regular_games = games.games.filter(is_playoff=False)
    odds_table = None if odds is None else read_odds(odds)
    scored_ids = regular_games.filter(pl.col("season").is_in(seasons))["game_id"]
    if odds_table is not None and not odds_table["game_id"].is_in(scored_ids.implode()).any():
        raise UsageError(f"odds has no game_id of a regular-season game of the seasons {seasons}.")
    years = set(regular_games["season"])
    paired_years = {*(year - 1, year) for year in seasons if {year - 1, year} <= years}
    actions, outcomes, season_odds, metrics = [], [], [], []
    for walked in iter_walked_seasons(games, seasons, features, rules):
        if walked.data.season in paired_years:
            metrics.append(compute_season_metrics(walked))
        if walked.data.season in seasons:
            actions.append(predict_actions(walked, features))
            outcomes.append(predict_outcomes(walked))
            season_odds += replay_season_odds(walked)
    return {
        **score_models(actions),
        "game_scores": score_games(pl.concat(outcomes), odds_table),
        **score_season_odds(season_odds),
        **score_player_metrics(metrics, seasons),
    }


def evaluate_verdicts(
    games: Games,
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    contracts: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> dict[str, pl.DataFrame]:
    """Score the market model against later signings, and the verdicts against the next season.

    Parameters
    ----------
    games : Games
        The games from which `by_season` and `ratings` were computed.
    by_season : polars.DataFrame
        The result of `player_seasons`.
    ratings : polars.DataFrame
        The result of `ratings`.
    contracts : polars.DataFrame
        The result of `match_salaries`.
    rules : LeagueRules, optional
        As in `verdicts`.

    Returns
    -------
    dict of str to polars.DataFrame
        `market_scores` and `track_record`. Both are empty without two consecutive seasons.

    Raises
    ------
    UsageError
        If a table lacks a required column.
    """
    return {
        "market_scores": score_market(by_season, ratings, contracts, rules),
        "track_record": compute_track_record(
            by_season, ratings, contracts, compute_equal_strength_results(games), rules
        ),
    }
