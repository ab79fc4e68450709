"""What a trade changes for each team: cap space, wins and playoff odds."""

import logging
from collections.abc import Mapping
from datetime import date

import polars as pl

from puckvalue.contracts.dated_verdicts import compute_run_verdicts
from puckvalue.contracts.queries import roster
from puckvalue.contracts.stored_run import StoredRun
from puckvalue.contracts.trade import TRADE_SIDES, trade
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import PlayerQueries
from puckvalue.schema.dates import parse_date
from puckvalue.stats.determinism import sum_in_order, sum_or_null
lazy from puckvalue.player_ratings.parameters import load_default_parameters
lazy from puckvalue.teams.stored import simulate_run_odds

logger = logging.getLogger(__name__)

ODDS_COLUMNS = ("playoff_probability_before", "playoff_probability_after")


def evaluate_trade(
    run: StoredRun,
    give: PlayerQueries,
    get: PlayerQueries,
    *,
    as_of: date | str | None = None,
    season: int | None = None,
    retained: Mapping[str | int, float] = frozendict(),
    give_picks: float = 0,
    get_picks: float = 0,
    partner: str | None = None,
) -> dict[str, pl.DataFrame]:
    """Evaluate a trade on any date, for both teams.

    Parameters
    ----------
    run : Run
        A stored run with salaries.
    give, get : sequence of int or str
        The outgoing and the incoming players, by name or id.
    as_of : date or str, optional
        The trade's date, as in `compute_run_verdicts`. The default is after the run's last game.
    season : int, optional
        In place of `as_of`, trade after the games of this season.
    retained, give_picks, get_picks
        As in `trade`.
    partner : str, optional
        The team of a side that has no player.

    Returns
    -------
    dict of str to polars.DataFrame
        `assets` is the result of `trade`. `teams` has a row per team, with `cap_space_change` and
        `next_cap_space_change` in full-season cap hits, `wins_change`, and
        `playoff_probability_before` and `playoff_probability_after`. They are for
        `contract_season`, which is this season or, if it is over, the next;
        `next_cap_space_change` is for the season after that. The odds are null if the run has none.

    Raises
    ------
    UsageError
        If `trade` does, or both `as_of` and `season` are given.
    """
    if as_of is not None and season is not None:
        raise UsageError("as_of and season cannot both be given.")
    verdicts = compute_run_verdicts(run, as_of)
    assets = trade(
        verdicts,
        give,
        get,
        season,
        retained=retained,
        give_picks=give_picks,
        get_picks=get_picks,
        rules=run.rules,
    )
    players = assets.drop_nulls("player_id")
    partner = partner and roster(verdicts, partner, season)["team"][0]
    destinations = {
        side: next(iter(players.filter(pl.col("side") != side)["team"]), partner)
        for side in TRADE_SIDES
    }
    destination = pl.col("side").replace_strict(destinations, return_dtype=pl.String)
    is_in_season = (players["remaining_fraction"] > 0).any()
    season = players["season"][0] + (not is_in_season)
    if not is_in_season:
        players = players.with_columns(
            cap_hit="next_cap_hit",
            next_cap_hit=pl.col("next_cap_hit") * (pl.col("years_left").fill_null(1) > 1),
        )
    season_wins = pl.col("wins") / (pl.col("remaining_fraction") if is_in_season else 1)
    teams = (
        pl.concat([players.with_columns(sign=-1), players.with_columns(team=destination, sign=1)])
        .drop_nulls("team")
        .group_by("team", maintain_order=True)
        .agg(
            contract_season=pl.lit(season, pl.Int32),
            cap_space_change=-pl.col("sign").dot("cap_hit"),
            next_cap_space_change=-pl.col("sign").dot("next_cap_hit"),
            wins_change=sum_or_null(pl.col("sign") * pl.col("wins")),
            season_wins=sum_in_order(pl.col("sign") * season_wins),
        )
    )
    trade_date = parse_date(as_of) if as_of else None
    if not is_in_season:
        # The run may hold the next season's games, whose results the odds must not use.
        trade_date = run.table("games").filter(season=season).select(pl.min("date")).item()
    return {"assets": assets, "teams": _add_playoff_odds(run, teams, season, trade_date)}


def _add_playoff_odds(
    run: StoredRun, teams: pl.DataFrame, season: int, as_of: date | None
) -> pl.DataFrame:
    goals_per_game = load_default_parameters().goals_per_win / run.rules.get_games_per_team(season)
    changes = dict(teams.select("team", pl.col("season_wins") * goals_per_game).rows())
    teams = teams.drop("season_wins")
    try:
        for name, strength_changes in zip(ODDS_COLUMNS, ({}, changes), strict=True):
            odds = simulate_run_odds(run, strength_changes, season=season, as_of=as_of)
            odds = odds.select("team", pl.col("playoff_probability").alias(name))
            teams = teams.join(odds, on="team", how="left", maintain_order="left")
    except UsageError as error:
        logger.warning("No playoff odds: %s", error)
        return teams.with_columns(pl.lit(None, pl.Float64).alias(name) for name in ODDS_COLUMNS)
    return teams
