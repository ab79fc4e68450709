"""The charts of a game's page, which all plot the rows of `build_plays`.

The specs require a `players` dataset and these parameters: the team names `home` and `away`,
`overtime_result`, and `selected_event_number`, which identifies the highlighted play.
"""

from puckvalue.identity.search import find_game
from puckvalue.report import rink
from puckvalue.report.chart import Chart, RunLike, create_chart, open_tables
from puckvalue.report.labels import Labels, format_label
from puckvalue.report.pages.game import build_plays, select_box_scores
from puckvalue.report.pages.schedule import build_schedule
from puckvalue.report.specs import (
    BLUE,
    GRAY,
    LIGHT_GRAY,
    ORANGE,
    TEXT_COLOR,
    ChartSpec,
    VegaLite,
    build_layer,
    build_reference_line,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
)
from puckvalue.report.tables import RunTables
from puckvalue.schema.constants import (
    SIDES,
)

OVERTIME_AXIS_MINUTES = 5

# Vega expressions.
_CLOCK = "floor(datum.period_seconds / 60) + ':' + pad(datum.period_seconds % 60, 2, '0', 'left')"
_LAST_PLAY = "peek(data('rows'))"
_START_MINUTE = "20 * (data('rows')[0].period - 1)"
_END_MINUTE = (
    f"max(20 * min(3, {_LAST_PLAY}.period), "
    f"20 * ({_LAST_PLAY}.period - 1) + {OVERTIME_AXIS_MINUTES} * "
    f"max(1, ceil({_LAST_PLAY}.period_seconds / {60 * OVERTIME_AXIS_MINUTES})))"
)

_TICK_MINUTES = f"{_END_MINUTE} - {_START_MINUTE} <= 10 ? 1 : 5"

_PLAY_TRANSFORMS: tuple[VegaLite, ...] = (
    {
        "lookup": "player_id",
        "from": {"data": {"name": "players"}, "key": "player_id", "fields": ["name"]},
        "default": "unknown",
    },
    {"calculate": "20 * (datum.period - 1) + datum.period_seconds / 60", "as": "minute"},
    {"calculate": f"'Period ' + datum.period + ', ' + {_CLOCK}", "as": "time"},
    {"calculate": "datum.side == 'home' ? home : away", "as": "team"},
    {"calculate": "datum.zone || 'unknown'", "as": "zone"},
)
_MINUTE_AXIS = encode_quantitative(
    "minute",
    "Minutes played",
    scale={"nice": False, "domain": {"expr": f"[{_START_MINUTE}, {_END_MINUTE}]"}},
    axis={
        "values": {"expr": f"sequence({_START_MINUTE}, {_END_MINUTE} + 1, {_TICK_MINUTES})"},
        "tickCount": 30,
        "format": "d",
        "gridColor": {"expr": f"datum.value % 20 ? 'transparent' : '{LIGHT_GRAY}'"},
    },
)
_TEAM_SCALE = {"domain": {"expr": "[home, away]"}, "range": [BLUE, ORANGE]}
_STEP_STYLE = {"interpolate": "step-after", "aria": False}
_EVENT_ORDER = encode_quantitative("event_number")


def build_win_chance_spec(labels: Labels) -> ChartSpec:
    axis = {
        "format": "%",
        "values": [0, 0.25, 0.5, 0.75, 1],
        "title": {"expr": "home + ' chance of winning'"},
    }
    y = encode_quantitative("home_win_chance", scale={"domain": [0, 1]}, axis=axis, stack=None)
    areas = [
        build_layer(
            "area",
            {**_STEP_STYLE, "color": color, "opacity": 0.16},
            x=_MINUTE_AXIS,
            y=y | {"field": field},
            y2={"datum": 0.5},
        )
        for field, color in (("above", BLUE), ("below", ORANGE))
    ]
    return ChartSpec(
        "Chance of winning",
        "Above the middle line the home team is the favourite; the marks are goals.",
        [
            *areas,
            build_reference_line("y", 0.5),
            build_layer(
                "line",
                {**_STEP_STYLE, "color": TEXT_COLOR, "strokeWidth": 1.6},
                x=_MINUTE_AXIS,
                y=y,
                order=_EVENT_ORDER,
            ),
            *_build_play_layers(
                y, labels, build_tooltip(home_win_chance=("Home win chance", ".1%"))
            ),
        ],
        transform=(
            *_PLAY_TRANSFORMS,
            {"calculate": "max(0.5, datum.home_win_chance)", "as": "above"},
            {"calculate": "min(0.5, datum.home_win_chance)", "as": "below"},
        ),
    )


