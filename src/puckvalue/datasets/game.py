"""The game loop: periods, overtime and the shootout."""

import math

import numpy as np

from puckvalue.datasets import plays, shifts, state
from puckvalue.datasets.state import GOALIE_SLOT, Game, append_event, compile_internal
from puckvalue.schema.constants import PERIOD_SECONDS, SECONDS_PER_HOUR
from puckvalue.stats.kernels import compile_allocating_kernel

OVERTIME_SECONDS = 300
SHOOTOUT_ROUNDS = 3
SHOOTOUT_GOAL_PROBABILITY = 0.31


def simulate_games(games: np.ndarray) -> np.ndarray:
    """Fill in the outputs of a GAME_DTYPE array, and return the events of all games in order."""
    # A game averages 310 events, or 1,100 with passes. Eight more games' worth allows for a playoff
    # game's many overtimes.
    events_per_game = 1400 if games["has_passes"].any() else 400
    events = np.zeros(events_per_game * (len(games) + 8), state.EVENT_DTYPE)
    return events[: _run_game_loop(games, events)]


@compile_internal
def _advance_clock(game: Game, seconds: int) -> None:
    game.clock += seconds
    for side in range(2):
        for index in range(game.skater_count[side]):
            game.toi_seconds[side, game.on_ice[side, index]] += seconds
        if not game.is_net_empty[side]:
            game.toi_seconds[side, GOALIE_SLOT] += seconds


@compile_internal
def _has_winner(game: Game) -> bool:
    return game.clock >= shifts.REGULATION_SECONDS and game.goals[0] != game.goals[1]


@compile_internal
def _simulate_period(game: Game, events: np.ndarray) -> None:
    game.period += 1
    duration = OVERTIME_SECONDS if shifts.is_three_on_three(game) else PERIOD_SECONDS
    period_start, period_end = game.clock, game.clock + duration
    game.phase, game.is_stopped = state.CENTRE_ICE, True
    while game.clock < period_end and not _has_winner(game):
        horizon = period_end  # The next scheduled change: the end of the period or of a minor.
        for side in range(2):
            shifts.change_lines(game, side)
            for index in range(2):
                if game.minor_end[side, index] > game.clock:
                    horizon = min(horizon, game.minor_end[side, index])
        if game.is_stopped:
            if game.clock == period_start:
                append_event(game, events, state.PERIOD_START)
            plays.simulate_faceoff(game, events)
        mean_seconds = SECONDS_PER_HOUR / plays.compute_outcome_rates(game)
        holding_seconds = max(int(0.5 - mean_seconds * math.log(1 - np.random.random())), 1)
        # The exponential holding time is memoryless, so it is resampled if it passes `horizon`.
        _advance_clock(game, min(holding_seconds, horizon - game.clock))
        if game.clock < horizon:
            plays.simulate_outcome(game, events)
    append_event(game, events, state.PERIOD_END)


@compile_internal
def _simulate_shootout(game: Game, events: np.ndarray) -> None:
    game.period += 1
    game.is_shootout = True
    append_event(game, events, state.PERIOD_START)
    attempt_index, home_lead, is_decided = 0, 0, False
    while not is_decided:
        side, round_index = attempt_index % 2, attempt_index // 2
        shooter = game.depth_chart[side, state.POWER_PLAY, round_index % GOALIE_SLOT]
        game.skater_count[side], game.skater_count[1 - side], game.on_ice[side, 0] = 1, 0, shooter
        event = append_event(game, events, state.SHOT)
        state.set_actor(game, event, side, shooter, state.sample_uniform(70.0, 83.0), 0.0)
        event.shot_type = 0
        if state.sample_bernoulli(SHOOTOUT_GOAL_PROBABILITY):
            event.event_type = state.GOAL
            home_lead += 1 - 2 * side
        # The home team shoots first, so the away team has one more attempt in mid-round.
        remaining_rounds = max(SHOOTOUT_ROUNDS - 1 - round_index, 0)
        is_decided = home_lead > remaining_rounds + 1 - side or -home_lead > remaining_rounds
        attempt_index += 1
    game.goals[int(home_lead < 0)] += 1
    append_event(game, events, state.SHOOTOUT_END)


@compile_allocating_kernel
def _run_game_loop(games: np.ndarray, events: np.ndarray) -> int:
    """Simulate each game from its `seed`, and return the total number of events."""
    event_count = 0
    for index in range(len(games)):
        game, game_events = games[index], events[event_count:]
        np.random.seed(game.seed)
        while not _has_winner(game):
            if shifts.is_three_on_three(game):  # A regular-season overtime ended in a tie.
                _simulate_shootout(game, game_events)
            else:
                _simulate_period(game, game_events)
        append_event(game, game_events, state.GAME_END)
        event_count += game.event_count
    return event_count
