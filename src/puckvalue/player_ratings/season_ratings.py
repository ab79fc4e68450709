"""Ratings and WAR, season by season."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date

import polars as pl

from puckvalue.player_ratings.daily import advance_season, tabulate_components
from puckvalue.player_ratings.model import FEATURE_GROUPS, RATING_COMPONENTS, RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import SeasonData, iter_season_data
from puckvalue.player_ratings.war import SeasonWar, compute_season_war
from puckvalue.schema.constants import SIDES, Z_80
from puckvalue.schema.dates import select_games_before, to_day_number
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.stats.determinism import limit_blas_threads, sum_in_order, sum_or_null


@dataclass(frozen=True)
class RatedSeason:
    """Everything that the player models compute for one season."""

    data: SeasonData
    # As of the day after the season's last game.
    model: RatingModel
    war: SeasonWar
    # A row for each appearance, predicted from earlier days.
    pregame_ratings: pl.DataFrame

    def tabulate_ratings(self, day: int | None = None) -> pl.DataFrame:
        """Return the season's rows of `ratings`, as of `day` or else the end of its games."""
        with limit_blas_threads():
            model = self.model if day is None else self.model.advance_to(day)
            predictions = predict_ratings(model)
        has_on_ice = ~IS_GOALIE & model.has_stints
        return (
            _summarize_players(self.data, self.war)
            .join(predictions, on="player_id", maintain_order="left")
            .with_columns(pl.when(has_on_ice).then("on_ice"))
        )


def ratings(games: Games, actions: FrameLike, as_of: date | str | None = None) -> pl.DataFrame:
    """Rate each player at the end of each season, from all games up to then.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.
    as_of : date or str, optional
        Use only the games before this date, and rate the last season's players as of it.

    Returns
    -------
    polars.DataFrame
        One row per season and player. `rating` is the expected effect on goal difference, in goals
        per 60 above the position's average, with the 80% interval `low` to `high`. It is the sum
        of `on_ice`, `individual` and `role`, and also of its six components by situation.
        `on_ice` is null for goalies, and where no game lists the players on the ice.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches no game before `as_of`.

    References
    ----------
    Macdonald (2012), "Adjusted Plus-Minus for NHL Players using Ridge Regression with Goals, Shots,
    Fenwick, and Corsi". Wolpert (1992), "Stacked generalization".
    """
    games = select_games_before(games, as_of)
    last_day = None if as_of is None else to_day_number(as_of)
    return pl.concat(
        season.tabulate_ratings(last_day if season.data.season == games.seasons[-1] else None)
        for season in iter_rated_seasons(games, actions)
    )


def compute_war(games: Games, actions: FrameLike, by_game: bool = False) -> pl.DataFrame:
    """Compute what each skater and goalie contributed, in goals and wins above replacement.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.
    by_game : bool, default False
        Return a row for each game played, playoffs included, with no interval.

    Returns
    -------
    polars.DataFrame
        One row per season, player and team, for the regular season, or for the playoffs if the
        season has no other games. The components, in goals, sum to `goals_above_replacement`.
        `war` is that total in wins, with the 80% interval `war_lower` to `war_upper`. A skater's
        `power_play` and `penalty_kill` are null where no game lists the players on the ice.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches none of `games`.
    """
    parameters = load_default_parameters()
    seasons = (compute_season_war(data, parameters) for data in iter_season_data(games, actions))
    return pl.concat(season.by_game if by_game else season.totals for season in seasons)


def iter_rated_seasons(games: Games, actions: FrameLike) -> Iterator[RatedSeason]:
    """Yield each season in turn, carrying the rating model from one to the next."""
    model = RatingModel.from_parameters(load_default_parameters())
    for data in iter_season_data(games, actions):
        season = rate_season(model, data)
        model = season.model
        yield season


def rate_season(model: RatingModel, data: SeasonData) -> RatedSeason:
    """Rate one season, given `model` as the previous season left it."""
    with ThreadPoolExecutor(1) as executor:
        war = executor.submit(compute_season_war, data, model.parameters)
        updated_model, pregame_ratings = advance_season(model, data)
    return RatedSeason(data, updated_model, war.result(), pregame_ratings)


def predict_ratings(model: RatingModel) -> pl.DataFrame:
    """Return the rating of each of `model.players`, with its interval, parts and components."""
    components = tabulate_components(model.predict_components(), model.usage.sum(axis=1))
    margin = Z_80 * pl.Series(model.predict_deviations())
    return components.select(
        model.players["player_id"],
        "rating",
        (pl.col("rating") - margin).alias("low"),
        (pl.col("rating") + margin).alias("high"),
        *(pl.Series(name, model.predict_components(name).sum(axis=1)) for name in FEATURE_GROUPS),
        *RATING_COMPONENTS,
        "expected_toi_seconds",
        pl.Series("age", model.ages, nan_to_null=True),
    )


def _summarize_players(data: SeasonData, war: SeasonWar) -> pl.DataFrame:
    """Return each player's identity, games, ice time and WAR in the season's counted games."""
    games = data.games.filter(data.is_counted_game)
    team_games = (
        pl.concat(games.select(team=f"{side}_team") for side in SIDES).group_by("team").len()
    )
    totals = (
        data.appearances.with_columns(war.by_game["war"])
        .filter(pl.col("game_id").is_in(games["game_id"].implode()))
        .sort("day", "game_id", maintain_order=True)
        .group_by("player_id")
        .agg(
            pl.last("team"),
            games_played=pl.len().cast(pl.Int32),
            toi_seconds=sum_or_null(pl.col("toi_seconds")),
            war=sum_in_order(pl.col("war")),
        )
        .join(team_games.select("team", team_games=pl.col("len").cast(pl.Int32)), on="team")
    )
    return (
        data.players.select("player_id", "name", "position")
        .join(totals, on="player_id", maintain_order="left")
        .select(pl.lit(data.season, pl.Int32).alias("season"), pl.all())
    )
