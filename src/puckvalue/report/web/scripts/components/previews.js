// Game previews: the prediction of a played game, and a table of the scheduled ones.

import { METADATA } from "../data.js";
import { createDecimalFormatter, formatCount, formatDate, formatPercent } from "../formats.js";
import { createNumberColumn, createTextColumn } from "./columns.js";
import { renderCaption, renderPanel, renderTiles } from "./layout.js";
import { renderTablePanel } from "./table.js";

const INITIAL_GAME_COUNT = 8;
const formatGoals = createDecimalFormatter(1);

/** @param {Row} game */
export function formatFavorite({ home_win_probability: probability, home_team, away_team }) {
  const team = probability >= 0.5 ? home_team : away_team;
  return `${team} ${formatPercent(Math.max(probability, 1 - probability))}`;
}

/** @param {Row} game */
function formatExpectedScore({ expected_away_goals, expected_home_goals }) {
  return `${formatGoals(expected_away_goals)}–${formatGoals(expected_home_goals)}`;
}

/** @type {(game: Row) => Content} */
export function renderPreview(game) {
  if (game.home_win_probability == null) return null;
  const panel = renderPanel(
    "Before the game",
    renderTiles(
      ["Win chance", formatFavorite(game), "the favourite"],
      ["Expected score", formatExpectedScore(game), `${game.away_team} at ${game.home_team}`],
      ["OT", formatPercent(game.overtime_probability), "chance of a tie after regulation"],
    ),
    renderCaption(
      "From the players who dressed and their earlier games. The action values behind their ratings were fitted to all of the run's games, so this is not a strict forecast.",
    ),
  );
  panel.classList.add("preview");
  return panel;
}

/**
 * Render the scheduled `games`, which follow the run's latest year and are shown only with it.
 * @type {(games: Row[], season: Season) => Content}
 */
export function renderScheduledGames(games, season) {
  const isLatestYear =
    Number.parseInt(season.key, 10) === Number.parseInt(METADATA.seasons[0].key, 10);
  if (!games.length || !isLatestYear) return null;
  const columns = [
    createTextColumn("home_team", "Game", (game) => `${game.away_team} at ${game.home_team}`),
    createTextColumn("date", "Date", (game) => formatDate(game.date)),
    {
      key: "home_win_probability",
      label: "Win chance",
      unit: "favourite",
      renderCell: formatFavorite,
    },
    {
      key: "expected_home_goals",
      label: "Expected score",
      unit: "away–home",
      renderCell: formatExpectedScore,
    },
    createNumberColumn("overtime_probability", "OT", formatPercent, "chance"),
  ];
  return renderTablePanel("Coming games", games, columns, {
    rowLimit: INITIAL_GAME_COUNT,
    summary: formatCount(games.length, "game"),
    caption: "From each team's latest line-up and starting goalie, home ice and rest.",
  });
}
