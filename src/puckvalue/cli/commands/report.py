"""`puckvalue report`."""

lazy import webbrowser

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic, print_result


def build_report(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    all_seasons: options.Flag = False,
    open: options.Flag = False,
) -> None:
    """Write a stored run's HTML report, and print its path.

    Parameters
    ----------
    all_seasons
        Include plays and game-by-game charts for every season, not only the latest three.
    open
        Open the report in the browser.
    """
    index_path = pv.write_report(out, all_seasons=all_seasons)
    print_result(str(index_path))
    print_diagnostic(f"To share the report, zip the directory {index_path.parent}.")
    if open:
        webbrowser.open(index_path.resolve().as_uri())
