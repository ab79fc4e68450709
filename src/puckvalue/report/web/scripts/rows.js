// Queries on arrays of rows.

/**
 * Select the rows that equal `criteria` in each of its keys.
 * @type {(rows: Row[], criteria: Row) => Row[]}
 */
export function filterRows(rows, criteria) {
  const entries = Object.entries(criteria);
  return rows.filter((row) => entries.every(([key, value]) => row[key] === value));
}

/** @type {(rows: Row[], key: string) => Map<unknown, Row>} */
export function indexRows(rows, key) {
  return new Map(rows.map((row) => [row[key], row]));
}

/**
 * List a column's distinct values in order of first appearance.
 * @param {Row[]} rows
 * @param {string} key
 */
export function getDistinctValues(rows, key) {
  return [...new Set(rows.map((row) => row[key]))];
}

/** @type {(rows: Row[], key: string) => boolean} */
export function hasValues(rows, key) {
  return rows.some((row) => row[key] != null);
}

/** @type {(rows: Row[], key: string) => number} */
export function sumColumn(rows, key) {
  return rows.reduce((total, row) => total + (row[key] ?? 0), 0);
}

/**
 * Return a stably sorted copy, with nulls last in both directions.
 * @param {Row[]} rows
 * @param {string} sort A column key: descending, or ascending if prefixed with "-".
 */
export function sortRows(rows, sort) {
  const key = sort.replace(/^-/, "");
  const direction = sort.startsWith("-") ? 1 : -1;
  return rows.toSorted(({ [key]: left }, { [key]: right }) => {
    if (left == null || right == null) return Number(left == null) - Number(right == null);
    return direction * (typeof left === "number" ? left - right : `${left}`.localeCompare(right));
  });
}

/**
 * Return sorted rows with a `rank` among those that satisfy `isRanked`. Ties share a rank.
 * @type {(sortedRows: Row[], sort: string, isRanked: (row: Row) => boolean) => Row[]}
 */
export function rankRows(sortedRows, sort, isRanked) {
  const key = sort.replace(/^-/, "");
  let count = 0;
  /** @type {Row | undefined} */
  let previous;
  return sortedRows.map((row) => {
    if (!isRanked(row) || (key && row[key] == null)) return { ...row, rank: null };
    count += 1;
    previous = {
      ...row,
      rank: key && previous && previous[key] === row[key] ? previous.rank : count,
    };
    return previous;
  });
}
