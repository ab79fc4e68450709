"""A `RatingModel` as tables, so that a run can resume it at the start of any season."""

from collections.abc import Mapping

import numpy as np
import polars as pl
lazy from scipy.sparse import csr_array

from puckvalue.player_ratings.model import STACKING_FEATURES, RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.rapm import OnlineRapm

STATE_TABLES = ("rating_players", "rating_arrays")

_RAPM_ARRAYS = ("moments", "coefficients", "context_gram", "context_moments")
_STACKING_FIELDS = ("stacking_grams", "stacking_moments")


def serialize_rating_model(model: RatingModel) -> dict[str, pl.DataFrame]:
    """Return the `STATE_TABLES`, which hold the whole state."""
    gram = model.rapm.gram
    arrays = {
        "day": np.array(model.day),
        "sums": model.sums,
        "gram_values": gram.data,
        "gram_columns": gram.indices,
        "gram_row_starts": gram.indptr,
        **{name: getattr(model.rapm, name) for name in _RAPM_ARRAYS},
        **{
            f"{field}_{name}": array
            for field in _STACKING_FIELDS
            for name, array in getattr(model, field).items()
        },
    }
    table = pl.DataFrame(
        {
            "name": list(arrays),
            "shape": [list(array.shape) for array in arrays.values()],
            "values": [pl.Series(array.ravel(), dtype=pl.Float64) for array in arrays.values()],
        },
        schema_overrides={"shape": pl.List(pl.Int64)},
    )
    return {"rating_players": model.players, "rating_arrays": table}


def deserialize_rating_model(tables: Mapping[str, pl.DataFrame] | None) -> RatingModel:
    """Invert `serialize_rating_model`. With no tables, return a model that has seen no game."""
    parameters = load_default_parameters()
    if not tables:
        return RatingModel.from_parameters(parameters)
    arrays = {
        name: values.to_numpy().reshape(shape.to_list())
        for name, shape, values in zip(*tables["rating_arrays"].get_columns(), strict=True)
    }
    size = len(arrays["moments"])
    structure = (arrays[name].astype(np.int32) for name in ("gram_columns", "gram_row_starts"))
    gram = csr_array((arrays["gram_values"], *structure), (size, size))
    return RatingModel(
        parameters,
        int(arrays["day"]),
        tables["rating_players"],
        arrays["sums"],
        OnlineRapm(gram, *(arrays[name] for name in _RAPM_ARRAYS)),
        *(
            {name: arrays[f"{field}_{name}"] for name in STACKING_FEATURES}
            for field in _STACKING_FIELDS
        ),
    )
