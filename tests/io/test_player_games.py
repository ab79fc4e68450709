import polars as pl
import pytest

from puckvalue.attribution.matrix import game_matrix
from puckvalue.exceptions import PuckvalueError
from puckvalue.io.player_games import read_player_games

KEY = ["player_id", "game_number"]


@pytest.mark.parametrize(
    "text",
    [
        "season,player_id,game_number,toi_seconds,direct\n2018,7,1,1122,0.5\n2018,7,2,600,\n",
        "My log\n\nSeason;Player ID;Game;TOI;Direct\n2018-19;7;1;18:42;0,5\n2018-19;7;2;10:00;NA\n",
        "season;id;game;toi_seconds;direct\n2018;7;1;1.122;0,5\n2018;7;2;600;\n",
        "season,id,game,toi,direct\n2018,7,1,18:42:00,0.5\n2018,7,2,0:10:00,\n",
        "season\tid\tgame\ttoi\tdirect\n20182019\t7.0\t1\t18.7\t5e-1\n20182019\t7.0\t2\t10\t\n",
        'player_id,date,toi_seconds,direct\n7,2018-12-30,"1,122",.5\n7,2019-01-02,600,-\n',
    ],
)
def test_read_player_games_with_long_table_variants_returns_same_rows(write_text_file, text):
    table = read_player_games(write_text_file(text)).select("season", *KEY, "toi_seconds", "direct")
    assert table.rows() == [(2018, 7, 1, 1122, 0.5), (2018, 7, 2, 600, None)]


def test_read_player_games_without_ids_uses_names_and_reads_p_as_points(write_text_file):
    table = read_player_games(write_text_file("Player,Pos,Game,Opp,P\nAri Åberg,LW,1,BBB,2\n"))
    assert table.drop("name").rows() == [(0, "Ari Åberg", 1, "F", 2)]


def test_read_player_games_with_matrix_drops_blanks_and_keeps_zeros(write_text_file):
    table = read_player_games(
        write_text_file('"","CountGame","X11","12.0"\n"1",1,0,NA\n"2",2,0.5,-1\n'), "net"
    )
    assert table.select(*KEY, "net").rows() == [(11, 1, 0), (11, 2, 0.5), (12, 2, -1)]


def test_read_player_games_with_ice_time_matrix_drops_missed_games(write_text_file):
    ice_time = write_text_file("game,12,11\n1,0,900\n2,800,\n", "ice.csv")
    table = read_player_games(write_text_file("game,11,12\n1,0,0\n2,0,2\n"), ice_time=ice_time)
    assert table.select(*KEY, "value", "toi_seconds").rows() == [(11, 1, 0, 900), (12, 2, 2, 800)]
    with pytest.raises(PuckvalueError, match="no column for player 13"):
        read_player_games(write_text_file("game,11,13\n1,0,0\n"), ice_time=ice_time)


def test_read_player_games_with_exported_matrix_round_trips(stationary_games, tmp_path):
    games = stationary_games.filter(pl.col("player_id") < 5, pl.col("direct") > 2, season=2019)
    game_matrix(games).write_excel(tmp_path / "matrix.xlsx")
    table = read_player_games(tmp_path / "matrix.xlsx", "direct")
    assert table.select(KEY).equals(games.select(KEY))
    assert table["direct"].to_numpy() == pytest.approx(games["direct"].to_numpy())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player_id,direct\n1,2\n", "no column for the game's number or date"),
        ("player_id,game,direct\n", "no games"),
        ("player_id,game,net\n1,1,2\n", "no column 'direct'; it has net"),
        ("player_id,game,direct\n1,1,2\n1,2,DNP\n", "row 3: 'DNP' .* not a finite number"),
        ("player_id,game,direct\n1,1,2\n1,1,3\n", "row 3: repeats"),
        ("player_id,game,direct\n1,1,2\n,2,3\n", "row 3: has no player"),
        ('player_id,game,direct\n1,1,950\n1,2,"1,234"\n', "row 3: '1,234' .* thousands"),
        ("game,11,12\n1,2,3\n2,4,inf\n", "row 3: 'inf' under '12'"),
        ("game\n1\n", "neither a player_id column"),
    ],
)
def test_read_player_games_with_invalid_file_reports_location(write_text_file, text, message):
    with pytest.raises(PuckvalueError, match=f"games.csv.*{message}"):
        read_player_games(write_text_file(text, "games.csv"), "direct")
