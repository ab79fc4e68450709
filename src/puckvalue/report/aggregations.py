"""Polars expressions shared by several pages."""

import polars as pl

from puckvalue.schema.rink import HALF_LENGTH_FEET, HALF_WIDTH_FEET

_BOX_PLOT_QUANTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


def summarize_distribution(value: pl.Expr) -> list[pl.Expr]:
    """Return the box plot statistics of `value`: five quantiles, the mean and the count."""
    quantiles = [
        value.quantile(level, "linear").alias(name) for name, level in _BOX_PLOT_QUANTILES.items()
    ]
    return [*quantiles, value.mean().alias("mean"), value.count().alias("count")]


def bin_coordinates(cell_feet: int) -> list[pl.Expr]:
    """Snap `x_feet` and `y_feet` to the centers of a square grid with one row centered on y = 0."""
    max_x = HALF_LENGTH_FEET - cell_feet / 2
    max_y = HALF_WIDTH_FEET // cell_feet * cell_feet
    return [
        ((pl.col("x_feet") / cell_feet).floor() * cell_feet + cell_feet / 2).clip(-max_x, max_x),
        ((pl.col("y_feet") / cell_feet).round() * cell_feet).clip(-max_y, max_y),
    ]
