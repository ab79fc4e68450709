"""Regenerate the shipped parameters of the game model, the season simulation and the in-game model.

    python studies/fit_team_defaults.py SEASON_DIRECTORY...

The shipped file comes from 2011-12 to 2015-16, so every later season is out of sample. The first
season only starts the ratings. Run it after `fit_rating_defaults.py`.
"""

import argparse
import copy
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from defaults_file import encode_rounded

import puckvalue as pv
from puckvalue.evaluation.walk_forward import WalkedSeason, iter_walked_seasons, walk_season
from puckvalue.schema.constants import SECONDS_PER_HOUR, SIDES
from puckvalue.schema.expressions import HOME_SIGN, IS_GOAL, IS_SKATER
from puckvalue.stats.ridge import solve_ridge
from puckvalue.teams import in_game
from puckvalue.teams import parameters as parameter_module
from puckvalue.teams.game_model import FEATURES, fit_link_slope
from puckvalue.teams.history import TeamHistory
from puckvalue.teams.parameters import GamePrior, InGameParameters, TeamParameters

RESIDUAL_HALF_LIVES = (30.0, 60.0, 120.0)
RESIDUAL_PRIOR_GAMES = (20.0, 40.0)
LINEUP_HALF_LIVES = (2.0, 4.0, 8.0, 16.0)
SEASON_FRACTIONS = (0.1, 0.25, 0.5)
LINEUP_FEATURES = ("home_ice", "back_to_back", "lineup")
UNATTRIBUTED_FEATURES = tuple(name for name in FEATURES if name.startswith("unattributed"))
ATTRIBUTED_FEATURES = tuple(name for name in FEATURES if name not in UNATTRIBUTED_FEATURES)
IS_SCORED = (pl.col("season") > pl.col("season").min()) & pl.col("is_win").is_not_null()


def fit_game_prior(
    matchups: pl.DataFrame, features: Sequence[str], base: GamePrior | None = None
) -> tuple[GamePrior, float]:
    """Return the prior that adds `features` to `base`, and its mean squared error."""
    games = matchups.filter(IS_SCORED)
    fixed = base.coefficients if base else {}
    offsets = sum(games[name].to_numpy() * value for name, value in fixed.items())
    design, targets = games.select(features).to_numpy(), games["goal_difference"].to_numpy()
    moments = design.T @ (targets - offsets)[:, None]
    coefficients = solve_ridge(design.T @ design, moments, np.ones(len(features)))[:, 0]
    differences = offsets + design @ coefficients
    mean_squares = dict(zip(features, (design**2).mean(axis=0).tolist(), strict=True))
    prior = GamePrior(
        coefficients=fixed | dict(zip(features, coefficients.tolist(), strict=True)),
        mean_squares=(base.mean_squares if base else {}) | mean_squares,
        link_slope=base.link_slope
        if base
        else fit_link_slope(differences, games["is_win"].to_numpy()),
    )
    return prior, float(((targets - differences) ** 2).mean())


