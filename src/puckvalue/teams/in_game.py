"""The home team's win probability during a game, which does not depend on the action values.

Each team scores as a Poisson process whose rate depends on the phase of the game and on its lead.
The home team's rate is multiplied by exp(gap) and the away team's by exp(-gap). Backward induction
over the clock gives V(gap, time left, lead), and each game's gap is the one at which V at the
opening faceoff equals its pre-game probability. A shootout is an even contest.

A power play with t seconds left adds a net goal with probability 1 - exp(-rate * t). The penalties
at one stoppage are netted, and the change is assigned to the first one of the team that is left
short-handed, so no penalty helps the offender.
"""

from functools import cache

import numpy as np
import polars as pl

from puckvalue.schema.constants import SECONDS_PER_HOUR, SIDES, select_by_side
from puckvalue.schema.expressions import HOME_SIGN, IS_ACTION, IS_GOAL, IS_PENALTY
from puckvalue.schema.games import Games
from puckvalue.schema.season_rules import SeasonRules
from puckvalue.stats.arrays import FloatArray, IntegerArray, select_array
from puckvalue.teams.parameters import load_team_parameters

STEP_SECONDS = 5
# The seconds left in regulation at which each phase but the first in this order begins.
PHASE_BOUNDS = (60, 120, 240, 600, 1200, 2400)
# Larger leads share the scoring rate, and the win probability, of these.
MAX_RATE_LEAD = 3
MAX_LEAD = 8
GAPS = np.linspace(-1.5, 1.5, 61)
MINOR_PENALTY_MINUTES = 2
MAJOR_PENALTY_MINUTES = 5

_IS_NEW_STOPPAGE = pl.col("is_new_stoppage")


def compute_win_chances(
    games: Games, predictions: pl.DataFrame, rules: SeasonRules, is_result_known: bool = True
) -> pl.DataFrame:
    """Return `home_win_chance` after each event of the games in `predictions`.

    `win_chance_added` is the acting team's gain from a goal or a penalty. If `is_result_known`, the
    chance is the result from a finished game's last action on.
    """
    margin = pl.col("home_goals") - pl.col("away_goals")
    game_table = games.games.select(
        "game_id",
        is_unlimited=pl.col("is_playoff").fill_null(False) | (not rules.overtime.has_shootout),
        result=pl.when("is_complete", margin != 0).then(margin > 0).cast(pl.Float64),
    ).join(predictions.select("game_id", "home_win_probability"), on="game_id")
    value_function = _ValueFunction(rules)
    game_table = game_table.select(
        "game_id",
        "is_unlimited",
        "result",
        gap_position=value_function.interpolate_gaps(game_table),
    )
    events = add_game_states(games.events, rules).join(
        game_table, on="game_id", maintain_order="left"
    )
    after = value_function.evaluate_states(
        events, pl.col("goal_diff") + HOME_SIGN * IS_GOAL, pl.col("advantage_after")
    )
    key_rows = select_array(events, pl.arg_where((IS_GOAL | IS_PENALTY) & ~pl.col("is_shootout")))
    key_events = events[key_rows]
    before = value_function.evaluate_states(
        key_events, pl.col("goal_diff"), pl.col("advantage_before")
    )
    home_gain, away_gain = (
        pl.lit(pl.Series(gain)) for gain in (after[key_rows] - before, before - after[key_rows])
    )
    gains = key_events.select(select_by_side(home_gain, away_gain).fill_null(0)).to_series()
    chance = pl.when("is_shootout").then(0.5).otherwise(pl.Series(after))
    if is_result_known:
        last_action = pl.when(IS_ACTION).then("event_number").max().over("game_id")
        result = pl.when(pl.col("event_number") >= last_action).then("result")
        chance = pl.coalesce(result, chance)
    return events.select(
        "game_id",
        "event_number",
        home_win_chance=chance,
        win_chance_added=gains.clear(events.height).scatter(key_rows, gains),
    )


