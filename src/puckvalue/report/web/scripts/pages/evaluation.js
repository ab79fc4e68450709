// The evaluation page: held-out scores, and the problems recorded in the input data.

import { renderChart } from "../components/chart.js";
import {
  createIntervalColumn,
  createNumberColumn,
  createTextColumn,
} from "../components/columns.js";
import {
  MISSING_DATA_MESSAGES,
  renderCaption,
  renderCollapsedPanel,
  renderGrid,
  renderNotice,
  renderPageHeader,
  renderPanel,
  renderSection,
  renderTiles,
} from "../components/layout.js";
import { renderTable, renderTablePanel } from "../components/table.js";
import { loadBundle, METADATA } from "../data.js";
import { createElement } from "../dom.js";
import {
  createDecimalFormatter,
  createSignedFormatter,
  formatCount,
  formatDate,
  formatDollars,
  formatInteger,
  formatLabel,
  formatPercent,
  formatSeason,
  MISSING_VALUE,
} from "../formats.js";
import { filterRows, getDistinctValues } from "../rows.js";

/** @type {Record<string, string>} */
const TARGET_TITLES = {
  next_goal: "Who scores next?",
  shot: "Will this shot go in?",
  win: "Who wins?",
};
/** @type {Record<string, string>} */
const PREDICTOR_LABELS = {
  lineup_test: "Line-up test",
  home_ice: "Home ice only",
  odds: "Betting odds",
  daily_on_games_with_odds: "Daily, on the games with odds",
};
const formatScore = createDecimalFormatter(3);
const SCORE_COLUMNS = [
  createTextColumn("model", "Model"),
  createNumberColumn("log_loss", "Log loss", formatScore, "lower is better"),
  createNumberColumn("who_scores_log_loss", "Given a goal", formatScore, "lower is better"),
  createNumberColumn("auc", "AUC", formatScore, "higher is better"),
  createNumberColumn("goals_per_expected", "Goals per xG", formatScore, "1 is best"),
  createNumberColumn("brier", "Brier score", formatScore, "lower is better"),
];

/** @type {PageRenderer} */
export async function renderEvaluationPage() {
  const evaluation = await loadBundle("diagnostics");
  const targets = getDistinctValues(evaluation.model_scores, "question");
  const scoredSeasons = describeScoredSeasons(evaluation.game_scores);
  /** @type {(rows: Row[], title: string) => HTMLElement} */
  const renderCorrelationChart = (rows, title) =>
    renderChart("correlations", filterRows(rows, { group: "skaters" }), {
      title,
      subtitle: scoredSeasons,
    });
  return [
    renderPageHeader("Can I trust it?", [
      describeHoldout(evaluation),
      "Rivals are simpler methods to beat; each is defined at the foot of the page.",
    ]),
    renderSection(
      "The models, on unseen games",
      targets.length
        ? createElement(
            "div.grid.three-columns",
            {},
            targets.map((target) => renderTargetScores(evaluation, target)),
          )
        : renderNotice(MISSING_DATA_MESSAGES.evaluation),
    ),
    evaluation.game_scores.length > 0 &&
      renderSection("Games and seasons, predicted", renderGameScores(evaluation)),
    renderSection(
      "The players' measures, a season later",
      evaluation.repeatability.length > 0 &&
        renderCaption(
          "Each measure is taken in one season and checked in the next",
          scoredSeasons && `: ${scoredSeasons}`,
          ".",
        ),
      evaluation.repeatability.length
        ? renderGrid(
            renderCorrelationChart(
              evaluation.prediction,
              "Which predict on-ice goal difference at equal strength?",
            ),
            renderCorrelationChart(evaluation.repeatability, "Which repeat?"),
          )
        : renderNotice(
            targets.length
              ? "This needs two seasons in a row, with the players on the ice."
              : MISSING_DATA_MESSAGES.evaluation,
          ),
    ),
    METADATA.seasons.some(({ hasSalaries }) => hasSalaries) &&
      renderSection("The verdicts, a season later", renderVerdictScores(evaluation)),
    renderSection("Problems in the data", renderProblems(evaluation.problems)),
  ];
}

