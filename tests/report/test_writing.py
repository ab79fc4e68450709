import base64
import shutil
import zlib

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.cli import main

pytestmark = pytest.mark.slow


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


def test_report_command_from_stored_tables_writes_identical_files(run, tmp_path, capsys):
    copy = shutil.copytree(run.directory, tmp_path / "copy")
    (copy / "report" / "site.js").unlink()
    assert main(["report", "--out", str(copy), "--all-seasons"]) == 0
    assert capsys.readouterr().out.strip() == str(copy / "report" / "index.html")
    assert read_files(copy / "report") == read_files(run.directory / "report")
    assert pv.open_run(copy).table_names == run.table_names


def test_report_command_without_run_fails(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 1
    assert "holds no run" in capsys.readouterr().err


def test_update_report_html_in_player_name_is_escaped(site):
    html = site.read_text()
    assert "alert(1)" in html and "<script>alert" not in html and "<img" not in html


def test_update_report_paths_in_problems_omit_directories(tables, rules, store_run):
    messages = [
        "skipped: the same game was read from C:\\My secret\\2.csv",
        "cannot be read ([Errno 13] Permission denied: '/home/secret/3.csv')",
        "any wording that mentions \\\\server\\secret\\4.csv, then more",
        "a copy of secret files/5.csv",
    ]
    problems = {"file": "secret files/1.csv", "game_id": 1, "kind": "odd", "message": messages}
    run = store_run(tables | {"problems": pl.DataFrame(problems)}, rules)
    payload = (run.directory / "report" / "data" / "diagnostics.js").read_text().split('"')[3]
    diagnostics = zlib.decompress(base64.b64decode(payload)).decode()
    assert '"1.csv"' in diagnostics and "secret" not in diagnostics
    assert "read from 2.csv" in diagnostics and "denied: '3.csv'" in diagnostics
    assert "mentions 4.csv, then more" in diagnostics and "a copy of 5.csv" in diagnostics
