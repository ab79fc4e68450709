import polars as pl
import pytest
from scraper_rows import HOME, build_full_game, build_game, build_row

import puckvalue as pv
from puckvalue.io import files

TEXT = build_game().write_csv()


def build_csv_with_row(extra_row):
    rows = build_full_game()
    return build_game([*rows[:8], extra_row, *rows[8:]]).write_csv()


@pytest.mark.parametrize(
    ("text", "expected_kinds", "game_count"),
    [
        (TEXT.splitlines()[0] + "\n", {"empty_file"}, 1),
        ("", {"unrecognised_file"}, 1),
        ("notes to self", {"unrecognised_file"}, 1),
        (TEXT[: len(TEXT) // 2], {"cut_off_file", "incomplete_game"}, 2),
        (TEXT.replace("ICING", '"ICING'), {"unreadable_file"}, 1),
        (TEXT + TEXT.split("\n", 1)[1], {"duplicate_game"}, 2),
        (build_game(number=20002).write_csv(), {"duplicate_game"}, 1),
        (build_game(number=10001).write_csv(), {"exhibition_game"}, 1),
        (build_game(date="soon").write_csv(), {"unknown_game"}, 1),
        (build_csv_with_row(build_row("ZAMBONI", 1, 410)), {"unknown_event"}, 2),
        (
            build_csv_with_row(build_row("HIT", 1, 410, "HOM", "Off", [101], HOME[:2])),
            {"impossible_strength"},
            2,
        ),
        (
            build_csv_with_row(build_row("HIT", 1, 410, "HOM", "Off", [101], Strength="5x9")),
            {"impossible_strength"},
            2,
        ),
        (build_csv_with_row(build_row("HIT", 1, -960, "HOM", "Off", [101])), {"bad_clock"}, 2),
        (build_csv_with_row(build_row("HIT", 1, 410, "???", "Off")), {"unknown_team"}, 2),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else "",
)
def test_read_games_bad_file_reports_problem_and_reads_other_files(
    tmp_path, text, expected_kinds, game_count
):
    (tmp_path / "bad.csv").write_text(text)
    build_game(number=20002).write_csv(tmp_path / "all_good.csv")
    games = pv.read_games(tmp_path)
    assert set(games.problems["kind"]) == expected_kinds
    assert set(games.problems["file"]) == {str(tmp_path / "bad.csv")}
    assert len(games) == game_count
    assert games.events.filter(game_id=2030020002).height == len(build_full_game())


def test_read_games_impossible_strength_uses_penalty_clock(tmp_path):
    (tmp_path / "game.csv").write_text(
        build_csv_with_row(build_row("HIT", 1, 410, "HOM", "Off", [101], [101]))
    )
    assert pv.read_games(tmp_path).events.filter(event_type="hit")["manpower_diff"].item() == 1


def test_read_games_duplicate_game_keeps_copy_with_more_events():
    games = pv.read_games([build_game(build_full_game()[:9]), build_game()])
    assert games.events.height == len(build_full_game())


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (build_game().drop("Ev_Zone").write_csv(), "lacks the column ev_zone"),
        (build_game().drop("homePlayer3_id").write_csv(), "lacks the column homeplayer3_id"),
        (TEXT.splitlines()[0], "header and no rows"),
        ("a,b\n1,2\n", "known format"),
    ],
    ids=["zone", "slot", "header", "other"],
)
def test_read_games_no_usable_game_names_file_and_cause(tmp_path, text, expected_message):
    (tmp_path / "only.csv").write_text(text)
    with pytest.raises(pv.InputError, match=rf"only\.csv.*{expected_message}"):
        pv.read_games(tmp_path)


def test_read_games_missing_path_or_empty_directory_names_path(tmp_path):
    with pytest.raises(pv.InputError, match="absent: no such file"):
        pv.read_games(tmp_path / "absent")
    with pytest.raises(pv.InputError, match=tmp_path.name):
        pv.read_games(tmp_path)


def test_read_games_file_over_size_limit_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "game.csv").write_text(TEXT)
    with pytest.raises(pv.InputError, match="larger than the limit"):
        pv.read_games(tmp_path)


def test_read_games_no_on_ice_columns_gives_nulls():
    games = pv.read_games(build_game().select(~pl.selectors.matches("Player|Goalie")))
    assert games.events["home_on_ice"].null_count() == games.events.height
    assert games.appearances["toi_seconds"].null_count() == games.appearances.height
