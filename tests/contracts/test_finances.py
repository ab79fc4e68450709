import polars as pl
import pytest

import puckvalue as pv
from puckvalue.contracts.finances import Finances, resolve_rules
from puckvalue.contracts.formatting import format_money
from puckvalue.contracts.market_defaults import (
    get_model_season,
    get_update_seasons,
    is_priced_from_earlier_data,
)
from puckvalue.contracts.optimizer import build_roster_limits

NHL = pv.read_league_rules()


def build_contracts(team, first_id, cap_hits, salary_cap=None):
    return pl.DataFrame({"cap_hit": cap_hits}).with_columns(
        season=2024,
        player_id=first_id + pl.int_range(pl.len()),
        team=pl.lit(team),
        games_played=30,
        length_years=3,
        salary_cap=pl.lit(salary_cap, pl.Float64),
    )


def test_finances_nhl_players_use_stated_future_caps():
    contracts = build_contracts("TOR", 8_470_000, [5e6], 88e6)
    finances = Finances.from_salaries(contracts, 2024, resolve_rules(contracts))
    assert [finances.get_salary_cap(year) for year in (1, 2, 3)] == [95.5e6, 104e6, 113.5e6]
    assert finances.get_minimum_salary(1) == 775_000


def test_finances_other_league_derives_limits_from_salaries():
    contracts = build_contracts("TOR", 1, [35e3] * 20 + [80e3] * 20)
    finances = Finances.from_salaries(contracts, 2024, resolve_rules(contracts))
    assert finances.get_salary_cap(1) is finances.currency is None
    assert (finances.get_minimum_salary(1), finances.max_term_years) == (35e3, 3)
    assert finances.get_payroll(1) == 23 * 57_500
    assert finances.rules.get_games_per_team(2025) == 30


@pytest.mark.parametrize("season", range(2012, 2028))
def test_market_defaults_nhl_season_never_sees_its_summer(season):
    assert get_model_season(season, NHL) <= season
    assert max(get_update_seasons(season, NHL), default=0) < season


def test_market_defaults_season_before_first_model_is_not_scored():
    assert not is_priced_from_earlier_data(2011, NHL)
    assert is_priced_from_earlier_data(2012, NHL)


@pytest.mark.parametrize(
    ("amount", "currency", "expected"),
    [
        (10_893_000, "USD", "$10.89M"),
        (4e6, None, "$4.0M"),
        (999_600, None, "$1.0M"),
        (-925_000, "USD", "-$925k"),
        (58_500, "CAD", "C$58.5k"),
        (9_500, "SEK", "SEK 9,500"),
    ],
)
def test_format_money_any_magnitude_has_readable_unit(amount, currency, expected):
    assert format_money(amount, currency) == expected


def test_build_roster_limits_before_shortened_season_has_ice_time_of_projected_games():
    # 2020-21 had 56 games, but a projection from 2019-20 is for 82.
    finances = Finances(2019, NHL, 81.5e6, 81.5e6, 1.0, 700e3, 8)
    assert build_roster_limits(finances, 81.5e6).toi_seconds["G"] == 82 * 3600
