"""Loading and filtering the per-game table of the forecasting commands, from a run or a file."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

import puckvalue as pv
from puckvalue.cli.options import DEFAULT_OUTPUT_DIRECTORY
from puckvalue.schema.constants import POSITIONS
from puckvalue.schema.expressions import IS_SKATER
from puckvalue.schema.validation import validate_choice
lazy from puckvalue.forecasting.study import THESIS_METRICS, has_values
lazy from puckvalue.identity.names import normalize_name


@dataclass(frozen=True)
class PerGameData:
    table: pl.DataFrame
    metrics: list[str]
    is_simulated: bool
    projections: pl.DataFrame | None


def load_player_games(
    source: Path, metrics: tuple[str, ...], ice_time_path: Path | None, players_path: Path | None
) -> PerGameData:
    """Load `source`. Empty `metrics` default to the thesis's, else to the only float column."""
    projections = None
    if is_file_source(source):
        table = _read_file(source, metrics, ice_time_path, players_path)
        is_simulated = "is_simulated" in table and table["is_simulated"].any()
    elif ice_time_path or players_path:
        raise pv.UsageError(f"--ice-time and --players require a per-game file; got {source}.")
    elif not source.expanduser().exists() and source != DEFAULT_OUTPUT_DIRECTORY:
        raise pv.UsageError(
            f"{source} is neither a run's directory nor a file. To name a player, use --player."
        )
    else:
        run = pv.open_run(source)
        table, is_simulated = run.table("player_games"), run.is_simulated
        projections = run.table("projections") if run.has_table("projections") else None
    if table.is_empty():
        raise pv.UsageError(f"{source} contains no player games.")
    metric_names = list(metrics) or [name for name in THESIS_METRICS if has_values(table, name)]
    if not metric_names:
        metric_names = table.select(pl.selectors.float()).drop("toi_seconds", strict=False).columns
        if len(metric_names) > 1:
            raise pv.UsageError(
                f"{source} has {', '.join(metric_names)}: choose one with --metric."
            )
    return PerGameData(table, metric_names, is_simulated, projections)


def is_file_source(source: Path) -> bool:
    """Return whether `source` is a file. A nonexistent path counts as one if it has a suffix."""
    path = source.expanduser()
    return not path.is_dir() and (path.exists() or bool(path.suffix))


def filter_players(table: pl.DataFrame, player: str | None, position: str | None) -> pl.DataFrame:
    """Return the rows of `player` and `position`, or of all skaters if both are None."""
    if position is not None:
        validate_choice("--position", position.upper(), POSITIONS)
        table = table.filter(position=position.upper())
    if player is None:
        return table if position else table.filter(IS_SKATER)
    player_ids = table["player_id"].cast(pl.String)
    names = table["name"].fill_null("") if "name" in table else player_ids
    is_name_match = pl.Series(
        [normalize_name(player) in normalize_name(name) for name in names], dtype=pl.Boolean
    )
    player_rows = table.filter(player_ids == player if player.isdigit() else is_name_match)
    if player_rows.is_empty():
        raise pv.UsageError(f"The latest season has no player {player!r} with enough games.")
    return player_rows


def get_identifying_columns(table: pl.DataFrame) -> list[str]:
    """Return the populated name, position and team columns, with `player_id` if a name is null."""
    columns = [
        name for name in ("name", "position", "team") if name in table and table[name].count()
    ]
    return (
        columns if "name" in columns and not table["name"].has_nulls() else ["player_id", *columns]
    )


def _read_file(
    path: Path, metrics: tuple[str, ...], ice_time_path: Path | None, players_path: Path | None
) -> pl.DataFrame:
    table = pv.read_player_games(path, metrics, ice_time_path)
    if players_path is None:
        return table
    if not table["player_id"].dtype.is_integer():
        raise pv.UsageError(f"{path} identifies players by name, but --players requires ids.")
    players = pv.read_players(players_path).cast({"player_id": table["player_id"].dtype})
    missing_columns = players.clear(table.height).drop(table.columns, strict=False)
    return table.with_columns(missing_columns.get_columns()).update(players, on="player_id")
