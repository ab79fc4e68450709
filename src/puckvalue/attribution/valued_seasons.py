"""Events joined to their action values, season by season: the input of every player metric."""

from collections.abc import Iterator

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import select_by_side
from puckvalue.schema.expressions import EVENT_KEY, IS_GOAL, IS_UNBLOCKED
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.games import Games, require_games, select_game_rows
from puckvalue.schema.on_ice import add_elapsed_seconds, sum_on_ice
from puckvalue.schema.tables import EVENTS
from puckvalue.schema.validation import require_columns
from puckvalue.stats.arrays import select_array
from puckvalue.stats.determinism import sum_in_order

# The recorded frequency of these event types varies by a factor of three between rinks.
RINK_BIASED_EVENT_TYPES = ("hit", "giveaway", "takeaway", "blocked_shot")
# Pseudo-count of league-average games added to each team's home and road event rates.
RINK_PRIOR_GAMES = 5

# Pseudo-count of goals at which a season's expected goals are recalibrated halfway.
CALIBRATION_PRIOR_GOALS = 100
# An unblocked attempt at a net that is not known to be empty.
IS_ON_GOALIE = IS_UNBLOCKED & select_by_side(
    pl.col("away_net_empty"), pl.col("home_net_empty")
).ne_missing(True)

_KEY_COLUMNS = ("game_id", "event_number")
_SMOOTHED_COLUMNS = ("expected_goals", "finishing", "home_drift")


def is_zero_sum(actions: pl.DataFrame) -> bool:
    """Test whether `actions` accounts for every change in value, as the smoothed model's do."""
    return "home_drift" in actions


def compute_calibration_factor(events: pl.DataFrame, expected_goals: pl.Expr) -> float:
    """Return the factor that makes `expected_goals` on goalies sum to about its goals."""
    goals, expected = (
        sum_in_order(amount.cast(pl.Float64).filter(IS_ON_GOALIE)) + CALIBRATION_PRIOR_GOALS
        for amount in (IS_GOAL, expected_goals)
    )
    return float(events.select(goals / expected).item())


def iter_valued_seasons(games: Games, actions: FrameLike) -> Iterator[tuple[Games, pl.DataFrame]]:
    """Yield each season's games that occur in `actions`, and their valued non-shootout events.

    The added column `adjusted_impact` is `impact`, corrected for rink bias if `is_zero_sum`.
    """
    games, actions = require_games(games), _normalize_actions(actions)
    is_valued = games.games["game_id"].is_in(actions["game_id"].unique().implode())
    if not is_valued.any():
        raise UsageError("No game_id in actions occurs in games; pass model.rate(games).")
    for season in (games if is_valued.all() else games.filter(pl.lit(is_valued))).iter_seasons():
        values = select_game_rows(actions, season.games).select(EVENT_KEY, pl.exclude(_KEY_COLUMNS))
        # A user's own column could have the name of a value column.
        events = season.events.select(name for name in EVENTS if name in season.events)
        events = events.rechunk().filter(~pl.col("is_shootout"))
        # Both keys are sorted, so a search aligns them faster than a join.
        keys, value_keys = select_array(events, EVENT_KEY), values["key"].to_numpy()
        rows = value_keys.searchsorted(keys).clip(max=len(value_keys) - 1)
        matches = pl.Series(rows).set(pl.Series(value_keys[rows] != keys), None)
        events = events.hstack(values.rechunk().select(pl.exclude("key").gather(matches)))
        weight = _compute_rink_weights(events, season.games) if is_zero_sum(events) else 1
        yield season, events.with_columns(adjusted_impact=pl.col("impact") * weight)


def sum_on_ice_impacts(events: pl.DataFrame) -> pl.DataFrame:
    """Return `seconds`, and the `collective` and `net` impacts, by game, player and strength."""

    def build_amounts(side: str) -> dict[str, pl.Expr]:
        impact = pl.col("adjusted_impact")
        team_impact = pl.when(pl.col("side") == side).then(impact)
        return {
            "collective": team_impact.otherwise(0.0),
            "net": team_impact.otherwise(-impact),
            "seconds": pl.col("seconds"),
        }

    return sum_on_ice(add_elapsed_seconds(events), build_amounts, by_strength=True)


def _normalize_actions(actions: FrameLike) -> pl.DataFrame:
    """Validate `actions` and restore the row order and dtypes, which pandas or CSV may change."""
    table = to_polars(actions)
    is_smoothed = any(name in table for name in _SMOOTHED_COLUMNS)
    value_columns = ("impact", *_SMOOTHED_COLUMNS) if is_smoothed else ("impact",)
    table = require_columns(table, _KEY_COLUMNS + value_columns, "Model.rate").select(
        pl.col(_KEY_COLUMNS).cast(pl.Int64), pl.col(value_columns).cast(pl.Float64).fill_nan(None)
    )
    keys = table.select(EVENT_KEY).to_series()
    if not keys.is_sorted():
        table, keys = table.sort(_KEY_COLUMNS), keys.sort()
    if (keys.diff() == 0).any():
        raise UsageError("actions has duplicate (game_id, event_number) rows; keep one of each.")
    return table


def _compute_rink_weights(events: pl.DataFrame, games: pl.DataFrame) -> pl.Series:
    """Return each event's weight: the home team's road rate of its type over its home rate.

    Both rates count the events of both teams, so playing style cancels and scorer bias remains.
    """
    key = ["game_id", "event_type"]
    event_types = pl.Series("event_type", RINK_BIASED_EVENT_TYPES, events["event_type"].dtype)
    counts = (
        games.select("game_id", "home_team", "away_team")
        .join(event_types.to_frame(), how="cross")
        .join(events.group_by(key).len(), on=key, how="left")
        .with_columns(pl.col("len").fill_null(0))
        .with_columns(league_rate=pl.col("len").sum().over("event_type") / games.height)
    )
    shrunk_rate = (pl.col("len").sum() + RINK_PRIOR_GAMES * pl.col("league_rate").first()) / (
        pl.len() + RINK_PRIOR_GAMES
    )
    home_rates = counts.group_by("event_type", "home_team").agg(home_rate=shrunk_rate)
    road_rates = counts.group_by("event_type", home_team="away_team").agg(road_rate=shrunk_rate)
    weights = (
        counts.join(home_rates, on=["event_type", "home_team"])
        .join(road_rates, on=["event_type", "home_team"], how="left")
        .select(*key, weight=pl.coalesce("road_rate", "league_rate") / pl.col("home_rate"))
    )
    event_weights = events.select(key).join(weights, on=key, how="left", maintain_order="left")
    return event_weights["weight"].fill_null(1.0)
