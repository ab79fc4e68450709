// The player page: the card, and one season's contract, plays, linemates and forecasts.

import { renderChart } from "../components/chart.js";
import {
  createForecastColumns,
  createImpactColumn,
  createNumberColumn,
  createPlayerColumn,
  createSeasonColumns,
  createTextColumn,
  createWarColumn,
  formatImpact,
  GAMES_COLUMN,
  GOALIE_COLUMNS,
  LINE_COLUMNS,
  RATING_COLUMN,
  SAVE_PERCENTAGE_COLUMN,
  SCORING_COLUMNS,
} from "../components/columns.js";
import { loadSalaryTables, renderContractPanels } from "../components/contracts.js";
import { renderSeasonSelect } from "../components/controls.js";
import {
  MISSING_DATA_MESSAGES,
  renderCollapsedPanel,
  renderGrid,
  renderNotice,
  renderPanel,
} from "../components/layout.js";
import {
  renderAnnualNotice,
  renderGameLink,
  renderLink,
  renderNotFound,
} from "../components/links.js";
import { renderPlayerCard } from "../components/player-card.js";
import { renderStrengthSplits, renderTeammateSplits } from "../components/splits.js";
import { renderTable, renderTablePanel } from "../components/table.js";
import { findSeason, loadBundle, loadPlayerShard, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import { createDecimalFormatter, formatCount, formatDate, formatGameTime } from "../formats.js";
import { createRouteGetter, updateQueryParameters } from "../routes.js";
import { filterRows, indexRows } from "../rows.js";

/** @type {Record<string, string>} */
const ROLE_LABELS = {
  faceoff_loser: "Faceoff lost",
  penalty_drawer: "Penalty drawn",
  first_assist: "First assist",
  second_assist: "Second assist",
};

/** @type {PageRenderer} */
export async function renderPlayerPage(query, routeSeason) {
  const playerId = Number(query.id);
  /** @param {Row[]} rows */
  const selectPlayerRows = (rows) => filterRows(rows, { player_id: playerId });
  if (!selectPlayerRows((await loadBundle("directory")).players).length)
    return renderNotFound("player");
  const careers = await loadPlayerShard("careers", playerId);
  const career = selectPlayerRows(careers.seasons);
  const seasons = METADATA.seasons.filter(({ key }) => career.some((row) => row.season === key));
  const season =
    seasons.find(({ key }) => key === query.season) ??
    seasons.find(({ regularSeasonKey }) => !regularSeasonKey) ??
    seasons[0];
  updateQueryParameters({ season: season.key });
  const [leaders, cards, summary, detail, gameLog, { forecasts }, salaryTables] = await Promise.all(
    [
      loadBundle(`${season.key}-leaders`),
      loadBundle(`${season.key}-cards`),
      loadBundle(`${season.key}-teams`),
      season.isDetailed && loadPlayerShard(`${season.key}-players`, playerId),
      season.isDetailed && loadPlayerShard(`${season.key}-logs`, playerId),
      loadBundle("forecasts"),
      loadSalaryTables(season),
    ],
  );
  const playersById = indexRows(leaders.players, "player_id");
  const player = /** @type {Row} */ (playersById.get(playerId));
  /** @type {(name: string, rows: Row[], emptyMessage: string, options?: ChartOptions) => HTMLElement} */
  const renderPlayerChart = (name, rows, emptyMessage, options) => {
    const playerRows = selectPlayerRows(rows);
    return playerRows.length
      ? renderChart(name, playerRows, { subtitle: `${player.name}, ${season.label}`, ...options })
      : renderPanel(null, renderNotice(emptyMessage));
  };
  return [
    query.season &&
      query.season !== season.key &&
      renderNotice(`The player has no games in ${routeSeason.label}, so this is ${season.label}.`),
    renderPlayerCard(
      player,
      selectPlayerRows(cards.percentiles),
      selectPlayerRows(careers.war_history),
      selectPlayerRows(salaryTables?.contract_years ?? []),
      season,
      renderSeasonSelect(season, seasons),
    ),
    renderContractPanels(player, salaryTables, season),
    renderCareerPanel(career, player),
    renderTeamSplits(selectPlayerRows(leaders.team_splits), player, season),
    renderStrengthSplits(selectPlayerRows(cards.strengths)),
    detail && renderTeammateSplits(selectPlayerRows(detail.teammates), player, playersById),
    gameLog
      ? renderPlayerChart("form", gameLog.games, "", {
          getRoute: createRouteGetter("game", season),
        })
      : renderNotice(MISSING_DATA_MESSAGES.detail),
    detail && [
      renderGrid(
        renderPlayerChart("sources", detail.sources, "No action is credited to the player."),
        renderPlayerChart(
          "spots",
          detail.spots,
          "None of the player's plays has rink coordinates.",
        ),
      ),
      renderBestAndWorstPlays(
        selectPlayerRows(detail.plays),
        indexRows(summary.games, "game_id"),
        season,
      ),
    ],
    renderGrid(
      player.position !== "G" &&
        renderLinematePanel(selectPlayerRows(cards.linemates), playersById, season),
      renderForecastPanel(selectPlayerRows(forecasts), season),
    ),
    gameLog && renderGameLog(selectPlayerRows(gameLog.games), player, season),
  ];
}

/** @type {(splits: Row[], player: Row, season: Season) => Content} */
function renderTeamSplits(splits, { position }, season) {
  const rows = splits.map((split) => ({ ...split, teams: [split.team], position }));
  const columns = createSeasonColumns(rows, season).filter(({ key }) => key !== "position");
  const orderedColumns = columns.toSorted(
    (left, right) => Number(right.key === "teams") - Number(left.key === "teams"),
  );
  return rows.length > 0 && renderTablePanel(`By team, ${season.label}`, rows, orderedColumns);
}

/**
 * Label a play from the perspective of the credited player's role.
 * @param {Row} play
 */
function formatPlayLabel({ role, event_type }) {
  if (role === "goalie") return event_type === "Goal" ? "Goal against" : `${event_type} faced`;
  return ROLE_LABELS[role] ?? event_type;
}

/** @type {(plays: Row[], gamesById: Map<unknown, Row>, season: Season) => HTMLElement} */
function renderBestAndWorstPlays(plays, gamesById, season) {
  const columns = [
    createTextColumn("label", "Play", (row) => [
      renderGameLink(row, season, row.label),
      createElement("small.cell-detail", {}, row.strength),
    ]),
    createTextColumn("date", "Game", (row) => [
      `${row.away_team} at ${row.home_team}`,
      createElement("small.cell-detail", {}, `${formatDate(row.date)}, ${formatGameTime(row)}`),
    ]),
    createNumberColumn("credit", "Credit", formatImpact, METADATA.unit),
  ];
  /** @type {(title: string, creditSign: number) => HTMLElement} */
  const renderPlayPanel = (title, creditSign) => {
    const rows = plays
      .filter((play) => Math.sign(play.credit) === creditSign)
      .map((play) => ({ ...play, ...gamesById.get(play.game_id), label: formatPlayLabel(play) }));
    return rows.length
      ? renderTablePanel(title, rows, columns)
      : renderPanel(title, renderNotice("The player has none."));
  };
  return renderGrid(renderPlayPanel("Best plays", 1), renderPlayPanel("Worst plays", -1));
}

/** @type {(pairs: Row[], playersById: Map<unknown, Row>, season: Season) => HTMLElement} */
function renderLinematePanel(pairs, playersById, season) {
  if (!pairs.length)
    return renderPanel(
      "Linemates",
      season.hasLineups
        ? renderAnnualNotice(season, "Linemates", "No teammate shared five minutes at 5v5.")
        : renderNotice(MISSING_DATA_MESSAGES.lineups),
    );
  const rows = pairs.map((pair) => ({
    ...pair,
    player_id: pair.teammate_id,
    name: playersById.get(pair.teammate_id)?.name,
  }));
  return renderTablePanel("Linemates", rows, [createPlayerColumn(season), ...LINE_COLUMNS], {
    caption: "Results with both on the ice at 5v5.",
  });
}

/** @type {(career: Row[], player: Row) => HTMLElement} */
function renderCareerPanel(career, { position }) {
  const columns = [
    createTextColumn("season", "Season", ({ player_id, season }) =>
      renderLink("player", { id: player_id, season }, findSeason(season)?.label),
    ),
    createTextColumn("teams", "Team", (row) => row.teams.join(", ")),
    GAMES_COLUMN,
    createWarColumn(career),
    RATING_COLUMN,
    position === "G" ? SAVE_PERCENTAGE_COLUMN : createNumberColumn("points", "Points"),
    createImpactColumn("direct"),
  ];
  return renderTablePanel("Seasons", career, columns, { sort: "season" });
}

/** @type {(forecasts: Row[], season: Season) => Content} */
function renderForecastPanel(forecasts, season) {
  const rows = filterRows(forecasts, { season: Number(season.key) });
  const columns = [
    createTextColumn("games", "Next", (row) => formatCount(row.games, "game")),
    ...createForecastColumns(rows),
  ];
  return rows.length > 0 && renderTablePanel("Forecast of Direct", rows, columns);
}

/** @type {(games: Row[], player: Row, season: Season) => HTMLElement} */
function renderGameLog(games, { position }, season) {
  const columns = [
    createTextColumn("date", "Date", (row) => renderGameLink(row, season, formatDate(row.date))),
    createTextColumn("opponent", "Game"),
    createNumberColumn("minutes", "Minutes", createDecimalFormatter(1)),
    ...(position === "G" ? GOALIE_COLUMNS : SCORING_COLUMNS),
    createImpactColumn("direct"),
    createNumberColumn("forecast", "Forecast", formatImpact, METADATA.unit),
    createImpactColumn("net"),
  ];
  return renderCollapsedPanel(
    "Every game",
    renderTable("Every game", games, columns, { rowLimit: Infinity }),
  );
}
