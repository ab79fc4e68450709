"""The standings and the playoff field, from real results."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.season_rules import SeasonRules
from puckvalue.teams import results as record
from puckvalue.teams.playoffs import build_bracket, pair_teams, seed_playoffs
from puckvalue.teams.tiebreakers import (
    POINTS,
    POINTS_PERCENTAGE,
    REGULATION_AND_OVERTIME_WINS,
    REGULATION_WINS,
    WINS,
    build_ranking,
    compute_keys,
)


def compute_standings(
    rules: LeagueRules, results: pl.DataFrame, season: int, as_of: date | None = None
) -> pl.DataFrame:
    """Return a row a team, best first, from the regular-season `results` before `as_of`.

    `playoff_seed` and `playoff_opponent` are those if the season ended then; both are null
    outside the field, and the opponent is null for a bye. Teams equal on every tiebreaker are in
    alphabetical order.
    """
    season_results = record.select_results(results, season).filter(~pl.col("is_playoff"))
    results = record.select_results(results, season, as_of)
    season_rules = rules.get_season(season, as_of or record.get_next_date(results))
    teams = record.list_teams(season_rules, season_results)
    return tabulate_standings(season_rules, results, teams).sort("league_rank")


def tabulate_standings(rules: SeasonRules, results: pl.DataFrame, teams: list[str]) -> pl.DataFrame:
    """Return the standings in the order of `teams`, from one season's chronological `results`."""
    played = record.encode_results(results, teams, is_playoff=False)
    records = record.count_records(played, len(teams))
    ranking = build_ranking(rules, len(teams), played.matchups, played.outcomes.reshape(-1, 1))
    bracket = build_bracket(rules, teams)
    keys = compute_keys(ranking, list(records.T), -np.arange(len(teams), dtype=float)[None])
    seeding = seed_playoffs(bracket, ranking, keys)
    [slots] = pair_teams(seeding.slots, seeding, bracket.rounds[0])

    names, keys = [*teams, None], keys[:, 0]
    opponents = {names[team]: names[slots[slot ^ 1]] for slot, team in enumerate(slots)}
    divisions = {team: division for division in rules.divisions for team in division.teams}
    overtime_losses = records[:, record.OVERTIME_LOSS] + records[:, record.SHOOTOUT_LOSS]
    counts = {
        "games_played": records[:, : record.OUTCOME_COUNT].sum(axis=1),
        "wins": keys[WINS],
        "losses": records[:, record.REGULATION_LOSS],
        "overtime_losses": overtime_losses,
        "points": keys[POINTS],
        "regulation_wins": keys[REGULATION_WINS],
        "regulation_and_overtime_wins": keys[REGULATION_AND_OVERTIME_WINS],
        "goals_for": records[:, record.GOALS_FOR],
        "goals_against": records[:, record.GOALS_AGAINST],
        "league_rank": seeding.league_ranks[0] + 1,
        "division_rank": seeding.division_ranks[0] + 1,
        "playoff_seed": seeding.seeds[0] + 1,
    }
    labels: dict[str, Sequence[str | None]] = {
        "team": teams,
        "conference": [divisions[team].conference if divisions else None for team in teams],
        "division": [divisions[team].name if divisions else None for team in teams],
    }
    columns = [
        pl.Series("season", [rules.season] * len(teams), pl.Int32),
        *(pl.Series(name, values, pl.String) for name, values in labels.items()),
        *(pl.Series(name, values.astype(np.int32)) for name, values in counts.items()),
        pl.Series("playoff_opponent", [opponents.get(team) for team in teams], pl.String),
        pl.Series("points_percentage", keys[POINTS_PERCENTAGE]),
    ]
    return pl.DataFrame(columns).with_columns(
        pl.when(pl.col("playoff_seed") <= bracket.seeds_per_group).then("playoff_seed"),
        pl.when(pl.col("games_played") > 0).then("points_percentage"),
        record=pl.format("{}-{}-{}", "wins", "losses", "overtime_losses"),
    )
