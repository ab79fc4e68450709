"""Conversion of callers' polars and pandas frames to polars."""

import os
from collections.abc import Iterable
from typing import Any, Protocol

import polars as pl

from puckvalue.exceptions import UsageError


class PandasFrame(Protocol):
    """The part of `pandas.DataFrame` that `to_polars` uses, so that pandas stays optional."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


type FrameLike = pl.DataFrame | pl.LazyFrame | PandasFrame
type TableSource = str | os.PathLike[str] | FrameLike


def to_polars(frame: FrameLike) -> pl.DataFrame:
    """Return `frame` as a polars `DataFrame`.

    pandas columns are converted through NumPy, because `polars.from_pandas` requires pyarrow for
    text columns and pandas input must work without it.
    """
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not hasattr(frame, "columns") or not hasattr(frame, "items"):
        raise UsageError(f"Expected a polars or pandas table, not {type(frame).__name__}.")
    return pl.DataFrame(
        pl.Series(str(name), column.to_numpy(), nan_to_null=True)
        if column.to_numpy().dtype != object
        else pl.Series(str(name), column.to_numpy(object, na_value=None).tolist(), strict=False)
        for name, column in frame.items()
    )
