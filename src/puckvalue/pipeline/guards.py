"""Checks that stop a run before it discards stored games or mixes simulated and real ones."""

import polars as pl

from puckvalue.exceptions import InputError, StorageError, UsageError
from puckvalue.pipeline.record_store import RECORD_SEASON
from puckvalue.pipeline.revisions import is_truncated
from puckvalue.schema.games import SIMULATED_SOURCE
from puckvalue.storage import RunWriter
from puckvalue.storage.reader import RunReader

_GAME_IDENTITY = ("game_id", "home_team", "away_team")


def build_data_loss_error(writer: RunWriter, lost: pl.DataFrame) -> UsageError:
    """Describe the stored games, or records of them, in `lost`."""
    first = lost.sort("game_id").row(0, named=True)
    origin = f" from {first['file']}" if "file" in first else ""
    return UsageError(
        f"The input lacks all or part of {lost['game_id'].n_unique():,} of the games stored in "
        f"{writer.output_directory}, such as {first['game_id']}{origin}. Use --add (add=True) to "
        "keep them, --replace (replace=True) to discard the stored run, or another directory."
    )


def require_one_kind_of_source(games: pl.DataFrame) -> None:
    """Raise `InputError` if `games`, or records, are partly simulated."""
    is_simulated = games["source"].eq_missing(SIMULATED_SOURCE)
    if is_simulated.any() and not is_simulated.all():
        column = "file" if "file" in games else "game_id"
        raise InputError(
            f"{games.filter(is_simulated)[0, column]} is simulated and "
            f"{games.filter(~is_simulated)[0, column]} is not: a run cannot mix simulated and real "
            "games. Use a separate output directory for each kind."
        )


def require_excluded_records(writer: RunWriter, games: pl.DataFrame) -> None:
    """Raise `UsageError` if `games` lacks a game that is stored only as a left-out record."""
    if (excluded_seasons := writer.settings.get("left_out")) and writer.has_table("inputs/games"):
        records = writer.scan("inputs/games").filter(RECORD_SEASON.is_in(excluded_seasons))
        if (lost := records.collect().join(games, on="game_id", how="anti")).height:
            raise build_data_loss_error(writer, lost)


def require_stored_games(writer: RunWriter, compare_content: bool) -> None:
    """Raise `UsageError` if a game of the stored run is not among the games being written.

    With `compare_content`, a game with other teams or too few events counts as missing. That is
    needed where records have not been compared.
    """
    stored_run = writer.stored_run
    if stored_run is None or not stored_run.has_table("games"):
        return
    try:
        stored = _summarize_games(stored_run, compare_content)
    except StorageError:
        if compare_content:
            raise
        # The records have been compared, and the damaged table has been rebuilt from them.
        return
    new = _summarize_games(writer, compare_content)
    key = _GAME_IDENTITY if compare_content else "game_id"
    matches = stored.join(new, on=key, suffix="_new", nulls_equal=True)
    if compare_content:
        is_same_kind = stored_run.is_simulated == writer.is_simulated
        matches = matches.filter(is_same_kind, ~is_truncated("event_count"))
    if (lost := stored.join(matches, on="game_id", how="anti")).height:
        raise build_data_loss_error(writer, lost)


def _summarize_games(run: RunReader, count_events: bool) -> pl.DataFrame:
    games = run.scan("games").select(_GAME_IDENTITY)
    if count_events:
        event_counts = run.scan("events").group_by("game_id").agg(event_count=pl.len())
        games = games.join(event_counts, on="game_id", how="left").fill_null(0)
    return games.collect()
