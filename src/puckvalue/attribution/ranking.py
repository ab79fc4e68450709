"""Leaderboards: one season's players sorted by a metric."""

from collections.abc import Collection, Sequence

import polars as pl

from puckvalue.attribution.on_ice_counts import AGAINST_RATE_COLUMNS, ON_ICE_METRICS
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import POSITIONS
from puckvalue.schema.expressions import IS_SKATER
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.validation import require_columns, validate_choice, validate_minimum

# A rate metric requires this fraction of a regular's ice time: about 400 minutes for a skater over
# 82 games.
QUALIFYING_FRACTION = 0.3
# The ice-time quantile that defines a regular. It exceeds the median because half of the players
# who appear in a season are call-ups.
REGULAR_QUANTILE = 0.75
FORWARD_POSITION_NAMES = frozendict(C="Centres", LW="Left wings", RW="Right wings")


def rank(
    player_seasons: FrameLike,
    metric: str | None = None,
    season: int | None = None,
    position: str | None = None,
    team: str | None = None,
    min_minutes: float | None = None,
    playoffs: bool = False,
    top: int | None = None,
    handedness: str | None = None,
) -> pl.DataFrame:
    """Rank one season's players by `metric`, best first.

    Parameters
    ----------
    player_seasons : DataFrame
        The result of `player_seasons`, `summarize_players`, `ratings` or `compute_war`.
    metric : str, optional
        A numeric column; by default `war` if the table has it, and otherwise `direct`.
        Players whose value is null or not finite are excluded. The order is descending, except
        for the on-ice rates against, such as `xga_per_60`.
    season : int, optional
        The year in which the season starts. The default is the latest season.
    position : {"F", "D", "G", "C", "LW", "RW"}, optional
        The default is all skaters. Goalies are ranked only under "G". The last three need
        `detailed_position`, which `summarize_players` gives.
    team : str, optional
        A team code. A traded player is listed under each team, with the row's totals. For the
        games with one team alone, pass `team` to `summarize_players`.
    min_minutes : float, optional
        Minimum ice time. By default a rate or percentage requires 30% of the 75th percentile of
        ice time, and other metrics have no minimum. An on-ice metric uses `on_ice_seconds`.
    playoffs : bool
        Rank the playoffs instead of the regular season.
    top : int, optional
        Maximum number of rows.
    handedness : {"L", "R"}, optional
        The side on which a skater shoots or a goalie catches.

    Returns
    -------
    polars.DataFrame
        The selected rows with a leading `rank` column. Tied players have the same `rank`.

    Raises
    ------
    UsageError
        If the table is empty, does not contain `metric`, `season`, `position` or `team`, or has
        no ice time for `min_minutes`; or if `top` is less than 1.
    """
    table = to_polars(player_seasons)
    if "is_playoff" not in table:
        table = table.with_columns(is_playoff=playoffs)
    if table.is_empty():
        raise UsageError("There are no players to rank: player_seasons is empty.")
    require_columns(table, ("season", "player_id"), "player_seasons")
    validate_minimum(1, top=1 if top is None else top)
    metric = metric or ("war" if "war" in table else "direct")
    peers = _select_peers(table, season, position, playoffs)
    _validate_available("metric", metric, _list_metrics(peers))
    players = peers.filter(
        _has_min_ice_time(peers, metric, min_minutes),
        _is_on_team(peers, team),
        _has_attribute(peers, "handedness", handedness, ("L", "R")),
        pl.col(metric).is_finite(),
    )
    ranks = pl.col(metric).rank("min", descending=metric not in AGAINST_RATE_COLUMNS)
    ranked = players.select(ranks.cast(pl.Int32).alias("rank"), pl.exclude("rank")).sort(
        "rank", "player_id"
    )
    return ranked if top is None else ranked.head(top)


def is_qualified(players: pl.DataFrame, seconds_column: str = "toi_seconds") -> pl.Expr:
    """Test the minimum exposure for a rate metric: ice time, or games if ice time is all null."""
    exposure = pl.col(seconds_column if players[seconds_column].count() else "games_played")
    return exposure >= QUALIFYING_FRACTION * exposure.quantile(REGULAR_QUANTILE)


def _list_metrics(players: pl.DataFrame) -> list[str]:
    """Return the names of the numeric, non-key columns that are not entirely null."""
    return [
        column.name
        for column in players.drop("season", "player_id")
        if column.dtype.is_numeric() and (column.is_empty() or column.count())
    ]


def _select_peers(
    player_seasons: pl.DataFrame, season: int | None, position: str | None, playoffs: bool
) -> pl.DataFrame:
    """Return the rows of `season` and `position`, for all teams."""
    players = player_seasons.filter(is_playoff=playoffs)
    if not (seasons := players["season"].unique().sort().to_list()):
        game_type = "playoff" if playoffs else "regular-season"
        raise UsageError(f"There are no {game_type} games to rank; set playoffs to {not playoffs}.")
    season = seasons[-1] if season is None else season
    _validate_available("playoff season" if playoffs else "season", season, seasons)
    if position is None:
        return players.filter(IS_SKATER, season=season)
    _validate_available("position", position.upper(), (*POSITIONS, *FORWARD_POSITION_NAMES))
    if position.upper() in FORWARD_POSITION_NAMES:
        is_match = _has_attribute(players, "detailed_position", position, FORWARD_POSITION_NAMES)
        return players.filter(is_match, season=season)
    return players.filter(season=season, position=position.upper())


def _has_min_ice_time(peers: pl.DataFrame, metric: str, min_minutes: float | None) -> pl.Expr:
    seconds_column = "on_ice_seconds" if metric in ON_ICE_METRICS else "toi_seconds"
    if min_minutes is None and ("_per_" in metric or metric.endswith("_percentage")):
        return is_qualified(peers, seconds_column)
    if not min_minutes:
        return pl.lit(True)
    if peers.height and not peers[seconds_column].count():
        raise UsageError(f"{seconds_column} is null for every player; omit min_minutes.")
    return pl.col(seconds_column) >= 60 * min_minutes


def _has_attribute(
    players: pl.DataFrame, column: str, value: str | None, choices: Collection[str]
) -> pl.Expr:
    if value is None or players.is_empty():
        return pl.lit(True)
    validate_choice(column, value.upper(), choices)
    require_columns(players, [column], "summarize_players")
    if not players[column].cast(pl.String).is_in(list(choices)).any():
        raise UsageError(
            f"No player has a known {column}, so {value!r} cannot be selected: repeat "
            "`puckvalue run` with --players and a file that states it."
        )
    return pl.col(column) == value.upper()


def _is_on_team(peers: pl.DataFrame, team: str | None) -> pl.Expr:
    if team is None or peers.is_empty():
        return pl.lit(True)
    teams = pl.col("teams" if "teams" in peers else "team").str.to_uppercase().str.split("/")
    team_codes = peers.select(teams.explode().drop_nulls().unique().sort()).to_series()
    _validate_available("team", team.upper(), team_codes.to_list())
    return teams.list.contains(team.upper())


def _validate_available(label: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise UsageError(
            f"These games have no {label} {value!r}: choose from {', '.join(map(str, choices))}."
        )
