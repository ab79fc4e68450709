// The header's search box, which covers the players and teams of all seasons.

import { findSeason, loadBundle } from "../data.js";
import { createElement, requireElement } from "../dom.js";
import { filterByName } from "../player-filters.js";
import { getCurrentRoute } from "../routes.js";
import { renderLink } from "./links.js";

const MAX_RESULT_COUNT = 8;

/**
 * Link to a player or team in the current season if it played then, and otherwise in its latest.
 * @param {Row} row
 */
function renderSearchResult({ player_id, team, name, detailed_position, teams, seasons }) {
  const currentKey = getCurrentRoute().query.season;
  const latestKey = seasons.findLast(
    (/** @type {string} */ key) => !findSeason(key)?.regularSeasonKey,
  );
  const season = seasons.includes(currentKey) ? currentKey : (latestKey ?? seasons.at(-1));
  const details = team ? "Team" : [detailed_position, teams.join(", ")].filter(Boolean).join(" · ");
  const link = renderLink(
    team ? "team" : "player",
    { id: team ?? player_id, season },
    team ?? name,
    createElement("small", {}, details),
  );
  return createElement("li", {}, link);
}

export function initializePlayerSearch() {
  const container = requireElement("player-search");
  const input = /** @type {HTMLInputElement} */ (requireElement("search-input"));
  const resultList = requireElement("search-results");
  const updateResults = async () => {
    const { players, teams } = await loadBundle("directory");
    const matches = filterByName([...teams, ...players], input.value).slice(0, MAX_RESULT_COUNT);
    resultList.replaceChildren(...matches.map(renderSearchResult));
    if (!matches.length) resultList.append(createElement("li.no-results", {}, "Nothing found"));
    resultList.hidden = !input.value.trim();
  };
  const clearSearch = () => {
    input.value = "";
    resultList.hidden = true;
  };
  input.oninput = updateResults;
  resultList.onclick = clearSearch;
  // Safari does not focus a clicked link, so focusout would hide the list before the click event.
  resultList.onmousedown = (event) => event.preventDefault();
  container.addEventListener("focusout", ({ relatedTarget }) => {
    if (!container.contains(/** @type {Node | null} */ (relatedTarget))) clearSearch();
  });
  container.onkeydown = async (event) => {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (offset) {
      event.preventDefault();
      const focusTargets = [input, ...resultList.querySelectorAll("a")];
      focusTargets[
        focusTargets.indexOf(/** @type {HTMLAnchorElement} */ (event.target)) + offset
      ]?.focus();
    } else if (event.key === "Escape") {
      input.focus();
      clearSearch();
    } else if (event.key === "Enter" && event.target === input && input.value.trim()) {
      await updateResults();
      resultList.querySelector("a")?.click();
    }
  };
}
