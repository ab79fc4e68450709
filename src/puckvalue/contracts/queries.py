"""Queries on the verdicts table. Each covers one season, by default the latest."""

import polars as pl

from puckvalue.contracts.comparables import find_nearest_contracts
from puckvalue.contracts.finances import Finances, resolve_rules
from puckvalue.contracts.inputs import filter_season, validate_amount
from puckvalue.exceptions import UsageError
from puckvalue.identity.names import normalize_position, normalize_team_code
from puckvalue.identity.search import find_player
from puckvalue.schema.constants import POSITIONS, TOO_LITTLE_DATA
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.tables import conform_to_schema
from puckvalue.schema.validation import require_columns, validate_choice

DEFAULT_ROUTES = ("free_agent", "offer_sheet", "rental", "trade")
HAS_NO_MOVE_CLAUSE = pl.col("clause").str.contains("NMC").fill_null(False)
POSITION_SORT_KEY = pl.col("position").cast(pl.Enum(POSITIONS))

_HAS_TOO_LITTLE_DATA = pl.col("verdict") == TOO_LITTLE_DATA
_IS_EXPIRING = pl.col("years_left").eq_missing(0)
# Columns that the verdicts of an earlier version lack. They are read as null.
_OPTIONAL_COLUMNS = frozendict(
    dict.fromkeys(("keep_kind", "expiry_status", "clause", "handedness", "currency"), pl.String)
    | dict.fromkeys(("war", "next_war", "remaining_fraction", "remaining_war"), pl.Float64)
    | {"likely_term_years": pl.Int32}
)


def select_verdicts(
    verdicts: FrameLike,
    season: int | None = None,
    team: str | None = None,
    position: str | None = None,
) -> pl.DataFrame:
    """Filter `verdicts`, and sort by descending `surplus` with "too little data" rows last."""
    table = filter_season(
        require_columns(verdicts, ["season", "renewal_verdict"], "verdicts"), season
    )
    table = table.with_columns(conform_to_schema(table, _OPTIONAL_COLUMNS))
    if team is not None:
        team_code = pl.select(normalize_team_code(pl.lit(team))).item()
        if team_code not in table["team"]:
            teams = ", ".join(table["team"].drop_nulls().unique().sort())
            raise UsageError(f"No contract has team {team!r}: choose from {teams}.")
        table = table.filter(team=team_code)
    if position is not None:
        table = table.filter(position=parse_position(position))
    return table.sort(_HAS_TOO_LITTLE_DATA, -pl.col("surplus"), "player_id")


def get_finances(verdicts: FrameLike, season: int | None, rules: LeagueRules | None) -> Finances:
    """Return the league's money in `season`, by default the latest in `verdicts`."""
    table = to_polars(verdicts).with_columns(length_years=None)
    season = filter_season(table, season)["season"][0]
    return Finances.from_salaries(table, season, resolve_rules(table, rules))


def parse_position(position: str) -> str:
    """Return the code F, D or G for `position`, or raise `UsageError`."""
    code = pl.select(normalize_position(pl.lit(position))).item()
    # Centres and wingers are both stored as F, so "C" is rejected rather than selecting them all.
    if code is None or not position.strip().upper().startswith(code):
        raise UsageError(f"position must be F, D or G; got {position!r}.")
    return str(code)


def roster(verdicts: FrameLike, team: str, season: int | None = None) -> pl.DataFrame:
    """List the contracts of the players who ended the season with a team.

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    team
        A team code, such as "TOR".
    season
        The season's start year. The default is the latest.

    Returns
    -------
    polars.DataFrame
        Rows of `verdicts`: forwards, defencemen, then goalies, each by descending cap hit.

    Raises
    ------
    UsageError
        If `team` or `season` has no contracts.
    """
    return select_verdicts(verdicts, season, team).sort(
        POSITION_SORT_KEY, -pl.col("cap_hit"), "player_id"
    )


def compute_cap_space(
    verdicts: FrameLike, team: str, season: int | None = None, rules: LeagueRules | None = None
) -> pl.DataFrame:
    """Sum a team's commitments in this season and each later one.

    A season counts its largest contracts, up to the roster size: the others are taken to be in the
    minor leagues. Players who did not play, buyouts and retained salary are not counted.

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    team
        A team code, such as "TOR".
    season
        The first season's start year. The default is the latest.
    rules
        The league's rules, as in `verdicts`.

    Returns
    -------
    polars.DataFrame
        A row per `contract_season`, with `contract_count`, `committed`, `salary_cap` and
        `cap_space`. The last two are null in a league with no known cap.

    Raises
    ------
    UsageError
        If `team` or `season` has no contracts.
    """
    contracts = roster(verdicts, team, season)
    return tabulate_cap_space(contracts, get_finances(verdicts, season, rules)).drop("team")


def tabulate_cap_space(contracts: pl.DataFrame, finances: Finances) -> pl.DataFrame:
    """Return `compute_cap_space` for each `team` of `contracts`, to the last season of any."""
    year_count = pl.col("years_left").fill_null(0) + 1
    key = ["team", "contract_season"]
    cap_hits = pl.col("cap_hit").sort(descending=True).head(finances.roster_size)
    commitments = (
        contracts.drop_nulls("team")
        .select(
            "team",
            "cap_hit",
            contract_season=finances.season + pl.int_ranges(year_count, dtype=pl.Int32),
        )
        .explode("contract_season")
        .group_by(key)
        .agg(contract_count=cap_hits.len().cast(pl.Int32), committed=cap_hits.sum())
    )
    teams, seasons = (commitments.select(name).unique() for name in key)
    caps = [finances.get_salary_cap(year - finances.season) for year in seasons["contract_season"]]
    return (
        teams.join(seasons, how="cross")
        .join(commitments, on=key, how="left")
        .with_columns(pl.col("contract_count", "committed").fill_null(0))
        .join(
            seasons.with_columns(salary_cap=pl.Series(caps, dtype=pl.Float64)), on="contract_season"
        )
        .with_columns(cap_space=pl.col("salary_cap") - pl.col("committed"))
        .sort(key)
    )


