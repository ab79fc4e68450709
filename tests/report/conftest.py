import shutil
from dataclasses import fields, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from player_tables import build_player_tables
from small_runs import write_run
lazy from playwright.sync_api import sync_playwright

import puckvalue as pv
from puckvalue.contracts.tables import build_contract_tables
from puckvalue.evaluation.evaluate import evaluate, evaluate_verdicts
from puckvalue.forecasting.study import forecast_study
from puckvalue.io.salaries.read import read_salaries
from puckvalue.report.site import update_report
from puckvalue.schema.league_inference import infer_league_rules
from puckvalue.schema.schedule import SCHEDULE_TABLE
from puckvalue.teams.in_game import compute_win_chances
from puckvalue.teams.team_tables import build_season_team_tables, prepare_team_season

INJECTION_NAMES = ("<script>alert(1)</script>", '=HYPERLINK("x") <img src=x onerror=alert(2)>')
NAMESAKE = "Sam Ortvane"
SETTINGS = {"method": "smoothed", "reward": "next_goal"}
VIEWPORT_WIDTHS = (390, 768, 1100, 1280)
AUDIT_SCRIPT = Path(__file__).with_name("audit_page.js").read_text()
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
]


def build_tables(games, **settings):
    actions = pv.fit(games, **settings).rate(games)
    inputs = {field.name: getattr(games, field.name) for field in fields(games)}
    return inputs | {"actions": actions} | build_player_tables(games, actions)


def build_team_tables(games, tables, rules):
    """The team stage's tables, and a schedule that replays the last ten games a month later."""
    seasons, state = [], None
    for season in games.iter_seasons():
        outputs, state = build_season_team_tables(
            state, prepare_team_season(season, tables["actions"], tables["pregame_ratings"], rules)
        )
        season_rules = rules.get_season(season.seasons[0])
        win_probabilities = compute_win_chances(season, outputs["game_predictions"], season_rules)
        seasons.append(outputs | {"win_chances": win_probabilities})
    schedule = (
        games.games.sort("date")
        .tail(10)
        .select(-pl.col("game_id"), pl.col("date") + timedelta(30), "home_team", "away_team")
    )
    return {SCHEDULE_TABLE: schedule} | {
        name: pl.concat(outputs[name] for outputs in seasons) for name in seasons[0]
    }


def store_tables(directory, tables, rules=None, *, is_simulated=False, report=True, **settings):
    with write_run(directory, SETTINGS | settings, is_simulated) as writer:
        writer.write_tables(tables)
        if rules:
            writer.write_rules(rules)
        if report:
            update_report(writer)
    return pv.open_run(directory)


@pytest.fixture(scope="session")
def injection_names_by_id(league):
    """HTML and formula injection names, keyed by the player_ids of the two most-used forwards."""
    forwards = league.games.players.filter(position="F").select("player_id")
    by_player = league.games.appearances.join(forwards, on="player_id").group_by("player_id")
    player_ids = by_player.agg(pl.sum("toi_seconds")).top_k(2, by=["toi_seconds", "player_id"])[
        "player_id"
    ]
    return dict(zip(player_ids.sort(), INJECTION_NAMES, strict=True))


@pytest.fixture(scope="session")
def namesake_ids(league):
    """The two defenders with the most appearances."""
    defenders = league.games.players.filter(position="D").select("player_id")
    counts = league.games.appearances.join(defenders, on="player_id").group_by("player_id").len()
    return counts.top_k(2, by=["len", "player_id"])["player_id"].sort().to_list()


def rename_team(table):
    return table.with_columns(pl.col("^(home_|away_)?team$").replace("XON", "N/S"))


@pytest.fixture(scope="session")
def traded_player_games(tables):
    """The regular-season games of a skater who had two teams in the latest season."""
    games = tables["player_games"].filter(pl.col("position") != "G", season=2031, is_playoff=False)
    traded = games.filter(pl.col("team").n_unique().over("player_id") == 2)
    return traded.filter(player_id=traded["player_id"][0])


@pytest.fixture(scope="session")
def shootout_game(tables):
    game_id = tables["events"].filter("is_shootout")["game_id"].max()
    return tables["games"].filter(game_id=game_id).row(0, named=True)


