"""The public entry points of the team models."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import polars as pl

from puckvalue.attribution.valued_seasons import iter_valued_seasons
from puckvalue.exceptions import UsageError
from puckvalue.identity.names import normalize_team_code
from puckvalue.player_ratings.daily import advance_season, tabulate_components
from puckvalue.player_ratings.model import RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import build_season_data
from puckvalue.schema.constants import Side
from puckvalue.schema.dates import parse_date, select_games_before, to_day_number
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.league_inference import infer_league_rules
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.schedule import SCHEDULE
from puckvalue.schema.tables import conform_to_schema
from puckvalue.schema.validation import require_columns, validate_minimum
from puckvalue.stats.determinism import limit_blas_threads
from puckvalue.teams.history import TeamHistory
from puckvalue.teams.lineups import (
    LineupsLike,
    add_lineup_values,
    add_player_values,
    assign_lineups,
    list_dressed_players,
    parse_lineups,
    select_latest_lineups,
)
from puckvalue.teams.parameters import DEFAULT_SIMULATION_COUNT, load_team_parameters
from puckvalue.teams.results import build_results, require_teams
from puckvalue.teams.team_games import build_team_games
lazy from puckvalue.teams.season_odds import SeasonSimulator


def predict_games(
    games: Games,
    actions: FrameLike,
    schedule: FrameLike,
    as_of: date | str | None = None,
    lineups: LineupsLike | None = None,
) -> pl.DataFrame:
    """Predict games from the ratings of the players who will dress, home ice and rest.

    Parameters
    ----------
    games : Games
        The games played. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.
    schedule : DataFrame
        The games to predict: `game_id`, `date`, `home_team` and `away_team`.
    as_of : date or str, optional
        Use only the games before this date.
    lineups : DataFrame or mapping, optional
        `team`, `player_id` and optionally `game_id`; or player ids by team. The first goalie listed
        starts. A team's skaters, and its goalie, default to those of its latest game.

    Returns
    -------
    polars.DataFrame
        A row for each game of `schedule`, with `home_win_probability` (overtime and shootout
        included), `overtime_probability`, `expected_goal_difference` (home less away),
        `expected_home_goals` and `expected_away_goals`.

    Raises
    ------
    UsageError
        If no game precedes `as_of`, a table lacks a column, or a team or player is unknown.
    """
    schedule = _parse_schedule(schedule)
    rules = infer_league_rules(games)
    given = None if lineups is None else parse_lineups(lineups, games.players)
    league = _RatedLeague.from_games(games, actions, as_of, rules)
    history = league.history
    day = history.next_day if as_of is None else to_day_number(as_of)
    schedule = history.add_seasons(schedule)
    seasons = schedule["season"].to_list()
    sides = history.list_scheduled_sides(schedule, day)
    known_teams = {*history.team_games["team"], *rules.get_season(max(seasons)).teams}
    require_teams(sides["team"], known_teams)
    rated = league.rate_lineups(sides, given, games.players, min(seasons), day, known_teams)
    return history.fit_model(day).predict(history.build_future_matchups(sides, rated, day))


def simulate_season(
    games: Games,
    actions: FrameLike,
    schedule: FrameLike | None = None,
    as_of: date | str | None = None,
    simulation_count: int = DEFAULT_SIMULATION_COUNT,
    seed: int = 0,
    *,
    lineups: LineupsLike | None = None,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Simulate the rest of a season and its playoffs, drawing team strengths and game results.

    Parameters
    ----------
    games : Games
        The games. Of those on and after `as_of`, only the dates and teams are used, as a schedule.
    actions : DataFrame
        The result of `Model.rate`.
    schedule : DataFrame, optional
        The result of `read_schedule`. Games that a team still lacks are approximated.
    as_of : date or str, optional
        Use only the games before this date. From July on, it selects the coming season.
    simulation_count : int, default 10000
        The number of seasons to simulate.
    seed : int, default 0
        The seed of the random draws.
    lineups : DataFrame or mapping, optional
        Line-ups by team, as in `predict_games`, such as those after the summer's moves. By default
        a team's strength comes from its recent line-ups.
    rules : LeagueRules, optional
        By default, `infer_league_rules(games)`.

    Returns
    -------
    polars.DataFrame
        The `season_odds` table: a row a team, with its `record`, expected final `points` and their
        80% interval, and the probability of the playoffs, of each round and of the championship.

    Raises
    ------
    UsageError
        If no game precedes `as_of`, an argument is invalid, or the games do not fit `rules`.
    """
    validate_minimum(1, simulation_count=simulation_count)
    validate_minimum(0, seed=seed)
    as_of = None if as_of is None else parse_date(as_of)
    schedule = None if schedule is None else _parse_schedule(schedule)
    rules = rules or infer_league_rules(games)
    given = None if lineups is None else parse_lineups(lineups, require_games(games).players)
    league = _RatedLeague.from_games(games, actions, as_of, rules)
    results = build_results(games, rules.get_season(games.seasons[-1]).period_count)
    simulator = SeasonSimulator(rules, results, league.history)
    season, lineup_values = simulator.find_season(as_of, schedule), None
    if given is not None:
        # Each team is the only side of its own game, with the first of its line-ups.
        sides = given.select(pl.col("team").unique().sort()).with_columns(
            game_id=pl.int_range(pl.len()), side=pl.lit("home", Side)
        )
        given = given.filter(
            pl.col("game_id").eq_missing(pl.col("game_id").first().over("team"))
        ).with_columns(game_id=pl.lit(None, pl.Int64))
        day = league.history.next_day if as_of is None else to_day_number(as_of)
        teams = {*rules.get_season(season).teams, *league.history.team_games["team"]}
        rated = league.rate_lineups(sides, given, games.players, season, day, teams)
        lineup_values = add_lineup_values(sides, rated, league.history.parameters)
    return simulator.simulate_odds(
        season, as_of, schedule, simulation_count, seed, lineup_values=lineup_values
    )


