"""`python -m puckvalue`."""

from puckvalue.cli import run_console_script

raise SystemExit(run_console_script())
