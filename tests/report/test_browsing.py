import polars as pl
import pytest

import puckvalue as pv
from puckvalue.report.pages.splits import RATIOS

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture(scope="module")
def latest_season(tables):
    seasons = tables["player_seasons"]
    return seasons.filter(season=seasons["season"].max(), is_playoff=False)


def test_leaders_page_on_load_requests_no_data_or_chart_library(report_page, site):
    report_page.navigate(site)
    files = {
        url.split("#")[0].rsplit("/", 1)[1] for url in report_page.request_urls if "file:" in url
    }
    assert files == {"index.html", "site.css", "site.js"}
    assert (
        report_page.page.locator(".interval").count() == len(report_page.get_player_names()) == 25
    )


def test_leaders_page_after_reload_keeps_sort_and_filters(report_page, site, tables):
    team = "N/S"
    report_page.navigate(site)
    report_page.page.select_option("#team", team)
    report_page.page.select_option("#position", "D")
    report_page.page.fill("#minutes", "100")
    report_page.page.locator("th button", has_text="Net").first.dispatch_event("click")
    expected = (
        tables["player_games"]
        .filter(season=2031, is_playoff=False, team=team, position="D")
        .group_by("player_id", "name")
        .agg(pl.sum("toi_seconds", "net"))
        .filter(pl.col("toi_seconds") >= 6000)
    )
    expected_names = expected.sort("net", descending=True)["name"].to_list()
    assert len(expected_names) > 3 and report_page.get_player_names() == expected_names
    report_page.page.reload()
    report_page.wait_for_render()
    assert report_page.get_player_names() == expected_names
    report_page.page.get_by_role("button", name="Net").first.press("Enter")
    assert report_page.get_player_names() == expected_names[::-1]


def test_season_select_on_change_loads_that_season(report_page, site, tables):
    expected = tables["ratings"].filter(season=2030, position="G").sort("rating", descending=True)
    report_page.navigate(site, "leaders?position=G&minutes=0&sort=rating")
    assert "Leaders, 2030-31" in report_page.navigate_by(
        lambda: report_page.page.select_option("#season", "2030")
    )
    assert report_page.get_player_names() == expected["name"].to_list()


def test_name_filter_with_goalie_name_matches_goalie(report_page, site, latest_season):
    name = latest_season.filter(position="G").sort("toi_seconds")["name"][0]
    report_page.navigate(site)
    report_page.page.fill("#name", name.upper())
    assert report_page.get_player_names() == [name]


def test_keyboard_navigation_from_search_reaches_best_play(
    report_page, site, tables, latest_season
):
    player = (
        latest_season.filter(~pl.col("name").str.contains("<")).sort("goals").row(-1, named=True)
    )
    report_page.navigate(site)
    report_page.page.focus("#search-input")
    report_page.page.keyboard.type(player["name"])
    text = report_page.navigate_by(lambda: report_page.page.keyboard.press("Enter"))
    assert report_page.page.inner_text("h1") == player["name"]
    assert f"{player['direct']:+.2f}".replace("-", "\N{MINUS SIGN}") in text
    assert not any("-games-" in url for url in report_page.request_urls)

    best_play = report_page.page.get_by_role("region", name="Best plays").get_by_role("link").first
    report_page.navigate_by(lambda: best_play.press("Enter"))
    credits = tables["credits"].filter(
        pl.col("game_id") > 2031 * 10**6, player_id=player["player_id"]
    )
    plays = credits.drop_nulls("event_number").group_by("game_id", "event_number")
    game_id, event_number, _ = plays.agg(pl.sum("credit")).sort("credit").row(-1)
    assert f"id={game_id}&season=2031&play={event_number}" in report_page.page.url
    game = tables["games"].filter(game_id=game_id).row(0, named=True)
    score = "{away_team} {away_goals} at {home_team} {home_goals}".format(**game)
    assert report_page.page.inner_text("h1").startswith(score)
    assert player["name"] in report_page.page.inner_text("#selected-play")
    assert sum("-games-" in url for url in report_page.request_urls) == 1


def test_injection_name_in_search_and_tooltip_renders_as_text(
    report_page, site, tables, injection_names_by_id
):
    player_id, name = list(injection_names_by_id.items())[1]
    goal = tables["actions"].filter(player_id=player_id, event_type="goal", is_shootout=False)
    report_page.navigate(site, f"game?id={goal['game_id'][0]}")
    report_page.page.fill("#search-input", "onerror")
    assert report_page.page.inner_text("#search-results a").startswith(name)
    tooltips = []
    for mark in report_page.page.locator("[data-chart=win_chance] path[aria-label*=Minutes]").all():
        mark.hover(force=True)
        tooltips.append(report_page.page.inner_text("#vg-tooltip-element"))
    assert any(name in text and "Goal" in text for text in tooltips)
    assert report_page.page.locator("img").count() == 0


