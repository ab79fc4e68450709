"""`Records`: parser output, in the common schema but without derived columns.

A record is one source's data for one game. A game may have several records, so rows are keyed by
`record`, not by `game_id`. A parser fills the columns that its format has and omits the rest;
`assemble_games` derives event order, score, manpower, attack direction and ice time.

A companion is a record without plays, such as a shift chart. It needs no teams and no date.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import polars as pl

from puckvalue.schema import tables as schemas
from puckvalue.schema.constants import PlayerId, Side
from puckvalue.schema.games import select_sorted_rows, sort_by_column
from puckvalue.schema.tables import Schema, conform_to_schema

GAMES: Schema = frozendict(
    record=pl.Int64,
    file=pl.String,
    source=pl.String,
    game_id=pl.Int64,
    date=pl.Date,
    home_team=pl.String,
    away_team=pl.String,
    # Where null, these two are derived from the game id.
    season=pl.Int32,
    is_playoff=pl.Boolean,
    # The final score as the source states it, with a goal for a shootout's winner.
    stated_home_goals=pl.Int32,
    stated_away_goals=pl.Int32,
    is_companion=pl.Boolean,
    # True if the acting team already attacks toward positive x, false for rink-fixed coordinates.
    is_direction_normalized=pl.Boolean,
)

# Marks a user's own column of `events`. `Games.events` has it without the prefix.
CUSTOM_PREFIX = "custom:"
CUSTOM_COLUMNS = pl.selectors.starts_with(CUSTOM_PREFIX)

_DERIVED_COLUMNS = ("game_id", "event_number", "goal_diff", "manpower_diff")

# In the source's order. Coordinates are fixed to the rink, whichever way the teams attack.
# An event of an unknown type has a null `event_type`, and the source's type code in `detail`.
EVENTS: Schema = frozendict(
    {"record": pl.Int64}
    | {name: dtype for name, dtype in schemas.EVENTS.items() if name not in _DERIVED_COLUMNS}
)

ROSTERS: Schema = frozendict(
    record=pl.Int64,
    player_id=PlayerId,
    # True if only a name or jersey number is known; `player_id` is then local to the record.
    is_provisional=pl.Boolean,
    side=Side,
    jersey_number=pl.Int16,
    name=pl.String,
    position=pl.String,
    # For a format that states no positions: the position inferred from this game.
    inferred_position=pl.String,
    birth_date=pl.Date,
    handedness=pl.String,
    detailed_position=pl.String,
    # From a box score or exact shifts. Where null, they are derived from the events.
    toi_seconds=pl.Int32,
    plus_minus=pl.Int32,
    stated_goals=pl.Int16,
)

SHIFTS: Schema = frozendict(
    record=pl.Int64,
    player_id=PlayerId,
    period=pl.Int16,
    start_seconds=pl.Int16,
    end_seconds=pl.Int16,
    duration_seconds=pl.Int16,
)

_SCHEMAS = {
    "games": GAMES,
    "events": EVENTS,
    "rosters": ROSTERS,
    "shifts": SHIFTS,
    "players": {**schemas.PLAYERS, "file": pl.String},
    "problems": schemas.PROBLEMS,
}
_EMPTY_TABLES = {name: pl.DataFrame(schema=schema) for name, schema in _SCHEMAS.items()}


@dataclass(frozen=True)
class Records:
    """The parsed tables of any number of records. Tables with `record` are sorted by it."""

    games: pl.DataFrame
    events: pl.DataFrame
    rosters: pl.DataFrame
    shifts: pl.DataFrame
    # Player attributes that are not tied to a game.
    players: pl.DataFrame
    problems: pl.DataFrame

    @staticmethod
    def from_tables(**tables: pl.DataFrame) -> Records:
        """Build records from any subset of the tables, each with any subset of its columns."""
        conformed = {
            name: _sort_by_record(conform_with_custom_columns(table, _SCHEMAS[name]))
            for name, table in tables.items()
        }
        return Records(**_EMPTY_TABLES | conformed)

    @staticmethod
    def from_rejected_file(file: str, kind: str, message: str) -> Records:
        """Build records that hold no game and one problem."""
        return Records.from_tables(
            problems=pl.DataFrame({"file": [file], "kind": kind, "message": message})
        )

    def add_problems(self, *problems: pl.DataFrame) -> Records:
        return replace(self, problems=pl.concat([self.problems, *problems]))

    @staticmethod
    def list_offsets(parts: Sequence[Records]) -> list[int]:
        """Return what to add to `record` in each of `parts` to make it unique among them."""
        sizes = (max(part.games["record"], default=-1) + 1 for part in parts)
        return [*accumulate(sizes, initial=0)][:-1]

    @staticmethod
    def concat(parts: Sequence[Records], offsets: Sequence[int] | None = None) -> Records:
        """Concatenate `parts`, adding `offsets`, by default `list_offsets`, to `record`."""
        tables: dict[str, list[pl.DataFrame]] = {
            name: [_EMPTY_TABLES[name].clone()] for name in _SCHEMAS
        }
        for part, offset in zip(parts, offsets or Records.list_offsets(parts), strict=True):
            for name, chunks in tables.items():
                if (table := getattr(part, name)).height:
                    chunks.append(table.with_columns(pl.col("^record$") + offset))
        return Records(
            **{name: pl.concat(chunks, how="diagonal_relaxed") for name, chunks in tables.items()}
        )

    def select_records(self, games: pl.DataFrame) -> Records:
        """Return the records in `games`, a subset of the rows of `self.games`, without problems."""
        record_ids = games["record"].sort()
        events, rosters, shifts = (
            select_sorted_rows(table, record_ids)
            for table in (self.events, self.rosters, self.shifts)
        )
        return Records(games, events, rosters, shifts, self.players, self.problems.clear())


def conform_with_custom_columns(table: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Apply `conform_to_schema`, keeping the columns that have `CUSTOM_PREFIX`."""
    custom_columns = [table[name] for name in table.columns if name.startswith(CUSTOM_PREFIX)]
    return conform_to_schema(table, schema).hstack(custom_columns)


def _sort_by_record(table: pl.DataFrame) -> pl.DataFrame:
    return sort_by_column(table, "record") if "record" in table else table
