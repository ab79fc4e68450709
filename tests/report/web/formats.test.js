import assert from "node:assert/strict";
import { test } from "node:test";
import * as formats from "../../../src/puckvalue/report/web/scripts/formats.js";

test("signed formatter uses a minus sign, and no sign for a value that rounds to zero", () => {
  const actual = [1.234, -1.236, -0.001].map(formats.createSignedFormatter(2));
  assert.deepEqual(actual, ["+1.23", "−1.24", "0.00"]);
});

test("formatters render null as missing, not as zero", () => {
  const { formatInteger, formatDollars, formatMinutes, formatClock, formatLabel } = formats;
  for (const format of [formatInteger, formatDollars, formatMinutes, formatClock, formatLabel])
    assert.equal(format(null), "–");
});

test("dollars are formatted in millions", () => {
  assert.equal(formats.formatDollars(925_400), "$0.93M");
  assert.equal(formats.formatSignedDollars(-2_500_000), "−$2.50M");
});

test("formatCount pluralizes every count except 1", () => {
  const actual = [0, 1, 1271].map((count) => formats.formatCount(count, "game"));
  assert.deepEqual(actual, ["0 games", "1 game", "1,271 games"]);
});

test("formatGameTime numbers overtime periods from the second", () => {
  const actual = [3, 4, 5].map((period) => formats.formatGameTime({ period, period_seconds: 65 }));
  assert.deepEqual(actual, ["3rd 1:05", "OT 1:05", "2OT 1:05"]);
});

test("createSignedFormatter rounds a decimal tie as the charts do", () => {
  assert.equal(formats.createSignedFormatter(3)(0.4075), "+0.407");
});