def test_csv_export_with_filters_matches_table_and_escapes_formulas(
    report_page, site, injection_names_by_id, latest_season
):
    report_page.navigate(site, "leaders?position=F&minutes=0&sort=direct")
    download = report_page.download(report_page.page.locator("#csv"))
    exported = pl.read_csv(download.path())
    assert download.suggested_filename == "Leaders-2031-32-F.csv"
    assert exported.select("rank", "season").row(0) == (1, "2031-32")
    expected = latest_season.filter(position="F").sort("direct", descending=True)
    assert exported["player_id"].to_list() == expected["player_id"].to_list()
    assert exported["direct"].to_list() == pytest.approx(expected["direct"].to_list(), abs=1e-5)
    assert exported["is_simulated"].all()
    assert "'" + list(injection_names_by_id.values())[1] in exported["name"]


def test_chart_export_as_svg_and_png_downloads_image(report_page, site, injection_names_by_id):
    report_page.navigate(site, f"player?id={next(iter(injection_names_by_id))}")
    page = report_page.page
    svg_text = report_page.download(page.get_by_label("Save Percentiles as svg")).path().read_text()
    assert "&lt;script&gt;" in svg_text and "<script" not in svg_text and "Simulated" in svg_text
    for button in (page.get_by_label("Save Game by game as png"), page.get_by_text("Save card")):
        download = report_page.download(button)
        assert download.path().read_bytes().startswith(b"\x89PNG")
        assert "script-alert-1-script-2031-32" in download.suggested_filename


def test_router_with_invalid_route_shows_not_found_or_defaults(report_page, site):
    for route in ("constructor", "player?id=x", "game?id=7", "team?id=<b>"):
        assert "No such" in report_page.navigate(site, route)
    assert "No such season" in report_page.navigate(site, "leaders?season=1")
    assert "Leaders, 2031-32" in report_page.navigate(site, "leaders?sort=x&team=x&minutes=x")
    assert report_page.get_player_names()


def test_leaders_page_with_team_filter_shows_totals_with_that_team(
    report_page, site, traded_player_games
):
    player_id, team = traded_player_games.select("player_id", "team").row(-1)
    report_page.navigate(site, f"leaders?team={team}")
    exported = pl.read_csv(report_page.download(report_page.page.locator("#csv")).path())
    games = traded_player_games.filter(team=team)
    actual = exported.filter(player_id=player_id).select("games_played", "direct").row(0)
    assert actual == pytest.approx((games.height, games["direct"].sum()), abs=1e-4)


def test_team_link_with_slash_in_code_opens_team(report_page, site):
    report_page.navigate(site, "leaders?minutes=0")
    report_page.navigate_by(report_page.page.get_by_role("link", name="N/S").first.click)
    assert report_page.page.inner_text("h1") == "N/S, 2031-32"


def test_leaders_page_with_name_filter_keeps_rank(report_page, site):
    report_page.navigate(site)
    cell_text = report_page.page.locator("td.name").nth(20).text_content()
    report_page.page.fill("#name", report_page.get_player_names()[20])
    assert cell_text in report_page.page.locator("td.name").all_text_contents()


def test_leaders_page_with_sort_column_removed_uses_default_sort(report_page, site):
    report_page.navigate(site, "leaders?sort=assists")
    report_page.page.select_option("#position", "G")
    assert "Assists" not in report_page.page.text_content("thead")
    assert report_page.page.locator("th[aria-sort]").count() == 1


def test_search_with_namesakes_lists_both_in_current_season(report_page, site, namesake_ids):
    report_page.navigate(site, "teams?season=2030")
    report_page.page.fill("#search-input", "Ortvane, Samuel")
    report_page.page.wait_for_selector("#search-results a")
    links = {
        link.get_attribute("href") for link in report_page.page.locator("#search-results a").all()
    }
    assert links == {f"#/player?id={player_id}&season=2030" for player_id in namesake_ids}


def test_back_navigation_restores_scroll_sort_and_expanded_rows(report_page, site):
    page = report_page.page
    report_page.navigate(site, "team?id=ZYS")
    lines = page.get_by_role("region", name="Forward lines")
    lines.get_by_role("button", name="Attempts").click()
    lines.get_by_role("button", name="Show more").click()
    link = lines.get_by_role("link").last
    link.scroll_into_view_if_needed()
    expected_text, expected_scroll = lines.inner_text(), page.evaluate("scrollY")
    link.click()
    page.get_by_text("Save card").wait_for()
    page.go_back()
    lines.wait_for()
    page.wait_for_function("expected => Math.abs(scrollY - expected) < 2", arg=expected_scroll)
    assert expected_scroll > 500 and lines.inner_text() == expected_text


