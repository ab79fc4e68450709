// A grid of game cards.

import { createElement } from "../dom.js";
import { formatDate, formatInteger } from "../formats.js";
import { readViewState, writeViewState } from "../view-state.js";
import { renderGameLink } from "./links.js";
import { formatFavorite } from "./previews.js";

/**
 * Render the first `limit` games of `team`, or of all teams if `team` is empty.
 * @type {(games: Row[], team: string, season: Season, limit?: number) => HTMLElement}
 */
export function renderGameList(games, team, season, limit = 64) {
  if (readViewState("games/isExpanded", false)) limit = Infinity;
  const teamGames = games.filter(
    (game) => !team || [game.home_team, game.away_team].includes(team),
  );
  const showAllGames = () => {
    writeViewState("games/isExpanded", true);
    const fullList = renderGameList(games, team, season);
    list.replaceWith(fullList);
    fullList.querySelectorAll("a")[limit].focus();
  };
  const list = createElement(
    "div",
    {},
    createElement(
      "ul.game-list",
      {},
      teamGames.slice(0, limit).map((game) => renderGameCard(game, season)),
    ),
    teamGames.length > limit &&
      createElement(
        "button.show-more",
        { onclick: showAllGames },
        `Show all ${formatInteger(teamGames.length)}`,
      ),
  );
  return list;
}

/** @type {(game: Row, season: Season) => HTMLElement} */
function renderGameCard(game, season) {
  /** @type {(label: string, goals: number, opponentGoals: number) => HTMLElement} */
  const renderTeamScore = (label, goals, opponentGoals) =>
    createElement(
      game.is_complete && goals > opponentGoals ? "span.winner" : "span",
      {},
      createElement("span", {}, label),
      createElement("span", {}, goals),
    );
  const link = renderGameLink(game, season, [
    createElement(
      "small",
      {},
      formatDate(game.date),
      game.decision && ` · ${game.decision}`,
      !game.is_complete && ", unfinished",
    ),
    renderTeamScore(game.away_team, game.away_goals, game.home_goals),
    renderTeamScore(`at ${game.home_team}`, game.home_goals, game.away_goals),
    game.home_win_probability != null &&
      createElement("small", {}, `Odds: ${formatFavorite(game)}`),
  ]);
  return createElement("li", {}, link);
}
