"""Simulation of one season: the round-robin schedule, then the playoffs."""

from dataclasses import dataclass

import numpy as np

from puckvalue.datasets.game import simulate_games
from puckvalue.datasets.lineups import Lineups, select_lineups
from puckvalue.datasets.players import compute_skills, get_opening_day, subtract_role_means
from puckvalue.datasets.state import GAME_DTYPE, HOME, OFFENCE

REGULAR_SEASON_DAYS = 186
MAX_PLAYOFF_TEAMS = 8
MAX_SERIES_GAMES = 3
# Offsets of `game_number`, the last six digits of a game id.
REGULAR_SEASON_OFFSET = 20_000
PLAYOFF_OFFSET = 30_000

SCHEDULE_DTYPE = np.dtype([("game_number", "i8"), ("round", "i8"), ("teams", "i8", (2,))])


@dataclass(frozen=True)
class Season:
    year: int
    schedule: np.ndarray
    dates: np.ndarray
    games: np.ndarray
    events: np.ndarray
    lineups: Lineups


def generate_rink_biases(team_count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Return the scorer bias of each team's rink, keyed by GAME_DTYPE field."""
    return {
        "recording_probability": rng.uniform(0.6, 1.0, (team_count, 3)),
        "distance_scale": rng.uniform(0.95, 1.05, team_count),
    }


def simulate_season(
    players: np.ndarray,
    rink_biases: dict[str, np.ndarray],
    year: int,
    round_count: int,
    rng: np.random.Generator,
    passing_skills: np.ndarray | None,
) -> Season:
    """Simulate one season, with passes if there are `passing_skills`."""
    team_count = len(players)
    lineups = select_lineups(players, year, round_count, 3 * MAX_SERIES_GAMES, rng)
    # Centring skill on the dressed players keeps the league's scoring rate constant.
    game_counts = np.bincount(lineups.dressed.ravel(), minlength=players.size)
    skills = subtract_role_means(compute_skills(players, year), game_counts.reshape(players.shape))
    skills = skills.reshape(players.size, -1)
    batches = []

    def simulate_batch(schedule: np.ndarray) -> np.ndarray:
        """Simulate `schedule`, append it to `batches`, and return each team's win count."""
        games = np.zeros(len(schedule), GAME_DTYPE)
        lineup_index = (schedule["round"][:, None], schedule["teams"])
        dressed = lineups.dressed[lineup_index]
        games["seed"] = rng.integers(2**32, size=len(games))
        games["is_playoff"] = schedule["game_number"] > PLAYOFF_OFFSET
        games["player_id"], games["skill"] = players["player_id"].ravel()[dressed], skills[dressed]
        games["usage_weight"] = np.exp(1.3 * skills[:, OFFENCE])[dressed]
        games["depth_chart"] = lineups.depth_charts[lineup_index]
        if passing_skills is not None:
            games["has_passes"], games["passing_skill"] = True, passing_skills.ravel()[dressed]
        for field, biases in rink_biases.items():
            games[field] = biases[schedule["teams"][:, HOME]]
        batches.append((schedule, games, simulate_games(games)))
        winners = schedule["teams"][np.arange(len(games)), games["goals"].argmax(axis=1)]
        return np.bincount(winners, minlength=team_count)

    wins = simulate_batch(_build_schedule(team_count, round_count, rng))
    qualifier_count = min(MAX_PLAYOFF_TEAMS, 2 ** max(team_count.bit_length() - 2, 1))
    seeds, stage = np.argsort(-wins, stable=True)[:qualifier_count], 0
    while len(seeds) > 1:
        matchups, wins = np.c_[seeds, seeds[::-1]][: len(seeds) // 2], np.zeros_like(wins)
        for game_index in range(MAX_SERIES_GAMES):
            active_series = np.flatnonzero(wins[matchups].max(axis=1) <= MAX_SERIES_GAMES // 2)
            schedule = np.zeros(len(active_series), SCHEDULE_DTYPE)
            schedule["game_number"] = (
                PLAYOFF_OFFSET + 100 * (stage + 1) + 10 * (active_series + 1) + game_index + 1
            )
            schedule["round"] = round_count + MAX_SERIES_GAMES * stage + game_index
            schedule["teams"] = matchups[active_series, :: -1 if game_index % 2 else 1]
            wins += simulate_batch(schedule)
        seeds, stage = seeds[wins[seeds] > MAX_SERIES_GAMES // 2], stage + 1

    schedule, games, events = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    days = np.minimum(schedule["round"], round_count) * REGULAR_SEASON_DAYS // round_count
    days += 2 * (schedule["round"] - round_count).clip(0)
    return Season(year, schedule, get_opening_day(year) + days, games, events, lineups)


def _build_schedule(team_count: int, round_count: int, rng: np.random.Generator) -> np.ndarray:
    """Repeat a round robin by the circle method. The team with fewer home games is at home."""
    schedule = np.zeros((round_count, team_count // 2), SCHEDULE_DTYPE)
    teams, home_game_counts = rng.permutation(team_count), np.zeros(team_count, int)
    for round_index in range(round_count):
        circle = np.r_[teams[0], np.roll(teams[1:], round_index)]
        pairs = np.c_[circle, circle[::-1]][: team_count // 2]
        pairs = np.take_along_axis(pairs, np.argsort(home_game_counts[pairs], stable=True), axis=1)
        home_game_counts[pairs[:, HOME]] += 1
        schedule["round"][round_index], schedule["teams"][round_index] = round_index, pairs
    schedule["game_number"].flat = REGULAR_SEASON_OFFSET + 1 + np.arange(schedule.size)
    return schedule.ravel()
