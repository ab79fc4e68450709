"""The players on the ice: line changes, special teams, the penalty box and the extra attacker."""

import numpy as np

from puckvalue.datasets import state
from puckvalue.datasets.state import FIRST_DEFENCE_SLOT, GOALIE_SLOT, Game, compile_internal
from puckvalue.schema.constants import PERIOD_SECONDS, REGULATION_PERIODS

# The weight of each unit when the next one is sampled, by situation, group (forward lines or
# defence pairs) and unit.
UNIT_WEIGHTS = np.array(
    [
        [[0.33, 0.29, 0.22, 0.16], [0.40, 0.34, 0.26, 0.0]],
        [[0.80, 0.19, 0.01, 0.00], [0.80, 0.19, 0.01, 0.0]],
        [[0.50, 0.35, 0.15, 0.00], [0.60, 0.35, 0.05, 0.0]],
        [[0.55, 0.35, 0.10, 0.00], [0.60, 0.35, 0.05, 0.0]],
    ]
)
MEAN_SHIFT_SECONDS = np.array([44.0, 41.0, 38.0, 34.0])  # By unit.
# Real lines do not change all at once. Substitutions also keep linemates from being collinear.
SUBSTITUTION_PROBABILITY = 0.1
REGULATION_SECONDS = REGULATION_PERIODS * PERIOD_SECONDS
GOALIE_PULL_SECONDS_PER_GOAL = 50


@compile_internal
def is_three_on_three(game: Game) -> bool:
    return game.period > REGULATION_PERIODS and not game.is_playoff


@compile_internal
def count_minors(game: Game, side: int) -> int:
    return int(game.minor_end[side, 0] > game.clock) + int(game.minor_end[side, 1] > game.clock)


@compile_internal
def change_lines(game: Game, side: int) -> None:
    """Update the on-ice players of `side` for the current clock, penalties and score."""
    minor_count, opponent_minor_count = count_minors(game, side), count_minors(game, 1 - side)
    advantage, is_overtime = opponent_minor_count - minor_count, is_three_on_three(game)
    strength = 3 + max(advantage, 0) if is_overtime else 5 - minor_count
    situation = state.THREE_ON_THREE if is_overtime else state.EVEN_STRENGTH
    if advantage:
        situation = state.POWER_PLAY if advantage > 0 else state.PENALTY_KILL
    is_net_empty = _is_goalie_pulled(game, side)

    is_new_situation = situation != game.situation[side] or strength != game.strength[side]
    has_changed = is_new_situation or is_net_empty != game.is_net_empty[side]
    can_change = game.is_stopped or game.possession_side == side or game.phase < state.ATTACK
    for group in range(2):
        remaining_seconds = game.shift_end[side, group] - game.clock
        if is_new_situation or (can_change and remaining_seconds <= (15 if game.is_stopped else 0)):
            unit = state.sample_categorical(UNIT_WEIGHTS[situation, group])
            while unit == game.unit[side, group] and not is_new_situation:
                unit = state.sample_categorical(UNIT_WEIGHTS[situation, group])
            shift_seconds = MEAN_SHIFT_SECONDS[unit] * state.sample_uniform(0.7, 1.3)
            shift_seconds *= 1.6 if situation == state.POWER_PLAY and unit == 0 else 1.0
            game.unit[side, group] = unit
            game.shift_end[side, group] = game.clock + int(shift_seconds)
            has_changed = True
    if has_changed or game.is_stopped:
        game.situation[side], game.strength[side] = situation, strength
        game.is_net_empty[side] = is_net_empty
        _select_skaters(game, side)


@compile_internal
def _is_goalie_pulled(game: Game, side: int) -> bool:
    deficit = game.goals[1 - side] - game.goals[side]
    remaining_seconds = REGULATION_SECONDS - game.clock
    is_late = 0 < remaining_seconds < GOALIE_PULL_SECONDS_PER_GOAL * (1 + deficit)
    is_advancing = game.possession_side == side and game.phase > state.BREAKOUT
    is_still_pulled = game.is_net_empty[side] > 0 and not game.is_stopped
    return 0 < deficit <= 2 and is_late and (is_advancing or is_still_pulled)


@compile_internal
def _select_skaters(game: Game, side: int) -> None:
    """Fill `on_ice` from the depth chart: forwards, defencemen, then the extra attacker."""
    strength, depth_chart = game.strength[side], game.depth_chart[side, game.situation[side]]
    has_one_defenceman = strength == 3 and game.situation[side] != state.PENALTY_KILL
    forward_count = strength - (1 if has_one_defenceman else 2)
    game.skater_count[side] = strength + game.is_net_empty[side]
    for component in range(len(state.SKILL_COMPONENTS)):
        game.on_ice_skill[side, component] = 0.0
    for index in range(game.skater_count[side]):
        # A substitute is the next available player in the cyclic range (start, stop, step).
        if index < forward_count:
            start, stop, step, rank = 0, FIRST_DEFENCE_SLOT, 3, 3 * game.unit[side, 0] + index
        elif index < strength:
            start, stop, step = FIRST_DEFENCE_SLOT, GOALIE_SLOT, 1
            rank = start + 2 * game.unit[side, 1] + index - forward_count
        else:
            start, stop, step, rank = 0, FIRST_DEFENCE_SLOT, 1, 0
        is_substituted = state.sample_bernoulli(SUBSTITUTION_PROBABILITY)
        while is_substituted or not _is_available(game, side, depth_chart[rank], index):
            rank, is_substituted = start + (rank - start + step) % (stop - start), False
        slot = game.on_ice[side, index] = depth_chart[rank]
        for component in range(len(state.SKILL_COMPONENTS)):
            game.on_ice_skill[side, component] += game.skill[side, slot, component]


@compile_internal
def _is_available(game: Game, side: int, slot: int, selected_count: int) -> bool:
    for index in range(selected_count):
        if game.on_ice[side, index] == slot:
            return False
    return game.penalty_end[side, slot] <= game.clock


@compile_internal
def sample_skater(game: Game, side: int) -> int:
    """Return the slot of a uniformly sampled on-ice skater."""
    return game.on_ice[side, int(np.random.random() * game.skater_count[side])]


@compile_internal
def end_minor(game: Game, side: int) -> None:
    """End the active minor penalty that would expire first, as a power-play goal does."""
    first_end, second_end = game.minor_end[side, 0], game.minor_end[side, 1]
    index = 0 if second_end <= game.clock or game.clock < first_end <= second_end else 1
    game.minor_end[side, index] = game.penalty_end[side, game.minor_slot[side, index]] = game.clock
