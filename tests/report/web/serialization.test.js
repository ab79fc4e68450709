import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import {
  decodeBundle,
  encodeCsv,
} from "../../../src/puckvalue/report/web/scripts/serialization.js";

test("decodeBundle expands dictionary-encoded columns and preserves nulls", async () => {
  const tables = {
    players: {
      categories: { name: ["Åke", "Bo"] },
      columns: { name: [1, null, 0], goals: [0, 1, null] },
    },
    empty: { categories: {}, columns: {} },
  };
  assert.deepEqual(await decodeBundle(deflateSync(JSON.stringify(tables)).toString("base64")), {
    players: [
      { name: "Bo", goals: 0 },
      { name: null, goals: 1 },
      { name: "Åke", goals: null },
    ],
    empty: [],
  });
});

test("encodeCsv quotes strings, leaves numbers bare and writes null as an empty field", () => {
  const csv = encodeCsv(
    [{ name: 'A "B", C', net: -1.5, age: null, team: "X" }],
    ["name", "net", "age"],
  );
  assert.equal(csv, '\ufeffname,net,age\r\n"A ""B"", C",-1.5,\r\n');
});

test("encodeCsv escapes every formula prefix", () => {
  for (const name of ["=1", "+1", "-1", "@A1", "  =1", "\tA", "\rA"])
    assert.equal(encodeCsv([{ name }], ["name"]), `\ufeffname\r\n"'${name}"\r\n`);
});
