"""One season as the arrays that the rating and WAR models share.

Every quantity here is a function of one game and of earlier game dates, so a rating computed from
these arrays cannot depend on a later game.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from puckvalue.attribution.stints import NO_INDEX, SIGNED_ATTEMPTS, Stints, build_stints
from puckvalue.attribution.valued_seasons import is_zero_sum, iter_valued_seasons
from puckvalue.player_ratings.parameters import RatingParameters, load_default_parameters
from puckvalue.schema.constants import POSITIONS, REGULATION_PERIODS, SECONDS_PER_HOUR, SIDES
from puckvalue.schema.expressions import (
    IS_GOAL,
    IS_GOALIE,
    IS_HOME,
    IS_PENALTY,
    IS_UNBLOCKED,
    OPPOSING_GOALIE,
)
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import Games
from puckvalue.stats.arrays import (
    BooleanArray,
    FloatArray,
    IntegerArray,
    select_array,
    sum_by_group,
)
lazy from puckvalue.stats.indicators import IndicatorMatrix

SITUATIONS = ("even_strength", "power_play", "penalty_kill")
EVEN_STRENGTH, POWER_PLAY, PENALTY_KILL = range(len(SITUATIONS))
GOALIE_INDEX = POSITIONS.index("G")
# A player of unknown position is treated as a forward.
POSITION_INDEX = pl.col("position").replace_strict(
    POSITIONS, range(len(POSITIONS)), default=0, return_dtype=pl.Int64
)
PLAYER_COLUMNS = (
    "player_id",
    "opponent_id",
    "first_assist_id",
    "second_assist_id",
    "opposing_goalie_id",
)
# The number of covariates in `SeasonData.context`.
CONTEXT_COUNT = 10
# A game with less than this in stints, such as one with lineups only at goals, has no lineups.
MIN_STINT_HOURS_PER_GAME = 0.3
# A longer penalty is a misconduct, which gives no power play.
MAX_POWER_PLAY_MINUTES = 5
# Games without dates are spread over this many days from 1 October, in the order of their ids.
UNDATED_SEASON_DAYS = 180


@dataclass(frozen=True)
class SeasonData:
    """A season's games, players, appearances, valued events and stints."""

    season: int
    # The `games` table with `day`, `home_back_to_back` and `away_back_to_back`.
    games: pl.DataFrame
    # Sorted by `player_id`, with `position_index`. Row numbers are the player indices.
    players: pl.DataFrame
    # With `game_index`, `player_index`, `position_index`, `day` and `hours`.
    appearances: pl.DataFrame
    # With `shot_value` (expected goals), `penalty_value` (goals, for the offender's team) and
    # `opposing_goalie_id`.
    events: pl.DataFrame
    stints: Stints
    # Whether `impact` and `home_drift` are in goals.
    is_goal_valued: bool

    @cached_property
    def is_counted_game(self) -> BooleanArray:
        """Whether each game is in the season's totals: the regular season, if there is any."""
        is_playoff = self.games["is_playoff"]
        return (is_playoff == is_playoff.all()).to_numpy()

    @cached_property
    def has_stints(self) -> BooleanArray:
        """Whether stints cover enough of each appearance's game to attribute its value."""
        hours = np.bincount(self.stint_games, self.stint_hours, self.games.height)
        return hours[self.appearances["game_index"].to_numpy()] >= MIN_STINT_HOURS_PER_GAME

    @cached_property
    def stint_games(self) -> IntegerArray:
        """The game index of each stint."""
        return self.games["game_id"].to_numpy().searchsorted(self.stints.table["game_id"])

    @cached_property
    def stint_hours(self) -> FloatArray:
        """The duration of each stint."""
        return self.stints.table["toi_seconds"].to_numpy() / SECONDS_PER_HOUR

    @cached_property
    def situations(self) -> IntegerArray:
        """The situation of each stint and side. An extra attacker does not make a power play."""
        manpower = self.stints.skater_counts - self.stints.is_net_empty
        advantage = manpower - manpower[:, ::-1]
        return np.select([advantage > 0, advantage < 0], [POWER_PLAY, PENALTY_KILL], EVEN_STRENGTH)

    @cached_property
    def outcomes(self) -> dict[str, FloatArray]:
        """The `goals`, `expected_goals` and `attempts` for each side in each stint."""
        amounts = {"goals": IS_GOAL, "expected_goals": pl.col("shot_value")}
        totals = {
            name: [
                self.sum_stint_events(pl.when(side).then(amount)) for side in (IS_HOME, ~IS_HOME)
            ]
            for name, amount in amounts.items()
        }
        home_attempts = pl.when(IS_HOME).then(SIGNED_ATTEMPTS).otherwise(-SIGNED_ATTEMPTS)
        totals["attempts"] = [self.sum_stint_events(home_attempts == sign) for sign in (1, -1)]
        return {name: np.column_stack(sides) for name, sides in totals.items()}

    @cached_property
    def context(self) -> FloatArray:
        """Covariates of each side's scoring rate, of shape (stint_count, 2, covariate_count).

        They are an intercept, home ice, the score, the zone start, both teams' rest and both
        teams' missing or extra skaters.
        """
        table, signs = self.stints.table, np.array([1, -1], np.float32)
        lead = table["lead"].to_numpy().clip(-2, 2)[:, None] * signs
        is_late = table["period"].to_numpy()[:, None] >= REGULATION_PERIODS
        zone_start = table["zone_start"].to_numpy()[:, None] * signs
        is_tired = self.games.select("^.*_back_to_back$").to_numpy()[self.stint_games]
        missing_skaters = 5 - self.stints.skater_counts
        covariates = (
            1,
            signs,
            lead,
            np.sign(lead) * is_late,
            zone_start,
            np.abs(zone_start),
            is_tired,
            is_tired[:, ::-1],
            missing_skaters,
            missing_skaters[:, ::-1],
        )
        return np.stack(np.broadcast_arrays(*covariates), axis=2, dtype=np.float32)

    @cached_property
    def skater_appearances(self) -> IntegerArray:
        """`stints.skaters` with each player replaced by the row of `appearances` for that game."""
        return self._find_appearances(self.stint_games[:, None, None], self.stints.skaters)

    @cached_property
    def situation_hours(self) -> FloatArray:
        """Each appearance's hours in stints, with a column for each situation."""
        is_situation = self.situations[..., None] == np.arange(len(SITUATIONS))
        return self.sum_on_ice(self.stint_hours[:, None, None] * is_situation)

    def sum_stint_events(self, amount: pl.Expr) -> FloatArray:
        """Sum an expression on `events` within each stint."""
        return self.stints.sum_events(self.events.select(amount).to_series())

    def sum_on_ice(self, values: FloatArray) -> FloatArray:
        """Sum `values`, of shape (stint_count, 2) or (stint_count, 2, n), by appearance."""
        rows = self.skater_appearances
        design = IndicatorMatrix(rows.reshape(-1, rows.shape[2]), self.appearances.height)
        return design.sum_by_column(values.reshape(-1, *values.shape[2:]))

    def sum_player_events(self, player_column: str, amount: pl.Expr) -> FloatArray:
        """Sum `amount` over the events in which `player_column` is each appearance's player."""
        amounts = select_array(self.events, amount.cast(pl.Float64).fill_null(0))
        rows = self._event_appearances[player_column]
        return sum_by_group(rows + 1, amounts, self.appearances.height + 1)[1:]

    @cached_property
    def _event_appearances(self) -> dict[str, IntegerArray]:
        """For each of `PLAYER_COLUMNS`, the row of `appearances` of each event's player."""
        games = self.games["game_id"].to_numpy().searchsorted(self.events["game_id"])
        indices = pl.int_range(self.players.height, dtype=pl.Int32, eager=True)
        players = self.events.select(
            pl.col(PLAYER_COLUMNS).replace_strict(
                self.players["player_id"], indices, default=NO_INDEX
            )
        )
        return {column.name: self._find_appearances(games, column.to_numpy()) for column in players}

    def _find_appearances(self, games: IntegerArray, players: IntegerArray) -> IntegerArray:
        """Return the rows of `appearances` for game and player indices, or NO_INDEX."""
        width = self._appearance_rows.shape[1]
        return self._appearance_rows.take(games.astype(np.intp) * width + 1 + players)

    @cached_property
    def _appearance_rows(self) -> IntegerArray:
        # Each game's extra first column is that of the player index NO_INDEX.
        rows = np.full((self.games.height, self.players.height + 1), NO_INDEX, np.int32)
        indices = self.appearances.select("game_index", pl.col("player_index") + 1).to_numpy()
        rows[*indices.T] = np.arange(self.appearances.height)
        return rows


