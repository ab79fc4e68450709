import assert from "node:assert/strict";
import { test } from "node:test";
import {
  filterByName,
  filterLeaders,
} from "../../../src/puckvalue/report/web/scripts/player-filters.js";

const REGULAR = {
  player_id: 1,
  name: "J.T. O’Bré",
  position: "F",
  detailed_position: "LW",
  handedness: "L",
  teams: ["AAA", "B/B"],
  minutes: 400.7,
  is_regular: true,
};
const CALL_UP = { name: "Orv Tarn", position: "D", teams: ["AAA"], minutes: 20, is_regular: false };
const GOALIE = { name: "Ulf Tarn", position: "G", teams: ["B/B"], minutes: 900, is_regular: true };
const PLAYERS = [REGULAR, CALL_UP, GOALIE];
const LEADERS = { players: PLAYERS, team_splits: [{ player_id: 1, team: "B/B", minutes: 30 }] };

/** @type {(names: string[], searchText: string) => string[]} */
function searchNames(names, searchText) {
  return filterByName(
    names.map((name) => ({ name })),
    searchText,
  ).map(({ name }) => name);
}

test("filterByName ignores case, diacritics, punctuation and token order", () => {
  assert.deepEqual(filterByName(PLAYERS, "OBRE, jt"), [REGULAR]);
  assert.deepEqual(filterByName(PLAYERS, "obre ulf"), []);
});

test("filterByName ranks a surname above a prefix and a substring", () => {
  assert.deepEqual(searchNames(["Jo Kotarnen", "Al Tarnov", "Ulf Tarn"], "tarn"), [
    "Ulf Tarn",
    "Al Tarnov",
    "Jo Kotarnen",
  ]);
});

test("filterByName accepts another form of the first name only without a strict match", () => {
  assert.deepEqual(searchNames(["Alex Tarn", "Ulf Tarn"], "Alexander Tarn"), ["Alex Tarn"]);
  assert.deepEqual(searchNames(["Alex Tarn", "Anna Tarn"], "Anna Tarn"), ["Anna Tarn"]);
});

test("filterLeaders defaults to skaters with a regular's minutes", () => {
  const { visible, minMinutes } = filterLeaders(LEADERS, {});
  assert.deepEqual([[...visible], minMinutes], [[REGULAR], 400]);
});

test("filterLeaders with a name shows goalies and call-ups without ranking them", () => {
  const { visible, ranked } = filterLeaders(LEADERS, { name: "tarn" });
  assert.deepEqual([[...visible], [...ranked]], [[CALL_UP, GOALIE], [REGULAR]]);
});

test("filterLeaders with a team uses a traded player's totals with that team", () => {
  const { visible } = filterLeaders(LEADERS, { team: "B/B", position: "all" });
  assert.deepEqual(
    [...visible].map(({ minutes }) => minutes),
    [30, 900],
  );
});

test("filterLeaders filters by detailed position and handedness", () => {
  assert.equal(filterLeaders(LEADERS, { position: "LW", handedness: "L" }).visible.size, 1);
  assert.equal(filterLeaders(LEADERS, { position: "C" }).visible.size, 0);
  assert.equal(filterLeaders(LEADERS, { handedness: "R" }).visible.size, 0);
});

test("filterLeaders ignores minutes when ice time is unknown", () => {
  const players = [{ ...REGULAR, minutes: null }];
  assert.deepEqual([...filterLeaders({ players }, { minutes: "100" }).visible], players);
});
