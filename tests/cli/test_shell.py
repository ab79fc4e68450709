"""The process interface: startup imports, exit statuses and error lines."""

import os
import subprocess
import sys

import pytest

from puckvalue.cli import main
from puckvalue.cli.options import parse_seasons
from puckvalue.exceptions import InputError, UsageError

MODULE_COMMAND = [sys.executable, "-m", "puckvalue"]
HEAVY_MODULES = {
    "polars",
    "numpy",
    "numba",
    "scipy",
    "httpx",
    "markdown_it",
    "tabulate",
    "rich.progress",
}


def test_help_imports_no_heavy_module():
    script = (
        "import sys; from puckvalue.cli.app import COMMANDS, main\n"
        "for command in [[], *([name] for name in COMMANDS)]: main([*command, '--help'])\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    modules = set(result.stderr.split())
    assert "--min-minutes" in result.stdout
    assert "puckvalue.cli.commands.rank" in modules
    assert not HEAVY_MODULES & modules


@pytest.mark.slow
def test_main_module_valid_command_prints_result(ranking_directory):
    result = subprocess.run(
        [*MODULE_COMMAND, "rank", ranking_directory], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert "Bo Birch" in result.stdout


@pytest.mark.slow
def test_main_module_closed_pipe_exits_141_without_error(ranking_directory):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor, "wb") as pipe:
        result = subprocess.run(
            [*MODULE_COMMAND, "rank", ranking_directory],
            stdout=pipe,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert result.returncode == 141
    # On a loaded machine, the command can outlast the progress delay.
    assert result.stderr in ("", "Working\n")


@pytest.mark.parametrize(
    ("error", "expected_status", "expected_message"),
    [
        (InputError("a\x1b[2J.csv:\nbad"), 1, "puckvalue: a\\u001b[2J.csv: bad\n"),
        (PermissionError(13, "Permission denied", "a"), 1, "puckvalue: a: Permission denied.\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_main_exception_exits_without_traceback(
    error, expected_status, expected_message, monkeypatch, capsys
):
    def raise_error(_):
        raise error

    monkeypatch.setattr("puckvalue.open_run", raise_error)
    assert main(["rank"]) == expected_status
    assert capsys.readouterr().err == expected_message


@pytest.mark.parametrize(
    "arguments", [["rnak"], ["rank", "--top", "x"], ["rank", "--top", "0"], ["rank", "--what"]]
)
def test_main_invalid_arguments_prints_one_line(arguments, capsys):
    assert main(arguments) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("text", ["1999", "1999-00", "1999/2000", "19992000"])
def test_parse_seasons_valid_format_returns_start_year(text):
    assert parse_seasons([text]) == [1999]


@pytest.mark.parametrize("text", ["18", "2018-20", "last"])
def test_parse_seasons_invalid_format_raises(text):
    with pytest.raises(UsageError, match="2018-19"):
        parse_seasons([text])
