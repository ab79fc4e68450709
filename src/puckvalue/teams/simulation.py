"""Monte Carlo simulation of the rest of a season, from any source of team strengths.

Each simulated season draws every team's strength once, from a normal distribution. Then

    home_win_probability = expit(slope * (home strength - away strength + offset)).

One uniform draw u decides a game: the home team wins if u < home_win_probability, and the game
goes to overtime if u is within half of the overtime probability of that threshold. Overtime is
therefore an even contest, and the win probability stays exact. Simulated games have no score:
goal tiebreakers use the games already played, and a tie that remains is broken at random.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.season_rules import SeasonRules
from puckvalue.schema.seasons import format_season
from puckvalue.schema.validation import validate_minimum
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.teams.parameters import DEFAULT_SIMULATION_COUNT
from puckvalue.teams.playoffs import (
    Bracket,
    Seeding,
    apply_played_series,
    build_bracket,
    index_played_series,
    pair_teams,
    seed_playoffs,
)
from puckvalue.teams.results import (
    OUTCOME_COUNT,
    EncodedResults,
    count_records,
    encode_matchups,
    encode_results,
    list_teams,
)
from puckvalue.teams.simulation_kernels import MAX_TALLY_COUNT, TALLY_BITS, play_games, play_round
from puckvalue.teams.tiebreakers import POINTS, build_ranking, compute_keys

log = logging.getLogger(__name__)

# Small enough for a batch's arrays to stay in the CPU's cache.
BATCH_SIZE = 512
INTERVAL_QUANTILES = {"points_lower": 0.1, "points_upper": 0.9}
# Keeps products of odds within the range of float32.
MAX_LOG_ODDS = 25.0


@dataclass(frozen=True, kw_only=True)
class GameLink:
    """The map from an expected goal difference to the probabilities of a game's outcomes."""

    slope: float
    # The offset of playoff games, and of scheduled games without an `offset_goals`.
    home_advantage_goals: float = 0.0
    overtime_probability: float = 0.23
    # The fraction of overtime games that reach a shootout.
    shootout_fraction: float = 0.35

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not math.isfinite(value):
                raise UsageError(f"{name} must be finite; got {value!r}.")
            if name in ("overtime_probability", "shootout_fraction") and not 0 <= value <= 1:
                raise UsageError(f"{name} must be from 0 to 1; got {value!r}.")


def simulate_season_odds(
    rules: SeasonRules,
    results: pl.DataFrame,
    schedule: pl.DataFrame,
    strengths: pl.DataFrame,
    link: GameLink,
    simulation_count: int = DEFAULT_SIMULATION_COUNT,
    seed: int = 0,
) -> pl.DataFrame:
    """Return the `season_odds` table: a row a team, by descending expected points.

    Parameters
    ----------
    rules : SeasonRules
        The rules of the season to simulate.
    results : DataFrame
        The season's `RESULTS` so far, in chronological order. Playoff series resume from them.
    schedule : DataFrame
        The remaining regular-season games in chronological order: `home_team`, `away_team`, and
        optionally `offset_goals` (added to the home team's goal difference) and `is_approximated`.
    strengths : DataFrame
        `team`, `strength_goals` and `strength_sd_goals`: the mean and standard deviation of each
        team's goal difference per game against an average team.
    link : GameLink
    simulation_count, seed : int
        Calls with the same `seed` and games share their random draws, so the difference between
        two sets of `strengths` has little sampling noise.
    """
    validate_minimum(1, simulation_count=simulation_count)
    validate_minimum(0, seed=seed)
    teams = list_teams(rules, results, schedule)
    means, standard_deviations = _align_strengths(strengths, teams)
    played = encode_results(results, teams, is_playoff=False)
    playoff_results = encode_results(results, teams, is_playoff=True)
    remaining = encode_matchups(schedule, teams)
    if np.bincount(remaining.ravel()).max(initial=0) > MAX_TALLY_COUNT:
        raise UsageError(f"schedule gives a team more than {MAX_TALLY_COUNT} games.")
    offsets = schedule.get_column("offset_goals", default=pl.Series([None] * schedule.height))
    offsets = offsets.cast(pl.Float64).fill_null(link.home_advantage_goals)
    if not offsets.is_finite().all():
        raise UsageError("schedule has an offset_goals that is not finite.")
    game_odds = _compute_odds(link.slope * offsets.to_numpy())

    matchups = np.concatenate([played.matchups, remaining])
    outcomes, played_count = np.zeros((len(matchups), BATCH_SIZE), np.int8), len(played.outcomes)
    outcomes[:played_count] = played.outcomes[:, None]
    ranking = build_ranking(rules, len(teams), matchups, outcomes)
    playoffs = _Playoffs(build_bracket(rules, teams), playoff_results, link)
    records = count_records(played, len(teams)).T
    max_points = np.bincount(matchups.ravel()).max(initial=0) * ranking.points_by_outcome.max()
    points_histogram = np.zeros((len(teams), max_points + 1), np.int64)
    round_counts = np.zeros((len(playoffs.bracket.rounds) + 1, len(teams)), np.int64)
    half_overtime_probability = np.float32(link.overtime_probability / 2)
    shootout_fraction = np.float32(link.shootout_fraction * rules.overtime.has_shootout)

    generator, shape = np.random.default_rng(seed), (len(teams), BATCH_SIZE)
    for start in range(0, simulation_count, BATCH_SIZE):
        drawn_strengths = means + standard_deviations * generator.standard_normal(shape, np.float32)
        team_odds = _compute_odds(link.slope * drawn_strengths)
        random_states = generator.integers(1, 2**32, (2, BATCH_SIZE), np.uint32)
        tallies, last_keys = np.zeros(shape, np.int64), np.empty(shape, np.float32)
        play_games(
            team_odds,
            random_states,
            remaining,
            game_odds,
            half_overtime_probability,
            shootout_fraction,
            outcomes[played_count:],
            tallies,
            last_keys,
        )
        count = min(BATCH_SIZE, simulation_count - start)
        keys = compute_keys(ranking, _add_tallies(records, tallies.T[:count]), last_keys.T[:count])
        cells = np.arange(len(teams)) * (max_points + 1) + keys[POINTS].astype(np.int64)
        np.add.at(points_histogram.ravel(), cells.ravel(), 1)
        seeding = seed_playoffs(playoffs.bracket, ranking, keys)
        round_counts += playoffs.simulate_rounds(seeding, team_odds, random_states)

    if (round_counts[0, playoff_results.matchups] < simulation_count).any():
        log.warning(
            "The playoff games of %s do not fit the league's playoff format, which the playoff "
            "probabilities follow",
            format_season(rules.season),
        )
    is_approximated = "is_approximated" in schedule and schedule["is_approximated"].any()
    return _summarize_counts(points_histogram, round_counts, simulation_count, teams).select(
        pl.lit(rules.season, pl.Int32).alias("season"),
        pl.all(),
        is_schedule_approximated=pl.lit(is_approximated),
    )


