from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import puckvalue as pv
from puckvalue.cli import main


@pytest.fixture(scope="module")
def season_games(league_run):
    return league_run.table("player_games").filter(
        pl.col("season") == pl.max("season"), ~pl.col("is_playoff")
    )


@pytest.fixture(scope="module")
def pair(league_run):
    """The latest season's row of `pairs` with the most ice time."""
    return league_run.table("pairs").sort("season", "toi_seconds").row(-1, named=True)


@pytest.fixture(scope="module")
def middle_date(season_games):
    dates = season_games["date"].unique().sort()
    return dates[len(dates) // 2]


def test_summarize_players_no_filter_equals_stored_season(league_run):
    totals = pv.summarize_players(league_run)
    season = totals["season"][0]
    expected = league_run.table("player_seasons").filter(season=season, is_playoff=False)
    assert_frame_equal(totals.select(expected.columns), expected)
    assert totals["war"].sum() == pytest.approx(
        league_run.table("war").filter(season=season)["war"].sum()
    )


def test_summarize_players_adjacent_ranges_sum_to_season(league_run, middle_date):
    earlier = pv.summarize_players(league_run, as_of=middle_date)
    later = pv.summarize_players(league_run, start_date=str(middle_date))
    columns = pl.col("games_played", "goals", "war", "cf", "xga").sum()
    assert earlier.height and later.height
    assert_frame_equal(
        pl.concat([earlier, later]).select(columns),
        pv.summarize_players(league_run).select(columns),
    )
    assert_frame_equal(
        earlier, pv.summarize_players(league_run, end_date=middle_date - timedelta(1))
    )


def test_summarize_players_as_of_gives_pregame_rating(league_run, season_games, middle_date):
    appearance = season_games.filter(date=middle_date).row(0, named=True)
    key = {name: appearance[name] for name in ("game_id", "player_id")}
    totals = pv.summarize_players(league_run, as_of=middle_date).filter(player_id=key["player_id"])
    expected = league_run.table("pregame_ratings").filter(**key)["rating"].item()
    assert totals.select("rating", "low").row(0) == (expected, None)


def test_compare_last_games_keeps_order_and_latest_games(league_run, season_games, pair):
    player_ids = pair["player_ids"][::-1]
    totals = pv.compare(league_run, player_ids, last_games=3)
    assert totals["player_id"].to_list() == player_ids
    expected = season_games.filter(player_id=player_ids[0]).sort("date").tail(3)["direct"].sum()
    assert totals.select("games_played", "direct").row(0) == (3, pytest.approx(expected))


def test_split_player_strengths_sum_to_ice_time_and_goals_balance(league_run, pair):
    player_id = pair["player_ids"][0]
    by_strength = pv.split_player(league_run, player_id, "strength")
    by_team = pv.split_player(league_run, player_id, "team")
    seconds = dict(by_strength.select("strength", "on_ice_seconds").rows())
    assert seconds.pop("all") == pytest.approx(sum(seconds.values()))
    assert sum(seconds.values()) == pytest.approx(by_team["toi_seconds"].sum(), rel=0.02)
    league_totals = pv.summarize_players(league_run)
    assert league_totals["gf"].sum() == league_totals["ga"].sum() > 0


def test_split_by_teammate_agrees_with_pairs_and_player_totals(league_run, pair):
    splits = pv.split_by_teammate(league_run, *pair["player_ids"])
    together = splits.filter(split="together").row(0, named=True)
    assert together["on_ice_seconds"] == pytest.approx(pair["toi_seconds"], abs=1)
    assert together["cf"] - together["ca"] == pair["attempt_diff"]
    player = pv.compare(league_run, pair["player_ids"], team=pair["team"]).row(0, named=True)
    assert splits.filter(pl.col("split") != "teammate_only")["cf"].sum() == player["cf"]


def test_rank_position_handedness_and_rate_against_select_and_order(league_run):
    totals = pv.summarize_players(league_run).with_columns(
        detailed_position=pl.when(pl.col("player_id") % 2 == 0).then(pl.lit("C")),
        handedness=pl.when(pl.col("player_id") % 3 == 0).then(pl.lit("R")),
    )
    ranking = pv.rank(totals, "xga_per_60", position="c", handedness="r")
    assert ranking.height > 1
    assert (ranking["player_id"] % 6 == 0).all()
    assert ranking["xga_per_60"].is_sorted()


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"as_of": "1990-01-01"}, "Dates: 20"),
        ({"start_date": "soon"}, "start_date must be a date"),
        ({"start_date": "2019-02-01", "end_date": "2019-01-01"}, "must not be after"),
        ({"last_games": 0}, "at least 1"),
        ({"strength": "6v6"}, "5v5, power_play"),
        ({"last": 3}, "last_games"),
    ],
)
def test_summarize_players_invalid_filter_raises(league_run, filters, message):
    with pytest.raises(pv.UsageError, match=message):
        pv.summarize_players(league_run, **filters)


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("compare {run} {player} {teammate} --last-games 5", "last 5 games"),
        ("player {player} {run} --teammate {teammate}", "together"),
        ("player {run} {player} --split strength", "power_play"),
        ("player {run} {player} --split team", "xGF%"),
        ("player {player} --as-of {date} --out {run}", "Rating"),
        ("rank {run} --metric war_finishing", "war_finishing"),
        ("rank --strength power_play {run}", "xGF%"),
    ],
)
def test_command_run_directory_in_any_position_prints_split(
    league_run, pair, middle_date, command, expected_text, capsys
):
    player, teammate = pair["player_ids"]
    values = {
        "run": league_run.directory,
        "player": player,
        "teammate": teammate,
        "date": middle_date,
    }
    assert main([word.format(**values) for word in command.split()]) == 0
    assert expected_text in capsys.readouterr().out
