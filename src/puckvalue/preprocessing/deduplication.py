"""Deduplication: rank each game's records, and drop repeated records of one format."""

from dataclasses import replace

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.schema.constants import PERIOD_SECONDS
from puckvalue.schema.expressions import IS_ACTION
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import Records
from puckvalue.schema.seasons import LEAGUE_GAME_ID_RANGE

# Most up to date first: the league revises its records, and scraped tables miss the revisions.
_SOURCE_PRIORITY = (
    "nhl_api",
    "html_report",
    "statsapi",
    "sportsdataverse",
    "hockey_scraper",
    "hockeyr",
    "evolving_hockey",
)
# A revision changes only a few actions. Relative to the game's longest record, one with a smaller
# fraction of the actions or an earlier last action is considered truncated.
_MIN_ACTION_FRACTION = 0.9
_END_TOLERANCE_SECONDS = 10
_SHARED_COLUMNS = ("date", "stated_home_goals", "stated_away_goals")


def rank_records(records: Records) -> Records:
    """Add `rank`, which is 0 for a game's primary record, and sort by game and rank.

    Only the best record of each format is kept. File names break ties, so the result does not
    depend on the input order.
    """
    _require_unique_game_ids(records.games)
    is_empty = pl.col("action_count") == 0
    is_companion = pl.col("is_companion").fill_null(False)
    is_duplicate = ~is_empty & ~pl.col("source").is_first_distinct().over("game_id")
    ranked = _sort_by_priority(records).with_columns(
        is_duplicate=is_duplicate,
        has_plays=(~is_empty).any().over("game_id"),
        primary_file=pl.col("file").first().over("game_id"),
    )
    without_plays = ranked.filter(~pl.col("has_plays"))
    is_orphan_companion = is_companion.all().over("game_id") & pl.col("game_id").is_first_distinct()
    records = records.add_problems(
        build_game_problems(
            without_plays.filter(~is_companion), "empty_game", "skipped: it has no actions"
        ),
        build_game_problems(
            without_plays.filter(is_orphan_companion),
            "missing_plays",
            "skipped: the game's play-by-play is absent",
        ),
        build_game_problems(
            ranked.filter("is_duplicate"),
            "duplicate_game",
            pl.format("skipped: the same game was read from {}", "primary_file"),
        ),
    )
    retained = ranked.filter("has_plays", ~pl.col("is_duplicate")).with_columns(
        pl.col(_SHARED_COLUMNS).first(ignore_nulls=True).over("game_id"),
        source=pl.col("source").filter(~is_empty).str.join("+").over("game_id"),
        rank=pl.int_range(pl.len()).over("game_id"),
    )
    return replace(records, games=retained.select(*records.games.columns, "rank"))


def _sort_by_priority(records: Records) -> pl.DataFrame:
    clock = pl.col("period") * PERIOD_SECONDS + pl.col("period_seconds")
    sizes = (
        records.events.lazy()
        .select("record", is_action=IS_ACTION, clock=pl.when(IS_ACTION).then(clock))
        .group_by("record")
        .agg(
            action_count=pl.col("is_action").sum(),
            end_seconds=pl.col("clock").max(),
            event_count=pl.len(),
        )
        .collect()
    )
    action_count, end_seconds = pl.col("action_count"), pl.col("end_seconds").fill_null(0)
    is_complete = (action_count >= _MIN_ACTION_FRACTION * action_count.max()) & (
        end_seconds >= end_seconds.max() - _END_TOLERANCE_SECONDS
    )
    priority = pl.col("source").replace_strict(
        _SOURCE_PRIORITY, range(len(_SOURCE_PRIORITY)), default=len(_SOURCE_PRIORITY)
    )
    return (
        records.games.join(sizes, on="record", how="left")
        .with_columns(pl.col("action_count", "event_count").fill_null(0).cast(pl.Int64))
        .with_columns(
            priority=pl.when(is_complete.over("game_id") & (action_count > 0)).then(priority)
        )
        .sort(
            "game_id",
            "priority",
            -action_count,
            -pl.col("event_count"),
            "file",
            "record",
            nulls_last=True,
        )
    )


def _require_unique_game_ids(games: pl.DataFrame) -> None:
    """Reject distinct games that share an id, as when a league restarts from 1 each season."""
    identity = pl.struct("season", "date", "home_team", "away_team")
    custom_games = games.filter(
        ~pl.col("game_id").is_between(*LEAGUE_GAME_ID_RANGE),
        pl.col("is_companion").ne_missing(True),
    )
    for game in (
        custom_games.filter(identity.n_unique().over("game_id") > 1).head(1).iter_rows(named=True)
    ):
        raise InputError(
            f"{game['file']}: game_id {game['game_id']} is used with more than one date or pair of "
            "teams; give each game a unique id"
        )
