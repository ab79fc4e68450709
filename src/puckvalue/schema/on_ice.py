"""Strength states, and per-player sums over the events for which the player was on the ice."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl

from puckvalue.concurrency import map_in_threads
from puckvalue.schema.constants import (
    SIDES,
    STRENGTHS,
    PlayerId,
    Side,
    Strength,
    get_opposite_side,
    select_by_side,
)
from puckvalue.schema.expressions import IS_PENALTY, PERIOD_KEY
from puckvalue.stats.arrays import BooleanArray, compact_indices, sum_by_group


def build_lineup(slots: Sequence[pl.Expr]) -> pl.Expr:
    """Return the non-null player ids in `slots` as one list."""
    # Four times as fast as concat_list and drop_nulls.
    return pl.concat_arr(slots).arr.to_list().list.filter(pl.element().is_not_null())


def add_elapsed_seconds(events: pl.DataFrame) -> pl.DataFrame:
    """Add `seconds`, the time since the period's previous event, attributed to this lineup.

    A null lineup is forward-filled within the period.
    """
    clock, row = pl.col("period_seconds"), pl.int_range(pl.len())
    is_period_start = PERIOD_KEY.ne_missing(PERIOD_KEY.shift())
    # Gathering lists from several chunks takes six times as long.
    lineups = [pl.lit(events[f"{side}_on_ice"].rechunk()) for side in SIDES]
    return events.with_columns(
        *(
            lineup.gather(pl.when(lineup.is_not_null() | is_period_start).then(row).forward_fill())
            for lineup in lineups
        ),
        seconds=pl.when(is_period_start).then(clock).otherwise(clock.diff()),
    )


def compute_strength(side: str) -> pl.Expr:
    """Return the strength state of `side`, which is even if the skater counts are null."""

    def count_skaters(team: str) -> pl.Expr:
        # At a penalty, an empty net nearly always means an extra attacker for the delayed call.
        is_delayed_call = (pl.col(f"{team}_net_empty") & IS_PENALTY).fill_null(False)
        return pl.col(f"{team}_skaters") - is_delayed_call.cast(pl.Int16)

    skaters, opposing_skaters = count_skaters(side), count_skaters(get_opposite_side(side))
    cases = {
        "extra_attacker": pl.col(f"{side}_net_empty") & ~IS_PENALTY,
        "against_empty_net": pl.col(f"{get_opposite_side(side)}_net_empty") & ~IS_PENALTY,
        "power_play": skaters > opposing_skaters,
        "short_handed": skaters < opposing_skaters,
        "three_on_three": skaters == 3,
        "even": pl.lit(True),
    }
    return pl.coalesce(
        pl.when(condition).then(pl.lit(name, Strength)) for name, condition in cases.items()
    )


def compute_acting_strength() -> pl.Expr:
    return select_by_side(compute_strength("home"), compute_strength("away")).alias("strength")


def sum_on_ice(
    events: pl.DataFrame, amounts: Callable[[str], Mapping[str, pl.Expr]], by_strength: bool = False
) -> pl.DataFrame:
    """Sum `amounts` over each player's on-ice events, by game, side and optionally strength.

    `amounts(side)` maps output column names to the value of an event for a player of `side`.
    `events` must be sorted by game.
    """
    game_ids = events["game_id"].rle().struct.field("value")

    def sum_side(side: str) -> pl.DataFrame:
        strength = compute_strength(side).to_physical() if by_strength else 0
        group = pl.col("game_id").rle_id().cast(pl.Int64) * len(STRENGTHS) + strength
        table = events.select(**amounts(side), group=group, lineup=f"{side}_on_ice")
        totals = _sum_by_player(_sum_by_stint(table), len(game_ids))
        return totals.with_columns(
            game_id=game_ids.gather(totals["game_index"]),
            strength=pl.Series(STRENGTHS, dtype=Strength).gather(totals["strength"]),
            side=pl.lit(side, Side),
        ).drop("game_index", *() if by_strength else ["strength"])

    return pl.concat(map_in_threads(sum_side, SIDES))


def find_lineup_changes(lineups: pl.Series) -> BooleanArray:
    """Test whether each lineup differs from the previous one. The first always does."""
    lineups = lineups.rechunk()
    is_changed = lineups.tail(-1).ne_missing(lineups.head(-1)).to_numpy()
    return np.append(True, is_changed)[: len(lineups)]


def _sum_by_stint(table: pl.DataFrame) -> pl.DataFrame:
    """Sum consecutive events with equal lineups. A stint has about three, which saves most work."""
    lineups, groups = table["lineup"].rechunk(), table["group"].to_numpy()
    starts = np.flatnonzero(find_lineup_changes(lineups) | (np.diff(groups, prepend=-1) != 0))
    return pl.DataFrame({"group": groups[starts], "lineup": lineups.gather(starts)}).with_columns(
        pl.Series(
            column.name, np.add.reduceat(column.fill_null(0).to_numpy(), starts), column.dtype
        )
        for column in table.drop("group", "lineup")
    )


def _sum_by_player(stints: pl.DataFrame, game_count: int) -> pl.DataFrame:
    """Sum by `game_index`, `player_id` and `strength`, through dense indices instead of hashing."""
    sizes = stints["lineup"].list.len().fill_null(0).to_numpy()
    members = stints["lineup"].explode(empty_as_null=False, keep_nulls=False)
    player_ids = members.unique().sort()
    players = members.replace_strict(
        player_ids, pl.int_range(len(player_ids), eager=True), return_dtype=pl.Int64
    ).to_numpy()
    games, strengths = (
        part.repeat(sizes) for part in np.divmod(stints["group"].to_numpy(), len(STRENGTHS))
    )
    player_games, indices = compact_indices(
        games * len(player_ids) + players, game_count * len(player_ids)
    )
    keys, rows = compact_indices(
        indices * len(STRENGTHS) + strengths, len(player_games) * len(STRENGTHS)
    )
    game_indices, player_indices = np.divmod(player_games[keys // len(STRENGTHS)], len(player_ids))
    totals = [
        pl.Series(
            column.name,
            sum_by_group(rows, column.to_numpy().repeat(sizes), len(keys)),
            column.dtype,
        )
        for column in stints.drop("group", "lineup")
    ]
    return (
        pl.DataFrame(totals)
        .with_columns(
            player_id=player_ids.gather(player_indices).cast(PlayerId),
            game_index=game_indices,
            strength=keys % len(STRENGTHS),
        )
        .drop_nulls("player_id")
    )
