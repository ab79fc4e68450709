from dataclasses import replace

import polars as pl
import pytest

from puckvalue.pipeline.executor import execute_stages
from puckvalue.pipeline.stage import RunStage, SeasonStage, SequentialStage
from puckvalue.storage import open_run, open_transaction


@pytest.fixture
def calls():
    return []


@pytest.fixture
def stages(calls):
    def count_events(inputs):
        calls.append(("count", inputs.season))
        return {"counts": inputs.read_table("events").select(count=pl.len().cast(pl.Int64))}

    def accumulate_counts(inputs, state):
        calls.append(("accumulate", inputs.season))
        total = inputs.read_table("counts") + (state["total"].item() if state else 0)
        return {"totals": total}, {"total": total}

    def find_maximum(inputs):
        calls.append(("maximum", None))
        return {"maximum": inputs.read_table("totals").max()}

    return [
        kind(
            name=output,
            description=output,
            packages=(),
            inputs=(source,),
            outputs=(output,),
            compute=compute,
            **({"prepare": lambda inputs: inputs} if kind is SequentialStage else {}),
        )
        for kind, source, output, compute in (
            (SeasonStage, "events", "counts", count_events),
            (SequentialStage, "counts", "totals", accumulate_counts),
            (RunStage, "totals", "maximum", find_maximum),
        )
    ]


@pytest.fixture
def execute(tmp_path, stages, calls):
    """Write the given game ids as each season's events, and return the tasks that then run."""

    def execute_with_events(game_ids_by_season, stages=stages):
        calls.clear()
        with open_transaction(tmp_path) as writer:
            for season, game_ids in game_ids_by_season.items():
                writer.write_table("events", pl.DataFrame({"game_id": game_ids}), season)
            execute_stages(writer, stages)
        return calls

    execute_with_events({2030: [1], 2031: [2], 2032: [3]})
    return execute_with_events


def test_execute_stages_after_change_reruns_that_season_and_carried_state(execute, tmp_path):
    assert execute({2031: [2, 2]}) == [
        ("count", 2031),
        ("accumulate", 2031),
        ("accumulate", 2032),
        ("maximum", None),
    ]
    assert pl.read_parquet(tmp_path / "totals.parquet")["count"].to_list() == [1, 3, 4]
    assert open_run(tmp_path).table("maximum").item() == 4


def test_execute_stages_with_equal_content_stops_propagating(execute):
    assert execute({2030: [1]}) == []
    assert execute({2030: [9]}) == [("count", 2030)]


def test_execute_stages_with_new_version_reruns_only_that_stage(execute, stages):
    changed_stages = [*stages[:2], replace(stages[2], packages=("forecasting",))]
    assert execute({}, changed_stages) == [("maximum", None)]


def test_execute_stages_with_damaged_output_rebuilds_it(execute, tmp_path):
    (tmp_path / "counts.parquet" / "2031.parquet").write_bytes(b"PAR1")
    assert execute({}) == [("count", 2031)]
    assert open_run(tmp_path).table("counts").height == 3


def test_execute_stages_without_stage_removes_its_tables(execute, stages, tmp_path):
    execute({}, stages[:1])
    assert open_run(tmp_path).table_names == ["counts", "events"]
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("change", [{"inputs": ("counts",)}, {"outputs": ("other",)}])
def test_execute_stages_with_undeclared_table_raises(execute, stages, change):
    with pytest.raises(LookupError, match="declar"):
        execute({}, [*stages[:2], replace(stages[2], **change)])


def test_execute_stages_with_column_in_one_season_aligns_partitions(execute, stages, tmp_path):
    def name_column_by_season(inputs):
        return {"counts": pl.DataFrame({str(inputs.season): [1]})}

    execute({}, [replace(stages[0], packages=("io",), compute=name_column_by_season)])
    assert pl.read_parquet(tmp_path / "counts.parquet").null_count().row(0) == (2, 2, 2)
