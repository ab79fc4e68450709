// Cap hits and cap space, with a column for each season.

import { formatDollars, formatSeason, formatSignedDollars, MISSING_VALUE } from "../formats.js";
import { filterRows, getDistinctValues } from "../rows.js";
import {
  createNumberColumn,
  createPlayerColumn,
  createTeamColumn,
  createTextColumn,
  POSITION_COLUMN,
} from "./columns.js";
import { AGE_COLUMN, renderVerdictBadge } from "./contracts.js";
import { renderTablePanel } from "./table.js";

const CAP_SPACE_CAPTION =
  "Players count under their last team. Those who did not play, buyouts, retained salary and injury relief are not counted, so this can differ from the league's own figure.";
// Few players are signed beyond these, so later seasons say little about a team.
const LEAGUE_SEASON_COUNT = 5;

/**
 * Return the `valueKey` of each of `rows`, under a key such as "cap_hit_2019".
 * @type {(rows: Row[], valueKey: string) => Row}
 */
function pivotSeasons(rows, valueKey) {
  return Object.fromEntries(
    rows.map((row) => [`${valueKey}_${row.contract_season}`, row[valueKey]]),
  );
}

/** @param {Row[]} capSpace */
function listSeasons(capSpace) {
  return getDistinctValues(capSpace, "contract_season").sort((left, right) => left - right);
}

/** @type {(salaryTables: Tables, team: string, season: Season) => Content} */
export function renderTeamContracts({ verdicts, contract_years, cap_space }, team, season) {
  const capSpace = filterRows(cap_space, { team }).filter((row) => row.contract_count > 0);
  if (!capSpace.length) return null;
  const years = listSeasons(capSpace);
  const rows = filterRows(verdicts, { team }).map(({ reason: _, ...contract }) => {
    const contractYears = filterRows(contract_years, { player_id: contract.player_id });
    const { expiry_status } = contractYears[contractYears.length - 1];
    return { ...contract, expiry_status, ...pivotSeasons(contractYears, "cap_hit") };
  });
  /** @type {(year: number) => Column} */
  const createYearColumn = (year) => ({
    key: `cap_hit_${year}`,
    label: formatSeason(year),
    unit: "cap hit",
    renderCell: (row) => {
      const capHit = row[`cap_hit_${year}`];
      if (capHit != null) return formatDollars(capHit);
      return capHit === null ? (row.expiry_status ?? MISSING_VALUE) : "";
    },
  });
  const columns = [
    createPlayerColumn(season),
    POSITION_COLUMN,
    AGE_COLUMN,
    createTextColumn("verdict", "Verdict", renderVerdictBadge),
    createNumberColumn("surplus", "Surplus", formatSignedDollars, "a season"),
    ...years.map(createYearColumn),
  ];
  const totalColumns = [
    createTextColumn("contract_season", "Season", (row) => formatSeason(row.contract_season)),
    createNumberColumn("cap_space", "Cap space", formatDollars),
    createNumberColumn("committed", "Committed", formatDollars),
    createNumberColumn("contract_count", "Contracts"),
    createNumberColumn("salary_cap", "Salary cap", formatDollars),
  ];
  return [
    renderTablePanel("Contracts", rows, columns, {
      sort: `cap_hit_${years[0]}`,
      csv: { season, filters: [team] },
      caption: "After a contract's last season comes the player's status as a free agent.",
    }),
    renderTablePanel("Cap space by year", capSpace, totalColumns, { caption: CAP_SPACE_CAPTION }),
  ];
}

/** @type {(payrolls: Row[], capSpace: Row[], season: Season) => HTMLElement} */
export function renderLeagueCapSpace(payrolls, capSpace, season) {
  const rows = payrolls.map((payroll) => ({
    ...payroll,
    ...pivotSeasons(filterRows(capSpace, { team: payroll.team }), "cap_space"),
  }));
  const columns = [
    createTeamColumn(season),
    createNumberColumn("cap_hit", "Cap hits", formatDollars),
    createNumberColumn("worth", "Worth", formatDollars, "a season"),
    ...listSeasons(capSpace)
      .slice(0, LEAGUE_SEASON_COUNT)
      .map((year) =>
        createNumberColumn(`cap_space_${year}`, formatSeason(year), formatDollars, "cap space"),
      ),
  ];
  return renderTablePanel("Payroll and cap space", rows, columns, {
    sort: "worth",
    caption: `Cap hits and worth are for players with a verdict. ${CAP_SPACE_CAPTION}`,
  });
}
