"""Shot attempts: sampling of the shooter, the location, the shot type and the outcome."""

import math

import numpy as np

from puckvalue.datasets import shifts, state
from puckvalue.datasets.state import (
    FIRST_DEFENCE_SLOT,
    NULL_CODE,
    Game,
    compile_internal,
    sample_bernoulli,
    sample_uniform,
)
from puckvalue.schema.rink import GOAL_LINE_FEET

# One team's even-strength scoring rate. It converts finishing and saving skill, in goals per hour,
# to a multiplier of the goal probability.
GOALS_PER_HOUR = 2.6
# The ratio of a defenceman's goals to a forward's, at equal `usage_weight`.
DEFENCEMAN_GOAL_RATIO = 0.3

# These three are indexed by phase.
DEFENCEMAN_SHOOTER_ODDS = np.array([1.0, 1.0, 1.1, 0.3, 0.08])
FORWARD_RANGE_FEET = np.array([0.0, 0.0, 52.0, 42.0, 16.0])
PHASE_GOAL_LOG_ODDS = np.array([0.0, 0.0, 0.0, 0.35, 0.45])

# Columns follow SHOT_TYPES. The rows of weights are for shots within and beyond 20 feet.
SHOT_TYPE_WEIGHTS = np.array([[45.0, 10, 2, 18, 17, 5, 3], [58.0, 15, 22, 2, 2, 1, 0]])
SHOT_TYPE_GOAL_LOG_ODDS = np.array([0.0, 0.2, 0.25, -0.2, -0.1, -0.05, -0.7])


@compile_internal
def simulate_shot(game: Game, events: np.ndarray) -> None:
    side = game.possession_side
    shooter = _sample_by_usage(game, DEFENCEMAN_SHOOTER_ODDS[game.phase], NULL_CODE, NULL_CODE)
    distance_feet, angle = _sample_location(game, shooter)
    recorded_feet = distance_feet * game.distance_scale
    x_feet = GOAL_LINE_FEET - recorded_feet * math.cos(angle)
    if game.phase >= state.ATTACK:
        x_feet = max(x_feet, 26.0)
    y_feet = min(max(recorded_feet * math.sin(angle), -40.0), 40.0)
    shot_type = state.sample_categorical(SHOT_TYPE_WEIGHTS[int(distance_feet > 20)])
    event = state.append_event(game, events, state.SHOT)
    event.shot_type = shot_type

    if sample_bernoulli(min(0.07 + 0.005 * distance_feet, 0.4)):
        event.event_type, event.opponent_id = state.BLOCKED_SHOT, game.player_id[side, shooter]
        blocker, block_x_feet = shifts.sample_skater(game, 1 - side), x_feet + 0.3 * (80 - x_feet)
        state.set_actor(game, event, 1 - side, blocker, -block_x_feet, -0.7 * y_feet)
        return _resolve_loose_puck(game)
    state.set_actor(game, event, side, shooter, x_feet, y_feet)
    if sample_bernoulli(_compute_goal_probability(game, shooter, distance_feet, angle, shot_type)):
        _record_goal(game, event, shooter)
    elif game.is_net_empty[1 - side] or sample_bernoulli(0.28):
        event.event_type = state.MISSED_SHOT
        _resolve_loose_puck(game)
    elif sample_bernoulli(0.31):
        state.append_event(game, events, state.STOPPAGE).detail = state.GOALIE_STOPPED
        game.phase, game.is_stopped = state.ATTACK, True
    elif sample_bernoulli(0.17):
        game.phase = state.REBOUND
    else:
        _resolve_loose_puck(game)


