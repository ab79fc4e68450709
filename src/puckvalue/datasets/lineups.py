"""Lineup selection for each round: the dressed players, the depth charts and the starting goalie.

A round is a date on which each team plays at most once. A player is identified here by an index
into `players.ravel()` at the start of the season.
"""

from dataclasses import dataclass

import numpy as np

from puckvalue.datasets.players import (
    CENTRE,
    DEFENCEMAN,
    GOALIE,
    ROSTER_ROLES,
    WINGER,
    compute_reputation,
    compute_skills,
)
from puckvalue.datasets.state import DEFENCE, GOALIE_SLOT, OFFENCE, SLOT_COUNT

SLOT_ROLES = np.array(4 * [CENTRE, WINGER, WINGER] + 6 * [DEFENCEMAN] + [GOALIE])
TRADES_PER_TEAM = 0.5
INJURY_PROBABILITY = 0.018
RECOVERY_PROBABILITY = 0.15
# A coach's rating of a player, in goals per hour, is reputation plus two Gaussian noise terms:
# one resampled every NOISE_BLOCK_ROUNDS rounds, and one resampled every round.
NOISE_BLOCK_ROUNDS = 6
BLOCK_NOISE_SCALE = 0.1
ROUND_NOISE_SCALE = 0.05
GOALIE_START_PROBABILITIES = (0.62, 0.33, 0.05)  # By descending rating.


@dataclass(frozen=True)
class Lineups:
    dressed: np.ndarray  # Player indices by round, team and slot.
    depth_charts: np.ndarray  # Skater slots by round, team, situation and rank.
    final_rosters: np.ndarray  # Player indices by team and roster spot, after all trades.


def select_lineups(
    players: np.ndarray,
    season: int,
    round_count: int,
    playoff_round_count: int,
    rng: np.random.Generator,
) -> Lineups:
    rosters = _simulate_trades(len(players), round_count, playoff_round_count, rng)
    rounds, shape = np.arange(len(rosters)), (len(rosters), players.size)
    block_noise = rng.normal(0, BLOCK_NOISE_SCALE, shape)[rounds // NOISE_BLOCK_ROUNDS]
    reputation = compute_reputation(players, season).ravel()
    ratings = reputation + block_noise + rng.normal(0, ROUND_NOISE_SCALE, shape)
    priority = (ratings - 10 * _simulate_injuries(shape, rng))[rounds[:, None, None], rosters]

    dressed = np.take_along_axis(rosters, _assign_slots(priority, ROSTER_ROLES), axis=-1)
    is_goalie = ROSTER_ROLES == GOALIE
    starter_ranks = rng.choice(3, (*rosters.shape[:2], 1), p=GOALIE_START_PROBABILITIES)
    goalie_order = np.argsort(-priority[..., is_goalie], stable=True)
    starters = np.take_along_axis(goalie_order, starter_ranks, axis=-1)
    dressed[..., GOALIE_SLOT:] = np.take_along_axis(rosters[..., is_goalie], starters, axis=-1)

    skills = compute_skills(players, season).reshape(players.size, -1)
    offence_ratings = ratings + skills[:, OFFENCE] - skills[:, DEFENCE]
    defence_ratings = block_noise + skills[:, DEFENCE] - 0.2 * reputation
    depth_charts = [
        _assign_slots(scores[rounds[:, None, None], dressed], SLOT_ROLES)[..., :GOALIE_SLOT]
        # EVEN_STRENGTH, POWER_PLAY, PENALTY_KILL, THREE_ON_THREE.
        for scores in (ratings, offence_ratings, defence_ratings, offence_ratings)
    ]
    return Lineups(dressed, np.stack(depth_charts, axis=2), rosters[-1])


def _assign_slots(scores: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """Return an index into the last axis for each slot, by descending score within each role."""
    assignments = np.empty((*scores.shape[:-1], SLOT_COUNT), int)
    for role in np.unique(roles):
        candidates, slots = np.flatnonzero(roles == role), np.flatnonzero(role == SLOT_ROLES)
        order = np.argsort(-scores[..., candidates], stable=True)
        assignments[..., slots] = candidates[order[..., : len(slots)]]
    return assignments


def _simulate_trades(
    team_count: int, round_count: int, playoff_round_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Return player indices by round, team and roster spot, with one-for-one mid-season trades."""
    opening_rosters = np.arange(team_count * len(ROSTER_ROLES)).reshape(team_count, -1)
    rosters = np.tile(opening_rosters, (round_count + playoff_round_count, 1, 1))
    trade_rounds = rng.uniform(0.25, 0.8, int(TRADES_PER_TEAM * team_count)) * round_count
    for trade_round in np.sort(trade_rounds).astype(int):
        teams, spot = rng.choice(team_count, 2, replace=False), rng.integers(len(ROSTER_ROLES))
        rosters[trade_round:, teams, spot] = rosters[trade_round:, teams[::-1], spot]
    return rosters


def _simulate_injuries(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Return injury flags by round and player, from a two-state Markov chain."""
    uniforms = rng.random(shape)
    is_injured = uniforms < INJURY_PROBABILITY
    for index in range(1, len(uniforms)):
        is_unrecovered = uniforms[index] > RECOVERY_PROBABILITY
        is_injured[index] = np.where(is_injured[index - 1], is_unrecovered, is_injured[index])
    return is_injured
