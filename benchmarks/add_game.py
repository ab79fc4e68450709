"""The cost of adding one game, report included, against a full run on two seasons and on all.

python benchmarks/add_game.py SEASONS_DIRECTORY [SALARIES_DIRECTORY]

SEASONS_DIRECTORY has a subdirectory for each season, whose files are named by game id. The last
game of the last season is held out of each full run, and then added. SALARIES_DIRECTORY has a file
`<season directory>.csv` for each season.
"""

import sys
import tempfile
from pathlib import Path

from processes import PUCKVALUE, Cost, list_salary_options, measure_command, split_last_game

TIME_FIELDS = ("wall_seconds", "cpu_seconds")


def measure_seasons(seasons: list[Path], salaries_directory: Path | None) -> tuple[Cost, Cost]:
    """Return the cost of the full run without the last game, and of adding that game."""
    earlier, held_out = split_last_game(seasons[-1])
    options = list_salary_options(seasons, salaries_directory) if salaries_directory else []
    with tempfile.TemporaryDirectory() as output_directory:
        command = [*PUCKVALUE, "run", "--out", output_directory]
        full_cost = measure_command([*command, *seasons[:-1], *earlier, *options])
        return full_cost, measure_command([*command, *held_out, "--add"])


def main(seasons_directory: Path, salaries_directory: Path | None = None) -> None:
    seasons = sorted(path for path in seasons_directory.iterdir() if path.is_dir())
    add_costs = []
    for selection in (seasons[-2:], seasons):
        full_cost, add_cost = measure_seasons(selection, salaries_directory)
        add_costs.append(add_cost)
        for name, full, add in zip(TIME_FIELDS, full_cost, add_cost, strict=False):
            print(
                f"{len(selection)} seasons, {name}: full run {full:.1f}, "
                f"one more game {add:.1f} ({add / full:.1%})",
                flush=True,
            )
    for name, small, large in zip(TIME_FIELDS, *add_costs, strict=False):
        print(f"One more game, {len(seasons)} seasons against 2, {name}: {large / small:.2f} times")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