def iter_season_data(games: Games, actions: FrameLike) -> Iterator[SeasonData]:
    """Yield the `SeasonData` of each season that `actions` values, in chronological order."""
    for season_games, events in iter_valued_seasons(games, actions):
        yield build_season_data(season_games, events, load_default_parameters())


def build_season_data(
    games: Games, events: pl.DataFrame, parameters: RatingParameters
) -> SeasonData:
    """Assemble one season from an item of `iter_valued_seasons`."""
    schedule = add_schedule_columns(games.games)
    players = (
        games.appearances.select(pl.col("player_id").unique().sort())
        .join(games.players, on="player_id", how="left", maintain_order="left")
        .with_columns(position_index=POSITION_INDEX, is_goalie=IS_GOALIE)
    )
    mean_hours = pl.lit(pl.Series(np.sum(parameters.mean_hours, axis=1)))
    appearances = (
        games.appearances.join(
            schedule.select("game_id", "day", "is_playoff").with_row_index("game_index"),
            on="game_id",
            maintain_order="left",
        )
        .join(
            players.select("player_id", "position_index").with_row_index("player_index"),
            on="player_id",
            maintain_order="left",
        )
        .with_columns(
            hours=(pl.col("toi_seconds") / SECONDS_PER_HOUR).fill_null(
                mean_hours.gather(pl.col("position_index"))
            )
        )
    )
    stints = build_stints(games, events, players)
    is_goal_valued = _is_goal_valued(events)
    minutes = pl.col("penalty_minutes").fill_null(2)
    nominal_penalty_value = (
        -parameters.goals_per_penalty_minute * minutes * (minutes <= MAX_POWER_PLAY_MINUTES)
    )
    events = events.drop("home_on_ice", "away_on_ice").with_columns(
        shot_value=pl.col("expected_goals")
        if "expected_goals" in events
        else pl.when(IS_UNBLOCKED).then(parameters.goals_per_unblocked_attempt),
        opposing_goalie_id=OPPOSING_GOALIE,
        penalty_value=pl.when(IS_PENALTY).then(
            pl.col("impact") if is_goal_valued else nominal_penalty_value
        ),
    )
    season = schedule["season"][0]
    return SeasonData(season, schedule, players, appearances, events, stints, is_goal_valued)


def add_schedule_columns(games: pl.DataFrame) -> pl.DataFrame:
    """Add `day`, the date in days since 1970, and whether each team played the day before."""
    undated_day = pl.date(pl.col("season"), 10, 1).cast(pl.Int32) + (
        pl.int_range(pl.len()) * UNDATED_SEASON_DAYS // pl.len()
    )
    games = games.with_columns(day=pl.col("date").cast(pl.Int32).fill_null(undated_day))
    team_days = pl.concat(games.select(team=f"{side}_team", date="date") for side in SIDES)
    previous_date = pl.col("date") - pl.duration(days=1)
    return games.with_columns(
        (
            pl.struct(team=f"{side}_team", date=previous_date).is_in(
                team_days.to_struct().implode()
            )
            & pl.col("date").is_not_null()
        ).alias(f"{side}_back_to_back")
        for side in SIDES
    )


def _is_goal_valued(events: pl.DataFrame) -> bool:
    """Test whether the reward makes a goal worth about 1, judging by the goals in `events`."""
    if not is_zero_sum(events):
        return False
    goal_value = pl.col("finishing") / (1 - pl.col("expected_goals"))
    return bool(events.select(goal_value.filter(IS_GOAL).median().is_between(0.6, 1.4)).item())
