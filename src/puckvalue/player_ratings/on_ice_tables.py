"""The on-ice counts of each game: by skater and strength, and by unit of five skaters at 5v5."""

import numpy as np
import polars as pl

from puckvalue.attribution.on_ice_counts import COUNT_PAIRS, ON_ICE_STRENGTHS
from puckvalue.player_ratings.season_data import EVEN_STRENGTH, SeasonData
from puckvalue.schema.constants import SIDES
from puckvalue.stats.arrays import BooleanArray, FloatArray
from puckvalue.stats.determinism import sum_in_order
lazy from puckvalue.stats.indicators import IndicatorMatrix

SKATERS_PER_SIDE = 5
SKATER_COLUMNS = tuple(f"skater_{index}" for index in range(SKATERS_PER_SIDE))


def build_on_ice_tables(data: SeasonData) -> dict[str, pl.DataFrame]:
    """Return `game_on_ice` and `game_units`, without the games that have no lineups."""
    amounts = {"on_ice_seconds": data.stints.table["toi_seconds"].to_numpy()[:, None].repeat(2, 1)}
    for outcome, (own, opposing) in COUNT_PAIRS.items():
        amounts |= {own: data.outcomes[outcome], opposing: data.outcomes[outcome][:, ::-1]}
    game_ids = data.appearances["game_id"].filter(data.has_stints).unique()
    tables = {
        "game_on_ice": _sum_by_skater(data, amounts),
        "game_units": _sum_by_unit(data, amounts),
    }
    return {
        name: table.filter(pl.col("game_id").is_in(game_ids.implode())).with_columns(
            pl.col("on_ice_seconds").cast(pl.Float32),
            pl.col("cf", "ca", "gf", "ga").cast(pl.Int16),
            # Without an expected-goals model, `shot_value` is a constant.
            pl.when("expected_goals" in data.events).then(pl.col("xgf", "xga").cast(pl.Float32)),
        )
        for name, table in tables.items()
    }


def is_five_on_five(data: SeasonData) -> BooleanArray:
    """Test whether both sides of each stint have five skaters and a goalie."""
    is_full_strength = (data.stints.skater_counts == SKATERS_PER_SIDE) & ~data.stints.is_net_empty
    return is_full_strength[:, 0] & is_full_strength[:, 1]


def _sum_by_skater(data: SeasonData, amounts: dict[str, FloatArray]) -> pl.DataFrame:
    strength_count = len(ON_ICE_STRENGTHS)
    # The special-teams indices of `SITUATIONS` and `ON_ICE_STRENGTHS` are equal.
    is_other = (data.situations == EVEN_STRENGTH) & ~is_five_on_five(data)[:, None]
    strengths = np.where(is_other, ON_ICE_STRENGTHS.index("other"), data.situations)
    rows = data.skater_appearances
    # An unused slot stays negative.
    slots = rows * strength_count + strengths[..., None].astype(np.int32)
    design = IndicatorMatrix(
        slots.reshape(-1, rows.shape[2]), data.appearances.height * strength_count
    )
    totals = design.sum_by_column(np.stack([*amounts.values()], axis=2).reshape(-1, len(amounts)))
    strength = pl.Series("strength", ON_ICE_STRENGTHS, pl.Enum(ON_ICE_STRENGTHS))
    return (
        data.appearances.select("game_id", "player_id")
        .join(strength.to_frame(), how="cross", maintain_order="left_right")
        .hstack(pl.DataFrame(totals, list(amounts), orient="row"))
        .filter(pl.col("on_ice_seconds") > 0)
    )


def _sum_by_unit(data: SeasonData, amounts: dict[str, FloatArray]) -> pl.DataFrame:
    stints = np.flatnonzero(is_five_on_five(data))
    skater_indices = data.stints.skaters[stints, :, :SKATERS_PER_SIDE].reshape(-1, SKATERS_PER_SIDE)
    skater_ids = data.players["player_id"].to_numpy()[skater_indices.T.copy()]
    return (
        pl.LazyFrame(
            {
                "game_id": data.games["game_id"].gather(
                    data.stint_games[stints].repeat(len(SIDES))
                ),
                **dict(zip(SKATER_COLUMNS, skater_ids, strict=True)),
                **{name: values[stints].ravel() for name, values in amounts.items()},
            }
        )
        .group_by("game_id", *SKATER_COLUMNS, maintain_order=True)
        .agg(sum_in_order(pl.all()))
        .collect(engine="in-memory")
    )
