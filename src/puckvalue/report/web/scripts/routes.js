// Hash routes: the URL fragment holds the page and its query, as in #/leaders?season=2019&sort=net.

/** Dispatched on `window` to render the current page again after its query has changed. */
export const QUERY_CHANGE_EVENT = "querychange";

/**
 * Build a URL fragment, omitting null and empty parameters.
 * @param {string} page
 * @param {QueryValues} query
 */
export function formatRoute(page, query = {}) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query))
    if (value != null && value !== "") parameters.set(name, String(value));
  return `#/${page}${parameters.size ? "?" : ""}${parameters}`;
}

/** @type {(hash: string) => {page: string, query: Query}} */
export function parseRoute(hash) {
  const [page, search] = hash.slice(2).split("?");
  return { page: page || "leaders", query: Object.fromEntries(new URLSearchParams(search)) };
}

export function getCurrentRoute() {
  return parseRoute(location.hash);
}

/**
 * Merge `changes` into the URL's query without rendering or adding a history entry.
 * @param {QueryValues} changes
 */
export function updateQueryParameters(changes) {
  const { page, query } = getCurrentRoute();
  history.replaceState(history.state, "", formatRoute(page, { ...query, ...changes }));
}

/**
 * Create a function that returns the route of a chart row's player or game.
 * @type {(page: "player" | "game", season: Season) => (row: Row) => string | null}
 */
export function createRouteGetter(page, season) {
  return ({ [`${page}_id`]: id }) =>
    id == null ? null : formatRoute(page, { id, season: season.key });
}
