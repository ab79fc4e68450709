// The game page: a recap, win probability, play-by-play and both rosters.

import { renderChart } from "../components/chart.js";
import {
  createImpactColumn,
  createNumberColumn,
  createPlayerColumn,
  createTextColumn,
  POSITION_COLUMN,
  SCORING_COLUMNS,
} from "../components/columns.js";
import { renderSelect, resolveOption } from "../components/controls.js";
import {
  MISSING_DATA_MESSAGES,
  renderCollapsedPanel,
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
} from "../components/layout.js";
import { renderGameLink, renderNotFound, renderTeamLink } from "../components/links.js";
import { renderPreview } from "../components/previews.js";
import { renderGoalies, renderScoringSummary, renderTeamTotals } from "../components/recap.js";
import { renderTable, renderTablePanel } from "../components/table.js";
import { findSeason, loadBundle, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  createDecimalFormatter,
  createPercentFormatter,
  createSignedFormatter,
  formatClock,
  formatDate,
  formatGameTime,
  formatPeriod,
} from "../formats.js";
import { updateQueryParameters } from "../routes.js";
import { filterRows, getDistinctValues, hasValues, indexRows } from "../rows.js";

const TOP_PLAY_COUNT = 8;

/** @type {PageRenderer} */
export async function renderGamePage(query, routeSeason) {
  const season = (!query.season && findSeason(inferSeasonKey(query.id))) || routeSeason;
  updateQueryParameters({ season: season.key });
  const gameFilter = { game_id: Number(query.id) };
  const [game] = filterRows((await loadBundle(`${season.key}-teams`)).games, gameFilter);
  if (!game) return renderNotFound("game");
  if (!season.isDetailed)
    return [
      renderGameHeader(game, season),
      renderPreview(game),
      renderNotice(MISSING_DATA_MESSAGES.detail),
    ];
  const shard = await loadBundle(
    `${season.key}-games-${Math.floor(game.game_id / METADATA.gamesPerShard)}`,
  );
  const rows = filterRows(shard.plays, gameFilter);
  const players = filterRows(shard.players, gameFilter);
  if (!rows.length)
    return [renderGameHeader(game, season), renderNotice(MISSING_DATA_MESSAGES.actions)];
  const playersById = indexRows(players, "player_id");
  /** @type {Row[]} */
  const plays = rows.map((play) => ({
    ...play,
    team: game[`${play.side}_team`],
    name: playersById.get(play.player_id)?.name,
    score: `${play.away_score}–${play.home_score}`,
  }));
  const selectedPlay = plays.find((play) => play.event_number === Number(query.play));
  const chartOptions = {
    subtitle: `${formatScore(game)}, ${formatDate(game.date)}`,
    params: {
      home: game.home_team,
      away: game.away_team,
      overtime_result: game.overtime_result ?? "",
      selected_event_number: selectedPlay?.event_number ?? -1,
    },
    datasets: { players },
  };
  /** @type {TableOptions} */
  const tableOptions = {
    rowLimit: Infinity,
    isHighlighted: (play) => play.event_number === selectedPlay?.event_number,
  };
  /** @type {SelectOption[]} */
  const periodOptions = getDistinctValues(rows, "period").map((period) => [
    String(period),
    formatPeriod(period),
  ]);
  periodOptions.unshift(["", "Whole game"]);
  const period = resolveOption(periodOptions, query.period);
  const chartRows = period ? filterRows(rows, { period: Number(period) }) : rows;
  return [
    renderGameHeader(game, season, renderSelect("Period", "period", periodOptions, period)),
    selectedPlay &&
      createElement(
        "p.callout",
        { id: "selected-play" },
        `Ringed below: ${selectedPlay.event_type.toLowerCase()} by ${selectedPlay.name ?? selectedPlay.team}, ${formatGameTime(selectedPlay)}.`,
      ),
    renderGrid(
      renderScoringSummary(plays, playersById, game, season),
      renderTeamTotals(filterRows(shard.totals, gameFilter), game),
    ),
    renderPreview(game),
    hasValues(plays, "home_win_chance")
      ? renderChart("win_chance", chartRows, chartOptions)
      : renderNotice(
          "The run has no chance of winning for this game. Update it with `puckvalue run`.",
        ),
    renderGrid(
      hasValues(chartRows, "expected_goals") &&
        renderChart("expected_goals_race", chartRows, chartOptions),
      hasValues(chartRows, "x_feet") && renderChart("shot_map", chartRows, chartOptions),
    ),
    renderGoalies(filterRows(players, { position: "G" }), season),
    renderChart("ticker", chartRows, chartOptions),
    renderTopPlays(plays, season, tableOptions),
    renderGrid(
      [game.away_team, game.home_team].map((team) =>
        renderGameRoster(team, filterRows(players, { team }), season),
      ),
    ),
    renderCollapsedPanel(
      "Every play",
      renderTable("Every play", plays, createPlayColumns(season), tableOptions),
    ),
  ];
}

