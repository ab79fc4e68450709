"""Schemas of the salary tables."""

import polars as pl

from puckvalue.schema.constants import PlayerId
from puckvalue.schema.tables import Schema

SALARIES: Schema = frozendict(
    file=pl.String,
    row=pl.Int32,
    season=pl.Int32,
    player_id=PlayerId,
    name=pl.String,
    team=pl.String,
    signing_team=pl.String,
    position=pl.String,
    # C, LW, RW, D or G: the first position listed.
    detailed_position=pl.String,
    # L or R
    handedness=pl.String,
    birth_date=pl.Date,
    age=pl.Float64,
    cap_hit=pl.Float64,
    salary_cap=pl.Float64,
    # entry_level or standard
    contract_type=pl.String,
    # UFA or RFA
    expiry_status=pl.String,
    # M-NTC, NTC, NMC, several joined by ", ", or none. Null if the file has no clause column.
    clause=pl.String,
    length_years=pl.Int32,
    # The calendar year of expiry: 2026 for a contract through 2025-26.
    expiry_year=pl.Int32,
    # Seasons remaining after this one, for a file that has no expiry year.
    years_left=pl.Int32,
    signing_age=pl.Int32,
    # Some salary files include season totals, which are used where the games lack them.
    games_played=pl.Int32,
    goals=pl.Int32,
    assists=pl.Int32,
    plus_minus=pl.Int32,
)

CORRECTIONS: Schema = frozendict(
    name=pl.String, birth_date=pl.Date, row=pl.Int32, player_id=PlayerId
)
