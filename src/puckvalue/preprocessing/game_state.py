"""The score before each event, and each game's validated final score."""

import polars as pl

from puckvalue.schema.constants import REGULATION_PERIODS
from puckvalue.schema.expressions import IS_GOAL, IS_OVERTIME
from puckvalue.schema.problems import build_game_problems


def _is_goal_by(side: str) -> pl.Expr:
    return (IS_GOAL & (pl.col("side") == side)).fill_null(False)


_SCORE_CHANGE = _is_goal_by("home").cast(pl.Int32) - _is_goal_by("away").cast(pl.Int32)


def add_goal_difference(events: pl.DataFrame) -> pl.DataFrame:
    return events.with_columns(change=_SCORE_CHANGE).with_columns(
        goal_diff=pl.col("change").cum_sum().over("game_id") - pl.col("change")
    )


def compute_final_scores(events: pl.DataFrame) -> pl.DataFrame:
    """Return `home_goals`, `away_goals` and `is_complete` by game. A shootout win adds 1 goal."""
    event_type, is_shootout = pl.col("event_type"), pl.col("is_shootout")
    is_overtime_goal = IS_GOAL & IS_OVERTIME
    is_regulation_end = (event_type == "period_end") & (pl.col("period") == REGULATION_PERIODS)
    totals = (
        events.select(
            "game_id",
            home_goals=_is_goal_by("home") & ~is_shootout,
            away_goals=_is_goal_by("away") & ~is_shootout,
            shootout_lead=_SCORE_CHANGE * is_shootout,
            end_marker_count=event_type.is_in(["game_end", "shootout_end"]),
            possible_end_count=is_regulation_end | (is_overtime_goal & ~is_shootout),
        )
        .group_by("game_id")
        .sum()
    )
    is_decided = (pl.col("possible_end_count") > 0) & (pl.col("home_goals") != pl.col("away_goals"))
    has_ended = pl.col("end_marker_count") > 0
    return totals.select(
        "game_id",
        pl.col("home_goals") + (has_ended & (pl.col("shootout_lead") > 0)),
        pl.col("away_goals") + (has_ended & (pl.col("shootout_lead") < 0)),
        is_complete=has_ended | is_decided,
    )


def validate_scores(
    games: pl.DataFrame, events: pl.DataFrame, rosters: pl.DataFrame
) -> pl.DataFrame:
    """Return problems for incomplete games, and for goal counts that differ from the stated."""
    complete_games = games.filter("is_complete")
    scores = ("home_goals", "away_goals", "stated_home_goals", "stated_away_goals")
    is_mismatch = pl.any_horizontal(pl.col(name) != pl.col(f"stated_{name}") for name in scores[:2])
    return pl.concat(
        [
            build_game_problems(
                games.filter(~pl.col("is_complete")),
                "incomplete_game",
                "the record ends before the game ends; its events are kept",
            ),
            build_game_problems(
                complete_games.filter(is_mismatch),
                "score_mismatch",
                pl.format(
                    "the goal events sum to {}-{}, but the stated final score is {}-{}", *scores
                ),
            ),
            _validate_player_goals(complete_games, events, rosters),
        ]
    )


def _validate_player_goals(
    games: pl.DataFrame, events: pl.DataFrame, rosters: pl.DataFrame
) -> pl.DataFrame:
    key = ["record", "player_id"]
    goals = events.lazy().filter(~pl.col("is_shootout"), event_type="goal").group_by(key).len()
    totals = rosters.drop_nulls("stated_goals").join(goals.collect(), on=key, how="left")
    goal_count = pl.col("len").fill_null(0)
    label = pl.coalesce("name", pl.col("player_id").cast(pl.String))
    return build_game_problems(
        totals.filter(goal_count != pl.col("stated_goals")).join(games, on="record"),
        "box_score_mismatch",
        pl.format(
            "goals by {}: {} in the plays, {} in the box score", label, goal_count, "stated_goals"
        ),
    )