/**
 * An NHL game id starts with the season's year and a two-digit game type, 03 for the playoffs.
 * @param {string | undefined} gameId
 */
function inferSeasonKey(gameId = "") {
  return gameId.slice(0, 4) + (gameId.slice(4, 6) === "03" ? "-playoffs" : "");
}

/** @param {Row} game */
function formatScore(game) {
  return `${game.away_team} ${game.away_goals} at ${game.home_team} ${game.home_goals}${game.decision ? ` (${game.decision})` : ""}`;
}

/** @type {(game: Row, season: Season, controls?: Content) => HTMLElement} */
function renderGameHeader(game, season, controls) {
  const subtitle = [
    `${formatDate(game.date)} · ${season.label} · `,
    renderTeamLink(game.away_team, season),
    " at ",
    renderTeamLink(game.home_team, season),
    !game.is_complete && " · the record stops before the game's end",
  ];
  return renderPageHeader(formatScore(game), subtitle, controls);
}

/** @type {(plays: Row[], season: Season, tableOptions: TableOptions) => Content} */
function renderTopPlays(plays, season, tableOptions) {
  /** @type {(title: string, rows: Row[], key: string, caption: string) => Content} */
  const renderLargest = (title, rows, key, caption) => {
    const topRows = rows
      .toSorted((left, right) => Math.abs(right[key]) - Math.abs(left[key]))
      .slice(0, TOP_PLAY_COUNT);
    return (
      rows.length > 0 &&
      renderTablePanel(title, topRows, createPlayColumns(season), { ...tableOptions, caption })
    );
  };
  const goalsAndPenalties = plays.filter((play) => play.win_probability_added != null);
  return [
    renderLargest(
      "The plays that swung it",
      goalsAndPenalties,
      "win_probability_added",
      "Goals and penalties, by how much they changed the acting team's chance of winning.",
    ),
    renderLargest(
      goalsAndPenalties.length ? "The biggest of the other plays" : "The plays that swung it",
      filterRows(plays, { win_probability_added: null }),
      "impact",
      "By the size of their impact. Shootouts are left out.",
    ),
  ];
}

/** @param {Season} season */
function createPlayColumns(season) {
  return [
    createTextColumn("event_number", "Time", (play) =>
      renderGameLink(play, season, formatGameTime(play)),
    ),
    createTextColumn("event_type", "Play"),
    createPlayerColumn(season),
    createNumberColumn(
      "win_probability_added",
      "Win chance",
      createPercentFormatter(1, "exceptZero"),
      "added",
    ),
    createNumberColumn("impact", "Impact", createSignedFormatter(3), METADATA.unit),
    createTextColumn("team", "Team"),
    createTextColumn("strength", "Strength"),
    createTextColumn("score", "Score"),
    createNumberColumn("expected_goals", "xG", createDecimalFormatter(2)),
  ];
}

/** @type {(team: string, players: Row[], season: Season) => HTMLElement} */
function renderGameRoster(team, players, season) {
  const columns = [
    createPlayerColumn(season),
    createNumberColumn("war", "WAR", createSignedFormatter(2), "wins"),
    POSITION_COLUMN,
    createNumberColumn("toi_seconds", "Time", formatClock),
    ...SCORING_COLUMNS,
    createImpactColumn("direct"),
    createImpactColumn("net"),
  ];
  return renderPanel(
    team,
    renderTable(`${team} roster`, players, columns, {
      sort: METADATA.headlineMetric === "war" ? "war" : "direct",
    }),
  );
}
