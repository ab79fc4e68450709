"""The chart specs that the browser can render, by name."""

from puckvalue.report.labels import METRICS, PAY_METRICS, Labels
from puckvalue.report.pages import (
    actions,
    card,
    contract_years,
    distributions,
    evaluation,
    forecasts,
    game_charts,
    player,
    salaries,
    season_totals,
    standings,
    team,
)
from puckvalue.report.specs import ChartSpec

_METRIC_SPEC_BUILDERS = (
    ("sample_series", distributions.build_sample_series_spec, METRICS),
    ("histogram", distributions.build_histogram_spec, METRICS),
    ("season_boxes", distributions.build_season_boxes_spec, METRICS),
    ("quantiles", distributions.build_quantiles_spec, METRICS),
    ("forecast_errors", forecasts.build_forecast_errors_spec, METRICS),
    ("pay_curve", salaries.build_pay_curve_spec, PAY_METRICS),
    ("pay_bands", salaries.build_pay_bands_spec, PAY_METRICS),
)


def build_chart_specs(labels: Labels) -> dict[str, ChartSpec]:
    """Return every spec. One that depends on a metric has a name such as "histogram/direct"."""
    return {
        "card": card.build_card_spec(),
        "career": card.build_career_spec(),
        "contract": contract_years.build_contract_spec(),
        "form": player.build_form_spec(labels),
        "sources": player.build_sources_spec(labels),
        "spots": player.build_spots_spec(labels),
        "ratings": team.build_ratings_spec(),
        "playoff_odds": standings.build_playoff_odds_spec(),
        "team_odds": standings.build_team_odds_spec(),
        "team_strengths": standings.build_team_strengths_spec(),
        "win_chance": game_charts.build_win_chance_spec(labels),
        "expected_goals_race": game_charts.build_expected_goals_race_spec(labels),
        "shot_map": game_charts.build_shot_map_spec(),
        "ticker": game_charts.build_ticker_spec(labels),
        "impacts": actions.build_impacts_spec(labels),
        "impacts_in_context": actions.build_impacts_in_context_spec(labels),
        "impact_map": actions.build_impact_map_spec(labels),
        "next_actions": actions.build_next_actions_spec(),
        "impact_and_points": season_totals.build_impact_and_points_spec(labels),
        "season_to_season": season_totals.build_season_to_season_spec(labels),
        "worth_and_pay": salaries.build_worth_and_pay_spec(),
        "team_pay": team.build_team_pay_spec(),
        "calibration": evaluation.build_calibration_spec(),
        "correlations": evaluation.build_correlations_spec(),
        "arima_orders": forecasts.build_arima_orders_spec(),
    } | {
        f"{name}/{metric}": build_spec(labels, metric)
        for name, build_spec, metrics in _METRIC_SPEC_BUILDERS
        for metric in metrics
    }
