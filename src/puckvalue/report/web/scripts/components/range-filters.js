// The controls for a range of games, and the leaders' rows that they select.

import { loadBundle, METADATA } from "../data.js";
import { formatCount, formatDate } from "../formats.js";
import { hasGameRange, sumGameRange } from "../game-range.js";
import { renderInput } from "./controls.js";

/** @type {(query: Query, season: Season, onChange: () => void) => Content} */
export function renderDateInputs({ from, to }, { dateRange }, onChange) {
  const limits = { type: "date", ...dateRange };
  return (
    dateRange.min && [
      renderInput("From", { ...limits, id: "from", value: from }, onChange),
      renderInput("To", { ...limits, id: "to", value: to }, onChange),
    ]
  );
}

/** @type {(query: Query, season: Season, onChange: () => void) => Content} */
export function renderRangeInputs(query, season, onChange) {
  const attributes = { id: "last", type: "number", min: 1, placeholder: "All", value: query.last };
  return (
    season.isDetailed && [
      renderDateInputs(query, season, onChange),
      renderInput("Last games", attributes, onChange),
    ]
  );
}

/**
 * Load the season's leaders, with totals over the range of games in `query` if it has one.
 * @type {(query: Query, season: Season) => Promise<Tables>}
 */
export async function loadLeaders(query, season) {
  const leaders = await loadBundle(`${season.key}-leaders`);
  if (!season.isDetailed || !hasGameRange(query) || !leaders.players.length) return leaders;
  const { games } = await loadBundle(`${season.key}-appearances`);
  return { players: sumGameRange(leaders.players, games, query, METADATA.ratios), team_splits: [] };
}

/**
 * Describe the range that `loadLeaders` applies; "" for the whole season.
 * @type {(query: Query, season: Season) => string}
 */
export function describeGameRange({ from, to, last }, { isDetailed }) {
  /** @type {(preposition: string, date: string | undefined) => string | false} */
  const describeDate = (preposition, date = "") =>
    Boolean(date) && `${preposition} ${Number.isNaN(Date.parse(date)) ? date : formatDate(date)}`;
  const parts = [
    Number(last) >= 1 && `last ${formatCount(Math.floor(Number(last)), "game")}`,
    describeDate("from", from),
    describeDate("to", to),
  ];
  return isDetailed ? parts.filter(Boolean).join(" ") : "";
}
