"""The pay page: contracts, and value against salary.

The curves and bands are figures 5.4 and 6.1 of Sans Fuentes, "Markov Decision Processes and ARIMA
models to analyze and predict Ice Hockey player's performance".
"""

import polars as pl

from puckvalue.report.chart import (
    Chart,
    RunLike,
    create_chart,
    filter_by_arguments,
    open_tables,
    parse_choice,
)
from puckvalue.report.labels import PAY_METRICS, POSITION_LABELS, Labels
from puckvalue.report.specs import (
    BLUE,
    GRAY,
    LIGHT_GRAY,
    ORANGE,
    TEXT_COLOR,
    ChartSpec,
    VegaLite,
    build_correlation_label,
    build_layer,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import SeasonTables
from puckvalue.schema.constants import TOO_LITTLE_DATA

# The displayed columns of each table. A slice is a range of columns, and includes both of its ends.
TABLE_COLUMNS: dict[str, slice | list[str]] = {
    "verdicts": slice("player_id", "reason"),
    "comparables": [
        "player_id",
        "comparable_id",
        "name",
        "team",
        "age",
        "cap_hit",
        "games_played",
        "points",
        "minutes_per_game",
    ],
    "pay_quantiles": [
        "player_id",
        "name",
        "team",
        "position",
        "cap_hit",
        "metric",
        "value",
        "quantile",
        "band_low",
        "band_high",
    ],
    "pay_bands": ["position", "metric", "band_low", "band_high", "players", r"^q\d+$"],
    "pay_curves": ["position", "metric", "cap_hit", "fitted", "correlation"],
}
SALARY_REQUIREMENT = "a run with salaries for that season"

_MILLIONS_AXIS = {"labelExpr": "format(datum.value / 1e6, '$~g') + 'M'", "tickCount": 5}
DOLLAR_FORMAT = "$,.3r"
CAP_HIT_AXIS = encode_quantitative("cap_hit", "Cap hit (dollars a season)", axis=_MILLIONS_AXIS)
CONTRACT_TOOLTIP = build_tooltip(
    name="Player",
    verdict="Verdict",
    cap_hit=("Cap hit", DOLLAR_FORMAT),
    worth=("Worth", DOLLAR_FORMAT),
)
HAS_VERDICT_FILTER = {"filter": f"datum.verdict != '{TOO_LITTLE_DATA}'"}
HAS_VERDICT = pl.col("verdict") != TOO_LITTLE_DATA


def read_pay_table(season: SeasonTables, name: str) -> pl.DataFrame:
    """Return the displayed columns of table `name`. It is empty for a season without salaries."""
    rows = season.read_annual_table(name)
    if rows.is_empty():
        return rows
    columns = TABLE_COLUMNS[name]
    rows = rows[:, columns] if isinstance(columns, slice) else rows.select(columns)
    if name == "verdicts":
        estimates = pl.col("worth", "surplus", "low", "high", "surplus_chance")
        return rows.with_columns(pl.when(HAS_VERDICT).then(estimates))
    # A null band marks a player with too few games to be ranked or included in the curve fit.
    return rows.drop_nulls("band_low") if name == "pay_quantiles" else rows


def select_salary_season(run: RunLike, year: int | None) -> SeasonTables:
    """Return the season `year`, which defaults to the latest with salaries."""
    tables = open_tables(run)
    verdicts = tables.read_table("verdicts")
    return tables.select_season(
        max(verdicts["season"]) if year is None and verdicts.height else year
    )


def build_worth_and_pay_spec() -> ChartSpec:
    verdicts = ["hire", "keep", "release"]
    color_scale = {"domain": verdicts, "range": [BLUE, LIGHT_GRAY, ORANGE]}
    shape_scale = {"domain": verdicts, "range": ["triangle-up", "circle", "triangle-down"]}
    points = build_layer(
        "point",
        {"filled": True, "size": 75, "opacity": 0.8},
        x=CAP_HIT_AXIS,
        y=encode_quantitative("worth", "Worth (dollars a season)", axis=_MILLIONS_AXIS),
        color=encode_nominal("verdict", scale=color_scale),
        shape=encode_nominal("verdict", scale=shape_scale),
        tooltip=CONTRACT_TOOLTIP,
    )
    diagonal_style = {"color": GRAY, "strokeDash": [4, 3], "strokeWidth": 1, "aria": False}
    return ChartSpec(
        "Worth against pay",
        "Each mark is a contract; above the dashed line a player is worth more than the cap hit.",
        [
            points,
            build_layer("line", diagonal_style, x=CAP_HIT_AXIS, y=encode_quantitative("cap_hit")),
        ],
        height=380,
        transform=(HAS_VERDICT_FILTER,),
    )


def worth_and_pay(run: RunLike, season: int | None = None) -> Chart:
    """Plot worth against cap hit for every contract that has a verdict.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    season : int, optional
        Start year of the season. The default is the latest with salaries.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = select_salary_season(run, season)
    rows = read_pay_table(tables, "verdicts")
    return create_chart(
        tables.run, build_worth_and_pay_spec(), rows, tables.label, requirement=SALARY_REQUIREMENT
    )


def build_pay_curve_spec(labels: Labels, metric: str) -> ChartSpec:
    y = encode_quantitative(
        "value", labels.format_axis_title(metric, "in the season"), scale={"zero": False}
    )
    tooltip = build_tooltip(
        name="Player", cap_hit=("Cap hit", DOLLAR_FORMAT), value=("Value", ".3~f")
    )
    curve_data: VegaLite = {"data": {"name": "curve"}}
    correlation_label = build_correlation_label(
        {"aggregate": [{"op": "max", "field": "correlation", "as": "r"}]}
    )
    return ChartSpec(
        "Value against salary",
        "Each dot is a player, and the curve is what is usual at that pay.",
        [
            build_layer(
                "circle",
                {"size": 28, "opacity": 0.45, "color": BLUE},
                x=CAP_HIT_AXIS,
                y=y,
                tooltip=tooltip,
            ),
            build_layer(
                "line",
                {"color": TEXT_COLOR, "strokeWidth": 2},
                x=CAP_HIT_AXIS,
                y=encode_quantitative("fitted"),
            )
            | curve_data,
            correlation_label | curve_data,
        ],
        height=250,
    )


def pay_curve(
    run: RunLike, metric: str = "direct", position: str = "F", season: int | None = None
) -> Chart:
    """Plot a metric against cap hit, with a fitted curve.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        A value of `metric` in the run's `pay_curves` table.
    position : {"F", "D", "G"}
    season : int, optional
        Start year of the season. The default is the latest with salaries.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = select_salary_season(run, season)
    spec = build_pay_curve_spec(tables.run.labels, parse_choice("metric", metric, PAY_METRICS))
    rows, curve = (
        filter_by_arguments(read_pay_table(tables, name), metric=metric, position=position)
        for name in ("pay_quantiles", "pay_curves")
    )
    return create_chart(
        tables.run,
        spec,
        rows,
        _format_subtitle(tables, position),
        requirement=SALARY_REQUIREMENT,
        datasets={"curve": curve},
    )


def build_pay_bands_spec(labels: Labels, metric: str) -> ChartSpec:
    channels = {
        "x": CAP_HIT_AXIS | {"field": "band_low"},
        "x2": {"field": "band_high"},
        "tooltip": build_tooltip(
            band_low=("From", DOLLAR_FORMAT),
            band_high=("To", DOLLAR_FORMAT),
            players="Players",
            **{
                f"q{percentile}": (f"{percentile}th percentile", ".3~f")
                for percentile in (25, 50, 75)
            },
        ),
    }

    def build_quantile_box(lower_field: str, upper_field: str, opacity: float) -> VegaLite:
        y = encode_quantitative(
            lower_field, labels.format_axis_title(metric, "in the season"), scale={"zero": False}
        )
        style = {"color": BLUE, "fillOpacity": opacity, "stroke": "white", "strokeWidth": 0.7}
        return build_layer("rect", style, y=y, y2={"field": upper_field}, **channels)

    median = build_layer(
        "rule", {"color": TEXT_COLOR, "strokeWidth": 2}, y=encode_quantitative("q50"), **channels
    )
    return ChartSpec(
        "Quantiles by salary band",
        "The dark box holds the band's middle half and the pale one its middle 80%; the thesis's "
        "rule hires above the dark box.",
        [build_quantile_box("q10", "q90", 0.15), build_quantile_box("q25", "q75", 0.35), median],
        height=250,
    )


def pay_bands(
    run: RunLike, metric: str = "direct", position: str = "F", season: int | None = None
) -> Chart:
    """Plot the quantiles of a metric within each salary band.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    metric : str
        A value of `metric` in the run's `pay_bands` table.
    position : {"F", "D", "G"}
    season : int, optional
        Start year of the season. The default is the latest with salaries.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = select_salary_season(run, season)
    spec = build_pay_bands_spec(tables.run.labels, parse_choice("metric", metric, PAY_METRICS))
    rows = filter_by_arguments(
        read_pay_table(tables, "pay_bands"), metric=metric, position=position
    )
    return create_chart(
        tables.run, spec, rows, _format_subtitle(tables, position), requirement=SALARY_REQUIREMENT
    )


def _format_subtitle(season: SeasonTables, position: str) -> str:
    return f"{POSITION_LABELS.get(position.upper(), position)}, {season.label}"
