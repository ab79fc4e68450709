"""Read access to a stored run."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import override

import polars as pl

from puckvalue.exceptions import StorageError
from puckvalue.schema.games import Games
from puckvalue.storage.layout import REPORT_INDEX_FILE
from puckvalue.storage.manifest import MANIFEST_NAME, Manifest, read_manifest
from puckvalue.storage.reader import SIMULATED_COLUMN, RunReader, collect_games
from puckvalue.storage.transaction import finish_commit
lazy from puckvalue.action_values.base import Model
lazy from puckvalue.schema.league_rules import LeagueRules


class Run(RunReader):
    """The tables and the model of a stored run, read on demand.

    Instances are returned by `open_run` and `run`.

    Attributes
    ----------
    directory : Path
        The run directory.
    settings : dict
        The settings in `run.json`, such as `method`, `reward` and `fitted_on`.
    is_simulated : bool
        Whether the games are synthetic.
    """

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        self.directory = directory
        self.settings = manifest.settings
        self.is_simulated = manifest.is_simulated
        self._manifest = manifest

    def __repr__(self) -> str:
        kind = "simulated run" if self.is_simulated else "run"
        return f"<Run: {kind} in {self.directory}, with {', '.join(self.table_names)}>"

    @property
    def has_report(self) -> bool:
        """Whether the run includes the HTML report."""
        return REPORT_INDEX_FILE in self._manifest.files

    @cached_property
    def games(self) -> Games:
        """The games from which the run was computed."""
        return collect_games(self._scan_game_tables())

    @cached_property
    def model(self) -> Model:
        """The fitted action-value model."""
        return self._load_model()

    @cached_property
    def rules(self) -> LeagueRules:
        """The league's rules: those given to `run`, or else those inferred from the games."""
        return self._load_rules()

    @override
    def _list_files(self) -> Collection[str]:
        return self._manifest.files

    @override
    def _verify_file(self, name: str) -> Path:
        path, fingerprint = self.directory / name, self._manifest.files[name]
        if path.is_file() and (fingerprint is None or fingerprint.matches_file(path)):
            return path
        if open_run(self.directory)._manifest.files != self._manifest.files:
            raise StorageError(
                f"The run in {self.directory} was replaced while it was open: open it again."
            )
        raise StorageError(
            f"{path} is {'damaged' if path.exists() else 'missing'}: restore it from a backup, "
            "or repeat the `puckvalue run` that created it, with --replace if that fails."
        )


def open_run(directory: str | Path) -> Run:
    """Open a stored run, first completing any interrupted commit.

    Parameters
    ----------
    directory : str or Path
        The output directory of `run` or of the command `puckvalue run`.

    Returns
    -------
    Run

    Raises
    ------
    StorageError
        If `directory` has no `run.json`, or that file is corrupt or has a newer format version.
    """
    directory = Path(directory).expanduser()
    finish_commit(directory)
    manifest = read_manifest(directory)
    if manifest is None:
        cause = f"it has no {MANIFEST_NAME}" if directory.is_dir() else "no such directory"
        raise StorageError(
            f"{directory} holds no run ({cause}): specify the output directory of a run, "
            "or create one with `puckvalue run` or `puckvalue demo`."
        )
    return Run(directory, manifest)


def mark_simulated[Frame: (pl.DataFrame, pl.LazyFrame)](table: Frame, is_simulated: bool) -> Frame:
    """Add an `is_simulated` column to synthetic results, for tables that are written or printed."""
    return table.with_columns(pl.lit(True).alias(SIMULATED_COLUMN)) if is_simulated else table