def fit_game_parameters(
    walked: WalkedSeason, without_on_ice: WalkedSeason, parameters: TeamParameters
) -> TeamParameters:
    candidates = [
        copy.replace(parameters, residual_half_life_games=half_life, residual_prior_games=count)
        for half_life, count in product(RESIDUAL_HALF_LIVES, RESIDUAL_PRIOR_GAMES)
    ]

    def build_matchups(season: WalkedSeason, candidate: TeamParameters) -> pl.DataFrame:
        return TeamHistory(season.history.team_games, candidate).matchups

    def compute_squared_error(candidate: TeamParameters) -> float:
        return fit_game_prior(build_matchups(walked, candidate), ATTRIBUTED_FEATURES)[1]

    parameters = min(candidates, key=compute_squared_error)
    priors = {"lineup_test": fit_game_prior(walked.preseason_matchups, LINEUP_FEATURES)[0]}
    for name, (attributed, unattributed) in {
        "daily": [build_matchups(season, parameters) for season in (walked, without_on_ice)],
        "preseason": [season.preseason_matchups for season in (walked, without_on_ice)],
    }.items():
        base, _ = fit_game_prior(attributed, ATTRIBUTED_FEATURES)
        priors[name], _ = fit_game_prior(unattributed, UNATTRIBUTED_FEATURES, base)
    daily = priors["daily"]
    log_odds = daily.link_slope * sum(
        pl.col(name) * value for name, value in daily.coefficients.items()
    )
    is_overtime = pl.col("ending") != "regulation"
    rates = (
        build_matchups(walked, parameters)
        .filter(IS_SCORED)
        .select(
            total_goals=pl.mean("total_goals"),
            pace_slope=pl.cov("total_goals", "pace") / pl.var("pace"),
            overtime_probability=is_overtime.sum() / ((log_odds / 2).cosh() ** -2).sum(),
            shootout_fraction=(pl.col("ending") == "shootout").sum() / is_overtime.sum(),
        )
    )
    return copy.replace(parameters, priors=priors, **rates.row(0, named=True))


def score_strengths(history: TeamHistory, fraction: float) -> tuple[float, float, float, float]:
    """Compare the unshrunk strengths after `fraction` of each season with the rest of it.

    Return the slope of goal difference on them, its mean squared error, the variance of true
    strength about the shrunk estimate, and the variance of true strength.
    """
    prior, tables = history.parameters.priors["daily"], []
    for (season,), games in history.matchups.filter(IS_SCORED).group_by("season"):
        day = games["day"][int(fraction * games.height)]
        teams = games["home_team"].unique().to_list()
        strengths = history.estimate_strengths(teams, season, day)["strength_goals"]
        home, away = (pl.col(f"{side}_team").replace_strict(teams, strengths) for side in SIDES)
        tables.append(games.filter(pl.col("day") >= day).with_columns(gap=home - away))
    offset = sum(pl.col(name) * prior.coefficients[name] for name in ("home_ice", "back_to_back"))
    games = pl.concat(tables).sort("game_id")
    gap, target = pl.col("gap"), pl.col("goal_difference") - offset
    slope = games.select(gap.dot(target) / gap.dot(gap)).item()

    def estimate_variance(predicted_gap: pl.Expr) -> float:
        """Return the variance in goals that the excess variance of teams' win totals implies."""
        probability = 1 / (1 + (-prior.link_slope * (offset + predicted_gap)).exp())
        totals = (
            pl.concat(
                games.select(
                    "season",
                    team=f"{side}_team",
                    error=sign * (pl.col("is_win") - probability),
                    variance=probability * (1 - probability),
                )
                for side, sign in (("home", 1), ("away", -1))
            )
            .group_by("season", "team")
            .sum()
        )
        excess = (totals["error"] ** 2 - totals["variance"]).sum()
        return excess / ((prior.link_slope * totals["variance"]) ** 2).sum()

    squared_error = games.select(((target - slope * gap) ** 2).mean()).item()
    return slope, squared_error, estimate_variance(slope * gap), estimate_variance(0 * gap)


def fit_season_parameters(team_games: pl.DataFrame, parameters: TeamParameters) -> TeamParameters:
    def score_half_life(half_life: float) -> np.ndarray:
        unshrunk = copy.replace(
            parameters,
            lineup_half_life_games=half_life,
            season_persistence=1.0,
            offseason_persistence=1.0,
        )
        history = TeamHistory(team_games, unshrunk)
        return np.array([score_strengths(history, fraction) for fraction in (0, *SEASON_FRACTIONS)])

    scores = {half_life: score_half_life(half_life) for half_life in LINEUP_HALF_LIVES}
    half_life = min(scores, key=lambda value: scores[value][:, 1].sum())
    slopes, _, variances, total_variances = scores[half_life].T
    games_per_team = team_games.group_by("season", "team").len()["len"].to_numpy().mean()
    added_precision = 1 / variances[1:].mean() - 1 / variances[0]
    return copy.replace(
        parameters,
        lineup_half_life_games=half_life,
        offseason_persistence=float(slopes[0]),
        season_persistence=float(slopes[1:].mean()),
        preseason_sd_goals=float(variances[0] ** 0.5),
        unrated_sd_goals=float(total_variances[0] ** 0.5),
        precision_per_game=max(
            float(added_precision / np.mean(SEASON_FRACTIONS) / games_per_team), 0
        ),
    )


