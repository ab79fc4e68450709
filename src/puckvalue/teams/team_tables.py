"""All team tables of a run, computed one season at a time."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.expressions import EVENT_KEY, IS_UNBLOCKED
from puckvalue.schema.games import Games
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.teams.history import TeamHistory
from puckvalue.teams.lineups import add_player_values, list_dressed_players, select_latest_lineups
from puckvalue.teams.parameters import load_team_parameters
from puckvalue.teams.results import IS_FIRST_EVENT, build_results
from puckvalue.teams.schedule import select_scheduled_games
from puckvalue.teams.season_odds import SeasonSimulator
from puckvalue.teams.team_games import build_team_games

log = logging.getLogger(__name__)

type Tables = dict[str, pl.DataFrame]

# `season_odds_history` has the odds after each of these fractions of the scheduled games.
CHECKPOINT_FRACTIONS = (0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875)
CHECKPOINT_SIMULATION_COUNT = 2048


@dataclass(frozen=True)
class TeamSeason:
    """What a season's team tables need that does not depend on earlier seasons."""

    season: int
    rules: LeagueRules
    schedule: pl.DataFrame | None
    results: pl.DataFrame
    team_games: pl.DataFrame
    latest_lineups: pl.DataFrame


def prepare_team_season(
    games: Games,
    actions: pl.DataFrame,
    pregame_ratings: pl.DataFrame,
    rules: LeagueRules,
    schedule: pl.DataFrame | None = None,
) -> TeamSeason:
    """Aggregate one season's `games` by team."""
    is_valued = games.games["game_id"].is_in(actions["game_id"].unique().implode())
    games = games if is_valued.all() else games.filter(pl.lit(is_valued))
    events = _join_expected_goals(games.events, actions)
    [season] = games.seasons
    results = build_results(games, rules.get_season(season).period_count)
    dressed = list_dressed_players(games)
    lineups = add_player_values(dressed, pregame_ratings)
    team_games = build_team_games(games, events, results, lineups, load_team_parameters())
    latest_lineups = select_latest_lineups(dressed, team_games)
    return TeamSeason(season, rules, schedule, results, team_games, latest_lineups)


def build_season_team_tables(
    previous_state: Mapping[str, pl.DataFrame] | None, prepared: TeamSeason
) -> tuple[Tables, Tables]:
    """Return one season's team tables, and the state from which the next season continues."""
    season, results, team_games = prepared.season, prepared.results, prepared.team_games
    earlier = [previous_state["team_games"]] if previous_state else []
    history = TeamHistory(pl.concat([*earlier, team_games]))
    tables = {
        "results": results,
        "team_games": team_games,
        "team_ratings": history.tabulate_ratings(season),
        "game_predictions": history.predict_season(season),
        "latest_lineups": prepared.latest_lineups,
    }
    try:
        tables |= _build_odds_tables(
            SeasonSimulator(prepared.rules, results, history), season, prepared.schedule
        )
    except UsageError as error:
        # The player tables of a few games are useful even if they do not make a league.
        log.info("No season odds for %d: %s", season, error)
    return tables, {"team_games": history.team_games}


def _join_expected_goals(events: pl.DataFrame, actions: pl.DataFrame) -> pl.DataFrame:
    """Return the columns that `build_team_games` reads, for the shots before the shootout."""
    shots = actions.select(EVENT_KEY, "^expected_goals$").drop_nulls()
    return (
        events.select(
            EVENT_KEY, "game_id", "event_type", "side", "home_net_empty", "away_net_empty"
        )
        .filter((IS_UNBLOCKED | IS_FIRST_EVENT) & ~events["is_shootout"])
        .join(shots, on="key", how="left", maintain_order="left")
    )


def _build_odds_tables(
    simulator: SeasonSimulator, season: int, schedule: pl.DataFrame | None
) -> Tables:
    if simulator.results["is_playoff"].all():
        raise UsageError("no regular-season game has a result.")
    schedule = select_scheduled_games(schedule, season)
    latest = simulator.simulate_odds(season, schedule=schedule)
    dates = [simulator.find_checkpoint(season, fraction) for fraction in CHECKPOINT_FRACTIONS]
    checkpoints = [
        simulator.simulate_odds(season, as_of, schedule, CHECKPOINT_SIMULATION_COUNT)
        for as_of in sorted(set(filter(None, dates)))
    ]
    # A suspension can change the number of playoff rounds, each of which has a column.
    history = pl.concat([*checkpoints, latest], how="diagonal")
    return {"season_odds": latest, "season_odds_history": history}
