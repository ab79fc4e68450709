"""`puckvalue evaluate`."""

from pathlib import Path

lazy import polars as pl

from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic, print_result
from puckvalue.exceptions import UsageError
lazy from puckvalue.cli.display import print_table
lazy from puckvalue.pipeline.amendments import evaluate_run
lazy from puckvalue.schema.validation import validate_choice

TITLES = {
    "model_scores": "Model losses on held-out games (lower is better)",
    "calibration": "Calibration: mean absolute gap between predicted and observed frequencies",
    "game_scores": "Regular-season games, predicted from earlier days or seasons",
    "season_scores": "Pre-season points per 82 games (80% intervals)",
    "playoff_calibration": "Playoff probabilities during the season, against the outcome",
    "repeatability": "Correlation of each measure with itself a season later",
    "prediction": "Correlation with next season's on-ice goal difference per 60, even strength",
    "market_scores": "Skaters' new contracts (80% intervals); see is_forecast",
    "track_record": "Next season's results, hire minus release players by salary (95% intervals)",
}
# The data that each table requires in order to be non-empty.
REQUIREMENTS = {
    "game_scores": "finished regular-season games",
    "season_scores": "a finished season after an earlier one",
    "playoff_calibration": "a finished season after an earlier one",
    "market_scores": "ten or more contracts that begin a season after one with salaries",
    "track_record": "two consecutive seasons, and both verdicts in one salary band",
}
DEFAULT_REQUIREMENT = "two consecutive seasons with on-ice players"


def evaluate_models(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    season: tuple[str, ...] = (),
    odds: Path | None = None,
    table: str | None = None,
    format: options.Format = "table",
) -> None:
    """Evaluate the models and player measures on a run's games, and store the scores in the run.

    Parameters
    ----------
    season
        Score only this season, or a range such as 2016..2019. The default is all but the first.
    odds
        A file of game_id with home_win_probability, or home_odds and away_odds, to compare with.
    table
        Print only this table, in full: model_scores, calibration, game_scores, season_scores,
        playoff_calibration, repeatability, prediction or, for a run with salaries, market_scores
        or track_record.
    """
    if table is not None:
        validate_choice("--table", table, TITLES)
    run = evaluate_run(out, options.parse_seasons(season) or None, odds)
    tables = {name: run.table(name) for name in TITLES if run.has_table(name)}
    if table in tables:
        print_table(tables[table], format, is_simulated=run.is_simulated)
    elif table is not None:
        raise UsageError(
            f"{table} requires salaries: add them with `puckvalue verdicts --salaries`."
        )
    elif format == "table":
        _print_score_summary(tables, run.is_simulated)
    else:
        labelled_tables = (
            scores.select(pl.lit(name).alias("table"), pl.all()) for name, scores in tables.items()
        )
        print_table(
            pl.concat(labelled_tables, how="diagonal_relaxed"),
            format,
            is_simulated=run.is_simulated,
        )


def _print_score_summary(tables: dict[str, pl.DataFrame], is_simulated: bool) -> None:
    mean_gap = (pl.col("predicted") - pl.col("observed")).abs().dot("count") / pl.sum("count")
    calibration = tables["calibration"].group_by("question", "model", maintain_order=True)
    for name, scores in (tables | {"calibration": calibration.agg(mean_gap=mean_gap)}).items():
        if scores.is_empty():
            print_diagnostic(
                f"No {name}: it requires {REQUIREMENTS.get(name, DEFAULT_REQUIREMENT)}."
            )
            continue
        if name == "game_scores":
            scores = scores.filter(pl.col("season").is_null()).drop("season")
        if "group" in scores:
            scores = scores.pivot("group", index="measure", values="correlation")
        print_table(
            scores, is_simulated=is_simulated, title=TITLES[name], number_formats={"value": ".4f"}
        )
        print_result()
