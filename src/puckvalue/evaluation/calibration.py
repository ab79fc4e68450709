"""Calibration curves."""

import polars as pl

from puckvalue.stats.determinism import average_in_order


def bin_predictions(
    table: pl.DataFrame, prediction: pl.Expr, label: pl.Expr, bin_count: int = 20
) -> pl.DataFrame:
    """Return the mean prediction and label in each of `bin_count` bins of equal width."""
    bin_index = (pl.col("predicted") * bin_count).floor()
    return (
        table.lazy()
        .select(predicted=prediction.cast(pl.Float64), observed=label.cast(pl.Float64))
        .group_by(bin=bin_index.clip(0, bin_count - 1))
        .agg(average_in_order(pl.all()), count=pl.len())
        .sort("bin")
        .drop("bin")
        .collect(engine="in-memory")
    )
