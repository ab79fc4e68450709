"""The rows of a game's page: its box score, team totals and plays."""

import polars as pl

from puckvalue.report.labels import format_label_column
from puckvalue.report.tables import SeasonTables, join_event_rows, select_optional
from puckvalue.schema.constants import (
    SIDES,
    STRENGTHS,
)
from puckvalue.schema.expressions import EVENT_KEY, HOME_SIGN, IS_GOAL, IS_PENALTY, IS_UNBLOCKED
from puckvalue.stats.determinism import sum_or_null


def select_box_scores(season: SeasonTables) -> pl.DataFrame:
    games = season.player_games
    if season.run.has_table("game_war"):
        war = season.read_table("game_war")
        key = ["game_id", "player_id"]
        games = games.join(war.select(*key, "war"), on=key, how="left", maintain_order="left")
    optional = select_optional(games, "war", "shots_faced", "goals_against", "goals_saved")
    return games.select(
        pl.col("game_id", "player_id", "name", "position", "team", "toi_seconds"),
        pl.col("goals", "assists", "direct", "net"),
        *optional,
    ).with_columns(saves=pl.col("shots_faced") - pl.col("goals_against"))


def aggregate_team_totals(season: SeasonTables) -> pl.DataFrame:
    """Return one row per game and side. A block is an attempt by the other side."""
    actions = season.actions.with_columns(select_optional(season.actions, "expected_goals"))
    event_type = pl.col("event_type")
    counts = {
        "shots": event_type.is_in(["shot", "goal"]),
        "power_play_goals": IS_GOAL & (pl.col("strength") == "power_play"),
        **{f"{name}s": event_type == name for name in ("faceoff", "hit", "blocked_shot")},
    }

    def aggregate_side(side: str) -> pl.LazyFrame:
        is_own = pl.col("side") == side
        return (
            actions.lazy()
            .group_by("game_id")
            .agg(
                *((is_own & condition).sum().alias(name) for name, condition in counts.items()),
                attempts=pl.when(is_own)
                .then(IS_UNBLOCKED)
                .otherwise(event_type == "blocked_shot")
                .sum(),
                expected_goals=sum_or_null(pl.col("expected_goals") * is_own),
                penalty_minutes=sum_or_null(pl.col("penalty_minutes") * is_own),
                side=pl.lit(side),
            )
        )

    return pl.concat(map(aggregate_side, SIDES)).sort("game_id", "side").collect(engine="in-memory")


def build_plays(season: SeasonTables) -> pl.DataFrame:
    """Return one row per action, with `home_win_chance` if the run has win probabilities.

    The chance is that of `win_chances`, which allows for the teams. A format 1 run has only the
    model's, between equal teams. `win_probability_added` is for the acting team, and null except
    for goals and penalties: after other plays the change is mostly due to elapsed time or an
    expiring penalty.
    """
    actions = season.actions
    if season.run.has_table("win_chances"):
        chances = season.scan_game_table("win_chances").select(
            EVENT_KEY, "home_win_chance", "win_chance_added"
        )
        actions = join_event_rows(actions.lazy().drop("home_win_chance", strict=False), chances)
        win_change = pl.col("win_chance_added")
    else:
        if "home_win_chance" not in actions and season.run.labels.reward == "win":
            actions = actions.with_columns(home_win_chance="home_value")
        win_change = HOME_SIGN * pl.col("home_win_chance").diff().over("game_id")
    actions = actions.with_columns(select_optional(actions, "home_win_chance", "expected_goals"))
    return actions.select(
        pl.col("game_id", "event_number", "period", "period_seconds", "side", "zone", "player_id"),
        pl.col("action").alias("event_type"),
        format_label_column("strength", STRENGTHS),
        pl.col("home_value", "away_value", "expected_goals", "home_win_chance").round(3),
        pl.col("impact").round(4),
        pl.col("first_assist_id", "second_assist_id"),
        pl.when(IS_UNBLOCKED).then(pl.col("x_feet", "y_feet").round().cast(pl.Int16, strict=False)),
        *(
            (IS_GOAL & (pl.col("side") == side)).cum_sum().over("game_id").alias(f"{side}_score")
            for side in SIDES
        ),
        win_probability_added=pl.when(IS_GOAL | IS_PENALTY).then(win_change),
    )
