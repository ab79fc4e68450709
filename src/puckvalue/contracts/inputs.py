"""Validation and normalisation of the tables that callers pass to the contract functions."""

import logging
import math
from numbers import Real

import polars as pl

from puckvalue.exceptions import InputError, UsageError
from puckvalue.identity.names import normalize_position
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.salaries import SALARIES
from puckvalue.schema.seasons import format_season
from puckvalue.schema.tables import conform_to_schema
from puckvalue.schema.validation import require_columns

logger = logging.getLogger(__name__)

MIN_AMOUNT = 1e3
PLAYER_SEASON_KEY = ["season", "player_id"]
# The `player_seasons` columns that the contract models read. Missing ones are added as null.
PLAYER_SEASON_SCHEMA = pl.Schema(
    {"season": pl.Int32, "player_id": PlayerId, "birth_date": pl.Date, "is_playoff": pl.Boolean}
    | dict.fromkeys(("name", "position", "team", "teams"), pl.String)
    | dict.fromkeys(("games_played", "goals", "assists", "points", "plus_minus"), pl.Int32)
    | dict.fromkeys(("toi_seconds", "expected_goals", "goals_saved"), pl.Float64)
)


def select_player_seasons(by_season: FrameLike) -> pl.DataFrame:
    """Return the regular-season rows, and the playoff rows of seasons that have only playoffs."""
    table = require_columns(by_season, [*PLAYER_SEASON_KEY, "games_played"], "player_seasons")
    if table.is_empty():
        raise UsageError("by_season is empty; expected a table from player_seasons.")
    is_playoff = pl.col("is_playoff").fill_null(False)
    return (
        table.with_columns(conform_to_schema(table, PLAYER_SEASON_SCHEMA))
        .filter(~is_playoff | is_playoff.all().over("season"))
        .with_columns(
            pl.col("teams").fill_null(pl.col("team")),
            normalize_position(pl.col("position")).alias("position"),
        )
        .sort(PLAYER_SEASON_KEY)
    )


def assign_salary_seasons(salaries: FrameLike, seasons: list[int]) -> pl.DataFrame:
    """Return the distinct contracts of the sorted `seasons`. A null `season` becomes the latest."""
    table = require_columns(salaries, ["cap_hit"], "read_salaries")
    if not table["cap_hit"].dtype.is_numeric() or table.is_empty():
        raise UsageError("salaries has no numeric cap_hit values; load it with read_salaries.")
    table = conform_to_schema(table, SALARIES)
    if table["season"].has_nulls() and len(seasons) > 1:
        logger.warning("Salaries without a season are assigned to %s.", format_season(seasons[-1]))
    table = table.with_columns(pl.col("season").fill_null(seasons[-1]))
    salary_seasons = set(table["season"])
    if salary_seasons.isdisjoint(seasons):
        raise InputError(
            f"{table['file'][0] or 'the table'}: the salaries are for "
            f"{', '.join(map(format_season, sorted(salary_seasons)))} and the games for "
            f"{', '.join(map(format_season, seasons))}; to override the salaries' season, pass "
            "season= to read_salaries, or --salary-season to a command."
        )
    for season in sorted(salary_seasons - set(seasons)):
        logger.warning("The salaries of %s are ignored: it has no games.", format_season(season))
    # The key omits `team`, because a traded player may be listed once per team.
    contract_key = [*PLAYER_SEASON_KEY, "name", "birth_date", "position", "age", "cap_hit"]
    return (
        table.filter(pl.col("season").is_in(seasons))
        .with_columns(pl.col("salary_cap").median().over("season"))
        .unique(contract_key, keep="first", maintain_order=True)
        .sort("season", maintain_order=True)
    )


def validate_amount(name: str, amount: float) -> None:
    """Raise `UsageError` unless `amount` is finite, and too large to be in millions."""
    if not isinstance(amount, Real) or not MIN_AMOUNT <= amount < math.inf:
        raise UsageError(f"{name} must be in dollars per season, such as 4e6; got {amount!r}.")


def filter_season(table: pl.DataFrame, season: int | None) -> pl.DataFrame:
    """Return the rows of `season`, or of the latest season if it is None."""
    if season is not None and season not in table["season"]:
        available = ", ".join(map(format_season, table["season"].unique().sort()))
        raise UsageError(
            f"There are no salaries for {format_season(season)}, only for {available}."
        )
    return table.filter(season=table["season"].max() if season is None else season)
