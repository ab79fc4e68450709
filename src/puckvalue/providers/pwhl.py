"""The PWHL's season tables, as fastRhockey publishes them: play-by-play and schedule.

The play-by-play has faceoffs, shots on goal, goals and penalties. A goal has two rows, a shot that
names the goalie and then the goal. A faceoff names only the home player.

Strength and skaters are stated only at goals. On those events alone they would reveal a shot's
outcome and distort ice time, so the skaters give only appearances and plus-minus, and strength is
reconstructed from the penalties. A shootout's winner is known only from the schedule.
"""

import polars as pl

from puckvalue.identity.names import normalize_position, normalize_team_code
from puckvalue.providers.cell_errors import parse_date_column
from puckvalue.providers.clocks import parse_elapsed_seconds
from puckvalue.providers.expressions import match_side, normalize_code, to_event_type, to_shot_type
from puckvalue.providers.flat_tables import cast_columns
from puckvalue.providers.period_ends import append_period_ends
from puckvalue.providers.provider import TableProvider, partition_games
from puckvalue.schema.constants import PERIOD_SECONDS, SIDES
from puckvalue.schema.expressions import (
    AWAY,
    HOME,
    IS_FACEOFF,
    IS_GOAL,
    IS_OVERTIME,
    IS_PENALTY,
    invert_side,
)
from puckvalue.schema.games import PWHL_SOURCE
from puckvalue.schema.records import Records

# The teams had no names in their first season, so they are identified by city.
_TEAM_CODES = frozendict(
    BOSTON="BOS",
    MINNESOTA="MIN",
    MONTREAL="MTL",
    MONTRÉAL="MTL",
    OTTAWA="OTT",
    SEATTLE="SEA",
    TORONTO="TOR",
    VANCOUVER="VAN",
) | {"NEW YORK": "NY"}
# The league numbers its preseasons, regular seasons and playoffs in one sequence.
_SEASON_IDS_PER_YEAR = 3
_OVERTIME_SECONDS = 300
_ORDINALS = ("one", "two", "three", "four", "five")
_SKATER_PREFIXES = [
    f"{sign}_player_{ordinal}" for sign in ("plus", "minus") for ordinal in _ORDINALS
]
# For each player of a row, the columns of the id, first name, last name and position.
_PLAYER_COLUMNS = {
    prefix: [f"{prefix}_{suffix}" for suffix in ("id", f"{infix}first", f"{infix}last", "position")]
    for infix, prefixes in (
        ("name_", ("player", "player_two", "player_three")),
        ("", ("goalie", *_SKATER_PREFIXES)),
    )
    for prefix in prefixes
}
_ID_COLUMNS = [columns[0] for columns in _PLAYER_COLUMNS.values()]
_FLAG_COLUMNS = ("goal", "home_win", "empty_net", "penalty_shot", "power_play")
_GAME_COLUMNS = ("game_date", "game_season", "game_season_id", "home_team", "away_team")
_TEAM_ID_COLUMNS = ("team_id", "home_team_id", "away_team_id")


def parse_games(table: pl.DataFrame) -> Records:
    table = table.with_columns(
        period=pl.col("period_of_game"),
        period_seconds=parse_elapsed_seconds(table, "time_of_period"),
    )
    table = cast_columns(
        table,
        ["game_id", "period", "game_season", "game_season_id", *_TEAM_ID_COLUMNS, *_ID_COLUMNS],
        ["period_seconds", "x_coord", "y_coord", "penalty_length"],
    )
    table = table.with_columns(
        pl.when(pl.col(_ID_COLUMNS) > 0).then(pl.col(_ID_COLUMNS)),
        pl.col(_FLAG_COLUMNS).str.to_lowercase().str.contains("^[t1]").fill_null(False),
        parse_date_column(table, "game_date"),
    )
    table = table.filter(pl.any_horizontal(pl.col("game_id", "event").is_not_null()))
    games = _group_games(table, _GAME_COLUMNS).with_columns(
        _parse_team(pl.col("home_team", "away_team")),
        source=pl.lit(PWHL_SOURCE),
        date="game_date",
        # The files name a season by the year in which it ends.
        season=pl.col("game_season") - 1,
        is_playoff=(pl.col("game_season_id") % _SEASON_IDS_PER_YEAR == 0).fill_null(False),
    )
    rows = table.join(
        games.select("file", "game_id", "record", "is_playoff"),
        on=["file", "game_id"],
        maintain_order="left",
    )
    rows = _merge_goal_rows(
        rows.with_columns(
            label="event_type",
            event_type=to_event_type(normalize_code(pl.col("event"))),
            side=match_side(*_TEAM_ID_COLUMNS),
        )
    )
    return Records.from_tables(
        **partition_games(games, "season"),
        events=append_period_ends(_build_events(rows)),
        rosters=_build_rosters(rows),
    )


def parse_schedule(table: pl.DataFrame) -> Records:
    """Return each finished game as a companion that states the score."""
    table = cast_columns(table, ["game_id", "home_score", "away_score"])
    finished = table.filter(pl.col("game_status").str.starts_with("Final")).drop_nulls("game_id")
    games = _group_games(finished, ("home_score", "away_score")).with_columns(
        source=pl.lit("pwhl_schedule"),
        is_companion=True,
        is_playoff=False,
        stated_home_goals="home_score",
        stated_away_goals="away_score",
    )
    return Records.from_tables(games=games)


