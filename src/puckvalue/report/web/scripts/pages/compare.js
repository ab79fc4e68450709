// The comparison page: players side by side, over a season or a range of its games.

import { renderChart } from "../components/chart.js";
import { createSeasonColumns, createTextColumn } from "../components/columns.js";
import { renderFilters, renderSeasonSelect, renderSelect } from "../components/controls.js";
import { renderGrid, renderNotice, renderPageHeader } from "../components/layout.js";
import { describeGameRange, loadLeaders, renderRangeInputs } from "../components/range-filters.js";
import { renderTable } from "../components/table.js";
import { loadBundle } from "../data.js";
import { createElement, flattenContent } from "../dom.js";
import { formatRoute, getCurrentRoute } from "../routes.js";
import { filterRows, hasValues, sortRows } from "../rows.js";

/** @type {PageRenderer} */
export async function renderComparePage(query, season) {
  const [leaders, { percentiles }] = await Promise.all([
    loadBundle(`${season.key}-leaders`),
    loadBundle(`${season.key}-cards`),
  ]);
  const playerIds = [...new Set(query.ids?.split(",").filter(Boolean).map(Number))];
  /** @param {Row[]} rows */
  const selectPlayers = (rows) => playerIds.flatMap((player_id) => filterRows(rows, { player_id }));
  const players = selectPlayers(leaders.players);
  const results = createElement("div.panel.comparison");
  /** @param {number[]} ids */
  const showPlayers = (ids) => {
    location.hash = formatRoute("compare", {
      ...getCurrentRoute().query,
      add: null,
      ids: ids.join(","),
    });
  };
  const updateResults = async () => {
    const hash = location.hash;
    const { from, to, last } = getCurrentRoute().query;
    const rows = selectPlayers((await loadLeaders({ from, to, last }, season)).players);
    // A later change can finish first, if it needs no further data file.
    if (hash !== location.hash) return;
    const range = describeGameRange({ from, to, last }, season);
    const absentCount = playerIds.length - rows.length;
    const content = [
      createElement("h3", {}, [season.label, range].filter(Boolean).join(", ")),
      absentCount > 0 &&
        renderNotice(`These games have nothing for ${absentCount} of the chosen players.`),
      rows.length > 0 && renderComparison(rows, season),
      playerIds.length < 2 && renderNotice("Add players to see them side by side."),
    ];
    results.replaceChildren(...flattenContent(content));
  };
  await updateResults();
  /** @type {SelectOption[]} */
  const options = sortRows(leaders.players, "-name")
    .filter((player) => !playerIds.includes(player.player_id))
    .map(({ player_id, name, teams }) => [String(player_id), `${name}, ${teams.join("/")}`]);
  const addSelectedPlayer = () => showPlayers([...playerIds, Number(getCurrentRoute().query.add)]);
  return [
    renderPageHeader(
      "Compare players",
      "Side by side, over the season, some dates or the last few games.",
    ),
    renderFilters(
      renderSelect("Add a player", "add", [["", "Choose"], ...options], "", addSelectedPlayer),
      renderSeasonSelect(season),
      renderRangeInputs(query, season, updateResults),
    ),
    createElement(
      "div.controls",
      {},
      players.map(({ player_id, name }) =>
        createElement(
          "button",
          {
            "aria-label": `Remove ${name}`,
            onclick: () => showPlayers(playerIds.filter((id) => id !== player_id)),
          },
          `${name} ×`,
        ),
      ),
    ),
    results,
    renderGrid(
      players.map(({ player_id, name }) => {
        const rows = filterRows(percentiles, { player_id });
        return (
          rows.length > 0 &&
          renderChart("card", rows, { title: `${name}, whole season`, subtitle: season.label })
        );
      }),
    ),
  ];
}

/**
 * Render the columns of the leaders' table as rows, with a column for each player.
 * @type {(players: Row[], season: Season) => HTMLElement}
 */
function renderComparison(players, season) {
  // The goalies' own columns follow those of the whole group.
  const groups = [players, filterRows(players, { position: "G" })];
  const measures = groups.flatMap((group) =>
    group.length ? createSeasonColumns(group, season) : [],
  );
  const rows = measures
    .filter(({ key }, index) => measures.findIndex((measure) => measure.key === key) === index)
    .filter(({ key }) => key !== "name" && hasValues(players, key))
    .map((measure) => ({ measure }));
  const columns = [
    createTextColumn("measure", "Measure", ({ measure }) => [
      measure.label,
      createElement("small.cell-detail", {}, measure.unit),
    ]),
    ...players.map((player) =>
      createTextColumn("measure", player.name, ({ measure }) => measure.renderCell(player)),
    ),
  ];
  return renderTable("Comparison", rows, columns, { isSortable: false });
}