def add_game_states(events: pl.DataFrame, rules: SeasonRules) -> pl.DataFrame:
    """Return the events with the time left, and the home team's seconds of manpower advantage.

    A stoppage is a run of consecutive events with one game and time.
    """
    is_overtime = pl.col("period") > rules.period_count
    period_seconds = pl.col("period_seconds").cast(pl.Int32)
    elapsed = (pl.col("period") - 1) * rules.period_seconds + period_seconds
    minutes = pl.col("penalty_minutes").fill_null(MINOR_PENALTY_MINUTES).cast(pl.Int32)
    is_timed = IS_PENALTY & minutes.is_between(MINOR_PENALTY_MINUTES, MAJOR_PENALTY_MINUTES)
    skaters = {
        side: pl.col(f"{side}_skaters") - pl.col(f"{side}_net_empty").fill_null(False)
        for side in SIDES
    }
    states = events.lazy().select(
        pl.col("game_id", "event_number", "event_type", "side", "is_shootout"),
        pl.col("goal_diff").fill_null(0),
        elapsed=elapsed,
        is_overtime=is_overtime,
        seconds_left=pl.when(is_overtime)
        .then(rules.overtime.seconds - period_seconds)
        .otherwise(rules.period_count * rules.period_seconds - elapsed)
        .clip(0),
        skater_difference=(skaters["home"] - skaters["away"]).fill_null(0),
        awarded_seconds=pl.when(is_timed, pl.col("side").is_not_null())
        .then(-HOME_SIGN * minutes * 60)
        .otherwise(0),
    )
    net, awarded = pl.col("net_seconds"), pl.col("awarded_seconds")
    difference, penalty_count = pl.col("skater_difference"), pl.col("penalty_count")
    is_offense, offense_count = awarded * net > 0, pl.col("offense_count")
    home_expiry, away_expiry = (
        _fill_from_earlier_stoppages(pl.when(sign * net > 0).then(pl.col("elapsed") + net.abs()))
        for sign in (1, -1)
    )
    remaining = pl.when(difference > 0).then(home_expiry).otherwise(away_expiry) - pl.col("elapsed")
    advantage = pl.col("advantage")
    # A goal by the team with more skaters ends its power play.
    ends_power_play = (IS_GOAL & (HOME_SIGN * difference > 0)).fill_null(False)
    return (
        states.with_columns(is_new_game=_has_changed("game_id"))
        .with_columns(is_new_stoppage=pl.col("is_new_game") | _has_changed("elapsed"))
        .with_columns(
            net_seconds=pl.when(_IS_NEW_STOPPAGE.shift(-1, fill_value=True))
            .then(_accumulate_by_stoppage(awarded))
            .backward_fill(),
            penalty_count=_accumulate_by_stoppage(IS_PENALTY),
        )
        .with_columns(
            offense_count=_accumulate_by_stoppage(is_offense),
            # The skaters before the stoppage's penalties, which later rows of it may reflect.
            skater_difference=pl.when(penalty_count - IS_PENALTY == 0)
            .then(difference)
            .forward_fill(),
        )
        .with_columns(
            advantage=(difference * remaining.clip(0)).fill_null(0) + net * (offense_count > 0)
        )
        .select(
            pl.col("game_id", "event_number", "event_type", "side", "goal_diff", "is_shootout"),
            pl.col("elapsed", "is_overtime", "seconds_left", "skater_difference"),
            advantage_before=advantage - net * (is_offense & (offense_count == 1)),
            advantage_after=advantage * ~ends_power_play,
        )
        .collect(engine="in-memory")
    )


def _has_changed(name: str) -> pl.Expr:
    return pl.col(name).ne_missing(pl.col(name).shift())


def _accumulate_by_stoppage(value: pl.Expr) -> pl.Expr:
    """Return the cumulative sum within each stoppage. A window with so many groups is slow."""
    total = value.cum_sum()
    return total - pl.when(_IS_NEW_STOPPAGE).then(total - value).forward_fill()


def _fill_from_earlier_stoppages(value: pl.Expr) -> pl.Expr:
    """Return the last non-null `value` of the game at an earlier time, or 0 if there is none."""
    return pl.when("is_new_game").then(0).when(_IS_NEW_STOPPAGE).then(value.shift()).forward_fill()


