"""Pooled forecasts of the next game, the next few games, the rest of the season and the next."""

from datetime import timedelta

import numpy as np
import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.forecasting.horizons import fit_horizon_forecast
from puckvalue.forecasting.intervals import PredictionInterval
from puckvalue.forecasting.panel import SERIES_KEY, SORT_KEY, normalize_player_games
from puckvalue.identity.names import normalize_position
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.league_rules import get_planned_game_count, load_nhl_rules
from puckvalue.schema.seasons import REGULAR_SEASON
from puckvalue.schema.validation import require_columns, validate_minimum
from puckvalue.stats.arrays import FloatArray


def forecast(
    by_game: FrameLike,
    metric: str = "direct",
    *,
    games: int = 10,
    season_games: int | None = None,
    players: FrameLike | None = None,
    playoffs: bool = False,
    projections: FrameLike | None = None,
) -> pl.DataFrame:
    """Forecast `metric` with the pooled model, for every player of the latest season.

    Parameters
    ----------
    by_game : DataFrame
        A table with `season`, `player_id`, `game_number` and `metric`. The columns `position`,
        `toi_seconds`, `birth_date` and `date` are used if present. Null values are skipped.
    metric : str
        The numeric column to forecast.
    games : int
        The number of games in the horizon "next_games".
    season_games : int, optional
        The number of games per team in a season. The default is the NHL's.
    players : DataFrame, optional
        `player_id` and `position` of additional players, such as rookies with no games.
    playoffs : bool
        Use playoff games instead of regular-season games.
    projections : DataFrame, optional
        The result of `project_players`, which gives each player's games in "next_season". Without
        it, that horizon is the whole schedule.

    Returns
    -------
    polars.DataFrame
        One row per player and `horizon`. `forecast` and its 80% interval, `low` to `high`, are for
        the per-game mean over the horizon's `games`; `total` is `forecast` times `games`.

    Raises
    ------
    InputError
        If a key is missing or duplicated, or a value is non-numeric or infinite.
    UsageError
        If `metric` is absent or all null, or `games` or `season_games` is less than 1.
    """
    validate_minimum(1, games=games, season_games=1 if season_games is None else season_games)
    by_game = to_polars(by_game)
    table = normalize_player_games(by_game, metric, playoffs)
    season = table["season"].to_numpy().max().item()
    if players is not None:
        table = _append_players(table, players, season)
    model = fit_horizon_forecast(table)
    ones: FloatArray = np.ones(model.origins.height)
    next_games = model.next_game if games == 1 else model.predict_mean(games * ones)
    horizons = {"next_game": (ones, model.next_game), "next_games": (games * ones, next_games)}
    if not playoffs:
        length = season_games or load_nhl_rules().get_games_per_team(season)
        remaining = _count_remaining_games(table.filter(season=season), model.origins, length)
        remaining *= not _is_season_over(by_game, season, length)
        horizons["rest_of_season"] = remaining, model.predict_mean(np.maximum(remaining, 1))
        next_length = (
            season_games or get_planned_game_count(load_nhl_rules(), season, season + 1)
        ) * ones
        if projections is not None:
            next_length = _get_projected_games(projections, model.origins, next_length)
        horizons["next_season"] = next_length, model.predict_next_season(next_length, metric)
    return (
        pl.concat(
            _build_horizon_table(model.origins, metric, horizon, game_counts, interval)
            for horizon, (game_counts, interval) in horizons.items()
        )
        .filter(pl.col("games") > 0, season=season)
        .sort("player_id", maintain_order=True)
    )


def _append_players(table: pl.DataFrame, players: FrameLike, season: int) -> pl.DataFrame:
    """Add a row with a null `value` for each of `players` who has no row in `season`."""
    players = require_columns(players, ["player_id"], "read_players", InputError)
    latest = table.filter(season=season)
    rows = players.select(pl.col("^(player_id|name|position|birth_date|team)$")).with_columns(
        *(
            pl.lit(latest[name].max()).alias(name)
            for name in ("game_number", "date")
            if name in latest
        ),
        position=normalize_position(pl.col("position"))
        if "position" in players and table["position"].count()
        else None,
        season=season,
    )
    rows = (
        rows.cast({name: table.schema[name] for name in rows.columns if name in table})
        .drop_nulls("player_id")
        .unique("player_id", keep="last")
        .join(latest, on="player_id", how="anti")
    )
    return pl.concat([table, rows], how="diagonal").sort(SORT_KEY)


