from datetime import date, timedelta

import polars as pl
import pytest

from puckvalue.schema.league_rules import parse_league_rules
from puckvalue.teams.results import ENDINGS, RESULTS


@pytest.fixture
def build_rules():
    def parse_rules(*lines, games_per_team=6):
        header = ['name = "Test"', f"games_per_team = {games_per_team}"]
        return parse_league_rules("\n".join([*header, *lines]), "test.toml")

    return parse_rules


@pytest.fixture
def parse_results():
    """Games of 2030-31, one a day from October 1, written as "HOME AWAY 3 2 [ending]"."""

    def parse_games(*games):
        rows = []
        for index, game in enumerate(games):
            home, away, home_goals, away_goals, ending, *_ = *game.split(), "regulation"
            day = date(2030, 10, 1) + timedelta(index)
            goals = int(home_goals), int(away_goals)
            rows.append((index + 1, 2030, day, home, away, False, *goals, ending))
        return pl.DataFrame(rows, schema=RESULTS, orient="row")

    return parse_games


@pytest.fixture(scope="session")
def real_results(real_data):
    return (
        pl.read_csv(real_data / "references" / "results.csv", try_parse_dates=True)
        .select(
            "game_id",
            season=pl.col("game_id") // 10**6,
            date="game_date",
            home_team="home",
            away_team="away",
            is_playoff=pl.col("game_id") // 10**4 % 100 == 3,
            home_goals="home_score",
            away_goals="away_score",
            ending=pl.col("ended").replace(["REG", "OT", "SO"], list(ENDINGS)),
        )
        .cast(RESULTS)
    )
