"""A team's best roster for next season, from its contracts and the free agents."""

from itertools import islice

import polars as pl

from puckvalue.contracts.finances import Finances
from puckvalue.contracts.inputs import validate_amount
from puckvalue.contracts.queries import (
    HAS_NO_MOVE_CLAUSE,
    POSITION_SORT_KEY,
    expiring,
    get_finances,
    roster,
)
from puckvalue.contracts.roster_selection import RosterLimits, iter_best_rosters
from puckvalue.contracts.stored_run import StoredRun, read_season_tables
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import PlayerQueries, find_players
from puckvalue.schema.constants import TOO_LITTLE_DATA
from puckvalue.schema.league_rules import get_planned_game_count
from puckvalue.schema.validation import validate_range

MAX_ALTERNATIVE_COUNT = 20
# The players on the ice at even strength.
ON_ICE_COUNTS = frozendict(F=3, D=2, G=1)


def optimize_roster(
    run: StoredRun,
    team: str,
    salary_cap: float | None = None,
    locked: PlayerQueries = (),
    excluded: PlayerQueries = (),
    *,
    alternative_count: int = 0,
    season: int | None = None,
) -> pl.DataFrame:
    """Select the full roster with the most projected wins next season under the cap.

    The candidates are the team's players and the league's unrestricted free agents. A player whose
    contract expires costs `market_value`. Every other contract of the team stays on the roster,
    unless it is cheap enough for the minor leagues and has no no-move clause.

    Parameters
    ----------
    run : Run
        A stored run with salaries.
    team : str
        A team code, such as "TOR".
    salary_cap : float, optional
        The budget. The default is next season's cap.
    locked : sequence of int or str
        Players who must be on the roster, by id or name. They may belong to another team.
    excluded : sequence of int or str
        Players who must not be. An excluded contract counts as traded away.
    alternative_count : int, default 0
        The number of next-best rosters to add, at most 20.
    season : int, optional
        The last season played. The default is the latest with salaries.

    Returns
    -------
    polars.DataFrame
        A row per `alternative` (0 is the best roster) and player, with `route` ("contract",
        "re_sign", "free_agent", "offer_sheet" or "trade"), `cap_hit`, and the `toi_seconds` and
        `war` that the player gets on that roster.

    Raises
    ------
    UsageError
        If the team or a player is unknown, or no roster is feasible; the message names the
        constraint.
    """
    validate_range(0, MAX_ALTERNATIVE_COUNT, alternative_count=alternative_count)
    verdicts, years = read_season_tables(run, season, "verdicts", "worth_by_year")
    finances = get_finances(run.table("verdicts"), season, run.rules)
    salary_cap = finances.get_salary_cap(1) if salary_cap is None else salary_cap
    if salary_cap is None:
        raise UsageError("The league has no known salary cap, so salary_cap is required.")
    validate_amount("salary_cap", salary_cap)
    candidates = list_candidates(verdicts, years, finances, team, locked, excluded)
    rosters = iter_best_rosters(candidates, build_roster_limits(finances, salary_cap))
    return (
        pl.concat(
            table.with_columns(alternative=pl.lit(index, pl.Int32))
            for index, table in enumerate(islice(rosters, 1 + alternative_count))
        )
        .select(
            pl.col("alternative", "season", "player_id", "name", "team", "position", "age"),
            pl.col("route", "is_locked", "cap_hit"),
            pl.col("toi_seconds", "war") * pl.col("usage"),
        )
        .sort("alternative", POSITION_SORT_KEY, -pl.col("war"), "player_id")
    )


def list_candidates(
    verdicts: pl.DataFrame,
    worth_by_year: pl.DataFrame,
    finances: Finances,
    team: str,
    locked: PlayerQueries = (),
    excluded: PlayerQueries = (),
) -> pl.DataFrame:
    """Return the players whom `team` can select after the one season in the tables."""
    locked_ids, excluded_ids = find_players(verdicts, locked), find_players(verdicts, excluded)
    if conflicts := set(locked_ids) & set(excluded_ids):
        name = verdicts.filter(player_id=min(conflicts))["name"][0]
        raise UsageError(f"{name} is in both locked and excluded.")

    def is_among(players: pl.DataFrame) -> pl.Expr:
        return pl.col("player_id").is_in(players["player_id"].implode())

    is_own, is_expiring = is_among(roster(verdicts, team)), is_among(expiring(verdicts))
    is_requested = pl.col("player_id").is_in(locked_ids)
    is_free_agent = is_expiring & (pl.col("next_class") == "open_market")
    # A contract up to this amount leaves the cap when the player is in the minor leagues.
    minor_league_salary = max(
        finances.get_money(1).entry_level_maximum_salary or 0, finances.get_minimum_salary(1)
    )
    is_committed = (pl.col("cap_hit") > minor_league_salary) | HAS_NO_MOVE_CLAUSE
    projections = worth_by_year.filter(year=1).select(
        "player_id", "age", pl.col("toi_seconds", "war").fill_null(0)
    )
    return (
        verdicts.filter(
            is_own | is_requested | (is_free_agent & (pl.col("verdict") != TOO_LITTLE_DATA)),
            ~pl.col("player_id").is_in(excluded_ids),
        )
        .select(
            pl.col("season", "player_id", "name", "team", "position"),
            route=pl.when(is_own)
            .then(pl.when(is_expiring).then(pl.lit("re_sign")).otherwise(pl.lit("contract")))
            .when(is_free_agent)
            .then(pl.lit("free_agent"))
            .when(is_expiring)
            .then(pl.lit("offer_sheet"))
            .otherwise(pl.lit("trade")),
            is_locked=is_requested | (is_own & ~is_expiring & is_committed),
            cap_hit=pl.when(is_expiring).then("market_value").otherwise("cap_hit"),
        )
        .join(projections, on="player_id", maintain_order="left")
    )


def build_roster_limits(finances: Finances, salary_cap: float) -> RosterLimits:
    """Return next season's limits: a dressed line-up, and at most one spare goalie."""
    rules = finances.rules.get_season(finances.season + 1)
    skater_count, goalie_count = (
        rules.roster.dressed_skater_count,
        rules.roster.dressed_goalie_count,
    )
    size, defence_count = rules.roster.maximum_size, skater_count // 3
    # The projections are for this many games, even if the season is later shortened.
    game_count = get_planned_game_count(finances.rules, finances.season, finances.season + 1)
    season_seconds = game_count * rules.period_count * rules.period_seconds
    return RosterLimits(
        size,
        salary_cap,
        minimum_counts={"F": skater_count - defence_count, "D": defence_count, "G": goalie_count},
        maximum_counts={"F": size, "D": size, "G": goalie_count + 1},
        toi_seconds={code: count * season_seconds for code, count in ON_ICE_COUNTS.items()},
        currency=finances.currency,
    )