/**
 * Name the scored seasons, and the games that the run had when `puckvalue evaluate` scored them.
 * @param {Tables} evaluation
 */
function describeHoldout({ model_scores, game_scores, score_coverage }) {
  if (!model_scores.length) return "";
  const seasons = describeScoredSeasons(game_scores);
  const hasEarlierSeason = game_scores.some(({ predictor }) => predictor === "preseason");
  const [coverage] = filterRows(score_coverage, { table: "model_scores" });
  return [
    !seasons && "Models are fitted on earlier games and scored on later ones. ",
    seasons &&
      hasEarlierSeason &&
      `The scores are for ${seasons}, by models fitted only on earlier games. `,
    seasons &&
      !hasEarlierSeason &&
      `The action models are fitted on the first two thirds of ${seasons} and scored on the rest. `,
    coverage && [
      `They were computed from ${formatCount(coverage.game_count, "game")}`,
      coverage.first_date &&
        `, ${formatDate(coverage.first_date)} to ${formatDate(coverage.last_date)}`,
      coverage.game_count !== METADATA.gameCount &&
        `; the run now has ${formatInteger(METADATA.gameCount)}`,
      ". ",
    ],
  ];
}

/**
 * Return "" for the scores of a format 1 run, which do not record their seasons.
 * @param {Row[]} gameScores
 */
function describeScoredSeasons(gameScores) {
  const years = getDistinctValues(gameScores, "season").filter((year) => year != null);
  return new Intl.ListFormat("en-GB").format(years.sort().map(formatSeason));
}

/** @type {(evaluation: Tables) => Content} */
function renderGameScores({ game_scores, season_scores, playoff_calibration }) {
  const predictorColumn = createTextColumn(
    "predictor",
    "Prediction",
    (row) => PREDICTOR_LABELS[row.predictor] ?? formatLabel(row.predictor),
  );
  const gameColumns = [
    { ...predictorColumn, textClass: /** @type {const} */ ("name") },
    createNumberColumn("log_loss", "Log loss", createDecimalFormatter(4), "lower is better"),
    createNumberColumn("brier", "Brier score", createDecimalFormatter(4), "lower is better"),
    createNumberColumn(
      "calibration_slope",
      "Calibration slope",
      createDecimalFormatter(2),
      "1 is best",
    ),
    createNumberColumn("rating_slope", "Rating slope", createDecimalFormatter(2), "1 is best"),
    createNumberColumn("count", "Games"),
  ];
  const seasonScores = game_scores.filter(({ season }) => season != null);
  const seasonColumn = createTextColumn("season", "Season", (row) => formatSeason(row.season));
  const pointsColumns = [
    createTextColumn("lineups", "Line-ups", (row) =>
      row.lineups === "recent" ? "Last season's" : formatLabel(row.lineups),
    ),
    createNumberColumn(
      "mean_absolute_error",
      "MAE",
      createDecimalFormatter(1),
      "points per 82 games",
    ),
    createNumberColumn("coverage", "Coverage", formatPercent, "of the 80% interval"),
    createNumberColumn("count", "Teams"),
  ];
  const playoffColumns = [
    createTextColumn("season_fraction", "Season played", (row) =>
      formatPercent(row.season_fraction),
    ),
    createNumberColumn("predicted", "Playoff odds", formatPercent, "mean"),
    createNumberColumn("observed", "Qualified", formatPercent),
    createNumberColumn("count", "Teams"),
  ];
  return [
    renderTablePanel(
      "Who wins, before the game?",
      filterRows(game_scores, { season: null }),
      gameColumns,
      {
        caption: `Regular-season games of ${describeScoredSeasons(game_scores)}. A coin toss has a log loss of 0.6931.`,
      },
    ),
    getDistinctValues(seasonScores, "season").length > 1 &&
      renderCollapsedPanel(
        "By season",
        renderTable("By season", seasonScores, [seasonColumn, ...gameColumns], { sort: "season" }),
      ),
    renderGrid(
      season_scores.length > 0 &&
        renderTablePanel("Final points, before the season", season_scores, pointsColumns),
      playoff_calibration.length > 0 &&
        renderTablePanel("Do the playoff odds hold?", playoff_calibration, playoffColumns, {
          caption: "Teams are grouped by their odds. The share that qualified should be near them.",
        }),
    ),
  ];
}

