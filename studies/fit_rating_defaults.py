"""Regenerate the shipped parameters of the rating, WAR and projection models.

    python studies/fit_rating_defaults.py SEASON_DIRECTORY... [--search]

The shipped file comes from 2011-12 to 2015-16, so every later season is out of sample. `--search`
also chooses the half-lives and ridge penalties, by leave-one-season-out error of the stacking
regressions; without it they keep their shipped values.
"""

import argparse
import re
from copy import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from defaults_file import encode_rounded

import puckvalue as pv
from puckvalue.player_ratings import box_score, war
from puckvalue.player_ratings import parameters as parameter_module
from puckvalue.player_ratings.daily import advance_season, build_stint_rows
from puckvalue.player_ratings.model import (
    GOAL_VARIANCE_PER_HOUR,
    STACKING_FEATURES,
    STACKING_HALF_LIFE_DAYS,
    RatingModel,
)
from puckvalue.player_ratings.parameters import LinearPrior, RatingParameters, StackingPrior
from puckvalue.player_ratings.projection import ProjectionModel, fit_projection_weights
from puckvalue.player_ratings.rapm import build_design
from puckvalue.player_ratings.season_data import (
    EVEN_STRENGTH,
    GOALIE_INDEX,
    MAX_POWER_PLAY_MINUTES,
    SITUATIONS,
    SeasonData,
    iter_season_data,
)
from puckvalue.player_ratings.season_ratings import rate_season
from puckvalue.schema.constants import POSITIONS, SECONDS_PER_HOUR
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_UNBLOCKED
from puckvalue.stats.arrays import FloatArray
from puckvalue.stats.ridge import solve_ridge

# Candidate ridge penalties of a stacking regression, in seasons of its Gram matrix's diagonal.
STACKING_PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0)
# The weight of the shipped stacking and projection weights against a user's games, in seasons.
PRIOR_SEASONS = 3
# A player's first games, which define the ice time of a newcomer.
DEBUT_GAMES = 10
SEARCH_GRID = {
    "half_life_days": (350.0, 600.0, 1000.0),
    "usage_half_life_days": (20.0, 45.0, 90.0),
    "goalie_half_life_days": (600.0, 1100.0),
    "rapm_penalty_hours": ([5.0, 2.0, 2.0], [10.0, 4.0, 4.0], [20.0, 8.0, 8.0]),
}


def fit_box_score_constants(seasons: list[SeasonData], base: RatingParameters) -> RatingParameters:
    """Estimate mean ice times, conversion rates, and each rate's shrinkage by split halves."""
    events = pl.concat(data.events for data in seasons)
    minutes = pl.col("penalty_minutes").filter(pl.col("penalty_minutes") <= MAX_POWER_PLAY_MINUTES)
    conversions = events.select(
        goals_per_attempt=IS_GOAL.sum()
        / (IS_UNBLOCKED | (pl.col("event_type") == "blocked_shot")).sum(),
        goals_per_unblocked_attempt=IS_GOAL.sum() / IS_UNBLOCKED.sum(),
        goals_per_penalty_minute=-pl.sum("penalty_value") / minutes.sum(),
    ).row(0, named=True)
    counts = pl.concat(
        data.appearances.select("player_id", "position_index", "day", season=data.season).hstack(
            pl.DataFrame(
                box_score.count_box_scores(data, base), box_score.SUM_COLUMNS, orient="row"
            )
        )
        for data in seasons
    )
    counts = counts.filter(pl.col("hours") > 0).sort("day", maintain_order=True)
    counts = counts.with_columns(game_index=pl.int_range(pl.len()).over("player_id"))
    is_debut = (pl.col("game_index") < DEBUT_GAMES) & (pl.col("season") > pl.min("season"))
    mean_hours, debut_hours = (
        rows.group_by("position_index")
        .agg(pl.mean(*SITUATIONS))
        .sort("position_index")[SITUATIONS]
        .rows()
        for rows in (counts, counts.filter(is_debut))
    )
    prior_hours = {
        name: estimate_prior_weight(counts, name, exposure)
        for name, exposure in box_score.RATE_EXPOSURES.items()
    }
    expected_goals = counts.with_columns(volume=pl.col("expected_goals"))
    even_fraction = counts["expected_goals"].sum() / events["shot_value"].sum()
    return replace(
        base,
        **conversions,
        mean_hours=mean_hours,
        debut_hours=debut_hours,
        rate_prior_hours=prior_hours,
        finishing_prior_goals=estimate_prior_weight(expected_goals, "finishing", "volume")
        / even_fraction,
    )


