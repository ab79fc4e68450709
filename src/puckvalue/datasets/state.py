"""The record types, codes and sampling primitives shared by the compiled game loop.

The compiled modules (`state`, `shifts`, `shots`, `plays`, `game`) mutate one record per game.
Numba invalidates a cached function only when that function's source file changes, so delete this
package's `__pycache__` after editing any of them.
"""

import numpy as np
from numba import njit

from puckvalue.schema.constants import EVENT_TYPES, ZONES

type Game = np.record  # One element of a GAME_DTYPE array.
type Event = np.record  # One element of an EVENT_DTYPE array.

HOME = 0
AWAY = 1
# Constants that are passed as arguments are np.int64, because Numba would compile a separate
# specialization of the callee for each Python integer literal.
NULL_CODE = np.int64(-1)

SKILL_COMPONENTS = ("offence", "defence", "finishing", "faceoffs", "discipline", "saving")
(
    OFFENCE,
    DEFENCE,
    FINISHING,
    FACEOFFS,
    DISCIPLINE,
    SAVING,
) = range(len(SKILL_COMPONENTS))

# Lineup slots: four lines of a centre and two wingers, three defence pairs, then the goalie.
FIRST_DEFENCE_SLOT = 12
GOALIE_SLOT = 18
SLOT_COUNT = 19

# Situations. Each has a separate depth chart.
(
    EVEN_STRENGTH,
    POWER_PLAY,
    PENALTY_KILL,
    THREE_ON_THREE,
) = range(4)

# Phases of possession. ATTACK, RUSH and REBOUND are in the possessing team's offensive zone.
(
    CENTRE_ICE,  # Play is stopped for a centre-ice faceoff, and neither team has possession.
    BREAKOUT,
    NEUTRAL,
    ATTACK,
    RUSH,
    REBOUND,
) = range(-1, 5)
NEUTRAL_ZONE = ZONES.index("neutral")

# Values of the `detail` column: stoppage reasons, then penalty infractions.
MINORS = ("tripping", "hooking", "slashing", "roughing", "interference", "holding", "hi-sticking")
DETAILS = ("icing", "offside", "puck in netting", "goalie stopped", "fighting", *MINORS)
(
    ICING,
    OFFSIDE,
    PUCK_IN_NETTING,
    GOALIE_STOPPED,
    FIGHTING,
    FIRST_MINOR,
) = range(6)

FACEOFF = np.int64(EVENT_TYPES.index("faceoff"))
PENALTY = np.int64(EVENT_TYPES.index("penalty"))
STOPPAGE = np.int64(EVENT_TYPES.index("stoppage"))
SHOT = np.int64(EVENT_TYPES.index("shot"))
MISSED_SHOT = np.int64(EVENT_TYPES.index("missed_shot"))
BLOCKED_SHOT = np.int64(EVENT_TYPES.index("blocked_shot"))
GOAL = np.int64(EVENT_TYPES.index("goal"))
PERIOD_START = np.int64(EVENT_TYPES.index("period_start"))
PERIOD_END = np.int64(EVENT_TYPES.index("period_end"))
SHOOTOUT_END = np.int64(EVENT_TYPES.index("shootout_end"))
PASS = np.int64(EVENT_TYPES.index("pass"))
PUCK_RECOVERY = np.int64(EVENT_TYPES.index("puck_recovery"))
GAME_END = np.int64(EVENT_TYPES.index("game_end"))
# Real-time scoring system (RTSS) events, which each rink's scorer records with a different bias.
RTSS_EVENT_TYPES = np.array([EVENT_TYPES.index(name) for name in ("giveaway", "takeaway", "hit")])

