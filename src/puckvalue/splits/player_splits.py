"""One player's selected games, split by team, by strength, or with and without a teammate."""

from collections.abc import Sequence
from copy import replace
from typing import Literal, Unpack

import polars as pl

from puckvalue.attribution.on_ice_counts import sum_on_ice_counts
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import find_player
from puckvalue.schema.validation import validate_choice
from puckvalue.splits.selection import GameFilters, Selection, select_games
from puckvalue.splits.totals import ALL_STRENGTHS, select_players, summarize_selection
from puckvalue.storage import Run

TEAMMATE_SPLITS = ("together", "player_only", "teammate_only")


def split_player(
    run: Run, player: str | int, by: Literal["team", "strength"], **filters: Unpack[GameFilters]
) -> pl.DataFrame:
    """Split a player's games by team or by strength.

    Parameters
    ----------
    run : Run
        The result of `run` or `open_run`.
    player : str or int
        An id, a name, or an unambiguous part of a name.
    by : {"team", "strength"}
        The column to split by.
    **filters
        As in `summarize_players`. The default season is the player's latest.

    Returns
    -------
    polars.DataFrame
        By team, a row of `summarize_players` for each team, in playing order. By strength, the
        on-ice counts at each `strength` that the player played, and then at "all".

    Raises
    ------
    UsageError
        If `player` is unknown or has no matching game, or `by` is "strength" and the player has no
        on-ice counts.
    """
    validate_choice("by", by, ("team", "strength"))
    selection = select_games(run, filters, [find_player(run.table("players"), player)])
    return split_by_team(selection) if by == "team" else split_by_strength(selection)


def split_by_teammate(
    run: Run, player: str | int, teammate: str | int, **filters: Unpack[GameFilters]
) -> pl.DataFrame:
    """Compute two skaters' 5v5 on-ice counts together and apart (with or without you, WOWY).

    Parameters
    ----------
    run : Run
        The result of `run` or `open_run`.
    player, teammate : str or int
        Each is an id, a name, or an unambiguous part of a name.
    **filters
        As in `summarize_players`; they select the games of each of the two. Games for a team that
        only one of them played for are excluded.

    Returns
    -------
    polars.DataFrame
        The on-ice counts for each `split` that has ice time: "together", "player_only" and
        "teammate_only".

    Raises
    ------
    UsageError
        If a player is unknown or has no on-ice counts, or the two are not teammates.
    """
    selection, player_ids = select_teammates(run, [player, teammate], filters)
    return split_units(selection, *player_ids)


def select_teammates(
    run: Run, players: Sequence[str | int], filters: GameFilters
) -> tuple[Selection, list[int]]:
    """Return two `players`' games for the teams that they shared in a season, and their ids."""
    selection, player_ids = select_players(run, players, filters)
    appearances = selection.appearances.filter(pl.n_unique("player_id").over("season", "team") == 2)
    if appearances.is_empty():
        raise UsageError(
            f"{players[0]!r} and {players[1]!r} are not teammates in these games. "
            "Select a season in which they shared a team."
        )
    return replace(selection, appearances=appearances), player_ids


def split_units(selection: Selection, player_id: int, teammate_id: int) -> pl.DataFrame:
    """Return the rows of `split_by_teammate`, for the result of `select_teammates`."""
    appearances = selection.appearances
    units = selection.scan_games("game_units").collect()
    has_player, has_teammate = (
        pl.any_horizontal(pl.col(r"^skater_\d$") == skater_id)
        for skater_id in (player_id, teammate_id)
    )
    is_player_game, is_teammate_game = (
        pl.col("game_id").is_in(appearances.filter(player_id=skater_id)["game_id"].implode())
        for skater_id in (player_id, teammate_id)
    )
    _require_counts(min(units.select(player=has_player.sum(), teammate=has_teammate.sum()).row(0)))
    conditions = (
        has_player & has_teammate & is_player_game,
        has_player & ~has_teammate & is_player_game,
        ~has_player & has_teammate & is_teammate_game,
    )
    split = pl.coalesce(
        pl.when(condition).then(pl.lit(name, pl.Enum(TEAMMATE_SPLITS)))
        for name, condition in zip(TEAMMATE_SPLITS, conditions, strict=True)
    )
    totals = sum_on_ice_counts(units.with_columns(split=split).drop_nulls("split"), "split")
    return totals.cast({"split": pl.String})


def split_by_team(selection: Selection) -> pl.DataFrame:
    """Return the totals of the one player in `selection` with each team."""
    return pl.concat(
        summarize_selection(replace(selection, appearances=appearances))
        for appearances in selection.appearances.partition_by("team")
    )


def split_by_strength(selection: Selection) -> pl.DataFrame:
    """Return the on-ice counts of the one player in `selection` at each strength, and at all."""
    counts = selection.read_appearances("game_on_ice")
    _require_counts(counts.height)
    return pl.concat(
        sum_on_ice_counts(rows, "strength").cast({"strength": pl.String})
        for rows in (counts, counts.with_columns(strength=pl.lit(ALL_STRENGTHS)))
    )


def _require_counts(row_count: int) -> None:
    if not row_count:
        raise UsageError("On-ice counts exist only for skaters, in games that have lineups.")