def fit_in_game_parameters(games: pv.Games) -> InGameParameters:
    """Divide the goals in each state by the time until the events that were recorded in it."""
    rules = pv.infer_league_rules(games).get_season(games.seasons[-1])
    events = in_game.add_game_states(games.events.filter(~pl.col("is_shootout")), rules)
    events = events.with_columns(
        hours=pl.col("elapsed").diff().over("game_id").fill_null(0) / SECONDS_PER_HOUR,
        phase=pl.lit(pl.Series(in_game.PHASE_BOUNDS)).search_sorted(
            pl.col("seconds_left"), "right"
        ),
    )
    lead = pl.col("goal_diff").clip(-in_game.MAX_RATE_LEAD, in_game.MAX_RATE_LEAD)
    rates = (
        pl.concat(
            events.filter(~pl.col("is_overtime")).select(
                "phase", "hours", lead=sign * lead, goals=IS_GOAL & (sign == HOME_SIGN)
            )
            for sign in (1, -1)
        )
        .group_by("phase", "lead")
        .agg(rate=pl.sum("goals") / pl.sum("hours"))
        .sort("phase", "lead")
    )
    power_plays = events.filter(pl.col("skater_difference").abs() == 1)
    net_goals = (IS_GOAL * HOME_SIGN * pl.col("skater_difference")).sum()
    overtime = events.filter("is_overtime")
    return InGameParameters(
        regulation_rates=rates["rate"]
        .to_numpy()
        .reshape(len(in_game.PHASE_BOUNDS) + 1, -1)
        .tolist(),
        overtime_rate=overtime.select(IS_GOAL.sum() / pl.sum("hours") / 2).item(),
        power_play_net_rate=power_plays.select(net_goals / pl.sum("hours")).item(),
    )


def walk_games(games: pv.Games) -> tuple[WalkedSeason, WalkedSeason]:
    """Return the last season of the pass, and that of a pass without the players on the ice."""
    without_on_ice = None
    for walked in iter_walked_seasons(games, games.seasons[1:]):
        stripped = copy.replace(
            walked.games.with_columns(pl.col("home_on_ice", "away_on_ice").list.head(0)),
            shifts=games.shifts.clear(),
        )
        without_on_ice = walk_season(without_on_ice, stripped, walked.rules, None, walked.actions)
    assert without_on_ice is not None
    return walked, without_on_ice


def fit_parameters(
    games: pv.Games, walked: WalkedSeason, without_on_ice: WalkedSeason
) -> TeamParameters:
    skaters = games.appearances.join(games.players, on="player_id").filter(IS_SKATER)
    parameters = copy.replace(
        parameter_module.load_team_parameters(),
        skater_hours=skaters["toi_seconds"].cast(pl.Int64).sum()
        / SECONDS_PER_HOUR
        / len(games)
        / 2,
        in_game=fit_in_game_parameters(games),
    )
    parameters = fit_game_parameters(walked, without_on_ice, parameters)
    return fit_season_parameters(walked.history.team_games, parameters)


def write_parameters(parameters: TeamParameters) -> None:
    path = Path(parameter_module.__file__).with_name(parameter_module.DEFAULTS_FILE)
    path.write_bytes(msgspec.json.format(encode_rounded(parameters, ".4g"), indent=1) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    games = pv.read_games(parser.parse_args().paths).filter(is_playoff=False)
    write_parameters(fit_parameters(games, *walk_games(games)))


if __name__ == "__main__":
    main()
