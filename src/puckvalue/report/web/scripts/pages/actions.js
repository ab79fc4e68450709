// The actions page: mean impact by action type, rink location and game context.

import { renderChart } from "../components/chart.js";
import { createTextColumn } from "../components/columns.js";
import {
  createOptions,
  renderFilters,
  renderSeasonSelect,
  renderSelect,
  resolveOption,
} from "../components/controls.js";
import {
  MISSING_DATA_MESSAGES,
  renderCaption,
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
  renderSection,
} from "../components/layout.js";
import { renderTable } from "../components/table.js";
import { loadBundle, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import { createSignedFormatter, formatCount, formatLabel } from "../formats.js";
import { filterRows, getDistinctValues } from "../rows.js";

/** @type {PageRenderer} */
export async function renderActionsPage(query, season) {
  const tables = await loadBundle(`${season.key}-actions`);
  const pageTitle = `Actions, ${season.label}`;
  if (!tables.impacts.length)
    return [
      renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
      renderNotice(MISSING_DATA_MESSAGES.actions),
    ];
  const actionOptions = createOptions(getDistinctValues(tables.impacts, "action").sort());
  const action = resolveOption(actionOptions, query.action ?? "Shot");
  const subtitle = season.label;
  const rinkCells = filterRows(tables.impact_cells, { action });
  const contextCharts = ["zone", "strength", "score", "period"].map((by) => {
    const rows = filterRows(tables.impacts_in_context, { action, by });
    return (
      rows.length > 0 &&
      renderChart("impacts_in_context", rows, { title: `${action}, by ${by}`, subtitle })
    );
  });
  /** @type {(isSameTeam: boolean, title: string) => HTMLElement} */
  const renderTransitionChart = (isSameTeam, title) =>
    renderChart("next_actions", filterRows(tables.next_actions, { is_same_team: isSameTeam }), {
      title,
      subtitle,
    });
  return [
    renderPageHeader(
      pageTitle,
      "The impact of each kind of play. A goal counts here as the chance that it came from.",
      renderSeasonSelect(season),
    ),
    renderChart("impacts", tables.impacts, { subtitle }),
    renderZoneByStrength(tables.zone_by_strength, query, season),
    renderSection(
      "One action, in context",
      renderFilters(renderSelect("Action", "action", actionOptions, action)),
      rinkCells.length
        ? createElement(
            "div.narrow",
            {},
            renderChart("impact_map", rinkCells, { title: `${action}, across the rink`, subtitle }),
          )
        : renderNotice(
            tables.impact_cells.length
              ? "Too few of these have coordinates for a map."
              : "A map needs rink coordinates, and several actions at each spot.",
          ),
      renderGrid(contextCharts),
    ),
    renderSection(
      "What tends to follow what",
      renderGrid(
        renderTransitionChart(true, "Next, by the same team"),
        renderTransitionChart(false, "Next, by the other team"),
      ),
    ),
  ];
}

/** @type {(rows: Row[], query: Query, season: Season) => HTMLElement} */
function renderZoneByStrength(rows, query, season) {
  const actionOptions = createOptions(getDistinctValues(rows, "action"), "All actions");
  const action = resolveOption(actionOptions, query.table_action);
  const formatMeanImpact = createSignedFormatter(4);
  const zoneColumns = ["offensive", "neutral", "defensive", "all"].map((zone) => ({
    key: `${zone}_impact`,
    label: zone === "all" ? "All zones" : `${formatLabel(zone)} zone`,
    unit: METADATA.unit,
    renderCell: (/** @type {Row} */ row) => [
      formatMeanImpact(row[`${zone}_impact`]),
      createElement("small.cell-detail", {}, formatCount(row[`${zone}_count`], "play")),
    ],
  }));
  const actionColumn = createTextColumn("action", "Action", (row) => [
    row.action,
    createElement("small.cell-detail", {}, row.strength),
  ]);
  return renderSection(
    "By zone and strength",
    renderFilters(renderSelect("Action", "table_action", actionOptions, action)),
    renderPanel(
      null,
      renderTable(
        "Actions by zone and strength",
        action ? filterRows(rows, { action }) : rows,
        [actionColumn, ...zoneColumns],
        {
          rowLimit: 12,
          csv: { season, filters: [action] },
        },
      ),
      renderCaption(
        "Mean impact for the acting team, which for a faceoff is its winner. A mean of few plays is mostly noise.",
      ),
    ),
  );
}
