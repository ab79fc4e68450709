import json

import polars as pl
import pytest
from scraper_rows import build_game

import puckvalue as pv


@pytest.fixture(scope="module")
def published_model():
    return pv.fit(pv.read_games(build_game()), "published")


def edit_manifest(directory, **changes):
    path = directory / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_save_smoothed_model_uses_the_names_of_format_version_1(league_model, tmp_path):
    league_model.save(tmp_path)
    manifest = json.loads((tmp_path / "model.json").read_text())
    assert manifest["format_version"] == 1
    assert manifest["facts"]["columns"] == list(pv.DEFAULT_FEATURES)
    expected_keys = ["rinks", "placed", "unplaced", "penalty_shot", "blocked_shot"]
    assert list(manifest["facts"]["danger"]) == expected_keys
    columns = {
        name: list(pl.read_parquet_schema(tmp_path / file_name))
        for name, file_name in manifest["files"].items()
    }
    excess_columns = [f"surplus_{index}" for index in range(4)]
    assert columns == {
        "situations": ["values", "wins"],
        "plays": ["play", "count", *excess_columns, "depth", *pv.DEFAULT_FEATURES],
        "spots": ["surplus"],
    }


def test_save_over_a_model_replaces_only_its_files(league_model, published_model, tmp_path):
    (tmp_path / "notes.txt").touch()
    league_model.save(tmp_path)
    published_model.save(tmp_path)
    names = sorted(path.name.partition("-")[0] for path in tmp_path.iterdir())
    assert names == ["links", "model.json", "nodes", "notes.txt"]


def test_save_over_a_foreign_manifest_raises_and_keeps_it(published_model, tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(pv.StorageError, match="Cannot overwrite"):
        published_model.save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "{}"


def test_load_model_corrupt_table_names_the_file(published_model, tmp_path):
    published_model.save(tmp_path)
    next(tmp_path.glob("nodes-*")).write_bytes(b"PAR1")
    with pytest.raises(pv.StorageError, match=r"nodes-.* is damaged"):
        pv.load_model(tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "other"}, "not a puckvalue model"),
        ({"format_version": 99}, "format version 99"),
        ({"method": "neural"}, "is damaged"),
        ({"facts": {}}, "is damaged"),
        ({"facts": {"games": 1, "danger": {"rinks": 3}}}, "is damaged"),
    ],
)
def test_load_model_invalid_manifest_raises(league_model, tmp_path, changes, message):
    league_model.save(tmp_path)
    edit_manifest(tmp_path, **changes)
    with pytest.raises(pv.StorageError, match=message):
        pv.load_model(tmp_path)