# A leading axis of length 2 is indexed by side (HOME, AWAY).
GAME_DTYPE = np.dtype(
    [
        # Inputs.
        ("seed", "u4"),
        ("is_playoff", "?"),
        ("has_passes", "?"),
        ("player_id", "i4", (2, SLOT_COUNT)),
        ("passing_skill", "f8", (2, SLOT_COUNT)),
        ("skill", "f8", (2, SLOT_COUNT, len(SKILL_COMPONENTS))),
        ("usage_weight", "f8", (2, SLOT_COUNT)),  # The sampling weight for shots and assists.
        ("depth_chart", "i1", (2, 4, GOALIE_SLOT)),  # Skater slots by situation and rank.
        ("recording_probability", "f8", (3,)),  # This rink's, for each of RTSS_EVENT_TYPES.
        ("distance_scale", "f8"),  # This rink's ratio of recorded to true shot distance.
        # Outputs.
        ("event_count", "i8"),
        ("goals", "i8", (2,)),
        ("toi_seconds", "i4", (2, SLOT_COUNT)),
        # The state of play.
        ("period", "i8"),
        ("clock", "i8"),  # Seconds since the start of the game, as are all `_end` fields.
        ("possession_side", "i8"),
        ("phase", "i8"),
        ("is_stopped", "?"),
        ("is_shootout", "?"),
        ("weights", "f8", (10,)),  # A buffer for sampling weights, so the loop never allocates.
        # The players on the ice and in the penalty box.
        ("on_ice", "i8", (2, 6)),  # Skater slots, with the centre first.
        ("skater_count", "i8", (2,)),
        ("strength", "i8", (2,)),  # The skater count without the extra attacker.
        ("is_net_empty", "i8", (2,)),  # 0 or 1: Numba does not support nested boolean arrays.
        ("situation", "i8", (2,)),
        ("unit", "i8", (2, 2)),  # The indices of the forward line and the defence pair.
        ("shift_end", "i8", (2, 2)),
        ("on_ice_skill", "f8", (2, len(SKILL_COMPONENTS))),
        ("penalty_end", "i8", (2, SLOT_COUNT)),
        ("minor_end", "i8", (2, 2)),
        ("minor_slot", "i8", (2, 2)),
        ("fight_end", "i8"),
    ],
    align=True,
)

# Field names match the events table. Null is 0 for a player id, and NULL_CODE for a code.
PLAYER_ID_FIELDS = (
    "player_id",
    "opponent_id",
    "first_assist_id",
    "second_assist_id",
    "receiver_id",
)
EVENT_DTYPE = np.dtype(
    [(name, "i4") for name in (*PLAYER_ID_FIELDS, "clock")]
    + [("on_ice", "i4", (2, 6)), ("goalie_id", "i4", (2,)), ("skaters", "i1", (2,))]
    + [(name, "i1") for name in ("period", "event_type", "side", "zone", "shot_type", "detail")]
    + [("x_feet", "i1"), ("y_feet", "i1"), ("penalty_minutes", "i1"), ("is_shootout", "?")]
    + [("end_x_feet", "i1"), ("end_y_feet", "i1"), ("is_successful", "?")],
    align=True,
)

# For functions that only compiled code calls. Omitting the Python wrappers shortens compilation.
compile_internal = njit(  # type: ignore[call-overload]
    error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)


@compile_internal
def sample_bernoulli(probability: float) -> bool:
    return np.random.random() < probability


@compile_internal
def sample_uniform(low: float, high: float) -> float:
    return low + (high - low) * np.random.random()


@compile_internal
def sum_weights(weights: np.ndarray) -> float:
    """Sum in a plain loop, which compiles faster than `ndarray.sum`."""
    total = 0.0
    for index in range(len(weights)):
        total += weights[index]
    return total


@compile_internal
def sample_categorical(weights: np.ndarray) -> int:
    """Return an index with probability proportional to its weight."""
    remainder = sum_weights(weights) * np.random.random()
    for index in range(len(weights)):
        remainder -= weights[index]
        if remainder < 0:
            return index
    return 0


@compile_internal
def append_event(game: Game, events: np.ndarray, event_type: int) -> Event:
    """Append an event with the current time and on-ice players, and return its mutable record."""
    if game.event_count == len(events):
        raise IndexError("The simulator's event buffer is full")
    event = events[game.event_count]
    game.event_count += 1
    event.event_type, event.period, event.clock = event_type, game.period, game.clock
    event.side = event.zone = event.shot_type = event.detail = NULL_CODE
    event.is_shootout = game.is_shootout
    for side in range(2):
        skater_count = event.skaters[side] = game.skater_count[side]
        for index in range(skater_count):
            event.on_ice[side, index] = game.player_id[side, game.on_ice[side, index]]
        if not game.is_net_empty[side]:
            goalie_id = game.player_id[side, GOALIE_SLOT]
            event.on_ice[side, skater_count] = event.goalie_id[side] = goalie_id
    return event


@compile_internal
def get_attack_direction(game: Game, side: int) -> int:
    return 1 if (game.period + side) % 2 else -1


@compile_internal
def set_actor(game: Game, event: Event, side: int, slot: int, x_feet: float, y_feet: float) -> None:
    """Set the player and location of `event`. In the arguments, `side` attacks toward +x."""
    event.side, event.player_id = side, game.player_id[side, slot]
    event.zone = NEUTRAL_ZONE - (x_feet > 25) + (x_feet < -25)
    direction = get_attack_direction(game, side)
    event.x_feet, event.y_feet = direction * x_feet, direction * y_feet
