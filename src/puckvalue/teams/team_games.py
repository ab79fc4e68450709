"""The `team_games` table, with a row for each side of each game, and each team's residuals.

A team's residual is what its line-ups' ratings did not predict, such as coaching or, where the
games list no players on the ice, most of its strength. It is measured on wins and on expected
goals, as a recency-weighted mean that is shrunk toward zero:

    residual = sum(weight * (observed - predicted)) / (sum(weight) + prior_games)
"""

import polars as pl

from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import add_schedule_columns
from puckvalue.schema.constants import SIDES, Side, get_opposite_side
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_UNBLOCKED
from puckvalue.schema.games import Games
from puckvalue.stats.determinism import sum_in_order
from puckvalue.teams.lineups import LINEUP_VALUE, add_lineup_values
from puckvalue.teams.parameters import TeamParameters

# The `unattributed` ones sum only the games without players on the ice.
RESIDUALS = (
    "win_residual",
    "expected_goal_residual",
    "unattributed_win_residual",
    "unattributed_expected_goal_residual",
)
# The goal difference that a win stands for: 2 over the slope of the logistic link.
WIN_GOALS = 2.6


def list_sides(schedule: pl.DataFrame) -> pl.DataFrame:
    """Return two rows for each game of one season's `schedule`, home first, in its order."""
    games = add_schedule_columns(schedule).with_row_index()
    sides = (
        games.select(
            pl.col("index", "season", "game_id", "date", "day"),
            side=pl.lit(side, Side),
            team=f"{side}_team",
            opponent=f"{get_opposite_side(side)}_team",
            is_back_to_back=pl.col(f"{side}_back_to_back").fill_null(False),
        )
        for side in SIDES
    )
    return pl.concat(sides).sort("index", "side").drop("index")


def build_team_games(
    games: Games,
    events: pl.DataFrame,
    results: pl.DataFrame,
    lineups: pl.DataFrame,
    parameters: TeamParameters,
) -> pl.DataFrame:
    """Return one season's `team_games`, in chronological order.

    `events` excludes shootouts, and has `expected_goals` if the model gives them. `lineups` has
    each game's players with their values before it. The outcome columns are null for a game that is
    not in `results`.
    """
    shot_value = (
        pl.col("expected_goals")
        if "expected_goals" in events
        else IS_UNBLOCKED * load_default_parameters().goals_per_unblocked_attempt
    )
    is_net_empty = pl.any_horizontal("home_net_empty", "away_net_empty").fill_null(False)
    on_ice_coverage = (
        games.events.select("game_id", has_on_ice=pl.col("home_on_ice").list.len().fill_null(0) > 0)
        .group_by("game_id")
        .agg(pl.mean("has_on_ice") > 0.5)
    )
    outcomes = (
        events.select(
            "game_id",
            goal_difference=HOME_SIGN * IS_GOAL,
            expected_goal_margin=HOME_SIGN * shot_value * ~is_net_empty,
            total_goals=IS_GOAL.cast(pl.Int32),
        )
        .group_by("game_id")
        .agg(
            pl.sum("goal_difference", "total_goals"),
            sum_in_order(pl.col("expected_goal_margin")),
        )
        .join(on_ice_coverage, on="game_id")
        .join(
            results.select("game_id", "ending", is_win=pl.col("home_goals") > pl.col("away_goals")),
            on="game_id",
        )
    )
    return (
        add_lineup_values(list_sides(games.games), lineups, parameters)
        .join(outcomes, on="game_id", how="left")
        .with_columns(
            pl.col("goal_difference", "expected_goal_margin") * HOME_SIGN,
            is_win=pl.col("is_win") == (HOME_SIGN > 0),
        )
        .sort("day", "game_id", "side")
    )


def compute_residuals(team_games: pl.DataFrame, parameters: TeamParameters) -> pl.DataFrame:
    """Return `team`, `day` and the `RESIDUALS` after each game with a result."""
    predicted_by_skaters = LINEUP_VALUE - pl.col("goaltending")
    errors = [
        (2 * pl.col("is_win") - 1) * WIN_GOALS - _subtract_opponent(LINEUP_VALUE),
        pl.col("expected_goal_margin") - _subtract_opponent(predicted_by_skaters),
    ]
    errors += [error * ~pl.col("has_on_ice") for error in errors]
    half_life = parameters.residual_half_life_games
    decay = 0.5 ** (1 / half_life)
    weight = (1 - decay ** pl.int_range(1, pl.len() + 1)) / (1 - decay)
    shrinkage = weight / (weight + parameters.residual_prior_games)
    return (
        team_games.select("team", "day", **dict(zip(RESIDUALS, errors, strict=True)))
        .drop_nulls()
        .with_columns((pl.col(RESIDUALS).ewm_mean(half_life=half_life) * shrinkage).over("team"))
    )


def add_residuals(
    sides: pl.DataFrame, residuals: pl.DataFrame, cutoff_day: pl.Expr
) -> pl.DataFrame:
    """Add each side's `RESIDUALS` from the days before `cutoff_day`, which must be sorted."""
    return (
        sides.with_columns(cutoff_day=cutoff_day.cast(pl.Int32))
        .join_asof(
            residuals.select(pl.exclude("day"), cutoff_day=pl.col("day").cast(pl.Int32) + 1),
            on="cutoff_day",
            by="team",
            check_sortedness=False,
        )
        .drop("cutoff_day")
        .with_columns(pl.col(RESIDUALS).fill_null(0))
    )


def _subtract_opponent(value: pl.Expr) -> pl.Expr:
    """Return `value` less that of the game's other side. The away row follows the home row."""
    return value - pl.when(HOME_SIGN > 0).then(value.shift(-1)).otherwise(value.shift(1))
