import subprocess
import sys

import format_fixtures as fixtures
import pytest

import puckvalue as pv
from puckvalue.io.archives import list_entries
from puckvalue.preprocessing import workers
from puckvalue.schema.records import Records

pytestmark = pytest.mark.slow


def test_start_worker_parses_in_another_process(tmp_path, monkeypatch):
    (tmp_path / "plays.json").write_text(fixtures.build_api_plays())
    entries = list_entries([tmp_path / "plays.json"], None)
    expected = Records.concat(workers.read_batch(entries))
    monkeypatch.delattr(workers, "read_batch")
    with workers.start_worker() as parse_batch:
        assert Records.concat(parse_batch(entries)).events.equals(expected.events)


def test_start_worker_invalid_table_raises_in_parent(tmp_path):
    (tmp_path / "bad.csv").write_text("seconds_elapsed,ev_zone,ev_team,p1_id,event\n1,2,3,4,5\n")
    with workers.start_worker() as parse_batch, pytest.raises(pv.InputError, match="lacks"):
        parse_batch(list_entries([tmp_path / "bad.csv"], None))


def test_read_games_script_without_main_guard_runs_once(tmp_path):
    (tmp_path / "plays.json").write_text(fixtures.build_api_plays())
    (tmp_path / "script.py").write_text(
        "import puckvalue.preprocessing.reader as reader\n"
        "print('start', file=open('starts.txt', 'a'), flush=True)\n"
        "reader._BYTES_PER_WORKER = 1\n"
        "assert len(reader.read_games('plays.json')) == 1\n"
    )
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "starts.txt").read_text() == "start\n"
