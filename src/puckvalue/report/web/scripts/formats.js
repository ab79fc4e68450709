// Formatting of numbers, times, dates and labels.

export const MISSING_VALUE = "–";

/** @type {Intl.DateTimeFormat | undefined} */
let dateFormat;

/**
 * @param {number} digits The number of decimal places.
 * @param {Intl.NumberFormatOptions} options
 * @returns {NumberFormatter}
 */
export function createDecimalFormatter(digits, options = {}) {
  /** @type {Intl.NumberFormat | undefined} */
  let numberFormat;
  // Construction is slow, and a page uses few of them.
  const getNumberFormat = () =>
    (numberFormat ??= new Intl.NumberFormat("en-US", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "negative",
      ...options,
    }));
  // Intl rounds the shortest decimal form, and the charts round the binary value, as toFixed does.
  const precision = digits + (options.style === "percent" ? 2 : 0);
  return (value) =>
    value == null
      ? MISSING_VALUE
      : getNumberFormat()
          .format(Number(value.toFixed(precision)))
          .replace("-", "−");
}

/** @param {number} digits */
export function createSignedFormatter(digits) {
  return createDecimalFormatter(digits, { signDisplay: "exceptZero" });
}

/** @type {(digits: number, signDisplay?: "auto" | "exceptZero") => NumberFormatter} */
export function createPercentFormatter(digits, signDisplay = "auto") {
  return createDecimalFormatter(digits, { style: "percent", signDisplay });
}

/** @type {(signDisplay: "auto" | "exceptZero") => NumberFormatter} */
function createDollarFormatter(signDisplay) {
  const format = createDecimalFormatter(2, { style: "currency", currency: "USD", signDisplay });
  return (dollars) => (dollars == null ? MISSING_VALUE : `${format(dollars / 1e6)}M`);
}

export const formatInteger = createDecimalFormatter(0);
export const formatSignedInteger = createSignedFormatter(0);
export const formatRating = createSignedFormatter(2);
export const formatSignedTotal = createSignedFormatter(1);
export const formatPercent = createPercentFormatter(0);
export const formatDollars = createDollarFormatter("auto");
export const formatSignedDollars = createDollarFormatter("exceptZero");

/**
 * Format a probability, without rounding an open outcome to a certainty.
 * @type {NumberFormatter}
 */
export function formatOdds(probability) {
  if (probability != null && probability > 0 && probability < 0.005) return "<1%";
  if (probability != null && probability < 1 && probability >= 0.995) return ">99%";
  return formatPercent(probability);
}

/** @param {number} startYear */
export function formatSeason(startYear) {
  return `${startYear}-${String(startYear + 1).slice(2)}`;
}

/** @type {(count: number, singularNoun: string) => string} */
export function formatCount(count, singularNoun) {
  return `${formatInteger(count)} ${singularNoun}${count === 1 ? "" : "s"}`;
}

/** @type {NumberFormatter} */
export function formatMinutes(seconds) {
  return formatInteger(seconds == null ? null : seconds / 60);
}

/** @type {NumberFormatter} */
export function formatClock(seconds) {
  if (seconds == null) return MISSING_VALUE;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} period */
export function formatPeriod(period) {
  return ["1st", "2nd", "3rd", "OT"][period - 1] ?? `${period - 3}OT`;
}

/** @param {Row} play */
export function formatGameTime({ period, period_seconds }) {
  return `${formatPeriod(period)} ${formatClock(period_seconds)}`;
}

/** @param {string | null} isoDate */
export function formatDate(isoDate) {
  dateFormat ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
  return isoDate == null ? "Date unknown" : dateFormat.format(new Date(isoDate));
}

/**
 * Convert a snake_case identifier to sentence case.
 * @param {string | null} identifier
 */
export function formatLabel(identifier) {
  if (identifier == null) return MISSING_VALUE;
  return identifier[0].toUpperCase() + identifier.slice(1).replaceAll("_", " ");
}

/**
 * Join the non-empty `parts` into a name that every file system accepts.
 * @type {(parts: unknown[], extension: string) => string}
 */
export function formatFileName(parts, extension) {
  const tokens =
    parts
      .filter(Boolean)
      .join(" ")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${tokens.join("-").slice(0, 120)}.${extension}`;
}
