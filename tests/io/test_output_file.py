import subprocess
import sys

import pytest

from puckvalue.exceptions import StorageError
from puckvalue.io.output_file import write_output_file

KILLED_WRITER_SCRIPT = """
import os, pathlib, sys
from puckvalue.io.output_file import write_output_file
with write_output_file(pathlib.Path(sys.argv[1]), "tables", False) as path:
    path.write_text("partial")
    os._exit(9)
"""


def write_text(path, text, producer="tables", overwrite=False):
    with write_output_file(path, producer, overwrite) as staged_path:
        staged_path.write_text(text)


def test_write_output_file_other_producer_raises_before_block(tmp_path):
    write_text(tmp_path / "a.csv", "games", "events")
    with pytest.raises(StorageError), write_output_file(tmp_path / "a.csv", "tables", False):
        pytest.fail("The block ran.")


def test_write_output_file_saved_during_block_is_preserved(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(StorageError), write_output_file(path, "tables", False) as staged_path:
        staged_path.write_text("export")
        path.write_text("notes")
    assert path.read_text() == "notes"


def test_write_output_file_killed_writer_staging_is_deleted_by_next_write(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER_SCRIPT, tmp_path / "a.csv"])
    assert list(tmp_path.glob(".puckvalue-*/output.csv"))
    write_text(tmp_path / "b.csv", "export")
    assert [path.name for path in tmp_path.iterdir()] == ["b.csv"]


def test_write_output_file_concurrent_writer_staging_is_preserved(tmp_path):
    with write_output_file(tmp_path / "a.csv", "tables", False) as staged_path:
        staged_path.write_text("first")
        write_text(tmp_path / "b.csv", "second")
    assert {path.read_text() for path in tmp_path.iterdir()} == {"first", "second"}
