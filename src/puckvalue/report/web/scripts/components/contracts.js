// Contract data and components shared by the player, team and salary pages.

import { findSeason, loadBundle, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  createDecimalFormatter,
  formatCount,
  formatDollars,
  formatInteger,
  formatLabel,
  formatPercent,
  formatSeason,
  formatSignedDollars,
  formatSignedTotal,
} from "../formats.js";
import { filterRows, sumColumn } from "../rows.js";
import {
  createNumberColumn,
  createPlayerColumn,
  createTextColumn,
  GAMES_COLUMN,
} from "./columns.js";
import {
  MISSING_DATA_MESSAGES,
  renderCaption,
  renderGrid,
  renderNotice,
  renderPanel,
  renderTiles,
} from "./layout.js";
import { renderAnnualNotice } from "./links.js";
import { renderTablePanel } from "./table.js";

export const AGE_COLUMN = createNumberColumn("age", "Age", (age) =>
  formatInteger(age && Math.floor(age)),
);

/** @param {Season} season */
export async function loadSalaryTables(season) {
  return season.hasSalaries ? loadBundle(`${season.key}-pay`) : null;
}

/** @param {Season} season */
export function renderMissingSalariesNotice(season) {
  const labels = METADATA.seasons
    .filter(({ hasSalaries }) => hasSalaries)
    .map(({ label }) => label);
  const hint = labels.length ? ` This run has them for ${labels.join(", ")}.` : "";
  const message = MISSING_DATA_MESSAGES.salaries + hint;
  return findSeason(season.regularSeasonKey)?.hasSalaries
    ? renderAnnualNotice(season, "Contracts", message)
    : renderNotice(message);
}

/** @param {Row} contract */
export function hasVerdict({ verdict }) {
  return verdict !== "too little data";
}

/** @param {Row} contract */
export function renderVerdictBadge({ verdict }) {
  return createElement("span.verdict", { "data-verdict": verdict }, formatLabel(verdict));
}

/**
 * Sum `cap_hit` and `worth` over the team's contracts that have a verdict; null if none has.
 * @param {Tables | null} salaryTables
 * @param {string} team
 */
export function computePayroll(salaryTables, team) {
  const contracts = filterRows(salaryTables?.verdicts ?? [], { team }).filter(hasVerdict);
  if (!contracts.length) return null;
  return {
    contracts,
    cap_hit: sumColumn(contracts, "cap_hit"),
    worth: sumColumn(contracts, "worth"),
  };
}

/** @type {(player: Row, salaryTables: Tables | null, season: Season) => Content} */
export function renderContractPanels({ player_id }, salaryTables, season) {
  if (!salaryTables) return renderPanel("Contract", renderMissingSalariesNotice(season));
  const [contract] = filterRows(salaryTables.verdicts, { player_id });
  if (!contract)
    return renderPanel(
      "Contract",
      renderNotice("The salary files have no contract that matches this player."),
    );
  const comparables = filterRows(salaryTables.comparables, { player_id }).map((row) => ({
    ...row,
    player_id: row.comparable_id,
  }));
  const comparableColumns = [
    createPlayerColumn(season),
    createNumberColumn("cap_hit", "Cap hit", formatDollars),
    AGE_COLUMN,
    contract.position === "G" ? GAMES_COLUMN : createNumberColumn("points", "Points"),
    createNumberColumn("minutes_per_game", "Minutes", createDecimalFormatter(1), "a game"),
  ];
  const [band] = filterRows(salaryTables.pay_quantiles, { player_id, metric: "direct_per_game" });
  const summary = renderGrid(
    renderPanel(
      ["Contract ", renderVerdictBadge(contract)],
      renderContractTiles(contract),
      createElement("p", {}, contract.reason),
      band?.quantile != null &&
        renderCaption(
          `The player's Direct per game is above ${formatPercent(band.quantile)} of `,
          `${METADATA.positions[band.position].toLowerCase()} paid ${formatDollars(band.band_low)} to ${formatDollars(band.band_high)}.`,
        ),
    ),
    comparables.length > 0 &&
      renderTablePanel("Comparable players", comparables, comparableColumns, {
        caption: "The most similar players with contracts, nearest first.",
      }),
  );
  const years = renderGrid(
    renderContractYears(filterRows(salaryTables.contract_years, { player_id })),
    renderNextContractPrices(filterRows(salaryTables.contract_prices, { player_id })),
  );
  return [summary, years];
}

/** @type {(key: string, label: string) => Column} */
function createDollarRangeColumn(key, label) {
  /** @param {Row} row */
  const renderCell = ({ [key]: value, [`${key}_lower`]: low, [`${key}_upper`]: high }) => [
    formatDollars(value),
    low != null &&
      createElement("small.cell-detail", {}, `${formatDollars(low)} to ${formatDollars(high)}`),
  ];
  return { key, label, unit: "80% interval", renderCell };
}

/** @type {(years: Row[]) => Content} */
function renderContractYears(years) {
  const columns = [
    createTextColumn("contract_season", "Season", (row) => formatSeason(row.contract_season)),
    {
      key: "cap_hit",
      label: "Cap hit",
      renderCell: (/** @type {Row} */ row) => row.expiry_status ?? formatDollars(row.cap_hit),
    },
    createNumberColumn("war", "WAR", formatSignedTotal, "projected"),
    createDollarRangeColumn("worth", "Worth"),
  ];
  return (
    years.length > 0 &&
    renderTablePanel("Year by year", years, columns, {
      caption: "From this season to the first one after the contract expires.",
    })
  );
}

/** @type {(prices: Row[]) => Content} */
function renderNextContractPrices(prices) {
  const columns = [
    createTextColumn("term_years", "Term", (row) => formatCount(row.term_years, "year")),
    createNumberColumn("term_probability", "Chance", formatPercent),
    createDollarRangeColumn("cap_hit", "Market value"),
    createNumberColumn("worth", "Worth", formatDollars, "a season"),
  ];
  return (
    prices.length > 0 &&
    renderTablePanel("The next contract", prices, columns, {
      caption:
        "The current one expires after this season. Chance is that of signing for that term.",
    })
  );
}

/** @param {Row} contract */
function renderContractTiles(contract) {
  const terms = [
    contract.contract_class && formatLabel(contract.contract_class),
    contract.years_left != null && `${formatCount(contract.years_left, "year")} left`,
  ];
  return renderTiles(
    ["Cap hit", formatDollars(contract.cap_hit), terms.filter(Boolean).join(", ")],
    contract.market_value != null && [
      "Market value",
      formatDollars(contract.market_value),
      `80%: ${formatDollars(contract.market_low)} to ${formatDollars(contract.market_high)}`,
    ],
    hasVerdict(contract) && ["Worth", formatDollars(contract.worth), "a season, projected"],
    hasVerdict(contract) && [
      "Surplus",
      formatSignedDollars(contract.surplus),
      `80%: ${formatSignedDollars(contract.low)} to ${formatSignedDollars(contract.high)}`,
    ],
  );
}
