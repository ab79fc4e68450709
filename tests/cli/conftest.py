import polars as pl
import pytest
from small_runs import write_run

PLAYER_GAMES = pl.DataFrame(
    {
        "season": [2017, 2018, 2018, 2018],
        "is_playoff": False,
        "player_id": [1, 1, 2, 3],
        "name": ["Ari Åberg", "Ari Åberg", "Bo Birch", "Cy Crease"],
        "position": ["F", "F", "D", "G"],
        "team": "AAA",
        "game_id": [1, 2, 2, 2],
        "game_number": 1,
        "toi_seconds": [6000, 6000, 9000, None],
        "goals": [5, 4, 1, 0],
        "assists": [1, 2, 3, 0],
        "direct": [3.0, -1.25, 2.5, 0.0],
    }
)
# Player 1 was traded in 2018-19, after one game with nothing to count.
PLAYER_GAMES = pl.concat([PLAYER_GAMES, PLAYER_GAMES[1]]).with_columns(
    pl.when(pl.int_range(pl.len()) < 4)
    .then(pl.col("toi_seconds", "goals", "assists", "direct", "game_number", "game_id"))
    .otherwise(0),
    team=pl.Series(["AAA"] * 4 + ["BBB"]),
    date=None,
)


@pytest.fixture
def ranking_directory(tmp_path):
    """The path, as a string, of a run that contains only `PLAYER_GAMES` and its players."""
    with write_run(tmp_path / "out", {}, is_simulated=True) as writer:
        writer.write_table("player_games", PLAYER_GAMES)
        writer.write_table("players", PLAYER_GAMES.select("player_id", "name").unique())
    return str(tmp_path / "out")
