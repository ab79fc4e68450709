// Entry point: renders the page for the current route. `make bundle` compiles this to ../site.js.

import { disposeDetachedCharts, waitForCharts } from "./components/chart.js";
import { initializeGlossary } from "./components/glossary.js";
import { renderPageHeader } from "./components/layout.js";
import { renderLink, renderNotFound } from "./components/links.js";
import { initializePlayerSearch } from "./components/player-search.js";
import { findSeason, METADATA, registerDataBundle } from "./data.js";
import { createElement, flattenContent, requireElement } from "./dom.js";
import { formatCount } from "./formats.js";
import { renderActionsPage } from "./pages/actions.js";
import { renderComparePage } from "./pages/compare.js";
import { renderEvaluationPage } from "./pages/evaluation.js";
import { renderGamePage } from "./pages/game.js";
import { renderGamesPage } from "./pages/games.js";
import { renderLeadersPage } from "./pages/leaders.js";
import { renderLeaguePage } from "./pages/league.js";
import { renderPlayerPage } from "./pages/player.js";
import { renderSalariesPage } from "./pages/salaries.js";
import { renderTeamPage } from "./pages/team.js";
import { renderTeamsPage } from "./pages/teams.js";
import { formatRoute, getCurrentRoute, QUERY_CHANGE_EVENT } from "./routes.js";
import { readViewState, writeViewState } from "./view-state.js";

/**
 * Pages by route name. A page has its own navigation `label`, or highlights that of its `parent`.
 * @type {Map<string, {render: PageRenderer, label?: string, parent?: string}>}
 */
const PAGES = new Map([
  ["leaders", { render: renderLeadersPage, label: "Leaders" }],
  ["player", { render: renderPlayerPage, parent: "leaders" }],
  ["compare", { render: renderComparePage, label: "Compare" }],
  ["teams", { render: renderTeamsPage, label: "Teams" }],
  ["team", { render: renderTeamPage, parent: "teams" }],
  ["games", { render: renderGamesPage, label: "Games" }],
  ["game", { render: renderGamePage, parent: "games" }],
  ["actions", { render: renderActionsPage, label: "Actions" }],
  ["pay", { render: renderSalariesPage, label: "Pay" }],
  ["league", { render: renderLeaguePage, label: "League" }],
  ["trust", { render: renderEvaluationPage, label: "Can I trust it?" }],
]);

const mainElement = requireElement("main");
let latestRenderId = 0;

/** @type {(page: string, query: Query) => Promise<Content>} */
async function renderPageContent(page, query) {
  const season = findSeason(query.season || METADATA.defaultSeasonKey);
  if (!season) return renderMissingSeason(page, query);
  try {
    return (await PAGES.get(page)?.render(query, season)) ?? renderNotFound("page");
  } catch (error) {
    console.error(error);
    return renderPageHeader("This page cannot be shown", /** @type {Error} */ (error).message);
  }
}

/** @type {(page: string, query: Query) => Content} */
function renderMissingSeason(page, query) {
  const links = METADATA.seasons.map(({ key, label }, index) => [
    index > 0 && ", ",
    renderLink(page, { ...query, season: key }, label),
  ]);
  return renderPageHeader("No such season", [
    `This report lacks “${query.season}”. It has `,
    links,
    ".",
  ]);
}

/** @type {(page: string, query: Query) => Content} */
function renderNavigation(page, { season }) {
  const activePage = PAGES.get(page)?.parent ?? page;
  return [...PAGES].map(([name, { label }]) => {
    const href = formatRoute(name, { season: findSeason(season)?.key });
    return (
      label && createElement("a", { href, "aria-current": name === activePage && "page" }, label)
    );
  });
}

/** Resolves to false, leaving the DOM unchanged, if a later call has superseded this one. */
async function renderCurrentRoute() {
  const renderId = ++latestRenderId;
  const { page, query } = getCurrentRoute();
  const content = await renderPageContent(page, query);
  if (renderId !== latestRenderId) return false;
  mainElement.replaceChildren(...flattenContent(content));
  disposeDetachedCharts();
  const heading = mainElement.querySelector("h1")?.textContent;
  document.title = `${heading} · puckvalue${METADATA.isSimulated ? " (simulated)" : ""}`;
  requireElement("navigation").replaceChildren(...flattenContent(renderNavigation(page, query)));
  return true;
}

/** Render the same page again, preserving the scroll position and focus. */
async function handleQueryChange() {
  const focusedId = document.activeElement?.id ?? "";
  mainElement.style.minHeight = `${mainElement.offsetHeight}px`;
  if (await renderCurrentRoute())
    document.getElementById(focusedId)?.focus({ preventScroll: true });
}

/** Render a history entry, at the scroll position with which it was left. */
async function restoreHistoryEntry() {
  const scrollPosition = readViewState("scrollPosition", 0);
  if (!(await renderCurrentRoute())) return;
  mainElement.style.minHeight = "";
  const isInitialPage = latestRenderId === 1;
  if (!isInitialPage) mainElement.focus({ preventScroll: true });
  scrollTo(0, scrollPosition);
  if (!scrollPosition) return;
  const renderId = latestRenderId;
  await waitForCharts();
  if (renderId === latestRenderId) scrollTo(0, scrollPosition);
}

function saveScrollPosition() {
  writeViewState("scrollPosition", scrollY);
}

function hasLineups() {
  return (
    findSeason(getCurrentRoute().query.season || METADATA.defaultSeasonKey)?.hasLineups ?? true
  );
}

globalThis.registerDataBundle = registerDataBundle;
history.scrollRestoration = "manual";
// A click can navigate before the scroll has ended, and older browsers have no scrollend event.
for (const type of ["scrollend", "click"])
  addEventListener(type, saveScrollPosition, { capture: true });
addEventListener("hashchange", restoreHistoryEntry);
addEventListener(QUERY_CHANGE_EVENT, handleQueryChange);
requireElement("skip-link").onclick = (event) => {
  // Following the link would replace the route in the URL fragment.
  event.preventDefault();
  mainElement.focus();
};
requireElement("footer").append(
  `Made with puckvalue from ${formatCount(METADATA.gameCount, METADATA.isSimulated ? "simulated game" : "game")}, `,
  `by the ${METADATA.method} model with the reward “${METADATA.reward.replaceAll("_", " ")}”. `,
  "The method follows Schulte, Zhao and Routley (2015) and Sans Fuentes (2019).",
);
initializePlayerSearch();
initializeGlossary(mainElement, requireElement("glossary"), hasLineups);
restoreHistoryEntry();
