// The games page: a season's results, filtered by team, opponent and date.

import {
  createOptions,
  renderFilters,
  renderSeasonSelect,
  renderSelect,
  resolveOption,
} from "../components/controls.js";
import { renderGameList } from "../components/game-list.js";
import {
  MISSING_DATA_MESSAGES,
  renderCaption,
  renderCollapsedPanel,
  renderNotice,
  renderPageHeader,
} from "../components/layout.js";
import { renderScheduledGames } from "../components/previews.js";
import { renderDateInputs } from "../components/range-filters.js";
import { loadBundle } from "../data.js";
import { createElement, flattenContent } from "../dom.js";
import { formatCount } from "../formats.js";
import { getCurrentRoute } from "../routes.js";
import { getDistinctValues, sumColumn } from "../rows.js";

/** @type {PageRenderer} */
export async function renderGamesPage(query, season) {
  const [{ games, teams, missing_games }, previews] = await Promise.all([
    loadBundle(`${season.key}-teams`),
    loadBundle("previews"),
  ]);
  const teamOptions = createOptions(getDistinctValues(teams, "team"), "All teams");
  const resultsPanel = createElement("div.stack");
  const updateResults = () => {
    const { team, opponent, from, to } = getCurrentRoute().query;
    const requiredTeams = [team, opponent].map((code) => resolveOption(teamOptions, code));
    /** @param {Row} game */
    const isMatch = ({ home_team, away_team, date }) =>
      requiredTeams.every((code) => ["", home_team, away_team].includes(code)) &&
      (!from || date >= from) &&
      (!to || date <= to);
    const matches = games.filter(isMatch);
    const panels = [
      renderScheduledGames(previews.games.filter(isMatch), season),
      createElement(
        "div.panel",
        {},
        createElement("h3", { role: "status" }, formatCount(matches.length, "game")),
        renderGameList(matches, "", season),
      ),
    ];
    resultsPanel.replaceChildren(...flattenContent(panels));
  };
  updateResults();
  return [
    renderPageHeader(
      `Games, ${season.label}`,
      "Open a game for its recap. The odds are the favourite's, before the game.",
    ),
    renderFilters(
      renderSeasonSelect(season),
      renderSelect("Team", "team", teamOptions, query.team, updateResults),
      renderSelect("Opponent", "opponent", teamOptions, query.opponent, updateResults),
      renderDateInputs(query, season, updateResults),
    ),
    missing_games.length > 0 && renderMissingGames(missing_games),
    !season.isDetailed && renderNotice(MISSING_DATA_MESSAGES.detail),
    resultsPanel,
  ];
}

/** @param {Row[]} ranges */
function renderMissingGames(ranges) {
  const ids = ranges.map(({ first_id, last_id, count }) =>
    count === 1 ? first_id : `${first_id} to ${last_id}`,
  );
  return renderCollapsedPanel(
    `${formatCount(sumColumn(ranges, "count"), "game")} missing`,
    renderCaption(
      `The run has later game ids but not these, which were either not supplied or postponed: ${ids.join(", ")}.`,
    ),
  );
}
