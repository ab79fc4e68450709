// Name search, and the filters of the leaders page.

import { hasValues } from "./rows.js";

/** @param {string} text */
function tokenize(text) {
  const normalized = text
    .normalize("NFKD")
    .replace(/[\p{M}.'’]/gu, "")
    .toLowerCase();
  return normalized.split(/[\s,-]+/).filter(Boolean);
}

/**
 * Score 4 for the surname, 3 for another whole word, 2 for a prefix and 1 for a substring.
 * @type {(token: string, words: string[]) => number}
 */
function scoreToken(token, words) {
  if (token === words.at(-1)) return 4;
  if (words.includes(token)) return 3;
  if (words.some((word) => word.startsWith(token))) return 2;
  return Number(words.some((word) => word.includes(token)));
}

/**
 * Select the rows whose `name` contains every token of `searchText`, best match first, ignoring
 * case, diacritics, punctuation and order. If none does, accept the surname with any first name of
 * the same initial, so that "Alexander Ovechkin" finds "Alex Ovechkin".
 * @type {(rows: Row[], searchText: string) => Row[]}
 */
export function filterByName(rows, searchText) {
  const tokens = tokenize(searchText);
  if (!tokens.length) return rows;
  const candidates = rows.map((row) => {
    const words = tokenize(row.name);
    const scores = tokens.map((token) => scoreToken(token, words));
    return { row, words, scores, total: scores.reduce((sum, score) => sum + score) };
  });
  const strictMatches = candidates.filter(({ scores }) => scores.every(Boolean));
  const matches = strictMatches.length
    ? strictMatches
    : candidates.filter(
        ({ words, scores }) =>
          scores.includes(4) && tokens.every((token, i) => scores[i] || token[0] === words[0][0]),
      );
  return matches.sort((left, right) => right.total - left.total).map(({ row }) => row);
}

/**
 * Return the team's players. A traded player has the totals with that team only.
 * @type {(leaders: Tables, team: string) => Row[]}
 */
export function selectTeamPlayers({ players, team_splits }, team) {
  return players
    .filter((player) => player.teams.includes(team))
    .map((player) => ({
      ...player,
      ...team_splits.find((split) => split.player_id === player.player_id && split.team === team),
      teams: [team],
    }));
}

/**
 * Apply the leaders page's query. `ranked` is independent of `name`: by default, the skaters with
 * at least the minutes of the least-used regular, or all of a team's. `visible` is the players
 * that match `name`, among whom goalies and call-ups are included unless a filter excludes them.
 * @type {(leaders: Tables, query: Query) => {ranked: Set<Row>, visible: Set<Row>, minMinutes: number}}
 */
export function filterLeaders(leaders, { name = "", team, position, handedness, minutes }) {
  const players = team ? selectTeamPlayers(leaders, team) : leaders.players;
  const hasMinimum = Boolean(minutes) && hasValues(players, "minutes");
  const statedMinutes = hasMinimum ? Number(minutes) || 0 : 0;
  const candidates = players.filter(
    (player) =>
      (!position || [player.position, player.detailed_position, "all"].includes(position)) &&
      (!handedness || player.handedness === handedness) &&
      (player.minutes ?? 0) >= statedMinutes,
  );
  const peers = candidates.filter((player) => position || player.position !== "G");
  const regulars = peers.filter((player) => player.is_regular && player.minutes != null);
  const minMinutes =
    hasMinimum || team || !regulars.length
      ? statedMinutes
      : Math.floor(Math.min(...regulars.map((row) => row.minutes)));
  const ranked = new Set(peers.filter((player) => (player.minutes ?? 0) >= minMinutes));
  const visible = name.trim() ? new Set(filterByName(candidates, name)) : ranked;
  return { ranked, visible, minMinutes };
}
