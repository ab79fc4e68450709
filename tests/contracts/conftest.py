import shutil

import polars as pl
import pytest

from puckvalue.contracts.verdicts import verdicts
from puckvalue.pipeline.amendments import add_salaries_to_run


@pytest.fixture(scope="session")
def run_with_salaries(league, league_run, tmp_path_factory):
    directory = shutil.copytree(league_run.directory, tmp_path_factory.mktemp("salaries") / "out")
    return add_salaries_to_run(directory, league.salaries)


@pytest.fixture(scope="session")
def by_season(run_with_salaries):
    return run_with_salaries.table("player_seasons")


@pytest.fixture(scope="session")
def ratings(run_with_salaries):
    return run_with_salaries.table("ratings")


@pytest.fixture(scope="session")
def verdict_table(by_season, ratings, league):
    return verdicts(by_season, ratings, league.salaries)


@pytest.fixture
def players():
    """A factory of one season's player table from (name, position, team, birth date) rows."""

    def build_players(*rows):
        table = pl.DataFrame(rows, ["name", "position", "team", "birth_date"], orient="row")
        return table.with_row_index("player_id", 1).with_columns(
            pl.col("birth_date").cast(pl.String).str.to_date("%Y-%m-%d"),
            season=2030,
            games_played=50,
        )

    return build_players
