"""The feature table: one row per action, with the state of play when it occurred."""

from collections.abc import Callable, Collection, Sequence

import polars as pl

from puckvalue.action_values.smoothed.leakage import mask_outcome_dependent_fields
from puckvalue.action_values.smoothed.manpower import add_manpower_codes
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import STANDARD_ACTION_TYPES
from puckvalue.schema.expressions import (
    GAME_SECONDS,
    IS_ACTION,
    IS_FACEOFF,
    IS_HOME,
    IS_PENALTY,
    IS_UNBLOCKED,
    PERIOD_KEY,
)
from puckvalue.schema.games import Games
from puckvalue.schema.tables import EVENTS

# Prevents collisions between a user's columns and the model's. Saved models contain this prefix.
CUSTOM_COLUMN_PREFIX = "own "
# Exceeds the length of any game, so that games do not overlap in `cumulative_seconds`.
_GAME_STRIDE_SECONDS = 100_000
_IS_OPEN_PLAY = ~IS_FACEOFF & ~IS_PENALTY


def _bin_values(values: pl.Expr, *edges: float) -> pl.Expr:
    return pl.when(_IS_OPEN_PLAY).then(sum((values >= edge).cast(pl.Int8) for edge in edges))


# The categorical features that split a play, as expressions on the feature table.
BUILT_IN_FEATURES = {
    "danger": _bin_values(pl.col("expected_goals"), 0.025, 0.06, 0.15),
    "place": _bin_values(pl.when(~IS_UNBLOCKED).then(pl.col("x_feet").abs()), 50, 80),
    "kept_puck": pl.when(_IS_OPEN_PLAY).then("previous_is_same_team"),
    "since_last": _bin_values(pl.col("seconds_since_previous"), 5, 15),
    "since_faceoff": _bin_values(pl.col("seconds_since_faceoff"), 15, 60),
}
DEFAULT_FEATURES = tuple(BUILT_IN_FEATURES)


def get_custom_features(columns: Collection[str], features: Sequence[str]) -> list[str]:
    """Return the `features` that are not built in; each must be one of the events' `columns`."""
    custom_features = [name for name in features if name not in BUILT_IN_FEATURES]
    if missing := [name for name in custom_features if name not in columns]:
        raise UsageError(
            f"The feature {missing[0]!r} is neither a column of games.events nor one of "
            f"{', '.join(BUILT_IN_FEATURES)}. Add it with games.with_columns(...)."
        )
    return custom_features


def build_action_features(games: Games, custom_features: Sequence[str] = ()) -> pl.DataFrame:
    """Return one row per action, excluding shootouts.

    `seconds_to_next` and `ends_period` depend on later rows, and are used only in fitting. The
    `previous_` columns describe the preceding standard action, in the acting team's coordinates.
    They skip passes and recoveries, so that a rebound is the same in every feed.
    """
    seconds, cumulative_seconds = pl.col("period_seconds"), pl.col("cumulative_seconds")
    ends_period = PERIOD_KEY.ne_missing(PERIOD_KEY.shift(-1))
    precedes_penalty_shot = pl.col("is_penalty_shot").shift(-1) & (IS_HOME.shift(-1) != IS_HOME)
    custom_columns = {
        CUSTOM_COLUMN_PREFIX + name: pl.col(name).cast(pl.String) for name in custom_features
    }
    actions = (
        games.events.lazy()
        .select([name for name in EVENTS if not name.endswith("_on_ice")], **custom_columns)
        .with_columns(
            game_seconds=GAME_SECONDS,
            cumulative_seconds=pl.col("game_id").rle_id().cast(pl.Int64) * _GAME_STRIDE_SECONDS
            + GAME_SECONDS,
            period_length=pl.when(ends_period).then(seconds).backward_fill(),
        )
        .filter(IS_ACTION, ~pl.col("is_shootout"))
        .with_columns(awards_penalty_shot=IS_PENALTY & precedes_penalty_shot.fill_null(False))
        .collect(engine="in-memory")
    )
    lag = _build_lag(actions)
    if_same_period = pl.when(lag(PERIOD_KEY) == PERIOD_KEY)
    is_same_team = pl.col("side") == lag(pl.col("side"))
    direction = pl.when(is_same_team).then(1).otherwise(-1)
    faceoff_seconds = pl.when(IS_FACEOFF).then(cumulative_seconds).forward_fill()
    game_rows = games.games["game_id"].search_sorted(actions["game_id"])
    return (
        add_manpower_codes(mask_outcome_dependent_fields(actions).lazy())
        .select(
            pl.col("game_id", "event_number", "event_type", "side", "player_id"),
            pl.col("period", "period_seconds", "game_seconds", "goal_diff"),
            pl.col("manpower", "manpower_after", "zone", "x_feet", "y_feet", "shot_type"),
            pl.col("end_x_feet", "end_y_feet", "is_successful"),
            pl.col("is_penalty_shot", "awards_penalty_shot"),
            pl.col("is_shot_type_masked", "is_empty_net_masked"),
            *custom_columns,
            is_playoff=games.games["is_playoff"].gather(game_rows),
            rink=games.games["home_team"].cast(pl.Categorical).gather(game_rows),
            ends_period=ends_period,
            seconds_to_next=pl.when(ends_period).then("period_length").otherwise(seconds.shift(-1))
            - seconds,
            previous_type=if_same_period.then(lag(pl.col("event_type"))),
            previous_is_same_team=if_same_period.then(is_same_team),
            previous_x_feet=if_same_period.then(lag(pl.col("x_feet")) * direction),
            previous_y_feet=if_same_period.then(lag(pl.col("y_feet")) * direction),
            seconds_since_previous=_clip_to_period(cumulative_seconds - lag(cumulative_seconds)),
            seconds_since_second_previous=_clip_to_period(
                cumulative_seconds - lag(lag(cumulative_seconds))
            ),
            seconds_since_faceoff=_clip_to_period(cumulative_seconds - faceoff_seconds),
        )
        .collect(engine="in-memory")
    )


def _build_lag(actions: pl.DataFrame) -> Callable[[pl.Expr], pl.Expr]:
    """Return a function that evaluates an expression at each row's previous standard action."""
    is_standard = actions["event_type"].is_in(STANDARD_ACTION_TYPES)
    if is_standard.all():
        return pl.Expr.shift
    rows = pl.select(
        pl.when(is_standard).then(pl.int_range(len(is_standard))).shift().forward_fill()
    )
    return lambda values: values.gather(rows.to_series())


def _clip_to_period(elapsed_seconds: pl.Expr) -> pl.Expr:
    return pl.min_horizontal(elapsed_seconds, "period_seconds").cast(pl.Float32)
