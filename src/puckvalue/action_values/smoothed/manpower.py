"""Manpower states: skater counts, remaining penalty time and empty nets, as one integer code.

A code is an index into `MANPOWER_STATES`. Saved models depend on that order.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from puckvalue.schema.constants import PERIOD_SECONDS, REGULATION_PERIODS, SIDES, get_opposite_side
from puckvalue.schema.expressions import IS_OVERTIME, IS_PENALTY

PENALTY_BIN_SECONDS = 30
PENALTY_BIN_COUNT = 5
# Before this game time, or for a team that is not trailing, an empty net implies a delayed penalty.
MIN_GOALIE_PULL_SECONDS = REGULATION_PERIODS * PERIOD_SECONDS - 600


class ManpowerState(NamedTuple):
    """The skater counts `home` and `away` exclude an extra attacker."""

    home: int
    away: int
    # At 5v4 or 4v5, the remaining penalty time in bins, rounded up; otherwise 0.
    penalty_bin: int = 0
    # 1 if the home net is empty, -1 if the away net is.
    empty_net: int = 0
    is_delayed_penalty: bool = False

    def swap_sides(self) -> ManpowerState:
        return self._replace(home=self.away, away=self.home, empty_net=-self.empty_net)

    def get_home_strength(self) -> str:
        """Return the home team's element of `STRENGTH_STATES`."""
        if self.empty_net:
            return "extra_attacker" if self.empty_net > 0 else "against_empty_net"
        if self.home == self.away:
            return "three_on_three" if self.home == 3 else "even"
        return {1: "power_play", 2: "five_on_three"}.get(self.home - self.away, "short_handed")

    def __str__(self) -> str:
        skaters = f"{self.home + (self.empty_net > 0)}v{self.away + (self.empty_net < 0)}"
        if self.penalty_bin == PENALTY_BIN_COUNT:
            return f"{skaters}, over {(PENALTY_BIN_COUNT - 1) * PENALTY_BIN_SECONDS} s left"
        if self.penalty_bin:
            return f"{skaters}, up to {self.penalty_bin * PENALTY_BIN_SECONDS} s left"
        net = f"{'home' if self.empty_net > 0 else 'away'} net empty"
        cause = "delayed call" if self.is_delayed_penalty else net
        return f"{skaters}, {cause}" if self.empty_net else skaters


def _reduce_state(
    home: int, away: int, penalty_bin: int, empty_net: int, is_late_pull: int
) -> ManpowerState:
    """Map a raw combination to its state, merging those too rare to estimate separately."""
    if not empty_net:
        return ManpowerState(home, away, penalty_bin if home + away == 9 else 0)
    if is_late_pull:
        return ManpowerState(5 - (home < away), 5 - (away < home), empty_net=empty_net)
    return ManpowerState(5, 5, empty_net=empty_net, is_delayed_penalty=True)


# The state of each raw combination, in row-major order.
_STATE_LOOKUP = [
    _reduce_state(home + 3, away + 3, penalty_bin + 1, empty_net - 1, is_late_pull)
    for home, away, penalty_bin, empty_net, is_late_pull in np.ndindex(
        3, 3, PENALTY_BIN_COUNT, 3, 2
    )
]
MANPOWER_STATES = sorted(set(_STATE_LOOKUP))
MANPOWER_COUNT = len(MANPOWER_STATES)
# For each code, the code with home and away swapped.
SWAPPED_CODES = np.array([MANPOWER_STATES.index(state.swap_sides()) for state in MANPOWER_STATES])
FULL_STRENGTH = MANPOWER_STATES.index(ManpowerState(5, 5))
THREE_ON_THREE = MANPOWER_STATES.index(ManpowerState(3, 3))
# From the acting team's perspective. Saved models depend on this order.
STRENGTH_STATES = (
    "even",
    "three_on_three",
    "power_play",
    "five_on_three",
    "short_handed",
    "extra_attacker",
    "against_empty_net",
)


