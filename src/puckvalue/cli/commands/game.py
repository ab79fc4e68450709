"""`puckvalue game`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli.display import TOI_MINUTES, print_table
lazy from puckvalue.identity.names import format_clock
lazy from puckvalue.identity.search import find_game
lazy from puckvalue.schema.constants import select_by_side
lazy from puckvalue.schema.expressions import IS_ACTION, IS_GOAL
lazy from puckvalue.teams.in_game import compute_win_chances

KEY_EVENT_FORMATS = frozendict(
    impact="z.3f", expected_goals=".3f", home_win_chance=".1%", win_chance_added="+z.1%"
)


def show_game(
    *query: str,
    events: options.Flag = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Show a game's goals, penalties and player values. The default is the latest game.

    Parameters
    ----------
    query
        A game id; or a team, a date (YYYY-MM-DD) or both, for the latest matching game.
    events
        List every action with its values. CSV and JSON always do.
    """
    run = pv.open_run(out)
    games = run.table("games")
    game = games.filter(game_id=find_game(games, *query)).row(0, named=True)
    actions = _load_actions(run, game["game_id"], game["home_team"], game["away_team"])
    if events or format != "table":
        return print_table(actions, format, is_simulated=run.is_simulated)

    score_template = "{away_team} {away_goals} at {home_team} {home_goals}, {date} (game {game_id})"
    print_result(score_template.format(**game) + ("" if game["is_complete"] else ", unfinished"))
    _print_pregame_prediction(run, game["game_id"])
    _print_key_events(actions, game["home_team"], game["away_team"])
    if actions["is_shootout"].any() and game["is_complete"]:
        winner = game["home_team" if game["home_goals"] > game["away_goals"] else "away_team"]
        print_result(f"{winner} won the shootout.")
    players = (
        run.scan("player_games")
        .filter(game_id=game["game_id"])
        .sort(pl.col("team") == game["away_team"], "direct", "player_id", descending=True)
        .select("team", "name", "position", TOI_MINUTES, "goals", "assists", "direct", "net")
    )
    print_table(players.collect(), is_simulated=run.is_simulated, title="\nPlayers")


def _print_key_events(actions: pl.DataFrame, home_team: str, away_team: str) -> None:
    goal_counts = (
        (IS_GOAL & pl.col("team").eq_missing(team)).cum_sum() for team in (away_team, home_team)
    )
    table = (
        actions.filter(pl.col("win_chance_added").is_not_null())
        .drop("game_id", "event_number", "player_id", "home_value", "away_value", "is_shootout")
        .with_columns(score=pl.when(IS_GOAL).then(pl.format("{}-{}", *goal_counts)))
    )
    print_table(
        table.select("period", "clock", "score", pl.exclude("period", "clock", "score")),
        title="\nGoals and penalties",
        number_formats=KEY_EVENT_FORMATS,
    )


def _load_actions(run: pv.Run, game_id: int, home_team: str, away_team: str) -> pl.DataFrame:
    """Return the game's actions with clock times and player names. A shootout's have no values."""
    values = run.scan("actions").filter(~pl.col("is_shootout"), game_id=game_id).collect()
    value_columns = ["home_value", "away_value", "impact"]
    value_columns += ["expected_goals"] * ("expected_goals" in values)
    actions = (
        run.scan("events")
        .filter(game_id=game_id)
        .collect()
        .filter(IS_ACTION)
        .join(values.select("event_number", *value_columns), on="event_number", how="left")
        .join(run.table("players").select("player_id", "name"), on="player_id", how="left")
        .join(_load_win_chances(run, game_id), on="event_number", how="left")
        .sort("event_number")
    )
    return actions.select(
        pl.col("game_id", "event_number", "period"),
        format_clock().alias("clock"),
        select_by_side(pl.lit(home_team), pl.lit(away_team)).alias("team"),
        pl.col("event_type", "zone", "player_id", "name", *value_columns),
        pl.col("home_win_chance", "win_chance_added", "is_shootout"),
    )


def _load_win_chances(run: pv.Run, game_id: int) -> pl.DataFrame:
    if run.has_table("win_chances"):
        return run.scan("win_chances").filter(game_id=game_id).drop("game_id").collect()
    # A run of format version 1 has no team ratings, so its games start even.
    game = run.read_games_without_lineups().filter(game_id=game_id)
    prediction = game.games.select("game_id", home_win_probability=0.5)
    rules = run.rules.get_season(game.seasons[0])
    return compute_win_chances(game, prediction, rules).drop("game_id")


def _print_pregame_prediction(run: pv.Run, game_id: int) -> None:
    if run.has_table("game_predictions"):
        predictions = run.scan("game_predictions").filter(game_id=game_id).collect()
        for row in predictions.iter_rows(named=True):
            print_result("Before the game: {home_team} {home_win_probability:.1%}".format(**row))
