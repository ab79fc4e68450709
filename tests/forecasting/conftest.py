import polars as pl
import pytest


@pytest.fixture(scope="session")
def build_series():
    """Return a builder of a one-season per-game table, with one player per sequence of values."""

    def build_table(*players):
        rows = [
            (2018, player, number, value)
            for player, values in enumerate(players, start=1)
            for number, value in enumerate(values, start=1)
        ]
        schema = dict.fromkeys(["season", "player_id", "game_number"], pl.Int64)
        return pl.DataFrame(rows, schema=schema | {"direct": pl.Float64}, orient="row")

    return build_table


@pytest.fixture(scope="session")
def thesis_games(real_data):
    players = pl.read_parquet(real_data / "thesis" / "players.parquet")
    games = pl.read_parquet(real_data / "thesis" / "player_games.parquet")
    return games.join(players, on=["season", "player_id"], how="left")
