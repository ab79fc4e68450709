"""Backtest of the verdicts: next-season outcomes of `hire` players against `release` players.

Players are stratified by season, position, entry-level status and salary band. The estimate is a
weighted mean of the within-stratum differences in means, with Mantel-Haenszel weights:

    difference = sum(w * (hire mean - release mean)) / sum(w),    w = n_h * n_r / (n_h + n_r)

where `n_h` and `n_r` count a stratum's hires and releases. Intervals are from a stratified
percentile bootstrap.
"""

import numpy as np
import polars as pl

from puckvalue.contracts.inputs import PLAYER_SEASON_KEY, select_player_seasons
from puckvalue.contracts.salary_analysis import join_player_contracts, pay_quantiles
from puckvalue.contracts.salary_bands import add_salary_bands
from puckvalue.contracts.seasons import build_contract_seasons
from puckvalue.contracts.verdicts import add_verdicts
from puckvalue.contracts.worth import compute_worth_by_term, compute_worth_by_year
from puckvalue.schema.constants import HIRE, RELEASE, SECONDS_PER_HOUR
from puckvalue.schema.expressions import IS_GOALIE, TOI_HOURS
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.stats.arrays import FloatArray

RULES = ("verdicts", "points_alone", "band_quantile_of_direct", "band_quantile_of_points")
# A player absent from the next season has totals of zero and null rates.
OUTCOMES = ("goal_diff", "points", "goal_diff_per_hour", "points_per_hour", "goals_saved")
GOALIE_OUTCOMES = ("goals_saved",)
MIN_HOURS_FOR_RATES = 3
MIN_BAND_SIZE = 20
BOOTSTRAP_SAMPLE_COUNT = 2000
POINTS_PRIOR_HOURS = 4

_STRATUM_KEY = ["season", "position", "is_entry_level"]
_SCHEMA = {
    "outcome": pl.String,
    "rule": pl.String,
    "hires": pl.Int64,
    "releases": pl.Int64,
} | dict.fromkeys(("hire_minus_release", "low", "high", "lead_low", "lead_high"), pl.Float64)


