import json
from collections import Counter

import polars as pl
import pytest

import puckvalue as pv
from puckvalue.schema.constants import ACTION_TYPES

GAME_ID = 2023020001
IS_ACTION = pl.col("event_type").is_in(ACTION_TYPES)


def test_read_games_one_game_from_four_sources_agrees(real_data):
    directory, tables_directory = real_data / "nhl_api" / str(GAME_ID), real_data / "other_tables"
    feed = pv.read_games(directory / "play-by-play.json", list(directory.glob("T?0*.HTM")))
    key = ["period", "period_seconds", "event_type", "side", "zone", "player_id", "opponent_id"]

    def select_actions(games):
        events = games.events.filter(IS_ACTION, game_id=GAME_ID)
        lineups = pl.concat_list("home_on_ice", "away_on_ice").list.sort()
        return events.select(*key, on_ice=lineups)

    for source, expected_count in [
        (list(directory.glob("*.HTM")), 274),
        (tables_directory / "hockeyr_2023-24.csv", 265),
        (tables_directory / "evolving_hockey_pbp.csv", 265),
    ]:
        actual = select_actions(pv.read_games(source, players=feed.players))
        expected = select_actions(feed).unique(key, maintain_order=True)
        matched = actual.join(expected, on=key, nulls_equal=True)
        assert actual.height == matched.height == expected_count
        assert (matched["on_ice"] == matched["on_ice_right"]).mean() >= 0.96


def test_shift_chart_ice_time_matches_box_score(real_data):
    directory = real_data / "nhl_api" / "2023020204"
    games = pv.read_games(directory / "play-by-play.json", directory / "shiftcharts.json")
    teams = json.loads((directory / "boxscore.json").read_bytes())["playerByGameStats"]
    appearances = dict(games.appearances.select("player_id", "toi_seconds").rows())
    for player_stats in (
        player_stats for team in teams.values() for group in team.values() for player_stats in group
    ):
        minutes, seconds = map(int, player_stats["toi"].split(":"))
        assert appearances.get(player_stats["playerId"], 0) == pytest.approx(
            60 * minutes + seconds, abs=2
        )


def test_html_reports_goals_match_header_scores(real_data):
    games = pv.read_games(real_data / "html")
    assert len(games) == 67
    assert games.games["is_complete"].all()
    assert set(games.problems["kind"]) == {"impossible_strength", "incomplete_line_ups"}


def test_statsapi_counts_match_box_scores(real_data, statsapi_games):
    assert len(statsapi_games) == 1207
    in_play = statsapi_games.events.filter(~pl.col("is_shootout"))
    counts = Counter(in_play.select("game_id", "player_id", "event_type").rows())
    matches = []
    for game in statsapi_games.games["game_id"]:
        feed = json.loads((real_data / "statsapi" / "2014-15" / f"{game}.json").read_bytes())
        for team in feed["liveData"]["boxscore"]["teams"].values():
            for player_stats in team["players"].values():
                if skater_stats := player_stats["stats"].get("skaterStats"):
                    player = player_stats["person"]["id"]
                    goals, saved, hits = (counts[game, player, t] for t in ("goal", "shot", "hit"))
                    expected = skater_stats["goals"], skater_stats["shots"], skater_stats["hits"]
                    matches.append((goals, goals + saved, hits) == expected)
    assert sum(matches) / len(matches) >= 0.999


def test_penalty_tracker_manpower_matches_lineups(real_games):
    season = real_games.filter(season=2018)
    lineup_columns = pl.selectors.matches("on_ice|skaters|goalie|net_empty")
    inferred = pv.read_games(
        season.events.drop(lineup_columns).join(season.games, on="game_id")
    ).events
    has_both_goalies = IS_ACTION & ~pl.any_horizontal(
        "home_net_empty", "away_net_empty", "is_shootout"
    )
    is_equal = season.events["manpower_diff"] == inferred["manpower_diff"]
    assert season.events.filter(has_both_goalies).select(pl.len()).item() > 300_000
    assert season.events.select(pl.lit(is_equal).filter(has_both_goalies).mean()).item() >= 0.993
