import io

import polars as pl
import pytest
from small_runs import write_run

from puckvalue.cli import main
from puckvalue.storage import open_run


@pytest.fixture
def games(stationary_games):
    named_games = stationary_games.with_columns(name=pl.format("Skater Nö{}", "player_id"))
    return named_games.filter(pl.col("player_id") < 30).drop("talent")


@pytest.fixture
def output_directory(games, tmp_path):
    with write_run(tmp_path / "out", {}, is_simulated=True) as writer:
        writer.write_table("player_games", games)
    return tmp_path / "out"


@pytest.fixture
def run_csv_command(capsys):
    def run_command(*arguments):
        assert main([*map(str, arguments), "--format", "csv"]) == 0
        return pl.read_csv(io.StringIO(capsys.readouterr().out))

    return run_command


def test_forecast_filters_return_sorted_matching_rows(output_directory, run_csv_command):
    leaders = run_csv_command(
        "forecast", output_directory, "--horizon", "next_season", "--position", "d", "--top", 3
    )
    assert leaders["position"].to_list() == ["D"] * 3
    assert leaders["forecast"].is_sorted(descending=True)
    assert leaders["is_simulated"].all()
    player_rows = run_csv_command(
        "forecast", "--out", output_directory, "--player", "no17", "--games", 4
    )
    assert player_rows.select("player_id", "games").rows() == [(17, 1), (17, 4), (17, 22), (17, 82)]


def test_forecast_file_with_players_equals_run(games, output_directory, run_csv_command, tmp_path):
    games.drop("position").write_csv(tmp_path / "games.csv")
    games.select("player_id", "position").write_csv(tmp_path / "players.csv")
    actual = run_csv_command(
        "forecast", tmp_path / "games.csv", "--players", tmp_path / "players.csv"
    )
    assert actual.equals(run_csv_command("forecast", output_directory).drop("is_simulated"))


def test_backtest_run_source_stores_tables(output_directory, capsys):
    assert main(["backtest", str(output_directory)]) == 0
    stdout, run = capsys.readouterr().out, open_run(output_directory)
    assert all(text in stdout for text in ("most frequent order", "rmse", "Simulated data"))
    assert run.table_names == ["arima_orders", "backtest", "backtest_errors", "player_games"]
    assert run.table("backtest_errors")["forecasts"].sum() == run.table("backtest").height


def test_backtest_file_source_stores_nothing(games, run_csv_command, tmp_path):
    games.write_parquet(tmp_path / "games.parquet")
    models = ["--model", "arima(1,0,0)", "--model", "best"]
    errors = run_csv_command(
        "backtest", tmp_path / "games.parquet", *models, "--window", 8, "--horizon", 2
    )
    assert errors["model"].to_list() == ["arima(1,0,0)", "best"] * 2
    assert errors["forecasts"].to_list() == [60 * 52] * 2 + [60 * 51] * 2
    assert [path.name for path in tmp_path.iterdir()] == ["games.parquet"]


def test_slump_options_set_order_and_league_test(output_directory, run_csv_command):
    assert run_csv_command("slump", output_directory)["percentile"].is_sorted()
    assert run_csv_command("slump", output_directory, "--hot")["percentile"].is_sorted(
        descending=True
    )
    assert run_csv_command("slump", output_directory, "--league")["position"].to_list() == [
        "all",
        "D",
        "F",
    ]


@pytest.mark.parametrize("command", ["forecast", "slump"])
def test_table_output_simulated_run_has_names_and_caption(output_directory, capsys, command):
    assert main([command, str(output_directory), "--top", "2"]) == 0
    stdout = capsys.readouterr().out
    assert (stdout.count("Skater"), stdout.count("Simulated data")) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["forecast", "--metric", "grit"], "unknown metric 'grit'"),
        (["forecast", "--player", "Nobody"], "no player 'Nobody'"),
        (["forecast", "--horizon", "rest_of_season", "--season-games", "60"], "season is over"),
        (["slump", "--games", "0"], "games must be"),
        (["backtest", "--model", "lstm"], "unknown model"),
        (["backtest", "--model", "mean5", "--window", "99"], "No player has 100 games"),
    ],
)
def test_command_invalid_option_fails_and_stores_nothing(
    output_directory, capsys, arguments, message
):
    assert main([*arguments, "--out", str(output_directory)]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert open_run(output_directory).table_names == ["player_games"]
