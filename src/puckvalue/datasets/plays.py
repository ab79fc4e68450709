"""Play between stoppages, as a continuous-time Markov chain with competing risks.

The possessing team is in one of five phases, each with a base rate for nine outcomes. Its log rate
ratio `r` is linear in on-ice skill, manpower, home ice and the score. The rates of ADVANCE and
SHOOT are multiplied by `exp(r)`, and those of the three turnovers by `exp(-r)`.

With passes, ADVANCE is a completed pass and UNRECORDED_TURNOVER a failed one. Each skater has an
equal share of both rates, multiplied by `exp(s)` and `exp(-s)` for a passing skill of `s`.
"""

import math

import numpy as np

from puckvalue.datasets import shifts, shots, state
from puckvalue.datasets.state import (
    ATTACK,
    DISCIPLINE,
    NEUTRAL,
    RUSH,
    Game,
    compile_internal,
    sample_bernoulli,
)

# Outcomes, for the possessing team. GIVEAWAY, TAKEAWAY and HIT follow `state.RTSS_EVENT_TYPES`.
(
    ADVANCE,
    SHOOT,
    UNRECORDED_TURNOVER,
    GIVEAWAY,
    TAKEAWAY,
    HIT,
    STOPPAGE,
    PENALTY_TAKEN,
    PENALTY_DRAWN,
    OUTCOME_COUNT,
) = range(10)
BASE_RATES_PER_HOUR = np.array(
    [
        [400, 0, 55, 42, 19, 62, 34, 1.4, 1.2],  # BREAKOUT
        [480, 9, 260, 13, 17, 29, 36, 2.2, 3.2],  # NEUTRAL
        [0, 195, 210, 19, 20, 64, 30, 2.2, 6.4],  # ATTACK
        [700, 520, 200, 19, 20, 64, 30, 2.2, 12.0],  # RUSH
        [600, 1800, 700, 0, 0, 0, 0, 0.0, 12.0],  # REBOUND
    ]
)
# The goal difference per hour caused by a unit change in each quantity, measured by simulation.
GOALS_PER_LOG_RATE_RATIO = 5.6
GOALS_PER_FACEOFF_PROBABILITY = 1.0
GOALS_PER_PENALTY_RATE_RATIO = 0.5
GOALS_PER_PASSING_LOG_RATE_RATIO = 0.8

# Completed passes within the offensive zone, which do not change the phase.
ATTACK_PASSES_PER_HOUR = 500

HOME_LOG_RATE_RATIO = 0.022
LOG_RATE_RATIO_PER_SKATER = 0.33
LOG_RATE_RATIO_PER_GOAL_DEFICIT = 0.015
FIGHT_PROBABILITY = 0.028
# These two are indexed by phase. The possessing team attacks toward +x.
X_RANGE_FEET = np.array([[-97.0, -26], [-24, 24], [26, 97], [26, 97], [26, 97]])
STOPPAGE_REASONS = np.array([state.ICING, state.OFFSIDE] + 3 * [state.PUCK_IN_NETTING])


@compile_internal
def compute_outcome_rates(game: Game) -> float:
    """Write the rate per hour of each outcome to `game.weights`, and return the total rate."""
    side, opponent = game.possession_side, 1 - game.possession_side
    rates, skill = game.weights, game.on_ice_skill
    advantage = game.skater_count[side] - game.skater_count[opponent]
    deficit = min(max(game.goals[opponent] - game.goals[side], -2), 2)
    ratio = math.exp(
        (skill[side, state.OFFENCE] - skill[opponent, state.DEFENCE]) / GOALS_PER_LOG_RATE_RATIO
        + (HOME_LOG_RATE_RATIO * (side == state.HOME) + LOG_RATE_RATIO_PER_SKATER * advantage)
        + LOG_RATE_RATIO_PER_GOAL_DEFICIT * deficit
    )
    for outcome in range(OUTCOME_COUNT):
        multiplier = ratio if outcome <= SHOOT else 1 / ratio if outcome <= TAKEAWAY else 1.0
        rates[outcome] = multiplier * BASE_RATES_PER_HOUR[game.phase, outcome]
    if game.has_passes:
        rates[ADVANCE] += ATTACK_PASSES_PER_HOUR * (game.phase == ATTACK)
        for outcome in (ADVANCE, UNRECORDED_TURNOVER):
            total_weight = 0.0
            for index in range(game.skater_count[side]):
                total_weight += _compute_passer_weight(game, index, outcome == ADVANCE)
            rates[outcome] *= total_weight / game.skater_count[side]
    if game.is_net_empty[opponent] and game.phase < ATTACK:
        rates[SHOOT] += 70
    for outcome, penalized_side in ((PENALTY_TAKEN, side), (PENALTY_DRAWN, opponent)):
        multiplier = max(1 - skill[penalized_side, DISCIPLINE] / GOALS_PER_PENALTY_RATE_RATIO, 0.0)
        rates[outcome] *= multiplier * (shifts.count_minors(game, penalized_side) < 2)
    return state.sum_weights(rates[:OUTCOME_COUNT])


