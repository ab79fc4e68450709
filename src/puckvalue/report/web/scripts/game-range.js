// Totals over a range of dates, or over each player's last games.

import { sumColumn } from "./rows.js";

const KEY_COLUMNS = ["player_id", "date", "team"];
const IDENTITY_COLUMNS = [
  "player_id",
  "name",
  "position",
  "detailed_position",
  "handedness",
  "is_regular",
];

/** @param {Query} query */
export function hasGameRange({ from, to, last }) {
  return Boolean(from || to || Number(last) >= 1);
}

/**
 * Total the appearances that match `query`, for each of `players` who has one. `games` is in
 * playing order for each player. Ratings and intervals describe whole seasons, and are omitted.
 * @type {(players: Row[], games: Row[], query: Query, ratios: Ratios) => Row[]}
 */
export function sumGameRange(players, games, { from, to, last, team }, ratios) {
  /** @type {Map<number, Row[]>} */
  const gamesByPlayer = new Map(players.map(({ player_id }) => [player_id, []]));
  for (const game of games)
    if ((!from || game.date >= from) && (!to || game.date <= to) && (!team || game.team === team))
      gamesByPlayer.get(game.player_id)?.push(game);
  const gameLimit = Number(last) >= 1 ? Number(last) : Infinity;
  return players.flatMap((player) => {
    const rows = gamesByPlayer.get(player.player_id)?.slice(-gameLimit) ?? [];
    if (!rows.length) return [];
    /** @type {Row} */
    const totals = Object.fromEntries(IDENTITY_COLUMNS.map((key) => [key, player[key]]));
    totals.teams = [...new Set(rows.map((row) => row.team))];
    for (const key of Object.keys(rows[0]).filter((key) => !KEY_COLUMNS.includes(key)))
      totals[key] = rows.some((row) => row[key] != null) ? roundSum(sumColumn(rows, key)) : null;
    for (const [key, [scale, numerator, denominators]] of Object.entries(ratios)) {
      const denominator = denominators.reduce((sum, name) => sum + totals[name], 0);
      const isDefined = denominator > 0 && totals[numerator] != null;
      totals[key] = isDefined ? (scale * totals[numerator]) / denominator : null;
    }
    return [totals];
  });
}

/**
 * Remove the binary rounding error of a sum of decimals, which would break ties and show in a CSV.
 * @param {number} sum
 */
function roundSum(sum) {
  return Number(sum.toFixed(6));
}
