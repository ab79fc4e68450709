"""Exponentially weighted sums over each player's earlier games."""

from typing import NamedTuple

import numpy as np
import polars as pl

from puckvalue.forecasting.panel import Panel
from puckvalue.stats.arrays import FloatArray

# Imputed where a player has no recorded ice time, which weights all games equally.
DEFAULT_TOI_SECONDS = 1000.0
# A table may omit seasons, so a longer gap decays the sums as this many offseasons do.
MAX_DECAYED_OFFSEASONS = 3


class DecayRates(NamedTuple):
    """The factors applied to a game's weight after each later game and after each offseason."""

    per_game: float
    per_offseason: float


CAREER_DECAY = DecayRates(per_game=0.995, per_offseason=0.6)
FORM_DECAY = DecayRates(per_game=0.95, per_offseason=0.4)
ROLE_DECAY = DecayRates(per_game=0.75, per_offseason=0.5)


class History(NamedTuple):
    """Sums under `CAREER_DECAY`, or `FORM_DECAY` and `ROLE_DECAY` for the prefixed fields.

    A `weighted_` sum multiplies each game's term by its ice time in seconds.
    """

    games: FloatArray
    seconds: FloatArray
    value_sum: FloatArray
    weighted_sum: FloatArray
    weighted_square_sum: FloatArray
    form_games: FloatArray
    form_seconds: FloatArray
    form_weighted_sum: FloatArray
    role_games: FloatArray
    role_seconds: FloatArray


def get_toi_seconds(table: pl.DataFrame) -> FloatArray:
    """Return `toi_seconds`, at least 1, with missing values forward-filled within each player."""
    if "toi_seconds" not in table:
        return np.full(table.height, DEFAULT_TOI_SECONDS)
    seconds = pl.col("toi_seconds").cast(pl.Float64)
    table = table.select("player_id", toi_seconds=pl.when(seconds.is_finite()).then(seconds))
    if table["toi_seconds"].has_nulls():
        table = table.select(seconds.forward_fill().over("player_id"))
    return table["toi_seconds"].fill_null(DEFAULT_TOI_SECONDS).clip(1).to_numpy()


def compute_history_sums(panel: Panel, seconds: FloatArray) -> FloatArray:
    """Return an array with one row per row of `panel` and one column per field of `History`."""
    games = np.isfinite(panel.values).astype(np.float64)
    values, seconds = np.nan_to_num(panel.values), seconds * games
    weighted = values * seconds
    terms: dict[DecayRates, list[FloatArray]] = {
        CAREER_DECAY: [games, seconds, values, weighted, weighted * values],
        FORM_DECAY: [games, seconds, weighted],
        ROLE_DECAY: [games, seconds],
    }
    return _compute_exponential_sums(
        panel,
        np.stack([*columns for columns in terms.values()], axis=1),
        [decay for decay, columns in terms.items() for _ in columns],
    )


def _compute_exponential_sums(
    panel: Panel, increments: FloatArray, decay_rates: list[DecayRates]
) -> FloatArray:
    """Sum each column of `increments` over the player's earlier rows, under its decay rate.

    The loop runs over the career game index and is vectorized over players.
    """
    per_game, per_offseason = np.array(decay_rates).T
    season_gaps = np.diff(panel.table["season"].cast(pl.Float64).to_numpy(), prepend=0)
    starts = np.flatnonzero(panel.mark_group_starts("player_id"))
    lengths = np.diff(starts, append=len(increments))
    longest_first = np.argsort(-lengths, kind="stable")
    starts, lengths = starts[longest_first], lengths[longest_first]
    sums, state = np.zeros_like(increments), np.zeros((len(starts), len(decay_rates)))
    active_counts = np.searchsorted(-lengths, -np.arange(1, lengths[0]))
    for game_index, active_count in enumerate(active_counts, start=1):
        rows = starts[:active_count] + game_index
        state = state[:active_count] * per_game + increments.take(rows - 1, axis=0)
        if (new_season_players := np.flatnonzero(season_gaps[rows])).size:
            state[new_season_players] *= per_offseason ** np.minimum(
                season_gaps[rows[new_season_players], None], MAX_DECAYED_OFFSEASONS
            )
        sums[rows] = state
    return sums
