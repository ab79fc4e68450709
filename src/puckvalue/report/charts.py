"""Every chart of the report, as a function of a run or of its directory.

Each function returns a `Chart`, which displays in a notebook and has `save("name.png")`.
"""

from puckvalue.report.chart import Chart
from puckvalue.report.pages.actions import impact_map, impacts, impacts_in_context, next_actions
from puckvalue.report.pages.card import card, career
from puckvalue.report.pages.contract_years import contract
from puckvalue.report.pages.distributions import histogram, quantiles, sample_series, season_boxes
from puckvalue.report.pages.evaluation import calibration, correlations
from puckvalue.report.pages.forecasts import arima_orders, forecast_errors
from puckvalue.report.pages.game_charts import expected_goals_race, shot_map, ticker, win_chance
from puckvalue.report.pages.player import form, sources, spots
from puckvalue.report.pages.salaries import pay_bands, pay_curve, worth_and_pay
from puckvalue.report.pages.season_totals import impact_and_points, season_to_season
from puckvalue.report.pages.standings import playoff_odds, team_odds, team_strengths
from puckvalue.report.pages.team import ratings, team_pay

__all__ = [
    "Chart",
    "arima_orders",
    "calibration",
    "card",
    "career",
    "contract",
    "correlations",
    "expected_goals_race",
    "forecast_errors",
    "form",
    "histogram",
    "impact_and_points",
    "impact_map",
    "impacts",
    "impacts_in_context",
    "next_actions",
    "pay_bands",
    "pay_curve",
    "playoff_odds",
    "quantiles",
    "ratings",
    "sample_series",
    "season_boxes",
    "season_to_season",
    "shot_map",
    "sources",
    "spots",
    "team_odds",
    "team_pay",
    "team_strengths",
    "ticker",
    "win_chance",
    "worth_and_pay",
]
