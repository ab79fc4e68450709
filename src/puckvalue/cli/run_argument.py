"""The rule by which every command that reads a stored run finds it."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

lazy from puckvalue.io.run_paths import MANIFEST_NAME

# The positional arguments of these commands are never a run to read.
WRITING_COMMANDS = ("demo", "fetch", "run")


def rewrite_run_argument(arguments: Sequence[str]) -> list[str]:
    """Rewrite a run's directory as `--out=DIRECTORY`, unless it is an option's value.

    With an explicit `--out`, no argument is rewritten.
    """
    if any(argument.partition("=")[0] == "--out" for argument in arguments):
        return list(arguments)
    for index, (previous, argument) in enumerate(pairwise(arguments), start=1):
        is_option_value = previous.startswith("-") and "=" not in previous
        is_candidate = arguments[0] not in WRITING_COMMANDS and not is_option_value
        if is_candidate and argument and _is_run_directory(Path(argument)):
            return [*arguments[:index], *arguments[index + 1 :], f"--out={argument}"]
    return list(arguments)


def _is_run_directory(path: Path) -> bool:
    return path.is_dir() and (path / MANIFEST_NAME).is_file()
