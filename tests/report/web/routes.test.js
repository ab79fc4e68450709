import assert from "node:assert/strict";
import { test } from "node:test";
import { formatRoute, parseRoute } from "../../../src/puckvalue/report/web/scripts/routes.js";

test("formatRoute omits null and empty parameters but keeps zero", () => {
  assert.equal(formatRoute("teams", { season: undefined, team: "" }), "#/teams");
  assert.equal(formatRoute("leaders", { minutes: 0, sort: null }), "#/leaders?minutes=0");
});

test("parseRoute inverts formatRoute for reserved characters", () => {
  const query = { name: "O'Neil & é?#=", sort: "-net" };
  assert.deepEqual(parseRoute(formatRoute("leaders", query)), { page: "leaders", query });
});

test("parseRoute defaults to the leaders page", () => {
  assert.deepEqual(parseRoute(""), { page: "leaders", query: {} });
});
