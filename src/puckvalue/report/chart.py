"""`Chart`, and the argument handling shared by the functions that return one."""

import json
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl
lazy import vl_convert

from puckvalue.exceptions import UsageError
from puckvalue.identity.search import find_player
from puckvalue.io.output_file import write_output_file
from puckvalue.report.serialization import DataBundle, round_floats
from puckvalue.report.specs import THEME, VEGA_LITE_VERSION, ChartSpec, VegaLite
from puckvalue.report.tables import RunTables, SeasonTables
from puckvalue.schema.validation import validate_choice
from puckvalue.storage import Run, open_run

type RunLike = Run | str | Path

DEFAULT_WIDTH_PIXELS = 720
CHARACTER_WIDTH_PIXELS = 6.2
# Notebooks render Vega-Lite 5 natively, so the specs use no newer feature.
NOTEBOOK_MIME_TYPE = "application/vnd.vegalite.v5+json"
SCHEMA_URL = "https://vega.github.io/schema/vega-lite/v5.json"


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart with its data. It displays in a notebook, and renders without a browser.

    Attributes
    ----------
    spec : ChartSpec
        The title, caption and layers.
    rows : polars.DataFrame
        The plotted table.
    subtitle : str
        The player, game or season that `rows` describes.
    parameters : mapping
        Values of the Vega-Lite parameters that `spec` refers to.
    datasets : mapping of str to polars.DataFrame
        Tables other than `rows` that `spec` refers to.
    """

    spec: ChartSpec
    rows: pl.DataFrame
    subtitle: str
    parameters: Mapping[str, object]
    datasets: DataBundle

    def __repr__(self) -> str:
        return f"<Chart: {self.spec.title}; {self.subtitle}>"

    def to_dict(self, width: int = DEFAULT_WIDTH_PIXELS) -> VegaLite:
        """Convert the chart to Vega-Lite.

        Parameters
        ----------
        width : int
            Width in pixels.

        Returns
        -------
        dict
            A complete specification with inline datasets.
        """
        tables = {"rows": self.rows, **self.datasets}
        caption_lines = textwrap.wrap(self.spec.caption, int(width / CHARACTER_WIDTH_PIXELS))
        aspect_ratio = self.spec.aspect_ratio
        return self.spec.to_vega_lite() | {
            "$schema": SCHEMA_URL,
            "title": {"text": self.spec.title, "subtitle": [self.subtitle, *caption_lines]},
            "width": width,
            "height": round(width * aspect_ratio) if aspect_ratio else self.spec.height,
            "padding": 12,
            "datasets": {
                name: json.loads(round_floats(table).write_json()) for name, table in tables.items()
            },
            "params": [{"name": name, "value": value} for name, value in self.parameters.items()],
            "config": THEME,
        }

    def to_png(self, width: int = DEFAULT_WIDTH_PIXELS, scale: float = 2) -> bytes:
        """Render the chart as PNG.

        Parameters
        ----------
        width : int
            Width in pixels, before scaling.
        scale : float
            Resolution multiplier.

        Returns
        -------
        bytes
        """
        return vl_convert.vegalite_to_png(self.to_dict(width), VEGA_LITE_VERSION, scale=scale)

    def to_svg(self, width: int = DEFAULT_WIDTH_PIXELS) -> str:
        """Render the chart as SVG.

        Parameters
        ----------
        width : int
            Width in pixels.

        Returns
        -------
        str
        """
        return vl_convert.vegalite_to_svg(self.to_dict(width), VEGA_LITE_VERSION)

    def save(
        self, path: str | Path, width: int = DEFAULT_WIDTH_PIXELS, *, overwrite: bool = False
    ) -> Path:
        """Write the chart to an image file.

        Parameters
        ----------
        path : str or Path
            Output file. Its suffix, .png or .svg, selects the format.
        width : int
            Width in pixels.
        overwrite : bool
            Replace `path` even if it is not an unmodified earlier export.

        Returns
        -------
        Path
            The written file.

        Raises
        ------
        UsageError
            If `path` has another suffix.
        StorageError
            If the file cannot be written, or replacing it requires `overwrite`.
        """
        path = Path(path).expanduser()
        suffix = path.suffix.lower()
        if suffix not in (".png", ".svg"):
            raise UsageError(f"path must end in .png or .svg; got {path}.")
        with write_output_file(path, "chart", overwrite) as staged_path:
            image = self.to_png(width) if suffix == ".png" else self.to_svg(width).encode()
            staged_path.write_bytes(image)
        return path

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return {NOTEBOOK_MIME_TYPE: self.to_dict(), "image/png": self.to_png(scale=1)}


def open_tables(run: RunLike) -> RunTables:
    run = run if isinstance(run, Run) else open_run(run)
    return RunTables(run, run.rules if run.has_table("results") else None)


def parse_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return the argument `name` in snake case, or raise `UsageError` if it is not in `choices`."""
    choice = str(value).lower().replace(" ", "_")
    validate_choice(name, choice, choices)
    return choice


def filter_by_arguments(rows: pl.DataFrame, **arguments: object) -> pl.DataFrame:
    """Keep the rows where each named column equals its argument, compared in snake case.

    An argument that matches no row raises `UsageError`, unless `rows` is empty.
    """
    for name, value in arguments.items():
        if rows.height:
            column = rows[name].cast(pl.String).str.to_lowercase().str.replace_all(" ", "_")
            choices = column.drop_nulls().unique().sort().to_list()
            rows = rows.filter(column == parse_choice(name, value, choices))
    return rows


def create_chart(
    run: RunTables,
    spec: ChartSpec,
    rows: pl.DataFrame,
    subtitle: str,
    *,
    requirement: str,
    parameters: Mapping[str, object] | None = None,
    datasets: DataBundle | None = None,
) -> Chart:
    """Bind `rows` to `spec`. If `rows` is empty, raise a `UsageError` that names `requirement`."""
    if rows.is_empty():
        raise UsageError(f"No rows to plot: this chart requires {requirement}.")
    subtitle += " (simulated data)" * run.is_simulated
    return Chart(spec, rows, subtitle, parameters or {}, datasets or {})


def resolve_player_season(
    run: RunLike, player: str | int, year: int | None, playoffs: bool | None
) -> tuple[SeasonTables, int, str]:
    """Return the season, the player id and a subtitle. `year` defaults to the player's latest."""
    tables = open_tables(run)
    player_id = find_player(tables.read_table("players"), player)
    career = tables.read_table("player_seasons", player_id=player_id)
    if year is None:
        year = max(career.filter(is_playoff=bool(playoffs))["season"], default=None)
    season = tables.select_season(year, playoffs)
    totals = career.filter(season=season.year, is_playoff=season.is_playoff)
    if totals.is_empty():
        raise UsageError(f"{player} has no games in {season.label}: choose another season.")
    return season, player_id, f"{totals['name'][0]}, {season.label}"
