// A skater's on-ice counts by strength, and with and without a teammate.

import { createElement } from "../dom.js";
import { createDecimalFormatter, formatMinutes } from "../formats.js";
import { getCurrentRoute } from "../routes.js";
import { filterRows, sortRows } from "../rows.js";
import { createNumberColumn, createOnIceColumns, createTextColumn } from "./columns.js";
import { renderSelect, resolveOption } from "./controls.js";
import { renderCaption, renderPanel } from "./layout.js";
import { renderTable, renderTablePanel } from "./table.js";

/** @type {Record<string, string>} */
const STRENGTH_LABELS = {
  "5v5": "5v5",
  power_play: "Power play",
  penalty_kill: "Penalty kill",
  other: "Other",
  all: "All",
};
const ON_ICE_COLUMNS = [
  createNumberColumn("on_ice_seconds", "Minutes", formatMinutes),
  ...createOnIceColumns(),
];

/** @type {(strengths: Row[]) => Content} */
export function renderStrengthSplits(strengths) {
  const columns = [
    createTextColumn("strength", "Strength", (row) => STRENGTH_LABELS[row.strength]),
    ...ON_ICE_COLUMNS,
    ...["gf", "ga", "cf", "ca"].map((name) =>
      createNumberColumn(
        `${name}_per_60`,
        name.toUpperCase(),
        createDecimalFormatter(name.startsWith("g") ? 2 : 1),
        "per 60",
      ),
    ),
  ];
  return (
    strengths.length > 0 &&
    renderTablePanel("On the ice, by strength", strengths, columns, {
      caption: "Other is four on four, three on three, and even strength with an empty net.",
    })
  );
}

/** @type {(splits: Row[], player: Row, playersById: Map<unknown, Row>) => Content} */
export function renderTeammateSplits(splits, player, playersById) {
  /** @type {SelectOption[]} */
  const options = sortRows(filterRows(splits, { split: "together" }), "on_ice_seconds").map(
    ({ teammate_id }) => [String(teammate_id), playersById.get(teammate_id)?.name],
  );
  if (!options.length) return null;
  const title = "With and without a teammate";
  const container = createElement("div");
  const getTeammateId = () => resolveOption(options, getCurrentRoute().query.teammate);
  const updateTable = () => {
    const teammate_id = Number(getTeammateId());
    /** @type {Record<string, string>} */
    const labels = {
      together: "Together",
      player_only: `${player.name} apart`,
      teammate_only: `${playersById.get(teammate_id)?.name} apart`,
    };
    const splitColumn = createTextColumn("split", "On the ice", (row) => labels[row.split]);
    container.replaceChildren(
      renderTable(title, filterRows(splits, { teammate_id }), [
        { ...splitColumn, textClass: "name" },
        ...ON_ICE_COLUMNS,
      ]),
    );
  };
  updateTable();
  return renderPanel(
    title,
    createElement(
      "div.controls",
      {},
      renderSelect("Teammate", "teammate", options, getTeammateId(), updateTable),
    ),
    container,
    renderCaption(
      "At 5v5, for the most frequent teammates. It does not allow for who else was on the ice, as the rating does.",
    ),
  );
}
