"""Allocation of each action's value to players.

Under the published model the acting player receives the impact and there are no other credits.
Under the smoothed model the allocation is zero-sum: every credit has an opposite credit for the
other team, and value attributable to no player goes to the team-level role `nobody`.

Example: a goal with 0.1 expected goals and one assist. The scorer receives the shot's impact (about
0.1) and 0.9 for finishing, and transfers 0.3 of that 1.0 to the assisting player. The goalie
receives -0.9 and the defending team's `nobody` -0.1. Finally, the role `average` subtracts from
each player the mean credit at the same position for the same ice time.

In a game with passes, a passer has the impact of the pass, so an assist transfers nothing.
"""

import polars as pl

from puckvalue.attribution.valued_seasons import (
    is_zero_sum,
    iter_valued_seasons,
    sum_on_ice_impacts,
)
from puckvalue.schema.constants import PlayerId, Role, select_by_side
from puckvalue.schema.expressions import IS_PASS, OPPOSING_GOALIE, OPPOSING_SIDE
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.schema.on_ice import (
    compute_acting_strength,
    compute_strength,
)
from puckvalue.schema.tables import CREDITS, conform_to_schema
from puckvalue.stats.determinism import sum_in_order

# Fraction of a goal's impact plus finishing that is transferred to each assisting player.
ASSIST_FRACTIONS = frozendict(first_assist_id=0.3, second_assist_id=0.15)
# Finishing and goals saved have expectation zero, so their sample mean enters the positional
# baseline with weight min(game count / this constant, 1).
FINISHING_BASELINE_FULL_WEIGHT_GAMES = 50

_TEAM_GAME_KEY = ["game_id", "side"]
PLAYER_GAME_KEY = ["game_id", "player_id"]


def credits(games: Games, actions: FrameLike) -> pl.DataFrame:
    """Allocate the value of each action to the players involved.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.

    Returns
    -------
    polars.DataFrame
        One row per event, player and `role`. A player's `credit` sums to Direct within each game.
        The roles `average` and `nobody` are per-game totals, so their `event_number` is null.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches none of `games`.
    """
    return pl.concat(
        compute_season_credits(season, events, sum_on_ice_impacts(events))
        for season, events in iter_valued_seasons(games, actions)
    )


def compute_season_credits(
    games: Games, events: pl.DataFrame, on_ice: pl.DataFrame
) -> pl.DataFrame:
    """Return the credits of one item of `iter_valued_seasons`, given its `sum_on_ice_impacts`."""
    actions = (
        events.drop("home_on_ice", "away_on_ice")
        .drop_nulls("impact")
        .with_columns(
            strength=compute_acting_strength(),
            opposing_strength=select_by_side(compute_strength("away"), compute_strength("home")),
            opposing_side=OPPOSING_SIDE,
        )
        .lazy()
    )
    if not is_zero_sum(events):
        actor_credits = _build_credits(actions, "actor", pl.col("player_id"), pl.col("impact"))
        return conform_to_schema(actor_credits.drop_nulls("player_id").collect(), CREDITS)
    event_credits = pl.concat(_build_zero_sum_credits(actions)).collect(engine="in-memory")
    player_credits = event_credits.drop_nulls("player_id").sort(
        "game_id", "event_number", maintain_order=True
    )
    baselines = _compute_baseline_credits(games, on_ice, player_credits)
    team_credits = (
        pl.concat(
            [
                event_credits.filter(pl.col("player_id").is_null()).select(
                    *_TEAM_GAME_KEY, "credit"
                ),
                baselines.select(*_TEAM_GAME_KEY, -pl.col("credit")),
            ]
        )
        .lazy()
        .group_by(_TEAM_GAME_KEY)
        .agg(sum_in_order(pl.all()))
        .sort(_TEAM_GAME_KEY)
        .with_columns(role=pl.lit("nobody"))
        .collect(engine="in-memory")
    )
    return pl.concat(
        conform_to_schema(table, CREDITS) for table in (player_credits, baselines, team_credits)
    ).sort("game_id", maintain_order=True)


def _build_credits(
    actions: pl.LazyFrame, role: str, player_id: pl.Expr, credit: pl.Expr, is_opponent: bool = False
) -> pl.LazyFrame:
    """Return one credit per action, for the opposing team if `is_opponent`."""
    return actions.select(
        "game_id",
        "event_number",
        "event_type",
        player_id=player_id,
        side="opposing_side" if is_opponent else "side",
        strength="opposing_strength" if is_opponent else "strength",
        role=pl.lit(role, Role),
        credit=credit,
    )