def estimate_prior_weight(counts: pl.DataFrame, name: str, exposure: str) -> float:
    """Return noise variance per unit of exposure over the talent variance of a rate.

    The talent variance is the covariance of a player's rates in alternate games.
    """
    peers = ("position_index", "season")
    rate = (pl.sum(name) / pl.sum(exposure)).over(peers).fill_nan(0)
    is_goalie_rate = exposure == "goalie_hours"
    rows = counts.filter((pl.col("position_index") == GOALIE_INDEX) == is_goalie_rate).select(
        "player_id",
        exposure=exposure,
        excess=pl.col(name) - rate * pl.col(exposure),
        is_even=pl.col("game_index") % 2 == 0,
    )
    products = rows.group_by("player_id").agg(
        (pl.col(column).filter("is_even").sum() * pl.col(column).filter(~pl.col("is_even")).sum())
        for column in ("excess", "exposure")
    )
    talent_variance = products["excess"].sum() / products["exposure"].sum()
    noise = (rows["excess"] ** 2).sum() - talent_variance * (rows["exposure"] ** 2).sum()
    return noise / rows["exposure"].sum() / talent_variance


def fit_stacking(
    seasons: list[SeasonData], base: RatingParameters
) -> tuple[RatingParameters, float]:
    """Collect the stacking regressions' normal equations; return their cross-validated gain too."""
    models = [RatingModel.from_parameters(base)]
    for data in seasons:
        models.append(advance_season(models[-1], data)[0])
    factors = 0.5 ** (np.diff([model.day for model in models[1:]]) / STACKING_HALF_LIFE_DAYS)
    priors, total_gain = {}, 0.0
    for name in STACKING_FEATURES:
        # The first season is left out, since its features rest on too few games.
        grams, moments = (
            totals[1:] - factors[:, None, None] * totals[:-1]
            for field in ("stacking_grams", "stacking_moments")
            for totals in [np.array([getattr(model, field)[name] for model in models[1:]])]
        )
        diagonal = np.diag(grams.mean(axis=0)) + 1e-9
        gains = {
            penalty: cross_validate(grams, moments, penalty * diagonal)
            for penalty in STACKING_PENALTIES
        }
        penalty = max(gains, key=gains.__getitem__)
        totals = (PRIOR_SEASONS * array.mean(axis=0) for array in (grams, moments))
        priors[name] = StackingPrior(*(array.tolist() for array in (*totals, penalty * diagonal)))
        total_gain += gains[penalty]
    return replace(base, stacking=priors), total_gain


def cross_validate(grams: FloatArray, moments: FloatArray, penalty: FloatArray) -> float:
    """Return the reduction in weighted squared error on each season, fitted on the others."""
    gain = 0.0
    for gram, moment in zip(grams, moments, strict=True):
        weights = solve_ridge(grams.sum(axis=0) - gram, moments.sum(axis=0) - moment, penalty)
        gain += np.vdot(weights, 2 * moment - gram @ weights)
    return float(gain)


def search_hyperparameters(seasons: list[SeasonData], base: RatingParameters) -> RatingParameters:
    """Run one pass of coordinate search over `SEARCH_GRID`."""
    best_gain = fit_stacking(seasons, base)[1]
    for name, values in SEARCH_GRID.items():
        for value in [value for value in values if value != getattr(base, name)]:
            candidate = replace(base, **{name: value})
            gain = fit_stacking(seasons, candidate)[1]
            print(f"{name}={value}: gain {gain:.0f}, best so far {best_gain:.0f}", flush=True)
            if gain > best_gain:
                base, best_gain = candidate, gain
    return base


