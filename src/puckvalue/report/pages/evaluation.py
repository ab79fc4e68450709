"""The "Can I trust it?" page: held-out evaluation scores, and problems found in the input data."""

import polars as pl

from puckvalue.report.chart import Chart, RunLike, create_chart, filter_by_arguments, open_tables
from puckvalue.report.labels import format_label
from puckvalue.report.serialization import DataBundle
from puckvalue.report.specs import (
    BLUE,
    GRAY,
    LIGHT_GRAY,
    ChartSpec,
    build_bar_labels,
    build_layer,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import RunTables
from puckvalue.schema.validation import validate_choice
lazy from puckvalue.evaluation.market import FORECAST_MODELS

SCORE_TABLES = (
    "model_scores",
    "calibration",
    "game_scores",
    "season_scores",
    "playoff_calibration",
    "score_coverage",
    "repeatability",
    "prediction",
    "arima_orders",
    "backtest_errors",
    "market_scores",
    "track_record",
)
# The observed frequency in a smaller calibration bin is dominated by sampling noise.
MIN_BIN_COUNT = 30

_DIRECTORY_PATTERN = r"(?s).*[/\\]"
_SORT_KEYS = {
    "repeatability": -pl.col("correlation"),
    "prediction": -pl.col("correlation"),
    "backtest_errors": pl.struct("horizon", pl.col("players") == "goalies", "rmse"),
}
_EVALUATION_REQUIREMENT = "the scores of `puckvalue evaluate`"
_CORRELATION_SUBTITLES = {
    "repeatability": "Each measure with itself a season later",
    "prediction": "Each measure with next season's on-ice goal difference at equal strength",
}


def read_score_table(run: RunTables, name: str) -> pl.DataFrame:
    """Return the table `name`, with the best score first if it has an entry in `_SORT_KEYS`."""
    rows = run.read_table(name)
    if rows.height and name == "market_scores":
        # The scores of a format 1 run lack this column.
        return rows.with_columns(is_forecast=pl.col("model").is_in(FORECAST_MODELS))
    if rows.height and name in _SORT_KEYS:
        return rows.sort(_SORT_KEYS[name], nulls_last=True, maintain_order=True)
    return rows


def build_diagnostics_bundle(run: RunTables) -> DataBundle:
    scores = {name: read_score_table(run, name) for name in SCORE_TABLES}
    return {"problems": remove_directories(run.read_table("problems")), **scores}


def remove_directories(problems: pl.DataFrame) -> pl.DataFrame:
    """Reduce every path in `file` and `message` to its last component, since reports are shared.

    In a message, the directories that occur in `file` are removed first, as a relative one can
    start with several words. Then everything from the first word with a path separator to the last
    separator is removed, whatever the wording. Text between two paths is lost with them.
    """
    directories = problems["file"].str.extract(f"({_DIRECTORY_PATTERN})").drop_nulls().unique()
    message = pl.col("message").str.replace_many(
        pl.lit(directories).sort(descending=True).implode(), ["/"], leftmost=True
    )
    return problems.with_columns(
        pl.col("file").str.replace(_DIRECTORY_PATTERN, ""),
        message.str.replace(rf"""[^\s'"(]*[/\\](?:{_DIRECTORY_PATTERN})?""", ""),
    )


def _build_label_transform(field: str) -> dict[str, str]:
    """Return the Vega-Lite transform that applies `format_label` to `field`."""
    spaced_text = f"replace(replace(datum.{field}, 'per_hour', 'per 60'), regexp('_', 'g'), ' ')"
    label = f"upper(slice({spaced_text}, 0, 1)) + slice({spaced_text}, 1)"
    return {"calculate": f"datum.{field} == 'war' ? 'WAR' : {label}", "as": field}


def build_calibration_spec() -> ChartSpec:
    percent_axis = {"axis": {"format": "%"}}
    x, y = (
        encode_quantitative("predicted", "Stated chance", **percent_axis),
        encode_quantitative("observed", "How often it happened", **percent_axis),
    )
    model = encode_nominal("model", sort="descending", legend={"columns": 2, "title": None})
    tooltip = build_tooltip(
        model="Model",
        predicted=("Stated", ".1%"),
        observed=("Happened", ".1%"),
        count=("Plays", ","),
    )
    return ChartSpec(
        "Calibration",
        "A model whose chances mean what they say keeps to the dashed line.",
        [
            build_layer(
                "line",
                {"color": GRAY, "strokeDash": [4, 3], "strokeWidth": 1},
                x=x,
                y=encode_quantitative("predicted"),
            ),
            build_layer(
                "line",
                {"strokeWidth": 1.3},
                x=x,
                y=y,
                stroke=model | {"field": "line", "legend": None},
            ),
            build_layer(
                "point",
                {"filled": True, "size": 45, "opacity": 1},
                x=x,
                y=y,
                color=model,
                shape=model,
                tooltip=tooltip,
            ),
        ],
        height=250,
        transform=(
            {"filter": f"datum.count >= {MIN_BIN_COUNT}"},
            _build_label_transform("model"),
            {"calculate": "datum.model", "as": "line"},
        ),
    )


def calibration(run: RunLike, question: str = "next_goal") -> Chart:
    """Plot observed frequency against predicted probability on held-out games.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    question : {"next_goal", "shot", "win"}
        The predicted outcome.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    rows = filter_by_arguments(tables.read_table("calibration"), question=question)
    subtitle = f"{format_label(question)}, on unseen games"
    return create_chart(
        tables, build_calibration_spec(), rows, subtitle, requirement=_EVALUATION_REQUIREMENT
    )


def build_correlations_spec() -> ChartSpec:
    y = encode_nominal("measure", axis={"labelLimit": 200})
    x = encode_quantitative("correlation", "Correlation")
    color = {
        "condition": {"test": "test('^(Rating|Smoothed|WAR)', datum.measure)", "value": BLUE},
        "value": LIGHT_GRAY,
    }
    tooltip = build_tooltip(measure="Measure", correlation=("Correlation", ".3f"), count="Skaters")
    return ChartSpec(
        "Correlation with the next season",
        "Longer is better, though gaps under 0.05 may be luck; blue bars come from the smoothed "
        "model.",
        [
            build_layer("bar", {"size": 13}, x=x, y=y, color=color, tooltip=tooltip),
            build_bar_labels(x, y, ".2f"),
        ],
        height={"step": 21},
        transform=(_build_label_transform("measure"),),
    )


def correlations(run: RunLike, table: str = "prediction", group: str = "skaters") -> Chart:
    """Plot each measure's correlation with the next season.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    table : {"prediction", "repeatability"}
        Whether to correlate with next season's on-ice goal difference, or with the measure itself.
    group : str
        A value of `group` in that table.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    validate_choice("table", table, _CORRELATION_SUBTITLES)
    tables = open_tables(run)
    rows = filter_by_arguments(read_score_table(tables, table), group=group)
    return create_chart(
        tables,
        build_correlations_spec(),
        rows,
        _CORRELATION_SUBTITLES[table],
        requirement=f"{_EVALUATION_REQUIREMENT} on two seasons",
    )
