// Sortable tables with incremental display of rows.

import { METADATA } from "../data.js";
import { createElement, downloadFile } from "../dom.js";
import { formatFileName, formatInteger } from "../formats.js";
import { updateQueryParameters } from "../routes.js";
import { hasValues, rankRows, sortRows } from "../rows.js";
import { encodeCsv } from "../serialization.js";
import { readViewState, writeViewState } from "../view-state.js";
import { createColumnPager } from "./column-pager.js";
import { renderCaption, renderNotice, renderPanel } from "./layout.js";

const DEFAULT_ROW_LIMIT = 50;
const ROW_LIMIT_GROWTH_FACTOR = 4;

/**
 * Render a table, omitting columns that are null in every row. Its sort, row limit and column page
 * are kept in the view state under `label`, which must be unique on the page.
 * @type {(label: string, rows: Row[], columns: Column[], options?: TableOptions) => HTMLElement}
 */
export function renderTable(label, rows, columns, options = {}) {
  const { query, isRanked, isSortable = true, isVisible = () => true } = options;
  const visibleRows = rows.filter(isVisible);
  const visibleColumns = columns.filter(
    ({ key }) => !visibleRows.length || hasValues(visibleRows, key),
  );
  /** @param {string | undefined} sort */
  const findSortIndex = (sort) =>
    visibleColumns.findIndex(({ key }) => key === sort?.replace(/^-/, ""));
  const requestedSort = query ? query.sort : readViewState(`${label}/sort`, "");
  // A filter can remove the sorted column.
  let sort = [requestedSort, options.sort].find((candidate) => findSortIndex(candidate) >= 0) ?? "";
  let rowLimit = readViewState(`${label}/rowLimit`, options.rowLimit ?? DEFAULT_ROW_LIMIT);
  const table = /** @type {HTMLTableElement} */ (createElement("table"));
  const showMoreButton = createElement("button.show-more", { onclick: showMoreRows });
  const pager = createColumnPager(
    table,
    readViewState(`${label}/column`, sort === requestedSort ? findSortIndex(sort) : 1),
    (columnIndex) => writeViewState(`${label}/column`, columnIndex),
  );

  function getOrderedRows() {
    const sortedRows = sort ? sortRows(rows, sort) : rows;
    const rankedRows = isRanked ? rankRows(sortedRows, sort, isRanked) : sortedRows;
    return rankedRows.filter((_, index) => isVisible(sortedRows[index]));
  }

  /**
   * The first click sorts text ascending and numbers descending; the next reverses the order.
   * @param {number} columnIndex
   */
  function toggleSort(columnIndex) {
    const { key, textClass } = visibleColumns[columnIndex];
    const [initialSort, reversedSort] = textClass ? [`-${key}`, key] : [key, `-${key}`];
    sort = sort === initialSort ? reversedSort : initialSort;
    if (query) updateQueryParameters({ sort });
    else writeViewState(`${label}/sort`, sort);
    updateTable();
    table.querySelectorAll("button")[columnIndex].focus();
  }

  function showMoreRows() {
    const firstNewIndex = rowLimit;
    rowLimit *= ROW_LIMIT_GROWTH_FACTOR;
    writeViewState(`${label}/rowLimit`, rowLimit);
    updateTable();
    table.tBodies[0].rows[firstNewIndex].querySelector("a")?.focus({ preventScroll: true });
  }

  function updateTable() {
    const headerCells = visibleColumns.map((column, index) =>
      renderHeaderCell(column, sort, isSortable ? () => toggleSort(index) : null),
    );
    const bodyRows = getOrderedRows()
      .slice(0, rowLimit)
      .map((row) => renderRow(row, visibleColumns, { ...options, sort }));
    table.replaceChildren(
      createElement("thead", {}, createElement("tr", {}, headerCells)),
      createElement("tbody", {}, bodyRows),
    );
    const remainingCount = visibleRows.length - rowLimit;
    showMoreButton.hidden = remainingCount <= 0;
    showMoreButton.textContent =
      remainingCount > 0 ? `Show more (${formatInteger(remainingCount)} left)` : "";
    pager.updateLayout();
  }

  updateTable();
  return createElement(
    "div.table",
    { role: "region", "aria-label": label },
    pager.widthProbe,
    createElement(
      "div.table-toolbar",
      {},
      options.summary && createElement("p.row-count", { role: "status" }, options.summary),
      options.csv && renderCsvButton(label, options.csv, getOrderedRows),
      pager.controls,
    ),
    table,
    !visibleRows.length && renderNotice("Nothing matches."),
    showMoreButton,
  );
}

/**
 * Render a button that downloads the rows in display order, with every column that has a value.
 * @type {(label: string, csv: CsvOptions, getRows: () => Row[]) => HTMLElement}
 */
function renderCsvButton(label, { season, filters }, getRows) {
  const onclick = () => {
    const flags = METADATA.isSimulated ? { is_simulated: true } : {};
    const rows = getRows().map((row) => ({ rank: null, season: season.label, ...row, ...flags }));
    const keys = Object.keys(rows[0] ?? {}).filter((key) => hasValues(rows, key));
    const url = URL.createObjectURL(new Blob([encodeCsv(rows, keys)], { type: "text/csv" }));
    downloadFile(formatFileName([label, season.label, ...filters], "csv"), url);
  };
  return createElement("button", { id: "csv", onclick }, "Download CSV");
}

/** @type {(title: string, rows: Row[], columns: Column[], options?: TableOptions & {caption?: string}) => HTMLElement} */
export function renderTablePanel(title, rows, columns, { caption, ...options } = {}) {
  return renderPanel(
    title,
    renderTable(title, rows, columns, options),
    caption && renderCaption(caption),
  );
}

/** @type {(column: Column, sort: string, onclick: (() => void) | null) => HTMLElement} */
function renderHeaderCell({ key, label, unit, textClass }, sort, onclick) {
  const direction = (sort === key && "descending") || (sort === `-${key}` && "ascending");
  return createElement(
    "th",
    { scope: "col", class: textClass, "aria-sort": direction },
    createElement(
      onclick ? "button" : "div",
      { onclick },
      createElement("span", {}, label),
      unit && createElement("small", {}, unit),
    ),
  );
}

/** @type {(row: Row, columns: Column[], options: TableOptions) => HTMLElement} */
function renderRow(row, columns, { sort, isRanked, isHighlighted }) {
  const cells = columns.map(({ key, textClass, renderCell }, columnIndex) => {
    const classNames = [textClass, (sort === key || sort === `-${key}`) && "sorted"];
    return createElement(
      "td",
      { class: classNames.filter(Boolean).join(" ") },
      isRanked && columnIndex === 0 && createElement("span.rank", {}, row.rank),
      renderCell(row),
    );
  });
  return createElement("tr", { class: isHighlighted?.(row) && "highlighted" }, cells);
}
