"""Vega-Lite layers for a top view of the rink, with the attack toward positive x."""

import math

from puckvalue.report.specs import (
    BLUE,
    GRAY,
    LIGHT_GRAY,
    VegaLite,
    build_layer,
    encode_quantitative,
)
from puckvalue.schema.rink import BLUE_LINE_FEET, GOAL_LINE_FEET, HALF_LENGTH_FEET, HALF_WIDTH_FEET

type Polyline = list[tuple[float, float]]

CORNER_RADIUS_FEET = 28
CIRCLE_RADIUS_FEET = 15
CREASE_RADIUS_FEET = 6
FACEOFF_DOT_FEET = (69, 22)
# The y coordinate at which the goal line intersects the corner arc.
GOAL_LINE_HALF_LENGTH_FEET = 36.7
MARGIN_FEET = 3
ASPECT_RATIO = (HALF_WIDTH_FEET + MARGIN_FEET) / (HALF_LENGTH_FEET + MARGIN_FEET)
# A Vega expression, evaluated at render time.
PIXELS_PER_FOOT = f"width / {2 * (HALF_LENGTH_FEET + MARGIN_FEET)}"

_RED = "#d9a3a3"


def encode_coordinates() -> VegaLite:
    """Return the x and y encodings of `x_feet` and `y_feet`, with domains fixed to the rink."""
    limits = {"x": HALF_LENGTH_FEET + MARGIN_FEET, "y": HALF_WIDTH_FEET + MARGIN_FEET}
    return {
        channel: encode_quantitative(
            f"{channel}_feet", scale={"domain": [-limit, limit], "nice": False}, axis=None
        )
        for channel, limit in limits.items()
    }


def build_marking_layers(direction_label: str = "Attacking →") -> list[VegaLite]:
    """Return the boards, lines and circles, and an arrow for the direction of attack."""
    points = [
        {
            "x_feet": round(x, 2),
            "y_feet": round(y, 2),
            "line": line_index,
            "step": point_index,
            "color": color,
        }
        for line_index, (color, polyline) in enumerate(_build_polylines())
        for point_index, (x, y) in enumerate(polyline)
    ]
    lines = build_layer(
        "line",
        {"strokeWidth": 1.2, "aria": False},
        **encode_coordinates(),
        detail={"field": "line"},
        order=encode_quantitative("step"),
        stroke={"field": "color", "scale": None},
    )
    arrow_style = {
        "text": direction_label,
        "color": GRAY,
        "baseline": "top",
        "dy": 6,
        "aria": False,
    }
    arrow = build_layer("text", arrow_style, **encode_coordinates())
    return [
        lines | {"data": {"values": points}},
        arrow | {"data": {"values": [{"x_feet": 0, "y_feet": -HALF_WIDTH_FEET}]}},
    ]


def _build_polylines() -> list[tuple[str, Polyline]]:
    """Return the color and the vertices of each rink marking."""
    x, y = HALF_LENGTH_FEET - CORNER_RADIUS_FEET, HALF_WIDTH_FEET - CORNER_RADIUS_FEET
    boards = [
        *_build_arc(center_x, center_y, CORNER_RADIUS_FEET, 90 * quadrant, 90 * quadrant + 90)
        for quadrant, (center_x, center_y) in enumerate([(x, y), (-x, y), (-x, -y), (x, -y)])
    ]
    right_half = [
        (BLUE + "88", _build_vertical_line(BLUE_LINE_FEET, HALF_WIDTH_FEET)),
        (_RED, _build_vertical_line(GOAL_LINE_FEET, GOAL_LINE_HALF_LENGTH_FEET)),
        (_RED, _build_arc(GOAL_LINE_FEET, 0, CREASE_RADIUS_FEET, 90, 270)),
        (_RED, _build_arc(*FACEOFF_DOT_FEET, CIRCLE_RADIUS_FEET)),
        (_RED, _build_arc(FACEOFF_DOT_FEET[0], -FACEOFF_DOT_FEET[1], CIRCLE_RADIUS_FEET)),
    ]
    return [
        (LIGHT_GRAY, [*boards, boards[0]]),
        (_RED, _build_vertical_line(0, HALF_WIDTH_FEET)),
        (_RED, _build_arc(0, 0, CIRCLE_RADIUS_FEET)),
        *right_half,
        *((color, [(-x, y) for x, y in polyline]) for color, polyline in right_half),
    ]


def _build_vertical_line(x: float, half_length: float) -> Polyline:
    return [(x, -half_length), (x, half_length)]


def _build_arc(
    x: float, y: float, radius: float, start_degrees: int = 0, stop_degrees: int = 360
) -> Polyline:
    angles = map(math.radians, range(start_degrees, stop_degrees + 1, 10))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]
