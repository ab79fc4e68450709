import assert from "node:assert/strict";
import { test } from "node:test";
import {
  filterRows,
  hasValues,
  rankRows,
  sortRows,
} from "../../../src/puckvalue/report/web/scripts/rows.js";

const ROWS = [
  { name: "Zed", goals: 2 },
  { name: "Émile", goals: null },
  { name: "Abe", goals: 10 },
  { name: "Fay", goals: 0 },
];

test("sortRows orders nulls last in both directions without mutating its input", () => {
  assert.deepEqual(
    sortRows(ROWS, "goals").map((row) => row.goals),
    [10, 2, 0, null],
  );
  assert.deepEqual(
    sortRows(ROWS, "-goals").map((row) => row.goals),
    [0, 2, 10, null],
  );
  assert.equal(ROWS[0].name, "Zed");
});

test("sortRows collates accented letters with their base letters", () => {
  assert.deepEqual(
    sortRows(ROWS, "-name").map((row) => row.name),
    ["Abe", "Émile", "Fay", "Zed"],
  );
});

test("filterRows requires strict equality in every key", () => {
  assert.deepEqual(filterRows(ROWS, { goals: 0 }), [ROWS[3]]);
  assert.deepEqual(filterRows(ROWS, { goals: 0, name: "Zed" }), []);
});

test("hasValues counts zero but not null", () => {
  assert.equal(hasValues([ROWS[3]], "goals"), true);
  assert.equal(hasValues([ROWS[1]], "goals"), false);
});

test("rankRows shares a rank between ties and skips unranked rows", () => {
  const rows = [
    { goals: 9 },
    { goals: 7, isCallUp: true },
    { goals: 5 },
    { goals: 5 },
    { goals: 1 },
  ];
  const ranks = rankRows(rows, "goals", (row) => !row.isCallUp).map(({ rank }) => rank);
  assert.deepEqual(ranks, [1, null, 2, 2, 4]);
});
