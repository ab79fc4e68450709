"""Comparable contracts: nearest neighbours by scaled Euclidean distance."""

import numpy as np
import polars as pl

from puckvalue.schema.constants import TOO_LITTLE_DATA

# The difference in each feature that counts as a distance of 1.
SKATER_FEATURE_SCALES = {
    "age": 3.0,
    "points_per_game": 0.15,
    "minutes_per_game": 2.5,
    "level": 0.15,
    "games_share": 0.4,
}
GOALIE_FEATURE_SCALES = {"age": 3.0, "level": 0.08, "games_share": 0.15}
# The distance between a player's `next_class` and a different `contract_class`.
CLASS_MISMATCH_DISTANCE = 1.0
COMPARABLE_COLUMNS = (
    "name",
    "team",
    "age",
    "contract_class",
    "cap_hit",
    "years_left",
    "games_played",
    "points",
    "minutes_per_game",
    "level",
)


def find_nearest_contracts(verdicts: pl.DataFrame, count: int = 5) -> pl.DataFrame:
    """Return each player's `count` nearest neighbours of the same season and position, in order.

    Candidates exclude entry-level contracts, which are not negotiated, and players with too few
    games for a verdict.
    """
    pairs = pl.concat(
        _find_neighbours(group, count) for group in verdicts.partition_by("season", "position")
    )
    details = verdicts.select(
        "season", pl.col("player_id").alias("comparable_id"), *COMPARABLE_COLUMNS
    )
    return pairs.join(details, on=["season", "comparable_id"]).sort("season", "player_id", "rank")


def _find_neighbours(players: pl.DataFrame, count: int) -> pl.DataFrame:
    candidates = players.filter(
        pl.col("contract_class") != "entry_level", pl.col("verdict") != TOO_LITTLE_DATA
    )
    # Integer codes compare far faster than NumPy's object arrays of text.
    classes = pl.concat([players["next_class"], candidates["contract_class"]]).rank("dense")
    next_classes, contract_classes = np.split(classes.to_numpy(), [players.height])
    squared_distances = CLASS_MISMATCH_DISTANCE**2 * (next_classes[:, None] != contract_classes)
    scales = GOALIE_FEATURE_SCALES if players["position"][0] == "G" else SKATER_FEATURE_SCALES
    for feature, scale in scales.items():
        differences = players[feature].to_numpy()[:, None] - candidates[feature].to_numpy()
        squared_distances += np.nan_to_num(differences / scale) ** 2
    is_same_player = players["player_id"].to_numpy()[:, None] == candidates["player_id"].to_numpy()
    squared_distances[is_same_player] = np.inf
    neighbour_indices = np.argsort(squared_distances, kind="stable")[:, :count]
    player_indices, ranks = np.indices(neighbour_indices.shape).reshape(2, -1)
    return (
        players[player_indices]
        .select("season", "player_id")
        .with_columns(
            rank=pl.Series(ranks + 1, dtype=pl.Int32),
            comparable_id=candidates["player_id"][neighbour_indices.ravel()],
            distance=np.sqrt(squared_distances[player_indices, neighbour_indices.ravel()]),
        )
        .filter(pl.col("distance").is_finite())
    )