def _build_zero_sum_credits(actions: pl.LazyFrame) -> list[pl.LazyFrame]:
    """Return the credits of each role. They sum to zero over the two teams for every action."""
    player_id, opponent_id, impact, finishing = map(
        pl.col, ("player_id", "opponent_id", "adjusted_impact", "finishing")
    )
    attempts = actions.drop_nulls("finishing")
    goals, faceoffs, penalties = (
        actions.filter(event_type=event_type) for event_type in ("goal", "faceoff", "penalty")
    )
    drift = select_by_side(pl.col("home_drift"), -pl.col("home_drift"))
    unattributed = drift + pl.col("impact") - impact
    has_opponent_credit = pl.col("event_type").is_in(["faceoff", "penalty"])
    assist_credits = {
        column: (impact + finishing) * fraction * pl.col(column).is_not_null()
        for column, fraction in ASSIST_FRACTIONS.items()
    }
    goals = goals.join(actions.filter(IS_PASS), on="game_id", how="anti", maintain_order="left")
    assisted = goals.filter(pl.any_horizontal(pl.col(list(assist_credits)).is_not_null()))
    no_player = pl.lit(None, PlayerId)
    return [
        _build_credits(actions, "actor", player_id, impact),
        _build_credits(faceoffs, "faceoff_loser", opponent_id, -impact, is_opponent=True),
        _build_credits(penalties, "penalty_drawer", opponent_id, -impact, is_opponent=True),
        _build_credits(attempts, "finisher", player_id, finishing),
        _build_credits(attempts, "goalie", OPPOSING_GOALIE, -finishing, is_opponent=True),
        *(
            _build_credits(goals.drop_nulls(name), name.removesuffix("_id"), pl.col(name), credit)
            for name, credit in assist_credits.items()
        ),
        _build_credits(
            assisted, "assisted", player_id, -pl.sum_horizontal(assist_credits.values())
        ),
        _build_credits(actions, "nobody", no_player, unattributed),
        _build_credits(
            actions,
            "nobody",
            no_player,
            -unattributed - impact * ~has_opponent_credit,
            is_opponent=True,
        ),
    ]


def _compute_baseline_credits(
    games: Games, on_ice: pl.DataFrame, player_credits: pl.DataFrame
) -> pl.DataFrame:
    """Return the `average` credits: minus the season's mean credit rate times each exposure.

    The rate is estimated per position and strength, and exposure is seconds of ice time. Without
    on-ice players, strengths are pooled; without ice time as well, each game has an exposure of 1.
    """
    by_strength = on_ice.select(*PLAYER_GAME_KEY, "side", "strength", exposure="seconds")
    has_on_ice = pl.col("game_id").is_in(by_strength["game_id"].unique().implode())
    appearances = games.appearances.join(games.players, on="player_id", how="left").select(
        *PLAYER_GAME_KEY,
        "side",
        "position",
        exposure=pl.col("toi_seconds").fill_null(1),
        has_toi=pl.col("toi_seconds").is_not_null(),
    )
    stratum = ["position", "has_toi", "strength"]
    exposures = pl.concat(
        [
            by_strength.join(appearances.drop("exposure", "side"), on=PLAYER_GAME_KEY),
            appearances.filter(~has_on_ice),
        ],
        how="diagonal_relaxed",
    ).filter(pl.col("exposure") > 0)
    weight = (
        pl.when(pl.col("role").is_in(["finisher", "goalie"]))
        .then(min(len(games) / FINISHING_BASELINE_FULL_WEIGHT_GAMES, 1))
        .otherwise(1)
    )
    stratum_totals = (
        player_credits.lazy()
        .select(*PLAYER_GAME_KEY, pl.col("credit") * weight, pl.when(has_on_ice).then("strength"))
        .join(appearances.lazy(), on=PLAYER_GAME_KEY, maintain_order="left")
        .group_by(stratum)
        .agg(sum_in_order(pl.col("credit")))
        .collect(engine="in-memory")
    )
    exposure_fraction = pl.col("exposure") / pl.col("exposure").cast(pl.Float64).sum().over(stratum)
    return (
        exposures.join(stratum_totals, on=stratum, nulls_equal=True)
        .with_columns(role=pl.lit("average", Role), credit=-pl.col("credit") * exposure_fraction)
        .sort(*PLAYER_GAME_KEY, "strength")
    )
