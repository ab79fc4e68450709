"""Execution of stages: each runs only for the seasons whose inputs changed."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import dropwhile, filterfalse
from typing import cast

from puckvalue.concurrency import start_in_threads
from puckvalue.io.run_paths import format_state_directory
from puckvalue.pipeline.stage import (
    AnyStage,
    RunStage,
    SequentialStage,
    StageInputs,
    Tables,
    digest_state,
    read_state,
)
from puckvalue.progress import track_progress
from puckvalue.storage import RunWriter
from puckvalue.storage.cache_keys import compute_code_version, compute_key
from puckvalue.storage.layout import format_table_path

TASK_PREFIX = "stages"


def execute_stages(writer: RunWriter, stages: Sequence[AnyStage]) -> None:
    """Bring the outputs of `stages`, which are in dependency order, up to date.

    Only this thread writes, one stage after another. Other threads compute what needs no state,
    from the moment that a stage's inputs are final.
    """
    executions: dict[str, _StageExecution] = {}
    with ExitStack() as stack:
        for index, current in enumerate(stages):
            pending_tables: set[str] = set()
            for stage in stages[index:]:
                is_ready = pending_tables.isdisjoint(stage.inputs + stage.optional_inputs)
                if is_ready and stage.name not in executions:
                    executions[stage.name] = _StageExecution(writer, stage, stack)
                pending_tables.update(stage.outputs)
            executions[current.name].finish_tasks()
    writer.remove_tasks(TASK_PREFIX, [*execution.seasons for execution in executions.values()])


class _StageExecution:
    """The tasks of one stage. Construction starts the stale ones, in threads that `stack` joins."""

    def __init__(self, writer: RunWriter, stage: AnyStage, stack: ExitStack) -> None:
        self._writer, self._stage = writer, stage
        prefix = f"{TASK_PREFIX}/{stage.name}"
        seasons = [None] if isinstance(stage, RunStage) else writer.list_seasons("events")
        if not StageInputs(writer, stage, None).are_available():
            seasons = []
        # The season of each task, by its name.
        self.seasons = {
            prefix if season is None else f"{prefix}/{season}": season for season in seasons
        }
        writer.remove_tasks(prefix, self.seasons)
        if not any(name in writer.tasks for name in self.seasons):
            # Format version 1 stored the outputs without a task.
            for output in stage.outputs:
                writer.remove_path(format_table_path(output))
        self._input_digests = {
            name: StageInputs(writer, stage, season).list_digests()
            for name, season in self.seasons.items()
        }
        self._previous_seasons: dict[str, int | None] = {}
        if isinstance(stage, SequentialStage):
            self._previous_seasons = dict(zip(self.seasons, [None, *seasons], strict=False))
            # A stale task may change the state of every later one.
            self._names = list(dropwhile(self._is_current, self.seasons))
        else:
            self._names = list(filterfalse(self._is_current, self.seasons))
        self._results = stack.enter_context(start_in_threads(self._start_task, self._names))

    def finish_tasks(self) -> None:
        """Wait for each task, and write its outputs."""
        for name in track_progress(self._stage.description, self._names):
            result = next(self._results)
            if not self._is_current(name):
                with self._writer.record_task(name, self._compute_key(name)):
                    previous_season = self._previous_seasons.get(name)
                    _finish_task(
                        self._writer, self._stage, result, self.seasons[name], previous_season
                    )
        for output in self._stage.outputs:
            self._writer.align_partitions(output)

    def _compute_key(self, name: str) -> str:
        stage, previous_season = self._stage, self._previous_seasons.get(name)
        state_digest = previous_season and digest_state(self._writer, stage.name, previous_season)
        version = compute_code_version(*stage.packages, "pipeline")
        return compute_key(version, stage.outputs, self._input_digests[name], state_digest)

    def _is_current(self, name: str) -> bool:
        return self._writer.is_task_current(name, self._compute_key(name))

    def _start_task(self, name: str) -> object:
        stage, inputs = self._stage, StageInputs(self._writer, self._stage, self.seasons[name])
        return (
            stage.prepare(inputs) if isinstance(stage, SequentialStage) else stage.compute(inputs)
        )


def _finish_task(
    writer: RunWriter,
    stage: AnyStage,
    result: object,
    season: int | None,
    previous_season: int | None,
) -> None:
    """Write a task's tables. `result` is those tables, or a sequential stage's prepared input."""
    tables = cast("Tables", result)
    if isinstance(stage, SequentialStage):
        state = read_state(writer, stage.name, previous_season) if previous_season else None
        tables, state = stage.compute(result, state)
        # The state is written first, because the next season waits for it.
        for name, table in state.items():
            writer.write_table(f"{format_state_directory(stage.name)}/{name}", table, season)
    if undeclared_names := sorted(tables.keys() - stage.outputs):
        raise LookupError(f"Stage {stage.name} returns {undeclared_names} without declaring them.")
    writer.write_tables(tables, season)
