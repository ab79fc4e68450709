"""The leaders page: season totals, WAR and ratings, for the season and for each team."""

import polars as pl

from puckvalue.attribution import ranking
from puckvalue.attribution.on_ice_counts import compute_rate_per_60
from puckvalue.attribution.player_seasons import player_seasons
from puckvalue.report.labels import METRICS, WAR_COMPONENT_LABELS
from puckvalue.report.pages.splits import add_five_on_five_metrics
from puckvalue.report.serialization import DataBundle
from puckvalue.report.tables import SeasonTables, select_optional
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.stats.determinism import sum_or_null

GOALIE_COLUMNS = ("shots_faced", "goals_against", "expected_goals_against", "goals_saved")
WAR_COLUMNS = ("war", "war_lower", "war_upper", *WAR_COMPONENT_LABELS)

_TOTAL_COLUMNS = (
    "games_played",
    "goals",
    "assists",
    "points",
    "expected_goals",
    "finishing",
    "starts",
    "save_percentage",
    *GOALIE_COLUMNS,
    *METRICS,
)


def build_leaders_bundle(season: SeasonTables, leaderboard: pl.DataFrame) -> DataBundle:
    return {
        "players": add_five_on_five_metrics(season, leaderboard, "player_id"),
        "team_splits": add_five_on_five_metrics(
            season, build_team_splits(season), "player_id", "team"
        ),
    }


def build_leaderboard(season: SeasonTables) -> pl.DataFrame:
    """Return one row per player. `is_regular` marks those who qualify for rate statistics."""
    totals = season.read_table("player_seasons")
    players = season.run.read_table("players")
    attributes = players.select(
        "player_id", *select_optional(players, "detailed_position", "handedness")
    )
    # The stored `teams` is joined by slashes, which a team's code can also contain.
    teams = (
        season.read_table("player_games", "player_id", "game_number", "team")
        .group_by("player_id")
        .agg(teams=pl.col("team").sort_by("game_number").unique(maintain_order=True))
    )
    ratings = season.read_annual_table("ratings", "player_id", "rating", "low", "high")
    leaderboard = totals.select(
        pl.col("player_id", "name", "position", "birth_date"),
        *_select_totals(totals),
        is_regular=ranking.is_qualified(totals).over(IS_GOALIE).fill_null(False),
    )
    for table in (teams, attributes, sum_war(season, "player_id"), ratings):
        leaderboard = leaderboard.join(table, on="player_id", how="left", maintain_order="left")
    return leaderboard.with_columns(
        pl.col("detailed_position").cast(pl.String).fill_null(pl.col("position"))
    )


def build_team_splits(season: SeasonTables) -> pl.DataFrame:
    """Return the totals with each team of the players who had more than one."""
    key = ["player_id", "team"]
    games = season.player_games.filter(pl.col("team").n_unique().over("player_id") > 1)
    splits = games.select(key).unique().sort(key).with_row_index("split_id")
    # `player_seasons` groups by `player_id`, so that column holds `split_id` instead.
    totals = player_seasons(
        games.join(splits, on=key, maintain_order="left").with_columns(player_id="split_id")
    )
    return (
        splits.join(
            totals.select(*_select_totals(totals), split_id="player_id"),
            on="split_id",
            maintain_order="left",
        )
        .join(sum_war(season, *key), on=key, how="left", maintain_order="left")
        .drop("split_id")
    )


def _select_totals(totals: pl.DataFrame) -> list[pl.Expr]:
    minutes = (pl.col("toi_seconds") / 60).alias("minutes")
    points_rate = compute_rate_per_60("points", "toi_seconds").round(3)
    return [minutes, points_rate, *select_optional(totals, *_TOTAL_COLUMNS)]


def sum_war(season: SeasonTables, *key: str) -> pl.DataFrame:
    """Sum `WAR_COLUMNS` by `key`. Playoffs have no interval.

    A traded player's bounds are summed too, which treats the errors as perfectly correlated.
    """
    rows = (
        season.read_annual_table("war")
        if season.has_annual_tables
        else season.read_table("game_war")
    )
    if rows.is_empty():
        rows = season.player_games.select(key).clear()
    # `finishing` in the player tables is another quantity, in the reward's unit.
    rows = rows.rename({"finishing": "war_finishing"}, strict=False)
    return (
        rows.select(*key, *select_optional(rows, *WAR_COLUMNS))
        .group_by(key)
        .agg(sum_or_null(pl.col(name)).round(4) for name in WAR_COLUMNS)
    )