def win_chance(run: RunLike, *game: str | int) -> Chart:
    """Plot the home team's win probability after each action of a game.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    *game : str or int
        A game id; or a team, a date or both. The default is the latest game.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    spec = build_win_chance_spec(tables.labels)
    requirement = "the table win_chances"
    return _create_game_chart(tables, spec, game, "home_win_chance", requirement)


def build_ticker_spec(labels: Labels) -> ChartSpec:
    number_format = ".0%" if labels.is_probability else "+.2f"
    y = encode_quantitative(
        "acting_value",
        format_label(labels.value_description),
        axis={"format": number_format},
        scale={"zero": False},
    )
    lines = [
        build_layer(
            "line",
            {**_STEP_STYLE, "color": color, "strokeWidth": 1.3},
            x=_MINUTE_AXIS,
            y=y | {"field": field},
            order=_EVENT_ORDER,
        )
        for field, color in (("away_value", ORANGE), ("home_value", BLUE))
    ]
    value_tooltip = build_tooltip(
        home_value=("Home value", number_format), away_value=("Away value", number_format)
    )
    acting_value = "datum.side == 'home' ? datum.home_value : datum.away_value"
    return ChartSpec(
        "The value ticker",
        f"Each line is a team's {labels.value_description} after every action; a goal is drawn at "
        "the value of its shot.",
        [*lines, *_build_play_layers(y, labels, value_tooltip)],
        transform=(*_PLAY_TRANSFORMS, {"calculate": acting_value, "as": "acting_value"}),
    )


def ticker(run: RunLike, *game: str | int) -> Chart:
    """Plot each team's state value after each action of a game.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    *game : str or int
        A game id; or a team, a date or both. The default is the latest game.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    return _create_game_chart(
        tables, build_ticker_spec(tables.labels), game, "home_value", "actions"
    )


def build_expected_goals_race_spec(labels: Labels) -> ChartSpec:
    y = encode_quantitative("acting_total", "Cumulative xG")
    lines = [
        build_layer(
            "line",
            {**_STEP_STYLE, "color": color, "strokeWidth": 2},
            x=_MINUTE_AXIS,
            y=y | {"field": f"{side}_total"},
            order=_EVENT_ORDER,
        )
        for side, color in zip(SIDES, (BLUE, ORANGE), strict=True)
    ]
    tooltip = build_tooltip(home_total=("Home xG", ".1f"), away_total=("Away xG", ".1f"))
    return ChartSpec(
        "The xG race",
        "Each line adds up a team's expected goals; the marks are goals.",
        [*lines, *_build_play_layers(y, labels, tooltip)],
        transform=(
            *_PLAY_TRANSFORMS,
            *(
                {
                    "calculate": f"datum.side == '{side}' ? +datum.expected_goals : 0",
                    "as": f"{side}_value",
                }
                for side in SIDES
            ),
            {
                "window": [
                    {"op": "sum", "field": f"{side}_value", "as": f"{side}_total"} for side in SIDES
                ]
            },
            {"calculate": "datum[datum.side + '_total']", "as": "acting_total"},
        ),
    )


def expected_goals_race(run: RunLike, *game: str | int) -> Chart:
    """Plot each team's cumulative expected goals through a game.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    *game : str or int
        A game id; or a team, a date or both. The default is the latest game.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run)
    spec = build_expected_goals_race_spec(tables.labels)
    return _create_game_chart(tables, spec, game, "expected_goals", 'a run with method="smoothed"')


def build_shot_map_spec() -> ChartSpec:
    size_scale = {
        "domain": [0, 1],
        "range": [{"expr": f"pow({feet} * {rink.PIXELS_PER_FOOT}, 2)"} for feet in (2.5, 13)],
    }
    tooltip = build_tooltip(
        time="Time", event_type="Play", name="Player", team="Team", expected_goals=("xG", ".2f")
    )
    channels = rink.encode_coordinates() | {
        "size": encode_quantitative("size", scale=size_scale, legend=None),
        "color": encode_nominal("team", scale=_TEAM_SCALE),
        "tooltip": tooltip,
    }
    goal_style = {"opacity": 1, "stroke": TEXT_COLOR, "strokeWidth": 1.5}
    return ChartSpec(
        "Shot map",
        "Each circle is an unblocked attempt, larger for a higher xG; outlined ones are goals.",
        [
            *rink.build_marking_layers("← Away attacks · Home attacks →"),
            build_layer("circle", {"opacity": 0.35}, "datum.event_type != 'Goal'", **channels),
            build_layer("circle", goal_style, "datum.event_type == 'Goal'", **channels),
        ],
        aspect_ratio=rink.ASPECT_RATIO,
        transform=(
            {"filter": "isValid(datum.x_feet) && isValid(datum.y_feet)"},
            *_PLAY_TRANSFORMS,
            {"calculate": "datum.expected_goals || 0.05", "as": "size"},
            *(
                {"calculate": f"(datum.side == 'home' ? 1 : -1) * datum.{field}", "as": field}
                for field in ("x_feet", "y_feet")
            ),
        ),
    )


def shot_map(run: RunLike, *game: str | int) -> Chart:
    """Plot a game's unblocked attempts on the rink, sized by expected goals.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    *game : str or int
        A game id; or a team, a date or both. The default is the latest game.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    spec = build_shot_map_spec()
    return _create_game_chart(open_tables(run), spec, game, "x_feet", "shots with rink coordinates")


