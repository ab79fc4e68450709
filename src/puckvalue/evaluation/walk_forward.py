"""The walk-forward pass: each season is valued and predicted by models of the seasons before it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.fitting import fit
from puckvalue.attribution.valued_seasons import iter_valued_seasons
from puckvalue.exceptions import UsageError
from puckvalue.player_ratings.daily import advance_season
from puckvalue.player_ratings.model import RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import SeasonData, add_schedule_columns, build_season_data
from puckvalue.progress import log_progress
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.league_inference import infer_league_rules
from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules
from puckvalue.schema.validation import validate_choice
from puckvalue.teams.game_model import GameModel, build_matchups
from puckvalue.teams.history import TeamHistory
from puckvalue.teams.lineups import add_player_values, list_dressed_players
from puckvalue.teams.parameters import load_team_parameters
from puckvalue.teams.predictions import freeze_player_values
from puckvalue.teams.results import build_results
from puckvalue.teams.team_games import add_residuals, build_team_games

UPDATES = ("daily", "preseason")
# About two NHL seasons. More games add time, and come from another era of play and of recording.
MAX_TRAINING_GAMES = 2600
# With no earlier season, the action values are refitted each time the games grow by this factor.
REFIT_GROWTH_FACTOR = 8


@dataclass(frozen=True)
class WalkedSeason:
    """One season of the walk-forward pass."""

    games: Games
    rules: LeagueRules
    # The earlier games, and the values that the model fitted to them gives. In the first season
    # there are none, and `actions` comes from the season's own games.
    training_games: Games | None
    actions: pl.DataFrame
    data: SeasonData
    results: pl.DataFrame
    # As of the day after the season's last game.
    rating_model: RatingModel
    # This season and the earlier ones, with the players' values before each game.
    history: TeamHistory
    # The same games, with the values and residuals from before each game's season.
    preseason_matchups: pl.DataFrame

    @cached_property
    def daily_predictions(self) -> pl.DataFrame:
        return self.history.predict_season(self.data.season)

    def predict_from_earlier_seasons(self, model_name: str = "preseason") -> pl.DataFrame:
        matchups = self.preseason_matchups.filter(season=self.data.season)
        # The first season's values are all priors, so it says nothing about their weight.
        earlier = self.preseason_matchups.filter(pl.col("season") > pl.col("season").min())
        model = GameModel.fit(earlier, matchups["day"][0], self.history.parameters, model_name)
        return model.predict(matchups).sort("game_id")

    def select_regular_season(self, table: pl.DataFrame) -> pl.DataFrame:
        playoff_games = self.games.games.filter("is_playoff")
        return table.join(playoff_games, on="game_id", how="anti", maintain_order="left")


def backtest_games(
    games: Games,
    seasons: Collection[int] | None = None,
    update: Literal["daily", "preseason"] = "daily",
) -> pl.DataFrame:
    """Predict past games from the players who dressed and the starting goalies.

    Parameters
    ----------
    games : Games
        The games to predict, and the earlier ones to learn from.
    seasons : collection of int, optional
        The start years of the seasons to predict. The default is every season after the first, or
        the only one.
    update : {"daily", "preseason"}
        Whether everything else, the action values and fitted weights included, comes from earlier
        days or from earlier seasons. The shipped priors come from 2011-12 to 2015-16.

    Returns
    -------
    polars.DataFrame
        A row for each regular-season game of `seasons`, with the columns of `predict_games`.

    Raises
    ------
    UsageError
        If `update` is invalid, or `games` has no game of one of `seasons`.
    """
    validate_choice("update", update, UPDATES)
    seasons = select_scored_seasons(games, seasons)
    return pl.concat(
        walked.select_regular_season(
            walked.daily_predictions if update == "daily" else walked.predict_from_earlier_seasons()
        )
        for walked in iter_walked_seasons(games, seasons)
        if walked.data.season in seasons
    )


def select_scored_seasons(games: Games, seasons: Collection[int] | None) -> list[int]:
    """Validate and sort `seasons`. The default is every season after the first, or the only one."""
    available = require_games(games).seasons
    if seasons is None:
        seasons = available[1:] or available
    selected = [seasons] if isinstance(seasons, int) else list(seasons)
    if not selected or not set(selected) <= set(available):
        raise UsageError(f"seasons must be among those of games, {available}; got {selected}.")
    return sorted(set(selected))


def iter_walked_seasons(
    games: Games,
    scored_seasons: Collection[int],
    features: Sequence[str] | None = None,
    rules: LeagueRules | None = None,
) -> Iterator[WalkedSeason]:
    """Yield each season through the last of `scored_seasons`, whose `history` is out of sample.

    `features` are those of the smoothed model.
    """
    games = games.filter(pl.col("season") <= max(scored_seasons))
    has_teams = games.games.drop_nulls(["home_team", "away_team"]).height > 0
    rules = rules or (infer_league_rules(games) if has_teams else load_nhl_rules())
    previous: WalkedSeason | None = None
    model: Model | None = None
    for index, season_games in enumerate(games.iter_seasons()):
        season = season_games.seasons[0]
        log_progress("Walking forward by season", index, len(games.seasons))
        training_games = first_history = None
        if previous is None and season in scored_seasons:
            actions = _rate_from_earlier_days(season_games, features)
            first = walk_season(None, season_games, rules, None, actions)
            if len(games.seasons) == 1:
                yield first
                return
            # Later seasons start from a second pass, with the model of the whole first season.
            first_history = first.history
        if previous is not None:
            recency = (
                pl.struct("season", "game_id").rank(descending=True).over(pl.col("season") < season)
            )
            training_games = games.filter(pl.col("season") < season, recency <= MAX_TRAINING_GAMES)
        # The second season's training games are those on which the first season's model was fitted.
        if model is None or index > 1:
            model = fit(training_games or season_games, features=features)
        previous = walk_season(
            previous, season_games, rules, training_games, model.rate(season_games)
        )
        yield replace(previous, history=first_history or previous.history)


def walk_season(
    previous: WalkedSeason | None,
    games: Games,
    rules: LeagueRules,
    training_games: Games | None,
    actions: pl.DataFrame,
) -> WalkedSeason:
    """Return the season of `games`, valued by `actions`, that follows `previous`."""
    rating_parameters, parameters = load_default_parameters(), load_team_parameters()
    [(games, events)] = iter_valued_seasons(games, actions)
    data = build_season_data(games, events, rating_parameters)
    model = previous.rating_model if previous else RatingModel.from_parameters(rating_parameters)
    opening_day = int(data.games["day"].to_numpy().min())
    frozen_values = freeze_player_values(model, data.players, opening_day, is_new_season=True)
    model, pregame_ratings = advance_season(model, data)
    results = build_results(games, rules.get_season(data.season).period_count)
    dressed = list_dressed_players(games)
    daily, frozen = (
        build_team_games(games, events, results, add_player_values(dressed, values), parameters)
        for values in (pregame_ratings, frozen_values)
    )
    history = TeamHistory(pl.concat([previous.history.team_games, daily]) if previous else daily)
    matchups = build_matchups(add_residuals(frozen, history.residuals, pl.lit(opening_day)))
    if previous:
        matchups = pl.concat([previous.preseason_matchups, matchups])
    return WalkedSeason(
        games, rules, training_games, actions, data, results, model, history, matchups
    )


def _rate_from_earlier_days(games: Games, features: Sequence[str] | None) -> pl.DataFrame:
    """Value one season's actions, each day's by a model that has seen no later day."""
    days = add_schedule_columns(games.games)["day"]
    sorted_days, tables = days.sort(), []
    start_day, trained_count = sorted_days[0], int((days == days.min()).sum())
    while True:
        training_games = games.filter(pl.lit(days <= sorted_days[trained_count - 1]))
        model = fit(training_games, features=features)
        end_day = sorted_days[min(trained_count * REFIT_GROWTH_FACTOR, len(days)) - 1]
        tables.append(model.rate(games.filter(pl.lit(days.is_between(start_day, end_day)))))
        if end_day == sorted_days[-1]:
            return pl.concat(tables)
        start_day, trained_count = end_day + 1, int((days <= end_day).sum())
