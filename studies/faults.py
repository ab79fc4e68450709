"""Four methodological errors in the papers, reproduced from puckvalue's outputs.

The erroneous calculations exist only in this module, not in the package.
"""

import polars as pl

import puckvalue as pv
from puckvalue.contracts.inputs import PLAYER_SEASON_KEY
from puckvalue.evaluation.models import compute_log_loss
from puckvalue.schema.constants import SIDES

EVENT_KEY = ["game_id", "event_number"]


def measure_overfitting(games: pv.Games) -> pl.DataFrame:
    """Fit the published model to all seasons but the last, and evaluate it on the last."""
    is_test = pl.col("season") == max(games.seasons)
    training_games, test_games = games.filter(~is_test), games.filter(is_test)
    model = pv.fit(training_games, "published")
    training_tables = model.tree_tables(training_games)
    is_singleton = pl.col("occurrences") == 1
    visits = training_tables["node_information"].join(
        training_tables["nodes"], left_on="ending_id", right_on="node_id"
    )
    actions = model.rate(test_games).filter(~pl.col("is_shootout"))
    transitions = model.tree_tables(test_games)["node_information"].join(actions, on=EVENT_KEY)
    scoring_side = pl.when(event_type="goal").then("side").backward_fill().over("game_id")
    predictions = actions.select(
        is_home_goal=scoring_side == "home",
        probability=(pl.col("home_value") / pl.sum_horizontal("^.*_value$")).fill_nan(0.5),
    ).drop_nulls("is_home_goal")

    def score_predictions(home_probability: pl.Expr) -> float:
        likelihood = pl.when("is_home_goal").then(home_probability).otherwise(1 - home_probability)
        return predictions.select(compute_log_loss(likelihood)).item()

    measures = {
        "States that occur once": training_tables["nodes"].select(is_singleton.mean()).item(),
        "Events in such a state": visits.select(is_singleton.mean()).item(),
        "Test actions with a state": (
            transitions["starting_id"] != transitions["ending_id"]
        ).mean(),
        "Next-goal log loss, model": score_predictions(pl.col("probability")),
        "Next-goal log loss, constant": score_predictions(pl.mean("is_home_goal")),
    }
    return pl.DataFrame({"measure": measures.keys(), "value": measures.values()})


def rate_by_largest_term(games: pv.Games, model: pv.Model) -> pl.DataFrame:
    """Return `model.rate(games)`, with each state valued at its largest Bellman term."""
    tables = model.tree_tables(games)
    largest_terms = (
        tables["edges"]
        .join(tables["values"], left_on="to_id", right_on="node_id")
        .group_by(node_id="from_id")
        .agg((pl.col("probability") * pl.col(f"{side}_value")).max().alias(side) for side in SIDES)
    )
    # A goal's first row is its inserted shot, at which the goal is valued.
    transitions = (
        tables["node_information"]
        .unique(EVENT_KEY, keep="first")
        .join(largest_terms, left_on="ending_id", right_on="node_id")
        .join(largest_terms, left_on="starting_id", right_on="node_id", suffix="_before")
    )
    home_change, away_change = (pl.col(side) - pl.col(f"{side}_before") for side in SIDES)
    actions = model.rate(games)
    return (
        actions.join(transitions, on=EVENT_KEY, maintain_order="left")
        .with_columns(impact=pl.when(side="home").then(home_change).otherwise(away_change))
        .select(actions.columns)
    )


def compare_mean_impacts(actions_by_variant: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Return the mean impact outside shootouts: a row per `event_type`, a column per variant."""
    means = (
        actions.filter(~pl.col("is_shootout"))
        .group_by("event_type")
        .agg(pl.mean("impact").alias(variant))
        for variant, actions in actions_by_variant.items()
    )
    return pl.concat(means, how="align")


def add_summed_rates(by_game: pl.DataFrame) -> pl.DataFrame:
    """Return season totals, with the thesis's per-hour metrics: sums of per-game rates."""
    sums = by_game.group_by(PLAYER_SEASON_KEY).agg(
        summed_direct_rates=pl.sum("direct_per_hour"),
        summed_collective_rates=pl.sum("collective_per_hour"),
        max_game_rate=pl.max("direct_per_hour"),
        max_game_toi_seconds=pl.col("toi_seconds").get(pl.col("direct_per_hour").arg_max()),
    )
    return pv.player_seasons(by_game).join(sums, on=PLAYER_SEASON_KEY)


def apply_shifted_mask(by_game: pl.DataFrame, metrics: list[str]) -> pl.DataFrame:
    """Select each player's games with the next player's played-game mask, filling with zeros."""
    players = by_game.select(*PLAYER_SEASON_KEY, "position").unique().sort(PLAYER_SEASON_KEY)
    masks = players.with_columns(mask_player_id=pl.col("player_id").shift(-1).over("season"))
    played_games = by_game.select("season", "game_number", mask_player_id="player_id")
    return (
        masks.join(played_games, on=["season", "mask_player_id"])
        .join(by_game.drop("position"), on=[*PLAYER_SEASON_KEY, "game_number"], how="left")
        .select(*PLAYER_SEASON_KEY, "position", "game_number", pl.col(metrics).fill_null(0))
    )
