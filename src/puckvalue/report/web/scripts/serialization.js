// Decoding of data bundles, and encoding of CSV exports.

/**
 * Decode a data bundle: base64 of zlib-compressed JSON that holds columnar tables.
 * @param {string} base64
 */
export async function decodeBundle(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return decodeTables(await new Response(stream).json());
}

/** @type {(tables: Record<string, EncodedTable>) => Tables} */
export function decodeTables(tables) {
  return Object.fromEntries(
    Object.entries(tables).map(([name, table]) => [name, decodeRows(table)]),
  );
}

/** @param {EncodedTable} table */
function decodeRows({ categories, columns }) {
  const keys = Object.keys(columns);
  return (columns[keys[0]] ?? []).map((_, rowIndex) => {
    /** @type {Row} */
    const row = {};
    for (const key of keys) {
      const value = columns[key][rowIndex];
      row[key] = key in categories && typeof value === "number" ? categories[key][value] : value;
    }
    return row;
  });
}

/**
 * Encode the columns `keys` as CSV. The byte order mark makes Excel decode it as UTF-8.
 * @type {(rows: Row[], keys: string[]) => string}
 */
export function encodeCsv(rows, keys) {
  const records = [keys, ...rows.map((row) => keys.map((key) => encodeCsvField(row[key])))];
  return `\ufeff${records.map((fields) => `${fields.join(",")}\r\n`).join("")}`;
}

/**
 * Quote a string, with a leading apostrophe if a spreadsheet would evaluate it as a formula.
 * @param {unknown} value
 * @returns {unknown}
 */
function encodeCsvField(value) {
  if (Array.isArray(value)) return encodeCsvField(value.join("/"));
  if (typeof value !== "string") return value ?? "";
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}
