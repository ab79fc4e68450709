import os
import socket
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import puckvalue as pv
from puckvalue.download.settings import DEFAULT_URLS

TESTS_DIRECTORY = Path(__file__).parent


def pytest_collection_modifyitems(items):
    """Mark each test that uses `real_data`, directly or through a fixture, and group the tests.

    Each worker builds its own session fixtures. So that the expensive ones are built once, the
    tests on real data form one group of `--dist loadgroup`, and the others one per directory.
    """
    for item in items:
        group_name = item.path.relative_to(TESTS_DIRECTORY).parts[0].removesuffix(".py")
        if "real_data" in item.fixturenames:
            item.add_marker(pytest.mark.real_data)
            group_name = "real_data"
        item.add_marker(pytest.mark.xdist_group(group_name))


@pytest.fixture(scope="session", autouse=True)
def block_network_access():
    """Point every download URL at a closed loopback port."""
    with socket.socket() as closed_socket, pytest.MonkeyPatch.context() as patch:
        closed_socket.bind(("127.0.0.1", 0))
        for name in DEFAULT_URLS:
            patch.setenv(
                f"PUCKVALUE_{name.upper()}", f"http://127.0.0.1:{closed_socket.getsockname()[1]}"
            )
        yield


@pytest.fixture(scope="session", autouse=True)
def isolate_user_cache(tmp_path_factory):
    """Keep export digests and the chart library out of the user's cache directory."""
    cache_directory = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        for module in ("io.output_file", "report.chart_library"):
            patch.setattr(f"puckvalue.{module}.user_cache_path", lambda *_: cache_directory)
        yield


@pytest.fixture(scope="session")
def real_data():
    directory = os.environ.get("PUCKVALUE_DATA")
    if not directory:
        pytest.skip("needs real games: set PUCKVALUE_DATA to their directory")
    return Path(directory)


@pytest.fixture(scope="session")
def real_games(real_data):
    """2018-19 and 2019-20."""
    players = real_data / "independent" / "players.csv"
    return pv.read_games(real_data / "hockey_scraper", players=players)


@pytest.fixture(scope="session")
def real_actions(real_games):
    """The actions of both seasons, valued by the default model fitted on 2018-19."""
    return pv.fit(real_games.filter(season=2018)).rate(real_games)


@pytest.fixture(scope="session")
def statsapi_games(real_data):
    """2014-15, from a feed without lineups."""
    return pv.read_games(real_data / "statsapi")


@pytest.fixture(scope="session")
def league():
    """Two short simulated seasons."""
    return pv.simulate(teams=8, games_per_team=30, seed=7)


@pytest.fixture(scope="session")
def mirrored_games(league):
    """The league's games with home and away swapped."""

    def swap_sides(table):
        other = {"home": "away", "away": "home"}
        swapped = table.rename(lambda name: other.get(name[:4], name[:4]) + name[4:])
        return swapped.select(table.columns).with_columns(
            pl.col("^side$").replace(other), -pl.col("^(goal|manpower)_diff$")
        )

    names = ("games", "events", "appearances")
    return replace(
        league.games, **{name: swap_sides(getattr(league.games, name)) for name in names}
    )


@pytest.fixture(scope="session")
def league_model(league):
    return pv.fit(league.games)


@pytest.fixture(scope="session")
def league_actions(league, league_model):
    return league_model.rate(league.games)


@pytest.fixture(scope="session")
def league_run(league, tmp_path_factory):
    """A stored run shared by the whole session; copy it before modifying it."""
    return pv.run(league.games, tmp_path_factory.mktemp("league") / "out", report=False)


@pytest.fixture(scope="session")
def stationary_games():
    """Two seasons of 150 players: a constant `talent` plus skewed noise of variance 1."""
    random = np.random.default_rng(5)
    players = pl.DataFrame(
        {
            "player_id": np.arange(150),
            "position": ["F", "F", "D"] * 50,
            "talent": random.normal([3, 3, 2] * 50, 0.4),
        }
    )
    games = pl.DataFrame(
        [
            (season, number, date(season, 10, 1) + timedelta(2 * number))
            for season in (2018, 2019)
            for number in range(1, 61)
        ],
        schema=["season", "game_number", "date"],
        orient="row",
    )
    table = players.join(games, how="cross", maintain_order="left_right")
    noise = (random.gamma(2, size=table.height) - 2) / 2**0.5
    return table.with_columns(
        date=pl.col("date") + pl.duration(days=pl.col("player_id") % 5),
        direct=pl.col("talent") + noise,
        toi_seconds=random.integers(900, 1100, table.height),
    )


@pytest.fixture
def write_text_file(tmp_path):
    def write_file(text, name="pay.csv"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write_file
