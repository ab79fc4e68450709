"""A league's money as it is known in one season: from its rules, or else from its salaries."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.schema.league_inference import INFERRED_LEAGUE_NAME, is_nhl
from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules
from puckvalue.schema.season_rules import MoneyRules, SeasonRules

# The longest term that the market model prices.
MAX_PRICED_TERM_YEARS = 8
# Without a stated minimum salary, this quantile of the cap hits stands for it.
MIN_SALARY_QUANTILE = 0.05
NHL_PLAYER_IDS = (8_440_000, 8_599_999)

_NO_MONEY_RULES = MoneyRules(currency="")


@dataclass(frozen=True)
class Finances:
    """The amounts of one `season` and of later ones. `year` counts seasons after `season`."""

    season: int
    rules: LeagueRules
    # None if neither the rules nor the salaries state a cap.
    salary_cap: float | None
    # The cap, or else the payroll of a full roster at the league's mean salary.
    payroll: float
    annual_growth: float
    observed_minimum_salary: float
    max_term_years: int

    @classmethod
    def from_salaries(cls, players: pl.DataFrame, season: int, rules: LeagueRules) -> Finances:
        """Derive what `rules` omit from the contracts in `players`, up to `season` only."""
        history = players.filter(pl.col("season") <= season).drop_nulls("cap_hit")
        contracts = history.filter(season=season)
        season_rules = rules.get_season(season)
        roster_size, money = season_rules.roster.maximum_size, season_rules.money or _NO_MONEY_RULES
        cap_hits = contracts["cap_hit"].to_numpy()
        salary_cap = contracts["salary_cap"][0]
        mean_salary = np.average(cap_hits, weights=contracts["games_played"].clip(1))
        payroll = salary_cap or float(mean_salary) * roster_size
        minimum_salary = float(np.quantile(cap_hits, MIN_SALARY_QUANTILE, method="lower"))
        if len(cap_hits) < roster_size:
            # A list shorter than one roster may contain no cheap contract.
            minimum_salary = min(minimum_salary, payroll / roster_size / 2)
        growth = rules.annual_cap_growth
        first_season, first_cap = history.sort("season").select("season", "salary_cap").row(0)
        if rules.last_cap_season is None and salary_cap and first_cap and first_season < season:
            growth = (salary_cap / first_cap) ** (1 / (season - first_season))
        max_term = money.maximum_extension_term_years or money.maximum_term_years
        if season_rules.money is None and len(cap_hits) >= roster_size:
            max_term = history.select(pl.max("length_years")).item()
        max_term = min(max_term or MAX_PRICED_TERM_YEARS, MAX_PRICED_TERM_YEARS)
        return cls(season, rules, salary_cap, payroll, growth, minimum_salary, max_term)

    @property
    def currency(self) -> str | None:
        return self.get_money(0).currency or None

    @property
    def roster_size(self) -> int:
        return self.rules.get_season(self.season + 1).roster.maximum_size

    def get_money(self, year: int) -> MoneyRules:
        """Return the stated money rules; every limit is None in a league that states none."""
        return self.rules.get_season(self.season + year).money or _NO_MONEY_RULES

    def get_payroll(self, year: int) -> float:
        """Return a team's payroll: the cap in the rules, or else an extrapolation of `payroll`."""
        stated_cap = self.get_money(year).salary_cap
        if stated_cap and self.season <= (self.rules.last_cap_season or self.season):
            return stated_cap
        return round(self.payroll * self.annual_growth**year, 0)

    def get_salary_cap(self, year: int) -> float | None:
        return self.get_payroll(year) if self.salary_cap else None

    def get_minimum_salary(self, year: int) -> float:
        return self.get_money(year).minimum_salary or round(
            self.observed_minimum_salary * self.annual_growth**year, 0
        )

    def get_maximum_salary(self, year: int) -> float:
        fraction = self.get_money(year).maximum_salary_cap_fraction
        return round(self.get_payroll(year) * (fraction or 1), 0)

    def get_discretionary_payroll(self, year: int) -> float:
        """Return a team's payroll above the minimum salaries of a full roster; it is positive."""
        payroll = self.get_payroll(year)
        return max(payroll - self.roster_size * self.get_minimum_salary(year), payroll / 100)


def resolve_rules(players: pl.DataFrame, rules: LeagueRules | None = None) -> LeagueRules:
    """Return `rules`; by default the NHL's for its players, and otherwise rules without money."""
    if rules is not None:
        return rules
    teams = set(players["team"].drop_nulls())
    if is_nhl(teams, has_nhl_ids=players["player_id"].is_between(*NHL_PLAYER_IDS).all()):
        return load_nhl_rules()
    game_counts = players.group_by("season").agg(pl.max("games_played").fill_null(1).clip(1))
    # The last season may be in progress, so no season is shorter than an earlier one.
    lengths = game_counts.sort("season").with_columns(pl.col("games_played").cum_max())
    return LeagueRules(INFERRED_LEAGUE_NAME, tuple(SeasonRules(*row) for row in lengths.rows()))
