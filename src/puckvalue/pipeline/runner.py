"""The end-to-end pipeline, from play-by-play to a stored run."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.rewards import RewardLike
from puckvalue.exceptions import UsageError
from puckvalue.io.league_rules import read_league_rules
from puckvalue.io.players import read_players
from puckvalue.io.schedule import read_schedule
from puckvalue.pipeline.executor import execute_stages
from puckvalue.pipeline.fitting import ModelOptions, update_model
from puckvalue.pipeline.game_tables import assemble_records, store_games
from puckvalue.pipeline.guards import (
    require_excluded_records,
    require_one_kind_of_source,
    require_stored_games,
)
from puckvalue.pipeline.ingestion import ingest_files
from puckvalue.pipeline.input_files import PathLike
from puckvalue.pipeline.inputs import store_players, store_rules, store_salaries, store_schedule
from puckvalue.pipeline.record_store import FILES_TABLE, RecordStore
from puckvalue.pipeline.scores import label_stored_scores
from puckvalue.pipeline.stages import GAME_COVERAGE_TABLE, STAGES
from puckvalue.preprocessing.coverage import list_caveats
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.seasons import format_season
from puckvalue.stats.markov import ValueIteration
from puckvalue.storage import Run, RunWriter, open_run, open_transaction
from puckvalue.storage.layout import (
    GAME_TABLE_NAMES,
    MODEL_DIRECTORY,
    REPORT_DIRECTORY,
    REPORT_INDEX_FILE,
    format_table_path,
)
lazy from puckvalue.report.site import update_report

type GameSource = Games | PathLike | Sequence[PathLike]


def run(
    source: GameSource,
    out: str | Path,
    *,
    method: str | None = None,
    reward: RewardLike | None = None,
    solver: ValueIteration | None = None,
    model: Model | None = None,
    players: str | Path | FrameLike | None = None,
    seasons: Collection[int] = (),
    salaries: pl.DataFrame | None = None,
    corrections: pl.DataFrame | None = None,
    rules: LeagueRules | PathLike | None = None,
    schedule: PathLike | FrameLike | None = None,
    add: bool = False,
    replace: bool = False,
    refit: bool = False,
    report: bool = True,
) -> Run:
    """Fit a model, compute every table from it, and store them as a run.

    A run that is already in `out` is updated atomically. Its settings, players, salaries,
    corrections, rules and scores stay, and only what the changes affect is computed again. Unless
    `add` or `replace` is given, `source` must include all of its games.

    Parameters
    ----------
    source : Games, path or list of paths
        The games, or play-by-play files, archives and directories.
    out : str or Path
        The run directory, created if necessary.
    method : {"smoothed", "published"}, optional
        The action-value model; by default the stored run's, or else "smoothed".
    reward : str or Reward, optional
        The model's reward, as in `fit`; by default the stored run's, or else "next_goal".
    solver : ValueIteration, optional
        Solve the published model by value iteration with these parameters.
    model : Model, optional
        A fitted model, which later runs keep until `refit`. If given, `method`, `reward`, `solver`
        and `refit` are ignored.
    players : path or data frame, optional
        Names, positions and birth dates by player id. Requires `source` to be paths.
    seasons : collection of int, optional
        The starting years of the seasons of `source` to include; all by default.
    salaries : polars.DataFrame, optional
        Contracts, as returned by `read_salaries`. They replace the stored ones of their seasons.
    corrections : polars.DataFrame, optional
        Manual matches between salaries and players, merged with the stored ones.
    rules : LeagueRules or path, optional
        The league's rules; by default those given earlier, or else `infer_league_rules`.
    schedule : path or data frame, optional
        The regular-season schedule, as for `read_schedule`. By default it is the one given
        earlier, or else the game lists that `fetch` left in the directories of `source`.
    add : bool, default False
        Add the games of `source` to the stored run, and keep its model unless that was fitted on
        under two thirds of the games. Requires `source` to be paths.
    replace : bool, default False
        Discard the stored run, with its settings, salaries and scores.
    refit : bool, default False
        Fit the model again, even with `add` or after it was given as `model`.
    report : bool, default True
        Whether to write the HTML report.

    Returns
    -------
    Run

    Raises
    ------
    InputError
        If `source` contains no readable game, or mixes simulated and real games.
    UsageError
        If stored games would be lost, the arguments are incompatible, or `seasons` includes one
        with no games.
    StorageError
        If `out` is locked or unwritable, or has a conflicting file.
    """
    if add and replace:
        raise UsageError("add keeps the stored run and replace discards it: use only one.")
    if isinstance(source, Games) and (add or players is not None):
        raise UsageError("add and players require source to be paths; got Games.")
    games_or_paths = source if isinstance(source, Games) else _list_paths(source)
    player_table = None if players is None else read_players(players)
    if rules is not None and not isinstance(rules, LeagueRules):
        rules = read_league_rules(rules)
    schedule_table = None if schedule is None else read_schedule(schedule)
    if add and not open_run(out).has_table(FILES_TABLE):
        raise UsageError(f"Cannot add games to the run in {out}: it was not made from files.")
    with open_transaction(out, replace=replace) as writer:
        writer.reserve_paths(_list_output_paths(report))
        label_stored_scores(writer)
        if isinstance(games_or_paths, Games):
            _load_games(writer, games_or_paths, seasons)
            store_schedule(writer, schedule_table, ())
        else:
            _load_files(writer, games_or_paths, player_table, seasons, add)
            store_schedule(writer, schedule_table, games_or_paths)
        store_rules(writer, rules)
        store_salaries(writer, salaries, corrections, add)
        update_model(writer, ModelOptions(method, reward, solver, model, refit), add)
        execute_stages(writer, STAGES)
        writer.settings["caveats"] = list_caveats(writer.table(GAME_COVERAGE_TABLE))
        if report:
            update_report(writer)
        else:
            writer.remove_tasks(REPORT_DIRECTORY)
            writer.remove_path(REPORT_DIRECTORY)
    return open_run(out)


def _list_paths(source: PathLike | Sequence[PathLike]) -> list[PathLike]:
    items = list(source) if isinstance(source, list | tuple) else [source]
    paths = [item for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) < len(items):
        raise UsageError("source must be paths or Games; convert a frame with read_games.")
    return paths


def _list_output_paths(report: bool) -> list[str]:
    table_names = [FILES_TABLE, *GAME_TABLE_NAMES, *[*stage.outputs for stage in STAGES]]
    paths = [*map(format_table_path, table_names), f"{MODEL_DIRECTORY}/model.json"]
    return [*paths, REPORT_INDEX_FILE] if report else paths


def _load_games(writer: RunWriter, games: Games, seasons: Collection[int]) -> None:
    require_one_kind_of_source(games.games)
    if games.games.is_empty():
        raise UsageError("source has no games.")
    excluded_seasons = _list_excluded_seasons(games.seasons, seasons)
    require_excluded_records(writer, games.games)
    if excluded_seasons:
        games = games.filter(~pl.col("season").is_in(excluded_seasons))
    writer.settings["left_out"] = excluded_seasons
    RecordStore(writer).remove_records()
    store_games(writer, games)
    require_stored_games(writer, compare_content=True)


def _load_files(
    writer: RunWriter,
    paths: Sequence[PathLike],
    players: pl.DataFrame | None,
    seasons: Collection[int],
    add: bool,
) -> None:
    store = RecordStore(writer)
    has_records = store.exists and (add or store.is_intact())
    named_seasons = ingest_files(writer, paths, add)
    excluded_seasons = _list_excluded_seasons(named_seasons, seasons)
    if add:
        # The stored seasons stay, and one that was left out returns when its files are named.
        earlier_exclusions = set(writer.settings.get("left_out", ())) - named_seasons
        stored_seasons = set(writer.scan("games").select("season").collect().to_series())
        excluded_seasons = sorted(earlier_exclusions.union(excluded_seasons) - stored_seasons)
    writer.settings["left_out"] = excluded_seasons
    assemble_records(writer, store_players(writer, players), excluded_seasons, paths)
    require_stored_games(writer, compare_content=not has_records)


def _list_excluded_seasons(available: Collection[int], selected: Collection[int]) -> list[int]:
    if missing_seasons := sorted(set(selected).difference(available)):
        raise UsageError(
            f"The games include no season {format_season(missing_seasons[0])}, "
            f"only {', '.join(map(format_season, sorted(available)))}."
        )
    return sorted(set(available).difference(selected)) if selected else []
