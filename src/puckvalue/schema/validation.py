"""Validation of the tables and arguments that callers pass to public functions."""

from collections.abc import Collection, Iterable
from numbers import Integral

import polars as pl

from puckvalue.exceptions import PuckvalueError, UsageError
from puckvalue.schema.frames import FrameLike, to_polars


def require_columns(
    table: FrameLike,
    columns: Iterable[str],
    producer: str,
    error_type: type[PuckvalueError] = UsageError,
) -> pl.DataFrame:
    """Return `table` as a polars frame, or raise `error_type` if any of `columns` is missing.

    `producer` is the name of the public function that returns a valid table.
    """
    if not hasattr(table, "columns"):
        raise UsageError(f"Expected a table from {producer}; got {type(table).__name__}.")
    frame = to_polars(table)
    if missing := [name for name in columns if name not in frame]:
        raise error_type(f"Expected a table from {producer}; this one lacks {', '.join(missing)}.")
    return frame


def validate_minimum(minimum: int, **arguments: int) -> None:
    """Raise `UsageError` unless every keyword argument is an integer of at least `minimum`."""
    for name, value in arguments.items():
        if not isinstance(value, Integral) or value < minimum:
            raise UsageError(f"{name} must be an integer of at least {minimum}; got {value!r}.")


def validate_range(minimum: int, maximum: int, **arguments: int) -> None:
    """Raise `UsageError` unless every keyword argument is an integer in the closed range."""
    for name, value in arguments.items():
        if not isinstance(value, Integral) or not minimum <= value <= maximum:
            raise UsageError(
                f"{name} must be an integer from {minimum} to {maximum}; got {value!r}."
            )


def validate_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Raise `UsageError` unless the argument `name` has a `value` in `choices`."""
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(map(str, choices))}; got {value!r}.")
