"""The market model: the term and cap hit of a contract signed after the season.

Pay above the minimum salary is measured in pay units, and its median is `softplus(z)`:

    base        z0 = a linear function of the standardised features
    price       z  = z0 + splines of z0, interactions with it, and an RBF kernel's Fourier basis
    term price  z  = the same, with the term and its interactions
    term        a multinomial logit on the same basis, smooth across terms

Skaters and goalies have separate models. Each regression has a ridge penalty toward a prior model,
so that a shipped model is updated by a league's own signings. The 80% intervals are local quantiles
of cross-validated residuals. The design and penalties were chosen on the summers of 2012 to 2015.
"""

from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace
lazy from scipy.special import softmax

from puckvalue.contracts.finances import MAX_PRICED_TERM_YEARS
from puckvalue.contracts.market_features import select_features
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.stats.penalized_regression import (
    compute_fourier_features,
    compute_softplus,
    fit_multinomial,
    fit_softplus_median,
)

BASE_PENALTY = 3.0
RIDGE_PENALTY = 10.0
# A prior model carries the evidence of its own signings, so an update is penalised more.
UPDATE_PENALTY_FACTOR = 10.0
LOSS_SMOOTHING = 0.25
FREQUENCY_COUNT = 100
KERNEL_AMPLITUDE = 4.0
KERNEL_LENGTH_SCALE = 4.0
# A constant column of this size has a negligible penalty.
INTERCEPT_SCALE = 10.0
MAX_STANDARD_SCORE = 6.0
SPLINE_KNOTS = (0, 2, 4, 6)
FOLD_COUNT = 5
# An interval uses the residuals of this fraction of the signings, nearest by predicted pay.
NEIGHBOUR_FRACTION = 0.2
MIN_NEIGHBOUR_COUNT = 30
# The market drifts, so next summer's 80% interval is wider than the cross-validated one.
RESIDUAL_QUANTILES = (0.065, 0.925)

MARKET_COLUMNS = ("market_value", "market_low", "market_high")
_TERM_PRICE_COLUMNS = ("cap_hit", "cap_hit_lower", "cap_hit_upper")
TERMS = np.arange(1, MAX_PRICED_TERM_YEARS + 1)
# A linear and a quadratic trend in the log of the term, and an effect for each of the first two.
_TERM_BASIS = np.vstack([np.log(TERMS), np.log(TERMS) ** 2 / 2, TERMS == 1, TERMS == 2])
_PRICE_INTERACTIONS = (
    "is_restricted",
    "years_past_prime",
    "youth",
    "previous_pay_root",
    "is_defence",
    "is_entry_level",
)


class _PriceInputs(NamedTuple):
    """The standard scores, the base model's linear predictor, and the price model's design."""

    scores: FloatArray
    offset: FloatArray
    design: FloatArray


