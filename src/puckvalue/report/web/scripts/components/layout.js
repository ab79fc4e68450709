// Headers, sections, panels, notices and tiles.

import { createElement } from "../dom.js";
import { readViewState, writeViewState } from "../view-state.js";

/** Notices for content whose input the run lacks. */
export const MISSING_DATA_MESSAGES = {
  lineups:
    "This needs the players on the ice, from play-by-play that lists them or has shift charts.",
  players: "This needs play-by-play that says which player made each play.",
  actions: "The play-by-play has no action here.",
  detail:
    "Plays and game-by-game charts were written for the latest seasons only. For this one, run `puckvalue report --all-seasons`.",
  salaries: "This needs salaries: give a file of cap hits to `puckvalue run --salaries FILE`.",
  previousSeason:
    "This needs the season before as well: give both seasons' games to `puckvalue run`.",
  evaluation: "These scores have not been computed. Run `puckvalue evaluate`.",
  backtest: "The forecasters have not been compared. Run `puckvalue backtest`.",
};

/** @type {(title: string, subtitle: Content, ...controls: Content[]) => HTMLElement} */
export function renderPageHeader(title, subtitle, ...controls) {
  return createElement(
    "div.page-header",
    {},
    createElement(
      "div",
      {},
      createElement("h1", {}, title),
      createElement("p.subtitle", {}, subtitle),
    ),
    createElement("div.controls", {}, controls),
  );
}

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export function renderSection(title, ...content) {
  return createElement("section", {}, createElement("h2", {}, title), content);
}

/** @type {(title: Content, ...content: Content[]) => HTMLElement} */
export function renderPanel(title, ...content) {
  return createElement("div.panel", {}, title && createElement("h3", {}, title), content);
}

/** @type {(title: string, content: Content) => HTMLElement} */
export function renderCollapsedPanel(title, content) {
  const key = `${title}/isOpen`;
  const onclick = () => writeViewState(key, !panel.hasAttribute("open"));
  const summary = createElement("summary", { onclick }, title);
  const panel = createElement(
    "details.panel",
    { open: readViewState(key, false) },
    summary,
    content,
  );
  return panel;
}

/** @param {Content[]} panels */
export function renderGrid(...panels) {
  return createElement("div.grid", {}, panels);
}

/** @param {Content[]} text */
export function renderCaption(...text) {
  return createElement("p.caption", {}, text);
}

/** @param {string} message Spans between backticks are rendered as code. */
export function renderNotice(message) {
  const spans = message
    .split("`")
    .map((span, index) => (index % 2 ? createElement("code", {}, span) : span));
  return createElement("p.notice", {}, spans);
}

/** @param {(Tile | false | null)[]} tiles */
export function renderTiles(...tiles) {
  /** @param {Tile} tile */
  const renderTile = ([label, value, caption]) =>
    createElement(
      "div",
      {},
      createElement("dt", {}, label),
      createElement("dd", {}, value, createElement("small", {}, caption)),
    );
  return createElement(
    "dl.tiles",
    {},
    tiles.map((tile) => tile && renderTile(tile)),
  );
}