def add_manpower_codes(actions: pl.LazyFrame) -> pl.LazyFrame:
    """Add the codes `manpower`, before each action, and `manpower_after`.

    They differ only at a penalty, and neither depends on a later action. The column
    `cumulative_seconds` must increase across games.
    """
    minutes = pl.col("penalty_minutes").fill_null(2)
    is_fight = pl.when(IS_PENALTY).then("detail").cast(pl.String).str.contains("fight")
    removes_skater = IS_PENALTY & minutes.is_between(2, 5) & ~is_fight.fill_null(False)
    removes_skater &= ~pl.col("awards_penalty_shot")
    actions = actions.with_columns(
        **{f"{side}_is_penalized": removes_skater & (pl.col("side") == side) for side in SIDES},
        **{f"{side}_net_empty": pl.col(f"{side}_net_empty").fill_null(False) for side in SIDES},
    )
    for side in SIDES:
        is_penalized = pl.col(f"{side}_is_penalized")
        total = is_penalized.cum_sum().cast(pl.Int32)
        total_before_stoppage = pl.when(~IS_PENALTY).then(total).forward_fill().fill_null(0)
        skaters = pl.col(f"{side}_skaters") - pl.col(f"{side}_net_empty").cast(pl.Int16)
        expiry_seconds = is_penalized * (pl.col("cumulative_seconds") + 60 * minutes)
        actions = actions.with_columns(
            skaters.fill_null(5).alias(f"{side}_skater_count"),
            (total - total_before_stoppage).alias(f"{side}_new_penalties"),
            expiry_seconds.cum_max().alias(f"{side}_expiry"),
        )
    return actions.with_columns(
        manpower=_encode_manpower(is_after=False), manpower_after=_encode_manpower(is_after=True)
    )


def _encode_manpower(is_after: bool) -> pl.Expr:
    # Penalties so far at this stoppage, which the recorded skater counts do not yet reflect.
    penalties = {
        side: pl.col(f"{side}_new_penalties")
        - (0 if is_after else pl.col(f"{side}_is_penalized").cast(pl.Int32))
        for side in SIDES
    }
    # Only the first pair of coincidental penalties removes a skater from each team.
    cancelled = (pl.min_horizontal(*penalties.values()) - 1).clip(0)
    skaters = {side: pl.col(f"{side}_skater_count") - penalties[side] + cancelled for side in SIDES}
    # A team never has fewer than three skaters; in overtime its opponent adds one instead.
    added = {side: pl.when(IS_OVERTIME).then((3 - skaters[side]).clip(0)) for side in SIDES}
    home, away = (
        (skaters[side] + added[get_opposite_side(side)].fill_null(0)).clip(3, 5) for side in SIDES
    )
    expiry = pl.when(home < away).then("home_expiry").otherwise("away_expiry")
    remaining_seconds = expiry - pl.col("cumulative_seconds")
    penalty_bin = ((remaining_seconds.ceil().cast(pl.Int32) - 1) // PENALTY_BIN_SECONDS).clip(
        0, PENALTY_BIN_COUNT - 1
    )
    empty_net = pl.col("home_net_empty").cast(pl.Int32) - pl.col("away_net_empty").cast(pl.Int32)
    is_trailing = empty_net * pl.col("goal_diff") < 0
    is_late_pull = (pl.col("game_seconds") >= MIN_GOALIE_PULL_SECONDS) & is_trailing
    # A goalie pulled for a delayed penalty returns when the penalty is called.
    empty_net = pl.when(IS_PENALTY & ~is_late_pull).then(0).otherwise(empty_net)
    index = (((home - 3) * 3 + away - 3) * PENALTY_BIN_COUNT + penalty_bin) * 3 + empty_net + 1
    codes = pl.Series(map(MANPOWER_STATES.index, _STATE_LOOKUP), dtype=pl.Int16)
    return pl.lit(codes).gather(index * 2 + is_late_pull.cast(pl.Int32))


def get_actor_strength(code_column: str) -> pl.Expr:
    """Return the acting team's element of `STRENGTH_STATES`, from a column of manpower codes."""
    states = [*MANPOWER_STATES, *(state.swap_sides() for state in MANPOWER_STATES)]
    strengths = pl.Series(
        [state.get_home_strength() for state in states], dtype=pl.Enum(STRENGTH_STATES)
    )
    is_away = (pl.col("side") == "away").cast(pl.Int16)
    return pl.lit(strengths).gather(pl.col(code_column) + is_away * MANPOWER_COUNT)
