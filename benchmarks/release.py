"""A whole run and the demo, against another installation such as version 0.1.0 (Linux).

python benchmarks/release.py SEASONS_DIRECTORY SALARIES_DIRECTORY BASELINE_COMMAND...

SEASONS_DIRECTORY has a subdirectory for each season, and SALARIES_DIRECTORY a file
`<season directory>.csv` for each. BASELINE_COMMAND is the other `puckvalue` executable.
"""

import os
import sys
import tempfile
from pathlib import Path

from processes import PUCKVALUE, list_salary_options, measure_command


def main(seasons_directory: Path, salaries_directory: Path, baseline: list[str]) -> None:
    seasons = sorted(path for path in seasons_directory.iterdir() if path.is_dir())
    salary_options = list_salary_options(seasons, salaries_directory)
    # The first job also compiles the kernels, as after installing.
    jobs = {
        "first demo": ["demo", "--out", "first"],
        "later demo": ["demo", "--out", "later"],
        "later demo, in the same directory": ["demo", "--out", "later"],
        f"{len(seasons)} seasons": ["run", *seasons, *salary_options],
    }
    with tempfile.TemporaryDirectory() as current, tempfile.TemporaryDirectory() as other:
        for name, arguments in jobs.items():
            costs = []
            for command, directory in ((PUCKVALUE, current), (baseline, other)):
                os.environ["NUMBA_CACHE_DIR"] = f"{directory}/kernels"
                costs.append(measure_command([*command, *arguments], directory))
            ratio = costs[0].wall_seconds / costs[1].wall_seconds
            print(f"{name}: {costs[0]}; baseline {costs[1]}; {ratio:.2f} of its time", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3:])
