// The run's metadata, and its data bundles, which are loaded on demand and cached.

import { loadScript, requireElement } from "./dom.js";
import { decodeBundle, decodeTables } from "./serialization.js";

/** @type {{metadata: ReportMetadata, leaders: Record<string, EncodedTable>}} */
const inlineData = JSON.parse(requireElement("initial-data").textContent);

export const METADATA = inlineData.metadata;
// A player's impact in wins is about a sixth of that in goals, so it needs one more decimal.
export const IMPACT_DIGITS = METADATA.unit === "wins" ? 3 : 2;

/** @type {Map<string, string>} */
const encodedBundles = new Map();
// index.html embeds the default season's leaders, so the first page needs no further request.
const bundleCache = new Map([
  [`${METADATA.defaultSeasonKey}-leaders`, Promise.resolve(decodeTables(inlineData.leaders))],
]);

/** @type {(name: string, base64: string) => void} */
export function registerDataBundle(name, base64) {
  encodedBundles.set(name, base64);
}

/** @type {(name: string) => Promise<Tables>} */
export function loadBundle(name) {
  const bundle = bundleCache.get(name) ?? readBundle(name);
  bundleCache.set(name, bundle);
  return bundle;
}

/** @param {string} name */
async function readBundle(name) {
  await loadScript(`data/${name}.js`);
  const base64 = encodedBundles.get(name);
  if (!base64) throw new Error(`The file data/${name}.js is corrupt. Run puckvalue report again.`);
  encodedBundles.delete(name);
  return decodeBundle(base64);
}

/**
 * Load the shard of the bundle `name` that contains `playerId`.
 * @type {(name: string, playerId: number) => Promise<Tables>}
 */
export function loadPlayerShard(name, playerId) {
  return loadBundle(`${name}-${Math.abs(playerId) % METADATA.playerShardCount}`);
}

/** @type {(key: string | null | undefined) => Season | undefined} */
export function findSeason(key) {
  return METADATA.seasons.find((season) => season.key === key);
}
