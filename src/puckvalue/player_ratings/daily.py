"""Running the rating model through a season, one day at a time."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from puckvalue.player_ratings.box_score import count_box_scores
from puckvalue.player_ratings.model import RATING_COMPONENTS, RatingModel
from puckvalue.player_ratings.rapm import OUTCOMES, StintRows
from puckvalue.player_ratings.season_data import SITUATIONS, SeasonData
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.determinism import limit_blas_threads


def advance_season(model: RatingModel, data: SeasonData) -> tuple[RatingModel, pl.DataFrame]:
    """Add a season to `model`. Return it as of the day after the last game, and pre-game ratings.

    The table has a row for each appearance, with what was predicted from earlier days alone.
    """
    with limit_blas_threads():
        model = model.begin_season().add_players(data.players)
        model_indices = (
            model.players["player_id"].search_sorted(data.players["player_id"]).to_numpy()
        )
        appearance_players = model_indices[data.appearances["player_index"].to_numpy()]
        counts = count_box_scores(data, model.parameters)
        components = np.empty((data.appearances.height, len(RATING_COMPONENTS)))
        hours = np.empty(data.appearances.height)
        for day, stint_rows, rows in _iter_days(data, model, model_indices):
            model, players = model.advance_to(day), appearance_players[rows]
            components[rows] = model.predict_components()[players]
            hours[rows] = model.usage[players].sum(axis=1)
            model = model.add_day(stint_rows, players, counts[rows])
        model = model.advance_to(model.day + 1)
    keys = data.appearances.select("game_id", "player_id", "side", "team")
    return model, keys.hstack(tabulate_components(components, hours))


def tabulate_components(components: FloatArray, hours: FloatArray) -> pl.DataFrame:
    """Return `rating`, its `RATING_COMPONENTS` and `expected_toi_seconds` as a table."""
    return pl.DataFrame(
        {
            "rating": components.sum(axis=1),
            **dict(zip(RATING_COMPONENTS, components.T, strict=True)),
            "expected_toi_seconds": hours * SECONDS_PER_HOUR,
        }
    )


def build_stint_rows(
    data: SeasonData, stints: IntegerArray, model: RatingModel, model_indices: IntegerArray
) -> StintRows:
    """Return the regression rows of `stints`. `model_indices` maps the season's player indices."""

    def select_stints(array: np.ndarray) -> np.ndarray:
        # Several times as fast as indexing.
        return array.take(stints, axis=0)

    situations = select_stints(data.situations)
    # The appended index keeps an unused slot's column negative.
    indices = np.append(model_indices.astype(np.int32), -1)
    columns = (
        indices.take(select_stints(data.stints.skaters)) * len(SITUATIONS) + situations[..., None]
    )
    scales = {"attempts": model.parameters.goals_per_attempt}
    return StintRows(
        columns=columns.reshape(-1, columns.shape[2]),
        hours=data.stint_hours[stints].repeat(2),
        situations=situations.ravel(),
        context=select_stints(data.context).reshape(-1, data.context.shape[2]),
        goalies=indices.take(select_stints(data.stints.goalies)[:, ::-1]).ravel(),
        outcomes=np.column_stack(
            [select_stints(data.outcomes[name]).ravel() * scales.get(name, 1) for name in OUTCOMES]
        ),
    )


def _iter_days(
    data: SeasonData, model: RatingModel, model_indices: IntegerArray
) -> Iterator[tuple[int, StintRows, IntegerArray]]:
    """Yield each day, its stints with both nets guarded, and the row numbers of its appearances."""
    stints = np.flatnonzero(~np.logical_or(*data.stints.is_net_empty.T))
    stint_days = data.games["day"].to_numpy()[data.stint_games[stints]]
    appearance_days = data.appearances["day"].to_numpy()
    for day in data.games["day"].unique().sort():
        rows = build_stint_rows(data, stints[stint_days == day], model, model_indices)
        yield day, rows, np.flatnonzero(appearance_days == day)
