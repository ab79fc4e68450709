"""`puckvalue demo`."""

from pathlib import Path

import puckvalue as pv
from puckvalue.cli import options
lazy from puckvalue.cli.summary import print_run_summary


def run_demo(
    *,
    out: options.OutputDirectory = Path("demo"),
    method: options.Method = None,
    seed: int = 0,
    replace: options.Flag = False,
    no_report: options.NoReport = False,
    format: options.Format = "table",
) -> None:
    """Run the whole pipeline on two simulated seasons, offline.

    Parameters
    ----------
    seed
        The random seed of the simulated league.
    replace
        Discard a run of other games that is already in the directory.
    """
    league = pv.simulate(seed=seed)
    run = pv.run(
        league.games,
        out,
        method=method,
        salaries=league.salaries,
        replace=replace,
        report=not no_report,
    )
    print_run_summary(run, format)
