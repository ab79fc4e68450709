// Column factories, and the columns that several tables share.

import { IMPACT_DIGITS, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  createDecimalFormatter,
  createPercentFormatter,
  createSignedFormatter,
  formatInteger,
  formatMinutes,
  formatRating,
  formatSignedInteger,
  formatSignedTotal,
  MISSING_VALUE,
} from "../formats.js";
import { hasValues } from "../rows.js";
import { renderPlayerLink, renderTeamLink, renderTeamLinks } from "./links.js";

export const formatImpact = createSignedFormatter(IMPACT_DIGITS);

export const POSITION_COLUMN = createTextColumn(
  "position",
  "Pos",
  (row) => row.detailed_position ?? row.position ?? MISSING_VALUE,
);
export const GAMES_COLUMN = createNumberColumn("games_played", "Games");
const ICE_TIME_COLUMN = createNumberColumn("toi_seconds", "Minutes", formatMinutes);
export const SCORING_COLUMNS = [
  createNumberColumn("goals", "Goals"),
  createNumberColumn("assists", "Assists"),
];
export const RATING_COLUMN = createNumberColumn("rating", "Rating", formatRating, "goals per 60");
export const GOALIE_COLUMNS = [
  createNumberColumn("shots_faced", "Shots", formatInteger, "faced"),
  createNumberColumn("goals_against", "Goals", formatInteger, "against"),
];
export const SAVE_PERCENTAGE_COLUMN = createNumberColumn(
  "save_percentage",
  "SV%",
  createPercentFormatter(1),
);
/** The 5v5 results of a line or pair. */
export const LINE_COLUMNS = [
  ICE_TIME_COLUMN,
  createNumberColumn("goal_diff", "Goals", formatSignedInteger, "for − against"),
  createNumberColumn("attempt_diff", "Attempts", formatSignedInteger, "for − against"),
];

/** @type {(key: string, label: string, renderCell?: Column["renderCell"]) => Column} */
export function createTextColumn(key, label, renderCell) {
  renderCell ??= (row) => row[key] ?? MISSING_VALUE;
  return { key, label, renderCell, textClass: "text" };
}

/** @type {(key: string, label: string, format?: NumberFormatter, unit?: string) => Column} */
export function createNumberColumn(key, label, format = formatInteger, unit) {
  return { key, label, unit, renderCell: (row) => format(row[key]) };
}

/**
 * Show a point estimate, and its interval as text and on an axis shared by all `rows`.
 * @type {(key: string, label: string, rows: Row[], format: NumberFormatter, unit: string, boundKeys?: string[]) => Column}
 */
export function createIntervalColumn(key, label, rows, format, unit, boundKeys = ["low", "high"]) {
  const [lowKey, highKey] = boundKeys;
  const axisMin = rows.reduce((bound, row) => Math.min(bound, row[lowKey]), 0);
  const axisMax = rows.reduce((bound, row) => Math.max(bound, row[highKey]), 0);
  /** @param {number} value */
  const formatOffset = (value) => `${(100 * (value - axisMin)) / (axisMax - axisMin)}%`;
  /** @param {Row} row */
  const renderCell = ({ [key]: value, [lowKey]: low, [highKey]: high }) => {
    if (value == null || low == null) return format(value);
    const style = `--zero:${formatOffset(0)};--low:${formatOffset(low)};--value:${formatOffset(value)};--high:${formatOffset(high)}`;
    const plot = createElement(value < 0 ? "span.interval.negative" : "span.interval", { style });
    const bounds = createElement("small", {}, `${format(low)} to ${format(high)}`);
    return createElement("span.estimate", {}, createElement("b", {}, format(value)), plot, bounds);
  };
  return { key, label, unit, renderCell };
}

/** @param {Row[]} rows */
export function createWarColumn(rows) {
  const unit = hasValues(rows, "war_lower") ? "wins, 80% interval" : "wins";
  return createIntervalColumn("war", "WAR", rows, formatSignedTotal, unit, [
    "war_lower",
    "war_upper",
  ]);
}

/**
 * Return the headline metric, or Direct if `rows` have no value of it, as in a format 1 playoff.
 * @param {Row[]} rows
 */
