"""The rules in force in one season, as immutable records. Field names are the TOML keys."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

type Count = Annotated[int, Meta(ge=1, le=500)]
type Points = Annotated[int, Meta(ge=0, le=100)]
type PositiveFloat = Annotated[float, Meta(gt=0, le=1e15)]
type Fraction = Annotated[float, Meta(ge=0, le=1)]
type Tiebreaker = Literal[
    "points",
    "points_percentage",
    "fewer_games_played",
    "regulation_wins",
    "regulation_and_overtime_wins",
    "wins",
    "head_to_head",
    "goal_difference",
    "goals_for",
]


def count_playoff_rounds(team_count: int) -> int:
    """Return the number of rounds of a single-elimination bracket of `team_count` teams."""
    return (team_count - 1).bit_length()


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every rules record. A misspelt key is an error."""


class RinkRules(Record, frozen=True):
    """The rink's dimensions. The lines are measured from centre ice."""

    length_feet: PositiveFloat = 200.0
    width_feet: PositiveFloat = 85.0
    blue_line_feet: PositiveFloat = 25.0
    goal_line_feet: PositiveFloat = 89.0


class OvertimeRules(Record, frozen=True):
    """Regular-season overtime. Without a shootout, overtime continues until a goal."""

    seconds: Annotated[int, Meta(ge=0)] = 300
    skater_count: Count = 3
    has_shootout: bool = True


class PointsRules(Record, frozen=True):
    """Standings points by result. A shootout counts as overtime."""

    regulation_win: Points = 2
    overtime_win: Points = 2
    overtime_loss: Points = 1


class Division(Record, frozen=True):
    name: str
    teams: Annotated[tuple[str, ...], Meta(min_length=1)]
    conference: str | None = None


class PlayoffRules(Record, frozen=True):
    """`team_count` teams qualify, in equal numbers from each group that `format` names."""

    format: Literal["league", "conference", "division", "wild_card"] = "league"
    team_count: Annotated[int, Meta(ge=2, le=500)] = 2
    # The maximum number of games of a series, by round.
    series_lengths: tuple[Count, ...] = (7,)
    is_reseeded: bool = False
    seeds_division_winners_first: bool = False

    def __post_init__(self) -> None:
        round_count = count_playoff_rounds(self.team_count)
        if len(self.series_lengths) != round_count:
            raise ValueError(
                f"`series_lengths` must have {round_count} values, one a round, for a "
                f"`team_count` of {self.team_count}; got {list(self.series_lengths)}"
            )
        if any(length % 2 == 0 for length in self.series_lengths):
            raise ValueError(f"`series_lengths` must be odd; got {list(self.series_lengths)}")


class Suspension(Record, frozen=True):
    """The regular season ended early. From `start_date`, these replace the scheduled rules."""

    start_date: date
    tiebreakers: tuple[Tiebreaker, ...]
    playoffs: PlayoffRules


class RosterRules(Record, frozen=True):
    minimum_size: Count = 20
    maximum_size: Count = 23
    dressed_skater_count: Count = 18
    dressed_goalie_count: Count = 2


