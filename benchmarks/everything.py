"""Wall time and peak memory of every command and public function (Linux).

python benchmarks/everything.py [game|season|real|tenfold]... [--only PATTERN] [--directory DIR]

The size `real` needs `--real SEASONS_DIRECTORY SALARIES_DIRECTORY`, as for `add_game.py`. The
others are simulated.
"""

import argparse
import inspect
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import calls
import polars as pl
from processes import PUCKVALUE, measure_command, split_last_game

import puckvalue as pv
from puckvalue.cli import commands

# The seed is held out: no hyperparameter was tuned on it.
SIZES = {
    "game": {"seasons": 1, "teams": 2, "games_per_team": 1, "seed": 4242},
    "season": {"seasons": 1, "seed": 4242},
    # For timing `simulate` alone: about as many events as nine real seasons.
    "real": {"seasons": 8, "seed": 4242},
    "tenfold": {"seasons": 68, "seed": 4242},
}


def write_simulated_inputs(size: str) -> pv.Games:
    league = pv.simulate(**SIZES[size])
    games = league.games
    is_last_game = pl.col("game_id") == games.games["game_id"].max()
    for season in games.iter_seasons():
        initial_games = (
            season.filter(is_playoff=False) if size == "game" else season.filter(~is_last_game)
        )
        pv.write_events(initial_games, f"games/{season.seasons[0]}.parquet")
    added_games = games.filter(is_playoff=False) if size == "game" else games.filter(is_last_game)
    pv.write_events(added_games, "last_game/game.parquet")
    league.salaries.write_csv("salaries.csv")
    return games


def link_real_inputs(seasons_directory: Path, salaries_directory: Path) -> pv.Games:
    seasons = sorted(path for path in seasons_directory.iterdir() if path.is_dir())
    _, last_files = split_last_game(seasons[-1])
    for path in filter(Path.is_file, seasons_directory.rglob("*")):
        directory = "last_game" if path in last_files else "games"
        Path(directory, "-".join(path.relative_to(seasons_directory).parts)).symlink_to(path)
    salaries = pv.read_salaries([salaries_directory / f"{season.name}.csv" for season in seasons])
    salaries.write_csv("salaries.csv")
    return pv.read_games(seasons)


def prepare_inputs(size: str, real_directories: list[Path]) -> None:
    for name in ("games", "last_game"):
        Path(name).mkdir(exist_ok=True)
    games = link_real_inputs(*real_directories) if size == "real" else write_simulated_inputs(size)
    last_season = games.filter(season=games.seasons[-1], is_playoff=False)
    pv.player_games(last_season, pv.fit(last_season).rate(last_season)).write_csv("season_log.csv")
    print(f"\n## {size}: {games.events.height:,} events\n")


def select_query_arguments() -> dict[str, object]:
    skaters = pl.read_csv("season_log.csv").filter(position="F").unique("player_id", keep="last")
    first_row, second_row, last_row = skaters.sort("team", "player_id")[[0, 1, -1]].to_dicts()
    return {
        "player": first_row["player_id"],
        "opponent": last_row["player_id"],
        "teammate": second_row["player_id"],
        "team": first_row["team"],
        "opponent_team": last_row["team"],
    }


def time_command(command_line: str) -> str:
    call = f"puckvalue {command_line}"
    try:
        cost = measure_command(
            [*PUCKVALUE, *command_line.format(**select_query_arguments()).split()]
        )
    except ChildProcessError as error:
        return f"| `{call}` | | | {error} |"
    return format_row(call, cost.wall_seconds, cost.peak_gigabytes)


def time_functions(size: str) -> None:
    namespace = {"pv": pv, "size": SIZES[size], **select_query_arguments()}
    for statement in calls.STATEMENTS:
        # Reset the peak resident set size (VmHWM) to the current value.
        Path("/proc/self/clear_refs").write_text("5")
        start_time, comment = time.perf_counter(), ""
        try:
            exec(statement, namespace)
        except pv.PuckvalueError as error:
            comment = f"error: {error}"
        peak_match = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        if "pv." in statement or "model." in statement:
            print(
                format_row(
                    statement, time.perf_counter() - start_time, int(peak_match[1]) / 2**20, comment
                ),
                flush=True,
            )


def format_row(call: str, seconds: float, peak_gigabytes: float, comment: str = "") -> str:
    return f"| `{call}` | {seconds:.2f} | {peak_gigabytes:.2f} | {comment} |"


def find_untimed_names() -> set[str]:
    function_names = {name for name in pv.__all__ if inspect.isfunction(getattr(pv, name))}
    function_names -= {
        *re.findall(r"pv\.(\w+)", " ".join(calls.STATEMENTS)),
        *calls.FUNCTIONS_TIMED_AS_COMMANDS,
    }
    command_names = {path.stem for path in Path(commands.__file__).parent.glob("[a-z]*.py")}
    return (
        function_names
        | command_names - {command_line.split()[0] for command_line in calls.COMMANDS}
    ) - {"fetch", "demo"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["game", "season", "tenfold"])
    parser.add_argument("--only", default="", help="a regex that selects commands, or 'functions'")
    parser.add_argument("--directory", type=Path, help="a cache for the simulated leagues")
    parser.add_argument("--real", nargs=2, type=lambda path: Path(path).absolute(), default=[])
    parser.add_argument("--step", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step == "prepare":
        return prepare_inputs(options.sizes[0], options.real)
    if options.step == "functions":
        return time_functions(options.sizes[0])
    if "real" in options.sizes and not options.real:
        parser.error("the size real requires --real")
    if find_untimed_names():
        raise SystemExit(f"Add {', '.join(find_untimed_names())} to calls.py.")
    script = [sys.executable, str(Path(__file__).absolute())]
    with tempfile.TemporaryDirectory() as temporary_directory:
        root_directory = (options.directory or Path(temporary_directory)).absolute()
        for size in options.sizes:
            (root_directory / size).mkdir(parents=True, exist_ok=True)
            os.chdir(root_directory / size)
            # Large steps run in subprocesses, because a child inherits its parent's peak memory.
            if not Path("season_log.csv").exists():
                real_options = ["--real", *options.real] if options.real else []
                subprocess.run([*script, size, *real_options, "--step", "prepare"], check=True)
            print("| Call | Seconds | Peak GB | |\n|---|---|---|---|")
            for command_line in calls.COMMANDS:
                if re.search(options.only, command_line):
                    print(time_command(command_line), flush=True)
            if re.search(options.only, "functions"):
                subprocess.run([*script, size, "--step", "functions"], check=True)
        os.chdir(Path.home())


if __name__ == "__main__":
    main()
