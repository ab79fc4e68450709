"""Final scores, and their encoding as the arrays that the standings and the simulation share."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.games import Games
from puckvalue.schema.season_rules import SeasonRules
from puckvalue.schema.seasons import format_season
from puckvalue.stats.arrays import IntegerArray

ENDINGS = ("regulation", "overtime", "shootout")
# Keeps a row for every game in a filter of the events.
IS_FIRST_EVENT = pl.col("game_id").ne_missing(pl.col("game_id").shift())
TEAM_COLUMNS = ("home_team", "away_team")
RESULTS = pl.Schema(
    {
        "game_id": pl.Int64(),
        "season": pl.Int32(),
        "date": pl.Date(),
        "home_team": pl.String(),
        "away_team": pl.String(),
        "is_playoff": pl.Boolean(),
        # A shootout's winner has one goal more.
        "home_goals": pl.Int32(),
        "away_goals": pl.Int32(),
        "ending": pl.Enum(ENDINGS),
    }
)

# One team's outcome of a game. The opponent's is REGULATION_LOSS minus this one.
REGULATION_WIN, OVERTIME_WIN, SHOOTOUT_WIN, SHOOTOUT_LOSS, OVERTIME_LOSS, REGULATION_LOSS = range(6)
OUTCOME_COUNT = 6
# A team's record is its count of each outcome, followed by these columns.
GOALS_FOR, GOALS_AGAINST = range(OUTCOME_COUNT, OUTCOME_COUNT + 2)


def build_results(games: Games, period_count: int = 3) -> pl.DataFrame:
    """Return the `RESULTS` of the games with a final score. Overtime follows `period_count`."""
    regulation, overtime, shootout = map(pl.lit, ENDINGS)
    last_periods = (
        games.events.select("game_id", "is_shootout", "period")
        .filter(IS_FIRST_EVENT | pl.col("is_shootout") | (pl.col("period") > period_count))
        .group_by("game_id")
        .max()
    )
    ending = (
        pl.when("is_shootout")
        .then(shootout)
        .when(pl.col("period") > period_count)
        .then(overtime)
        .otherwise(regulation)
    )
    return (
        games.games.filter("is_complete", pl.col("home_goals") != pl.col("away_goals"))
        .drop_nulls(TEAM_COLUMNS)
        .join(last_periods, on="game_id", maintain_order="left")
        .with_columns(pl.col("is_playoff").fill_null(False), ending=ending)
        .select(RESULTS.names())
        .cast(RESULTS)
    )


def select_results(results: pl.DataFrame, season: int, as_of: date | None = None) -> pl.DataFrame:
    """Return the results of `season` from before `as_of`, in chronological order."""
    is_earlier = as_of is None or pl.col("date") < as_of
    return results.filter(is_earlier, season=season).sort("date", "game_id")


def get_next_date(results: pl.DataFrame) -> date | None:
    """Return the day after the last result: the earliest `as_of` that selects them all."""
    last_date = results["date"].max()
    return last_date + timedelta(days=1) if isinstance(last_date, date) else None


def list_teams(rules: SeasonRules, *game_tables: pl.DataFrame) -> list[str]:
    """Return the league's sorted team codes, or raise `UsageError` if a game has another team."""
    teams = {*table[name].to_list() for table in game_tables for name in TEAM_COLUMNS}
    if rules.teams and (unknown := sorted(teams - set(rules.teams))):
        raise UsageError(
            f"The divisions of {format_season(rules.season)} do not list {', '.join(unknown)}; "
            "correct the team codes, or give rules that list them."
        )
    teams = set(rules.teams) or teams
    if len(teams) < rules.playoffs.team_count:
        raise UsageError(
            f"playoffs.team_count is {rules.playoffs.team_count}, but the games of "
            f"{format_season(rules.season)} have {len(teams)} teams; list the teams in divisions."
        )
    return sorted(teams)


def require_teams(teams: Iterable[str], known_teams: Iterable[str | None]) -> None:
    """Raise `UsageError` unless each of `teams` is in `known_teams`."""
    codes = sorted(set(filter(None, known_teams)))
    if unknown := [team for team in teams if team not in codes]:
        raise UsageError(f"No team is called {unknown[0]}; the teams are {', '.join(codes)}.")


def encode_matchups(table: pl.DataFrame, teams: Sequence[str]) -> IntegerArray:
    """Return the home and away team's index in `teams`, with shape (game, 2)."""
    indices = {team: index for index, team in enumerate(teams)}
    return np.column_stack(
        [np.fromiter(map(indices.get, table[name].to_list()), np.int64) for name in TEAM_COLUMNS]
    )


class EncodedResults(NamedTuple):
    """`RESULTS` as arrays with a row for each game."""

    # (game, side): the team indices, and the goals.
    matchups: IntegerArray
    goals: IntegerArray
    # The home team's outcome.
    outcomes: IntegerArray


def encode_results(results: pl.DataFrame, teams: Sequence[str], is_playoff: bool) -> EncodedResults:
    """Return the playoff or the regular-season games of `results`, with indices in `teams`."""
    rows = results["is_playoff"].to_numpy() == is_playoff
    goals = np.column_stack([results[name].to_numpy() for name in ("home_goals", "away_goals")])
    winner_outcomes = results["ending"].to_physical().to_numpy().astype(np.int8)
    is_home_win = goals[:, 0] > goals[:, 1]
    outcomes = np.where(is_home_win, winner_outcomes, REGULATION_LOSS - winner_outcomes)
    return EncodedResults(encode_matchups(results.filter(rows), teams), goals[rows], outcomes[rows])


def count_records(results: EncodedResults, team_count: int) -> IntegerArray:
    """Return each team's record: a row of its count of each outcome, goals for and against."""
    matchups, goals, outcomes = results
    records = np.zeros((team_count, GOALS_AGAINST + 1), np.int64)
    np.add.at(records, (matchups, np.column_stack([outcomes, REGULATION_LOSS - outcomes])), 1)
    np.add.at(records[:, GOALS_FOR], matchups, goals)
    np.add.at(records[:, GOALS_AGAINST], matchups, goals[:, ::-1])
    return records
