"""Local linear regression of each metric on cap hit, with a Gaussian kernel on log cap hit."""

import numpy as np
import polars as pl

from puckvalue.contracts.salary_analysis import MIN_GROUP_SIZE, get_group_columns

GRID_SIZE = 25
# The kernel's bandwidth is the logarithm of this ratio of cap hits.
BANDWIDTH_RATIO = 1.6


def pay_curves(quantiles: pl.DataFrame, pool_seasons: bool = False) -> pl.DataFrame:
    """Smooth each metric against cap hit by local linear regression.

    Parameters
    ----------
    quantiles
        The result of `pay_quantiles`.
    pool_seasons
        Fit one curve to all seasons. Pass the same value as to `pay_quantiles`.

    Returns
    -------
    polars.DataFrame
        For each season, position and metric with at least four players, the `fitted` value at 25
        values of `cap_hit`, the Pearson `correlation` with cap hit, and the number of `players`.
    """
    group_columns = get_group_columns(pool_seasons)
    groups = (
        quantiles.drop_nulls("band_low")
        .sort(group_columns, maintain_order=True)
        .partition_by(group_columns)
    )
    empty_result = quantiles.clear().select(
        *group_columns, "cap_hit", fitted="value", correlation="value", players=pl.lit(0, pl.UInt32)
    )
    curves = (
        _fit_curve(group, group_columns) for group in groups if group.height >= MIN_GROUP_SIZE
    )
    return pl.concat([empty_result, *curves])


def _fit_curve(players: pl.DataFrame, group_columns: list[str]) -> pl.DataFrame:
    """Fit a weighted line at each grid point, which avoids the boundary bias of a local mean."""
    cap_hits, values = players["cap_hit"].to_numpy(), players["value"].to_numpy()
    grid = np.linspace(cap_hits.min(), cap_hits.max(), GRID_SIZE)
    weights = (
        np.exp(-0.5 * (np.log(cap_hits / grid[:, None]) / np.log(BANDWIDTH_RATIO)) ** 2) + 1e-9
    )
    weights /= weights.sum(1, keepdims=True)
    mean_cap_hit, mean_value = (weights * cap_hits).sum(1), (weights * values).sum(1)
    deviations = cap_hits - mean_cap_hit[:, None]
    slope = (weights * deviations * values).sum(1) / ((weights * deviations**2).sum(1) + 1)
    return players.select(
        pl.col(group_columns).first(),
        cap_hit=pl.Series(grid),
        fitted=pl.Series(mean_value + slope * (grid - mean_cap_hit)),
        correlation=pl.corr("cap_hit", "value").fill_nan(None),
        players=pl.len(),
    )