@compile_internal
def simulate_outcome(game: Game, events: np.ndarray) -> None:
    """Sample and apply one outcome, from the rates that `compute_outcome_rates` wrote."""
    outcome = state.sample_categorical(game.weights[:OUTCOME_COUNT])
    side, phase = game.possession_side, game.phase
    if outcome == ADVANCE:
        end_phase = RUSH if phase == NEUTRAL and sample_bernoulli(0.12) else min(phase + 1, ATTACK)
        if game.has_passes:
            _record_pass(game, events, end_phase, outcome == ADVANCE)
        game.phase = end_phase
    elif outcome == SHOOT:
        shots.simulate_shot(game, events)
    elif outcome == STOPPAGE:
        state.append_event(game, events, state.STOPPAGE).detail = STOPPAGE_REASONS[phase]
        game.is_stopped = True
    elif outcome >= PENALTY_TAKEN:
        _simulate_penalty(game, events, side if outcome == PENALTY_TAKEN else 1 - side)
    else:
        if outcome != UNRECORDED_TURNOVER:
            _record_rtss_event(game, events, outcome)
        elif game.has_passes:
            _record_pass(game, events, min(phase + 1, ATTACK), outcome == ADVANCE)
            recoverer = shifts.sample_skater(game, 1 - side)
            _append_action(game, events, state.PUCK_RECOVERY, 1 - side, recoverer)
        if outcome != HIT or sample_bernoulli(0.3):
            game.possession_side, game.phase = 1 - side, ATTACK - min(phase, ATTACK)
            if outcome in (GIVEAWAY, TAKEAWAY) and phase != ATTACK and sample_bernoulli(0.45):
                game.phase = RUSH if phase < ATTACK else NEUTRAL


@compile_internal
def simulate_faceoff(game: Game, events: np.ndarray) -> None:
    side, phase = game.possession_side, game.phase
    x_feet, y_feet = 0.0, 0.0
    if phase != state.CENTRE_ICE:
        x_feet = 69.0 * (min(phase, ATTACK) - 1) if phase != NEUTRAL else 20.0
        y_feet = 22.0 if sample_bernoulli(0.5) else -22.0
    skill_difference = (
        game.skill[side, game.on_ice[side, 0], state.FACEOFFS]
        - game.skill[1 - side, game.on_ice[1 - side, 0], state.FACEOFFS]
    )
    if not sample_bernoulli(0.5 + skill_difference / GOALS_PER_FACEOFF_PROBABILITY):
        side, x_feet = 1 - side, -x_feet
    event = state.append_event(game, events, state.FACEOFF)
    state.set_actor(game, event, side, game.on_ice[side, 0], x_feet, y_feet)
    event.opponent_id = game.player_id[1 - side, game.on_ice[1 - side, 0]]
    game.possession_side, game.phase, game.is_stopped = side, ATTACK - event.zone, False


@compile_internal
def _sample_location(phase: int) -> tuple[float, float]:
    x_feet = state.sample_uniform(X_RANGE_FEET[phase, 0], X_RANGE_FEET[phase, 1])
    # The rink narrows at its rounded corners.
    return x_feet, state.sample_uniform(-1.0, 1.0) * min(41.0, 122 - abs(x_feet))