class MoneyRules(Record, frozen=True):
    """Payroll and contract limits, in `currency`. None means that there is no such limit."""

    currency: str
    salary_cap: PositiveFloat | None = None
    salary_floor: PositiveFloat | None = None
    minimum_salary: PositiveFloat | None = None
    maximum_salary_cap_fraction: Fraction | None = None
    # With a new team, and with the player's current team.
    maximum_term_years: Count | None = None
    maximum_extension_term_years: Count | None = None
    maximum_contract_count: Count | None = None
    entry_level_maximum_salary: PositiveFloat | None = None
    # Pairs of the highest signing age and the term in years, by ascending age.
    entry_level_terms: tuple[tuple[Count, Count], ...] = ()
    # Either suffices, on the June 30 on which the contract expires.
    unrestricted_age: Count | None = None
    unrestricted_service_years: Count | None = None
    # Of one contract's cap hit; 0 forbids retention.
    maximum_retained_fraction: Fraction = 0.0
    maximum_retained_contract_count: Count | None = None
    # A team's total retained salary, as a fraction of the cap.
    maximum_retained_cap_fraction: Fraction | None = None

    def __post_init__(self) -> None:
        for name in ("salary_floor", "minimum_salary"):
            amount = getattr(self, name)
            if amount and self.salary_cap and amount > self.salary_cap:
                raise ValueError(
                    f"`{name}` ({amount:,.0f}) exceeds `salary_cap` ({self.salary_cap:,.0f})"
                )

    @property
    def maximum_salary(self) -> float | None:
        if self.salary_cap is None or self.maximum_salary_cap_fraction is None:
            return None
        return round(self.salary_cap * self.maximum_salary_cap_fraction, 0)


class SeasonRules(Record, frozen=True):
    """Every rule of one season. Without `divisions`, the teams in the games form one division."""

    season: int
    games_per_team: Count
    period_count: Count = 3
    period_seconds: Annotated[int, Meta(ge=1)] = 1200
    rink: RinkRules = RinkRules()
    overtime: OvertimeRules = OvertimeRules()
    points: PointsRules = PointsRules()
    # The standings' sort keys, most significant first.
    tiebreakers: tuple[Tiebreaker, ...] = ("points", "wins", "goal_difference", "goals_for")
    divisions: tuple[Division, ...] = ()
    playoffs: PlayoffRules = PlayoffRules()
    suspension: Suspension | None = None
    roster: RosterRules = RosterRules()
    money: MoneyRules | None = None

    def __post_init__(self) -> None:
        teams = self.teams
        if repeated := sorted({team for team in teams if teams.count(team) > 1}):
            raise ValueError(f"`divisions` lists {', '.join(repeated)} more than once")
        if not self.tiebreakers or len(set(self.tiebreakers)) < len(self.tiebreakers):
            raise ValueError(
                f"`tiebreakers` must be distinct and not empty; got {list(self.tiebreakers)}"
            )
        if self.divisions or self.playoffs.format != "league":
            self._validate_playoff_groups()

    @property
    def teams(self) -> tuple[str, ...]:
        return tuple(sorted(team for division in self.divisions for team in division.teams))

    def get_playoff_groups(self) -> list[list[Division]]:
        """Return the divisions of each group of teams that compete for the same playoff seeds."""
        if self.playoffs.format == "league":
            return [list(self.divisions)]
        conferences: dict[str | None, list[Division]] = {}
        for division in self.divisions:
            conferences.setdefault(division.conference, []).append(division)
        if self.playoffs.format == "division":
            return [[division] for group in conferences.values() for division in group]
        return list(conferences.values())

    def _validate_playoff_groups(self) -> None:
        groups, playoffs = self.get_playoff_groups(), self.playoffs
        prefix = f"`playoffs.format` {playoffs.format!r} with `team_count` {playoffs.team_count}"
        if len(groups).bit_count() != 1 or playoffs.team_count % len(groups):
            raise ValueError(
                f"{prefix} needs `divisions` to form 1, 2, 4 or 8 groups that divide "
                f"`team_count`; they form {len(groups)}"
            )
        seed_count = playoffs.team_count // len(groups)
        for group in groups:
            sizes = [len(division.teams) for division in group]
            if sum(sizes) < seed_count:
                raise ValueError(f"{prefix} needs {seed_count} teams a group; got {sum(sizes)}")
            if playoffs.format == "wild_card" and (
                len(sizes) != 2 or seed_count % 2 or seed_count < 4 or min(sizes) < seed_count // 2
            ):
                raise ValueError(
                    f"{prefix} needs two divisions a conference, each of which can fill half of "
                    f"an even number of at least 4 seeds; got divisions of {sizes} teams"
                )
