"""Option types shared by several commands.

A parameter declared before a command's `*` is accepted by position or by name (`--out`); one
declared after it, only by name.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal, cast

from cyclopts import Parameter, Token, validators
lazy import polars as pl

import puckvalue as pv
from puckvalue.schema.seasons import parse_season
lazy from puckvalue.splits.selection import GameFilters

DEFAULT_OUTPUT_DIRECTORY = Path("out")
# The maximum row count of a text table when --top is not given.
DEFAULT_ROW_LIMIT = 25


def parse_seasons(arguments: Sequence[str]) -> list[int]:
    """Return the distinct start years of seasons and of ranges such as `2018..2023`."""
    start_years: list[int] = []
    for argument in arguments:
        first, separator, last = argument.partition("..")
        seasons = range(parse_season(first), parse_season(last if separator else first) + 1)
        if not seasons:
            raise pv.UsageError(
                f"The range {argument!r} is backwards: put the earlier season first."
            )
        start_years += seasons
    return list(dict.fromkeys(start_years))


def _convert_season(_: type, tokens: Sequence[Token]) -> int:
    return parse_season(tokens[0].value)


FormatName = Literal["table", "csv", "json"]

# A boolean option without the negated `--no-` form.
Flag = Annotated[bool, Parameter(negative=())]
OutputDirectory = Annotated[Path, Parameter(help="The run's directory.")]
Format = Annotated[FormatName, Parameter(help="The output format.")]
Season = Annotated[
    int | None, Parameter(converter=_convert_season, help="A season, as 2018 or 2018-19.")
]
Team = Annotated[
    str | None, Parameter(help="Only players who ended the season with this team, such as TOR.")
]
Playoffs = Annotated[Flag, Parameter(help="Use the playoffs instead of the regular season.")]
Method = Annotated[
    Literal["smoothed", "published"] | None,
    Parameter(help="The Markov model to fit. The default is smoothed."),
]
NoReport = Annotated[Flag, Parameter(help="Write the tables only.")]
Top = Annotated[
    int | None,
    Parameter(
        validator=validators.Number(gte=1),
        help=f"How many to list. A long table stops at {DEFAULT_ROW_LIMIT}; CSV and JSON do not.",
    ),
]
PerGameSource = Annotated[
    Path | None,
    Parameter(
        help="A run's directory, or a per-game file: a long table or a game-by-player matrix."
    ),
]
IceTimeFile = Annotated[
    Path | None,
    Parameter(
        help="With a matrix, a matrix of ice times, in which no ice time marks a missed game."
    ),
]
PlayersFile = Annotated[
    Path | None,
    Parameter(help="A CSV or xlsx file of player ids with positions, names and birth dates."),
]
PlayerList = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]
PlayerFilter = Annotated[str | None, Parameter(help="Only this player: an id, or part of a name.")]
Strength = Annotated[
    Literal["5v5", "power_play", "penalty_kill", "other", "all"] | None,
    Parameter(help="The strength of the on-ice counts, such as CF%. The default is 5v5."),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class GameOptions:
    season: Season = None
    playoffs: Playoffs = False
    start_date: str | None = None
    """The first date, as YYYY-MM-DD. Without --season, the range may span seasons."""
    end_date: str | None = None
    """The last date."""
    as_of: str | None = None
    """Only the games before this date, with ratings as they were then."""
    last_games: int | None = None
    """Only each player's latest games, this many."""
    team: str | None = None
    """Only the games played for this team, such as TOR."""

    def to_filters(self) -> GameFilters:
        return cast("GameFilters", asdict(self))


LATEST_SEASON = GameOptions()


@Parameter(name="*")
@dataclass(frozen=True)
class SalaryOptions:
    salaries: tuple[Path, ...] = ()
    """A CSV or xlsx file of contracts. Repeat it for several seasons."""
    salary_season: Annotated[Season, Parameter(help="The season, if a file states none.")] = None
    salary_unit: Literal["dollars", "thousands", "millions"] | None = None
    """The unit of the amounts, if a file is ambiguous."""
    salary_column: str | None = None
    """The header of the amounts. The default is the cap hit, else the AAV, else the salary."""
    salary_player_column: str | None = None
    """The header of the players' names, if it is not a usual one."""
    salary_year: Literal["start", "end"] | None = None
    """Whether a season written as 2019 starts or ends in that year, if a file is ambiguous."""
    corrections: Path | None = None
    """Manual matches: a file with the columns name and player_id."""

    def read_tables(self) -> tuple[pl.DataFrame | None, pl.DataFrame | None]:
        """Return the salaries and the corrections, each None if no file was given."""
        corrections = pv.read_corrections(self.corrections) if self.corrections else None
        if not self.salaries:
            if self != SalaryOptions(corrections=self.corrections):
                raise pv.UsageError("The --salary- options need --salaries FILE.")
            return None, corrections
        salaries = pv.read_salaries(
            self.salaries,
            season=self.salary_season,
            unit=self.salary_unit,
            column=self.salary_column,
            player_column=self.salary_player_column,
            year=self.salary_year,
        )
        return salaries, corrections


NO_SALARIES = SalaryOptions()