/**
 * Render the calibration chart and the scores of one prediction target.
 * @type {(evaluation: Tables, target: string) => HTMLElement}
 */
function renderTargetScores({ model_scores, calibration }, target) {
  const scores = filterRows(model_scores, { question: target });
  const rows = getDistinctValues(scores, "model")
    .reverse()
    .map((model) => ({
      model: formatLabel(model),
      ...Object.fromEntries(filterRows(scores, { model }).map((row) => [row.measure, row.value])),
    }));
  const title = TARGET_TITLES[target];
  return createElement(
    "div.stack",
    {},
    renderChart("calibration", filterRows(calibration, { question: target }), { title }),
    renderPanel(
      null,
      renderTable(title, rows, SCORE_COLUMNS),
      renderCaption(`Scored on ${formatCount(scores[0].count, "play")}.`),
    ),
  );
}

/** @type {(evaluation: Tables) => Content} */
function renderVerdictScores({ market_scores, track_record }) {
  if (!market_scores.length && !track_record.length)
    return renderNotice(
      "This needs two seasons in a row, with salaries. Then run `puckvalue evaluate`.",
    );
  const [forecasts, fits] = [true, false].map((is_forecast) =>
    filterRows(market_scores, { is_forecast }),
  );
  const marketColumns = [
    createTextColumn("model", "Model", (row) => formatLabel(row.model)),
    createNumberColumn("contracts", "Contracts"),
    createNumberColumn("correlation", "Correlation", createDecimalFormatter(2)),
    createNumberColumn("mean_error_dollars", "Mean error", formatDollars),
    createNumberColumn("coverage", "Coverage", formatPercent, "of the 80% interval"),
  ];
  return [
    track_record.length > 0 && [
      renderGrid(
        getDistinctValues(track_record, "outcome").map((outcome) =>
          renderOutcomePanel(outcome, filterRows(track_record, { outcome })),
        ),
      ),
      renderCaption(
        "Skaters are compared within a salary band, in the season after the verdict. Right of the line, the hires did better.",
      ),
    ],
    forecasts.length > 0 &&
      renderTablePanel("How well are new contracts predicted?", forecasts, marketColumns, {
        caption: "These know nothing of the other contracts signed that summer.",
      }),
    fits.length > 0 &&
      renderTablePanel("How well are they explained afterwards?", fits, marketColumns, {
        caption:
          "These are not forecasts: each is fitted to the other contracts signed in the same summer.",
      }),
  ];
}

/** @type {(outcome: string, rows: Row[]) => HTMLElement} */
function renderOutcomePanel(outcome, rows) {
  return renderTablePanel(
    formatLabel(
      outcome.replace("goal_diff", "on-ice goal difference").replace("per_hour", "per 60"),
    ),
    rows,
    [
      createTextColumn("rule", "Judged by", (row) => formatLabel(row.rule)),
      createIntervalColumn(
        "hire_minus_release",
        "Hires less releases",
        rows,
        createSignedFormatter(2),
        "95% interval",
      ),
      {
        key: "hires",
        label: "Players",
        unit: "of each",
        renderCell: (row) => `${row.hires}, ${row.releases}`,
      },
    ],
  );
}

/** @type {(problems: Row[]) => Content} */
function renderProblems(problems) {
  if (!problems.length)
    return createElement("p.callout", {}, "Nothing had to be repaired or skipped.");
  /** @type {Tile[]} */
  const tiles = getDistinctValues(problems, "kind").map((kind) => [
    formatLabel(kind),
    formatInteger(filterRows(problems, { kind }).length),
    "repaired or skipped",
  ]);
  /** @type {Column[]} */
  const columns = [
    createTextColumn("file", "File"),
    createNumberColumn("game_id", "Game", (gameId) => String(gameId ?? MISSING_VALUE)),
    createTextColumn("kind", "Kind", (row) => formatLabel(row.kind)),
    { ...createTextColumn("message", "What was done"), textClass: "prose" },
  ];
  return [
    renderTiles(...tiles),
    renderPanel(null, renderTable("Problems", problems, columns, { rowLimit: 10 })),
  ];
}
