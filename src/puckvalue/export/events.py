"""Export of `Games` as a flat event table."""

import os
from pathlib import Path

import polars as pl

from puckvalue.exceptions import StorageError, UsageError
from puckvalue.export.cells import escape_formulas, flatten_lists
from puckvalue.io.output_file import write_output_file
from puckvalue.schema.games import Games
from puckvalue.schema.tables import APPEARANCE_ROW_TYPE

_GAME_COLUMNS = ("game_id", "season", "date", "is_playoff", "home_team", "away_team", "source")


def write_events(games: Games, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
    """Write games as one event table, which `read_games` can read.

    Each game has one row per player appearance, followed by one row per event.

    Parameters
    ----------
    games : Games
        The games to write.
    path : str or path-like
        Output file, ending in .csv or .parquet. Missing parent directories are created.
    overwrite : bool
        Replace `path` even if it is not an unmodified earlier export.

    Returns
    -------
    Path
        The written file.

    Raises
    ------
    UsageError
        If `path` has another suffix.
    StorageError
        If the file cannot be written, or replacing it requires `overwrite`.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"path must end in .csv or .parquet; got {path}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_output_file(path, "events", overwrite) as staged_path:
            batches = list(games.iter_batches()) or [games]
            _write_table(pl.concat(map(_build_event_table, batches)), staged_path)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise StorageError(f"Cannot write {path} ({error}): choose another path.") from error
    return path


def _build_event_table(games: Games) -> pl.LazyFrame:
    players = games.players.lazy().rename({"name": "player_name"})
    appearances = (
        games.appearances.lazy()
        .drop("team")
        .join(players, on="player_id", how="left", maintain_order="left")
        .with_columns(event_type=pl.lit(APPEARANCE_ROW_TYPE))
    )
    events = (
        games.events.lazy()
        .drop("goal_diff", "manpower_diff")
        .with_columns(pl.col("event_type", "zone", "shot_type", "detail").cast(pl.String))
    )
    rows = pl.concat([events.clear(), appearances, events], how="diagonal")
    return (
        games.games.lazy()
        .select(_GAME_COLUMNS)
        .join(rows, on="game_id", maintain_order="left_right")
        .cast({"side": pl.String})
    )


def _write_table(table: pl.LazyFrame, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        table.sink_parquet(path)
        return
    table = flatten_lists(table)
    with path.open("wb") as file:
        escape_formulas(table.clear().collect()).write_csv(file)
        for batch in table.collect_batches():
            escape_formulas(batch).write_csv(file, include_header=False)
