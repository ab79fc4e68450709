"""Wins above replacement (WAR): what each player contributed in a season, game by game.

A team's goal difference is split into parts that are each credited once:

    on-ice value    expected goals and Markov state value, divided among the skaters by RAPM
    penalties       the Markov model's value of each penalty, to its offender and its drawer
    finishing       goals less expected goals, to the shooter and the teammates on the ice
    goaltending     expected goals against less goals against

Each part is in goals above the average at the player's position. `replacement_offset` then moves
the zero to the level of the players outside each team's regular roster.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.attribution.credits import ASSIST_FRACTIONS
from puckvalue.attribution.valued_seasons import IS_ON_GOALIE, compute_calibration_factor
from puckvalue.player_ratings import box_score
from puckvalue.player_ratings.on_ice_value import (
    compute_even_strength_value,
    compute_special_teams_value,
)
from puckvalue.player_ratings.parameters import RatingParameters
from puckvalue.player_ratings.passing import compute_passing_transfers
from puckvalue.player_ratings.season_data import (
    EVEN_STRENGTH,
    GOALIE_INDEX,
    SeasonData,
)
from puckvalue.schema.constants import POSITIONS, SIDES, Z_80
from puckvalue.schema.expressions import IS_GOAL, IS_HOME, IS_PASS
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.determinism import limit_blas_threads, sum_in_order, sum_or_null
lazy from puckvalue.stats.indicators import IndicatorMatrix

WAR_COMPONENTS = (
    "even_strength_offense",
    "even_strength_defense",
    "power_play",
    "penalty_kill",
    "penalties",
    "finishing",
    "goaltending",
    "replacement_offset",
)
# By position, a team's players beyond this many, by ice time, define replacement level.
REGULARS_PER_TEAM = (13, 7, 2)
# The weights of the shipped defaults: in replacement hours, and in squared goal difference.
REPLACEMENT_PRIOR_HOURS = 1000
GOALS_PER_WIN_PRIOR_WEIGHT = 30_000
# The box-score rates that set the prior mean of a skater's on-ice value.
PRIOR_RATES = ("expected_goals", "first_assists", "second_assists", "special_teams_assists")

_SHOOTER = "player_id"
_GOALIE = "opposing_goalie_id"


@dataclass(frozen=True)
class SeasonWar:
    """One season's WAR, and the constants that were estimated for it."""

    # A row for each appearance.
    by_game: pl.DataFrame
    # A row for each player and team.
    totals: pl.DataFrame
    # Goals per 60 relative to the average, by position.
    replacement_rates: FloatArray
    goals_per_win: float
    # For each stint and side, the even-strength value that the skaters' coefficients miss.
    stint_residuals: FloatArray


def compute_season_war(data: SeasonData, parameters: RatingParameters) -> SeasonWar:
    """Split one season's results among its players."""
    positions = data.appearances["position_index"].to_numpy()
    is_counted = data.is_counted_game[data.appearances["game_index"].to_numpy()]
    hours = data.appearances["hours"].to_numpy()
    counts = box_score.count_box_scores(data, parameters)
    with limit_blas_threads():
        features = _build_prior_features(data, counts * is_counted[:, None], parameters)
        even = compute_even_strength_value(data, features)
        special = compute_special_teams_value(data, features)
        offense, defense = _estimate_without_stints(data)
        situation_hours = data.situation_hours * data.has_stints[:, None]
        even_hours = np.where(data.has_stints, situation_hours[:, EVEN_STRENGTH], hours)
        values = np.column_stack(
            [
                np.where(data.has_stints, even.attack, offense),
                np.where(data.has_stints, even.defense, defense),
                special.attack * data.has_stints,
                special.defense * data.has_stints,
                sum(box_score.get_sums(counts, f"penalties_{kind}") for kind in ("taken", "drawn")),
            ]
        )
        values[:, [0, 2, 3]] += compute_passing_transfers(data)
        exposures = np.column_stack([even_hours, even_hours, situation_hours[:, 1:], hours])
        values -= exposures * box_score.divide_position_totals(
            values * is_counted[:, None], exposures * is_counted[:, None], positions
        )
    finishing, goaltending, luck_variances = _attribute_finishing(data, parameters)
    values = np.column_stack([values, finishing, goaltending])
    replacement_rates = _estimate_replacement_rates(data, values.sum(axis=1), parameters)
    values = np.column_stack([values, -replacement_rates[positions] * hours])
    goals_per_win = _estimate_goals_per_win(data.games.filter(data.is_counted_game), parameters)

    players = data.appearances["player_index"].to_numpy()
    by_game = data.appearances.select(
        pl.lit(data.season, pl.Int32).alias("season"),
        "game_id",
        "is_playoff",
        "player_id",
        "team",
        "toi_seconds",
        *map(pl.Series, WAR_COMPONENTS, values.T, strict=False),
        goals_above_replacement=values.sum(axis=1),
        war=values.sum(axis=1) / goals_per_win,
        # Errors in a coefficient add up linearly over games, and shooting luck in quadrature.
        even_deviation=even_hours * np.sqrt(2 * even.variances[players]),
        special_deviation=situation_hours[:, 1:].sum(axis=1) * np.sqrt(special.variances[players]),
        luck_variance=luck_variances,
    ).with_columns(
        pl.when(pl.lit(pl.Series(data.has_stints | (positions == GOALIE_INDEX)))).then(
            pl.col("power_play", "penalty_kill")
        )
    )
    totals = _sum_games(by_game.filter(is_counted), data, goals_per_win)
    by_game = by_game.drop("even_deviation", "special_deviation", "luck_variance")
    return SeasonWar(by_game, totals, replacement_rates, goals_per_win, even.residuals)


