"""The `appearances` table: the players of each game, with ice time and plus-minus."""

from collections.abc import Callable, Mapping

import polars as pl

from puckvalue.schema.constants import SIDES, Side, get_opposite_side, select_by_side
from puckvalue.schema.expressions import IS_ACTION, IS_GOAL
from puckvalue.schema.on_ice import add_elapsed_seconds, sum_on_ice
from puckvalue.schema.tables import APPEARANCES, conform_to_schema

# Ice time estimated from lineups has an error of about this much even if none is missing.
_MAX_UNLISTED_SECONDS = 60
_TEAM_KEY = ["game_id", "side"]


def derive_appearances(
    events: pl.DataFrame, games: pl.DataFrame, rosters: pl.DataFrame
) -> pl.DataFrame:
    """Build `appearances`. Roster values are exact and override those derived from `events`.

    `events` and `rosters` are the results of `reconcile_lineups`.
    """
    play_events = events.filter(~pl.col("is_shootout"))
    key = ["game_id", "player_id"]
    players = rosters.join(games.select("record", "game_id", "home_team", "away_team"), on="record")
    is_goalie = pl.col("is_goalie")
    players = players.join(_list_involved_players(play_events), on=key, how="left")
    players = _fill_plus_minus(_estimate_ice_time(players, play_events), play_events)
    # Without ice time, assume that a dressed skater played and a dressed goalie did not.
    has_played = (pl.col("toi_seconds") > 0).fill_null(~is_goalie) | pl.col("is_involved")
    appearances = players.filter(has_played).with_columns(
        team=select_by_side(pl.col("home_team"), pl.col("away_team")),
        plus_minus=pl.when(is_goalie).then(pl.col("plus_minus") * 0).otherwise("plus_minus"),
    )
    return conform_to_schema(appearances, APPEARANCES).sort(key)


def _select_incomplete_games(
    events: pl.DataFrame, players: pl.DataFrame, column: str
) -> pl.LazyFrame:
    """Return the events of the games in which `column` is null for a player."""
    game_ids = players.filter(pl.col(column).is_null())["game_id"].unique()
    return events.lazy().filter(pl.col("game_id").is_in(game_ids.implode()))


def _summarize_teams(
    events: pl.LazyFrame, flags: Callable[[str], Mapping[str, pl.Expr]]
) -> pl.DataFrame:
    """Return the aggregates `flags(side)` by `game_id` and `side`."""
    return pl.concat(
        events.group_by("game_id").agg(**flags(side)).with_columns(side=pl.lit(side, Side))
        for side in SIDES
    ).collect(engine="in-memory")


def _estimate_ice_time(players: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Fill `toi_seconds` from the listed lineups, for the teams whose lineups cover the game."""
    listed_game_ids = pl.col("game_id").filter(pl.col("home_is_listed") | pl.col("away_is_listed"))
    timed_events = add_elapsed_seconds(
        _select_incomplete_games(events, players, "toi_seconds")
        .filter(pl.col("game_id").is_in(listed_game_ids.unique().implode()))
        .select(
            "game_id",
            "period",
            "period_seconds",
            "event_type",
            pl.col("^(home|away)_(on_ice|is_listed|lacks_goalie|goalie_id)$"),
        )
        .collect(engine="in-memory")
    )

    def check_coverage(side: str) -> dict[str, pl.Expr]:
        def is_negligible(is_missing: pl.Expr) -> pl.Expr:
            return (pl.col("seconds") * is_missing).sum() <= _MAX_UNLISTED_SECONDS

        is_listed = pl.col(f"{side}_is_listed")
        is_unlisted = (~is_listed & IS_ACTION) | pl.col(f"{side}_on_ice").is_null()
        has_unknown_goalie = pl.col(f"{side}_lacks_goalie") & pl.col(f"{side}_goalie_id").is_null()
        return {
            "has_skaters": is_listed.any() & is_negligible(is_unlisted),
            "has_goalies": is_negligible(has_unknown_goalie),
        }

    totals = sum_on_ice(timed_events, lambda _: {"estimate": pl.col("seconds")})
    is_covered = pl.col("has_skaters") & (pl.col("has_goalies") | ~pl.col("is_goalie"))
    # A player who is named in an event but in no lineup has an unknown ice time, not 0.
    estimate = pl.coalesce(
        pl.col("estimate").round(), pl.when(pl.col("is_involved").is_null()).then(0)
    )
    return (
        players.join(totals, on=[*_TEAM_KEY, "player_id"], how="left")
        .join(_summarize_teams(timed_events.lazy(), check_coverage), on=_TEAM_KEY, how="left")
        .with_columns(pl.col("toi_seconds").fill_null(pl.when(is_covered).then(estimate)))
    )


def _fill_plus_minus(players: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Fill `plus_minus` for the teams whose lineup is known at every goal that counts."""
    selected = _select_incomplete_games(events, players, "plus_minus")

    def check_coverage(side: str) -> dict[str, pl.Expr]:
        has_lineup = pl.col(f"{side}_on_ice").is_not_null()
        is_counted = IS_GOAL & (_compute_plus_minus(side)["goal_balance"] != 0)
        return {"has_goals": has_lineup.any() & (has_lineup | ~is_counted).all()}

    totals = sum_on_ice(selected.filter(IS_GOAL).collect(engine="in-memory"), _compute_plus_minus)
    goal_balance = pl.when("has_goals").then(pl.col("goal_balance").fill_null(0))
    return (
        players.join(totals, on=[*_TEAM_KEY, "player_id"], how="left")
        .join(_summarize_teams(selected, check_coverage), on=_TEAM_KEY, how="left")
        .with_columns(pl.col("plus_minus").fill_null(goal_balance))
    )


def _compute_plus_minus(side: str) -> dict[str, pl.Expr]:
    """Apply the NHL rule: empty-net goals count; power-play and penalty-shot goals do not."""

    def count_skaters(team: str) -> pl.Expr:
        return pl.col(f"{team}_skaters") - pl.col(f"{team}_net_empty").eq_missing(True)

    def count_goals(team: str) -> pl.Expr:
        is_power_play = count_skaters(team) > count_skaters(get_opposite_side(team))
        return ((pl.col("side") == team) & ~is_power_play & ~pl.col("is_penalty_shot")).cast(
            pl.Int32
        )

    return {"goal_balance": count_goals(side) - count_goals(get_opposite_side(side))}


def _list_involved_players(events: pl.DataFrame) -> pl.DataFrame:
    """Return the players named in any event of a game, who therefore played in it."""
    id_columns = (
        "player_id",
        "first_assist_id",
        "second_assist_id",
        "receiver_id",
        "home_goalie_id",
        "away_goalie_id",
    )
    player_ids = [
        events.lazy().select("game_id", player_id=column).unique() for column in id_columns
    ]
    return pl.concat(player_ids).unique().with_columns(is_involved=True).collect()
