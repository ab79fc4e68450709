"""Runs with missing inputs: every page renders and names the input that it needs."""

from dataclasses import replace

import polars as pl
import pytest

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def nullify_columns(table, *names):
    return table.with_columns(pl.lit(None, table[name].dtype).alias(name) for name in names)


def read_all_pages(report_page, site, games):
    game = games.games.row(-1, named=True)
    player_id = games.events.filter(game_id=game["game_id"], event_type="shot")["player_id"][0]
    routes = [
        f"player?id={player_id}",
        f"compare?ids={player_id}&last=1",
        f"game?id={game['game_id']}",
        f"team?id={game['home_team']}",
    ]
    routes += ["leaders", "teams", "games", "actions", "pay", "league", "trust"]
    texts = {}
    for route in routes:
        texts[route.split("?")[0]] = report_page.navigate(site, route)
        assert report_page.find_layout_faults() == [], route
    for text in texts.values():
        assert not any(
            token in text for token in ("undefined", "NaN", "null", "No such", "Simulated")
        )
    return texts


def test_report_without_optional_columns_names_missing_inputs(
    report_page, write_report_for, league
):
    single_game = league.games.filter(game_id=league.games.games["game_id"][0])

    minimal_games = replace(
        single_game,
        games=nullify_columns(single_game.games, "date"),
        events=nullify_columns(
            single_game.events, "x_feet", "y_feet", "home_on_ice", "away_on_ice"
        ),
        appearances=nullify_columns(single_game.appearances, "toi_seconds", "plus_minus"),
        players=nullify_columns(single_game.players, "position", "birth_date"),
    )
    texts = read_all_pages(
        report_page, write_report_for(minimal_games, method="published"), minimal_games
    )
    assert "--salaries" in texts["pay"] and "--salaries" in texts["player"]
    assert "players on the ice" in texts["team"] and "players on the ice" in texts["player"]
    assert "coordinates" in texts["actions"] and "coordinates" in texts["player"]
    assert "no chance of winning" in texts["game"]
    assert "season before" in texts["league"] and "puckvalue backtest" in texts["league"]
    assert "puckvalue evaluate" in texts["trust"]
    assert "Minutes" not in texts["leaders"]
    assert "Net and Collective are left out" in texts["leaders"]
    assert "allows for teammates" not in texts["leaders"] + texts["player"]


def test_report_with_playoffs_win_reward_and_limited_detail_renders(
    report_page, write_report_for, league, monkeypatch
):
    monkeypatch.setattr("puckvalue.report.site.DETAILED_SEASON_COUNT", 1)
    subset = league.games.filter(pl.col("game_id") % 1000 <= 12)
    is_playoff = pl.col("game_id") == pl.col("game_id").max()
    games = replace(subset, games=subset.games.with_columns(is_playoff=is_playoff))
    site = write_report_for(games, method="published", reward="win")
    last_id, first_id = games.games["game_id"][-1], games.games["game_id"][0]
    assert "Leaders, 2031-32\n" in report_page.navigate(site)
    report_page.navigate(site, "leaders?season=2031-playoffs")
    text = report_page.page.text_content("main")
    assert "2031-32 playoffs" in text and "wins per 60" in text and "80% interval" not in text
    report_page.navigate_by(report_page.page.locator("td.name a").first.click)
    assert "form" in report_page.get_chart_names()
    assert "Chance of winning" in report_page.navigate(
        site, f"game?id={last_id}&season=2031-playoffs&period=2"
    )
    assert report_page.get_chart_names() == {"win_chance", "ticker", "shot_map"}
    assert "--all-seasons" in report_page.navigate(site, f"game?id={first_id}")
    assert not list(site.parent.glob("data/2030-games-*"))


def test_report_without_players_or_actions_shows_notices(report_page, write_report_for, league):
    two_games = league.games.filter(pl.col("game_id") <= league.games.games["game_id"][1])
    first_id, second_id = two_games.games["game_id"]
    events = two_games.events.filter(
        (pl.col("game_id") == first_id) | (pl.col("event_number") == 1)
    )
    player_id_columns = [name for name in events.columns[1:] if name.endswith(("_id", "_on_ice"))]
    anonymous_games = replace(
        two_games,
        events=nullify_columns(events, *player_id_columns),
        appearances=two_games.appearances.clear(),
        players=two_games.players.clear(),
    )
    site = write_report_for(anonymous_games, method="published")
    assert "which player" in report_page.navigate(site) and "which player" in report_page.navigate(
        site, "league"
    )
    assert "The value ticker" in report_page.navigate(site, f"game?id={first_id}")
    assert "no action" in report_page.navigate(site, f"game?id={second_id}")