@compile_internal
def _compute_passer_weight(game: Game, index: int, is_successful: bool) -> float:
    """Return the relative rate of such passes by skater `index` of the possessing team."""
    skill = game.passing_skill[game.possession_side, game.on_ice[game.possession_side, index]]
    return math.exp((skill if is_successful else -skill) / GOALS_PER_PASSING_LOG_RATE_RATIO)


@compile_internal
def _record_pass(game: Game, events: np.ndarray, end_phase: int, is_successful: bool) -> None:
    """Append a pass from the zone of the current phase to that of `end_phase`."""
    side = game.possession_side
    skater_count = game.skater_count[side]
    for index in range(skater_count):
        game.weights[index] = _compute_passer_weight(game, index, is_successful)
    passer = state.sample_categorical(game.weights[:skater_count])
    receiver = (passer + 1 + int(np.random.random() * (skater_count - 1))) % skater_count
    event = _append_action(game, events, state.PASS, side, game.on_ice[side, passer])
    event.receiver_id = game.player_id[side, game.on_ice[side, receiver]]
    event.is_successful = is_successful
    x_feet, y_feet = _sample_location(end_phase)
    direction = state.get_attack_direction(game, side)
    event.end_x_feet, event.end_y_feet = direction * x_feet, direction * y_feet


@compile_internal
def _append_action(
    game: Game, events: np.ndarray, event_type: int, side: int, slot: int
) -> state.Event:
    """Append an action at a random location in the zone of the current phase."""
    x_feet, y_feet = _sample_location(game.phase)
    event = state.append_event(game, events, event_type)
    has_possession = side == game.possession_side
    state.set_actor(game, event, side, slot, x_feet if has_possession else -x_feet, y_feet)
    return event


@compile_internal
def _record_rtss_event(game: Game, events: np.ndarray, outcome: int) -> None:
    """Append a giveaway, takeaway or hit, with the rink's `recording_probability`."""
    if sample_bernoulli(game.recording_probability[outcome - GIVEAWAY]):
        side = game.possession_side if outcome == GIVEAWAY else 1 - game.possession_side
        event_type = state.RTSS_EVENT_TYPES[outcome - GIVEAWAY]
        event = _append_action(game, events, event_type, side, shifts.sample_skater(game, side))
        if outcome == HIT:
            event.opponent_id = game.player_id[1 - side, shifts.sample_skater(game, 1 - side)]


@compile_internal
def _simulate_penalty(game: Game, events: np.ndarray, side: int) -> None:
    """Penalize `side` with a minor, or both sides with a fighting major."""
    skater_count = game.skater_count[side]
    for index in range(skater_count):
        skill = game.skill[side, game.on_ice[side, index], DISCIPLINE]
        game.weights[index] = max(1 / skater_count - skill / GOALS_PER_PENALTY_RATE_RATIO, 0.01)
    offender = game.on_ice[side, state.sample_categorical(game.weights[:skater_count])]
    opponent = shifts.sample_skater(game, 1 - side)
    is_fight = game.fight_end <= game.clock and sample_bernoulli(FIGHT_PROBABILITY)
    for _ in range(1 + is_fight):
        event = _append_action(game, events, state.PENALTY, side, offender)
        event.opponent_id = game.player_id[1 - side, opponent]
        event.penalty_minutes = 5 if is_fight else 2
        end_time = game.penalty_end[side, offender] = game.clock + 60 * event.penalty_minutes
        if is_fight:
            event.detail, game.fight_end = state.FIGHTING, end_time
        else:
            event.detail = state.FIRST_MINOR + int(len(state.MINORS) * np.random.random())
            index = int(game.minor_end[side, 0] > game.clock)
            game.minor_end[side, index], game.minor_slot[side, index] = end_time, offender
        side, offender, opponent = 1 - side, opponent, offender
    game.possession_side, game.phase, game.is_stopped = side, NEUTRAL if is_fight else ATTACK, True
