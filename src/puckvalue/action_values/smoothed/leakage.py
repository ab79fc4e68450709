"""Prevention of target leakage through fields that a source records for only some shot outcomes.

The NHL's older feed has a shot type for goals and saves but not for misses, and an empty-net flag
only for goals. Unmasked, a slap shot would imply a shot on goal, and an empty net a goal. So in a
game where a field is null for most misses or most saves, it is masked for every unblocked attempt.
"""

import polars as pl

from puckvalue.schema.expressions import IS_UNBLOCKED

_FIELD_COLUMNS = {
    "shot_type": ("shot_type",),
    "location": ("x_feet", "y_feet"),
    "empty_net": ("home_net_empty", "away_net_empty"),
}


def mask_outcome_dependent_fields(actions: pl.DataFrame) -> pl.DataFrame:
    """Set the leaking fields to null, and add `is_shot_type_masked` and `is_empty_net_masked`.

    The second is true where the opposing net was recorded as empty in a game that masks that field.
    """
    is_null = {
        field: pl.any_horizontal(pl.col(columns).is_null())
        for field, columns in _FIELD_COLUMNS.items()
    }
    by_game = (
        actions.lazy()
        .filter(pl.col("event_type").is_in(["shot", "missed_shot"]))
        .select("game_id", "event_type", **is_null)
        .group_by("game_id", "event_type")
        .mean()
        .group_by("game_id")
        .agg(pl.col(list(_FIELD_COLUMNS)).max() > 0.5)
        .collect()
    )
    is_masked = {
        field: pl.col("game_id").is_in(by_game.filter(field)["game_id"].implode())
        for field in _FIELD_COLUMNS
    }
    is_opposing_net_empty = pl.when(side="home").then("away_net_empty").otherwise("home_net_empty")
    return actions.with_columns(
        *(
            pl.when(~(is_masked[field] & IS_UNBLOCKED)).then(pl.col(columns))
            for field, columns in _FIELD_COLUMNS.items()
        ),
        is_shot_type_masked=is_masked["shot_type"],
        is_empty_net_masked=is_masked["empty_net"] & is_opposing_net_empty.fill_null(False),
    )
