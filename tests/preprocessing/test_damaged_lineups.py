"""Property: after random damage to real shifts or lineups, each result is right or null."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from puckvalue.io.files import list_files
from puckvalue.preprocessing.assembly import assemble_games
from puckvalue.preprocessing.reader import read_files
from puckvalue.schema.expressions import IS_ACTION, IS_PENALTY
from puckvalue.schema.records import Records

COPY_COUNT = 60
START, END, PLAYER = pl.col("start_seconds"), pl.col("end_seconds"), pl.col("player_id")
PLAYER_KEY = ["game_id", "player_id"]


def damage_shifts(records, rng):
    shifts = records.shifts.with_row_index().filter(END - START >= 25)
    shift = shifts.row(int(rng.integers(shifts.height)), named=True)
    shifts = records.shifts.with_row_index()
    is_shift, is_player = pl.col("index") == shift["index"], shift["player_id"] == PLAYER
    is_period = pl.col("period") == shift["period"]
    offset, cutoff = int(rng.integers(20, 90)), int(rng.integers(600, 1150))

    def delay(is_selected):
        return shifts.with_columns(pl.col("start_seconds", "end_seconds") + is_selected * offset)

    damaged = [
        shifts.filter(~is_shift),
        shifts.filter(~is_player),
        shifts.filter(~(is_player & is_period)),
        shifts.filter(~is_period),
        shifts.with_columns(pl.when(is_period).then(END.clip(0, cutoff)).otherwise(END)).filter(
            END >= START
        ),
        shifts.with_columns(END + is_shift * offset),
        delay(is_shift),
        delay(is_period),
        pl.concat([shifts, delay(is_shift).filter(is_shift)], how="vertical_relaxed"),
    ]
    return replace(
        records,
        shifts=damaged[rng.integers(len(damaged))].drop("index").cast(records.shifts.schema),
    )


def damage_lineups(records, rng):
    player = records.rosters.sort("player_id").row(
        int(rng.integers(records.rosters.height)), named=True
    )
    on_ice, goalie = (pl.col(f"{player['side']}_{name}") for name in ("on_ice", "goalie_id"))
    is_period = pl.col("period") == int(rng.integers(1, 4))
    is_selected = [pl.lit(True), is_period, is_period & (pl.col("period_seconds") > 900)][
        rng.integers(3)
    ]
    without_player = [
        on_ice.list.filter(pl.element() != player["player_id"]),
        pl.when(goalie != player["player_id"]).then(goalie),
    ]
    values = without_player if rng.random() < 0.7 else [None, None]
    columns = (
        pl.when(~is_selected).then(column).otherwise(value)
        for column, value in zip((on_ice, goalie), values, strict=True)
    )
    return replace(records, events=records.events.with_columns(columns))


def assemble_copies(copies):
    """Assemble each of `copies` as a game of its own, in one batch."""
    return assemble_games(
        Records.concat(
            [
                replace(
                    records,
                    games=records.games.with_columns(pl.col("game_id") // 10**4 * 10**4 + index),
                )
                for index, records in enumerate(copies, start=1)
            ]
        )
    )


def check_damaged_copies(records, damage, max_error_seconds, seed=0):
    """Return the fraction of ice times that remain known."""
    rng = np.random.default_rng(seed)
    expected = assemble_copies([records] * COPY_COUNT)
    actual = assemble_copies([damage(records, rng) for _ in range(COPY_COUNT)])
    assert not expected.problems["kind"].str.starts_with("incomplete").any()

    players = expected.appearances.join(actual.appearances, on=PLAYER_KEY, suffix="_actual")
    toi_error = (pl.col("toi_seconds") - pl.col("toi_seconds_actual")).abs()
    assert players.filter(toi_error > max_error_seconds).is_empty()
    assert players.filter(pl.col("plus_minus") != pl.col("plus_minus_actual")).is_empty()

    events = expected.events.with_columns(actual_diff=actual.events["manpower_diff"])
    # Only a lineup or the strength code can reveal an empty net.
    has_goalies = ~pl.col("home_net_empty") & ~pl.col("away_net_empty")
    actions = events.filter(IS_ACTION & ~IS_PENALTY & has_goalies)
    assert actions.filter(pl.col("manpower_diff") != pl.col("actual_diff")).is_empty()

    with_nulls = actual.appearances.filter(
        pl.any_horizontal(pl.col("toi_seconds", "plus_minus").is_null())
    )
    incomplete = actual.problems.filter(pl.col("kind").str.starts_with("incomplete"))
    assert set(with_nulls["game_id"]) <= set(incomplete["game_id"])
    new_problems = actual.problems.join(expected.problems, ["game_id", "message"], "anti")
    assert new_problems["game_id"].n_unique() > COPY_COUNT / 2
    return players["toi_seconds_actual"].is_not_null().mean()


@pytest.mark.slow
@pytest.mark.parametrize("has_box_score", [False, True])
def test_read_games_damaged_shifts_give_right_values_or_null(real_data, has_box_score):
    files = list_files([real_data / "nhl_api" / "2023020204"])
    records = read_files(file for file in files if has_box_score or "box" not in file.name)
    known_fraction = check_damaged_copies(records, damage_shifts, max_error_seconds=10)
    assert known_fraction == 1 if has_box_score else 0.3 < known_fraction < 1


@pytest.mark.slow
def test_read_games_damaged_lineups_give_right_values_or_null(real_data):
    records = read_files(list_files([real_data / "hockey_scraper" / "2018-19"])[:1])
    assert 0.3 < check_damaged_copies(records, damage_lineups, max_error_seconds=60) < 1
