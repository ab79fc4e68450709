"""Line-ups, and their value in goals per game.

A skater contributes rating x expected ice time, with the ice times scaled to fill the team's
minutes. The starting goalie contributes the whole rating.
"""

from collections.abc import Mapping, Sequence

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.schema.constants import POSITIONS, SECONDS_PER_HOUR, SIDES, PlayerId, select_by_side
from puckvalue.schema.expressions import IS_GOALIE, IS_SKATER
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.schema.validation import require_columns
from puckvalue.stats.determinism import sum_in_order
from puckvalue.teams.parameters import TeamParameters

type LineupsLike = FrameLike | Mapping[str, Sequence[int]]

# Each component of a team's rating, as a sum of components of its players' ratings.
TEAM_COMPONENTS = frozendict(
    offense=("even_strength_offense",),
    defense=("even_strength_defense",),
    special_teams=("power_play", "penalty_kill", "penalties"),
    goaltending=("goaltending",),
)
LINEUP_VALUE = pl.sum_horizontal(*TEAM_COMPONENTS).alias("lineup")
PLAYER_VALUE_COLUMNS = ("expected_toi_seconds", *[*names for names in TEAM_COMPONENTS.values()])
LINEUP_KEY = ("game_id", "side")
DRESSED_COLUMNS = (*LINEUP_KEY, "team", "player_id", "position")


def list_dressed_players(games: Games) -> pl.DataFrame:
    """Return each game's skaters and starting goalies, with their `position`.

    Where the events name no goalie for a side, all of its goalies are kept.
    """
    starters = games.events.group_by("game_id").agg(
        pl.col(f"{side}_goalie_id").first(ignore_nulls=True) for side in SIDES
    )
    starter_id = select_by_side(pl.col("home_goalie_id"), pl.col("away_goalie_id"))
    return (
        games.appearances.join(starters, on="game_id", how="left", maintain_order="left")
        .join(games.players, on="player_id", how="left", maintain_order="left")
        .filter(IS_SKATER | (pl.col("player_id") == starter_id).fill_null(True))
        .select(DRESSED_COLUMNS)
    )


def select_latest_lineups(lineups: pl.DataFrame, team_games: pl.DataFrame) -> pl.DataFrame:
    """Return each team's last line-up in `team_games`, less the players who moved on since."""
    lineups = (
        team_games.drop_nulls("team")
        .select("season", "date", *LINEUP_KEY)
        .join(lineups.select(DRESSED_COLUMNS), on=LINEUP_KEY, maintain_order="left_right")
    )
    return lineups.filter(
        pl.col("game_id") == pl.col("game_id").last().over("team"),
        pl.col("player_id").is_last_distinct(),
    )


def compute_contributions(lineups: pl.DataFrame, parameters: TeamParameters) -> pl.DataFrame:
    """Add each player's goals per game in each of `TEAM_COMPONENTS`, and their sum `goals`."""
    seconds = pl.col("expected_toi_seconds")
    skater_seconds = sum_in_order(seconds * IS_SKATER).over(LINEUP_KEY)
    hours = (
        pl.when(IS_GOALIE)
        .then(1 / IS_GOALIE.sum().over(LINEUP_KEY))
        .otherwise(seconds / skater_seconds * parameters.skater_hours)
    )
    return (
        lineups.with_columns(hours=hours)
        .with_columns(
            (pl.sum_horizontal(columns) * pl.col("hours")).alias(name)
            for name, columns in TEAM_COMPONENTS.items()
        )
        .with_columns(goals=LINEUP_VALUE)
    )


def add_lineup_values(
    sides: pl.DataFrame, lineups: pl.DataFrame, parameters: TeamParameters
) -> pl.DataFrame:
    """Add `TEAM_COMPONENTS` to a table of games' sides. A side with no player is average."""
    components = pl.col(*TEAM_COMPONENTS)
    contributions = compute_contributions(lineups, parameters)
    totals = contributions.group_by(LINEUP_KEY).agg(sum_in_order(components))
    return sides.join(totals, on=LINEUP_KEY, how="left", maintain_order="left").with_columns(
        components.fill_null(0)
    )


