"""End-to-end runs of the command, mostly in subprocesses."""

import os
import shutil
import signal
import subprocess
import sys
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from small_runs import STORED_RUNS_DIRECTORY, assert_same_tables, build_salaries, write_game

import puckvalue as pv
from puckvalue.action_values.serialization import FORMAT_VERSION
from puckvalue.action_values.smoothed import expected_goals, situations
from puckvalue.cli import main
from puckvalue.storage.locking import acquire_write_lock

TIMEOUT_SECONDS = 300

# Runs the command in argv[2:], and sends itself SIGKILL at the first log message or rename
# destination that ends with argv[1].
KILL_SCRIPT = """
import logging, os, signal, sys
from puckvalue.cli import main

def kill_on_match(text):
    if str(text).endswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

logger = logging.getLogger("puckvalue.progress")
logger.setLevel(logging.INFO)
logger.addFilter(lambda record: kill_on_match(record.msg))
sys.addaudithook(lambda event, arguments: event == "os.rename" and kill_on_match(arguments[1]))
sys.exit(main(sys.argv[2:]))
"""


def run_python(*arguments, thread_count=2):
    variables = ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
    process = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | dict.fromkeys(variables, str(thread_count)),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert "Traceback" not in process.stderr
    return process


@pytest.fixture(scope="module")
def run_arguments(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    game_paths = [write_game(directory, number) for number in (1, 2)]
    salaries_path = directory / "salaries.csv"
    build_salaries(2030).write_csv(salaries_path)
    return ["run", *map(str, game_paths), "--salaries", str(salaries_path), "--no-report"]


@pytest.fixture(scope="module")
def smoothed_run(run_arguments, tmp_path_factory):
    directory = tmp_path_factory.mktemp("smoothed")
    assert main([*run_arguments, "--out", str(directory)]) == 0
    return pv.open_run(directory)


@pytest.mark.slow
def test_run_on_one_thread_equals_run_on_two(league, tmp_path):
    """The input is a whole league, since polars does not split a small table between threads."""
    events_path, salaries_path = tmp_path / "events.parquet", tmp_path / "salaries.csv"
    pv.write_events(league.games, events_path)
    league.salaries.write_csv(salaries_path)
    arguments = ["-m", "puckvalue", "run", events_path, "--salaries", salaries_path, "--no-report"]

    def run_on_threads(thread_count):
        directory = tmp_path / f"out-{thread_count}"
        assert run_python(*arguments, "--out", directory, thread_count=thread_count).returncode == 0
        return pv.open_run(directory)

    actual, expected = run_on_threads(1), run_on_threads(2)
    assert "verdicts" in actual.table_names
    assert_same_tables(actual, expected)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    ("kill_point", "expected_method"),
    [
        ("Valuing contracts", "smoothed"),  # Tables and the model are partly staged.
        ("committed", "smoothed"),  # Immediately before the commit point.
        ("games.parquet", "published"),  # After it, with some files already moved.
    ],
)
def test_run_when_killed_leaves_one_complete_run(
    run_arguments, smoothed_run, tmp_path, kill_point, expected_method
):
    directory = shutil.copytree(smoothed_run.directory, tmp_path / "out")
    arguments = [*run_arguments, "--method", "published", "--out", directory]
    assert run_python("-c", KILL_SCRIPT, kill_point, *arguments).returncode == -signal.SIGKILL
    run = pv.open_run(directory)
    tables = {name: run.table(name) for name in smoothed_run.table_names}
    assert run.model.method == run.settings["method"] == expected_method
    assert ("expected_goals" in tables["actions"]) == (expected_method == "smoothed")
    assert tables["verdicts"].height


@pytest.mark.slow
def test_run_while_another_process_holds_lock_fails(run_arguments, tmp_path):
    with acquire_write_lock(tmp_path):
        process = run_python("-m", "puckvalue", *run_arguments, "--out", tmp_path)
    assert process.returncode == 1
    assert "Another puckvalue process is writing" in process.stderr
    assert not (tmp_path / "run.json").exists()


@pytest.mark.slow
def test_demo_by_default_writes_report_and_verdicts(tmp_path, capsys, monkeypatch):
    # .ci/check-wheel runs the demo at its full size.
    monkeypatch.setattr(pv, "simulate", partial(pv.simulate, teams=4, games_per_team=24))
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "Simulated data" in capsys.readouterr().out
    run = pv.open_run(tmp_path)
    assert {"ratings", "forecasts", "verdicts"} <= set(run.table_names)
    assert "Simulated" in (tmp_path / "report" / "index.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "archive", sorted(STORED_RUNS_DIRECTORY.glob("run-*.zip")), ids=lambda path: path.stem
)
def test_stored_run_of_each_format_version_opens_completely(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    run = pv.open_run(tmp_path)
    assert_frame_equal(run.model.rate(run.games), run.table("actions"))
    for command in ("rank", "game", "verdicts", "report"):
        assert main([command, "--out", str(tmp_path)]) == 0
    games, contracts = run.games, run.table("contracts").select("season", "name", "cap_hit")
    # The run's input files no longer exist.
    new_run = pv.run(write_game(tmp_path / "new", 9, 2035), tmp_path, add=True, report=False)
    assert len(new_run.games) == len(games) + 1
    assert_frame_equal(new_run.games.filter(pl.col("season") < 2035).events, games.events)
    assert_frame_equal(new_run.table("contracts").select(contracts.columns), contracts)
    assert pl.read_parquet(tmp_path / "events.parquet").height == new_run.games.events.height


def test_smoothed_model_layout_at_format_version_1_is_unchanged():
    """A saved model is too large to commit, and its arrays are valid only in this layout."""
    sizes = [
        sum(
            len(term.knots) * term.group_count
            for term in expected_goals.build_spline_terms(1, flag)
        )
        for flag in (True, False)
    ]
    assert (FORMAT_VERSION, situations.GRID_SHAPE, sizes) == (1, (2, 81, 11, 25), [237, 82])
