"""The credit of passers in WAR, as a transfer between teammates.

On-ice value and expected goals already count what a team's passes achieved. A player therefore
receives the impact of each own pass, zone entry and dump, and the skaters on the ice share the
opposite amount, so that the team's total is unchanged. Without stints, all of the team's skaters
share it by ice time.
"""

import numpy as np
import polars as pl

from puckvalue.player_ratings.season_data import GOALIE_INDEX, SITUATIONS, SeasonData
from puckvalue.schema.expressions import IS_HOME
from puckvalue.stats.arrays import FloatArray, select_array
from puckvalue.stats.determinism import sum_in_order

_IS_CREDITED = pl.col("event_type").is_in(["pass", "zone_entry", "dump"])


def compute_passing_transfers(data: SeasonData) -> FloatArray:
    """Return each appearance's transfer in goals, with a column for each of `SITUATIONS`.

    An appearance without stints has its whole transfer in the first column.
    """
    transfers = np.zeros((data.appearances.height, len(SITUATIONS)))
    if not (data.is_goal_valued and data.events.select(_IS_CREDITED.any()).item()):
        return transfers
    player = "player_id"
    impact = pl.when(_IS_CREDITED, pl.col(player).is_not_null()).then("impact").otherwise(0)
    # The last row stands for events that are in no stint.
    situations = np.vstack([data.situations, [-1, -1]])[
        data.stints.event_stints, select_array(data.events, ~IS_HOME.fill_null(True)).astype(int)
    ]
    for situation in range(len(SITUATIONS)):
        amount = impact * pl.lit(pl.Series(situations == situation))
        totals = [data.sum_stint_events(amount * side) for side in (IS_HOME, ~IS_HOME)]
        transfers[:, situation] = data.sum_player_events(player, amount) - data.sum_on_ice(
            np.column_stack(totals) / data.stints.skater_counts
        )
    hours = pl.col("hours") * (pl.col("position_index") != GOALIE_INDEX)
    team_total, team_hours = (
        sum_in_order(values).over("game_id", "side") for values in (pl.col("own"), hours)
    )
    by_team = data.appearances.with_columns(own=data.sum_player_events(player, impact)).select(
        (pl.col("own") - team_total * hours / team_hours).fill_nan(0)
    )
    transfers[~data.has_stints] = 0
    transfers[~data.has_stints, 0] = by_team.to_series().to_numpy()[~data.has_stints]
    return transfers
