"""`ChartSpec`, the shared theme, and builders for Vega-Lite layers and encodings."""

from dataclasses import dataclass
from typing import Any

type VegaLite = dict[str, Any]

# Version 6.4 drops the text fields from the tooltip of a nearest-point selection.
VEGA_LITE_VERSION = "6.1"

# Blue and orange are distinguishable under every common type of color blindness.
BLUE = "#1565a8"
ORANGE = "#cc660a"
GRAY = "#5c6b7a"
LIGHT_BLUE = "#cfe1f1"
LIGHT_GRAY = "#aab5c0"
TEXT_COLOR = "#1b2733"
GRID_COLOR = "#e4e9ee"
CATEGORICAL_PALETTE = [BLUE, ORANGE, TEXT_COLOR, "#7fb8e0", "#ecc440", "#8b8d8f"]
DIVERGING_PALETTE = ["#9c4a00", "#f0a95c", "#f1f1ef", "#79b0dc", "#0c4a80"]

THEME: VegaLite = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelColor": GRAY,
        "titleColor": GRAY,
        "gridColor": GRID_COLOR,
        "domain": False,
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": 500,
        "titlePadding": 8,
        "ticks": False,
        "labelPadding": 6,
        "labelOverlap": True,
        "labelSeparation": 6,
        "labelFlush": False,
    },
    "axisQuantitative": {"tickCount": 6},
    "axisDiscrete": {"labelColor": TEXT_COLOR, "labelOverlap": False, "labelLimit": 160},
    "legend": {
        "orient": "top",
        "labelFontSize": 12,
        "labelColor": TEXT_COLOR,
        "titleColor": GRAY,
        "titleFontSize": 12,
        "titleFontWeight": 500,
        "titleLimit": 300,
        "offset": 10,
        "symbolOpacity": 1,
        "gradientThickness": 8,
        "gradientLength": 220,
    },
    "title": {
        "anchor": "start",
        "fontSize": 16,
        "color": TEXT_COLOR,
        "subtitleColor": GRAY,
        "offset": 14,
    },
    "text": {"fontSize": 12, "color": TEXT_COLOR},
    "range": {"category": CATEGORICAL_PALETTE},
}

BAR_LABEL_WIDTH_PIXELS = 44
PLAYER_LABEL_TRANSFORM = {"calculate": "datum.player_id + ' ' + datum.name", "as": "label"}
# An axis of the field that `build_season_label_transform` computes.
SEASON_AXIS: VegaLite = {
    "field": "season_label",
    "type": "ordinal",
    "title": None,
    "axis": {"labelAngle": -50},
}
BOX_PLOT_CAPTION = (
    "The box holds the middle half and the line the middle 90%; the bar is the median and the "
    "diamond the mean."
)


@dataclass(frozen=True)
class ChartSpec:
    """A chart without data. Both the browser and `Chart` bind a dataset named "rows" to it.

    `aspect_ratio`, if set, is height divided by width and overrides `height`.
    """

    title: str
    caption: str
    layers: list[VegaLite]
    height: int | VegaLite = 280
    aspect_ratio: float | None = None
    transform: tuple[VegaLite, ...] = ()

    def to_vega_lite(self) -> VegaLite:
        return {
            "data": {"name": "rows"},
            "transform": list(self.transform),
            "layer": self.layers,
            "height": self.height,
            "autosize": {"type": "fit-x", "contains": "padding"},
            "description": f"{self.title}. {self.caption}",
        }


def build_layer(
    mark: str, style: VegaLite | None = None, predicate: str | None = None, /, **channels: object
) -> VegaLite:
    """Return a layer of type `mark`. `predicate` is a Vega expression that filters its rows."""
    layer: VegaLite = {"mark": {"type": mark, **(style or {})}, "encoding": channels}
    return layer | ({"transform": [{"filter": predicate}]} if predicate else {})


def encode_quantitative(field: str, title: str | None = None, **options: object) -> VegaLite:
    return {
        "field": field,
        "type": "quantitative",
        **({"title": title} if title else {}),
        **options,
    }


def encode_nominal(field: str, **options: object) -> VegaLite:
    """Return an untitled nominal encoding whose categories are in row order."""
    return {"field": field, "type": "nominal", "title": None, "sort": None, **options}


def encode_sign_color(field: str) -> VegaLite:
    return {"condition": {"test": f"datum.{field} >= 0", "value": BLUE}, "value": ORANGE}


