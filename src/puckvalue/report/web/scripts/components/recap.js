// The tables of a game's recap: scoring summary, team totals and goalies.

import { createElement } from "../dom.js";
import { createDecimalFormatter, formatClock, formatGameTime, formatInteger } from "../formats.js";
import { filterRows, hasValues, indexRows } from "../rows.js";
import {
  createGoalsSavedColumn,
  createNumberColumn,
  createPlayerColumn,
  createTextColumn,
  GOALIE_COLUMNS,
} from "./columns.js";
import { renderNotice, renderPanel } from "./layout.js";
import { renderPlayerLink } from "./links.js";
import { renderTablePanel } from "./table.js";

const TOTAL_LABELS = {
  expected_goals: "xG",
  shots: "Shots on goal",
  attempts: "Attempts",
  power_play_goals: "Power-play goals",
  penalty_minutes: "Penalty minutes",
  faceoffs: "Faceoffs won",
  hits: "Hits",
  blocked_shots: "Blocks",
};
const formatExpectedGoals = createDecimalFormatter(1);

/** @type {(plays: Row[], playersById: Map<unknown, Row>, game: Row, season: Season) => HTMLElement} */
export function renderScoringSummary(plays, playersById, game, season) {
  const goals = filterRows(plays, { event_type: "Goal" });
  const shootoutNote =
    game.decision === "SO" && game.overtime_result ? `${game.overtime_result}.` : "";
  if (!goals.length)
    return renderPanel("Scoring", renderNotice(`No goal in play. ${shootoutNote}`));
  /** @param {Row} goal */
  const renderScorers = (goal) => {
    const assists = [goal.first_assist_id, goal.second_assist_id].flatMap(
      (id) => playersById.get(id)?.name ?? [],
    );
    return [
      renderPlayerLink(goal, season),
      createElement("small.cell-detail", {}, assists.join(", ")),
    ];
  };
  /** @type {Column[]} */
  const columns = [
    createTextColumn("event_number", "Time", formatGameTime),
    {
      key: "name",
      label: "Goal",
      unit: "and assists",
      textClass: "name",
      renderCell: renderScorers,
    },
    createTextColumn("team", "Team", (goal) => [
      `${goal.team} ${goal.score}`,
      goal.strength !== "Even" && createElement("small.cell-detail", {}, goal.strength),
    ]),
  ];
  return renderTablePanel("Scoring", goals, columns, {
    caption: `Scores are ${game.away_team}–${game.home_team}. ${shootoutNote}`,
  });
}

/** @type {(totals: Row[], game: Row) => HTMLElement} */
export function renderTeamTotals(totals, game) {
  const totalsBySide = indexRows(totals, "side");
  const rows = Object.entries(TOTAL_LABELS)
    .filter(([key]) => hasValues(totals, key))
    .map(([key, label]) => ({
      label,
      format: key === "expected_goals" ? formatExpectedGoals : formatInteger,
      away: totalsBySide.get("away")?.[key],
      home: totalsBySide.get("home")?.[key],
    }));
  const sideColumns = ["away", "home"].map((side) => ({
    key: side,
    label: game[`${side}_team`],
    renderCell: (/** @type {Row} */ row) => row.format(row[side]),
  }));
  return renderTablePanel("Team totals", rows, [
    createTextColumn("label", "Total"),
    ...sideColumns,
  ]);
}

/** @type {(goalies: Row[], season: Season) => Content} */
export function renderGoalies(goalies, season) {
  const columns = [
    createPlayerColumn(season),
    createNumberColumn("saves", "Saves"),
    ...GOALIE_COLUMNS,
    createGoalsSavedColumn(),
    createTextColumn("team", "Team"),
    createNumberColumn("toi_seconds", "Time", formatClock),
  ];
  return goalies.length > 0 && renderTablePanel("Goalies", goalies, columns);
}
