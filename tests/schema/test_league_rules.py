import json
from datetime import date

import pytest

import puckvalue as pv

NHL = pv.read_league_rules()
RULES_FILE = """
name = "Test league"
games_per_team = 24
points = { regulation_win = 3 }

[seasons.2024-25]
games_per_team = 30
points.overtime_loss = 0
money = { currency = "CAD", salary_cap = 1_000_000, minimum_salary = 30_000 }

[seasons.2026]
money.salary_cap = 1_210_000
"""


@pytest.mark.parametrize(
    ("season", "game_count", "team_count"),
    [
        (2007, 82, 30),
        (2012, 48, 30),
        (2013, 82, 30),
        (2017, 82, 31),
        (2020, 56, 31),
        (2025, 82, 32),
        (2026, 84, 32),
        (2040, 84, 32),
    ],
)
def test_nhl_rules_by_season_give_schedule_and_teams(season, game_count, team_count):
    assert NHL.get_games_per_team(season) == game_count
    assert len(NHL.get_season(season).teams) == team_count


def test_get_salary_cap_after_last_stated_season_grows_at_historical_rate():
    assert NHL.get_salary_cap(2027) == 113.5e6
    assert NHL.get_salary_cap(2027 + 22) == pytest.approx(113.5e6 * 113.5 / 39)
    assert NHL.get_season(2029).money.minimum_salary == 1e6
    assert NHL.get_season(2030).money.minimum_salary == round(1e6 * NHL.annual_cap_growth)


def test_nhl_money_rules_by_season_follow_the_agreements():
    terms = [NHL.get_season(s).money.maximum_extension_term_years for s in (2011, 2025, 2026)]
    assert terms == [None, 8, 7]
    money = NHL.get_season(2019).money
    assert money.maximum_salary == 16.3e6
    assert money.entry_level_terms == ((21, 3), (23, 2), (24, 1))


def test_get_season_from_suspension_date_replaces_playoffs_in_that_season_only():
    assert NHL.get_season(2019, date(2020, 3, 11)).playoffs.team_count == 16
    assert NHL.get_season(2019, date(2020, 3, 12)).playoffs.team_count == 24
    assert NHL.get_season(2020, date(2021, 3, 12)).playoffs.team_count == 16


def test_to_dict_through_json_round_trips():
    assert pv.LeagueRules.from_dict(json.loads(json.dumps(NHL.to_dict()))) == NHL


def test_league_rules_assignment_raises():
    with pytest.raises(AttributeError):
        NHL.get_season(2019).money.salary_cap = 1


def test_read_league_rules_season_tables_override_earlier_values(write_text_file):
    rules = pv.read_league_rules(write_text_file(RULES_FILE, "rules.toml"))
    assert [rules.get_games_per_team(season) for season in (2023, 2024, 2030)] == [24, 30, 30]
    caps = [rules.get_salary_cap(season) for season in range(2023, 2028)]
    assert caps == [None, 1e6, 1e6, 1.21e6, 1.331e6]
    points = rules.get_season(2025).points
    assert (points.regulation_win, points.overtime_loss) == (3, 0)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("games_per_team = 24", "", "games_per_team"),
        ("games_per_team = 30", "games_per_team = 0", r"seasons.2024-25.*games_per_team"),
        ("money.salary_cap", "money.salery_cap", r"seasons.2026.*salery_cap"),
        ("1_210_000", '"1.2M"', "money.salary_cap"),
        ("1_210_000", "1.2", "minimum_salary.*exceeds"),
        ("1_210_000", "1,210", "invalid TOML.*line 12"),
        ("seasons.2026", "seasons.next", "'next' is not a season"),
        ("seasons.2026", "seasons.2024", "already given"),
        ("points.overtime_loss = 0", "playoffs.team_count = 4", "series_lengths"),
        ("points.overtime_loss = 0", 'playoffs.format = "division"', "divisions"),
        ("points.overtime_loss = 0", 'tiebreakers = ["luck"]', "luck.*tiebreakers"),
        ("points.overtime_loss = 0", 'divisions = [{name="A", teams=["X", "X"]}]', "X more than"),
    ],
)
def test_read_league_rules_invalid_value_names_file_and_key(write_text_file, old, new, expected):
    path = write_text_file(RULES_FILE.replace(old, new), "rules.toml")
    with pytest.raises(pv.InputError, match=f"rules.toml.*{expected}"):
        pv.read_league_rules(path)


def test_read_league_rules_missing_file_raises(tmp_path):
    with pytest.raises(pv.InputError, match=r"absent\.toml"):
        pv.read_league_rules(tmp_path / "absent.toml")
