// Splits a table that is wider than its container into pages of whole columns, so that no value is
// cut or out of view without a cue. The first column is on every page.

import { createElement } from "../dom.js";

/**
 * Group the column indices from 1 upward into pages that fit beside column 0.
 * @type {(widths: number[], availableWidth: number) => number[][]}
 */
function paginateColumns(widths, availableWidth) {
  /** @type {number[][]} */
  const pages = [[]];
  let usedWidth = widths[0];
  for (let index = 1; index < widths.length; index++) {
    if (usedWidth + widths[index] > availableWidth && pages[pages.length - 1].length) {
      pages.push([]);
      usedWidth = widths[0];
    }
    pages[pages.length - 1].push(index);
    usedWidth += widths[index];
  }
  return pages;
}

/**
 * @param {HTMLTableElement} table
 * @param {number} anchorIndex A column of the page to display.
 * @param {(anchorIndex: number) => void} onPageChange
 * @returns The elements to insert, and a function to call after replacing the table's rows.
 */
export function createColumnPager(table, anchorIndex, onPageChange) {
  /** @type {number[][]} */
  let pages = [];
  const findPageIndex = () =>
    Math.max(
      0,
      pages.findIndex((page) => page.includes(anchorIndex)),
    );
  /** @type {(offset: number, label: string, text: string) => HTMLElement} */
  const renderButton = (offset, label, text) => {
    const onclick = () => {
      anchorIndex = pages[(findPageIndex() + offset + pages.length) % pages.length][0];
      onPageChange(anchorIndex);
      updateLayout();
    };
    return createElement("button", { onclick, "aria-label": label }, text);
  };
  const status = createElement("span");
  const controls = createElement(
    "div.column-pager",
    { hidden: true },
    status,
    renderButton(-1, "Previous columns", "‹"),
    renderButton(1, "More columns", "More columns ›"),
  );
  // Observing the table itself would loop, because paging changes its height.
  const widthProbe = createElement("div");

  /** @param {(columnIndex: number) => boolean} isVisible */
  function showColumns(isVisible) {
    for (const row of table.rows)
      for (const cell of row.cells) cell.hidden = !isVisible(cell.cellIndex);
  }

  function updateLayout() {
    if (!widthProbe.clientWidth) return;
    showColumns(() => true);
    table.style.width = "min-content";
    const widths = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
    table.style.width = "";
    pages = paginateColumns(widths, widthProbe.clientWidth);
    const pageIndex = findPageIndex();
    showColumns((index) => index === 0 || pages[pageIndex].includes(index));
    controls.hidden = pages.length === 1;
    status.textContent = `${pageIndex + 1} of ${pages.length}`;
  }

  // The first layout then doubles as the measurement.
  table.style.width = "min-content";
  new ResizeObserver(updateLayout).observe(widthProbe);
  return { controls, widthProbe, updateLayout };
}
