"""`puckvalue rank`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.attribution.on_ice_counts import ON_ICE_METRICS, PERCENTAGE_COLUMNS
lazy from puckvalue.attribution.ranking import FORWARD_POSITION_NAMES
lazy from puckvalue.cli.display import TOI_MINUTES, print_table
lazy from puckvalue.cli.players import (
    GOALIE_COLUMNS,
    HEADERS,
    NUMBER_FORMATS,
    ON_ICE_MINUTES,
    describe_missing_lineups,
    describe_selection,
    format_headers,
    get_headline_metric,
)
lazy from puckvalue.schema.constants import POSITION_NAMES
lazy from puckvalue.splits.selection import select_games
lazy from puckvalue.splits.totals import DEFAULT_STRENGTH, summarize_selection


def rank_players(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    metric: str | None = None,
    position: str | None = None,
    handedness: str | None = None,
    games: options.GameOptions = options.LATEST_SEASON,
    strength: options.Strength = None,
    min_minutes: float | None = None,
    top: options.Top = None,
    format: options.Format = "table",
) -> None:
    """List the best players: by default, the latest season's skaters.

    Parameters
    ----------
    metric
        war (the default) or one of its components, such as power_play or war_finishing; rating; an
        on-ice metric, such as cf_percentage or xgf_per_60; or any numeric column of player_seasons,
        such as direct or points. The default is direct for a run by the published method, and
        xgf_percentage with --strength.
    position
        F, C, LW, RW, D or G. Goalies are always ranked separately.
    handedness
        L or R.
    min_minutes
        The minimum ice time. For a rate, the default is 30% of a regular player's.
    """
    run = pv.open_run(out)
    if top is None and format == "table":
        top = options.DEFAULT_ROW_LIMIT
    metric = metric or ("xgf_percentage" if strength else get_headline_metric(run))
    metrics_by_header = {header.lower(): name for name, header in HEADERS.items()}
    metric = metrics_by_header.get(metric.lower(), metric.lower())
    is_on_ice = metric in ON_ICE_METRICS
    if strength and not is_on_ice:
        raise pv.UsageError(
            f"--strength applies only to on-ice metrics, such as xgf_per_60; got {metric}."
        )
    selection = select_games(run, games.to_filters())
    if is_on_ice:
        selection.require_table("game_on_ice")
    ranking = pv.rank(
        summarize_selection(selection, strength or DEFAULT_STRENGTH),
        metric,
        position=position,
        min_minutes=min_minutes,
        playoffs=games.playoffs,
        top=top,
        handedness=handedness,
    )
    group = (POSITION_NAMES | FORWARD_POSITION_NAMES)[position.upper()] if position else "Skaters"
    title = f"{group}{f' ({handedness.upper()})' if handedness else ''} by {metric}"
    if is_on_ice:
        title += f", {strength or DEFAULT_STRENGTH}"
    title += f", {describe_selection(selection, games)}"
    if format == "table":
        ranking = _select_columns(ranking, metric, is_goalie=(position or "").upper() == "G")
    caption = describe_missing_lineups(selection) if metric in ("war", "rating") else None
    print_table(
        ranking,
        format,
        is_simulated=run.is_simulated,
        title=title,
        caption=caption,
        number_formats=NUMBER_FORMATS,
    )


def _select_columns(ranking: pl.DataFrame, metric: str, is_goalie: bool) -> pl.DataFrame:
    counts: tuple[str, ...] = GOALIE_COLUMNS if is_goalie else ("goals", "assists")
    if metric in ON_ICE_METRICS:
        counts = PERCENTAGE_COLUMNS
    trailing = {"rating": ("low", "high"), "war": ("rating", "xgf_percentage")}.get(metric, ())
    table = ranking.select(
        "rank",
        pl.coalesce("name", pl.col("player_id").cast(pl.String)),
        pl.col("position").alias("pos"),
        pl.col("teams").alias("team"),
        pl.col("games_played").alias("games"),
        ON_ICE_MINUTES if metric in ON_ICE_METRICS else TOI_MINUTES,
        *(name for name in counts if name != metric and name in ranking),
        metric,
        *(name for name in trailing if name in ranking and ranking[name].count()),
    )
    return format_headers(table)