def test_pay_page_with_position_and_sort_applies_them_to_lists_and_csv(report_page, site, tables):
    report_page.navigate(site, "pay?position=D&sort=-cap_hit")
    expected = tables["verdicts"].filter(season=2031, position="D")
    exported = pl.read_csv(report_page.download(report_page.page.locator("#csv")).path())
    assert exported["cap_hit"].to_list() == expected["cap_hit"].sort().to_list()
    assert "too little data" in exported["verdict"]
    best = report_page.page.get_by_role("region", name="Best contracts").get_by_role("link")
    assert best.count() == 10 and set(best.all_text_contents()) <= set(expected["name"])


def test_games_page_with_opponent_and_dates_lists_matching_games(report_page, site, tables):
    teams = ["ZYS", "QYL"]
    games = tables["games"].filter(
        pl.col("home_team").is_in(teams),
        pl.col("away_team").is_in(teams),
        season=2031,
        is_playoff=False,
    )
    dates = games["date"].sort()
    report_page.navigate(site, f"games?team=ZYS&opponent=QYL&from={dates[1]}&to={dates[-2]}")
    assert report_page.page.locator(".game-list a").count() == games.height - 2 > 0


def test_game_page_with_shootout_marks_heading_chart_and_list(report_page, site, shootout_game):
    report_page.navigate(site, f"game?id={shootout_game['game_id']}")
    assert report_page.page.inner_text("h1").endswith("(SO)")
    assert "won in SO" in report_page.page.text_content("[data-chart=win_chance]")
    goal_rows = report_page.page.get_by_role("region", name="Scoring").locator("tbody tr")
    assert goal_rows.count() == shootout_game["home_goals"] + shootout_game["away_goals"] - 1
    report_page.page.select_option("#period", "4")
    report_page.page.wait_for_selector("[data-chart=ticker] text:text-is('63')")
    report_page.navigate(site, "games?from={date}&to={date}".format(**shootout_game))
    assert "SO" in report_page.page.inner_text(f"a[href*='{shootout_game['game_id']}']")


def test_chart_mark_on_tap_displays_values_and_link(report_page, site, namesake_ids):
    report_page.navigate(site, f"player?id={namesake_ids[0]}")
    report_page.page.locator("[data-chart=form] .mark-symbol path").last.tap()
    assert "Direct: " in report_page.page.inner_text(".readout:has(a)")


def test_playoff_pages_link_to_regular_season_for_contracts_and_lines(report_page, site, tables):
    player = (
        tables["player_seasons"]
        .filter(season=2031, is_playoff=True, position="F")
        .row(0, named=True)
    )
    for route in (f"player?id={player['player_id']}", f"team?id={player['team']}", "pay?"):
        text = report_page.navigate(site, f"{route}&season=2031-playoffs")
        assert "shown with the regular season" in text and "This needs" not in text


def test_leaders_page_with_dates_and_last_games_matches_summarize_players(
    report_page, site, run, tables
):
    dates = tables["games"].filter(season=2031, is_playoff=False)["date"].sort()
    start_date, end_date = dates[20], dates[-20]
    report_page.navigate(site, f"leaders?position=all&minutes=0&from={start_date}&to={end_date}")
    report_page.page.fill("#last", "10")
    report_page.page.get_by_text("last 10 games").wait_for()
    exported = pl.read_csv(
        report_page.download(report_page.page.locator("#csv")).path(), infer_schema_length=None
    ).sort("player_id")
    expected = pv.summarize_players(run, start_date=start_date, end_date=end_date, last_games=10)
    assert "rating" not in exported
    for name in ("player_id", "games_played", "points", "war", *RATIOS):
        expected_values = expected.sort("player_id")[name].to_list()
        tolerance = 0.1 if name == "xgf_percentage" else 0.005
        assert exported[name].to_list() == pytest.approx(expected_values, abs=tolerance), name


def test_compare_page_on_add_and_remove_updates_columns(report_page, site, latest_season):
    first, second = (
        latest_season.filter(position="F").sort("toi_seconds")[-20:-18].iter_rows(named=True)
    )
    page = report_page.page
    report_page.navigate(site, f"player?id={first['player_id']}")
    report_page.navigate_by(page.get_by_text("Compare, or choose dates").click)
    report_page.navigate_by(lambda: page.select_option("#add", str(second["player_id"])))
    assert page.locator("th").all_text_contents() == ["Measure", first["name"], second["name"]]
    cells = page.locator("tr", has_text="Assists").locator("td").all_text_contents()
    assert cells[1:] == [str(first["assists"]), str(second["assists"])]
    report_page.navigate_by(page.get_by_label(f"Remove {first['name']}").click)
    assert page.locator("th").all_text_contents() == ["Measure", second["name"]]


def test_evaluation_page_names_seasons_and_separates_fits_from_forecasts(report_page, site):
    text = report_page.navigate(site, "trust")
    assert "The scores are for 2031-32" in text and "the run now has" in text
    forecasts, fits = (
        report_page.page.get_by_role("region", name=name).inner_text()
        for name in ("new contracts predicted", "explained afterwards")
    )
    assert "Before the summer" in forecasts and "Out of fold" not in forecasts
    assert "Out of fold" in fits and "Line-up test" in text