def _build_play_layers(
    y: VegaLite, labels: Labels, value_tooltip: list[VegaLite]
) -> list[VegaLite]:
    """Mark the goals, the selected play, and the play nearest to the pointer."""
    position = {"x": _MINUTE_AXIS, "y": y}
    team_channels = {
        "color": encode_nominal("team", scale=_TEAM_SCALE),
        "shape": encode_nominal("team", scale={"domain": _TEAM_SCALE["domain"]}),
    }
    tooltip = build_tooltip(
        time="Time",
        event_type="Play",
        name="Player",
        team="Team",
        zone="Zone",
        strength="Strength",
        impact=(f"Impact, in {labels.unit}", "+.3f"),
    )
    hover_selection = {"type": "point", "nearest": True, "on": "pointerover", "clear": "pointerout"}
    # The faceoff after a goal can have the goal's coordinates, and would hide its tooltip.
    hover_filter = [
        {"calculate": "datum.event_type == 'Goal' ? 1 : 0", "as": "is_goal"},
        {
            "joinaggregate": [{"op": "max", "field": "is_goal", "as": "has_goal"}],
            "groupby": ["minute"],
        },
        {"filter": "datum.is_goal == datum.has_goal"},
    ]
    hover_opacity = {"condition": {"param": "hover", "empty": False, "value": 1}, "value": 0}
    goal_style = {"filled": True, "size": 130, "opacity": 1, "stroke": "white", "strokeWidth": 1.5}
    highlight_opacity = {
        "condition": {"test": "datum.event_number == selected_event_number", "value": 1},
        "value": 0,
    }
    result_style = {
        "align": "right",
        "baseline": "bottom",
        "x": "width",
        "y": -10,
        "fontWeight": 600,
    }
    return [
        build_layer("text", {**result_style, "text": {"expr": "overtime_result"}})
        | {"data": {"values": [{}]}},
        build_layer(
            "rule",
            {"color": GRAY, "strokeDash": [4, 3], "aria": False},
            x=_MINUTE_AXIS,
            opacity=highlight_opacity,
        ),
        build_layer("point", goal_style, "datum.event_type == 'Goal'", **position, **team_channels),
        build_layer(
            "point",
            {"size": 420, "stroke": TEXT_COLOR, "aria": False},
            **position,
            opacity=highlight_opacity,
        ),
        build_layer(
            "point",
            {"size": 70, "stroke": TEXT_COLOR, "aria": False},
            **position,
            opacity=hover_opacity,
            tooltip=tooltip + value_tooltip,
        )
        | {"params": [{"name": "hover", "select": hover_selection}], "transform": hover_filter},
    ]


def _create_game_chart(
    run: RunTables,
    spec: ChartSpec,
    query: tuple[str | int, ...],
    required_column: str,
    requirement: str,
) -> Chart:
    game_id = find_game(run.read_table("games"), *query)
    season_key = run.read_table("games", game_id=game_id).select("season", "is_playoff").row(0)
    season = run.select_season(*season_key)
    game = build_schedule(season).filter(game_id=game_id).row(0, named=True)
    plays = build_plays(season).filter(game_id=game_id)
    return create_chart(
        run,
        spec,
        plays if required_column in plays and plays[required_column].count() else plays.clear(),
        "{away_team} {away_goals} at {home_team} {home_goals}, {date}".format(**game),
        requirement=requirement,
        parameters={
            "home": game["home_team"],
            "away": game["away_team"],
            "overtime_result": game["overtime_result"] or "",
            "selected_event_number": -1,
        },
        datasets={"players": select_box_scores(season).filter(game_id=game_id)},
    )