def _get_projected_games(
    projections: FrameLike, origins: pl.DataFrame, schedule_length: FloatArray
) -> FloatArray:
    """Return each origin's projected games in the next season, from 1 to `schedule_length`."""
    table = require_columns(projections, [*SERIES_KEY, "games_played"], "project_players")
    projected = origins.select(SERIES_KEY).join(
        table.select(pl.col("season") - 1, "player_id", "games_played").cast(
            {name: origins.schema[name] for name in SERIES_KEY}
        ),
        on=SERIES_KEY,
        how="left",
        maintain_order="left",
    )
    # `fmin` gives a player with no projection, which is NaN, the whole schedule.
    return np.fmin(projected["games_played"].round().clip(1).to_numpy(), schedule_length)


def _is_season_over(by_game: pl.DataFrame, season: int, length: int) -> bool:
    """Test whether the regular season has ended, so that a game with no rows is only missing.

    It has if the playoffs have begun, most teams have played `length` games, the NHL's
    highest-numbered game has been played, or the games stop on the eve of a suspension.
    """
    rows = by_game.filter(season=season)
    rules = load_nhl_rules().get_season(season)
    conditions = [pl.lit(False)]
    if "is_playoff" in rows:
        conditions.append(pl.col("is_playoff").cast(pl.Boolean).any())
    if "team" in rows and "game_id" in rows:
        team_games = rows.group_by("team").agg(pl.n_unique("game_id"))["game_id"]
        conditions.append(pl.lit(team_games).median() >= length)
    if "game_id" in rows and rows.schema["game_id"].is_integer():
        game_count = sum(len(division.teams) for division in rules.divisions) * length // 2
        last_game_id = season * 10**6 + REGULAR_SEASON * 10**4 + game_count
        conditions.append((pl.col("game_id") == last_game_id).any())
    if rules.suspension and rows.schema.get("date") == pl.Date:
        conditions.append(pl.max("date") == rules.suspension.start_date - timedelta(days=1))
    return bool(rows.select(pl.any_horizontal(conditions)).item())


def _count_remaining_games(
    season_rows: pl.DataFrame, origins: pl.DataFrame, season_length: int
) -> FloatArray:
    """Count the unplayed games of each player's latest team; without teams, the league minimum."""
    played_count = pl.lit(season_rows["game_number"].max())
    if {"team", "game_id"} <= set(season_rows.columns):
        # A traded player's `game_number` can exceed the new team's, hence the minimum per game.
        teams = (
            season_rows.drop_nulls(["team", "game_id"])
            .group_by("team", "game_id")
            .agg(pl.col("game_number").min())
            .group_by("team")
            .agg(team_games=pl.col("game_number").max())
        )
        origins = origins.join(teams, on="team", how="left", maintain_order="left")
        played_count = pl.col("team_games").fill_null(played_count)
    remaining = (season_length - played_count.cast(pl.Float64)).clip(0)
    return origins.with_columns(remaining=remaining)["remaining"].to_numpy(writable=True)


def _build_horizon_table(
    origins: pl.DataFrame,
    metric: str,
    horizon: str,
    games: FloatArray,
    interval: PredictionInterval,
) -> pl.DataFrame:
    is_rate = metric.endswith(("_per_hour", "_per_60"))
    return origins.select(
        "season",
        "player_id",
        *(name for name in ("name", "position", "team") if name in origins),
        "games_played",
        pl.lit(metric).alias("metric"),
        pl.lit(horizon).alias("horizon"),
        pl.Series("games", games).cast(pl.Int32),
        *interval.to_columns(),
        pl.Series("total", interval.forecast * (np.nan if is_rate else games), nan_to_null=True),
    )
