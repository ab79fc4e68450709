import polars as pl
import pytest

from puckvalue.attribution.ranking import rank
from puckvalue.exceptions import UsageError

COLUMNS = ["season", "is_playoff", "player_id", "position", "teams", "games_played", "toi_seconds"]
SEASONS = pl.DataFrame(
    [
        (2017, False, 1, "F", "AAA", 80, 80_000, 30.0),
        (2017, True, 2, "D", "BBB", 7, 7_000, 1.0),
        (2018, False, 2, "D", "BBB", 80, 90_000, 10.0),
        (2018, False, 1, "F", "BBB/AAA", 80, 80_000, 10.0),
        (2018, False, 3, "F", "AA", 1, 300, 1.0),
        (2018, False, 4, "G", "AAA", 60, 200_000, 50.0),
        (2018, False, 5, None, "AAA", 70, 70_000, -2.0),
        (2018, False, 6, "F", "AAA", 70, 70_000, None),
    ],
    schema=[*COLUMNS, "direct"],
    orient="row",
).with_columns(
    direct_per_hour=pl.col("direct") / pl.col("toi_seconds") * 3600,
    direct_per_game=pl.col("direct") / pl.col("games_played"),
    net=pl.lit(None, pl.Float64),
)


def rank_player_ids(table=SEASONS, **options):
    return rank(table, **options)["player_id"].to_list()


def test_rank_defaults_select_latest_skaters_with_tied_ranks():
    assert rank(SEASONS).select("rank", "player_id").rows() == [(1, 1), (1, 2), (3, 3), (4, 5)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"position": "g"}, [4]),
        ({"position": "F"}, [1, 3]),
        ({"season": 2017}, [1]),
        ({"playoffs": True}, [2]),
        ({"team": "bbb"}, [1, 2]),
        ({"team": "AA"}, [3]),
        ({"min_minutes": 1400}, [2]),
        ({"top": 1}, [1]),
    ],
)
def test_rank_filter_selects_expected_players(options, expected):
    assert rank_player_ids(**options) == expected


def test_rank_rate_metric_excludes_call_up_unless_min_minutes_is_zero():
    assert rank_player_ids(metric="direct_per_hour") == [1, 2, 5]
    assert rank_player_ids(metric="direct_per_hour", min_minutes=0) == [3, 1, 2, 5]


def test_rank_default_minimum_is_league_wide_and_scales_with_ice_time():
    assert rank_player_ids(metric="direct_per_hour", team="AA") == []
    short_season = SEASONS.with_columns(pl.col("toi_seconds") // 80)
    assert rank_player_ids(short_season, metric="direct_per_hour") == [1, 2, 5]


def test_rank_null_ice_time_qualifies_by_games_played():
    seasons_without_toi = SEASONS.with_columns(toi_seconds=pl.lit(None, pl.Int32))
    assert rank_player_ids(seasons_without_toi, metric="direct_per_game") == [1, 2, 5]
    with pytest.raises(UsageError, match="omit min_minutes"):
        rank(seasons_without_toi, min_minutes=10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "grit"}, "direct, direct_per_hour, direct_per_game\\."),
        ({"metric": "net"}, "no metric 'net'"),
        ({"season": 1999}, "2017, 2018"),
        ({"team": "ZZZ"}, "AA, AAA, BBB"),
        ({"position": "X"}, "F, D, G, C, LW, RW"),
        ({"position": "C"}, "summarize_players; this one lacks detailed_position"),
        ({"handedness": "L"}, "lacks handedness"),
        ({"top": 0}, "top must be an integer of at least 1"),
    ],
)
def test_rank_invalid_argument_lists_valid_values(options, message):
    with pytest.raises(UsageError, match=message):
        rank(SEASONS, **options)


def test_rank_table_without_key_columns_raises():
    with pytest.raises(UsageError, match="lacks season"):
        rank(pl.DataFrame({"player_id": [1], "direct": [0.5]}))
