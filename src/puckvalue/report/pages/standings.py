"""The standings, the season odds and the team ratings."""

import polars as pl

from puckvalue.report.chart import Chart, RunLike, create_chart, filter_by_arguments, open_tables
from puckvalue.report.specs import (
    BLUE,
    ORANGE,
    ChartSpec,
    build_heat_map,
    build_layer,
    build_reference_line,
    build_tooltip,
    encode_nominal,
    encode_quantitative,
    encode_sign_color,
)
from puckvalue.report.tables import SeasonTables
lazy from puckvalue.teams.standings import compute_standings

RATING_COMPONENT_LABELS = {
    "offense": "EV offence",
    "defense": "EV defence",
    "special_teams": "Special teams",
    "goaltending": "Goaltending",
    "team_effect": "Team effect",
}

_PROBABILITY_COLUMNS = ("playoff_probability", "championship_probability")
_ODDS_REQUIREMENT = "the table season_odds_history, from dated regular-season games"
_ODDS_TRANSFORM = {"calculate": "utcFormat(toDate(datum.as_of), '%-d %b')", "as": "date"}
_DATE_AXIS = encode_nominal("date", axis={"labelAngle": -50})
_ODDS_TOOLTIP = build_tooltip(
    team="Team",
    date="Date",
    record="Record",
    points=("Projected points", ".0f"),
    playoff_probability=("Playoff odds", ".1%"),
    championship_probability=("Title odds", ".1%"),
)


def build_standings(season: SeasonTables) -> pl.DataFrame:
    """Return each team's record, rank and latest odds. It is empty if the season has no odds."""
    odds, rules = season.read_annual_table("season_odds"), season.run.rules
    if odds.is_empty() or rules is None:
        return pl.DataFrame()
    standings = compute_standings(rules, season.read_annual_table("results"), season.year)
    is_unfinished = (pl.col("points_lower") < pl.col("points_upper")).any()
    suspension = rules.get_season(season.year).suspension
    odds = odds.select(
        pl.col("team", "as_of", "is_schedule_approximated", *_PROBABILITY_COLUMNS),
        pl.when(is_unfinished).then(pl.col("points_lower", "points_upper")),
        projected_points=pl.when(is_unfinished).then("points"),
        is_suspended=pl.col("as_of") >= suspension.start_date if suspension else False,
    )
    return standings.select(
        "team", "conference", "division", "record", "points", "league_rank", "division_rank"
    ).join(odds, on="team", maintain_order="left")


def select_odds_history(season: SeasonTables) -> pl.DataFrame:
    """Return the odds at each dated checkpoint, by date and then by descending final points."""
    odds = season.read_annual_table("season_odds_history")
    if odds.is_empty():
        return odds
    return (
        odds.drop_nulls("as_of")
        .sort("as_of", -pl.last("points").over("team"), "team")
        .select("team", "as_of", "record", "points", *_PROBABILITY_COLUMNS)
    )


def select_team_ratings(season: SeasonTables) -> pl.DataFrame:
    """Return each team's rating and its components after its last game of `season`."""
    ratings = season.read_game_table("team_ratings")
    if ratings.is_empty():
        return pl.DataFrame()
    latest = ratings.sort("team", "games_played").unique("team", keep="last", maintain_order=True)
    return latest.select("team", "rating", *RATING_COMPONENT_LABELS)


def rank_rating_components(season: SeasonTables) -> pl.DataFrame:
    """Return one row per team and component, with its `rank` in the league."""
    ratings = select_team_ratings(season)
    if ratings.is_empty():
        return ratings
    return (
        ratings.drop("rating")
        .rename(RATING_COMPONENT_LABELS)
        .unpivot(index="team", variable_name="component")
        .with_columns(
            rank=pl.col("value").rank("min", descending=True).over("component"),
            team_count=ratings.height,
        )
    )


