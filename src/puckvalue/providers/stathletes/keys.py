"""Game ids, team and player names and elapsed time, which events and shifts must agree on."""

import zlib

import polars as pl

from puckvalue.identity.names import normalize_team_code
from puckvalue.providers.cell_errors import parse_date_column
from puckvalue.providers.provider import partition_games
from puckvalue.schema.constants import PERIOD_SECONDS, REGULATION_PERIODS
from puckvalue.schema.seasons import infer_season

# The editions that have jersey numbers give this in place of a goalie's.
GOALIE_LABEL = "Go"
_TEAM_HASH_RANGE = 10**5
# An overtime lasts 5, 10 or 20 minutes.
_OVERTIME_STEP_SECONDS = 300


def parse_team(name: pl.Expr) -> pl.Expr:
    """Convert both "Olympic (Women) - Canada" and "Women - Canada" to "CANADA"."""
    return normalize_team_code(name.str.replace(r"^.* [-\u2013\u2014] ", ""))


def format_player_name(label: pl.Expr, team: pl.Expr) -> pl.Expr:
    """Return `label` if it is a name, and a name such as "TEAM A #12" for a jersey number."""
    number = label.str.extract(rf"^(\d+|{GOALIE_LABEL})(?:\.0)?$")
    return pl.coalesce(pl.format("{} #{}", team, number), label)


def split_dated_games(table: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    """Return the rows with `record`, and the `games` and `problems` of `Records`.

    The files have no game ids, so an id is the date as YYYYMMDD and five digits from the teams.
    """
    key = ["file", "date", "home_team", "away_team"]
    table = table.with_columns(parse_date_column(table, "date"))
    games = table.select(key).unique(maintain_order=True)
    team_hashes = [
        zlib.crc32(f"{away} at {home}".encode()) % _TEAM_HASH_RANGE
        for home, away in games.select("home_team", "away_team").rows()
    ]
    games = games.with_columns(
        record=pl.int_range(pl.len()),
        game_id=pl.col("date").dt.to_string("%Y%m%d").cast(pl.Int64) * _TEAM_HASH_RANGE
        + pl.Series(team_hashes, dtype=pl.Int64),
        season=infer_season(pl.col("date")),
        is_playoff=False,
    )
    tables = partition_games(games)
    return table.join(tables["games"].select(*key, "record"), key, maintain_order="left"), tables


def compute_period_length(remaining_seconds: pl.Expr) -> pl.Expr:
    """Return the length of each row's period. An overtime's is inferred from its first clock."""
    steps = (remaining_seconds.max().over("record", "period") / _OVERTIME_STEP_SECONDS).ceil()
    is_overtime = pl.col("period") > REGULATION_PERIODS
    return pl.when(is_overtime).then(steps * _OVERTIME_STEP_SECONDS).otherwise(PERIOD_SECONDS)