def _build_prior_features(
    data: SeasonData, counts: FloatArray, parameters: RatingParameters
) -> FloatArray:
    """Return each player's standardised scoring rates and ice time per game in the season."""
    players = data.appearances["player_index"].to_numpy()
    sums = IndicatorMatrix(players[:, None], data.players.height).sum_by_column(counts)
    positions = data.players["position_index"].to_numpy()
    rates = box_score.compute_shrunk_rates(sums, positions, parameters)
    features = np.column_stack(
        [
            rates[:, np.isin(list(box_score.RATE_EXPOSURES), PRIOR_RATES)],
            box_score.predict_usage(sums, positions, parameters),
        ]
    )
    weights = box_score.get_sums(sums, "hours") * (positions != GOALIE_INDEX)
    features -= box_score.average_by_position(features, weights, positions)
    deviations = np.sqrt(weights @ features**2 / max(weights.sum(), 1))
    return features / np.where(deviations > 1e-9, deviations, np.inf)


def _estimate_without_stints(data: SeasonData) -> tuple[FloatArray, FloatArray]:
    """Return each appearance's offence and defence from the actions alone.

    Offence is the player's own expected goals, with part of each goal passed to its assists. The
    team's expected goals against, less its penalty credits, are shared by ice time.
    """
    offense = data.sum_player_events(_SHOOTER, pl.col("shot_value"))
    # In a game with passes, the passers have their own credit.
    has_passes = pl.col("game_id").is_in(pl.col("game_id").filter(IS_PASS).unique().implode())
    is_assisted_goal = IS_GOAL & ~(has_passes & data.is_goal_valued)
    for column, fraction in ASSIST_FRACTIONS.items():
        transfer = fraction * (is_assisted_goal & pl.col(column).is_not_null())
        offense += data.sum_player_events(column, transfer)
        offense -= data.sum_player_events(_SHOOTER, transfer)
    shots, penalties = pl.col("shot_value"), pl.col("penalty_value")
    team_values = pl.concat(
        data.events.group_by("game_id").agg(
            side=pl.lit(side, data.events["side"].dtype),
            value=sum_in_order(penalties.filter(~is_own))
            - sum_in_order(penalties.filter(is_own))
            - sum_in_order(shots.filter(~is_own)),
        )
        for side, is_own in zip(SIDES, (IS_HOME, ~IS_HOME), strict=True)
    )
    hours = pl.col("hours") * (pl.col("position_index") != GOALIE_INDEX)
    defense = data.appearances.join(
        team_values, on=["game_id", "side"], how="left", maintain_order="left"
    ).select(pl.col("value") * hours / sum_in_order(hours).over("game_id", "side"))
    return offense, defense.to_series().fill_nan(0).fill_null(0).to_numpy()