def build_playoff_odds_spec() -> ChartSpec:
    channels = {
        "x": _DATE_AXIS | {"axis": {"labelAngle": -50, "orient": "top"}},
        "y": encode_nominal("team"),
        "tooltip": _ODDS_TOOLTIP,
    }
    scale = {"domain": [0, 1], "range": ["#f6f9fc", BLUE]}
    return ChartSpec(
        "Playoff odds over the season",
        "Each cell is the chance, in percent, of making the playoffs, from the results before "
        "that date.",
        build_heat_map("playoff_probability", scale, 0.65, **channels),
        height={"step": 22},
        transform=(_ODDS_TRANSFORM,),
    )


def playoff_odds(run: RunLike, season: int | None = None) -> Chart:
    """Plot every team's playoff probability at each checkpoint of a season.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    season : int, optional
        Start year of the season. The default is the latest.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season)
    rows = select_odds_history(tables)
    return create_chart(
        tables.run, build_playoff_odds_spec(), rows, tables.label, requirement=_ODDS_REQUIREMENT
    )


def build_team_odds_spec() -> ChartSpec:
    y = encode_quantitative("probability", "Chance", scale={"domain": [0, 1]}, axis={"format": "%"})
    scale = {"domain": ["Playoff odds", "Title odds"], "range": [BLUE, ORANGE]}
    channels = {"x": _DATE_AXIS, "y": y, "color": encode_nominal("outcome", scale=scale)}
    outcome = "datum.key == 'playoff_probability' ? 'Playoff odds' : 'Title odds'"
    return ChartSpec(
        "Odds over the season",
        "Each point simulates the rest of the season from the results before that date.",
        [
            build_layer("line", **channels),
            build_layer("circle", {"size": 70, "opacity": 1}, tooltip=_ODDS_TOOLTIP, **channels),
        ],
        height=190,
        transform=(
            _ODDS_TRANSFORM,
            {"fold": list(_PROBABILITY_COLUMNS), "as": ["key", "probability"]},
            {"calculate": outcome, "as": "outcome"},
        ),
    )


def team_odds(run: RunLike, team: str, season: int | None = None) -> Chart:
    """Plot a team's playoff and championship probabilities through a season.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    team : str
        Team abbreviation.
    season : int, optional
        Start year of the season. The default is the latest.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season)
    rows = select_odds_history(tables)
    return _create_team_chart(tables, build_team_odds_spec(), rows, team, _ODDS_REQUIREMENT)


def build_team_strengths_spec() -> ChartSpec:
    y = encode_nominal("label", axis={"labelExpr": "split(datum.value, '|')", "labelOffset": -7})
    label = (
        "datum.component + '|' + format(datum.value, '+.2f') + ', rank ' + datum.rank + ' of ' + "
        "datum.team_count"
    )
    return ChartSpec(
        "Strengths and weaknesses",
        "The parts of the team rating after its latest game; bars to the right are strengths.",
        [
            build_layer(
                "bar",
                {"size": 18},
                x=encode_quantitative("value", "Goals a game above average", axis={"tickCount": 4}),
                y=y,
                color=encode_sign_color("value"),
            ),
            build_reference_line("x"),
        ],
        height={"step": 44},
        transform=({"calculate": label, "as": "label"},),
    )


def team_strengths(run: RunLike, team: str, season: int | None = None) -> Chart:
    """Plot the components of a team's rating, with their ranks in the league.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    team : str
        Team abbreviation.
    season : int, optional
        Start year of the season. The default is the latest.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season)
    rows = rank_rating_components(tables)
    spec = build_team_strengths_spec()
    return _create_team_chart(tables, spec, rows, team, "the table team_ratings")


def _create_team_chart(
    season: SeasonTables, spec: ChartSpec, rows: pl.DataFrame, team: str, requirement: str
) -> Chart:
    subtitle = f"{team.upper()}, {season.label}"
    team_rows = filter_by_arguments(rows, team=team)
    return create_chart(season.run, spec, team_rows, subtitle, requirement=requirement)
