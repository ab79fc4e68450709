"""5v5 results and ratings of units: teammate pairs, forward lines and defense pairs."""

from itertools import combinations

import numpy as np
import polars as pl

from puckvalue.player_ratings.on_ice_tables import SKATER_COLUMNS, SKATERS_PER_SIDE, is_five_on_five
from puckvalue.player_ratings.season_ratings import RatedSeason, iter_rated_seasons
from puckvalue.schema.constants import SIDES
from puckvalue.schema.expressions import HOME_SIGN, TOI_HOURS
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.stats.determinism import sum_in_order

MIN_UNIT_TOI_SECONDS = 300
# Hours of zero residual added to a unit's ice time, which shrinks `chemistry` toward zero.
CHEMISTRY_PRIOR_HOURS = 100
STINT_TOTALS = ("toi_seconds", "net", "goal_diff", "attempt_diff")
LINE_SIZES = frozendict(F=3, D=2)

_TOTALS = sum_in_order(pl.col(*STINT_TOTALS, "residual"))


def pairs(games: Games, actions: FrameLike) -> pl.DataFrame:
    """Compute 5v5 results and a joint rating for every pair of skaters on a team.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.

    Returns
    -------
    polars.DataFrame
        One row per season, team and pair with at least five minutes together. `chemistry` is the
        pair's shrunk RAPM residual per hour, and `rating` adds it to the members' ratings.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches none of `games`.
    """
    return pl.concat(
        build_unit_tables(season, season.tabulate_ratings())["pairs"]
        for season in iter_rated_seasons(games, actions)
    )


def lines(games: Games, actions: FrameLike) -> pl.DataFrame:
    """Compute 5v5 results and a joint rating for every forward line and defense pair.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.

    Returns
    -------
    polars.DataFrame
        The columns of `pairs` and `position`: "F" for three forwards, "D" for two defenders.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches none of `games`.
    """
    return pl.concat(
        build_unit_tables(season, season.tabulate_ratings())["lines"]
        for season in iter_rated_seasons(games, actions)
    )


def build_unit_tables(season: RatedSeason, rating_table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the `pairs` and `lines` tables of `season`, whose ratings are `rating_table`."""
    # Here `SKATER_COLUMNS`, and `member_0`, `member_1` and so on, hold player indices.
    lineups = _aggregate_lineups(season)
    players = season.data.players.select("player_id").join(
        rating_table, on="player_id", how="left", maintain_order="left"
    )
    pair_rows = pl.concat(
        lineups.lazy().select("team", *STINT_TOTALS, "residual", member_0=first, member_1=second)
        for first, second in combinations(SKATER_COLUMNS, 2)
    )
    skater_indices = lineups.select(SKATER_COLUMNS).to_numpy()
    line_tables = []
    for position, size in LINE_SIZES.items():
        has_position = players["position"].eq_missing(position).to_numpy()[skater_indices]
        is_complete = has_position.sum(axis=1) == size
        members = skater_indices[has_position & is_complete[:, None]].reshape(-1, size)
        units = lineups.filter(is_complete).with_columns(
            pl.Series(f"member_{index}", column) for index, column in enumerate(members.T)
        )
        line_tables.append(_rate_units(units.lazy(), players, size, position=pl.lit(position)))
    return {"pairs": _rate_units(pair_rows, players, 2), "lines": pl.concat(line_tables)}


def _aggregate_lineups(season: RatedSeason) -> pl.DataFrame:
    """Sum stints by team and set of five skaters, with differentials signed for that team."""
    data, home_minus_away = season.data, [1, -1]
    is_selected = is_five_on_five(data) & data.is_counted_game[data.stint_games]
    stints = (
        data.games.select(pl.col("home_team", "away_team").cast(pl.Categorical))[data.stint_games]
        .with_columns(
            data.stints.table["toi_seconds"],
            net=data.sum_stint_events(HOME_SIGN * pl.col("adjusted_impact")),
            goal_diff=(data.outcomes["goals"] @ home_minus_away).astype(np.int32),
            attempt_diff=(data.outcomes["attempts"] @ home_minus_away).astype(np.int32),
            residual=season.war.stint_residuals @ home_minus_away,
        )
        .filter(is_selected)
    )
    skaters = data.stints.skaters[is_selected, :, :SKATERS_PER_SIDE]
    team_stints = pl.concat(
        stints.select(
            "toi_seconds",
            pl.col(*STINT_TOTALS[1:], "residual") * sign,
            *map(
                pl.Series,
                SKATER_COLUMNS,
                np.ascontiguousarray(skaters[:, side_index].T),
                strict=True,
            ),
            team=f"{side}_team",
        )
        for side_index, (side, sign) in enumerate(zip(SIDES, (1, -1), strict=True))
    )
    lineups = team_stints.lazy().group_by("team", *SKATER_COLUMNS, maintain_order=True)
    return lineups.agg(_TOTALS).collect(engine="in-memory")


def _rate_units(
    units: pl.LazyFrame, players: pl.DataFrame, size: int, **labels: pl.Expr
) -> pl.DataFrame:
    """Sum `units` by their `size` members, and add `chemistry`, `rating` and the `labels`."""
    members = [f"member_{index}" for index in range(size)]

    def gather_members(column: str) -> list[pl.Expr]:
        return [pl.lit(players[column]).gather(pl.col(member)).alias(member) for member in members]

    chemistry = pl.col("residual") / (TOI_HOURS + CHEMISTRY_PRIOR_HOURS)
    return (
        units.group_by("team", *members)
        .agg(_TOTALS)
        .filter(pl.col("toi_seconds") >= MIN_UNIT_TOI_SECONDS)
        .collect(engine="in-memory")
        .with_columns(
            pl.col("team").cast(pl.String), pl.col("toi_seconds").round().cast(pl.Int32), **labels
        )
        .sort("team", -pl.col("toi_seconds"), *members)
        .select(
            pl.lit(players["season"].max(), pl.Int32).alias("season"),
            "team",
            *labels,
            pl.concat_list(gather_members("player_id")).alias("player_ids"),
            pl.concat_str(gather_members("name"), separator=", ").alias("names"),
            pl.col(*STINT_TOTALS),
            net_per_hour=pl.col("net") / TOI_HOURS,
            rating=pl.sum_horizontal(gather_members("rating")) + chemistry,
            chemistry=chemistry,
        )
    )
