import polars as pl
import pytest

import puckvalue as pv


@pytest.fixture
def read_named_games():
    """Return a function that reads one game per name, each with one hit by that player."""

    def read_games(names, players=None):
        table = pl.DataFrame({"player_name": names}).with_columns(
            game_id=pl.int_range(pl.len()) + 1,
            season=2030,
            home_team=pl.lit("HOM"),
            away_team=pl.lit("AWY"),
            period=1,
            period_seconds=10,
            side=pl.lit("home"),
            event_type=pl.lit("hit"),
        )
        return pv.read_games(table, players=players)

    return read_games
