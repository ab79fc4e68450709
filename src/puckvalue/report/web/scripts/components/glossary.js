// The glossary below each page, which defines exactly the terms that the page displays.

import { METADATA } from "../data.js";
import { createElement } from "../dom.js";

/** @param {HTMLElement} root */
function collectText(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = new Set();
  while (walker.nextNode()) texts.add(walker.currentNode.nodeValue);
  return [...texts].join("\n");
}

/**
 * Select the entries whose pattern occurs in `text`, or in the definition of one that does.
 * @type {(entries: GlossaryEntry[], text: string) => GlossaryEntry[]}
 */
function selectEntries(entries, text) {
  const patterns = entries.map(({ pattern }) => new RegExp(`(?<!\\w)(${pattern})(?!\\w)`));
  /** @param {string} searchText */
  const findEntries = (searchText) =>
    entries.filter((_, index) => patterns[index].test(searchText));
  return findEntries([text, ...findEntries(text).map(({ definition }) => definition)].join("\n"));
}

/**
 * Keep `container` in step with `page`, whose charts and filters change its text after rendering.
 * @type {(page: HTMLElement, container: HTMLElement, hasLineups: () => boolean) => void}
 */
export function initializeGlossary(page, container, hasLineups) {
  const updateGlossary = () => {
    const glossary = hasLineups() ? METADATA.glossary : METADATA.glossaryWithoutLineups;
    const items = selectEntries(glossary, collectText(page)).map(({ term, definition }) =>
      createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, definition)),
    );
    container.ariaBusy = null;
    container.hidden = !items.length;
    container.replaceChildren(
      createElement("h2", {}, "Terms on this page"),
      createElement("dl.glossary", {}, items),
    );
  };
  // The update waits until the page has been painted.
  const scheduleUpdate = () => {
    if (container.ariaBusy) return;
    container.ariaBusy = "true";
    requestAnimationFrame(() => setTimeout(updateGlossary));
  };
  new MutationObserver(scheduleUpdate).observe(page, { childList: true, subtree: true });
}
