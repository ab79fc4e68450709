"""Conversion of a simulated season to `Records`, the output type of every provider."""

import numpy as np
import polars as pl

from puckvalue.datasets import state
from puckvalue.datasets.names import generate_team_codes
from puckvalue.datasets.players import build_player_table
from puckvalue.datasets.season import Season
from puckvalue.schema.constants import EVENT_TYPES, PERIOD_SECONDS, SHOT_TYPES, SIDES, ZONES, Side
from puckvalue.schema.games import SIMULATED_SOURCE
from puckvalue.schema.records import Records
from puckvalue.schema.tables import EVENTS

# The labels that the integer codes of each event field index.
_CATEGORIES = {
    "event_type": EVENT_TYPES,
    "side": SIDES,
    "zone": ZONES,
    "shot_type": SHOT_TYPES,
    "detail": state.DETAILS,
}


def to_records(season: Season, players: np.ndarray) -> Records:
    team_codes = pl.Series(generate_team_codes(len(players)))
    games = pl.DataFrame(
        {
            "record": np.arange(len(season.games)),
            "source": SIMULATED_SOURCE,
            "game_id": season.year * 1_000_000 + season.schedule["game_number"],
            "date": season.dates,
            "home_team": team_codes.gather(season.schedule["teams"][:, state.HOME]),
            "away_team": team_codes.gather(season.schedule["teams"][:, state.AWAY]),
        }
    )
    game_indices, sides, _ = np.indices(season.games["player_id"].shape).reshape(3, -1)
    rosters = pl.DataFrame(
        {
            "record": game_indices,
            "side": pl.Series(SIDES, dtype=Side).gather(sides),
            "player_id": season.games["player_id"].ravel(),
            "toi_seconds": season.games["toi_seconds"].ravel(),
        }
    ).join(build_player_table(players), on="player_id", maintain_order="left")
    return Records.from_tables(games=games, events=_build_event_table(season), rosters=rosters)


def _build_event_table(season: Season) -> pl.DataFrame:
    events = season.events
    columns = {name: events[name] for name in events.dtype.names or () if events[name].ndim == 1}
    columns["record"] = np.repeat(np.arange(len(season.games)), season.games["event_count"])
    columns |= {
        f"{side}_{name}": np.ascontiguousarray(events[name][:, side_index])
        for side_index, side in enumerate(SIDES)
        for name in ("on_ice", "goalie_id", "skaters")
    }
    period_start = PERIOD_SECONDS * (pl.col("period").cast(pl.Int32) - 1)
    zero_as_null = pl.col(*state.PLAYER_ID_FIELDS, "penalty_minutes", "^.*_goalie_id$")
    return pl.DataFrame(columns).with_columns(
        pl.when(zero_as_null > 0).then(zero_as_null),
        pl.when(pl.col("side") >= 0).then(pl.col("x_feet", "y_feet")),
        pl.when(event_type=state.PASS).then(pl.col("end_x_feet", "end_y_feet", "is_successful")),
        *[_decode_category(name) for name in _CATEGORIES],
        *[_trim_on_ice_padding(side) for side in SIDES],
        *[(pl.col(f"{side}_goalie_id") == 0).alias(f"{side}_net_empty") for side in SIDES],
        period_seconds=(pl.col("clock") - period_start).clip(0),
        is_penalty_shot=False,
    )


def _decode_category(name: str) -> pl.Expr:
    labels = pl.Series([None, *_CATEGORIES[name]], dtype=EVENTS[name])
    return pl.lit(labels).gather(pl.col(name) + 1).alias(name)


def _trim_on_ice_padding(side: str) -> pl.Expr:
    player_count = pl.col(f"{side}_skaters") + (pl.col(f"{side}_goalie_id") > 0)
    return pl.col(f"{side}_on_ice").arr.to_list().list.head(player_count)