def fit_scale_and_deviations(seasons: list[SeasonData], base: RatingParameters) -> RatingParameters:
    """Calibrate skaters' ratings on game results, and estimate how far talent lies from them."""
    model = RatingModel.from_parameters(replace(base, skater_scale=1.0))
    games, moment_rows = [], []
    for data in seasons:
        if model.day:
            moment_rows.append(compute_residual_moments(model, data))
        model, pregame = advance_season(model, data)
        hours = pl.col("expected_toi_seconds") / SECONDS_PER_HOUR
        gaps = pregame.group_by("game_id").agg(
            gap=(HOME_SIGN * hours * (pl.col("rating") - pl.col("goaltending"))).sum()
        )
        margins = data.events.group_by("game_id").agg(margin=(HOME_SIGN * IS_GOAL).sum())
        rest = pl.col("home_back_to_back").cast(pl.Int8) - pl.col("away_back_to_back")
        games.append(
            gaps.join(margins, on="game_id")
            .join(data.games.select("game_id", rest=rest), on="game_id")
            .sort("game_id")
        )
    table = pl.concat(games[1:]).with_columns(home=1)
    design, targets = table["gap", "rest", "home"].to_numpy(), table["margin"].to_numpy()
    scale = np.linalg.lstsq(design, targets)[0][0]
    rows = np.vstack(moment_rows)
    # The data cannot tell the positions' variances apart, so forwards and defencemen share one.
    skater_variance = rows[:, 0] @ rows[:, 1] / (rows[:, 0] @ rows[:, 0])
    goalie_variance = GOAL_VARIANCE_PER_HOUR / base.rate_prior_hours["goals_saved"]
    deviations = np.sqrt([skater_variance, skater_variance, goalie_variance])
    return replace(base, skater_scale=float(scale), talent_deviations=deviations.tolist())


def compute_residual_moments(model: RatingModel, data: SeasonData) -> FloatArray:
    """Return moment equations for the variance of skaters' talent about their preseason ratings.

    With r the on-ice residual goal difference and G the Gram matrix of each half of the games,
    E[r1[i] * r2[i]] = sum over j of G1[i, j] * G2[i, j] * variance.
    """
    model = model.begin_season().add_players(data.players).advance_to(data.games["day"][0])
    indices = model.players["player_id"].search_sorted(data.players["player_id"]).to_numpy()
    is_even = (data.situations[:, 0] == EVEN_STRENGTH) & ~data.stints.is_net_empty.any(axis=1)
    effects = (
        model.predict_components()[:, :2].sum(axis=1)
        * model.usage.sum(axis=1)
        / model.usage[:, EVEN_STRENGTH]
    )
    grams, residuals = [], []
    for half in (0, 1):
        rows = build_stint_rows(
            data, np.flatnonzero(is_even & (data.stint_games % 2 == half)), model, indices
        )
        sides = build_design(rows.columns, len(model.rapm.moments))
        design = (sides[::2] - sides[1::2])[:, EVEN_STRENGTH :: len(SITUATIONS)]
        grams.append(design.T @ (design * rows.hours[::2, None]))
        goals = rows.outcomes[::2, 0] - rows.outcomes[1::2, 0]
        residuals.append(design.T @ goals - grams[-1] @ effects)
    equations = np.column_stack([(grams[0] * grams[1]).sum(axis=1), residuals[0] * residuals[1]])
    return equations / (grams[0].diagonal() + grams[1].diagonal() + 1)[:, None]


def fit_war_constants(seasons: list[SeasonData], base: RatingParameters) -> RatingParameters:
    """Move replacement level and goals per win to the fixed point of their seasonal estimates."""
    for _ in range(3):
        results = [war.compute_season_war(data, base) for data in seasons]
        base = replace(
            base,
            replacement_rates=np.mean(
                [result.replacement_rates for result in results], axis=0
            ).tolist(),
            goals_per_win=float(np.mean([result.goals_per_win for result in results])),
        )
    return base


