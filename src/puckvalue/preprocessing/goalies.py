"""Identification of the goalie in net, from rosters, lineups and neighbouring events."""

import polars as pl

from puckvalue.schema.constants import SIDES


def flag_goalies(rosters: pl.DataFrame, known_players: pl.DataFrame) -> pl.DataFrame:
    """Add `is_goalie` to `rosters`. A known position overrides an inferred one."""
    positions = known_players.select("player_id", known_position="position")
    position = pl.coalesce("position", "known_position", "inferred_position")
    return rosters.join(positions, on="player_id", how="left", maintain_order="left").with_columns(
        is_goalie=position.eq_missing("G")
    )


def fill_goalies(events: pl.DataFrame, rosters: pl.DataFrame) -> pl.DataFrame:
    """Fill null goalie ids with the member of the lineup who has `is_goalie` in `rosters`."""
    goalies = rosters.filter("is_goalie").select("record", "player_id")
    for side in SIDES:
        column = f"{side}_goalie_id"
        matches = (
            events.lazy()
            .select("record", column, player_id=f"{side}_on_ice")
            .with_row_index()
            .filter(pl.col(column).is_null(), pl.col("player_id").is_not_null())
            .explode("player_id")
            .join(goalies.lazy(), on=["record", "player_id"], how="semi")
            .group_by("index")
            .agg(pl.col("player_id").max())
            .sort("index")
            .collect()
        )
        if matches.height:
            events = events.with_columns(
                events[column].scatter(matches["index"], matches["player_id"])
            )
    return events


def fill_missed_shot_goalies(events: pl.DataFrame) -> pl.DataFrame:
    """Give missed shots the nearest goalie id, which some feeds record only for shots on goal."""
    is_miss_without_lineup = (pl.col("event_type") == "missed_shot") & pl.col(
        "home_on_ice"
    ).is_null()
    if not events.select(is_miss_without_lineup.any()).item():
        return events

    def fill_goalie(side: str) -> pl.Expr:
        goalie_id = pl.col(f"{side}_goalie_id")
        nearest = goalie_id.forward_fill().over("game_id", "period")
        nearest = nearest.fill_null(goalie_id.backward_fill().forward_fill().over("game_id"))
        is_in_net = ~pl.col(f"{side}_net_empty").fill_null(False) & (pl.col("side") != side)
        return goalie_id.fill_null(pl.when(is_miss_without_lineup & is_in_net).then(nearest))

    return events.with_columns(map(fill_goalie, SIDES))
