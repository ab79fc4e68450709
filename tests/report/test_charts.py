import json
from xml.etree import ElementTree

import polars as pl
import pytest
import vl_convert

import puckvalue as pv
from puckvalue.report import charts
from puckvalue.report.catalog import build_chart_specs
from puckvalue.report.chart import open_tables
from puckvalue.report.labels import Labels
from puckvalue.report.pages.player import aggregate_credit_sources

pytestmark = pytest.mark.slow

CHART_NAMES = sorted(
    {name.split("/")[0] for name in build_chart_specs(Labels("smoothed", "next_goal"))}
)


@pytest.fixture(scope="module")
def player_id(injection_names_by_id):
    return next(iter(injection_names_by_id))


@pytest.mark.parametrize("name", CHART_NAMES)
def test_chart_function_for_each_spec_renders_svg(name, run, tables, player_id):
    arguments = dict.fromkeys(
        ("card", "career", "contract", "form", "sources", "spots"), (player_id,)
    )
    team = tables["games"]["home_team"][0].lower()
    arguments |= dict.fromkeys(("team_odds", "team_pay", "team_strengths"), (team,))
    chart = getattr(charts, name)(run, *arguments.get(name, ()))
    svg = ElementTree.fromstring(chart.to_svg())
    text = " ".join(svg.itertext())
    assert chart.spec.title in text and "simulated" in text
    assert not any(token in text for token in ("undefined", "NaN", "null"))
    mark_counts = [len(group) for group in svg.iter() if "role-mark" in group.get("class", "")]
    assert max(mark_counts) > 0
    assert not [node for node in svg.iter() if node.tag.endswith(("script", "img"))]


def test_chart_save_existing_user_file_requires_overwrite(run, tmp_path):
    chart, path = charts.impacts(run), tmp_path / "impacts.svg"
    path.write_text("drawing")
    with pytest.raises(pv.StorageError, match="overwrite=True"):
        chart.save(path)
    assert path.read_text() == "drawing"
    chart.save(path, overwrite=True)
    assert chart.save(path, width=500).read_text().startswith("<svg")


def test_chart_from_run_directory_displays_and_saves(run, tmp_path):
    chart = charts.form(run.directory, "<script>alert(1)</script>")
    mime_bundle = chart._repr_mimebundle_(include=None, exclude=None)
    assert mime_bundle["image/png"].startswith(b"\x89PNG")
    spec = json.dumps(mime_bundle["application/vnd.vegalite.v5+json"])
    assert "&lt;script&gt;" in vl_convert.vegalite_to_svg(spec, vl_version="5.21")
    assert chart.save(tmp_path / "form.PNG").read_bytes().startswith(b"\x89PNG")
    assert chart.save(tmp_path / "form.svg").read_text().startswith("<svg")


def test_player_charts_summed_equal_season_totals(run, tables, player_id):
    totals = (
        tables["player_seasons"]
        .filter(player_id=player_id, season=2030, is_playoff=False)
        .row(0, named=True)
    )
    form = charts.form(run, player_id, 2030).rows
    assert form.height == totals["games_played"]
    assert form["direct"].sum() == pytest.approx(totals["direct"])
    assert form["forecast"][5:].is_between(form["low"][5:], form["high"][5:]).all()
    assert charts.sources(run, player_id, 2030).rows["credit"].sum() == pytest.approx(
        totals["direct"]
    )


def test_spots_for_goalie_lie_in_defensive_half(run, tables):
    goalie = tables["player_seasons"].filter(position="G").sort("toi_seconds")["player_id"][-1]
    spots = charts.spots(run, goalie).rows
    assert spots.filter(pl.col("x_feet") < 0)["count"].sum() > 0.9 * spots["count"].sum()


def test_card_for_extreme_ratings_has_mid_rank_percentiles(run):
    regulars = charts.ratings(run, position="d", top=1000).rows
    percentiles = [
        charts.card(run, regulars["player_id"][index])
        .rows.filter(measure="Rating")["percentile"]
        .item()
        for index in (0, -1)
    ]
    assert percentiles == pytest.approx([100 - 50 / regulars.height, 50 / regulars.height])


def test_next_actions_over_both_teams_sum_to_one(run):
    transitions = pl.concat(charts.next_actions(run, same_team).rows for same_team in (True, False))
    assert transitions.group_by("action").agg(pl.sum("share"))["share"].to_list() == pytest.approx(
        [1] * 9
    )


@pytest.mark.parametrize(
    ("reward", "unit"),
    [
        ("next_goal", "goals"),
        ("win", "wins"),
        ("next_penalty", "penalties"),
        ("hit=1", "reward points"),
    ],
)
def test_build_chart_specs_for_each_reward_uses_its_unit(reward, unit):
    assert f"Impact ({unit} per action)" in json.dumps(
        build_chart_specs(Labels("smoothed", reward))["impacts"].to_vega_lite()
    )


@pytest.mark.parametrize(
    ("create_chart", "message"),
    [
        (lambda run: charts.histogram(run, "corsi"), "metric .*collective_per_hour.*'corsi'"),
        (lambda run: charts.impacts(run, 1999), "season=1999.*: 2030-31, 2030-31 playoffs"),
        (lambda run: charts.impact_map(run, "pass"), "action .*missed_shot.*'pass'"),
        (lambda run: charts.season_to_season(run, 2030), "requires the previous season"),
        (lambda run: charts.card(run, "Nobody Atall"), "No player is called"),
        (lambda run: charts.impacts(run).save("chart.pdf"), r"\.png or \.svg"),
        (lambda run: charts.impacts(run).save(run.directory / "no" / "a.svg"), "Cannot write"),
    ],
)
def test_chart_function_invalid_argument_raises_descriptive_error(run, create_chart, message):
    with pytest.raises(pv.PuckvalueError, match=message):
        create_chart(run)


def test_sources_net_of_average_sum_to_zero_by_source(run):
    rows = aggregate_credit_sources(open_tables(run).select_season())
    totals = dict(rows.group_by("source").agg(pl.sum("credit")).rows())
    assert not {"Paid to assists", "Less an average player"} & set(totals)
    assert [totals[name] for name in ("Assists", "Hits", "Takeaways")] == pytest.approx(
        [0] * 3, abs=1e-3
    )
    assert rows["strength"].null_count() == 0