def freeze_player_values(
    model: RatingModel, players: pl.DataFrame, day: int, is_new_season: bool
) -> pl.DataFrame:
    """Return the values on `day` of `players`, newcomers included, from the games in `model`."""
    with limit_blas_threads():
        model = (model.begin_season() if is_new_season else model).add_players(players)
        model = model.advance_to(day)
        values = tabulate_components(model.predict_components(), model.usage.sum(axis=1))
    return values.with_columns(model.players["player_id"])


@dataclass(frozen=True)
class _RatedLeague:
    """The player ratings, team games and latest line-ups that a set of games gives."""

    model: RatingModel
    history: TeamHistory
    latest_lineups: pl.DataFrame

    @classmethod
    def from_games(
        cls, games: Games, actions: FrameLike, as_of: date | str | None, rules: LeagueRules
    ) -> Self:
        games = select_games_before(games, as_of)
        model, tables = RatingModel.from_parameters(load_default_parameters()), []
        dressed = list_dressed_players(games)
        results = build_results(games, rules.get_season(games.seasons[-1]).period_count)
        for season, events in iter_valued_seasons(games, actions):
            data = build_season_data(season, events, model.parameters)
            model, pregame_ratings = advance_season(model, data)
            lineups = add_player_values(dressed, pregame_ratings)
            tables.append(
                build_team_games(season, events, results, lineups, load_team_parameters())
            )
        team_games = pl.concat(tables)
        return cls(model, TeamHistory(team_games), select_latest_lineups(dressed, team_games))

    def rate_lineups(
        self,
        sides: pl.DataFrame,
        given: pl.DataFrame | None,
        players: pl.DataFrame,
        season: int,
        day: int,
        known_teams: set[str],
    ) -> pl.DataFrame:
        """Return the line-up of each of `sides`, with its players' values on `day`."""
        if given is not None:
            require_teams(given["team"], known_teams)
        lineups = assign_lineups(sides, self.latest_lineups, given)
        dressed = players.join(lineups, on="player_id", how="semi")
        is_new_season = season > self.history.team_games["season"][-1]
        return add_player_values(
            lineups, freeze_player_values(self.model, dressed, day, is_new_season)
        )


def _parse_schedule(schedule: FrameLike) -> pl.DataFrame:
    table = require_columns(schedule, SCHEDULE, "read_schedule")
    try:
        table = conform_to_schema(table, SCHEDULE)
    except pl.exceptions.PolarsError as error:
        raise UsageError("schedule needs an integer game_id and a date as YYYY-MM-DD.") from error
    table = table.with_columns(normalize_team_code(pl.col("home_team", "away_team")))
    is_valid = pl.col("game_id").is_unique() & (pl.col("home_team") != pl.col("away_team"))
    if table.is_empty() or table.drop_nulls().filter(is_valid).height < table.height:
        raise UsageError(
            "schedule needs at least one game, each with its own game_id, a date and two teams."
        )
    return table