def compute_track_record(
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    contracts: pl.DataFrame,
    results: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Return one row per outcome and rule; empty without two consecutive seasons.

    `low` and `high` are the 95% interval of `hire_minus_release`. `lead_low` and `lead_high` are
    that of the verdicts' difference minus the rule's. `results` is the table of
    `compute_equal_strength_results`.
    """
    outcomes = _compute_next_season_outcomes(by_season, results)
    players = (
        _apply_rules(by_season, ratings, contracts, rules)
        .filter(pl.col("season").is_in(outcomes["season"].implode()))
        .join(outcomes, on=PLAYER_SEASON_KEY, how="left", maintain_order="left")
        # A total stays null in a season whose source does not record it.
        .with_columns(
            total.fill_null(pl.when(total.is_not_null().any().over("season")).then(0))
            for total in map(pl.col, ("points", "goal_diff", "goals_saved"))
        )
    )
    banded = add_salary_bands(players, _STRATUM_KEY, MIN_BAND_SIZE)
    rows = [
        *_bootstrap_differences(
            banded.filter(IS_GOALIE.eq(outcome in GOALIE_OUTCOMES)).drop_nulls(outcome), outcome
        )
        for outcome in OUTCOMES
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _apply_rules(
    by_season: pl.DataFrame,
    ratings: pl.DataFrame,
    contracts: pl.DataFrame,
    rules: LeagueRules | None,
) -> pl.DataFrame:
    """Return a verdict column per rule, for each player with a contract and enough games."""

    def compute_verdicts(rating_table: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(
            add_verdicts(season.players, compute_worth_by_term(compute_worth_by_year(season)))
            for season in build_contract_seasons(by_season, rating_table, contracts, rules)
        ).filter("has_enough_games")

    verdicts = compute_verdicts(ratings).select(
        pl.col(*PLAYER_SEASON_KEY, "position", "cap_hit"),
        is_entry_level=pl.col("contract_class") == "entry_level",
        verdicts="verdict",
    )
    quantiles = pay_quantiles(join_player_contracts(by_season, contracts))
    points_verdicts = compute_verdicts(_build_points_ratings(by_season, ratings))
    for rule, table, column in (
        ("points_alone", points_verdicts.filter(~IS_GOALIE), "verdict"),
        ("band_quantile_of_direct", quantiles.filter(metric="direct_per_game"), "rule"),
        ("band_quantile_of_points", quantiles.filter(~IS_GOALIE, metric="points_per_game"), "rule"),
    ):
        baseline = table.select(*PLAYER_SEASON_KEY, pl.col(column).alias(rule))
        verdicts = verdicts.join(baseline, on=PLAYER_SEASON_KEY, how="left", maintain_order="left")
    return verdicts


def _build_points_ratings(by_season: pl.DataFrame, ratings: pl.DataFrame) -> pl.DataFrame:
    """Replace skaters' ratings by shrunk points per 60, scaled to the real ones' mean square."""
    hours = pl.coalesce(TOI_HOURS, pl.col("games_played") / 4)

    def average_by_position(values: pl.Expr) -> pl.Expr:
        return ((values * hours).sum() / hours.sum()).over("season", "position")

    rate, deviation = pl.col("points") / hours.clip(0.01), pl.col("deviation")
    variance_ratio = average_by_position(pl.col("rating") ** 2) / average_by_position(deviation**2)
    return (
        ratings.join(
            select_player_seasons(by_season).select(*PLAYER_SEASON_KEY, "points"),
            on=PLAYER_SEASON_KEY,
            maintain_order="left",
        )
        .with_columns(
            deviation=(rate - average_by_position(rate)) * hours / (hours + POINTS_PRIOR_HOURS)
        )
        .with_columns(
            rating=pl.when(IS_GOALIE)
            .then("rating")
            .otherwise((deviation * variance_ratio.sqrt()).fill_nan(0).fill_null(0))
        )
    )


def _compute_next_season_outcomes(by_season: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Return each player-season's `OUTCOMES`, keyed by the preceding season."""

    def compute_hourly_rate(total_column: str, seconds_column: str) -> pl.Expr:
        hours = pl.col(seconds_column) / SECONDS_PER_HOUR
        return pl.when(hours >= MIN_HOURS_FOR_RATES).then(pl.col(total_column) / hours)

    return (
        select_player_seasons(by_season)
        .join(results, on=PLAYER_SEASON_KEY, how="left")
        .select(
            pl.col("season") - 1,
            pl.col("player_id", "points", "goals_saved"),
            goal_diff="equal_goal_diff",
            goal_diff_per_hour=compute_hourly_rate("equal_goal_diff", "equal_seconds"),
            points_per_hour=compute_hourly_rate("points", "toi_seconds"),
        )
    )


def _bootstrap_differences(players: pl.DataFrame, outcome: str) -> list[tuple[object, ...]]:
    """Return the `_SCHEMA` rows for `outcome`, for each rule with both verdicts in some stratum."""
    generator = np.random.default_rng(0)
    # Shape (rule, sample). Sample 0 is the observed data; all rules share the same resamples.
    totals, weights = np.zeros((2, len(RULES), 1 + BOOTSTRAP_SAMPLE_COUNT))
    counts = np.zeros((len(RULES), 2), int)
    for stratum in players.partition_by(*_STRATUM_KEY, "band_low"):
        size, values = stratum.height, stratum[outcome].to_numpy()
        resamples = generator.multinomial(size, [1 / size] * size, BOOTSTRAP_SAMPLE_COUNT)
        frequencies = np.vstack([np.ones(size), resamples])
        weighted_values = frequencies * values
        for index, rule in enumerate(RULES):
            masks = [stratum[rule].eq_missing(verdict).to_numpy() for verdict in (HIRE, RELEASE)]
            hire_count, release_count = (frequencies[:, mask].sum(1) for mask in masks)
            hire_sum, release_sum = (weighted_values[:, mask].sum(1) for mask in masks)
            total_count = (hire_count + release_count).clip(1)
            totals[index] += (hire_sum * release_count - release_sum * hire_count) / total_count
            weights[index] += hire_count * release_count / total_count
            counts[index] += [mask.sum() * all(map(np.any, masks)) for mask in masks]
    differences = totals / np.where(weights > 0, weights, np.nan)
    return [
        (
            outcome,
            rule,
            *map(int, rule_counts),
            samples[0],
            *_compute_percentile_interval(samples[1:]),
            *_compute_percentile_interval((differences[0] - samples)[1:]),
        )
        for rule, rule_counts, samples in zip(RULES, counts, differences, strict=True)
        if rule_counts.all()
    ]


def _compute_percentile_interval(samples: FloatArray) -> list[float | None]:
    """Return the 95% interval; null if every sample is zero or undefined."""
    finite = samples[np.isfinite(samples)]
    return np.quantile(finite, [0.025, 0.975]).tolist() if finite.any() else [None, None]
