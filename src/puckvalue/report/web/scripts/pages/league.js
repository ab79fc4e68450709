// The league page: per-game distributions, season-to-season comparisons and forecasts.

import { renderChart } from "../components/chart.js";
import {
  createForecastColumns,
  createNumberColumn,
  createPlayerColumn,
  createTextColumn,
  getMetricUnit,
  POSITION_COLUMN,
} from "../components/columns.js";
import { renderSeasonSelect, renderSelect, resolveOption } from "../components/controls.js";
import {
  MISSING_DATA_MESSAGES,
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
  renderSection,
} from "../components/layout.js";
import { renderTablePanel } from "../components/table.js";
import { findSeason, IMPACT_DIGITS, loadBundle, METADATA } from "../data.js";
import {
  createDecimalFormatter,
  createPercentFormatter,
  createSignedFormatter,
  formatCount,
} from "../formats.js";
import { createRouteGetter } from "../routes.js";
import { filterRows, getDistinctValues, hasValues } from "../rows.js";

const STATISTIC_LABELS = {
  p5: "5%",
  p25: "25%",
  median: "Median",
  p75: "75%",
  p95: "95%",
  mean: "Mean",
  sd: "Standard deviation",
};
const ARIMA_CHART_TITLES = {
  position: "ARIMA orders chosen, by position",
  games_band: "ARIMA orders chosen, by games played (nearest ten)",
};

/** @type {PageRenderer} */
export async function renderLeaguePage(query, season) {
  const [league, evaluation, { forecasts }] = await Promise.all([
    loadBundle(`${season.key}-league`),
    loadBundle("diagnostics"),
    loadBundle("forecasts"),
  ]);
  const pageTitle = `League and forecasts, ${season.label}`;
  if (!league.distributions.length)
    return [
      renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
      renderNotice(MISSING_DATA_MESSAGES.players),
    ];
  /** @type {SelectOption[]} */
  const metricOptions = getDistinctValues(league.distributions, "metric").map((metric) => [
    metric,
    METADATA.metrics[metric],
  ]);
  const metric = resolveOption(metricOptions, query.metric);
  const subtitle = `${METADATA.metrics[metric]}, ${season.label}`;
  /** @type {(name: string, rows: Row[]) => HTMLElement} */
  const renderMetricChart = (name, rows) => {
    const metricRows = filterRows(rows, { metric });
    return metricRows.length
      ? renderChart(`${name}/${metric}`, metricRows, { subtitle })
      : renderPanel(null, renderNotice("This chart needs more games."));
  };
  const scatterOptions = { subtitle: season.label, getRoute: createRouteGetter("player", season) };
  const arimaCharts = Object.entries(ARIMA_CHART_TITLES).map(([by, title]) => {
    const rows = filterRows(evaluation.arima_orders, { metric, by });
    return (
      rows.length > 0 &&
      renderChart("arima_orders", rows, { title, subtitle: METADATA.metrics[metric] })
    );
  });
  return [
    renderPageHeader(
      pageTitle,
      "How skaters' games are spread, what carries over to the next season, and how much can be foreseen.",
      renderSeasonSelect(season),
      renderSelect("Metric", "metric", metricOptions, metric),
    ),
    renderSection(
      "Single games",
      renderGrid(
        renderMetricChart("histogram", league.histograms),
        renderMetricChart("quantiles", league.quantiles),
      ),
      renderGrid(
        renderMetricChart("season_boxes", league.distributions),
        renderQuantilePanel(league.distributions, metric),
      ),
      renderMetricChart("sample_series", league.sample_series),
    ),
    renderSection(
      "Whole seasons",
      renderGrid(
        renderChart("impact_and_points", league.skater_seasons, scatterOptions),
        hasValues(league.skater_seasons, "direct_before")
          ? renderChart("season_to_season", league.skater_seasons, scatterOptions)
          : renderPanel(
              "Season against season",
              renderNotice(MISSING_DATA_MESSAGES.previousSeason),
            ),
      ),
    ),
    renderSection(
      "Forecasts",
      renderForecastLeaders(forecasts),
      renderBacktestErrors(evaluation.backtest_errors, metric),
      renderGrid(arimaCharts),
    ),
  ];
}

/** @type {(distributions: Row[], metric: string) => HTMLElement} */
function renderQuantilePanel(distributions, metric) {
  const [earlier, later] = filterRows(distributions, { metric });
  const rows = Object.entries(STATISTIC_LABELS).map(([key, statistic]) => ({
    statistic,
    earlier: earlier?.[key],
    later: later?.[key],
    change: later && later[key] - earlier[key],
  }));
  const unit = getMetricUnit(metric);
  const digits = IMPACT_DIGITS + 1;
  return renderTablePanel("Quantiles of a skater's game", rows, [
    createTextColumn("statistic", METADATA.metrics[metric]),
    createNumberColumn("earlier", earlier?.season, createDecimalFormatter(digits), unit),
    createNumberColumn("later", later?.season, createDecimalFormatter(digits), unit),
    createNumberColumn("change", "Change", createSignedFormatter(digits), unit),
  ]);
}

/** @param {Row[]} forecasts */
function renderForecastLeaders(forecasts) {
  const rows = filterRows(forecasts, { horizon: "next_games" }).filter(
    (row) => row.position !== "G",
  );
  if (!rows.length)
    return renderNotice("This run has no forecasts. They need regular-season games.");
  const season = /** @type {Season} */ (findSeason(String(rows[0].season)));
  const title = `Skaters' Direct over their next ${formatCount(rows[0].games, "game")}`;
  const columns = [
    createPlayerColumn(season),
    ...createForecastColumns(rows),
    createTextColumn("team", "Team"),
    POSITION_COLUMN,
  ];
  return renderTablePanel(title, rows, columns, {
    sort: "forecast",
    rowLimit: 10,
    isRanked: () => true,
    caption: `From each player's latest game of ${season.label}.`,
  });
}

/** @type {(errors: Row[], metric: string) => HTMLElement} */
function renderBacktestErrors(errors, metric) {
  if (!errors.length) return renderNotice(MISSING_DATA_MESSAGES.backtest);
  const { horizon, players } = errors[0];
  const rows = filterRows(errors, { metric, horizon, players });
  if (!rows.length)
    return renderNotice(
      `This metric has not been backtested. Run \`puckvalue backtest --metric ${metric}\`.`,
    );
  const columns = [
    createTextColumn("model", "Model"),
    createNumberColumn("me", "Bias", createSignedFormatter(3)),
    createNumberColumn("rmse", "RMSE", createDecimalFormatter(3)),
    createNumberColumn("mae", "MAE", createDecimalFormatter(3)),
    createNumberColumn("coverage", "Coverage", createPercentFormatter(1), "of the 80% interval"),
  ];
  const caption =
    `For ${players} in all seasons, ${formatCount(horizon, "game")} ahead. ` +
    "The default forecaster is “pooled”; “mean5” is the last five games' mean, and “auto” picks an ARIMA order each time.";
  return renderGrid(
    renderChart(`forecast_errors/${metric}`, rows, { subtitle: METADATA.metrics[metric] }),
    renderTablePanel("Errors in full", rows, columns, { sort: "-rmse", caption }),
  );
}
