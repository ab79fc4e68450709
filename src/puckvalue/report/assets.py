"""Writes the report's top-level files: the HTML page, stylesheet, script and chart library."""

import json
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from string import Template

from puckvalue.report.catalog import build_chart_specs
from puckvalue.report.chart_library import load_chart_library
from puckvalue.report.labels import Labels
from puckvalue.report.metadata import build_metadata
from puckvalue.report.pages.leaders import build_leaderboard, build_leaders_bundle
from puckvalue.report.serialization import serialize_bundle
from puckvalue.report.specs import THEME
from puckvalue.report.tables import RunTables
from puckvalue.schema.games import SIMULATED_CAPTION

WEB_DIRECTORY = files("puckvalue.report") / "web"
SIMULATED_BANNER = f'<p class="simulated" role="note">{SIMULATED_CAPTION}</p>'


def write_assets(directory: Path, run: RunTables, detailed_years: Collection[int]) -> list[Path]:
    """Write the files. The default season's leaders are inlined, so they need no data file."""
    metadata_json = json.dumps(build_metadata(run, detailed_years))
    season = run.select_season()
    leaders_json = serialize_bundle(build_leaders_bundle(season, build_leaderboard(season)))
    inline_json = f'{{"metadata":{metadata_json},"leaders":{leaders_json.decode()}}}'
    html = Template((WEB_DIRECTORY / "index.html").read_text()).substitute(
        # Escaping "<" prevents a player name from closing the enclosing script element.
        initial_data=inline_json.replace("<", "\\u003c"),
        banner=SIMULATED_BANNER * run.is_simulated,
    )
    stylesheets = sorted((WEB_DIRECTORY / "styles").iterdir(), key=lambda file: file.name)
    contents = {
        "index.html": html,
        "site.css": "\n".join(
            file.read_text() for file in stylesheets if file.name.endswith(".css")
        ),
        "site.js": (WEB_DIRECTORY / "site.js").read_text(),
        "charts.js": _build_chart_script(run.labels),
    }
    for name, text in contents.items():
        (directory / name).write_text(text, newline="\n")
    return [directory / name for name in contents]


def _build_chart_script(labels: Labels) -> str:
    """Return a script that defines `window.vegaEmbed` and `window.CHARTS`."""
    specs = {
        name: {
            "title": spec.title,
            "caption": spec.caption,
            "aspectRatio": spec.aspect_ratio,
            "spec": spec.to_vega_lite(),
        }
        for name, spec in build_chart_specs(labels).items()
    }
    charts_json = json.dumps({"config": THEME, "definitions": specs})
    return f"{load_chart_library()}window.CHARTS = {charts_json};\n"
