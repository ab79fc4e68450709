"""Salary bands: cap hit bins of $0.5M, with adjacent bins merged until each has enough players.

In a league whose salaries are all below $0.5M, the bins are narrower by powers of ten.
"""

import numpy as np
import polars as pl

BIN_WIDTH_DOLLARS = 500_000
MIN_BAND_SIZE = 10


def add_salary_bands(
    players: pl.DataFrame, by: list[str], min_band_size: int = MIN_BAND_SIZE
) -> pl.DataFrame:
    """Add the half-open interval [`band_low`, `band_high`), binning each `by` group separately."""
    if players.is_empty():
        return players.with_columns(band_low=pl.col("cap_hit"), band_high=pl.col("cap_hit"))
    maximum = players.select(pl.max("cap_hit")).item()
    bin_width = BIN_WIDTH_DOLLARS * 10 ** min(np.floor(np.log10(maximum / BIN_WIDTH_DOLLARS)), 0)
    return pl.concat(
        _assign_bands(group, min_band_size, bin_width) for group in players.partition_by(by)
    )


def _assign_bands(players: pl.DataFrame, min_band_size: int, bin_width: float) -> pl.DataFrame:
    bins = (players["cap_hit"].to_numpy() // bin_width).astype(int)
    edges, unassigned_count = [bins.min()], 0
    for bin_index, player_count in zip(*np.unique(bins, return_counts=True), strict=True):
        unassigned_count += player_count
        if unassigned_count >= min_band_size:
            edges, unassigned_count = [*edges, bin_index + 1], 0
    if unassigned_count:
        # The top bins total fewer than `min_band_size` players: merge them into the band below.
        edges = [*edges[: max(len(edges) - 1, 1)], bins.max() + 1]
    upper_index = np.searchsorted(edges, bins, side="right")
    edge_dollars = np.array(edges) * float(bin_width)
    return players.with_columns(
        band_low=edge_dollars[upper_index - 1], band_high=edge_dollars[upper_index]
    )
