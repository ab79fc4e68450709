"""Scores of the season simulation: pre-season points, and playoff odds during the season."""

import logging
from collections.abc import Sequence

import polars as pl

from puckvalue.evaluation.calibration import bin_predictions
from puckvalue.evaluation.walk_forward import WalkedSeason
from puckvalue.exceptions import UsageError
from puckvalue.stats.determinism import average_in_order
from puckvalue.teams.results import get_next_date
from puckvalue.teams.schedule import build_remaining_schedule
from puckvalue.teams.season_odds import SeasonSimulator
from puckvalue.teams.standings import compute_standings

logger = logging.getLogger(__name__)

SEASON_FRACTIONS = (0.25, 0.5, 0.75)
REFERENCE_GAME_COUNT = 82
PLAYOFF_BIN_COUNT = 5
_POINTS_SCHEMA = frozendict(
    lineups=pl.String, mean_absolute_error=pl.Float64, coverage=pl.Float64, count=pl.UInt32
)
_PLAYOFF_SCHEMA = frozendict(
    season_fraction=pl.Float64, predicted=pl.Float64, observed=pl.Float64, count=pl.UInt32
)


def replay_season_odds(walked: WalkedSeason) -> list[pl.DataFrame]:
    """Return the odds before and during a finished season, with each team's real outcome."""
    if walked.training_games is None:
        return []
    try:
        return _replay_season_odds(walked)
    except UsageError as error:
        logger.info("No season odds for %d: %s", walked.data.season, error)
        return []


def _replay_season_odds(walked: WalkedSeason) -> list[pl.DataFrame]:
    season, results = walked.data.season, walked.results.filter(~pl.col("is_playoff"))
    rules = walked.rules.get_season(season)
    simulator = SeasonSimulator(walked.rules, results, walked.history)
    remaining_count = build_remaining_schedule(walked.rules, results, season).height
    # A season's records may lack a few games.
    if remaining_count > results.height / 100 or get_next_date(results) is None:
        raise UsageError("the regular season is unfinished, or its games have no dates.")
    outcomes = compute_standings(walked.rules, results, season).select(
        "team",
        final_points=pl.col("points") / pl.col("games_played") * REFERENCE_GAME_COUNT,
        # A suspended season's playoff field is not the one that was forecast.
        is_qualified=pl.when(rules.suspension is None).then(pl.col("playoff_seed").is_not_null()),
    )
    opening = walked.history.team_games.filter(season=season).unique("team", keep="first")
    replays = [
        ("opening_night", 0.0, opening),
        *[("recent", fraction, None) for fraction in (0.0, *SEASON_FRACTIONS)],
    ]
    return [
        simulator.simulate_odds(season, as_of, lineup_values=lineup_values)
        .select(
            pl.col("team", "playoff_probability"),
            pl.col("^points.*$") / rules.games_per_team * REFERENCE_GAME_COUNT,
            lineups=pl.lit(lineups),
            season_fraction=fraction,
        )
        .join(outcomes, on="team", maintain_order="left")
        for lineups, fraction, lineup_values in replays
        if (as_of := simulator.find_checkpoint(season, fraction))
    ]


def score_season_odds(replays: Sequence[pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Return `season_scores` and `playoff_calibration` for the results of `replay_season_odds`."""
    points = pl.DataFrame(schema=dict(_POINTS_SCHEMA))
    playoffs = [pl.DataFrame(schema=dict(_PLAYOFF_SCHEMA))]
    if replays:
        odds, final_points = pl.concat(replays), pl.col("final_points")
        points = (
            odds.filter(season_fraction=0)
            .drop_nans("final_points")
            .group_by("lineups", maintain_order=True)
            .agg(
                mean_absolute_error=average_in_order((final_points - pl.col("points")).abs()),
                coverage=final_points.is_between("points_lower", "points_upper").mean(),
                count=pl.len(),
            )
        )
        playoffs += [
            bin_predictions(
                odds.filter(season_fraction=fraction).drop_nulls("is_qualified"),
                pl.col("playoff_probability"),
                pl.col("is_qualified"),
                PLAYOFF_BIN_COUNT,
            ).select(pl.lit(fraction).alias("season_fraction"), pl.all())
            for fraction in SEASON_FRACTIONS
        ]
    return {"season_scores": points, "playoff_calibration": pl.concat(playoffs)}
