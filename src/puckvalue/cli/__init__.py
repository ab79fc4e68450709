"""The `puckvalue` command.

`main` is imported lazily, so that the signal handlers are installed before any slow import.
"""

from puckvalue.cli.process import run_console_script
lazy from puckvalue.cli.app import main

__all__ = ["main", "run_console_script"]
