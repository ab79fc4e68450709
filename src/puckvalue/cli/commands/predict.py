"""`puckvalue predict`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli.display import print_table
lazy from puckvalue.identity.names import normalize_team_code
lazy from puckvalue.identity.search import find_players
lazy from puckvalue.schema.expressions import IS_GOALIE
lazy from puckvalue.teams.matchup import MatchupPrediction, predict_matchup

# Of each team, the skaters listed as text: those who add or cost the most goals.
LISTED_SKATER_COUNT = 5


def predict_game(
    home: str,
    away: str,
    /,
    *,
    without: tuple[str, ...] = (),
    home_with: tuple[str, ...] = (),
    away_with: tuple[str, ...] = (),
    back_to_back: tuple[str, ...] = (),
    players: options.Flag = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Predict a game from both teams' latest line-ups, and show the players behind the gap.

    Parameters
    ----------
    home
        The home team, such as TOR.
    away
        The visiting team.
    without
        Take a player out, by name or id. A replacement-level skater or the backup goalie plays.
    home_with
        Put a player in the home line-up, for the one at that position with the least ice time.
        A goalie starts.
    away_with
        The same for the visiting line-up.
    back_to_back
        A team that played the day before.
    players
        List both line-ups in full. As CSV or JSON, they replace the prediction.
    """
    run = pv.open_run(out)
    codes = pl.select(normalize_team_code(pl.lit(pl.Series([home, away, *back_to_back]))))
    home, away, *back_to_back_teams = codes.to_series()
    removed_ids, *added_ids = (
        find_players(run.table("players"), queries) for queries in (without, home_with, away_with)
    )
    matchup = predict_matchup(run, (home, away), removed_ids, added_ids, back_to_back_teams)
    if format != "table":
        table = matchup.players if players else matchup.prediction
        return print_table(table, format, is_simulated=run.is_simulated)

    _print_prediction(matchup)
    if without or home_with or away_with:
        unchanged = predict_matchup(
            run, (home, away), back_to_back_teams=back_to_back_teams
        ).prediction
        print_result(f"With the latest line-ups: {home} {unchanged['home_win_probability'][0]:.1%}")
    rank = pl.col("goals").abs().rank("ordinal", descending=True).over("side", IS_GOALIE)
    is_edited = pl.col("player_id").is_in([*ids for ids in added_ids]).fill_null(True)
    listed = matchup.players.filter((rank <= LISTED_SKATER_COUNT) | is_edited | players)
    print_table(
        listed.select("team", pl.coalesce("name", "player_id"), "position", "minutes", "goals"),
        is_simulated=run.is_simulated,
        title="\nGoals a game above an average player in the same ice time",
        number_formats={"minutes": ".1f", "goals": "+z.3f"},
    )


def _print_prediction(matchup: MatchupPrediction) -> None:
    game = matchup.prediction.row(0, named=True)
    factors = ", ".join(
        f"{name.replace('_', ' ')} {goals:+z.2f}" for name, goals in matchup.factors.items()
    )
    home, away, probability = game["home_team"], game["away_team"], game["home_win_probability"]
    home_goals, away_goals = game["expected_home_goals"], game["expected_away_goals"]
    print_result(f"{away} at {home}")
    print_result(f"Win probability: {home} {probability:.1%}, {away} {1 - probability:.1%}")
    print_result(f"Overtime: {game['overtime_probability']:.1%}")
    print_result(f"Expected score: {home} {home_goals:.2f}, {away} {away_goals:.2f}")
    print_result(f"Gap for {home}: {home_goals - away_goals:+z.2f} goals ({factors})")