class MarketModel(msgspec.Struct, frozen=True):
    """The fitted state for skaters or for goalies. An empty list of coefficients means zeros."""

    feature_means: list[float]
    feature_deviations: list[float]
    base: list[float] = []
    price: list[float] = []
    term_price: list[float] = []
    term: list[float] = []
    # Three lists each: predicted pay, and the lower and upper quantile of the residual there.
    price_interval: list[list[float]] = []
    term_price_interval: list[list[float]] = []

    @classmethod
    def fit(cls, signings: pl.DataFrame) -> MarketModel:
        """Fit on `signings` alone, with intervals from cross-validation."""
        features = signings["features"].to_numpy()
        deviations = np.nanstd(features, axis=0)
        empty = cls(
            np.nanmean(features, axis=0).tolist(), np.where(deviations > 0, deviations, 1).tolist()
        )
        folds = np.arange(signings.height) % FOLD_COUNT
        prices, term_prices = np.zeros((2, signings.height))
        for fold in range(FOLD_COUNT):
            train, test = signings.filter(folds != fold), signings.filter(folds == fold)
            model = empty.update(train, penalty_factor=1)
            with limit_blas_threads():
                inputs = model._build_inputs(test)
                prices[folds == fold] = model._predict_pay(inputs)
                by_term = model._predict_term_pay(inputs)
            term_prices[folds == fold] = by_term[np.arange(test.height), _get_terms(test) - 1]
        pay = _get_pay(signings)
        return replace(
            empty.update(signings, penalty_factor=1),
            price_interval=_fit_interval(prices, pay),
            term_price_interval=_fit_interval(term_prices, pay),
        )

    def update(
        self, signings: pl.DataFrame, penalty_factor: float = UPDATE_PENALTY_FACTOR
    ) -> MarketModel:
        """Return the model refitted on `signings`, with its coefficients as the prior mean."""
        if signings.is_empty():
            return self
        model = self.update_price(signings, penalty_factor)
        signings, penalty = signings.drop_nulls("new_term_years"), penalty_factor * RIDGE_PENALTY
        terms = _get_terms(signings)
        with limit_blas_threads():
            scores, offset, design = model._build_inputs(signings)
            term_design = np.hstack([design, _build_term_design(scores, offset, terms)])
            term_price = _fit_pay(self.term_price, term_design, _get_pay(signings), offset, penalty)
            shape = (design.shape[1], len(_TERM_BASIS))
            prior = np.reshape(self.term, shape) if self.term else np.zeros(shape)
            term = fit_multinomial(design, terms - 1, _TERM_BASIS, prior, penalty)
        return replace(model, term_price=term_price, term=term.ravel().tolist())

    def update_price(
        self, signings: pl.DataFrame, penalty_factor: float = UPDATE_PENALTY_FACTOR
    ) -> MarketModel:
        """Refit `base` and `price` only, which suffices for `predict_price`."""
        pay = _get_pay(signings)
        with limit_blas_threads():
            design = _build_base_design(self._standardize_features(signings))
            base = _fit_pay(self.base, design, pay, 0, penalty_factor * BASE_PENALTY)
            _, offset, design = replace(self, base=base)._build_inputs(signings)
            price = _fit_pay(self.price, design, pay, offset, penalty_factor * RIDGE_PENALTY)
        return replace(self, base=base, price=price)

    def predict(self, players: pl.DataFrame) -> pl.DataFrame:
        """Return a row per player and legal `term_years`, for `players` of one season.

        `cap_hit` and its bounds are given the term; `market_value` and its bounds are not.
        """
        with limit_blas_threads():
            inputs = self._build_inputs(players)
            pay, term_pay = self._predict_pay(inputs), self._predict_term_pay(inputs)
            logits = inputs.design @ np.reshape(self.term, (-1, len(_TERM_BASIS))) @ _TERM_BASIS
        probabilities = softmax(logits, axis=1)
        term_count = players["max_term_years"][0]
        # A player who would get more than the maximum term gets the maximum.
        probabilities[:, term_count - 1] = probabilities[:, term_count - 1 :].sum(axis=1)
        term_pay = term_pay[:, :term_count].ravel()
        return players[np.arange(players.height).repeat(term_count)].select(
            "season",
            "player_id",
            pl.Series("term_years", np.tile(TERMS[:term_count], players.height), pl.Int32),
            pl.Series("term_probability", probabilities[:, :term_count].ravel()),
            *_build_money_columns(MARKET_COLUMNS, pay.repeat(term_count), self.price_interval),
            *_build_money_columns(_TERM_PRICE_COLUMNS, term_pay, self.term_price_interval),
        )

    def predict_price(self, players: pl.DataFrame) -> pl.DataFrame:
        """Return the `MARKET_COLUMNS` of `predict`, with one row per player."""
        with limit_blas_threads():
            pay = self._predict_pay(self._build_inputs(players))
        return players.select(_build_money_columns(MARKET_COLUMNS, pay, self.price_interval))

    def _build_inputs(self, players: pl.DataFrame) -> _PriceInputs:
        scores = self._standardize_features(players)
        offset = _build_base_design(scores) @ self.base
        return _PriceInputs(scores, offset, _build_price_design(scores, offset))

    def _predict_pay(self, inputs: _PriceInputs) -> FloatArray:
        """Return pay in pay units."""
        return compute_softplus(inputs.offset + inputs.design @ self.price)

    def _predict_term_pay(self, inputs: _PriceInputs) -> FloatArray:
        """Return pay in pay units, with a column for each of `TERMS`."""
        scores, offset, design = inputs
        shared, by_term = np.split(np.array(self.term_price), [design.shape[1]])
        term_effects = np.column_stack(
            [
                _build_term_design(scores, offset, np.full(len(scores), term)) @ by_term
                for term in TERMS
            ]
        )
        return compute_softplus((offset + design @ shared)[:, None] + term_effects)

    def _standardize_features(self, players: pl.DataFrame) -> FloatArray:
        """Return standard scores. An unknown feature is at its mean."""
        scores = (players["features"].to_numpy() - self.feature_means) / self.feature_deviations
        return np.nan_to_num(scores).clip(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)


