// The team page: roster, lines, payroll and games.

import { renderTeamContracts } from "../components/cap-sheet.js";
import { renderChart } from "../components/chart.js";
import {
  createImpactColumn,
  createNumberColumn,
  createSeasonColumns,
  createTextColumn,
  getHeadlineMetric,
  LINE_COLUMNS,
} from "../components/columns.js";
import {
  computePayroll,
  loadSalaryTables,
  renderMissingSalariesNotice,
} from "../components/contracts.js";
import { createOptions, renderSeasonSelect, renderSelect } from "../components/controls.js";
import { renderGameList } from "../components/game-list.js";
import {
  MISSING_DATA_MESSAGES,
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
  renderTiles,
} from "../components/layout.js";
import { renderAnnualNotice, renderPlayerLink } from "../components/links.js";
import { renderScheduledGames } from "../components/previews.js";
import { renderTablePanel } from "../components/table.js";
import { loadBundle, METADATA } from "../data.js";
import {
  formatCount,
  formatDollars,
  formatInteger,
  formatOdds,
  formatRating,
  formatSignedInteger,
  formatSignedTotal,
} from "../formats.js";
import { selectTeamPlayers } from "../player-filters.js";
import { createRouteGetter } from "../routes.js";
import { filterRows, getDistinctValues, indexRows, sortRows } from "../rows.js";

const INITIAL_GAME_COUNT = 16;

/** @type {PageRenderer} */
export async function renderTeamPage(query, season) {
  const [summary, leaders, previews, salaryTables] = await Promise.all([
    loadBundle(`${season.key}-teams`),
    loadBundle(`${season.key}-leaders`),
    loadBundle("previews"),
    loadSalaryTables(season),
  ]);
  const teamFilter = { team: query.id };
  const [team] = filterRows(summary.teams, teamFilter);
  const teamOptions = createOptions(
    getDistinctValues(summary.teams, "team"),
    team ? undefined : "Choose",
  );
  const controls = [renderSelect("Team", "id", teamOptions, query.id), renderSeasonSelect(season)];
  if (!team)
    return [renderPageHeader("No such team", `It has no games in ${season.label}.`, controls)];
  const roster = selectTeamPlayers(leaders, team.team);
  const playersById = indexRows(roster, "player_id");
  const regulars = roster.filter((player) => player.is_regular && player.rating != null);
  const lines = filterRows(summary.lines, teamFilter);
  const payroll = computePayroll(salaryTables, team.team);
  const pageTitle = `${team.team}, ${season.label}`;
  const chartOptions = { subtitle: pageTitle, getRoute: createRouteGetter("player", season) };
  /** @type {(name: string, rows: Row[]) => Content} */
  const renderTeamChart = (name, rows) => {
    const teamRows = filterRows(rows, teamFilter);
    return teamRows.length > 0 && renderChart(name, teamRows, { subtitle: pageTitle });
  };
  const scheduledGames = previews.games.filter((game) =>
    [game.home_team, game.away_team].includes(team.team),
  );
  return [
    renderPageHeader(
      pageTitle,
      "Its players, the units that they formed, and what they cost.",
      controls,
    ),
    renderTeamTiles(team, payroll),
    renderGrid(
      renderTeamChart("team_strengths", summary.rating_components),
      renderTeamChart("team_odds", summary.odds),
    ),
    renderScheduledGames(scheduledGames, season),
    renderRosterPanels(roster, team.team, season),
    salaryTables && renderTeamContracts(salaryTables, team.team, season),
    renderGrid(
      regulars.length > 0 &&
        renderChart("ratings", sortRows(regulars, "rating"), {
          ...chartOptions,
          title: "Its regulars' ratings",
        }),
      payroll && renderChart("team_pay", sortRows(payroll.contracts, "cap_hit"), chartOptions),
    ),
    !payroll &&
      renderPanel(
        "Cap spent against value",
        salaryTables
          ? renderNotice("None of its players has a verdict.")
          : renderMissingSalariesNotice(season),
      ),
    renderLinePanel("Forward lines", filterRows(lines, { position: "F" }), playersById, season),
    renderLinePanel("Defence pairs", filterRows(lines, { position: "D" }), playersById, season),
    renderPanel("Games", renderGameList(summary.games, team.team, season, INITIAL_GAME_COUNT)),
  ];
}

