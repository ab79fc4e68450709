"""`LeagueRules`: a league's rules by season, and their TOML form.

A document's top-level keys are the rules of `first_season` and of every earlier season. A table
`[seasons.2019]` holds what changed in 2019-20, and each change stays in force until the next.
Tables are merged key by key; arrays are replaced whole.
"""

import tomllib
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from puckvalue.exceptions import InputError, UsageError
from puckvalue.schema.season_rules import MoneyRules, Record, SeasonRules
from puckvalue.schema.seasons import parse_season

NHL_RULES_PATH = Path(__file__).with_name("nhl_rules.toml")


class LeagueRules(Record, frozen=True):
    """A league's schedule, standings, playoff, rink and money rules, by season. Immutable.

    Get one from `read_league_rules` or `infer_league_rules`.

    Attributes
    ----------
    name : str
        The league's name.
    seasons : tuple of SeasonRules
        The rules of each season in which any changed, in ascending order.
    last_cap_season : int or None
        The last season whose salary cap is stated. Later caps are extrapolated.
    annual_cap_growth : float
        The compound annual growth factor from the first stated cap to the last; 1 without two.
    """

    name: str
    seasons: tuple[SeasonRules, ...]
    last_cap_season: int | None = None
    annual_cap_growth: float = 1.0

    def __repr__(self) -> str:
        return f"<LeagueRules: {self.name}>"

    def get_season(self, season: int, as_of: date | None = None) -> SeasonRules:
        """Return the rules of any season, past or future.

        Parameters
        ----------
        season : int
            The season's start year.
        as_of : date, optional
            From the date on which a season was suspended, its tiebreakers and playoffs are the
            replacement ones. By default they are the scheduled ones.

        Returns
        -------
        SeasonRules
            Amounts of money after the last stated ones grow by `annual_cap_growth`.
        """
        rules = next((r for r in reversed(self.seasons) if r.season <= season), self.seasons[0])
        suspension = rules.suspension if rules.season == season else None
        rules = replace(
            rules,
            season=season,
            suspension=suspension,
            money=rules.money and self._extrapolate_money(rules.money, season),
        )
        if suspension and as_of and as_of >= suspension.start_date:
            return replace(rules, tiebreakers=suspension.tiebreakers, playoffs=suspension.playoffs)
        return rules

    def get_salary_cap(self, season: int) -> float | None:
        """Return a season's salary cap: the stated one, or else an extrapolated one.

        Parameters
        ----------
        season : int
            The season's start year.

        Returns
        -------
        float or None
            None if the league has no known cap.
        """
        money = self.get_season(season).money
        return money.salary_cap if money else None

    def get_games_per_team(self, season: int) -> int:
        """Return the number of regular-season games scheduled for each team.

        Parameters
        ----------
        season : int
            The season's start year.

        Returns
        -------
        int
        """
        return self.get_season(season).games_per_team

    def to_dict(self) -> dict[str, object]:
        """Return the rules as JSON-compatible values.

        Returns
        -------
        dict
            The input of `from_dict`.
        """
        return msgspec.json.decode(msgspec.json.encode(self))

    @classmethod
    def from_dict(cls, values: Mapping[str, object]) -> LeagueRules:
        """Rebuild the rules that `to_dict` serialized.

        Parameters
        ----------
        values : mapping
            The output of `to_dict`.

        Returns
        -------
        LeagueRules

        Raises
        ------
        InputError
            If a key is unknown or missing, or a value is invalid.
        """
        return _convert_record(values, cls, "The serialized league rules")

    def _extrapolate_money(self, money: MoneyRules, season: int) -> MoneyRules:
        if self.last_cap_season is None:
            return money
        last_stated_seasons = {
            "salary_cap": self.last_cap_season,
            "salary_floor": self.last_cap_season,
            "minimum_salary": self.seasons[-1].season,
            "entry_level_maximum_salary": self.seasons[-1].season,
        }
        amounts = {
            name: round(amount * self.annual_cap_growth ** (season - last_season), 0)
            for name, last_season in last_stated_seasons.items()
            if season > last_season and (amount := getattr(money, name))
        }
        return replace(money, **amounts)


class _Header(msgspec.Struct):
    """The top-level keys of a document that are not rules."""

    name: str
    first_season: int | None = None
    seasons: dict[str, dict[str, object]] = {}


@cache
def load_nhl_rules() -> LeagueRules:
    """Return the NHL's rules, which ship with the package."""
    return parse_league_rules(NHL_RULES_PATH.read_text(), NHL_RULES_PATH.name)


def get_planned_game_count(rules: LeagueRules, season: int, later_season: int) -> int:
    """Return the length of `later_season` as seen from `season`, when no shortening is known."""
    return max(map(rules.get_games_per_team, (season, later_season)))


def parse_league_rules(text: str, file_name: str) -> LeagueRules:
    """Parse a TOML document, or raise an `InputError` that names `file_name` and the key."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file_name}: invalid TOML: {error}") from error
    header = _convert_record(document, _Header, file_name)
    values = {key: value for key, value in document.items() if key not in _Header.__struct_fields__}
    seasons = [
        _convert_record(values | {"season": header.first_season or 0}, SeasonRules, file_name)
    ]
    caps = {}
    if header.first_season and seasons[0].money and seasons[0].money.salary_cap:
        caps[header.first_season] = seasons[0].money.salary_cap
    try:
        season_keys = sorted(header.seasons, key=parse_season)
    except UsageError as error:
        raise InputError(f"{file_name}, [seasons]: {error}") from error
    for key in season_keys:
        season = parse_season(key)
        location, changes = f"{file_name}, [seasons.{key}]", header.seasons[key]
        if season <= seasons[-1].season:
            raise InputError(f"{location}: the rules of {seasons[-1].season} are already given")
        values.pop("suspension", None)
        values = _merge_tables(values, changes)
        seasons.append(_convert_record(values | {"season": season}, SeasonRules, location))
        if isinstance(money := changes.get("money"), dict) and "salary_cap" in money:
            caps[season] = money["salary_cap"]
    return LeagueRules(header.name, tuple(seasons), max(caps, default=None), _compute_growth(caps))


def _merge_tables(base: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    merged = {**base, **changes}
    for key, change in changes.items():
        if isinstance(change, dict) and isinstance(table := base.get(key), dict):
            merged[key] = table | change
    return merged


def _compute_growth(caps: Mapping[int, float]) -> float:
    if len(caps) < 2:
        return 1.0
    first, last = min(caps), max(caps)
    return (caps[last] / caps[first]) ** (1 / (last - first))


def _convert_record[T](values: Mapping[str, object], record_type: type[T], location: str) -> T:
    try:
        return msgspec.convert(values, record_type)
    except msgspec.ValidationError as error:
        raise InputError(f"{location}: {str(error).replace('`$.', '`')}") from error
