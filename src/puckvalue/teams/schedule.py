"""The regular-season games that remain: the known ones, then an approximation of the others."""

import logging
from datetime import date
from itertools import product

import numpy as np
import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.schedule import SCHEDULE
from puckvalue.schema.season_rules import SeasonRules
from puckvalue.schema.seasons import (
    LEAGUE_GAME_ID_RANGE,
    REGULAR_SEASON,
    SEASON_START_MONTH,
    extract_game_type,
    format_season,
)
from puckvalue.stats.arrays import IntegerArray
from puckvalue.teams.results import encode_matchups, get_next_date, list_teams, select_results

log = logging.getLogger(__name__)

# Relative numbers of meetings: 2, plus 1 within a conference, plus 1 within a division.
BASE_MEETING_WEIGHT = 2


def build_remaining_schedule(
    rules: LeagueRules,
    results: pl.DataFrame,
    season: int,
    as_of: date | None = None,
    schedule: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Return the regular-season games of `season` that have no result before `as_of`.

    The games come from `schedule` or, without one, from the `results` on and after `as_of`, of
    which only the dates and teams are used. Games that a team still lacks are approximated: they
    have `is_approximated` set, a negative `game_id` and a null `date`.
    """
    played = select_results(results, season, as_of)
    season_rules = rules.get_season(season)
    if schedule is None:
        known = select_results(results, season).filter(~pl.col("is_playoff"))[SCHEDULE.names()]
    elif (scheduled := select_scheduled_games(schedule, season)) is not None:
        known = scheduled
    else:
        raise UsageError(f"schedule has no regular-season game of {format_season(season)}.")
    remaining = known.join(played, on="game_id", how="anti", maintain_order="left").join(
        played, on=["date", "home_team", "away_team"], how="anti", maintain_order="left"
    )
    suspension, current_date = season_rules.suspension, as_of or get_next_date(played)
    is_suspended = suspension and current_date and current_date >= suspension.start_date
    if is_suspended or played["is_playoff"].any():
        return remaining.clear().with_columns(is_approximated=False)

    teams = list_teams(season_rules, played, remaining)
    matchups = np.concatenate([encode_matchups(table, teams) for table in (played, remaining)])
    game_counts = np.bincount(matchups.ravel(), minlength=len(teams))
    if schedule is not None and game_counts.max() > season_rules.games_per_team:
        raise UsageError(
            f"schedule and the results give {teams[game_counts.argmax()]} {game_counts.max()} "
            f"games in {format_season(season)}, but games_per_team is "
            f"{season_rules.games_per_team}; update schedule, or give the league's rules."
        )
    added = _approximate_matchups(season_rules, teams, matchups)
    if added:
        log.info("Approximating the rest of the %s schedule", format_season(season))
    first_id = int(remaining["game_id"].to_numpy().min(initial=0)) - 1
    approximated = pl.DataFrame(
        [(first_id - index, None, *matchup) for index, matchup in enumerate(added)],
        schema=SCHEDULE,
        orient="row",
    )
    return pl.concat(
        [
            remaining.with_columns(is_approximated=False),
            approximated.with_columns(is_approximated=True),
        ]
    )


def select_scheduled_games(schedule: pl.DataFrame | None, season: int) -> pl.DataFrame | None:
    """Return the regular-season games of `season` in `schedule`, or None if there are none."""
    if schedule is None:
        return None
    start, end = (date(year, SEASON_START_MONTH, 1) for year in (season, season + 1))
    game_id = pl.col("game_id")
    selected = (
        schedule.select(SCHEDULE.names())
        .cast(SCHEDULE)
        .filter(
            pl.col("date").is_between(start, end, closed="left"),
            ~game_id.is_between(*LEAGUE_GAME_ID_RANGE)
            | (extract_game_type(game_id) == REGULAR_SEASON),
        )
    )
    return selected.sort("date", maintain_order=True) if selected.height else None


def _approximate_matchups(
    rules: SeasonRules, teams: list[str], matchups: IntegerArray
) -> list[tuple[str, str]]:
    """Add games greedily until every team has `games_per_team`, as far as opponents remain.

    The team that lacks the most games meets the opponent that it has met least, relative to the
    pair's weight. The one with the smaller excess of home games is at home.
    """
    weights = np.full((len(teams), len(teams)), BASE_MEETING_WEIGHT)
    members = [[teams.index(team) for team in division.teams] for division in rules.divisions]
    for (division, rows), (other, columns) in product(
        zip(rules.divisions, members, strict=True), repeat=2
    ):
        bonus = (division.conference == other.conference) + (division is other)
        weights[np.ix_(rows, columns)] += bonus
    home_counts = np.zeros_like(weights)
    np.add.at(home_counts, tuple(matchups.T), 1)
    meeting_counts = home_counts + home_counts.T
    home_excess = home_counts.sum(axis=1) - home_counts.sum(axis=0)
    missing_counts = rules.games_per_team - meeting_counts.sum(axis=1)
    added = []
    while np.count_nonzero(missing_counts > 0) > 1:
        team = missing_counts.argmax()
        load = np.where(missing_counts > 0, (meeting_counts[team] + 1) / weights[team], np.inf)
        load[team] = np.inf
        opponent = np.lexsort((-missing_counts, load))[0]
        home, away = sorted((team, opponent), key=lambda index: home_excess[index])
        meeting_counts[[home, away], [away, home]] += 1
        missing_counts[[home, away]] -= 1
        home_excess[[home, away]] += (1, -1)
        added.append((teams[home], teams[away]))
    return added
