"""Dividing each stint's value among its skaters, by RAPM on one season.

A row is one side's attack in a stint:

    value / hours = context @ weights + sum(attackers' coefficients) + sum(defenders' coefficients)

A coefficient's prior mean is linear in the skater's box-score features, and those weights are
fitted in the same ridge regression. A skater is credited with the coefficient times the hours
played, plus an equal share of each row's residual. A unit's credits therefore add up to its
results, adjusted for its opponents, the score, zone starts, rest and the rink.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.player_ratings.season_data import (
    CONTEXT_COUNT,
    EVEN_STRENGTH,
    POWER_PLAY,
    SeasonData,
)
from puckvalue.schema.constants import MAX_SKATERS
from puckvalue.schema.expressions import HOME_SIGN, IS_PENALTY, IS_UNBLOCKED
from puckvalue.stats.arrays import BooleanArray, FloatArray
from puckvalue.stats.ridge import compute_variance_fractions, solve_ridge
lazy from puckvalue.stats.indicators import IndicatorMatrix

# Ridge penalties in hours: of a skater's coefficient, of the weight of a standardised feature, of a
# rink, and of the context. The skaters' are stiffer than the rating's, which is shrunk afterwards.
EVEN_STRENGTH_PENALTY_HOURS = 40.0
SPECIAL_TEAMS_PENALTY_HOURS = 10.0
FEATURE_PENALTY_HOURS = 100.0
RINK_PENALTY_HOURS = 50.0
CONTEXT_PENALTY_HOURS = 0.01


@dataclass(frozen=True)
class OnIceValue:
    """Goals credited to each appearance as an attacker and as a defender; more is better."""

    attack: FloatArray
    defense: FloatArray
    # For each player, the posterior variance of either coefficient, in (goals per 60)².
    variances: FloatArray
    # For each stint and side, the value of the attack that the regression does not explain.
    residuals: FloatArray


def compute_even_strength_value(data: SeasonData, features: FloatArray) -> OnIceValue:
    """Attribute expected goals, and the change in the Markov model's state value, in each stint.

    The change in state value credits a unit for leaving the next one better placed than it began.
    """
    values = data.outcomes["expected_goals"]
    if data.is_goal_valued:
        previous_manpower = (
            pl.when(pl.col("impact").is_not_null()).then("manpower_diff").forward_fill().shift()
        )
        # Shots are already counted, and a change of manpower belongs to the penalty.
        change = pl.col("home_drift") + HOME_SIGN * (
            pl.col("impact") - pl.col("shot_value").fill_null(0) * IS_UNBLOCKED
        )
        home_change = data.sum_stint_events(change * ((previous_manpower == 0) & ~IS_PENALTY))
        values = values + home_change[:, None] * [0.5, -0.5]
    return _attribute_values(
        data, values, data.situations == EVEN_STRENGTH, features, EVEN_STRENGTH_PENALTY_HOURS
    )


def compute_special_teams_value(data: SeasonData, features: FloatArray) -> OnIceValue:
    """Attribute each power play's net expected goals to the power play and the penalty kill."""
    values = data.outcomes["expected_goals"]
    is_row = data.situations == POWER_PLAY
    return _attribute_values(
        data, values - values[:, ::-1], is_row, features, SPECIAL_TEAMS_PENALTY_HOURS
    )


def _attribute_values(
    data: SeasonData,
    values: FloatArray,
    is_row: BooleanArray,
    features: FloatArray,
    penalty_hours: float,
) -> OnIceValue:
    """Fit and apply the regression on the stints and sides in `is_row`."""
    # These index the arrays of shape (stint_count, 2), once flattened.
    rows = np.flatnonzero(is_row)
    opposing_rows, stints = rows ^ 1, rows // 2
    games = data.stint_games[stints]
    player_count, skaters = len(features), data.stints.skaters.reshape(-1, MAX_SKATERS)
    rinks = data.games["home_team"].fill_null("").rank("dense").to_numpy().astype(np.int32) - 1
    defenders = skaters.take(opposing_rows, axis=0)
    defenders += (defenders >= 0) * np.int32(player_count)
    columns = [skaters.take(rows, axis=0), defenders, 2 * player_count + rinks[games, None]]
    design = IndicatorMatrix(np.hstack(columns), 2 * player_count + rinks.max() + 1)
    context = np.hstack(
        [
            data.context.reshape(-1, CONTEXT_COUNT).take(rows, axis=0),
            *(data.stints.is_net_empty.take(side[:, None]) for side in (rows, opposing_rows)),
        ],
        dtype=np.float64,
    )
    hours, targets = data.stint_hours[stints], values.take(rows)

    is_fitted = data.is_counted_game[games]
    weights, fitted_targets = hours * is_fitted, targets * is_fitted
    weighted_context = context * weights[:, None]
    cross_gram = design.sum_by_column(weighted_context)
    gram = np.block(
        [[design.compute_gram(weights), cross_gram], [cross_gram.T, context.T @ weighted_context]]
    )
    moments = np.append(design.sum_by_column(fitted_targets), fitted_targets @ context)
    penalty = np.repeat(
        [penalty_hours, RINK_PENALTY_HOURS, CONTEXT_PENALTY_HOURS],
        [2 * player_count, rinks.max() + 1, context.shape[1]],
    )
    loadings = np.zeros((len(gram), 2 * features.shape[1]))
    loadings[: 2 * player_count] = np.kron(np.eye(2), features)
    coefficients = _solve_with_fitted_prior(gram, moments, penalty, loadings)

    sparse_coefficients, context_weights = np.split(coefficients, [design.column_count])
    row_residuals = targets - hours * (
        design.sum_by_row(sparse_coefficients) + context @ context_weights
    )
    residuals = np.zeros(values.shape)
    residuals.put(rows, row_residuals)
    row_hours = data.stint_hours[:, None] * is_row
    players = data.appearances["player_index"].to_numpy()
    # The hours and the shares of residuals: as attackers, then as defenders.
    counts = data.stints.skater_counts
    amounts = [row_hours, residuals / counts, row_hours[:, ::-1], residuals[:, ::-1] / counts]
    totals = data.sum_on_ice(np.stack(amounts, axis=2)).T
    attack = totals[0] * coefficients[players] + totals[1]
    defense = totals[2] * coefficients[player_count + players] + totals[3]
    noise_variance = row_residuals**2 @ is_fitted / max(float(weights.sum()), 1)
    fractions = compute_variance_fractions(
        gram[:player_count, :player_count], penalty[:player_count]
    )
    return OnIceValue(attack, -defense, fractions * noise_variance / penalty_hours, residuals)


def _solve_with_fitted_prior(
    gram: FloatArray, moments: FloatArray, penalty: FloatArray, loadings: FloatArray
) -> FloatArray:
    """Return `deviations + loadings @ weights`, with both vectors fitted by ridge regression."""
    # A column with no hours has no deviation, and leaving it out shrinks the system.
    used = np.flatnonzero(gram.diagonal())
    gram, moments, used_loadings = gram[used].take(used, axis=1), moments[used], loadings[used]
    gram_loadings = gram @ used_loadings
    solution = solve_ridge(
        np.block([[gram, gram_loadings], [gram_loadings.T, used_loadings.T @ gram_loadings]]),
        np.append(moments, used_loadings.T @ moments)[:, None],
        np.append(penalty[used], np.full(loadings.shape[1], FEATURE_PENALTY_HOURS)),
    )[:, 0]
    coefficients = loadings @ solution[len(used) :]
    coefficients[used] += solution[: len(used)]
    return coefficients
