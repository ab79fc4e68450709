"""The public ARIMA interface: one fit per player and season, as a table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from puckvalue.forecasting.arima.specification import CRITERIA, ArimaSpecification, parse_order
from puckvalue.forecasting.panel import SERIES_KEY, build_played_panel, validate_horizon
from puckvalue.schema.frames import FrameLike
lazy from puckvalue.forecasting.arima.batch import STATUSES, fit_batch
lazy from puckvalue.forecasting.arima.model import ArimaFit


def fit_arima(
    by_game: FrameLike,
    metric: str = "direct",
    order: str | Sequence[int] = "auto",
    *,
    constant: bool | None = None,
    search: str = "stepwise",
    criterion: str = "aicc",
    horizon: int = 1,
    playoffs: bool = False,
) -> pl.DataFrame:
    """Fit a non-seasonal ARIMA to each player's season by exact maximum likelihood.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and `metric`. Null values are skipped.
    metric : str
        The numeric column to model.
    order : "auto" or (p, d, q)
        p and q are at most 5, and d is at most 2. "auto" selects an order for each series.
    constant : bool, optional
        Include a mean if d is 0, or a drift if d is 1. By default "auto" selects it, and a fixed
        order has a mean but no drift.
    search : {"stepwise", "exhaustive"}
        The search method of "auto".
    criterion : {"aicc", "aic", "bic"}
        The information criterion that "auto" minimizes.
    horizon : int
        Forecast 1 to `horizon` games ahead; at most 100.
    playoffs : bool
        Use playoff games instead of regular-season games.

    Returns
    -------
    polars.DataFrame
        One row per series and `horizon`, with the fitted order, log likelihood, criteria and
        coefficients, `forecast`, its 80% interval `low` to `high`, and `status`.

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If `metric` is absent or all null, or another argument is invalid.

    References
    ----------
    Hyndman and Khandakar (2008), "Automatic Time Series Forecasting: The forecast Package for R".
    """
    parsed = parse_order(order)
    constant = parsed.constant if constant is None else constant
    specification = ArimaSpecification(parsed.order, constant, search, criterion)
    validate_horizon(horizon)
    panel = build_played_panel(by_game, metric, playoffs)
    keys = panel.table.select(SERIES_KEY)[panel.starts].with_columns(metric=pl.lit(metric))
    tables = []
    for rows, fit, statuses in fit_batch(panel.values, panel.starts, panel.lengths, specification):
        summary = _add_fit_columns(keys[rows], fit)
        intervals = fit.predict_spans([(step, step) for step in range(1, horizon + 1)])
        tables += [
            summary.with_columns(
                pl.lit(step, pl.Int32).alias("horizon"),
                *interval.to_columns(),
                STATUSES.gather(statuses),
            )
            for step, interval in enumerate(intervals, start=1)
        ]
    return pl.concat(tables).sort(*SERIES_KEY, "horizon")


def _add_fit_columns(keys: pl.DataFrame, fit: ArimaFit) -> pl.DataFrame:
    estimates, order = fit.compute_estimates(), fit.order
    inverse_roots, variance_factor = fit.compute_invertible_ma()
    # Expands the product of (1 - root * z) over the MA inverse roots.
    ma_polynomial = np.eye(1, order.q + 1, dtype=complex).repeat(keys.height, 0)
    for root in inverse_roots.T:
        ma_polynomial[:, 1:] -= root[:, None] * ma_polynomial[:, :-1]
    statistics = {
        "loglik": fit.log_likelihood,
        **{name: fit.compute_criterion(name) for name in CRITERIA},
        "constant": estimates.constant if order.has_constant else np.full(keys.height, np.nan),
        "noise_variance": estimates.noise_variance * variance_factor,
    }
    return keys.with_columns(
        pl.Series("games_played", fit.block.lengths, pl.Int32),
        *(pl.lit(getattr(order, name), pl.Int32).alias(name) for name in "pdq"),
        pl.lit(order.has_constant).alias("has_constant"),
        *(
            pl.Series(name, np.where(np.isfinite(column), column, np.nan), nan_to_null=True)
            for name, column in statistics.items()
        ),
        pl.Series("ar", estimates.ar.tolist(), pl.List(pl.Float64)),
        pl.Series("ma", ma_polynomial[:, 1:].real.tolist(), pl.List(pl.Float64)),
    )
