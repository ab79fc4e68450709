import gzip
import io
import os
import random
import re
import zipfile

import format_fixtures as fixtures
import pytest
from format_fixtures import write_files
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.export.events import write_events
from puckvalue.io import archives, tables

SEED_COUNT = int(os.environ.get("PUCKVALUE_DAMAGE_ROUNDS", 2))
SOURCES = [*fixtures.build_formats(), "scraper", "csv", "parquet", "zip"]
INVALID_TOKENS = [
    b"",
    b"-1",
    b"0",
    b"99999999999999999999",
    b"1e400",
    b"40000",
    b"null",
    b"\xff",
    b'"',
    b"x",
]


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def truncate(data, rng):
    return data[: rng.randrange(len(data))]


def shuffle_lines(data, rng):
    head, *lines = re.split(rb"(?<=\n)|(?<=\}, )", data)
    return head + b"".join(rng.sample(lines, len(lines)))


def corrupt_tokens(data, rng):
    pattern = rng.choice([rb"\d+", rb"\w+"])
    rate = rng.choice([0.002, 0.02, 0.3])
    return re.sub(
        pattern, lambda match: rng.choice(INVALID_TOKENS) if rng.random() < rate else match[0], data
    )


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    directory = tmp_path_factory.mktemp("samples")
    files_by_source = {
        source: {name: text.encode() for name, text in files.items()}
        for source, files in (
            fixtures.build_formats() | {"scraper": {"a": build_game().write_csv()}}
        ).items()
    }
    for extension in ("csv", "parquet"):
        files_by_source[extension] = {
            "a": write_events(
                pv.read_games(build_game()), directory / f"a.{extension}"
            ).read_bytes()
        }
    return files_by_source | {"zip": {"a.zip": build_zip(files_by_source["nhl_api"])}}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("damage", [truncate, shuffle_lines, corrupt_tokens])
def test_read_games_damaged_input_gives_valid_games_or_input_error(
    tmp_path, samples, source, damage
):
    files = samples[source]
    control = pv.read_games(write_files(tmp_path, files))
    assert control.games.select("home_goals", "away_goals").rows() == [(2, 1)]
    for seed in range(SEED_COUNT):
        rng = random.Random(seed)
        name = rng.choice(sorted(files))
        write_files(tmp_path, files | {name: damage(files[name], rng)})
        try:
            games = pv.read_games(tmp_path)
        except pv.InputError as error:
            assert str(tmp_path) in str(error)
        else:
            assert_valid_events(games.events)


@pytest.mark.parametrize(
    ("source", "name"),
    [("html_report", "PL020001.HTM"), ("hockeyr", "season.csv"), ("scraper", "a"), ("csv", "a")],
)
def test_read_games_truncated_text_keeps_complete_rows(tmp_path, samples, source, name):
    data = samples[source][name]
    expected = pv.read_games(write_files(tmp_path, {name: data})).events
    games = pv.read_games(write_files(tmp_path, {name: data[: len(data) // 2]}))
    assert_valid_events(games.events)
    assert 0 < games.events.height < expected.height
    assert games.events["event_type"].equals(expected["event_type"].head(games.events.height))
    assert "incomplete_game" in games.problems["kind"]


def assert_valid_events(events):
    assert events["period_seconds"].is_between(0, 1200).all()
    assert events["game_id"].is_sorted()
    assert events.select("game_id", "event_number").is_unique().all()


@pytest.mark.parametrize(
    ("name", "build_content", "expected_message"),
    [
        ("a.gz", lambda: gzip.compress(bytes(2**23)) * 9, "larger than the limit"),
        ("a.zip", lambda: build_zip({"a": bytes(2**26 + 1)}), "larger than the limit"),
        (
            "a.zip",
            lambda: build_zip({"b": build_zip({"c": build_zip({"d": "x"})})}),
            "nested past the limit",
        ),
        ("a.json", lambda: '{"liveData":{"x":' + "[" * 10**7, "nested too deeply"),
    ],
    ids=["gzip", "zip", "archives", "json"],
)
def test_read_games_input_over_limit_raises(tmp_path, name, build_content, expected_message):
    with pytest.raises(pv.InputError, match=expected_message):
        pv.read_games(write_files(tmp_path, {name: build_content()}))


def test_read_games_over_row_or_archive_limit_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_ROWS", 5)
    with pytest.raises(pv.InputError, match="limit of 5 rows"):
        pv.read_games(build_game())
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 100)
    with pytest.raises(pv.InputError, match="larger than the limit"):
        pv.read_games(write_files(tmp_path, {"a.zip": build_zip({"a": build_game().write_csv()})}))
