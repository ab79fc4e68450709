import assert from "node:assert/strict";
import { test } from "node:test";
import { sumGameRange } from "../../../src/puckvalue/report/web/scripts/game-range.js";

const PLAYERS = [
  { player_id: 1, name: "Skater", rating: 0.5 },
  { player_id: 2, name: "Goalie" },
];
const GAMES = [
  { player_id: 1, date: "2031-01-01", team: "AAA", cf: 1, ca: 1 },
  { player_id: 1, date: "2031-01-02", team: "AAA", cf: 3, ca: 1 },
  { player_id: 1, date: "2031-01-03", team: "BBB", cf: 0, ca: 0 },
  { player_id: 2, date: "2031-01-01", team: "AAA", cf: null, ca: null },
];
/** @type {Ratios} */
const RATIOS = { share: [100, "cf", ["cf", "ca"]] };

test("sumGameRange takes the last games among those with the team", () => {
  const [skater] = sumGameRange(PLAYERS, GAMES, { last: "1", team: "AAA" }, RATIOS);
  assert.deepEqual([skater.share, skater.teams, skater.rating], [75, ["AAA"], undefined]);
});

test("sumGameRange keeps unknown counts and empty denominators null", () => {
  const [skater, goalie] = sumGameRange(PLAYERS, GAMES, { last: "1" }, RATIOS);
  assert.deepEqual([skater.cf, skater.share, goalie.cf, goalie.share], [0, null, null, null]);
});

test("sumGameRange omits players without a game between the dates", () => {
  const rows = sumGameRange(PLAYERS, GAMES, { from: "2031-01-02", to: "2031-01-02" }, RATIOS);
  assert.deepEqual(
    rows.map(({ player_id, cf }) => [player_id, cf]),
    [[1, 3]],
  );
});
