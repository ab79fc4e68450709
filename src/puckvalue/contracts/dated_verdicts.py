"""A stored run's verdicts as they stood on a past date."""

from datetime import date

import polars as pl

from puckvalue.contracts.stored_run import StoredRun, require_contract_tables
from puckvalue.exceptions import UsageError
from puckvalue.io.run_paths import format_state_directory
from puckvalue.schema.dates import parse_date, select_games_before, to_day_number
from puckvalue.schema.games import Games
lazy from puckvalue.attribution.player_seasons import player_seasons
lazy from puckvalue.contracts.verdicts import evaluate_contracts
lazy from puckvalue.player_ratings.season_data import iter_season_data
lazy from puckvalue.player_ratings.season_ratings import rate_season
lazy from puckvalue.player_ratings.serialization import STATE_TABLES, deserialize_rating_model

# The state of the "players" stage is the rating model at the end of each season.
RATING_STATE_DIRECTORY = format_state_directory("players")


def compute_run_verdicts(run: StoredRun, as_of: date | str | None = None) -> pl.DataFrame:
    """Return a run's verdicts, with the ratings, teams and games left of a given date.

    Parameters
    ----------
    run : Run
        A stored run with salaries.
    as_of : date or str, optional
        Rate the players again, from the games before this date. The stored action values are
        reused. By default, or after the run's last game, the stored table is returned.

    Returns
    -------
    polars.DataFrame
        The same columns as `verdicts`, through the last season that began before `as_of`.

    Raises
    ------
    UsageError
        If no game precedes `as_of`, or the season of that date has no salaries.
    """
    require_contract_tables(run)
    if as_of is None or not (run.table("games")["date"] >= parse_date(as_of)).any():
        return run.table("verdicts")
    require_contract_tables(run, "worth_by_year")
    games = select_games_before(run.games, as_of)
    contracts = run.table("contracts").filter(pl.col("season") <= games.seasons[-1])
    if games.seasons[-1] not in contracts["season"]:
        raise UsageError(f"The run has no salaries for the season of as_of={as_of}.")
    by_game = run.table("player_games").join(
        games.games, on="game_id", how="semi", maintain_order="left"
    )
    rating_table = _rate_players(run, games, as_of)
    tables = evaluate_contracts(player_seasons(by_game), rating_table, contracts, run.rules)
    return tables["verdicts"]


def _rate_players(run: StoredRun, games: Games, as_of: date | str) -> pl.DataFrame:
    """Return the stored earlier seasons' ratings, and the last season's as of `as_of`."""
    *earlier_seasons, season = games.seasons
    state = {
        name: run.scan_season(f"{RATING_STATE_DIRECTORY}/{name}", previous_season).collect()
        for previous_season in earlier_seasons[-1:]
        for name in STATE_TABLES
    }
    actions = run.scan_season("actions", season).collect()
    [data] = iter_season_data(games.filter(season=season), actions)
    latest = rate_season(deserialize_rating_model(state), data).tabulate_ratings(
        to_day_number(as_of)
    )
    return pl.concat([run.table("ratings").filter(pl.col("season") < season), latest])