export function getHeadlineMetric(rows) {
  return hasValues(rows, METADATA.headlineMetric) ? METADATA.headlineMetric : "direct";
}

/**
 * Return the columns of a table of season totals, starting with the name and the headline metric.
 * @type {(rows: Row[], season: Season) => Column[]}
 */
export function createSeasonColumns(rows, season) {
  const hasGoalies = rows.some((row) => row.position === "G");
  const hasSkaters = rows.some((row) => row.position !== "G");
  const headlineMetric = getHeadlineMetric(rows);
  const formatTotal = createSignedFormatter(IMPACT_DIGITS - 1);
  const components = Object.entries(METADATA.warComponents).filter(
    ([key]) => hasSkaters && (hasGoalies || key !== "goaltending"),
  );
  const columns = [
    createTextColumn("teams", "Team", (row) => renderTeamLinks(row.teams, season)),
    POSITION_COLUMN,
    GAMES_COLUMN,
    createWarColumn(rows),
    headlineMetric === "rating"
      ? createIntervalColumn("rating", "Rating", rows, formatRating, "goals per 60, 80% interval")
      : RATING_COLUMN,
    ...components.map(([key, label]) => createNumberColumn(key, label, formatSignedTotal, "goals")),
    createNumberColumn("minutes", "Minutes"),
    ...(hasSkaters
      ? [
          ...SCORING_COLUMNS,
          createNumberColumn("points_per_60", "Points", createDecimalFormatter(2), "per 60"),
          createNumberColumn("expected_goals", "xG", createDecimalFormatter(1)),
          ...createOnIceColumns("5v5"),
        ]
      : [
          createNumberColumn("starts", "Starts"),
          ...GOALIE_COLUMNS,
          SAVE_PERCENTAGE_COLUMN,
          createGoalsSavedColumn(formatTotal),
        ]),
    ...["direct", "net", "collective"].flatMap((metric) => [
      createImpactColumn(metric, formatTotal),
      createImpactColumn(`${metric}_per_hour`),
    ]),
    createTextColumn("handedness", "Hand"),
  ];
  return [
    createPlayerColumn(season),
    ...columns.filter(({ key }) => key === headlineMetric),
    ...columns.filter(({ key }) => key !== headlineMetric),
  ];
}

/** @param {string} [strength] Shown in the headings, if all rows have the same. */
export function createOnIceColumns(strength) {
  const rateUnit = [strength, "per 60"].filter(Boolean).join(", ");
  return [
    createNumberColumn("cf_percentage", "CF%", createDecimalFormatter(1), strength),
    createNumberColumn("xgf_percentage", "xGF%", createDecimalFormatter(1), strength),
    createNumberColumn("gf_percentage", "GF%", createDecimalFormatter(1), strength),
    createNumberColumn("xgf_per_60", "xGF", createDecimalFormatter(2), rateUnit),
    createNumberColumn("xga_per_60", "xGA", createDecimalFormatter(2), rateUnit),
  ];
}

/** @param {Season} season */
export function createTeamColumn(season) {
  return createTextColumn("team", "Team", (row) => renderTeamLink(row.team, season));
}

export function createGoalsSavedColumn(format = formatImpact) {
  return createNumberColumn("goals_saved", "GSAx", format, METADATA.unit);
}

/** @type {(season: Season) => Column} */
export function createPlayerColumn(season) {
  return {
    key: "name",
    label: "Player",
    textClass: "name",
    renderCell: (row) => renderPlayerLink(row, season),
  };
}

/** @param {string} metric */
export function getMetricUnit(metric) {
  return METADATA.unit + (metric.endsWith("_per_hour") ? " per 60" : "");
}

/** @param {string} metric */
export function createImpactColumn(metric, format = formatImpact) {
  const label = METADATA.metrics[metric.replace("_per_hour", "")];
  return createNumberColumn(metric, label, format, getMetricUnit(metric));
}

/** @param {Row[]} rows */
export function createForecastColumns(rows) {
  return [
    createIntervalColumn(
      "forecast",
      "Per game",
      rows,
      formatImpact,
      `${METADATA.unit}, 80% interval`,
    ),
    createNumberColumn("total", "Total", formatImpact, METADATA.unit),
  ];
}