class _Playoffs:
    """A bracket, resumed from the playoff games that have been played."""

    def __init__(self, bracket: Bracket, results: EncodedResults, link: GameLink) -> None:
        self.bracket = bracket
        matchups, goals, _ = results
        winners, losers = np.where(goals[:, :1] > goals[:, 1:], matchups, matchups[:, ::-1]).T
        self._series_wins = np.zeros((len(bracket.group_indices),) * 2, np.int64)
        np.add.at(self._series_wins, (winners, losers), 1)
        self._played_opponents = index_played_series(matchups, self._series_wins)
        self._home_odds = float(_compute_odds(np.array(link.slope * link.home_advantage_goals)))

    def simulate_rounds(
        self, seeding: Seeding, team_odds: FloatArray, random_states: IntegerArray
    ) -> IntegerArray:
        """Return how often each team reaches each round and the title, by round and team."""
        fields = [seeding.slots]
        for index, playoff_round in enumerate(self.bracket.rounds):
            slots = fields[index] = pair_teams(fields[index], seeding, playoff_round)
            if index < len(self._played_opponents):
                apply_played_series(slots, self._played_opponents[index])
            winners = np.empty((len(slots), slots.shape[1] // 2), np.int64)
            play_round(
                team_odds,
                random_states,
                slots,
                playoff_round.series_length,
                self._series_wins,
                self._home_odds,
                winners,
            )
            fields.append(winners)
        bye = len(team_odds)
        return np.array([np.bincount(field.ravel(), minlength=bye)[:bye] for field in fields])


def _add_tallies(records: IntegerArray, tallies: IntegerArray) -> list[IntegerArray]:
    """Return each column of the teams' `records` after the simulated games in `tallies`."""
    columns, tallies = list(records.astype(np.int32)), np.ascontiguousarray(tallies)
    for outcome in range(OUTCOME_COUNT):
        counts = (tallies >> TALLY_BITS * outcome).astype(np.int32) & MAX_TALLY_COUNT
        columns[outcome] = columns[outcome] + counts
    return columns


def _compute_odds(log_odds: FloatArray) -> FloatArray:
    return np.exp(log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)).astype(np.float32, copy=False)


def _align_strengths(strengths: pl.DataFrame, teams: Sequence[str]) -> FloatArray:
    """Return the means and standard deviations in the order of `teams`, with shape (2, team, 1)."""
    mean, deviation = pl.col("strength_goals"), pl.col("strength_sd_goals")
    valid = strengths.filter(
        pl.col("team").is_unique(), mean.is_finite(), deviation.is_finite(), deviation >= 0
    )
    rows = {team: values for team, *values in valid.select("team", mean, deviation).iter_rows()}
    if missing := [team for team in teams if team not in rows]:
        raise UsageError(
            "strengths needs one row with a finite strength_goals and a non-negative "
            f"strength_sd_goals for {', '.join(missing)}."
        )
    return np.array([rows[team] for team in teams], np.float32).T[:, :, None]


def _summarize_counts(
    histogram: IntegerArray, round_counts: IntegerArray, simulation_count: int, teams: Sequence[str]
) -> pl.DataFrame:
    cumulative = histogram.cumsum(axis=1) / simulation_count
    playoff, *later_rounds, championship = round_counts / simulation_count
    return pl.DataFrame(
        {
            "team": teams,
            "points": histogram @ np.arange(histogram.shape[1]) / simulation_count,
            **{
                name: (cumulative < quantile).sum(axis=1).astype(np.float64)
                for name, quantile in INTERVAL_QUANTILES.items()
            },
            "playoff_probability": playoff,
            **{
                f"round_{number}_probability": probability
                for number, probability in enumerate(later_rounds, start=2)
            },
            "championship_probability": championship,
        }
    ).sort("points", descending=True, maintain_order=True)