def fit_projection(seasons: list[SeasonData], base: RatingParameters) -> RatingParameters:
    """Fit the projection regressions with no prior, then the quantiles of their errors."""
    model, tables = RatingModel.from_parameters(base), []
    for data in seasons:
        rated = rate_season(model, data)
        model = rated.model
        tables.append(rated.tabulate_ratings())
    table, priors = pl.concat(tables), {}

    def fit_regression(name: str, design: FloatArray, targets: FloatArray) -> FloatArray:
        weights = np.linalg.lstsq(design, targets)[0]
        precision = PRIOR_SEASONS * (design**2).sum(axis=0) / (len(seasons) - 1)
        priors[name] = LinearPrior(weights.tolist(), precision.tolist())
        return weights

    unit = replace(base, projection_quantiles=[[-1.0, 1.0]] * len(POSITIONS))
    projection = ProjectionModel(unit, fit_projection_weights(table, fit_regression))
    predicted = pl.concat(projection.predict(rows, {rows["season"][0] + 1: 1}) for rows in tables)
    error = (pl.col("war_next") / pl.col("team_games") - pl.col("war")) / (
        pl.col("war_upper") - pl.col("war")
    )
    errors = predicted.join(table, on=["season", "player_id"], suffix="_next").select(
        "position", error=error, drift=pl.col("rating_next") - pl.col("rating")
    )
    groups = [errors.filter(position=position) for position in POSITIONS]
    return replace(
        base,
        projection=priors,
        relative_changes=[fit_relative_change(table, position) for position in POSITIONS],
        rating_drifts=[group["drift"].std() for group in groups],
        projection_quantiles=[
            [group["error"].quantile(level) for level in (0.1, 0.9)] for group in groups
        ],
    )


def fit_relative_change(table: pl.DataFrame, position: str) -> list[float]:
    """Regress a year's change in standardised rating on that rating and on age."""
    players = table.filter(position=position)
    next_ratings = players.select("player_id", pl.col("season") - 1, next_rating="rating")
    pairs = players.join(next_ratings, on=["player_id", "season"], maintain_order="left")
    rating, next_rating = (pairs["rating", "next_rating"].to_numpy() / pairs["rating"].std()).T
    design = np.column_stack([rating, box_score.compute_age_features(pairs["age"].to_numpy())])
    weights = np.linalg.lstsq(design, next_rating - rating)[0]
    return [*weights.tolist(), float((next_rating - rating - design @ weights).std())]


def fit_parameters(seasons: list[SeasonData], should_search: bool) -> RatingParameters:
    """Fit every parameter in turn, starting from the shipped values."""
    parameters = fit_box_score_constants(seasons, parameter_module.load_default_parameters())
    # Opponents are adjusted for by the previous weights, so a second pass refines the first.
    parameters = fit_stacking(seasons, parameters)[0]
    if should_search:
        parameters = search_hyperparameters(seasons, parameters)
    parameters = fit_stacking(seasons, parameters)[0]
    for fit_step in (fit_scale_and_deviations, fit_war_constants, fit_projection):
        parameters = fit_step(seasons, parameters)
    return parameters


def write_parameters(parameters: RatingParameters) -> None:
    """Write the shipped file, with five significant digits."""
    path = Path(parameter_module.__file__).with_name(parameter_module.DEFAULTS_FILE)
    text = msgspec.json.format(encode_rounded(parameters, ".5g"), indent=1).decode()
    # Each innermost array goes on one line.
    path.write_text(re.sub(r"\[[^][{]*\]", lambda match: "".join(match[0].split()), text) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--search", action="store_true")
    arguments = parser.parse_args()
    games = pv.read_games(arguments.paths)
    seasons = list(iter_season_data(games, pv.fit(games).rate(games)))
    write_parameters(fit_parameters(seasons, arguments.search))


if __name__ == "__main__":
    main()
