// Links between pages.

import { createElement } from "../dom.js";
import { MISSING_VALUE } from "../formats.js";
import { formatRoute, getCurrentRoute } from "../routes.js";
import { renderNotice, renderPageHeader } from "./layout.js";

/** @type {(page: string, query: QueryValues, ...content: Content[]) => HTMLElement} */
export function renderLink(page, query, ...content) {
  return createElement("a", { href: formatRoute(page, query) }, content);
}

/** @type {(player: Row, season: Season) => Content} */
export function renderPlayerLink({ player_id, name }, season) {
  return name ? renderLink("player", { id: player_id, season: season.key }, name) : MISSING_VALUE;
}

/** @type {(team: string, season: Season) => HTMLElement} */
export function renderTeamLink(team, season) {
  return renderLink("team", { id: team, season: season.key }, team);
}

/** @type {(teams: string[], season: Season) => Content} */
export function renderTeamLinks(teams, season) {
  return teams.map((team, index) => [index > 0 && ", ", renderTeamLink(team, season)]);
}

/**
 * Link to the row's game, and to its play if it has an `event_number`.
 * @type {(row: Row, season: Season, content: Content) => HTMLElement}
 */
export function renderGameLink({ game_id, event_number }, season, content) {
  return renderLink("game", { id: game_id, season: season.key, play: event_number }, content);
}

/** @param {string} entityName */
export function renderNotFound(entityName) {
  const link = renderLink("leaders", {}, "Go to the leaders.");
  return [renderPageHeader(`No such ${entityName}`, ["This report does not have it. ", link])];
}

/**
 * Explain why content is absent. On a playoff page, link to the regular season, which has it.
 * @type {(season: Season, contentName: string, message: string) => HTMLElement}
 */
export function renderAnnualNotice({ regularSeasonKey }, contentName, message) {
  if (!regularSeasonKey) return renderNotice(message);
  const { page, query } = getCurrentRoute();
  const link = renderLink(page, { ...query, season: regularSeasonKey }, "the regular season");
  return createElement("p.notice", {}, `${contentName} are shown with `, link, ".");
}
