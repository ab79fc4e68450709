"""Game previews: the stored predictions of played games, and predictions of scheduled ones."""

import polars as pl

from puckvalue.report.tables import RunTables, SeasonTables
from puckvalue.schema.schedule import SCHEDULE_TABLE
lazy from puckvalue.teams.history import TeamHistory
lazy from puckvalue.teams.lineups import PLAYER_VALUE_COLUMNS, add_player_values, assign_lineups

PREDICTION_COLUMNS = (
    "home_win_probability",
    "overtime_probability",
    "expected_home_goals",
    "expected_away_goals",
)


def add_predictions(season: SeasonTables, games: pl.DataFrame) -> pl.DataFrame:
    """Join the stored `PREDICTION_COLUMNS` to `games`, if the run has them."""
    predictions = season.read_game_table("game_predictions")
    if predictions.is_empty():
        return games
    return games.join(
        predictions.select("game_id", *PREDICTION_COLUMNS),
        on="game_id",
        how="left",
        maintain_order="left",
    )


def predict_scheduled_games(run: RunTables) -> pl.DataFrame:
    """Predict the scheduled games after the last played one, from each team's latest line-up."""
    schedule, last_date = run.read_table(SCHEDULE_TABLE), run.read_table("games")["date"].max()
    if schedule.is_empty() or last_date is None:
        return pl.DataFrame()
    if (lineups := run.read_table("latest_lineups")).is_empty():
        return pl.DataFrame()
    lineups = lineups.filter(pl.col("season") == pl.max("season").over("team"))
    schedule = schedule.filter(
        pl.col("date") > last_date,
        pl.all_horizontal(pl.col("home_team", "away_team").is_in(lineups["team"].implode())),
    ).sort("date", "game_id")
    if schedule.is_empty():
        return pl.DataFrame()
    history = TeamHistory(run.read_table("team_games"))
    day = history.next_day
    sides = history.list_scheduled_sides(history.add_seasons(schedule), day)
    ratings = run.read_table("ratings").sort("season").unique("player_id", keep="last")
    rated_lineups = add_player_values(
        assign_lineups(sides, lineups, None), ratings.select("player_id", *PLAYER_VALUE_COLUMNS)
    )
    matchups = history.build_future_matchups(sides, rated_lineups, day)
    predictions = history.fit_model(day).predict(matchups).sort("date", "game_id")
    return predictions.select("date", "home_team", "away_team", *PREDICTION_COLUMNS)