def encode_player_axis() -> VegaLite:
    """Key an axis by `PLAYER_LABEL_TRANSFORM`, since names are not unique, and hide the id."""
    name_expression = "slice(datum.value, indexof(datum.value, ' ') + 1)"
    return encode_nominal("label", axis={"labelExpr": name_expression})


def build_season_label_transform(field: str) -> VegaLite:
    """Format the start year in `field` as `season_label`, such as "2019-20"."""
    label = f"datum.{field} + '-' + slice('' + (datum.{field} + 1), 2)"
    return {"calculate": label, "as": "season_label"}


def build_tooltip(**fields: str | tuple[str, str]) -> list[VegaLite]:
    """Return a tooltip encoding. Each value is a title, or a title and a d3 number format."""
    return [
        {"field": field, "title": label}
        if isinstance(label, str)
        else encode_quantitative(field, label[0], format=label[1])
        for field, label in fields.items()
    ]


def build_reference_line(channel: str, value: float = 0, **style: object) -> VegaLite:
    """Return a rule across the chart at `value` on the axis `channel`."""
    layer = build_layer(
        "rule", {"color": GRAY, "aria": False, **style}, **{channel: {"datum": value}}
    )
    return layer | {"data": {"values": [{}]}}


def build_bar_labels(x: VegaLite, y: VegaLite, number_format: str) -> VegaLite:
    """Label each bar with its value. The x scale ends short of the plot's edge, to fit the text."""
    scale = {"rangeMax": {"expr": f"width - {BAR_LABEL_WIDTH_PIXELS}"}}
    layer = build_layer(
        "text",
        {"align": "left", "dx": 4},
        x=x | {"field": "label_position", "scale": scale},
        y=y,
        text=encode_quantitative(x["field"], format=number_format),
    )
    position = {"calculate": f"max(0, datum.{x['field']})", "as": "label_position"}
    return layer | {"transform": [position]}


def build_heat_map(
    field: str, scale: VegaLite, white_text_threshold: float, **channels: object
) -> list[VegaLite]:
    """Return cells that are filled by the fraction `field`, and labelled with its percentage."""
    text_color = {
        "condition": {"test": f"datum.{field} > {white_text_threshold}", "value": "white"},
        "value": TEXT_COLOR,
    }
    fill = encode_quantitative(field, scale=scale, legend=None)
    text = encode_quantitative("percent", format=".0f")
    return [
        build_layer("rect", {"stroke": "white"}, fill=fill, **channels),
        build_layer("text", {"fontSize": 11}, text=text, color=text_color, **channels)
        | {"transform": [{"calculate": f"100 * datum.{field}", "as": "percent"}]},
    ]


def build_correlation_label(*transforms: VegaLite) -> VegaLite:
    """Write the field `r`, which `transforms` compute, in the top left corner."""
    text = {"calculate": "'Correlation ' + format(datum.r, '.2f')", "as": "text"}
    style = {"align": "left", "x": 8, "y": 10, "fontWeight": 600}
    return build_layer("text", style, text={"field": "text"}) | {
        "transform": [*transforms, {"filter": "isValid(datum.r) && isFinite(datum.r)"}, text]
    }


def build_box_plot(group_field: str, axis_title: str) -> list[VegaLite]:
    """Return a horizontal box plot of the columns that `summarize_distribution` computes."""
    y = encode_nominal(group_field)
    tooltip = build_tooltip(
        count=("Count", ","),
        mean=("Mean", "+.4f"),
        **{name: (f"{name[1:]}th percentile", "+.4f") for name in ("p5", "p25", "p75", "p95")},
        median=("Median", "+.4f"),
    )
    channels = {"y": y, "tooltip": tooltip}
    mean_style = {"filled": True, "shape": "diamond", "size": 70, "color": ORANGE, "opacity": 1}
    return [
        build_reference_line("x"),
        build_layer(
            "rule",
            {"color": BLUE},
            x=encode_quantitative("p5", axis_title),
            x2={"field": "p95"},
            **channels,
        ),
        build_layer(
            "bar",
            {"size": 16, "color": LIGHT_BLUE, "stroke": BLUE},
            x=encode_quantitative("p25"),
            x2={"field": "p75"},
            **channels,
        ),
        build_layer(
            "tick",
            {"size": 16, "thickness": 2, "color": TEXT_COLOR},
            x=encode_quantitative("median"),
            **channels,
        ),
        build_layer("point", mean_style, x=encode_quantitative("mean"), **channels),
    ]