def _group_games(table: pl.DataFrame, columns: tuple[str, ...]) -> pl.DataFrame:
    games = table.group_by("file", "game_id", maintain_order=True)
    return games.agg(pl.col(columns).first(ignore_nulls=True)).with_columns(
        record=pl.int_range(pl.len())
    )


def _parse_team(name: pl.Expr) -> pl.Expr:
    pattern = rf"^.*({'|'.join(_TEAM_CODES)}).*$"
    return normalize_team_code(name).str.replace(pattern, "$1").replace(_TEAM_CODES)


def _merge_goal_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop the shot of each goal, after copying its goalie and shot type to the goal."""
    key = ["record", "period", "period_seconds", "side"]
    is_scoring_shot = (pl.col("event_type") == "shot") & pl.col("goal")
    shot_columns = pl.col("label", *_PLAYER_COLUMNS["goalie"])
    from_shot = shot_columns.filter(is_scoring_shot).first().over(key)
    return rows.with_columns(pl.when(IS_GOAL).then(from_shot).otherwise(shot_columns)).filter(
        ~is_scoring_shot.fill_null(False)
    )


def _build_events(rows: pl.DataFrame) -> pl.DataFrame:
    is_away_faceoff_win = IS_FACEOFF & ~pl.col("home_win")
    is_attempt = pl.col("event_type").is_in(["shot", "goal"])
    label = pl.col("label")
    defending_columns = []
    for side in SIDES:
        is_defending = pl.col("side") != side
        defending_columns += [
            pl.when(is_defending, ~pl.col("empty_net"))
            .then("goalie_id")
            .alias(f"{side}_goalie_id"),
            pl.when(IS_GOAL).then(is_defending & pl.col("empty_net")).alias(f"{side}_net_empty"),
        ]
    return rows.with_columns(
        *defending_columns,
        side=pl.when(is_away_faceoff_win).then(AWAY).when(IS_FACEOFF).then(HOME).otherwise("side"),
        player_id=pl.when(~is_away_faceoff_win).then("player_id"),
        opponent_id=pl.when(is_away_faceoff_win).then("player_id"),
        first_assist_id=pl.when(IS_GOAL).then("player_two_id"),
        second_assist_id=pl.when(IS_GOAL).then("player_three_id"),
        x_feet="x_coord",
        y_feet="y_coord",
        shot_type=pl.when(is_attempt, label != "Default").then(to_shot_type(label)),
        penalty_minutes=pl.col("penalty_length").cast(pl.Int16, strict=False),
        detail=pl.when(IS_PENALTY)
        .then(label.str.to_lowercase())
        .when(pl.col("event_type").is_null())
        .then("event"),
        is_penalty_shot=IS_GOAL & pl.col("penalty_shot"),
        is_shootout=False,
        period_length=pl.when(IS_OVERTIME, ~pl.col("is_playoff"))
        .then(_OVERTIME_SECONDS)
        .otherwise(PERIOD_SECONDS),
    )


def _build_rosters(rows: pl.DataFrame) -> pl.DataFrame:
    """List every player whom a row names, with plus-minus from the skaters at goals."""
    side = pl.when(IS_FACEOFF).then(HOME).otherwise("side")
    is_counted = ~pl.col("power_play") & ~pl.col("penalty_shot")
    occurrences = []
    for prefix, (player_id, first_name, last_name, position) in _PLAYER_COLUMNS.items():
        sign = {"plus": 1, "minus": -1}.get(prefix.partition("_")[0], 0)
        # Some position columns hold the player's last name instead.
        stated_position = pl.when(pl.col(position).str.len_chars() <= 2).then(position)
        occurrences.append(
            rows.select(
                "record",
                player_id=player_id,
                side=invert_side(side) if prefix == "goalie" or sign < 0 else side,
                name=pl.concat_str(first_name, last_name, separator=" "),
                position=pl.lit("G") if prefix == "goalie" else normalize_position(stated_position),
                plus_minus=is_counted.cast(pl.Int32) * sign,
            ).drop_nulls(["player_id", "side"])
        )
    return (
        pl.concat(occurrences)
        .group_by("record", "player_id", maintain_order=True)
        .agg(
            pl.col("side").mode().min(),
            pl.col("name", "position").first(ignore_nulls=True),
            pl.col("plus_minus").sum(),
        )
    )


PROVIDER = TableProvider(
    name="PWHL",
    signature=(
        "period_of_game",
        "time_of_period",
        "home_win",
        "plus_player_one_id",
        "game_season_id",
    ),
    required=(
        "game_id",
        "event",
        "period_of_game",
        "time_of_period",
        "goal",
        "home_win",
        *_TEAM_ID_COLUMNS,
        *_GAME_COLUMNS,
        "player_id",
    ),
    optional=(
        "event_type",
        "x_coord",
        "y_coord",
        "penalty_length",
        *_FLAG_COLUMNS,
        *[*columns for columns in _PLAYER_COLUMNS.values()],
    ),
    parse=parse_games,
)

SCHEDULE_PROVIDER = TableProvider(
    name="PWHL schedule",
    signature=("game_status", "home_score", "winner", "venue_url", "game_json", "game_json_url"),
    required=("game_id", "game_status", "home_score", "away_score"),
    optional=(),
    parse=parse_schedule,
)
