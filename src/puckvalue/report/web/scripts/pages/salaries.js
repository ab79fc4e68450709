// The salary page: projected worth against cap hit for every contract.

import { renderChart } from "../components/chart.js";
import {
  createIntervalColumn,
  createNumberColumn,
  createPlayerColumn,
  createTextColumn,
  POSITION_COLUMN,
} from "../components/columns.js";
import {
  AGE_COLUMN,
  hasVerdict,
  loadSalaryTables,
  renderMissingSalariesNotice,
  renderVerdictBadge,
} from "../components/contracts.js";
import {
  renderFilters,
  renderSeasonSelect,
  renderSelect,
  resolveOption,
} from "../components/controls.js";
import {
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
  renderSection,
  renderTiles,
} from "../components/layout.js";
import { renderTeamLink } from "../components/links.js";
import { renderTable, renderTablePanel } from "../components/table.js";
import { METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  formatCount,
  formatDollars,
  formatInteger,
  formatPercent,
  formatSignedDollars,
} from "../formats.js";
import { createRouteGetter } from "../routes.js";
import { filterRows, sortRows } from "../rows.js";

/** @type {SelectOption[]} */
const VERDICT_OPTIONS = [
  ["", "All"],
  ["hire", "Hire"],
  ["keep", "Keep"],
  ["release", "Release"],
  ["too little data", "Too little data"],
];
/** @type {SelectOption[]} */
const POSITION_OPTIONS = [["", "Everyone"], ...Object.entries(METADATA.positions)];
const TOP_CONTRACT_COUNT = 10;

/** @type {PageRenderer} */
export async function renderSalariesPage(query, routeSeason) {
  // Without an explicit season, default to one that has salaries.
  const season =
    query.season || routeSeason.hasSalaries
      ? routeSeason
      : (METADATA.seasons.find(({ hasSalaries }) => hasSalaries) ?? routeSeason);
  const position = resolveOption(POSITION_OPTIONS, query.position);
  const header = renderPageHeader(
    `Pay, ${season.label}`,
    "What players are projected to be worth, against what they cost.",
    renderSeasonSelect(season),
    season.hasSalaries && renderSelect("Position", "position", POSITION_OPTIONS, position),
  );
  const salaryTables = await loadSalaryTables(season);
  if (!salaryTables) return [header, renderMissingSalariesNotice(season)];
  const allContracts = filterRows(salaryTables.verdicts, position ? { position } : {});
  const contracts = allContracts.filter(hasVerdict);
  /** @param {string} verdict */
  const formatVerdictCount = (verdict) =>
    formatInteger(filterRows(allContracts, { verdict }).length);
  return [
    header,
    renderTiles(
      ["Hire", formatVerdictCount("hire"), "clear bargains, even for their class"],
      ["Keep", formatVerdictCount("keep"), "not clearly either"],
      ["Release", formatVerdictCount("release"), "clearly overpaid, even for their class"],
      ["Too little data", formatVerdictCount("too little data"), "too few games to judge"],
    ),
    contracts.length > 0 && [
      renderChart("worth_and_pay", contracts, {
        subtitle: `${METADATA.positions[position] ?? "Everyone"}, ${season.label}`,
        getRoute: createRouteGetter("player", season),
      }),
      renderGrid(
        renderTopContracts("Best contracts", sortRows(contracts, "surplus"), season),
        renderTopContracts("Worst contracts", sortRows(contracts, "-surplus"), season),
      ),
    ],
    renderSalaryCurves(salaryTables, query, season),
    renderVerdictSection(allContracts, query, season),
  ];
}

/** @param {Row[]} rows */
function createSurplusColumn(rows) {
  return createIntervalColumn(
    "surplus",
    "Surplus",
    rows,
    formatSignedDollars,
    "a season, 80% interval",
  );
}

/** @type {(key: string, label: string) => Column} */
function createAnnualDollarsColumn(key, label) {
  return createNumberColumn(key, label, formatDollars, "a season");
}

/** @type {(title: string, sortedContracts: Row[], season: Season) => HTMLElement} */
function renderTopContracts(title, sortedContracts, season) {
  const rows = sortedContracts.slice(0, TOP_CONTRACT_COUNT);
  const columns = [
    createPlayerColumn(season),
    createSurplusColumn(rows),
    createAnnualDollarsColumn("cap_hit", "Cap hit"),
  ];
  return renderTablePanel(title, rows, columns, { isRanked: () => true });
}

/** @type {(salaryTables: Tables, query: Query, season: Season) => HTMLElement} */
function renderSalaryCurves({ pay_bands, pay_curves, pay_quantiles }, query, season) {
  const metricOptions = Object.entries(METADATA.payMetrics).filter(([metric]) =>
    pay_bands.some((band) => band.metric === metric),
  );
  const metric = resolveOption(metricOptions, query.metric);
  if (!metric) return renderNotice("Curves and salary bands need more players with contracts.");
  /** @type {(name: string, rows: Row[], getOptions: (label: string, position: string) => ChartOptions) => HTMLElement} */
  const renderPositionCharts = (name, rows, getOptions) => {
    const charts = Object.entries(METADATA.positions).map(([position, label]) => {
      const positionRows = filterRows(rows, { metric, position });
      const options = {
        subtitle: `${METADATA.payMetrics[metric]}, ${season.label}`,
        ...getOptions(label, position),
      };
      return positionRows.length > 0 && renderChart(`${name}/${metric}`, positionRows, options);
    });
    return createElement("div.grid.three-columns", {}, charts);
  };
  return renderSection(
    "One metric against salary",
    renderFilters(renderSelect("Metric", "metric", metricOptions, metric)),
    renderPositionCharts("pay_curve", pay_quantiles, (title, position) => ({
      title,
      datasets: { curve: filterRows(pay_curves, { metric, position }) },
      getRoute: createRouteGetter("player", season),
    })),
    renderPositionCharts("pay_bands", pay_bands, (label) => ({
      title: `${label}, by salary band`,
    })),
  );
}

/** @type {(contracts: Row[], query: Query, season: Season) => HTMLElement} */
function renderVerdictSection(contracts, query, season) {
  const verdict = resolveOption(VERDICT_OPTIONS, query.verdict);
  const rows = filterRows(contracts, verdict ? { verdict } : {});
  const columns = [
    createPlayerColumn(season),
    createTextColumn("verdict", "Verdict", renderVerdictBadge),
    createTextColumn("team", "Team", (row) => row.team && renderTeamLink(row.team, season)),
    POSITION_COLUMN,
    AGE_COLUMN,
    createNumberColumn("years_left", "Years", formatInteger, "left"),
    createAnnualDollarsColumn("cap_hit", "Cap hit"),
    createAnnualDollarsColumn("market_value", "Market value"),
    createAnnualDollarsColumn("worth", "Worth"),
    createSurplusColumn(rows),
    createNumberColumn("surplus_chance", "Chance", formatClampedProbability, "of a surplus"),
  ];
  return renderSection(
    "Every verdict",
    renderFilters(renderSelect("Verdict", "verdict", VERDICT_OPTIONS, verdict)),
    renderPanel(
      null,
      renderTable("Contracts", rows, columns, {
        sort: "surplus",
        query,
        rowLimit: 15,
        isRanked: hasVerdict,
        summary: formatCount(rows.length, "contract"),
        csv: { season, filters: [verdict, query.position] },
      }),
    ),
  );
}

/**
 * Clamp to 1%–99%, so that rounding never displays certainty.
 * @type {NumberFormatter}
 */
function formatClampedProbability(probability) {
  return formatPercent(probability == null ? null : Math.min(Math.max(probability, 0.01), 0.99));
}
