"""Conversion of `Records` to `Games`. All derived columns are computed here, for every format."""

from dataclasses import replace

import polars as pl

from puckvalue.concurrency import map_in_threads
from puckvalue.identity.names import normalize_team_code
from puckvalue.preprocessing.appearances import derive_appearances
from puckvalue.preprocessing.deduplication import rank_records
from puckvalue.preprocessing.game_state import (
    add_goal_difference,
    compute_final_scores,
    validate_scores,
)
from puckvalue.preprocessing.goalies import fill_goalies, fill_missed_shot_goalies, flag_goalies
from puckvalue.preprocessing.locations import fill_zones, reconcile_locations
from puckvalue.preprocessing.merging import merge_events, merge_rosters
from puckvalue.preprocessing.player_ids import apply_id_mapping, resolve_player_ids
from puckvalue.preprocessing.players import build_player_table, merge_known_players
from puckvalue.preprocessing.reconciliation import reconcile_lineups
from puckvalue.preprocessing.repairs import repair_events
from puckvalue.preprocessing.shootouts import add_shootout_goals
from puckvalue.progress import log_progress
from puckvalue.schema.games import Games, select_game_rows
from puckvalue.schema.problems import build_game_problems
from puckvalue.schema.records import CUSTOM_PREFIX, Records, conform_with_custom_columns
from puckvalue.schema.seasons import PLAYOFFS, REGULAR_SEASON, extract_game_type, extract_season
from puckvalue.schema.tables import APPEARANCES, EVENTS, GAMES, PLAYERS, conform_to_schema

# Half a season, which keeps each array of the shift grid under 25 MB.
_GAMES_PER_BATCH = 700


def assemble_games(records: Records, known_players: pl.DataFrame | None = None) -> Games:
    """Build the common tables. `known_players` overrides the attributes in `Games.players`."""
    return assemble_games_and_rosters(records, known_players)[0]


def assemble_games_and_rosters(
    records: Records, known_players: pl.DataFrame | None
) -> tuple[Games, pl.DataFrame]:
    """Return the games, and the roster rows from which their `players` table is built.

    Unless a roster row is provisional, a season's rows of every table but `players` depend on its
    own records alone. The pipeline relies on this to assemble only the seasons that changed.
    """
    known_players = merge_known_players(records, known_players)
    records, id_mapping = resolve_player_ids(
        rank_records(_drop_exhibition_games(records)), known_players
    )
    parts = [_build_empty_games(records.problems)]
    game_ids = records.games.select("game_id").unique(maintain_order=True)

    def assemble_batch(batch_ids: pl.DataFrame) -> Games:
        batch = records.select_records(select_game_rows(records.games, batch_ids))
        return _assemble_batch(apply_id_mapping(batch, id_mapping), known_players)

    batches = game_ids.iter_slices(_GAMES_PER_BATCH)
    for index, part in enumerate(map_in_threads(assemble_batch, batches)):
        log_progress("Preprocessing games", index * _GAMES_PER_BATCH, len(game_ids))
        parts.append(part)
    games = Games.concat(parts)
    rosters = records.rosters.join(records.games.select("record", "game_id"), on="record")
    players = build_player_table(rosters, known_players, games.appearances["player_id"])
    return replace(games, players=players, problems=games.problems.sort(pl.all())), rosters


def _drop_exhibition_games(records: Records) -> Records:
    """Normalise team codes, fill `season` and `is_playoff`, and drop the other game types."""
    games = records.games.with_columns(
        normalize_team_code(pl.col("home_team", "away_team")),
        season=pl.coalesce("season", extract_season(pl.col("game_id")).cast(pl.Int32)),
        is_playoff=pl.coalesce(
            "is_playoff",
            extract_game_type(pl.col("game_id")).replace_strict(
                {REGULAR_SEASON: False, PLAYOFFS: True}, default=None
            ),
        ),
    )
    problems = build_game_problems(
        games.filter(pl.col("is_playoff").is_null()),
        "exhibition_game",
        "skipped: not regular season or playoffs",
    )
    return replace(records, games=games.drop_nulls("is_playoff")).add_problems(problems)


def _assemble_batch(records: Records, known_players: pl.DataFrame) -> Games:
    events, event_problems = repair_events(records)
    events = fill_goalies(events, flag_goalies(records.rosters, known_players))
    events, location_problems = reconcile_locations(events, records.games)
    rosters = flag_goalies(merge_rosters(records.rosters, records.games), known_players)
    result = reconcile_lineups(records, merge_events(events, records.games), rosters)
    events = fill_missed_shot_goalies(add_goal_difference(fill_zones(result.events)))
    games = records.games.filter(rank=0).join(
        compute_final_scores(events), on="game_id", maintain_order="left"
    )
    games = add_shootout_goals(games)
    score_problems = validate_scores(games, events, rosters)
    return replace(
        _build_empty_games(
            pl.concat([event_problems, location_problems, score_problems, *result.problems])
        ),
        games=conform_to_schema(games, GAMES),
        events=conform_with_custom_columns(events, EVENTS).rename(
            lambda name: name.removeprefix(CUSTOM_PREFIX)
        ),
        appearances=derive_appearances(events, games, result.rosters),
        shifts=result.shifts,
    )


def _build_empty_games(problems: pl.DataFrame) -> Games:
    return Games(
        games=pl.DataFrame(schema=GAMES),
        events=pl.DataFrame(schema=EVENTS),
        players=pl.DataFrame(schema=PLAYERS),
        appearances=pl.DataFrame(schema=APPEARANCES),
        problems=problems,
    )
