"""The compiled loops of the season simulation, over one batch of simulated seasons.

The regular season's arrays end in the simulation axis, so that one game is played in every season
of the batch by SIMD instructions. Each season has its own xoroshiro64* generator (Blackman and
Vigna, "Scrambled Linear Pseudorandom Number Generators"), whose 32-bit words fill the lanes.

`team_odds` is exp(slope * strength) by team and simulation, so two teams' ratio is their odds on
neutral ice. `random_states` has shape (2, simulation).
"""

import numpy as np

from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel
from puckvalue.teams.results import REGULATION_LOSS

# A tally packs a team's count of each outcome into one integer, so that a game is one addition.
TALLY_BITS = 10
MAX_TALLY_COUNT = 2**TALLY_BITS - 1


@compile_kernel
def _draw_uniform(random_states: IntegerArray, simulation: int) -> np.float32:
    """Advance one generator, and return its top 24 bits as a value in [0, 1)."""
    first, second = random_states[0, simulation], random_states[1, simulation]
    bits = np.int32(np.uint32(first * np.uint32(0x9E3779BB)) >> np.uint32(8))
    second = np.uint32(second ^ first)
    rotated = (first << np.uint32(26)) | (first >> np.uint32(6))
    random_states[0, simulation] = rotated ^ second ^ (second << np.uint32(9))
    random_states[1, simulation] = (second << np.uint32(13)) | (second >> np.uint32(19))
    return np.float32(bits) * np.float32(2.0**-24)


@compile_kernel
def play_games(
    team_odds: FloatArray,
    random_states: IntegerArray,
    matchups: IntegerArray,
    game_odds: FloatArray,
    half_overtime_probability: np.float32,
    shootout_fraction: np.float32,
    outcomes: IntegerArray,
    tallies: IntegerArray,
    last_keys: FloatArray,
) -> None:
    """Draw each game's outcome in every simulation, and add it to both teams' `tallies`.

    Then draw the `last_keys`, which break the ties that remain in the standings.
    """
    for game in range(len(matchups)):
        home, away, odds = matchups[game, 0], matchups[game, 1], game_odds[game]
        for simulation in range(team_odds.shape[1]):
            home_odds = team_odds[home, simulation] * odds
            probability = home_odds / (home_odds + team_odds[away, simulation])
            overtime_width = min(
                half_overtime_probability, probability, np.float32(1) - probability
            )
            margin = _draw_uniform(random_states, simulation) - probability
            winner_outcome = np.int64(abs(margin) < overtime_width) + np.int64(
                abs(margin) < overtime_width * shootout_fraction
            )
            outcome = winner_outcome if margin < 0 else REGULATION_LOSS - winner_outcome
            outcomes[game, simulation] = outcome
        for simulation in range(team_odds.shape[1]):
            shift = TALLY_BITS * outcomes[game, simulation]
            tallies[home, simulation] += 1 << shift
            tallies[away, simulation] += (1 << TALLY_BITS * REGULATION_LOSS) >> shift
    for team in range(len(last_keys)):
        for simulation in range(team_odds.shape[1]):
            last_keys[team, simulation] = _draw_uniform(random_states, simulation)


@compile_kernel
def play_round(
    team_odds: FloatArray,
    random_states: IntegerArray,
    slots: IntegerArray,
    series_length: int,
    series_wins: IntegerArray,
    home_odds: float,
    winners: IntegerArray,
) -> None:
    """Write the winner of each pair of `slots`, whose home games follow the pattern 2-2-1-1-1.

    `series_wins` has the games already won, by team and opponent, and home ice multiplies the odds
    by `home_odds`. Playing every game leaves the winner unchanged, and fixes the number of draws.
    """
    bye = len(team_odds)
    for series in range(winners.shape[1]):
        for simulation in range(len(slots)):
            host, visitor = slots[simulation, 2 * series], slots[simulation, 2 * series + 1]
            if visitor == bye:
                winners[simulation, series] = host
                continue
            odds = team_odds[host, simulation] / team_odds[visitor, simulation]
            home_probability = odds / (odds + 1 / home_odds)
            away_probability = odds / (odds + home_odds)
            win_count = series_wins[host, visitor]
            for game in range(win_count + series_wins[visitor, host], series_length):
                is_home = game < 2 or (game >= 4 and game % 2 == 0)
                probability = home_probability if is_home else away_probability
                win_count += _draw_uniform(random_states, simulation) < probability
            winners[simulation, series] = host if 2 * win_count > series_length else visitor