@pytest.fixture(scope="session")
def games(league, injection_names_by_id, namesake_ids):
    """The league's games, with namesakes and a slash in a team's code."""
    names = injection_names_by_id | dict.fromkeys(namesake_ids, NAMESAKE)
    player_id, is_forward = pl.col("player_id"), pl.col("position") == "F"
    return replace(
        league.games,
        players=league.games.players.with_columns(
            name=player_id.replace_strict(names, default=pl.col("name")),
            handedness=pl.lit(pl.Series(["L", "R"])).gather(player_id % 2),
            detailed_position=pl.when(is_forward)
            .then(pl.lit(pl.Series(["C", "LW", "RW"])).gather(player_id % 3))
            .otherwise("position"),
        ),
        games=rename_team(league.games.games),
        appearances=rename_team(league.games.appearances),
    )


@pytest.fixture(scope="session")
def rules(games):
    return infer_league_rules(games)


@pytest.fixture(scope="session")
def tables(league, games, rules):
    """Every table that a run can store."""
    run_tables = build_tables(games)
    run_tables |= build_team_tables(games, run_tables, rules)
    seasons = run_tables["player_seasons"], run_tables["ratings"]
    run_tables |= build_contract_tables(*seasons, read_salaries(rename_team(league.salaries)))
    run_tables |= evaluate(games) | evaluate_verdicts(games, *seasons, run_tables["contracts"])
    study = forecast_study(run_tables["player_games"], "direct", ["mean5", "pooled"])
    orders = pl.DataFrame({"order": ["arima(0,0,0)", "arima(1,0,0)"], "series": [3, 1]})
    return run_tables | {
        "score_coverage": games.games.select(
            table=pl.lit("model_scores"),
            game_count=pl.len() - 1,
            first_date=pl.min("date"),
            last_date=pl.max("date"),
        ),
        "forecasts": pv.forecast(run_tables["player_games"]),
        "backtest_errors": study.errors,
        # Fitting real orders would trigger numba compilation of the ARIMA code.
        "arima_orders": orders.with_columns(
            metric=pl.lit("direct"),
            by=pl.lit("position"),
            group=pl.lit("F"),
            share=pl.col("series") / 4,
        ).select(study.orders.columns),
    }


@pytest.fixture(scope="session")
def run(tables, rules, tmp_path_factory):
    return store_tables(tmp_path_factory.mktemp("run"), tables, rules, is_simulated=True)


@pytest.fixture(scope="session")
def site(run):
    return run.directory / "report" / "index.html"


@pytest.fixture
def store_run(tmp_path):
    return partial(store_tables, tmp_path / "run")


@pytest.fixture
def write_report_for(store_run):
    def write_report(games, **settings):
        run = store_run(build_tables(games, **SETTINGS | settings), **settings)
        return run.directory / "report" / "index.html"

    return write_report


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs a browser: put chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


class ReportPage:
    """A page object for the report that records errors, dialogs and request URLs."""

    def __init__(self, page):
        self.page, self.errors, self.request_urls = page, [], []
        page.set_default_timeout(60_000)
        page.on("console", lambda log: log.type == "error" and self.errors.append(log.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: (self.errors.append("alert"), dialog.dismiss()))
        page.on("request", lambda request: self.request_urls.append(request.url))

    def navigate(self, site, route=""):
        """Open `route` and return the page's text once its charts have rendered."""
        self.page.evaluate("() => document.querySelector('h1')?.remove()")
        self.page.goto(f"{site.as_uri()}#/{route}")
        return self.wait_for_render()

    def wait_for_render(self):
        self.page.wait_for_selector("h1")
        self.page.wait_for_selector(".chart:empty, [aria-busy]", state="detached")
        return self.page.inner_text("body")

    def navigate_by(self, action):
        """Call `action`, which must change the page, and return the new text."""
        self.page.evaluate("() => document.querySelector('h1').remove()")
        action()
        return self.wait_for_render()

    def find_layout_faults(self):
        """Return the clipped values and undefined terms at each of `VIEWPORT_WIDTHS`."""
        faults = []
        for width in VIEWPORT_WIDTHS:
            self.page.set_viewport_size({"width": width, "height": 800})
            faults += [f"{width}px: {fault}" for fault in self.page.evaluate(AUDIT_SCRIPT)]
        return faults

    def download(self, locator):
        with self.page.expect_download() as download:
            locator.click()
        return download.value

    def get_chart_names(self):
        return {chart.get_attribute("data-chart") for chart in self.page.locator(".chart").all()}

    def get_player_names(self):
        return self.page.locator("td.name a").all_text_contents()


@pytest.fixture
def report_page(browser):
    """Fails the test if the report logs an error, opens a dialog or makes a network request."""
    with browser.new_context(has_touch=True) as context:
        report_page = ReportPage(context.new_page())
        yield report_page
    assert report_page.errors == []
    local_schemes = ("file:", "data:", "blob:")
    assert [url for url in report_page.request_urls if not url.startswith(local_schemes)] == []
