import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from small_runs import write_run

from puckvalue.exceptions import StorageError
from puckvalue.storage import amend_run, open_run
from puckvalue.storage.manifest import FORMAT_VERSION


def write_contents(writer, value, tables, pages):
    for name in tables:
        writer.write_table(name, pl.DataFrame({"number": [value]}))
    for name in pages:
        page = writer.directory / "report" / name
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(str(value))


def write_first_run(run_directory, is_simulated=False):
    with write_run(run_directory, {"number": 1}, is_simulated) as writer:
        write_contents(writer, 1, ["games", "verdicts"], ["index.html", "old/a.html"])


def write_second_run(run_directory):
    with write_run(run_directory, {"number": 2}, False) as writer:
        write_contents(writer, 2, ["ratings"], ["index.html", "new/b.html"])
        # A partitioned table replaces a file of the same name.
        writer.write_table("games", pl.DataFrame({"number": [2]}), season=2030)


FIRST_CONTENTS = {"games": 1, "verdicts": 1, "report/index.html": 1, "report/old/a.html": 1}
SECOND_CONTENTS = {"games": 2, "ratings": 2, "report/index.html": 2, "report/new/b.html": 2}


def read_contents(run_directory):
    """Open the run, and return the value in every table and report page on disk."""
    run = open_run(run_directory)
    assert sorted(path.stem for path in run_directory.glob("*.parquet")) == run.table_names
    pages = (run_directory / "report").rglob("*.html")
    return {name: run.table(name).item() for name in run.table_names} | {
        page.relative_to(run_directory).as_posix(): int(page.read_text()) for page in pages
    }


@pytest.fixture
def run_directory(tmp_path):
    write_first_run(tmp_path / "out [1]")
    return tmp_path / "out [1]"


def test_write_run_over_stored_run_replaces_it_and_keeps_user_files(run_directory):
    user_files = [run_directory / "notes.txt", run_directory / "report" / "old" / "notes.txt"]
    for path in user_files:
        path.write_text("user content")
    write_second_run(run_directory)
    assert read_contents(run_directory) == SECOND_CONTENTS
    assert open_run(run_directory).settings == {"number": 2}
    assert [path.read_text() for path in user_files] == ["user content", "user content"]
    assert [path.name for path in run_directory.glob(".*")] == [".puckvalue"]


def test_amend_run_keeps_files_until_removed(run_directory):
    with amend_run(run_directory) as writer:
        write_contents(writer, 3, ["backtest"], [])
    assert read_contents(run_directory) == FIRST_CONTENTS | {"backtest": 3}
    with amend_run(run_directory) as writer:
        writer.remove_path("report")
        write_contents(writer, 4, [], ["index.html"])
    assert read_contents(run_directory) == {
        "games": 1,
        "verdicts": 1,
        "backtest": 3,
        "report/index.html": 4,
    }
    assert not (run_directory / "report" / "old").exists()
    assert open_run(run_directory).settings == {"number": 1}


def test_write_table_when_simulated_adds_flag_only_on_disk(tmp_path):
    write_first_run(tmp_path, is_simulated=True)
    with amend_run(tmp_path) as writer:
        write_contents(writer, 3, ["backtest"], [])
    assert pl.read_parquet(tmp_path / "backtest.parquet").row(0) == (3, True)
    assert open_run(tmp_path).scan("backtest").collect().columns == ["number"]


