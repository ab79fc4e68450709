"""Rink geometry, in feet from centre ice. The acting team attacks toward positive x."""

import polars as pl

HALF_LENGTH_FEET = 100.0
HALF_WIDTH_FEET = 42.5
BLUE_LINE_FEET = 25.0
GOAL_LINE_FEET = 89.0


def compute_goal_distance_feet(x_feet: pl.Expr, y_feet: pl.Expr) -> pl.Expr:
    return ((GOAL_LINE_FEET - x_feet) ** 2 + y_feet**2).sqrt()


def compute_goal_angle_degrees(x_feet: pl.Expr, y_feet: pl.Expr) -> pl.Expr:
    """Return the shot angle: 0 on the long axis, 90 on the goal line, over 90 behind it."""
    return pl.arctan2(y_feet.abs(), GOAL_LINE_FEET - x_feet).degrees()