/** @type {(team: Row, payroll: Row | null) => HTMLElement} */
function renderTeamTiles(team, payroll) {
  const { goals_for, goals_against, skaters_direct, goalies_direct } = team;
  const hasWar = METADATA.headlineMetric === "war" && team.war != null;
  return renderTiles(
    [
      "Record",
      team.record,
      team.points == null
        ? `won and lost, of ${formatCount(team.games_played, "game")}`
        : `W-L-OTL; ${formatCount(team.points, "point")}, no. ${team.league_rank} in the league`,
    ],
    team.playoff_probability != null && [
      "Playoff odds",
      formatOdds(team.playoff_probability),
      [
        `title odds ${formatOdds(team.championship_probability)}`,
        team.projected_points != null &&
          `; ${formatInteger(team.projected_points)} projected points`,
      ],
    ],
    team.rating != null && ["Team rating", formatRating(team.rating), "goals a game above average"],
    [
      "Goal difference",
      formatSignedInteger(team.goal_diff),
      `${goals_for} for, ${goals_against} against`,
    ],
    hasWar && ["WAR", formatSignedTotal(team.war), "wins, from all its players"],
    !hasWar &&
      skaters_direct != null && [
        "Skaters' Direct",
        formatSignedTotal(skaters_direct),
        METADATA.unit,
      ],
    !hasWar &&
      goalies_direct != null && [
        "Goalies' Direct",
        formatSignedTotal(goalies_direct),
        METADATA.unit,
      ],
    payroll && [
      "Worth",
      formatDollars(payroll.worth),
      `a season, for ${formatDollars(payroll.cap_hit)} of cap`,
    ],
  );
}

/** @type {(roster: Row[], team: string, season: Season) => Content} */
function renderRosterPanels(roster, team, season) {
  const goalies = filterRows(roster, { position: "G" });
  const skaters = roster.filter((player) => player.position !== "G");
  return Object.entries({ Skaters: skaters, Goalies: goalies }).map(([title, rows]) => {
    const columns = createSeasonColumns(rows, season).filter(({ key }) => key !== "teams");
    const caption = `Totals are with ${team} only; a rating covers all of a player's games.`;
    return (
      rows.length > 0 &&
      renderTablePanel(title, rows, columns, { sort: getHeadlineMetric(rows), caption })
    );
  });
}

/** @type {(title: string, lines: Row[], playersById: Map<unknown, Row>, season: Season) => HTMLElement} */
function renderLinePanel(title, lines, playersById, season) {
  if (!lines.length)
    return renderPanel(
      title,
      season.hasLineups
        ? renderAnnualNotice(season, "Lines and pairs", "No unit has five minutes together.")
        : renderNotice(MISSING_DATA_MESSAGES.lineups),
    );
  const membersColumn = createTextColumn("player_ids", "Players", (line) =>
    /** @type {number[]} */ (line.player_ids).map((playerId, index) => [
      index > 0 && " · ",
      renderPlayerLink(/** @type {Row} */ (playersById.get(playerId)), season),
    ]),
  );
  return renderTablePanel(
    title,
    lines,
    [
      { ...membersColumn, textClass: "name" },
      ...LINE_COLUMNS,
      createNumberColumn("rating", "Unit rating", formatRating, "goals per 60"),
      createImpactColumn("net_per_hour"),
    ],
    {
      sort: "toi_seconds",
      rowLimit: 6,
      caption: "The most used units at 5v5.",
    },
  );
}
