"""Data coverage: which optional fields a set of games has, as reported by `puckvalue check`."""

import polars as pl

from puckvalue.schema.expressions import IS_ACTION, IS_FACEOFF
from puckvalue.schema.games import Games
from puckvalue.schema.seasons import REGULAR_SEASON, extract_game_type, extract_season

# For each optional field, the consequence of its absence.
_MISSING_FIELD_MESSAGES = frozendict(
    line_ups=(
        "no players on the ice, so Collective and Net are null and manpower comes from the feed's "
        "counts or the penalties"
    ),
    coordinates="no coordinates, so shot distance and angle are unknown",
    zones="no zones, so actions are valued without them",
    faceoffs=(
        "no faceoffs, as in the JSON of 2007-09, which also lacks hits, blocks and turnovers; the "
        "HTML reports have them"
    ),
    league_ids=(
        "no player ids, so negative ones are derived from names; a list of players supplies them"
    ),
    ice_time="no ice time, so rates per hour are null",
    dates="no dates, so games are ordered by their ids",
)
_MIN_GAME_COUNT = 50
# In a league of at most this size, one team can legitimately play in most of the games.
_MAX_SMALL_LEAGUE_TEAM_COUNT = 8


def compute_game_coverage(games: Games) -> pl.DataFrame:
    """Return `Games.games` with a Boolean column for the presence of each optional field."""
    action_fields = (
        games.events.lazy()
        .filter(IS_ACTION)
        .select(
            "game_id",
            line_ups=pl.col("home_on_ice").is_not_null(),
            coordinates=pl.col("x_feet").is_not_null(),
            zones=pl.col("zone").is_not_null(),
            faceoffs=IS_FACEOFF,
            league_ids=pl.col("player_id") > 0,
        )
        .group_by("game_id")
        .agg(pl.all().any(), actions=pl.len())
    )
    appearances_by_game = games.appearances.lazy().group_by("game_id")
    return (
        games.games.lazy()
        .join(action_fields, on="game_id")
        .join(
            appearances_by_game.agg(ice_time=pl.col("toi_seconds").is_not_null().any()),
            on="game_id",
            how="left",
        )
        .with_columns(pl.col("ice_time").fill_null(False), dates=pl.col("date").is_not_null())
        .sort("game_id")
        .collect()
    )


def describe_missing_fields(coverage: pl.DataFrame) -> list[str]:
    """Return a message for each optional field that some rows of `compute_game_coverage` lack."""
    messages = []
    for name, consequence in _MISSING_FIELD_MESSAGES.items():
        sources = coverage.filter(~pl.col(name))["source"]
        if game_count := len(sources):
            verb = "has" if game_count == 1 else "have"
            noun = "game" if len(coverage) == 1 else "games"
            source_names = ", ".join(sources.drop_nulls().unique().sort())
            messages.append(
                f"{game_count:,} of {len(coverage):,} {noun} ({source_names}) {verb} {consequence}."
            )
    return messages


def list_caveats(coverage: pl.DataFrame) -> list[str]:
    """Return `describe_missing_fields`, plus a warning for a small or single-team sample."""
    messages = describe_missing_fields(coverage)
    latest = coverage.filter(season=pl.col("season").max())
    teams = pl.concat([latest["home_team"], latest["away_team"]]).value_counts(sort=True)
    if len(coverage) < _MIN_GAME_COUNT:
        messages.append(
            "The model was fitted on few games, so its values are imprecise. Add the full season."
        )
    elif teams.height > _MAX_SMALL_LEAGUE_TEAM_COUNT and teams["count"][0] > latest.height / 2:
        messages.append(
            f"Most of the latest season's games are {teams[0, 0]}'s, so averages, ratings and "
            "verdicts rest on that team and a few games of each opponent."
        )
    return messages


def summarize_coverage(games: Games) -> pl.DataFrame:
    """Count the games, and those with each optional field, by season and source."""
    return (
        compute_game_coverage(games)
        .group_by("season", "source")
        .agg(
            pl.len().alias("games"),
            pl.col("is_playoff").sum().alias("playoff_games"),
            pl.col("actions", "line_ups", "coordinates", "ice_time").sum(),
        )
        .sort("season", "source")
    )


def find_missing_games(games: Games) -> pl.DataFrame:
    """Return the gaps in each regular season's game numbers, as rows of `problems`."""
    game_id = pl.col("game_id")
    is_numbered = (extract_season(game_id) == pl.col("season")) & (
        extract_game_type(game_id) == REGULAR_SEASON
    )
    next_game_id = game_id.shift(-1).over("season")
    gaps = games.games.filter(is_numbered).select(first=game_id + 1, last=next_game_id - 1)
    return gaps.filter(pl.col("last") >= pl.col("first")).select(
        file=pl.lit(None, pl.String),
        game_id="first",
        kind=pl.lit("missing_games"),
        message=pl.when(pl.col("last") == pl.col("first"))
        .then(pl.format("game {} was not read", "first"))
        .otherwise(pl.format("games {} to {} were not read", "first", "last")),
    )