@compile_internal
def _sample_by_usage(
    game: Game, defenceman_odds: float, first_excluded_slot: int, second_excluded_slot: int
) -> int:
    """Sample the slot of a skater of the possessing team, in proportion to `usage_weight`."""
    side = game.possession_side
    for index in range(game.skater_count[side]):
        slot = game.on_ice[side, index]
        odds = defenceman_odds if slot >= FIRST_DEFENCE_SLOT else 1.0
        is_eligible = slot != first_excluded_slot and slot != second_excluded_slot
        game.weights[index] = odds * game.usage_weight[side, slot] * is_eligible
    return game.on_ice[side, state.sample_categorical(game.weights[: game.skater_count[side]])]


@compile_internal
def _sample_location(game: Game, shooter: int) -> tuple[float, float]:
    """Return the distance to the net in feet, and the angle from the rink's axis in radians."""
    triangular_noise = np.random.random() - np.random.random()
    if game.phase < state.ATTACK:
        distance_feet = sample_uniform(68.0, 110.0) + 55 * (game.phase == state.BREAKOUT)
        return distance_feet, 0.35 * triangular_noise
    if shooter >= FIRST_DEFENCE_SLOT and game.phase == state.ATTACK:
        return sample_uniform(32.0, 66.0), 0.9 * triangular_noise
    return 5 + FORWARD_RANGE_FEET[game.phase] * np.random.random() ** 1.3, 1.45 * triangular_noise


@compile_internal
def _compute_goal_probability(
    game: Game, shooter: int, distance_feet: float, angle: float, shot_type: int
) -> float:
    """Return a logistic model of the shot's features, scaled by finishing less saving skill."""
    side = game.possession_side
    if game.is_net_empty[1 - side]:
        return max(0.95 - 0.005 * distance_feet, 0.1)
    log_odds = -1.05 - 0.052 * distance_feet - 0.75 * angle**2
    log_odds += PHASE_GOAL_LOG_ODDS[game.phase] + SHOT_TYPE_GOAL_LOG_ODDS[shot_type]
    log_odds += 0.35 * max(game.strength[side] - game.strength[1 - side], 0)
    log_odds += 0.7 * shifts.is_three_on_three(game)
    finishing = game.skill[side, shooter, state.FINISHING] / _compute_goal_fraction(game, shooter)
    saving = game.skill[1 - side, state.GOALIE_SLOT, state.SAVING]
    return max(1 + (finishing - saving) / GOALS_PER_HOUR, 0.1) / (1 + math.exp(-log_odds))


@compile_internal
def _compute_goal_fraction(game: Game, shooter: int) -> float:
    """Return the shooter's expected fraction of the on-ice goals, at equal finishing skill."""
    side, shooter_weight, total_weight = game.possession_side, 0.0, 0.0
    for index in range(game.skater_count[side]):
        slot = game.on_ice[side, index]
        goal_ratio = DEFENCEMAN_GOAL_RATIO if slot >= FIRST_DEFENCE_SLOT else 1.0
        total_weight += goal_ratio * game.usage_weight[side, slot]
        shooter_weight += goal_ratio * game.usage_weight[side, slot] * (slot == shooter)
    return shooter_weight / total_weight


@compile_internal
def _record_goal(game: Game, event: state.Event, scorer: int) -> None:
    side, event.event_type = game.possession_side, state.GOAL
    if sample_bernoulli(0.94):
        passer = _sample_by_usage(game, 0.55, scorer, scorer)
        event.first_assist_id = game.player_id[side, passer]
        if sample_bernoulli(0.8):
            second_passer = _sample_by_usage(game, 0.85, scorer, passer)
            event.second_assist_id = game.player_id[side, second_passer]
    game.goals[side] += 1
    if shifts.count_minors(game, 1 - side) > shifts.count_minors(game, side):
        shifts.end_minor(game, 1 - side)
    game.phase, game.is_stopped = state.CENTRE_ICE, True


@compile_internal
def _resolve_loose_puck(game: Game) -> None:
    game.phase = state.ATTACK
    if sample_bernoulli(0.45):
        game.possession_side, game.phase = 1 - game.possession_side, state.BREAKOUT
