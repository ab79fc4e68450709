// The leaders page: a season's players, with filtering, sorting and CSV export.

import { createSeasonColumns, getHeadlineMetric } from "../components/columns.js";
import {
  createOptions,
  renderFilters,
  renderInput,
  renderSeasonSelect,
  renderSelect,
  resolveOption,
} from "../components/controls.js";
import { MISSING_DATA_MESSAGES, renderNotice, renderPageHeader } from "../components/layout.js";
import { describeGameRange, loadLeaders, renderRangeInputs } from "../components/range-filters.js";
import { renderTable } from "../components/table.js";
import { loadBundle, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import { formatCount, formatInteger } from "../formats.js";
import { filterLeaders } from "../player-filters.js";
import { getCurrentRoute, updateQueryParameters } from "../routes.js";
import { hasValues } from "../rows.js";

// Two screens of rows. More would slow the report's first paint.
const INITIAL_ROW_COUNT = 25;
const FORWARD_POSITIONS = { C: "Centres", LW: "Left wings", RW: "Right wings" };
/** @type {SelectOption[]} */
const HANDEDNESS_OPTIONS = [
  ["", "Either"],
  ["L", "Left"],
  ["R", "Right"],
];

/** @type {PageRenderer} */
export async function renderLeadersPage(query, season) {
  const { players } = await loadBundle(`${season.key}-leaders`);
  const pageTitle = `Leaders, ${season.label}`;
  if (!players.length)
    return [
      renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
      renderNotice(MISSING_DATA_MESSAGES.players),
    ];
  const teams = new Set(players.flatMap((player) => player.teams));
  const teamOptions = createOptions([...teams].sort(), "All teams");
  /** @type {SelectOption[]} */
  const positionOptions = [
    ["", "Skaters"],
    ...Object.entries(METADATA.positions),
    ...Object.entries(FORWARD_POSITIONS).filter(([code]) =>
      players.some((player) => player.detailed_position === code),
    ),
    ["all", "Everyone"],
  ];
  const hasHandedness = hasValues(players, "handedness");
  updateQueryParameters({
    team: resolveOption(teamOptions, query.team),
    position: resolveOption(positionOptions, query.position),
    handedness: hasHandedness ? resolveOption(HANDEDNESS_OPTIONS, query.handedness) : null,
  });

  // Filters update only the table, so that text inputs keep their focus and cursor position.
  const resultsPanel = createElement("div.panel");
  const updateResults = async () => {
    const hash = location.hash;
    const { query } = getCurrentRoute();
    const leaders = await loadLeaders(query, season);
    // A later change can finish first, if it needs no further data file.
    if (hash === location.hash) resultsPanel.replaceChildren(renderResults(leaders, query, season));
  };
  await updateResults();
  const nameAttributes = { id: "name", type: "search", placeholder: "Search this table" };
  const minutesAttributes = { id: "minutes", type: "number", min: 0, step: 50 };
  return [
    renderPageHeader(
      pageTitle,
      "Who helped their team most. Choose a heading to sort by it, or a name to see why.",
    ),
    renderFilters(
      renderInput("Name", { ...nameAttributes, value: query.name }, updateResults),
      renderSeasonSelect(season),
      renderSelect("Team", "team", teamOptions, query.team, updateResults),
      renderSelect("Position", "position", positionOptions, query.position, updateResults),
      hasHandedness &&
        renderSelect("Hand", "handedness", HANDEDNESS_OPTIONS, query.handedness, updateResults),
      hasValues(players, "minutes") &&
        renderInput(
          "Minimum minutes",
          { ...minutesAttributes, value: query.minutes },
          updateResults,
        ),
      renderRangeInputs(query, season, updateResults),
    ),
    !season.hasLineups &&
      renderNotice(`Net and Collective are left out. ${MISSING_DATA_MESSAGES.lineups}`),
    resultsPanel,
  ];
}

/** @type {(leaders: Tables, query: Query, season: Season) => HTMLElement} */
function renderResults(leaders, query, season) {
  const { ranked, visible, minMinutes } = filterLeaders(leaders, query);
  const { team, position, handedness, name } = query;
  const range = describeGameRange(query, season);
  const summary = [
    name?.trim() && `${formatInteger(visible.size)} found; ranks are among`,
    formatCount(ranked.size, "player"),
    minMinutes && `with at least ${formatInteger(minMinutes)} minutes`,
    team && `· totals with ${team} only`,
    range && `· ${range}`,
  ];
  const columns = createSeasonColumns(visible.size ? [...visible] : leaders.players, season);
  return renderTable("Leaders", [...new Set([...ranked, ...visible])], columns, {
    sort: getHeadlineMetric(leaders.players),
    query,
    rowLimit: team || position ? undefined : INITIAL_ROW_COUNT,
    isRanked: (row) => ranked.has(row),
    isVisible: (row) => visible.has(row),
    summary: summary.filter(Boolean).join(" "),
    csv: {
      season,
      filters: [team, position, handedness, name, range, minMinutes && `${minMinutes} minutes`],
    },
  });
}
