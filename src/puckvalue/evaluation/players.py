"""Season-to-season correlations of skater metrics: repeatability and predictive validity.

The smoothed model comes from earlier seasons. The published one is fitted to each season alone, as
in the papers, because half of another season's actions have no state in it.
"""

from collections.abc import Collection, Sequence

import polars as pl

from puckvalue.action_values.fitting import METHODS, fit
from puckvalue.attribution.player_games import player_games
from puckvalue.attribution.player_seasons import player_seasons
from puckvalue.attribution.results import compute_equal_strength_results
from puckvalue.contracts.inputs import PLAYER_SEASON_KEY
from puckvalue.evaluation.walk_forward import WalkedSeason
from puckvalue.player_ratings.war import compute_season_war
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.schema.expressions import IS_SKATER
from puckvalue.stats.determinism import limit_blas_threads, sum_in_order

MIN_TOI_SECONDS_FOR_RATES = 500 * 60
MIN_GROUP_SIZE = 10

_IMPACT_TOTALS = ("direct", "direct_per_game", "direct_per_action", "collective", "net")
_IMPACT_RATES = ("direct_per_hour", "collective_per_hour", "net_per_hour")
TOTAL_METRICS = (
    "points",
    "plus_minus",
    *(f"{method}_{name}" for method in METHODS for name in _IMPACT_TOTALS),
)
RATE_METRICS = (
    "rating",
    "points_per_hour",
    "equal_goal_diff_per_hour",
    "equal_attempt_diff_per_hour",
    *(f"{method}_{name}" for method in METHODS for name in _IMPACT_RATES),
)
PREDICTION_TARGET = "equal_goal_diff_per_hour"
PLAYER_GROUPS = {
    "skaters": pl.lit(True),
    "forwards": pl.col("position") == "F",
    "defencemen": pl.col("position") == "D",
    "changed_team": pl.col("team") != pl.col("team_next"),
}
_SCHEMA = {"measure": pl.String, "group": pl.String, "correlation": pl.Float64, "count": pl.Int64}


def score_player_metrics(
    season_metrics: Sequence[pl.DataFrame], seasons: Collection[int]
) -> dict[str, pl.DataFrame]:
    """Return `repeatability` and `prediction`: one correlation per metric and group of skaters.

    A metric is correlated with its own value, and with `PREDICTION_TARGET`, in the next season if
    that is one of `seasons`. Totals use all skaters who played in both seasons; rates and WAR use
    those with 500 minutes in each. Both tables are empty without two consecutive seasons.
    """
    if not season_metrics:
        return {name: pl.DataFrame(schema=_SCHEMA) for name in ("repeatability", "prediction")}
    metrics = pl.concat(season_metrics, how="vertical_relaxed")
    following = metrics.filter(pl.col("season").is_in(seasons)).with_columns(pl.col("season") - 1)
    pairs = metrics.join(following, on=PLAYER_SEASON_KEY, suffix="_next")
    qualified = pairs.filter(pl.min_horizontal("^toi_seconds.*$") >= MIN_TOI_SECONDS_FOR_RATES)
    return {
        "repeatability": pl.concat(
            _correlate_by_group(pairs if metric in TOTAL_METRICS else qualified, metric, metric)
            for metric in ("war", *TOTAL_METRICS, *RATE_METRICS)
        ),
        "prediction": pl.concat(
            _correlate_by_group(qualified, metric, PREDICTION_TARGET) for metric in RATE_METRICS
        ),
    }


def compute_season_metrics(walked: WalkedSeason) -> pl.DataFrame:
    """Return a row for each skater, with every metric of the regular season."""
    season, model = walked.games.filter(is_playoff=False), walked.rating_model
    actions = {"smoothed": walked.actions, "published": fit(season, "published").rate(season)}
    totals = {method: player_seasons(player_games(season, actions[method])) for method in METHODS}
    skaters = totals["smoothed"].filter(IS_SKATER)
    metrics = skaters.select(
        *PLAYER_SEASON_KEY, "position", "team", "toi_seconds", "points", "plus_minus"
    )
    impacts = pl.col(_IMPACT_TOTALS + _IMPACT_RATES)
    war = compute_season_war(walked.data, model.parameters).totals
    with limit_blas_threads():
        ratings = model.players.select("player_id", rating=model.predict_components().sum(axis=1))
    for table in (
        ratings,
        war.group_by("player_id").agg(sum_in_order(pl.col("war"))),
        compute_equal_strength_results(season).drop("season"),
        *(totals[name].select("player_id", impacts.name.prefix(f"{name}_")) for name in METHODS),
    ):
        metrics = metrics.join(table, on="player_id", how="left", maintain_order="left")
    per_second = [
        pl.col("points") / pl.col("toi_seconds"),
        pl.col("equal_goal_diff", "equal_attempt_diff") / pl.col("equal_seconds"),
    ]
    return metrics.with_columns(
        (rate * SECONDS_PER_HOUR).name.suffix("_per_hour") for rate in per_second
    )


def _correlate_by_group(pairs: pl.DataFrame, metric: str, target: str) -> pl.DataFrame:
    """Correlate `metric` with the next season's `target` in each of `PLAYER_GROUPS`."""
    columns = (metric, f"{target}_next")
    complete = pairs.filter(pl.all_horizontal(pl.col(columns).is_finite())).sort(PLAYER_SEASON_KEY)
    rows = [
        (metric, group, players.select(pl.corr(*columns).fill_nan(None)).item(), players.height)
        for group, is_member in PLAYER_GROUPS.items()
        if (players := complete.filter(is_member)).height >= MIN_GROUP_SIZE
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
