"""What the contract functions read from a stored run, whose class is in a later layer."""

from typing import Protocol

import polars as pl

from puckvalue.contracts.inputs import filter_season
from puckvalue.exceptions import UsageError
from puckvalue.schema.games import Games
from puckvalue.teams import stored


class StoredRun(stored.StoredRun, Protocol):
    """The part of `Run` that these functions use."""

    @property
    def games(self) -> Games: ...

    def scan_season(self, name: str, season: int) -> pl.LazyFrame: ...


def read_season_tables(run: StoredRun, season: int | None, *names: str) -> list[pl.DataFrame]:
    """Return the rows of `season`, by default the latest, of each contract table in `names`."""
    require_contract_tables(run, *names)
    return [filter_season(run.table(name), season) for name in names]


def require_contract_tables(run: StoredRun, *names: str) -> None:
    """Raise `UsageError` unless `run` has `verdicts` and each table in `names`."""
    if not hasattr(run, "has_table"):
        raise UsageError(f"run must be the result of run or open_run; got {type(run).__name__}.")
    if not run.has_table("verdicts"):
        raise UsageError("The run has no salaries: add them with `puckvalue verdicts --salaries`.")
    if not all(map(run.has_table, names)):
        raise UsageError(
            "An earlier version stored this run, without contract prices: repeat `puckvalue run`."
        )