class _ValueFunction:
    """The win probability V under one season's rules, interpolated between the `GAPS`."""

    def __init__(self, rules: SeasonRules) -> None:
        self._regulation_steps = -(-rules.period_count * rules.period_seconds // STEP_SECONDS)
        self._table = _solve_game(
            self._regulation_steps, -(-rules.overtime.seconds // STEP_SECONDS)
        )

    def interpolate_gaps(self, games: pl.DataFrame) -> FloatArray:
        """Return the fractional index in `GAPS` that gives each `home_win_probability`."""
        positions = [
            np.interp(games["home_win_probability"].to_numpy(), opening, np.arange(len(GAPS)))
            for opening in self._table[:, self._regulation_steps, :, MAX_LEAD]
        ]
        return np.choose(games["is_unlimited"].to_numpy(), positions)

    def evaluate_states(
        self, events: pl.DataFrame, lead: pl.Expr, advantage_seconds: pl.Expr
    ) -> FloatArray:
        """Return V at the clock and `gap_position` of each event, with this lead and advantage."""
        is_unlimited, is_overtime, seconds_left, positions = (
            events[name].to_numpy()
            for name in ("is_unlimited", "is_overtime", "seconds_left", "gap_position")
        )
        leads, advantage = select_array(events, lead), select_array(events, advantage_seconds)
        steps = -(-seconds_left // STEP_SECONDS) + is_overtime * (self._regulation_steps + 1)
        gap_indices = positions.astype(np.int64).clip(max=len(GAPS) - 2)
        _, step_count, gap_count, lead_count = self._table.shape
        offsets = ((is_unlimited * step_count + steps) * gap_count + gap_indices) * lead_count
        gap_weights = positions - gap_indices
        values = self._interpolate_values(offsets, gap_weights, leads)

        # An overtime goal ends the game, so no later goal can undo it.
        rows = np.flatnonzero((advantage != 0) & (~is_overtime | (leads == 0)))
        advantage = advantage[rows]
        horizon = np.where(is_unlimited[rows] & is_overtime[rows], np.inf, seconds_left[rows])
        rate = load_team_parameters().in_game.power_play_net_rate / SECONDS_PER_HOUR
        goal_probability = -np.expm1(-rate * np.minimum(np.abs(advantage), horizon))
        after_goal = self._interpolate_values(
            offsets[rows], gap_weights[rows], leads[rows] + np.sign(advantage)
        )
        values[rows] += goal_probability * (after_goal - values[rows])
        return values

    def _interpolate_values(
        self, offsets: IntegerArray, gap_weights: FloatArray, leads: IntegerArray
    ) -> FloatArray:
        """`offsets` are the flat indices of the lowest lead, at the lower of the two gaps."""
        indices = offsets + (leads.clip(-MAX_LEAD, MAX_LEAD) + MAX_LEAD)
        lower, upper = self._table.take(indices), self._table.take(indices + self._table.shape[-1])
        return lower + gap_weights * (upper - lower)


@cache
def _solve_game(regulation_steps: int, overtime_steps: int) -> FloatArray:
    """Return V by overtime format (with a shootout, unlimited), steps left, gap and lead.

    The steps left in overtime follow those left in regulation.
    """
    parameters = load_team_parameters().in_game
    leads = np.arange(-MAX_LEAD, MAX_LEAD + 1)
    factors = np.exp(GAPS)[:, None] * STEP_SECONDS / SECONDS_PER_HOUR
    home_factors, away_factors = factors, factors[::-1]
    goal_shares = home_factors / (home_factors + away_factors)
    steps = np.arange(overtime_steps + 1)[:, None, None]
    shootout_probability = np.exp(-parameters.overtime_rate * (home_factors + away_factors) * steps)
    tied = np.stack(
        np.broadcast_arrays(goal_shares + shootout_probability * (0.5 - goal_shares), goal_shares)
    )
    overtime = np.where(leads == 0, tied, leads > 0)
    rates = np.array(parameters.regulation_rates)[
        :, leads.clip(-MAX_RATE_LEAD, MAX_RATE_LEAD) + MAX_RATE_LEAD
    ]
    regulation = [overtime[:, -1]]
    for step in range(regulation_steps):
        values = regulation[-1]
        phase_rates = rates[np.searchsorted(PHASE_BOUNDS, step * STEP_SECONDS, side="right")]
        gains = np.diff(values, append=values[..., -1:])
        losses = np.diff(values, prepend=values[..., :1])
        regulation.append(
            values + phase_rates * home_factors * gains - phase_rates[::-1] * away_factors * losses
        )
    table = np.concatenate([np.stack(regulation, axis=1), overtime], axis=1)
    table = np.ascontiguousarray(table)
    table.flags.writeable = False
    return table
