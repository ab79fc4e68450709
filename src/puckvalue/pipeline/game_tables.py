"""Storage of the tables of `Games`, assembled only for the seasons whose records changed.

A season's games depend on its own records and on the listed attributes of its players. Names that
are matched to ids across seasons are the exception: then all seasons are assembled together.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from puckvalue.concurrency import map_in_threads
from puckvalue.pipeline.input_files import PathLike
from puckvalue.pipeline.record_store import RECORD_SEASON, RecordStore
from puckvalue.preprocessing.assembly import assemble_games_and_rosters
from puckvalue.preprocessing.players import build_player_table, merge_known_players
from puckvalue.preprocessing.reader import require_records
from puckvalue.progress import track_progress
from puckvalue.schema.games import SIMULATED_SOURCE, Games
from puckvalue.schema.records import Records
from puckvalue.storage import RunWriter
from puckvalue.storage.cache_keys import compute_code_version, compute_key
from puckvalue.storage.layout import GAME_TABLE_NAMES, format_table_path
from puckvalue.storage.manifest import Task
from puckvalue.storage.writer import digest_rows

TASK_PREFIX = "assembly"
# These are small, and are stored whole. The other tables of `Games` are partitioned by season.
_WHOLE_TABLE_NAMES = ("games", "players", "problems")
_PARTITIONED_TABLE_NAMES = tuple(
    name for name in GAME_TABLE_NAMES if name not in _WHOLE_TABLE_NAMES
)
# Roster columns that describe a game, not a player.
_PER_GAME_ROSTER_COLUMNS = (
    "record",
    "game_id",
    "side",
    "jersey_number",
    "toi_seconds",
    "plus_minus",
    "stated_goals",
)


def store_games(writer: RunWriter, games: Games) -> None:
    """Replace the run's game tables with `games`."""
    writer.remove_tasks(TASK_PREFIX)
    for name in _PARTITIONED_TABLE_NAMES:
        writer.remove_path(format_table_path(name))
    writer.is_simulated = games.is_simulated
    for season_games in games.iter_seasons():
        _write_partitions(writer, season_games)
    writer.write_tables({name: getattr(games, name) for name in _WHOLE_TABLE_NAMES})


def assemble_records(
    writer: RunWriter,
    listed_players: pl.DataFrame | None,
    excluded_seasons: Collection[int],
    paths: Sequence[PathLike],
) -> None:
    """Bring the game tables up to date with the stored records; `paths` is for error messages."""
    store = RecordStore(writer)
    index, file_level = store.read_index(), store.read_file_level_records()
    writer.is_simulated = SIMULATED_SOURCE in index["source"]
    known_players = merge_known_players(file_level, listed_players)
    groups = _group_partitions(store, index, excluded_seasons)
    task_names = [f"{TASK_PREFIX}/{'+'.join(map(str, group))}" for group in groups]
    writer.remove_tasks(TASK_PREFIX, task_names)
    if not any(name in writer.tasks for name in task_names):
        for name in _PARTITIONED_TABLE_NAMES:
            writer.remove_path(format_table_path(name))
    assemblies = (
        _Assembly(writer, name, group, known_players, excluded_seasons)
        for name, group in zip(task_names, groups, strict=True)
    )
    stale = [assembly for assembly in assemblies if not assembly.is_current()]
    # A single assembly runs in this thread, so that it reports its own progress.
    results = (map_in_threads if len(stale) > 1 else map)(_Assembly.assemble_games, stale)
    for assembly, result in zip(
        track_progress("Preprocessing seasons", stale), results, strict=True
    ):
        assembly.write_games(*result)

    def read_parts(name: str) -> list[pl.DataFrame]:
        return [writer.scan_season(f"assembly/{name}", group[0]).collect() for group in groups]

    problems = pl.concat([file_level.problems, *read_parts("problems")]).sort(pl.all())
    if not writer.list_seasons("events"):
        require_records(Records.from_tables(problems=problems), paths)
    games = pl.concat(read_parts("games"), how="diagonal_relaxed").sort("game_id")
    if excluded_seasons:
        excluded_ids = index.filter(RECORD_SEASON.is_in(list(excluded_seasons)))
        problems = problems.join(excluded_ids, on="game_id", how="anti", maintain_order="left")
    for name in _PARTITIONED_TABLE_NAMES:
        writer.align_partitions(name)
    player_ids = writer.scan("appearances").select("player_id").unique().collect().to_series()
    players = build_player_table(pl.concat(read_parts("rosters")), known_players, player_ids)
    writer.write_tables({"games": games, "players": players, "problems": problems})


