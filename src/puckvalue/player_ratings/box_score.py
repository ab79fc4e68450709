"""Box-score counts, and the features that the rating derives from their decayed sums.

A rate is shrunk toward the mean at the player's position:

    feature = (count - position_rate * hours) / (hours + prior_hours)
"""

import numpy as np
import polars as pl

from puckvalue.attribution.valued_seasons import IS_ON_GOALIE
from puckvalue.player_ratings.parameters import RatingParameters
from puckvalue.player_ratings.season_data import GOALIE_INDEX, SITUATIONS, SeasonData
from puckvalue.schema.constants import POSITIONS
from puckvalue.schema.expressions import IS_FACEOFF, IS_GOAL
from puckvalue.stats.arrays import FloatArray, IntegerArray

# Each rate, and the hours that it is divided by.
RATE_EXPOSURES = frozendict(
    expected_goals="even_strength",
    first_assists="even_strength",
    second_assists="even_strength",
    special_teams_goals="power_play",
    special_teams_assists="power_play",
    finishing="hours",
    penalties_taken="hours",
    penalties_drawn="hours",
    net_faceoffs="hours",
    hits="hours",
    takeaways="hours",
    blocks="hours",
    goals_saved="goalie_hours",
)
# The columns of a player's decayed sums. Those named `recent_` decay at the usage half-life.
SUM_COLUMNS = (
    *RATE_EXPOSURES,
    *SITUATIONS,
    "games",
    "hours",
    "goalie_hours",
    *(f"recent_{situation}" for situation in SITUATIONS),
    "recent_games",
)
ROLE_FEATURES = (
    *(f"{situation}_usage" for situation in SITUATIONS),
    "recent_games",
    "inexperience",
    "years_before_peak",
    "years_after_peak",
)
# The knots of a piecewise linear age term, whose slopes are fitted.
PEAK_START_AGE = 25
PEAK_END_AGE = 27
# Pseudo-counts of games: of a newcomer's ice time in the career mean, and of that mean in usage.
DEBUT_PRIOR_GAMES = 2
USAGE_PRIOR_GAMES = 0.5
# `inexperience` falls from 1 to 0.5 over this many games.
INEXPERIENCE_GAMES = 20

_COLUMN_INDEX = {name: index for index, name in enumerate(SUM_COLUMNS)}
_RATE_INDICES = [_COLUMN_INDEX[name] for name in RATE_EXPOSURES]
_EXPOSURE_INDICES = [_COLUMN_INDEX[name] for name in RATE_EXPOSURES.values()]
_HOURS_INDICES = [_COLUMN_INDEX[name] for name in SITUATIONS]
_RECENT_HOURS_INDICES = [_COLUMN_INDEX[f"recent_{name}"] for name in SITUATIONS]


def get_sums(sums: FloatArray, name: str) -> FloatArray:
    """Return the column `name` of an array whose columns are `SUM_COLUMNS`."""
    return sums[:, _COLUMN_INDEX[name]]


def get_recent_hours(sums: FloatArray) -> FloatArray:
    """Return each player's recent hours, with a column for each situation."""
    return sums[:, _RECENT_HOURS_INDICES]


def get_half_lives(parameters: RatingParameters) -> FloatArray:
    """Return the half-life in days of each of `SUM_COLUMNS`."""
    half_lives = dict.fromkeys(SUM_COLUMNS, parameters.half_life_days)
    half_lives |= dict.fromkeys(("goals_saved", "goalie_hours"), parameters.goalie_half_life_days)
    recent = [name for name in SUM_COLUMNS if name.startswith("recent_")]
    half_lives |= dict.fromkeys(recent, parameters.usage_half_life_days)
    return np.array(list(half_lives.values()))


