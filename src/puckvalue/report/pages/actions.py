"""The actions page: impact by action type, context and location, and transition frequencies."""

import polars as pl

from puckvalue.report import rink
from puckvalue.report.aggregations import bin_coordinates, summarize_distribution
from puckvalue.report.chart import Chart, RunLike, create_chart, filter_by_arguments, open_tables
from puckvalue.report.labels import Labels, format_label, format_label_column
from puckvalue.report.specs import (
    BLUE,
    BOX_PLOT_CAPTION,
    DIVERGING_PALETTE,
    ChartSpec,
    build_box_plot,
    build_heat_map,
    build_layer,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import SeasonTables
from puckvalue.schema.constants import ACTION_TYPES, STRENGTHS, ZONES, select_by_side
from puckvalue.schema.expressions import PERIOD_KEY

MAP_CELL_FEET = 5
# The mean impact of a smaller sample is dominated by noise.
MIN_CELL_ACTIONS = 5
# The color scale saturates at this quantile of absolute impact, so that outliers do not stretch it.
COLOR_LIMIT_QUANTILE = 0.99

_SCORE_LABELS = ("Down 2 or more", "Down 1", "Tied", "Up 1", "Up 2 or more")
_PERIOD_LABELS = ("First", "Second", "Third", "Overtime")


def summarize_impacts(season: SeasonTables) -> pl.DataFrame:
    """Return box plot statistics of impact for each action type."""
    groups = season.actions.drop_nulls("impact").group_by("action")
    return groups.agg(summarize_distribution(pl.col("impact"))).sort(
        "mean", "action", descending=True
    )


def build_impacts_spec(labels: Labels) -> ChartSpec:
    layers = build_box_plot("action", f"Impact ({labels.unit} per action)")
    return ChartSpec("Impact by type of action", BOX_PLOT_CAPTION, layers, height={"step": 30})


def impacts(run: RunLike, season: int | None = None, playoffs: bool | None = None) -> Chart:
    """Plot the distribution of impact for each action type, as box plots.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    spec = build_impacts_spec(tables.run.labels)
    return create_chart(
        tables.run, spec, summarize_impacts(tables), tables.label, requirement="actions"
    )


def summarize_impacts_by_context(season: SeasonTables) -> pl.DataFrame:
    """Return box plot statistics of impact by action type, context variable `by` and level `group`.

    Zone, strength and score are relative to the acting team.
    """
    score_index = select_by_side(pl.col("goal_diff"), -pl.col("goal_diff")).clip(-2, 2) + 2
    period_index = pl.col("period").clip(1, len(_PERIOD_LABELS)) - 1
    contexts = {
        "zone": format_label_column("zone", ZONES),
        "strength": format_label_column("strength", STRENGTHS),
        "score": pl.lit(pl.Series(_SCORE_LABELS, dtype=pl.Enum(_SCORE_LABELS))).gather(score_index),
        "period": pl.lit(pl.Series(_PERIOD_LABELS, dtype=pl.Enum(_PERIOD_LABELS))).gather(
            period_index
        ),
    }
    actions = season.actions.select("action", "impact", **contexts)
    return pl.concat(
        actions.group_by("action", group=context)
        .agg(summarize_distribution(pl.col("impact")))
        .drop_nulls()
        .sort("action", "group")
        .with_columns(pl.col("group").cast(pl.String), by=pl.lit(context))
        for context in contexts
    )


def build_impacts_in_context_spec(labels: Labels) -> ChartSpec:
    layers = build_box_plot("group", f"Impact ({labels.unit} per action)")
    return ChartSpec("Impact in context", BOX_PLOT_CAPTION, layers, height={"step": 30})


def impacts_in_context(
    run: RunLike,
    action: str = "shot",
    by: str = "zone",
    season: int | None = None,
    playoffs: bool | None = None,
) -> Chart:
    """Plot the distribution of one action type's impact by context, as box plots.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    action : str
        An action type, such as "shot" or "missed_shot".
    by : {"zone", "strength", "score", "period"}
        The context variable.
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    rows = filter_by_arguments(summarize_impacts_by_context(tables), action=action, by=by)
    subtitle = f"{format_label(action)}, by {by}, {tables.label}"
    return create_chart(
        tables.run,
        build_impacts_in_context_spec(tables.run.labels),
        rows,
        subtitle,
        requirement="actions",
    )


def tabulate_zone_by_strength(season: SeasonTables) -> pl.DataFrame:
    """Return a row per action type and strength, with the mean impact and count in each zone."""
    impact = pl.col("impact")
    samples = {zone: impact.filter(pl.col("zone") == zone) for zone in ZONES} | {"all": impact}
    return (
        season.actions.group_by("action", format_label_column("strength", STRENGTHS))
        .agg(
            [
                *(sample.mean().alias(f"{zone}_impact"), sample.count().alias(f"{zone}_count"))
                for zone, sample in samples.items()
            ]
        )
        .filter(pl.col("all_count") > 0)
        .sort("action", "strength")
    )


def aggregate_impact_cells(season: SeasonTables) -> pl.DataFrame:
    """Return mean impact by action type and grid cell, with the scale's `color_limit`."""
    binned_actions = season.actions.select(
        "action", "impact", *bin_coordinates(MAP_CELL_FEET)
    ).drop_nulls()
    key = ["action", "x_feet", "y_feet"]
    cells = binned_actions.group_by(key).agg(pl.col("impact").mean(), count=pl.len())
    color_limit = pl.col("impact").abs().quantile(COLOR_LIMIT_QUANTILE, "higher").over("action")
    return (
        cells.filter(pl.col("count") >= MIN_CELL_ACTIONS)
        .sort(key)
        .with_columns(color_limit=color_limit)
    )


def build_impact_map_spec(labels: Labels) -> ChartSpec:
    # The color domain is symmetric about zero, with half-width `color_limit`.
    limit = "data('rows')[0].color_limit"
    color_stops = ", ".join(f"{fraction} * {limit}" for fraction in (-1, -0.5, 0, 0.5, 1))
    scale = {
        "domain": {"expr": f"[{color_stops}]"},
        "range": DIVERGING_PALETTE,
        "clamp": True,
        "interpolate": "lab",
    }
    # Labels at the exact ends of the gradient are aligned inward, so the minus sign stays in view.
    legend = {"values": {"expr": f"[-{limit}, 0, {limit}]"}, "format": "+.3f"}
    cell_area = {"expr": f"pow({MAP_CELL_FEET} * {rink.PIXELS_PER_FOOT}, 2)"}
    squares = build_layer(
        "square",
        {"size": cell_area, "opacity": 1, "aria": False},
        **rink.encode_coordinates(),
        color=encode_quantitative(
            "impact", f"Mean impact ({labels.unit} per action)", scale=scale, legend=legend
        ),
        tooltip=build_tooltip(count=("Actions", ","), impact=("Mean impact", "+.4f")),
    )
    return ChartSpec(
        "Impact across the rink",
        "Blue squares are where the action helps its team and orange where it hurts; those with "
        f"under {MIN_CELL_ACTIONS} actions are blank.",
        [squares, *rink.build_marking_layers()],
        aspect_ratio=rink.ASPECT_RATIO,
    )


def impact_map(
    run: RunLike, action: str = "shot", season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot one action type's mean impact by rink location.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    action : str
        An action type, such as "shot" or "missed_shot".
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    return create_chart(
        tables.run,
        build_impact_map_spec(tables.run.labels),
        filter_by_arguments(aggregate_impact_cells(tables), action=action),
        f"{format_label(action)}, {tables.label}",
        requirement=f"at least {MIN_CELL_ACTIONS} actions with rink coordinates in one grid cell",
    )


def count_transitions(season: SeasonTables) -> pl.DataFrame:
    """Count consecutive action pairs in a period. `share` sums to 1 for each first action."""
    is_same_team = pl.col("side") == pl.col("side").shift(-1)
    transitions = season.actions.select(
        "action",
        following=pl.when(PERIOD_KEY.shift(-1) == PERIOD_KEY).then(pl.col("action").shift(-1)),
        is_same_team=is_same_team,
    ).drop_nulls()
    return (
        transitions.group_by(pl.all())
        .len("count")
        .sort("is_same_team", "action", "following")
        .with_columns(share=pl.col("count") / pl.col("count").sum().over("action"))
    )


def build_next_actions_spec() -> ChartSpec:
    action_order = [format_label(name) for name in ACTION_TYPES]
    channels = {
        "x": encode_nominal(
            "following", title="Next action", axis={"labelAngle": -45}, sort=action_order
        ),
        "y": encode_nominal("action", title="After this action", sort=action_order),
        "tooltip": build_tooltip(
            action="After", following="Next", count=("Times", ","), share=("Share", ".1%")
        ),
    }
    scale = {"domain": [0, 0.35], "range": ["#f4f8fb", BLUE], "clamp": True}
    return ChartSpec(
        "What follows what",
        "Each number is the percentage of the row's actions that the column's comes next; a row "
        "sums to 100 over both teams.",
        build_heat_map("share", scale, 0.22, **channels),
        height={"step": 28},
    )


def next_actions(
    run: RunLike, same_team: bool = True, season: int | None = None, playoffs: bool | None = None
) -> Chart:
    """Plot the transition frequencies between action types, as a heat map.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    same_team : bool
        Whether the next action is by the same team or by the opponent.
    season : int, optional
        Start year of the season. The default is the latest.
    playoffs : bool, optional
        Whether to use the playoffs. The default prefers the regular season.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season, playoffs)
    rows = count_transitions(tables).filter(is_same_team=same_team)
    subtitle = f"Next, by the {'same' if same_team else 'other'} team, {tables.label}"
    return create_chart(
        tables.run, build_next_actions_spec(), rows, subtitle, requirement="actions"
    )