class _Assembly:
    """The assembly of a group of record partitions, which is usually one season."""

    def __init__(
        self,
        writer: RunWriter,
        task_name: str,
        partitions: list[int],
        known_players: pl.DataFrame,
        excluded_seasons: Collection[int],
    ) -> None:
        self._writer = writer
        self._task_name = task_name
        self._store = RecordStore(writer)
        self._partitions = partitions
        self._known_players = known_players
        self._excluded_seasons = sorted(excluded_seasons)

    def is_current(self) -> bool:
        task = self._writer.tasks.get(self._task_name)
        return (
            task is not None
            and self._writer.are_files_intact(task.files)
            and task.key == self._compute_key()
        )

    def assemble_games(self) -> tuple[Games, pl.DataFrame]:
        """Return the games of the seasons that are not excluded, and their roster rows."""
        records = Records.concat([self._store.read_season(season) for season in self._partitions])
        games, rosters = assemble_games_and_rosters(records, self._known_players)
        if not set(games.seasons).isdisjoint(self._excluded_seasons):
            included = games.filter(~pl.col("season").is_in(self._excluded_seasons))
            games = replace(included, problems=games.problems)
            rosters = rosters.join(games.games, on="game_id", how="semi")
        return games, rosters

    def write_games(self, games: Games, rosters: pl.DataFrame) -> None:
        writer, first = self._writer, self._partitions[0]
        writer.remove_task(self._task_name)
        with writer.collect_written_files() as file_names:
            parts = {
                "assembly/games": games.games,
                "assembly/problems": games.problems,
                "assembly/rosters": rosters.drop(_PER_GAME_ROSTER_COLUMNS),
            }
            writer.write_tables(parts, first)
            for season_games in games.iter_seasons():
                _write_partitions(writer, season_games)
        writer.tasks[self._task_name] = Task(self._compute_key(), tuple(file_names))

    def _compute_key(self) -> str:
        """Digest the inputs. Of the known players, only those who appear can affect a season."""
        known_players, first = self._known_players, self._partitions[0]
        is_separate = len(self._partitions) == 1 and not _has_provisional_ids(self._store, first)
        if is_separate and first in self._writer.list_seasons("appearances"):
            appearances = self._writer.scan_season("appearances", first).select("player_id")
            known_players = known_players.join(
                appearances.collect(), on="player_id", how="semi", maintain_order="left"
            )
        return compute_key(
            compute_code_version("preprocessing", "pipeline"),
            [self._store.digest_season(season) for season in self._partitions],
            digest_rows(known_players),
            [] if is_separate and first not in self._excluded_seasons else self._excluded_seasons,
        )


def _group_partitions(
    store: RecordStore, index: pl.DataFrame, excluded_seasons: Collection[int]
) -> list[list[int]]:
    """Return the groups of partitions that can be assembled independently of each other."""
    seasons = sorted(set(index["partition"]))
    is_seasonless = pl.col("is_companion").fill_null(False) & pl.col("season").is_null()
    misplaced = index.filter(pl.col("partition") != RECORD_SEASON, ~is_seasonless)
    if misplaced.height or any(_has_provisional_ids(store, season) for season in seasons):
        return [seasons]
    return [[season] for season in seasons if season not in excluded_seasons]


def _has_provisional_ids(store: RecordStore, season: int) -> bool:
    rosters = store.scan_table("rosters", season)
    return bool(rosters.select(pl.col("is_provisional").any()).collect().item())


def _write_partitions(writer: RunWriter, games: Games) -> None:
    tables = {name: getattr(games, name) for name in _PARTITIONED_TABLE_NAMES}
    writer.write_tables(tables, games.seasons[0])