def count_box_scores(data: SeasonData, parameters: RatingParameters) -> FloatArray:
    """Return a row for each appearance and a column for each of `SUM_COLUMNS`."""
    actor, opponent = "player_id", "opponent_id"
    first, second = "first_assist_id", "second_assist_id"
    is_even = pl.col("manpower_diff").fill_null(0) == 0
    is_even_goal = IS_GOAL & IS_ON_GOALIE & is_even
    is_special_goal = IS_GOAL & IS_ON_GOALIE & ~is_even
    finishing = (IS_GOAL - pl.col("shot_value")) * IS_ON_GOALIE
    count = data.sum_player_events

    def count_game_fraction(event_type: str) -> FloatArray:
        # A fraction of the game's total is free of the scorer's bias and the era's.
        is_type = pl.col("event_type") == event_type
        return count(actor, pl.when(is_type).then(1 / is_type.sum().over("game_id")))

    hours = data.appearances["hours"].to_numpy()
    positions = data.appearances["position_index"].to_numpy()
    # Without stints, a player's time is split between situations as the position's usually is.
    mean_hours = np.array(parameters.mean_hours)
    default_fractions = (mean_hours / mean_hours.sum(axis=1, keepdims=True))[positions]
    has_stints = (data.has_stints & (positions != GOALIE_INDEX))[:, None]
    situation_hours = np.where(has_stints, data.situation_hours, hours[:, None] * default_fractions)
    columns = {
        "expected_goals": count(actor, pl.col("shot_value") * (IS_ON_GOALIE & is_even)),
        "first_assists": count(first, is_even_goal),
        "second_assists": count(second, is_even_goal),
        "special_teams_goals": count(actor, is_special_goal),
        "special_teams_assists": count(first, is_special_goal) + count(second, is_special_goal),
        "finishing": count(actor, finishing),
        "penalties_taken": count(actor, pl.col("penalty_value")),
        "penalties_drawn": count(opponent, -pl.col("penalty_value")),
        "net_faceoffs": count(actor, IS_FACEOFF) - count(opponent, IS_FACEOFF),
        "hits": count_game_fraction("hit"),
        "takeaways": count_game_fraction("takeaway"),
        "blocks": count_game_fraction("blocked_shot"),
        "goals_saved": count("opposing_goalie_id", -finishing),
        **dict(zip(SITUATIONS, situation_hours.T, strict=True)),
        # A dressed backup goalie has not played.
        "games": hours > 0,
        "hours": hours,
        "goalie_hours": hours * (positions == GOALIE_INDEX),
    }
    return np.column_stack([columns[name.removeprefix("recent_")] for name in SUM_COLUMNS])


def average_by_position(
    values: FloatArray, weights: FloatArray, positions: IntegerArray
) -> FloatArray:
    """Return, for each row of `values`, the weighted mean of the rows at its position."""
    return divide_position_totals(values, np.ones((len(values), 1)), positions, weights)


def compute_shrunk_rates(
    sums: FloatArray, positions: IntegerArray, parameters: RatingParameters
) -> FloatArray:
    """Return a column for each of `RATE_EXPOSURES`, relative to the position's mean."""
    counts, hours = sums[:, _RATE_INDICES], sums[:, _EXPOSURE_INDICES]
    prior_hours = [parameters.rate_prior_hours[name] for name in RATE_EXPOSURES]
    expected_counts = hours * divide_position_totals(counts, hours, positions)
    return (counts - expected_counts) / (hours + prior_hours)


def predict_usage(
    sums: FloatArray, positions: IntegerArray, parameters: RatingParameters
) -> FloatArray:
    """Return each player's expected hours in the next game played, by situation."""
    debut_hours = np.array(parameters.debut_hours)[positions]
    career_hours = (sums[:, _HOURS_INDICES] + DEBUT_PRIOR_GAMES * debut_hours) / (
        get_sums(sums, "games")[:, None] + DEBUT_PRIOR_GAMES
    )
    return (get_recent_hours(sums) + USAGE_PRIOR_GAMES * career_hours) / (
        get_sums(sums, "recent_games")[:, None] + USAGE_PRIOR_GAMES
    )


def compute_role_features(sums: FloatArray, usage: FloatArray, ages: FloatArray) -> FloatArray:
    """Return a column for each of `ROLE_FEATURES`."""
    recent_games, games = get_sums(sums, "recent_games"), get_sums(sums, "games")
    return np.column_stack(
        [
            usage,
            recent_games / (recent_games.max(initial=0) or 1),
            INEXPERIENCE_GAMES / (INEXPERIENCE_GAMES + games),
            compute_age_features(ages),
        ]
    )


def compute_age_features(ages: FloatArray) -> FloatArray:
    """Return the years before and after the peak. An unknown age, NaN, counts as the peak."""
    return np.fmax(np.column_stack([PEAK_START_AGE - ages, ages - PEAK_END_AGE]), 0)


def divide_position_totals(
    numerators: FloatArray,
    denominators: FloatArray,
    positions: IntegerArray,
    weights: FloatArray | float = 1.0,
) -> FloatArray:
    """Return, for each row, the ratio of its position's weighted totals, or 0 if undefined."""
    indicators = np.equal.outer(np.arange(len(POSITIONS)), positions) * weights
    totals = indicators @ denominators
    return (indicators @ numerators / np.where(totals > 0, totals, np.inf)).take(positions, axis=0)