@pytest.mark.parametrize("name", ["games.parquet", "report/index.html", "report", "run.json"])
def test_reserve_paths_with_conflicting_user_file_raises(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("user content")
    with pytest.raises(StorageError, match=name), write_run(tmp_path, {}, False) as writer:
        writer.reserve_paths(["games.parquet", "report/index.html"])
        pytest.fail("the work started")
    assert (tmp_path / name).read_text() == "user content"


def test_commit_with_conflicting_user_file_keeps_previous_run(run_directory):
    (run_directory / "report" / "new").mkdir()
    (run_directory / "report" / "new" / "b.html").write_text("9")
    with pytest.raises(StorageError, match=r"not listed in run\.json"):
        write_second_run(run_directory)
    assert read_contents(run_directory) == FIRST_CONTENTS | {"report/new/b.html": 9}


def test_write_run_while_locked_raises_and_allows_readers(run_directory):
    with write_run(run_directory, {}, False) as writer:
        write_contents(writer, 5, ["games"], [])
        with pytest.raises(StorageError, match="Another puckvalue"):
            write_second_run(run_directory)
        assert read_contents(run_directory) == FIRST_CONTENTS
    assert read_contents(run_directory) == {"games": 5}


class SimulatedCrash(BaseException):
    pass


def test_commit_crashing_at_any_step_leaves_one_complete_run(run_directory, tmp_path, monkeypatch):
    """Every file system mutation from `crash_step` on raises, which simulates a process exit."""
    outcomes = []
    for crash_step in itertools.count():
        trial_directory = Path(shutil.copytree(run_directory, tmp_path / str(crash_step)))
        steps = itertools.count()

        def inject_crash(function, steps=steps, crash_step=crash_step):
            def wrapper(*arguments, **options):
                if next(steps) >= crash_step:
                    raise SimulatedCrash
                return function(*arguments, **options)

            return wrapper

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir", "mkdir"):
                patch.setattr(Path, name, inject_crash(getattr(Path, name)))
            try:
                write_second_run(trial_directory)
                break
            except SimulatedCrash:
                pass
        outcomes.append(read_contents(trial_directory))
    assert [state for state, _ in itertools.groupby(outcomes)] == [FIRST_CONTENTS, SECOND_CONTENTS]


def write_in_subprocess(run_directory, body):
    script = (
        "import os, resource, sys, polars as pl\n"
        "from puckvalue.storage import open_transaction\n"
        f"with open_transaction(sys.argv[1], replace=True) as writer:\n    {body}"
    )
    return subprocess.run(
        [sys.executable, "-c", script, run_directory], capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_write_run_when_killed_releases_lock_and_discards_staging(run_directory):
    body = "writer.write_table('games', pl.DataFrame({'a': [0]})); os.kill(os.getpid(), 9)"
    assert write_in_subprocess(run_directory, body).returncode == -9
    assert read_contents(run_directory) == FIRST_CONTENTS
    with amend_run(run_directory):
        pass
    assert read_contents(run_directory) == FIRST_CONTENTS
    assert not list((run_directory / ".puckvalue").rglob("*.parquet"))


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file sizes")
@pytest.mark.parametrize(
    "statement",
    [
        "writer.write_table('games', pl.select(a=pl.int_range(100_000)))",
        "(writer.directory / 'page').write_bytes(bytes(100_000))",
    ],
)
def test_write_run_exceeding_file_size_limit_keeps_previous_run(run_directory, statement):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    stderr = write_in_subprocess(run_directory, f"{limit}; {statement}").stderr
    assert "StorageError: Cannot write to" in stderr
    assert read_contents(run_directory) == FIRST_CONTENTS


def test_open_run_without_pending_commit_writes_nothing(run_directory):
    shutil.rmtree(run_directory / ".puckvalue")
    assert read_contents(run_directory) == FIRST_CONTENTS
    assert not (run_directory / ".puckvalue").exists()


def test_scan_with_corrupt_or_missing_file_raises(run_directory):
    path = run_directory / "games.parquet"
    original = path.read_bytes()
    for offset in range(0, len(original), 7):
        path.write_bytes(original[:offset] + bytes([original[offset] ^ 1]) + original[offset + 1 :])
        with pytest.raises(StorageError, match=r"games\.parquet is damaged"):
            open_run(run_directory).scan("games")
    path.unlink()
    with pytest.raises(StorageError, match=r"games\.parquet is missing"):
        open_run(run_directory).table("games")


def test_table_after_run_is_replaced_raises(run_directory):
    run = open_run(run_directory)
    write_second_run(run_directory)
    with pytest.raises(StorageError, match="open it again"):
        run.table("games")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1, "files": 0}, "upgrade puckvalue"),
        ({"files": {"../notes.txt": None}}, "outside the run directory"),
        ({"settings": None}, "damaged"),
    ],
)
@pytest.mark.parametrize("operation", [open_run, write_second_run])
def test_manifest_when_invalid_is_neither_read_nor_replaced(
    run_directory, change, message, operation
):
    path = run_directory / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(StorageError, match=message):
        operation(run_directory)


def test_open_run_without_manifest_suggests_run_command(tmp_path):
    with pytest.raises(StorageError, match="puckvalue run"):
        open_run(tmp_path)
