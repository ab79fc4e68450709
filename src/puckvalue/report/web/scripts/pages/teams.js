// The teams page: standings, odds, ratings and payrolls.

import { renderLeagueCapSpace } from "../components/cap-sheet.js";
import { renderChart } from "../components/chart.js";
import {
  createIntervalColumn,
  createNumberColumn,
  createOnIceColumns,
  createTeamColumn,
  GAMES_COLUMN,
} from "../components/columns.js";
import { computePayroll, loadSalaryTables } from "../components/contracts.js";
import { renderSeasonSelect, renderSelect, resolveOption } from "../components/controls.js";
import { renderCaption, renderPageHeader, renderSection } from "../components/layout.js";
import { renderTablePanel } from "../components/table.js";
import { loadBundle, METADATA } from "../data.js";
import {
  formatDate,
  formatInteger,
  formatOdds,
  formatRating,
  formatSignedInteger,
  formatSignedTotal,
} from "../formats.js";
import { formatRoute } from "../routes.js";
import { filterRows, getDistinctValues, hasValues, sortRows } from "../rows.js";

/** @type {SelectOption[]} */
const GROUP_OPTIONS = [
  ["division", "Division"],
  ["conference", "Conference"],
  ["league", "League"],
];

/** @type {PageRenderer} */
export async function renderTeamsPage(query, season) {
  const [{ teams, odds }, salaryTables] = await Promise.all([
    loadBundle(`${season.key}-teams`),
    loadSalaryTables(season),
  ]);
  const groupOptions = GROUP_OPTIONS.filter(([key]) => key === "league" || hasValues(teams, key));
  const groupKey = resolveOption(groupOptions, query.group);
  const payrolls = teams.map(({ team }) => ({ team, ...computePayroll(salaryTables, team) }));
  return [
    renderPageHeader(
      `Teams, ${season.label}`,
      "Open a team for its strengths, its roster and its contracts.",
      groupOptions.length > 1 && renderSelect("Standings by", "group", groupOptions, groupKey),
      renderSeasonSelect(season),
    ),
    renderStandings(teams, groupKey, season),
    odds.length > 0 &&
      renderChart("playoff_odds", odds, {
        subtitle: season.label,
        getRoute: ({ team }) => formatRoute("team", { id: team, season: season.key }),
      }),
    renderStrengths(teams, season),
    salaryTables && renderLeagueCapSpace(payrolls, salaryTables.cap_space, season),
  ];
}

/** @type {(teams: Row[], groupKey: string, season: Season) => HTMLElement} */
function renderStandings(teams, groupKey, season) {
  const hasStandings = hasValues(teams, "league_rank");
  const rankKey = groupKey === "division" ? "-division_rank" : "-league_rank";
  const orderedTeams = sortRows(sortRows(teams, "goal_diff"), hasStandings ? rankKey : "wins");
  const columns = [
    createTeamColumn(season),
    createNumberColumn("points", "Points"),
    {
      key: hasStandings ? "standing" : "wins",
      label: "Record",
      unit: hasStandings ? "W-L-OTL" : "won-lost",
      renderCell: (/** @type {Row} */ row) => row.record,
    },
    createNumberColumn("playoff_probability", "Playoff odds", formatOdds),
    createNumberColumn("championship_probability", "Title odds", formatOdds),
    createIntervalColumn(
      "projected_points",
      "Projected points",
      teams,
      formatInteger,
      "80% interval",
      ["points_lower", "points_upper"],
    ),
    GAMES_COLUMN,
    createNumberColumn("goals_for", "Goals", formatInteger, "for"),
    createNumberColumn("goals_against", "Goals", formatInteger, "against"),
    createNumberColumn("goal_diff", "Difference", formatSignedInteger, "goals"),
  ];
  const groups = getDistinctValues(
    sortRows(sortRows(teams, `-${groupKey}`), "-conference"),
    groupKey,
  );
  const [{ as_of, is_schedule_approximated, is_suspended }] = orderedTeams;
  return renderSection(
    "Standings",
    groups.map((group) =>
      renderTablePanel(
        group ?? "League",
        // Records sort by the league's order, with its tiebreakers.
        filterRows(orderedTeams, { [groupKey]: group }).map((row) => ({
          ...row,
          standing: -row.league_rank,
        })),
        columns,
        { isRanked: () => true },
      ),
    ),
    renderCaption(
      "Records count the finished games in this run.",
      as_of && ` The odds are as of ${formatDate(as_of)}.`,
      is_suspended &&
        " The season was suspended, and these odds follow its revised playoff format.",
      is_schedule_approximated &&
        " The run lacks a schedule for some of the remaining games, so their opponents are approximated.",
    ),
  );
}

/** @type {(teams: Row[], season: Season) => HTMLElement} */
function renderStrengths(teams, season) {
  const hasWar = METADATA.headlineMetric === "war" && hasValues(teams, "war");
  const columns = [
    createTeamColumn(season),
    createNumberColumn("rating", "Team rating", formatRating, "goals a game"),
    ...Object.entries(METADATA.teamRatingComponents).map(([key, label]) =>
      createNumberColumn(key, label, formatRating, "goals a game"),
    ),
    createNumberColumn("war", "WAR", formatSignedTotal, "wins"),
    ...createOnIceColumns("5v5"),
    ...(hasWar
      ? []
      : [
          createNumberColumn("skaters_direct", "Skaters' Direct", formatSignedTotal, METADATA.unit),
          createNumberColumn("goalies_direct", "Goalies' Direct", formatSignedTotal, METADATA.unit),
        ]),
  ];
  return renderTablePanel("Strengths and weaknesses", teams, columns, {
    sort: hasValues(teams, "rating") ? "rating" : "skaters_direct",
    isRanked: () => true,
    csv: { season, filters: [] },
  });
}
