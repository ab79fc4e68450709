// The player card: identity, headline numbers, percentiles, and the career with its projection.

import { METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  createPercentFormatter,
  formatCount,
  formatDate,
  formatInteger,
  formatRating,
  formatSignedTotal,
} from "../formats.js";
import { formatRoute } from "../routes.js";
import { exportCharts, renderChart } from "./chart.js";
import { formatImpact } from "./columns.js";
import { renderGrid, renderNotice, renderPageHeader, renderTiles } from "./layout.js";
import { renderTeamLinks } from "./links.js";

/** @type {Record<string, string>} */
const POSITION_NAMES = {
  C: "Centre",
  LW: "Left wing",
  RW: "Right wing",
  F: "Forward",
  D: "Defence",
  G: "Goalie",
};
/** @type {Record<string, string>} */
const HANDEDNESS_NAMES = { L: "left", R: "right" };

/** @type {(player: Row, percentiles: Row[], warHistory: Row[], contractYears: Row[], season: Season, seasonSelect: Content) => Content} */
export function renderPlayerCard(
  player,
  percentiles,
  warHistory,
  contractYears,
  season,
  seasonSelect,
) {
  const { name, position, handedness, birth_date, teams } = player;
  const career = METADATA.headlineMetric === "war" ? warHistory : [];
  const attributes = [
    POSITION_NAMES[player.detailed_position],
    handedness && `${position === "G" ? "catches" : "shoots"} ${HANDEDNESS_NAMES[handedness]}`,
    birth_date && `born ${formatDate(birth_date)}`,
  ].filter(Boolean);
  const saveCard = () => {
    const subtitle = [season.label, teams.join(", "), ...attributes].join(" · ");
    exportCharts([{ card: percentiles }, { career, contract: contractYears }], name, subtitle);
  };
  return [
    renderPageHeader(
      name,
      [renderTeamLinks(teams, season), attributes.map((text) => ` · ${text}`)],
      seasonSelect,
      createElement(
        "a.button",
        { href: formatRoute("compare", { ids: player.player_id, season: season.key }) },
        "Compare, or choose dates",
      ),
      percentiles.length > 0 && createElement("button", { onclick: saveCard }, "Save card"),
    ),
    renderPlayerTiles(
      player,
      warHistory.find((row) => row.is_projected),
      season,
    ),
    !player.is_regular &&
      renderNotice("The player has too little ice time for reliable rates and percentiles."),
    renderGrid(
      percentiles.length
        ? renderChart("card", percentiles, { subtitle: `${name}, ${season.label}` })
        : renderNotice("Percentiles need regulars at the same position to compare with."),
      career.length + contractYears.length > 0 &&
        createElement(
          "div.stack",
          {},
          career.length > 0 && renderChart("career", career, { subtitle: name }),
          contractYears.length > 0 && renderChart("contract", contractYears, { subtitle: name }),
        ),
    ),
  ];
}

/** @type {(player: Row, projection: Row | undefined, season: Season) => HTMLElement} */
function renderPlayerTiles(player, projection, season) {
  const { war, rating, direct, goals, assists, minutes, goals_saved, save_percentage } = player;
  const isGoalie = player.position === "G";
  const hasWar = METADATA.headlineMetric === "war" && war != null;
  /** @type {(unit: string, format: NumberFormatter, low: number | null, high: number | null) => string} */
  const formatInterval = (unit, format, low, high) =>
    low == null ? unit : `${unit}; 80%: ${format(low)} to ${format(high)}`;
  return renderTiles(
    hasWar
      ? [
          "WAR",
          formatSignedTotal(war),
          formatInterval("wins", formatSignedTotal, player.war_lower, player.war_upper),
        ]
      : ["Direct", formatImpact(direct), `${METADATA.unit}, from the player's own actions`],
    rating != null && [
      "Rating",
      formatRating(rating),
      formatInterval("goals per 60", formatRating, player.low, player.high),
    ],
    hasWar &&
      projection?.season === Number(season.key) + 1 && [
        "Projected WAR",
        formatSignedTotal(projection.war),
        `next season, in ${formatCount(Math.round(projection.games_played), "game")}`,
      ],
    isGoalie && goals_saved != null && ["GSAx", formatSignedTotal(goals_saved), METADATA.unit],
    isGoalie &&
      save_percentage != null && [
        "SV%",
        createPercentFormatter(1)(save_percentage),
        `of ${formatCount(player.shots_faced, "shot")}`,
      ],
    !isGoalie && [
      "Points",
      formatInteger(player.points),
      `${formatCount(goals, "goal")}, ${formatCount(assists, "assist")}`,
    ],
    [
      "Games",
      formatInteger(player.games_played),
      minutes != null && `${formatInteger(minutes)} minutes`,
    ],
  );
}
