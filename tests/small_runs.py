"""Runs of a few fictional games. As a script, rewrites the current format's stored fixture."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.storage import open_transaction
from puckvalue.storage.manifest import FORMAT_VERSION

STORED_RUNS_DIRECTORY = Path(__file__).parent / "stored"
FAST_OPTIONS = {"method": "published", "report": False}


@contextlib.contextmanager
def write_run(directory, settings=None, is_simulated=False):
    """Replace the run in `directory` with what the block writes, unless the block raises."""
    with open_transaction(directory, replace=True) as writer:
        writer.settings, writer.is_simulated = dict(settings or {}), is_simulated
        yield writer


def write_game(directory, number, season=2030, name=None, **overrides):
    directory.mkdir(exist_ok=True)
    path = directory / (name or f"{season}-{number}.csv")
    build_game(number=20000 + number, date=f"{season}-10-{number:02}", **overrides).write_csv(path)
    return path


def build_salaries(season, cap_hit=2e6, name="Player Number101"):
    return pl.DataFrame({"season": [season], "name": [name], "cap_hit": [cap_hit]})


def read_directory(directory):
    """Return the content of every file of the run in `directory`, by relative path."""
    paths = (path for path in directory.rglob("*") if ".puckvalue" not in path.parts)
    return {path.relative_to(directory): path.read_bytes() for path in paths if path.is_file()}


def assert_same_tables(actual, expected, ignored_names=()):
    assert set(actual.table_names).difference(ignored_names) == set(expected.table_names)
    for name in expected.table_names:
        assert_frame_equal(actual.table(name), expected.table(name), check_exact=True)


def write_stored_fixture():
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        paths = [write_game(Path("games"), number) for number in (1, 2)]
        pv.run(paths, "out", salaries=build_salaries(2030), **FAST_OPTIONS)
        shutil.rmtree("out/.puckvalue")
        shutil.make_archive(str(STORED_RUNS_DIRECTORY / f"run-{FORMAT_VERSION}"), "zip", "out")


if __name__ == "__main__":
    write_stored_fixture()