def _get_pay(signings: pl.DataFrame) -> FloatArray:
    pay = (signings["new_cap_hit"] - signings["minimum_salary"]) / signings["pay_unit"]
    return pay.clip(0).to_numpy()


def _get_terms(signings: pl.DataFrame) -> IntegerArray:
    return signings["new_term_years"].clip(1, MAX_PRICED_TERM_YEARS).to_numpy()


def _fit_pay(
    prior: list[float],
    design: FloatArray,
    pay: FloatArray,
    offset: FloatArray | float,
    ridge_penalty: float,
) -> list[float]:
    mean = np.array(prior) if prior else np.zeros(design.shape[1])
    return fit_softplus_median(design, pay, offset, mean, ridge_penalty, LOSS_SMOOTHING).tolist()


def _build_money_columns(
    names: tuple[str, ...], pay: FloatArray, interval: list[list[float]]
) -> list[pl.Expr]:
    """Return `pay` and its lower and upper bound as legal salaries, in the columns `names`."""
    knots, *residuals = interval
    bounds = (pay + np.interp(pay, knots, residual) for residual in residuals)
    return [
        (pl.col("minimum_salary") + pl.lit(pl.Series(values)) * pl.col("pay_unit"))
        .clip("minimum_salary", "maximum_salary")
        .round()
        .alias(name)
        for name, values in zip(names, (pay, *bounds), strict=True)
    ]


def _build_base_design(scores: FloatArray) -> FloatArray:
    by_position = select_features(scores, "is_defence") * select_features(
        scores, "points", "last_points", "minutes", "last_minutes"
    )
    return np.column_stack([np.full(len(scores), INTERCEPT_SCALE), scores, by_position])


def _center_base_pay(offset: FloatArray) -> FloatArray:
    """Return the base model's pay as a column of about zero mean and unit variance."""
    return compute_softplus(offset)[:, None] / 2 - 1


def _build_price_design(scores: FloatArray, offset: FloatArray) -> FloatArray:
    base_pay = _center_base_pay(offset)
    interactions = select_features(scores, *_PRICE_INTERACTIONS, "last_games", "last_points")
    kernel_inputs = np.hstack([scores, base_pay]) / KERNEL_LENGTH_SCALE
    return np.hstack(
        [
            _build_base_design(scores),
            np.maximum(offset[:, None] - SPLINE_KNOTS, 0) / 2,
            base_pay * interactions,
            KERNEL_AMPLITUDE * compute_fourier_features(kernel_inputs, FREQUENCY_COUNT),
        ]
    )


def _build_term_design(scores: FloatArray, offset: FloatArray, terms: IntegerArray) -> FloatArray:
    base_pay, log_term = _center_base_pay(offset), np.log(terms / 2)[:, None]
    return np.hstack(
        [
            INTERCEPT_SCALE * log_term,
            log_term * np.hstack([base_pay, select_features(scores, *_PRICE_INTERACTIONS)]),
            terms[:, None] == TERMS,
            (terms[:, None] == 1) * base_pay,
        ]
    )


def _fit_interval(predictions: FloatArray, pay: FloatArray) -> list[list[float]]:
    knots = np.quantile(predictions, np.linspace(0.05, 0.95, 10))
    neighbour_count = max(MIN_NEIGHBOUR_COUNT, int(len(pay) * NEIGHBOUR_FRACTION))
    neighbours = np.argsort(abs(predictions - knots[:, None]), kind="stable")[:, :neighbour_count]
    lower, upper = np.quantile((pay - predictions)[neighbours], RESIDUAL_QUANTILES, axis=1)
    return [knots.tolist(), lower.clip(max=0).tolist(), upper.clip(0).tolist()]
