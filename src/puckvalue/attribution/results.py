"""Observed on-ice goal and shot-attempt differentials, independent of any model."""

import polars as pl

from puckvalue.attribution.stints import SIGNED_ATTEMPTS
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL
from puckvalue.schema.games import Games
from puckvalue.schema.on_ice import add_elapsed_seconds, sum_on_ice


def compute_equal_strength_results(games: Games) -> pl.DataFrame:
    """Return on-ice totals at equal strength, with one row per regular season and player.

    The columns are `equal_seconds`, `equal_goal_diff` and `equal_attempt_diff`; differentials are
    for the player's team. Shootouts and penalty shots are excluded.
    """
    return (
        pl.concat(
            sum_on_ice(
                add_elapsed_seconds(batch.events.filter(~pl.col("is_shootout"))).filter(
                    pl.col("manpower_diff") == 0, ~pl.col("is_penalty_shot")
                ),
                _build_on_ice_results,
            )
            for batch in games.iter_batches()
        )
        .join(games.games.filter(is_playoff=False).select("game_id", "season"), on="game_id")
        .group_by("season", "player_id")
        .agg(pl.col("^equal_.*$").sum())
        .sort("season", "player_id")
    )


def _build_on_ice_results(side: str) -> dict[str, pl.Expr]:
    sign = HOME_SIGN if side == "home" else -HOME_SIGN
    return {
        "equal_seconds": pl.col("seconds"),
        "equal_goal_diff": sign * IS_GOAL.cast(pl.Int32),
        "equal_attempt_diff": sign * SIGNED_ATTEMPTS,
    }