def add_player_values(lineups: pl.DataFrame, player_values: pl.DataFrame) -> pl.DataFrame:
    """Join `PLAYER_VALUE_COLUMNS` by `player_id`, and by `game_id` if `player_values` has it."""
    key = ["game_id", "player_id"] if "game_id" in player_values else ["player_id"]
    values = player_values.select(*key, *PLAYER_VALUE_COLUMNS)
    return lineups.join(values, on=key, maintain_order="left")


def parse_lineups(lineups: LineupsLike, players: pl.DataFrame) -> pl.DataFrame:
    """Return a caller's line-ups as `game_id` (null for every game), `team`, `player_id` and
    `position`. Of several goalies in a line-up, only the first is kept."""
    if isinstance(lineups, Mapping):
        rows = [(team, player_id) for team, ids in lineups.items() for player_id in ids]
        lineups = pl.DataFrame(rows, schema=["team", "player_id"], orient="row")
    table = require_columns(lineups, ("team", "player_id"), "Games.appearances")
    try:
        table = table.select(
            pl.col("game_id").cast(pl.Int64) if "game_id" in table else pl.lit(None, pl.Int64),
            pl.col("team").cast(pl.String),
            pl.col("player_id").cast(PlayerId),
        )
    except pl.exceptions.InvalidOperationError as error:
        raise UsageError("lineups has a game_id or player_id that is not an integer.") from error
    table.columns = ["game_id", "team", "player_id"]
    if (unknown := table.join(players, on="player_id", how="anti")).height:
        raise UsageError(f"lineups has player_id {unknown['player_id'][0]}, who is not in games.")
    return (
        table.unique(maintain_order=True)
        .join(players.select("player_id", "position"), on="player_id", maintain_order="left")
        .filter(IS_SKATER | (IS_GOALIE.cum_sum().over("game_id", "team") == 1))
    )


def assign_lineups(
    sides: pl.DataFrame, latest: pl.DataFrame, given: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Return the line-up of each row of `sides`.

    Its skaters and its goalie each come from the first source that has any: the rows of `given`
    for that game, those for every game, and `latest`.
    """
    keys = sides.select(*LINEUP_KEY, "team")
    sources = [keys.join(latest.select("team", "player_id", "position"), on="team")]
    if given is not None:
        sources += [
            keys.join(given.filter(pl.col("game_id").is_null()).drop("game_id"), on="team"),
            keys.join(given, on=["game_id", "team"]),
        ]
    priority = pl.col("priority")
    return (
        pl.concat(table.with_columns(priority=index) for index, table in enumerate(sources))
        .filter(priority == priority.max().over(*LINEUP_KEY, IS_GOALIE))
        .drop("priority")
        .sort(*LINEUP_KEY, "player_id")
    )


def edit_lineup(
    lineup: pl.DataFrame, added: pl.DataFrame, removed_ids: Sequence[int]
) -> pl.DataFrame:
    """Return one side's rated `lineup` without `removed_ids`, and with the rated players `added`.

    A removed player's slot goes to a replacement-level player. An added player takes such a slot
    at the same position or else, like a goalie, that of the player with the least ice time.
    """
    defaults = load_default_parameters()
    position = pl.col("position").fill_null("F")
    is_removed = pl.col("player_id").is_in(removed_ids)
    rate = position.replace_strict(POSITIONS, defaults.replacement_rates)
    seconds = [sum(hours) * SECONDS_PER_HOUR for hours in defaults.debut_hours]
    replacements = lineup.filter(is_removed).select(
        "position",
        name=pl.lit("Replacement level"),
        expected_toi_seconds=position.replace_strict(POSITIONS, seconds),
        even_strength_offense=rate * IS_SKATER,
        goaltending=rate * IS_GOALIE,
    )
    kept = lineup.filter(~is_removed, ~pl.col("player_id").is_in(added["player_id"].implode()))
    # In descending order of priority for the slots at a position.
    parts = [added, kept.sort("expected_toi_seconds", descending=True), replacements]
    slot_counts = dict(lineup.group_by(position).len().iter_rows())
    for name, count in added.group_by(position).len().iter_rows():
        slot_counts[name] = 1 if name == "G" else max(slot_counts.get(name, 0), count)
    slot_count = position.replace_strict(slot_counts, default=0, return_dtype=pl.Int64)
    return pl.concat(parts, how="diagonal_relaxed").filter(
        pl.int_range(pl.len()).over(position) < slot_count
    )
