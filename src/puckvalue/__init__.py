"""Value ice hockey players from play-by-play.

Every public name is a lazy import, so importing the package loads no third-party library.
"""

lazy from puckvalue.action_values.base import Model
lazy from puckvalue.action_values.fitting import fit, load_model
lazy from puckvalue.action_values.smoothed.features import DEFAULT_FEATURES
lazy from puckvalue.attribution.breakdown import breakdown
lazy from puckvalue.attribution.credits import credits
lazy from puckvalue.attribution.matrix import game_matrix
lazy from puckvalue.attribution.passing import compute_passing_value
lazy from puckvalue.attribution.player_games import player_games
lazy from puckvalue.attribution.player_seasons import player_seasons
lazy from puckvalue.attribution.ranking import rank
lazy from puckvalue.contracts.dated_verdicts import compute_run_verdicts
lazy from puckvalue.contracts.match_list import match_list
lazy from puckvalue.contracts.matching import match_salaries
lazy from puckvalue.contracts.offers import evaluate_offer
lazy from puckvalue.contracts.optimizer import optimize_roster
lazy from puckvalue.contracts.queries import (
    comparables,
    compute_cap_space,
    expiring,
    roster,
    targets,
)
lazy from puckvalue.contracts.salary_analysis import (
    paid_players,
    pay_bands,
    pay_quantiles,
    top_paid,
)
lazy from puckvalue.contracts.salary_curves import pay_curves
lazy from puckvalue.contracts.trade import trade
lazy from puckvalue.contracts.trade_effects import evaluate_trade
lazy from puckvalue.contracts.verdicts import verdicts
lazy from puckvalue.datasets.league import simulate
lazy from puckvalue.download.exceptions import DownloadError
lazy from puckvalue.download.season import fetch
lazy from puckvalue.evaluation.evaluate import evaluate, evaluate_verdicts
lazy from puckvalue.evaluation.walk_forward import backtest_games
lazy from puckvalue.exceptions import InputError, PuckvalueError, StorageError, UsageError
lazy from puckvalue.export.events import write_events
lazy from puckvalue.export.files import export_run
lazy from puckvalue.forecasting.arima.fit import fit_arima
lazy from puckvalue.forecasting.backtest import backtest
lazy from puckvalue.forecasting.forecast import forecast
lazy from puckvalue.forecasting.streaks import slumps, streak_persistence
lazy from puckvalue.forecasting.study import forecast_study
lazy from puckvalue.io.league_rules import read_league_rules
lazy from puckvalue.io.player_games import read_player_games
lazy from puckvalue.io.players import read_players
lazy from puckvalue.io.salaries.read import read_corrections, read_salaries
lazy from puckvalue.io.schedule import read_schedule
lazy from puckvalue.pipeline.runner import run
lazy from puckvalue.player_ratings.lines import lines, pairs
lazy from puckvalue.player_ratings.projection import project_players
lazy from puckvalue.player_ratings.season_ratings import compute_war, ratings
lazy from puckvalue.preprocessing.reader import read_games
lazy from puckvalue.report import charts
lazy from puckvalue.report.site import write_report
lazy from puckvalue.schema.games import Games
lazy from puckvalue.schema.league_inference import infer_league_rules
lazy from puckvalue.schema.league_rules import LeagueRules
lazy from puckvalue.splits.player_splits import split_by_teammate, split_player
lazy from puckvalue.splits.totals import compare, summarize_players
lazy from puckvalue.stats.markov import ValueIteration
lazy from puckvalue.storage import Run, open_run
lazy from puckvalue.teams.predictions import predict_games, simulate_season

__all__ = [
    "DEFAULT_FEATURES",
    "DownloadError",
    "Games",
    "InputError",
    "LeagueRules",
    "Model",
    "PuckvalueError",
    "Run",
    "StorageError",
    "UsageError",
    "ValueIteration",
    "backtest",
    "backtest_games",
    "breakdown",
    "charts",
    "comparables",
    "compare",
    "compute_cap_space",
    "compute_passing_value",
    "compute_run_verdicts",
    "compute_war",
    "credits",
    "evaluate",
    "evaluate_offer",
    "evaluate_trade",
    "evaluate_verdicts",
    "expiring",
    "export_run",
    "fetch",
    "fit",
    "fit_arima",
    "forecast",
    "forecast_study",
    "game_matrix",
    "infer_league_rules",
    "lines",
    "load_model",
    "match_list",
    "match_salaries",
    "open_run",
    "optimize_roster",
    "paid_players",
    "pairs",
    "pay_bands",
    "pay_curves",
    "pay_quantiles",
    "player_games",
    "player_seasons",
    "predict_games",
    "project_players",
    "rank",
    "ratings",
    "read_corrections",
    "read_games",
    "read_league_rules",
    "read_player_games",
    "read_players",
    "read_salaries",
    "read_schedule",
    "roster",
    "run",
    "simulate",
    "simulate_season",
    "slumps",
    "split_by_teammate",
    "split_player",
    "streak_persistence",
    "summarize_players",
    "targets",
    "top_paid",
    "trade",
    "verdicts",
    "write_events",
    "write_report",
]