def _attribute_finishing(
    data: SeasonData, parameters: RatingParameters
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each appearance's finishing and goaltending, and their binomial variance.

    A shooter keeps the fraction of goals less expected goals that the season's shot volume can
    attribute to shooting talent. The rest is shared by the unit that made the chances.
    """
    counted_ids = data.games["game_id"].filter(data.is_counted_game)
    is_counted = pl.col("game_id").is_in(counted_ids.implode())
    factor = compute_calibration_factor(
        data.events.filter(is_counted & IS_ON_GOALIE), pl.col("shot_value")
    )
    probability = (pl.col("shot_value") * pl.when(IS_ON_GOALIE).then(factor).otherwise(1)).clip(
        0, 1
    )
    excess, variance = IS_GOAL - probability, probability * (1 - probability)
    shots = data.events.select(_SHOOTER, volume=probability * is_counted).drop_nulls("volume")
    volumes = shots.group_by(_SHOOTER).agg(sum_in_order(pl.col("volume")))
    volume = pl.col(_SHOOTER).replace_strict(*volumes, default=0.0)
    is_in_stint = pl.lit(pl.Series(data.stints.event_stints >= 0))
    kept = (
        pl.when(is_in_stint).then(volume / (volume + parameters.finishing_prior_goals)).otherwise(1)
    )
    kept = pl.lit(data.events.select(kept).to_series())
    shared = [data.sum_stint_events(excess * (1 - kept) * side) for side in (IS_HOME, ~IS_HOME)]
    finishing = data.sum_player_events(_SHOOTER, excess * kept) + data.sum_on_ice(
        np.column_stack(shared) / data.stints.skater_counts
    )
    variances = data.sum_player_events(_SHOOTER, variance * kept**2) + data.sum_player_events(
        _GOALIE, variance * IS_ON_GOALIE
    )
    return finishing, data.sum_player_events(_GOALIE, -excess * IS_ON_GOALIE), variances


def _estimate_replacement_rates(
    data: SeasonData, goals: FloatArray, parameters: RatingParameters
) -> FloatArray:
    """Return the goals per 60 of the players outside the regular rosters, by position."""
    regular_count = pl.lit(pl.Series(REGULARS_PER_TEAM)).gather(pl.col("position_index"))
    depth = pl.col("hours").rank("ordinal", descending=True).over("team", "position_index")
    counted = data.appearances.with_columns(goals=goals).filter(
        data.is_counted_game[data.appearances["game_index"].to_numpy()]
    )
    # A traded player is ranked by the whole season's ice time, with the last team.
    replacements = (
        counted.group_by("player_id", maintain_order=True)
        .agg(pl.last("team", "position_index"), sum_in_order(pl.col("hours", "goals")))
        .filter(depth > regular_count)
    )
    total_goals, total_hours = (
        np.bincount(replacements["position_index"], replacements[name], len(POSITIONS))
        for name in ("goals", "hours")
    )
    prior_goals = REPLACEMENT_PRIOR_HOURS * np.array(parameters.replacement_rates)
    return (total_goals + prior_goals) / (total_hours + REPLACEMENT_PRIOR_HOURS)


def _estimate_goals_per_win(games: pl.DataFrame, parameters: RatingParameters) -> float:
    """Return the inverse slope of teams' wins above .500 on their goal difference."""
    margin = pl.col("home_goals") - pl.col("away_goals")
    teams = (
        pl.concat(
            games.select(team=f"{side}_team", margin=sign * margin)
            for side, sign in zip(SIDES, (1, -1), strict=True)
        )
        .group_by("team")
        .agg(pl.sum("margin"), wins=pl.col("margin").sign().sum() / 2)
    )
    margins, wins = teams["margin"].to_numpy(), teams["wins"].to_numpy()
    prior_wins = GOALS_PER_WIN_PRIOR_WEIGHT / parameters.goals_per_win
    return float(
        (margins.dot(margins) + GOALS_PER_WIN_PRIOR_WEIGHT) / (margins.dot(wins) + prior_wins)
    )


def _sum_games(by_game: pl.DataFrame, data: SeasonData, goals_per_win: float) -> pl.DataFrame:
    deviation = (
        sum_in_order(pl.col("even_deviation")) ** 2
        + sum_in_order(pl.col("special_deviation")) ** 2
        + sum_in_order(pl.col("luck_variance"))
    ).sqrt() / goals_per_win
    war = sum_in_order(pl.col("war"))
    totals = by_game.group_by("season", "player_id", "team", maintain_order=True).agg(
        pl.len().cast(pl.Int32).alias("games_played"),
        sum_or_null(pl.col("toi_seconds")),
        *(
            sum_or_null(pl.col(name))
            for name in (*WAR_COMPONENTS, "goals_above_replacement", "war")
        ),
        war_lower=war - Z_80 * deviation,
        war_upper=war + Z_80 * deviation,
    )
    identity = ("season", "player_id", "name", "position")
    return (
        totals.join(data.players.select(identity[1:]), on="player_id", maintain_order="left")
        .sort("player_id", maintain_order=True)
        .select(*identity, pl.exclude(identity))
    )