def expiring(
    verdicts: FrameLike,
    season: int | None = None,
    team: str | None = None,
    position: str | None = None,
) -> pl.DataFrame:
    """List the contracts that expire at the end of the season.

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    season
        The season's start year. The default is the latest.
    team
        Only players who ended the season with this team.
    position
        Only this position: "F", "D" or "G".

    Returns
    -------
    polars.DataFrame
        Rows of `verdicts`, by descending `market_value`.

    Raises
    ------
    UsageError
        If the salaries state no contract terms, or `season`, `team` or `position` is unknown.
    """
    if select_verdicts(verdicts, season)["years_left"].count() == 0:
        raise UsageError("The salaries state no contract terms: add a column for the expiry year.")
    table = select_verdicts(verdicts, season, team, position).filter(_IS_EXPIRING)
    return table.sort(-pl.col("market_value"), "player_id")


def targets(
    verdicts: FrameLike,
    position: str,
    budget: float,
    *,
    season: int | None = None,
    for_team: str | None = None,
    route: str | None = None,
    handedness: str | None = None,
    include_no_move: bool = False,
) -> pl.DataFrame:
    """List the players who can be acquired within a budget.

    After the season, a player on an expiring contract has the route "free_agent" or "offer_sheet",
    and is evaluated at market value. Any other is evaluated at the cap hit, with the route "trade",
    "entry_level" or, for a pending unrestricted free agent during the season, "rental".

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    position
        "F", "D" or "G".
    budget
        The maximum `price`, in dollars per season.
    season
        The season's start year. The default is the latest.
    for_team
        The acquiring team, whose players are excluded.
    route
        Only this route. The default is every route except "entry_level". During the season,
        "free_agent" and "offer_sheet" look ahead to the summer.
    handedness
        Only players who shoot or catch "L" or "R".
    include_no_move
        Also list contracts with a no-move clause, which the player would have to waive.

    Returns
    -------
    polars.DataFrame
        Each player's `route`, `price`, `worth`, `surplus`, `surplus_chance` and `verdict`, by
        descending `surplus`.

    Raises
    ------
    UsageError
        If `budget` is under $1,000, or another argument is unknown.
    """
    if route is not None:
        validate_choice("route", route, (*DEFAULT_ROUTES, "entry_level"))
    validate_amount("budget", budget)
    table = select_verdicts(verdicts, season, position=position).filter(~_HAS_TOO_LITTLE_DATA)
    if for_team is not None:
        table = table.join(roster(verdicts, for_team, season), on="player_id", how="anti")
    if handedness is not None:
        validate_choice("handedness", handedness.upper(), ("L", "R"))
        if select_verdicts(verdicts, season)["handedness"].count() == 0:
            raise UsageError("The salaries state no handedness: add a column for it.")
        table = table.filter(handedness=handedness.upper())
    is_in_season = pl.col("remaining_fraction").fill_null(0).max() > 0
    is_unsigned = _IS_EXPIRING & (~is_in_season | (route in ("free_agent", "offer_sheet")))
    if not include_no_move:
        table = table.filter(is_unsigned | ~HAS_NO_MOVE_CLAUSE)

    def select_by_expiry(renewal_column: str, current_column: str) -> pl.Expr:
        return pl.when(is_unsigned).then(renewal_column).otherwise(current_column)

    return (
        table.select(
            pl.col("season", "player_id", "name", "team", "position", "age", "years_left"),
            route=pl.when(is_unsigned)
            .then(
                pl.col("next_class").replace(
                    {"open_market": "free_agent", "restricted": "offer_sheet"}
                )
            )
            .when(_IS_EXPIRING, next_class="open_market")
            .then(pl.lit("rental"))
            .when(contract_class="entry_level")
            .then("contract_class")
            .otherwise(pl.lit("trade")),
            price=select_by_expiry("market_value", "cap_hit"),
            worth=select_by_expiry("next_worth", "worth"),
            surplus=select_by_expiry("renewal_surplus", "surplus"),
            surplus_chance=select_by_expiry("renewal_chance", "surplus_chance"),
            verdict=select_by_expiry("renewal_verdict", "verdict"),
            war=select_by_expiry("next_war", "war"),
            handedness="handedness",
            clause=pl.when(~is_unsigned).then("clause"),
            currency="currency",
        )
        .filter(
            pl.col("price") <= budget, pl.col("route").is_in([route] if route else DEFAULT_ROUTES)
        )
        .sort(-pl.col("surplus"), "player_id")
    )


def comparables(
    verdicts: FrameLike, player: str | int, count: int = 10, season: int | None = None
) -> pl.DataFrame:
    """List a player's nearest neighbours by age, performance and contract class.

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    player
        A name or an id.
    count
        The number of neighbours.
    season
        The season's start year. The default is the latest.

    Returns
    -------
    polars.DataFrame
        Each neighbour's `rank`, `comparable_id`, `distance` and contract, nearest first.

    Raises
    ------
    UsageError
        If `player` is unknown or ambiguous, or `season` has no contracts.
    """
    table = select_verdicts(verdicts, season).sort("player_id")
    return find_nearest_contracts(table, count).filter(player_id=find_player(table, player))
