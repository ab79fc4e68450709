"""Passing value by player and season, with an estimate of each player's true rate."""

import polars as pl

from puckvalue.attribution.valued_seasons import iter_valued_seasons
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import Z_80
from puckvalue.schema.expressions import IS_PASS
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.stats.determinism import sum_in_order

# The lower limit of the variance between players, relative to that of one pass. A small sample
# can estimate zero, which would give intervals of zero width.
_MIN_VARIANCE_RATIO = 1 / 1000
_RATE_PASS_COUNT = 100


def compute_passing_value(games: Games, actions: FrameLike) -> pl.DataFrame:
    """Total each player's passes, and estimate the true value per pass by empirical Bayes.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.

    Returns
    -------
    polars.DataFrame
        One row per `season` and `player_id`, best first within a season, with `name`, `position`,
        `pass_count` and `completion_rate`. `passing_value` is the total impact of the player's
        passes, less that of as many average passes at the same position. `value_per_100` is its
        rate per 100 passes, shrunk toward zero, with an 80% interval from `value_per_100_lower` to
        `value_per_100_upper`.

    Raises
    ------
    UsageError
        If `actions` is invalid, or no pass has a player.
    """
    passes = pl.concat(
        events.filter(IS_PASS)
        .drop_nulls(["player_id", "impact"])
        .select("player_id", "impact", "is_successful", season=pl.lit(season.seasons[0], pl.Int32))
        for season, events in iter_valued_seasons(games, actions)
    )
    if passes.is_empty():
        raise UsageError("games has no passes with a player_id. Pass games that record passes.")
    players = games.players.select("player_id", "name", "position")
    mean_impact = (sum_in_order(pl.col("impact")) / pl.len()).over("season", "position")
    passes = passes.join(players, on="player_id", how="left", maintain_order="left").with_columns(
        residual=pl.col("impact") - mean_impact
    )
    totals = passes.group_by("season", *players.columns, maintain_order=True).agg(
        pass_count=pl.len(),
        completion_rate=pl.col("is_successful").mean(),
        passing_value=sum_in_order(pl.col("residual")),
    )
    pass_variance = float(passes["residual"].to_numpy().var())
    counts, values = totals["pass_count"].to_numpy(), totals["passing_value"].to_numpy()
    # Method of moments: E[total^2 / count] = pass_variance + count * player_variance.
    excess_variance = float((values**2 / counts - pass_variance).sum() / counts.sum())
    player_variance = max(excess_variance, _MIN_VARIANCE_RATIO * pass_variance)
    precision = pl.col("pass_count") + (pass_variance / player_variance if pass_variance else 0)
    estimate = _RATE_PASS_COUNT * pl.col("passing_value") / precision
    margin = _RATE_PASS_COUNT * Z_80 * (pass_variance / precision).sqrt()
    return totals.with_columns(
        value_per_100=estimate,
        value_per_100_lower=estimate - margin,
        value_per_100_upper=estimate + margin,
    ).sort("season", -pl.col("passing_value"), "player_id")
