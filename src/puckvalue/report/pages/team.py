"""The team pages: records, lines, ratings and cap hits."""

import polars as pl

from puckvalue.report.chart import Chart, RunLike, create_chart, filter_by_arguments, open_tables
from puckvalue.report.pages import salaries, splits, standings
from puckvalue.report.pages.leaders import build_leaderboard, sum_war
from puckvalue.report.specs import (
    GRAY,
    PLAYER_LABEL_TRANSFORM,
    ChartSpec,
    build_layer,
    build_reference_line,
    build_tooltip,
    encode_player_axis,
    encode_quantitative,
    encode_sign_color,
)
from puckvalue.report.tables import SeasonTables
from puckvalue.schema.constants import SIDES, get_opposite_side
from puckvalue.schema.expressions import IS_GOALIE

MAX_LINES_PER_POSITION = 12


def aggregate_teams(season: SeasonTables) -> pl.DataFrame:
    """Return each team's standing, rating and 5v5 shares, and its players' WAR and Direct.

    `record` is W-L-OTL, or W-L where there are no standings, as in the playoffs.
    """
    results = pl.concat(
        season.games.select(
            "is_complete",
            team=f"{side}_team",
            goals_for=f"{side}_goals",
            goals_against=f"{get_opposite_side(side)}_goals",
        )
        for side in SIDES
    )
    goal_difference = (pl.col("goals_for") - pl.col("goals_against")).filter("is_complete")
    records = results.group_by("team").agg(
        pl.sum("goals_for", "goals_against"),
        goal_diff=(pl.col("goals_for") - pl.col("goals_against")).sum(),
        games_played=pl.len(),
        wins=(goal_difference > 0).sum(),
        record=pl.format("{}-{}", (goal_difference > 0).sum(), (goal_difference < 0).sum()),
    )
    direct_totals = season.player_games.group_by("team").agg(
        skaters_direct=pl.col("direct").filter(~IS_GOALIE).sum(),
        goalies_direct=pl.when(IS_GOALIE.any()).then(pl.col("direct").filter(IS_GOALIE).sum()),
    )
    war_totals = sum_war(season, "team").select("team", "war")
    standing = standings.build_standings(season)
    if standing.height:
        records = records.drop("record")
    ratings, shares = standings.select_team_ratings(season), splits.sum_by_team(season)
    for table in (direct_totals, war_totals, standing, ratings, shares):
        if table.height:
            records = records.join(table, on="team", how="left")
    return records.sort("team")


def select_top_lines(season: SeasonTables) -> pl.DataFrame:
    """Return each team's forward lines and defense pairs with the most ice time."""
    lines = season.read_annual_table("lines").drop("season", "names")
    rank = pl.col("toi_seconds").rank("ordinal", descending=True).over("team", "position")
    return lines.filter(rank <= MAX_LINES_PER_POSITION)


def build_ratings_spec() -> ChartSpec:
    y = encode_player_axis()
    tooltip = build_tooltip(
        name="Player", rating=("Rating", "+.2f"), low=("Low", "+.2f"), high=("High", "+.2f")
    )
    x = encode_quantitative("rating", "Rating (goals per 60)")
    return ChartSpec(
        "Ratings",
        "The dot is the rating and the line its 80% interval; where lines overlap much, the order "
        "is uncertain.",
        [
            build_reference_line("x"),
            build_layer(
                "rule", {"color": GRAY}, x=encode_quantitative("low"), x2={"field": "high"}, y=y
            ),
            build_layer(
                "circle",
                {"size": 80, "opacity": 1},
                x=x,
                y=y,
                color=encode_sign_color("rating"),
                tooltip=tooltip,
            ),
        ],
        height={"step": 21},
        transform=(PLAYER_LABEL_TRANSFORM,),
    )


def ratings(
    run: RunLike,
    team: str | None = None,
    position: str | None = None,
    season: int | None = None,
    top: int = 30,
) -> Chart:
    """Plot the highest ratings among regulars, with 80% intervals.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    team : str, optional
        Team abbreviation. The default is the whole league.
    position : {"F", "D", "G"}, optional
        The default is every position.
    season : int, optional
        Start year of the season. The default is the latest.
    top : int
        Maximum number of players.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = open_tables(run).select_season(season)
    rows = build_leaderboard(tables).filter("is_regular").drop_nulls("rating")
    if team is not None:
        rows = rows.with_columns(team="teams").explode("team")
        rows = filter_by_arguments(rows, team=team)
    if position is not None:
        rows = filter_by_arguments(rows, position=position)
    rows = rows.sort("rating", "player_id", descending=True).head(top)
    subtitle = f"{team.upper()}, {tables.label}" if team else tables.label
    return create_chart(
        tables.run, build_ratings_spec(), rows, subtitle, requirement="rated players"
    )


def build_team_pay_spec() -> ChartSpec:
    channels = {"y": encode_player_axis(), "tooltip": salaries.CONTRACT_TOOLTIP}
    x = salaries.CAP_HIT_AXIS | {"title": "Cap hit and worth (dollars a season)"}
    color = encode_sign_color("surplus")
    return ChartSpec(
        "Cap spent against value",
        "The grey bar is the cap hit and the dot the worth; a dot beyond the bar is a bargain.",
        [
            build_layer("bar", {"size": 13, "color": "#d5dce3"}, x=x, **channels),
            build_layer("rule", x=x, x2={"field": "worth"}, color=color, **channels),
            build_layer(
                "circle",
                {"size": 80, "opacity": 1},
                x=encode_quantitative("worth"),
                color=color,
                **channels,
            ),
        ],
        height={"step": 21},
        transform=(salaries.HAS_VERDICT_FILTER, PLAYER_LABEL_TRANSFORM),
    )


def team_pay(run: RunLike, team: str, season: int | None = None) -> Chart:
    """Plot the cap hit and the worth of each player on a team.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    team : str
        Team abbreviation.
    season : int, optional
        Start year of the season. The default is the latest with salaries.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables = salaries.select_salary_season(run, season)
    rows = filter_by_arguments(salaries.read_pay_table(tables, "verdicts"), team=team)
    rows = rows.sort("cap_hit", "player_id", descending=True) if rows.height else rows
    return create_chart(
        tables.run,
        build_team_pay_spec(),
        rows,
        f"{team.upper()}, {tables.label}",
        requirement=salaries.SALARY_REQUIREMENT,
    )
