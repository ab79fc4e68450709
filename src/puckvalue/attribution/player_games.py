"""Box-score counts and impact metrics per player and game."""

import polars as pl

from puckvalue.attribution.credits import ASSIST_FRACTIONS, PLAYER_GAME_KEY, compute_season_credits
from puckvalue.attribution.valued_seasons import (
    IS_ON_GOALIE,
    compute_calibration_factor,
    iter_valued_seasons,
    sum_on_ice_impacts,
)
from puckvalue.schema.constants import SECONDS_PER_HOUR, SIDES
from puckvalue.schema.expressions import IS_GOAL, IS_UNBLOCKED, OPPOSING_GOALIE
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.games import THESIS_SOURCE, Games
from puckvalue.stats.determinism import sum_in_order

IMPACT_METRICS = ("direct", "collective", "net")
# Present only if the action-value model includes an expected-goals model.
SHOT_METRICS = ("expected_goals", "finishing", "expected_goals_against", "goals_saved")
GOALIE_COUNTS = ("starts", "shots_faced", "goals_against")
# A season with at least this many goals and no assist comes from a source that omits assists.
MIN_GOALS_TO_INFER_MISSING_ASSISTS = 10


def player_games(games: Games, actions: FrameLike) -> pl.DataFrame:
    """Compute box-score counts and impact metrics for each player in each game.

    Parameters
    ----------
    games : Games
        The games. Those with no row in `actions` are skipped.
    actions : DataFrame
        The result of `Model.rate`.

    Returns
    -------
    polars.DataFrame
        One row per player and game. `direct` is the sum of the player's credits, `collective` the
        sum of the team's impacts with the player on the ice, and `net` is `collective` minus the
        opponent's impacts, above the season's average at each strength. The last two
        are null for a game that lists no on-ice players.

    Raises
    ------
    UsageError
        If `actions` lacks a column, repeats an event, or matches none of `games`.

    References
    ----------
    Sans Fuentes, "Markov Decision Processes and ARIMA models to analyze and predict Ice Hockey
    player's performance".
    """
    return pl.concat(
        compute_season_attribution(season, events)[1]
        for season, events in iter_valued_seasons(games, actions)
    )


def compute_season_attribution(
    games: Games, events: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the `credits` and the `player_games` of one item of `iter_valued_seasons`."""
    on_ice = sum_on_ice_impacts(events)
    credits = compute_season_credits(games, events, on_ice)
    table = (
        _compute_totals(games, events, credits, on_ice)
        .join(games.games.select("game_id", "season", "date", "is_playoff", "source"), on="game_id")
        .join(games.players, on="player_id", how="left")
        .join(_number_team_games(games.games), on=["game_id", "team"])
        .with_columns(pl.when(_has_recorded_assists(events)).then("assists"))
        .sort("player_id", "is_playoff", "date", "game_id")
    )
    # `game_number` is the team's, so a gap is a missed game. The cumulative maximum keeps it
    # strictly increasing after a trade to a team that has played fewer games.
    appearance_index = pl.int_range(pl.len())
    game_number = (pl.col("team_game_number") - appearance_index).cum_max() + appearance_index
    return credits, table.select(
        "season",
        "game_id",
        "date",
        "is_playoff",
        game_number.over("season", "player_id").cast(pl.Int32).alias("game_number"),
        pl.col("player_id", "name", "position", "birth_date", "team", "toi_seconds"),
        pl.col("goals", "assists"),
        (pl.col("goals") + pl.col("assists")).alias("points"),
        pl.col("plus_minus", "action_count"),
        *GOALIE_COUNTS,
        *(name for name in SHOT_METRICS if name in table),
        *[*(metric, _compute_hourly_rate(metric)) for metric in IMPACT_METRICS],
    )


def _compute_hourly_rate(metric: str) -> pl.Expr:
    seconds = pl.col("toi_seconds")
    rate = pl.when(seconds > 0).then(pl.col(metric) * SECONDS_PER_HOUR / seconds)
    return rate.alias(f"{metric}_per_hour")


def _has_recorded_assists(events: pl.DataFrame) -> pl.Expr:
    is_omitted = (
        events["first_assist_id"].count() == 0
        and events.select(IS_GOAL.sum()).item() >= MIN_GOALS_TO_INFER_MISSING_ASSISTS
    )
    return pl.col("source").ne_missing(THESIS_SOURCE) & (not is_omitted)


def _compute_totals(
    games: Games, events: pl.DataFrame, credits: pl.DataFrame, on_ice: pl.DataFrame
) -> pl.DataFrame:
    """Add counts and impact totals to `games.appearances`; null where the game lacks the data."""
    direct = credits.lazy().group_by(PLAYER_GAME_KEY).agg(direct=sum_in_order(pl.col("credit")))
    has_on_ice = pl.col("collective").is_not_null().any().over("game_id")
    counts = _compute_box_score(events)
    goalie_game_ids = events["game_id"].filter(
        events["home_goalie_id"].is_not_null() | events["away_goalie_id"].is_not_null()
    )
    has_goalie_ids = pl.col("game_id").is_in(goalie_game_ids.unique().implode())
    return (
        games.appearances.join(counts, on=PLAYER_GAME_KEY, how="left")
        .join(direct.collect(engine="in-memory"), on=PLAYER_GAME_KEY, how="left")
        .join(_compute_on_ice_totals(on_ice), on=[*PLAYER_GAME_KEY, "side"], how="left")
        .with_columns(
            pl.col(*counts.drop(PLAYER_GAME_KEY).columns, "direct").fill_null(0),
            pl.col("collective", "net").fill_null(pl.when(has_on_ice).then(0.0)),
        )
        .with_columns(
            pl.when(has_goalie_ids).then(
                pl.col(*GOALIE_COUNTS, "^goals_saved|expected_goals_against$")
            )
        )
    )


def _compute_on_ice_totals(by_strength: pl.DataFrame) -> pl.DataFrame:
    """Return `collective`, and `net` above the season's average at each strength."""
    time_fraction = pl.col("seconds") / pl.col("seconds").cast(pl.Float64).sum().over("strength")
    baseline = sum_in_order(pl.col("net")).over("strength") * time_fraction.fill_nan(0)
    return (
        by_strength.sort(*PLAYER_GAME_KEY, "strength")
        .lazy()
        .with_columns(pl.col("net") - baseline)
        .group_by(*PLAYER_GAME_KEY, "side")
        .agg(sum_in_order(pl.col("collective", "net")))
        .collect(engine="in-memory")
    )


def _compute_box_score(events: pl.DataFrame) -> pl.DataFrame:
    """Return the counts of each game and player who has any."""
    actions = events.lazy().filter(pl.col("side").is_not_null())
    goals = IS_GOAL.cast(pl.Int32)
    actor = {"goals": goals, "action_count": pl.repeat(1, pl.len(), dtype=pl.Int32)}
    is_faced = IS_ON_GOALIE & (pl.col("event_type") != "missed_shot")
    goalie = {"shots_faced": is_faced.cast(pl.Int32), "goals_against": goals * is_faced}
    if "expected_goals" in events:
        expected = pl.col("expected_goals")
        expected_against = compute_calibration_factor(events, expected) * expected
        actor |= {"expected_goals": expected, "finishing": goals - expected}
        goalie |= {
            "expected_goals_against": expected_against,
            "goals_saved": expected_against - goals,
        }
    increments = [
        actions.select(*PLAYER_GAME_KEY, **actor),
        actions.filter(IS_UNBLOCKED).select("game_id", player_id=OPPOSING_GOALIE, **goalie),
        pl.concat(
            actions.filter(IS_GOAL).select("game_id", player_id=column, assists=1)
            for column in ASSIST_FRACTIONS
        ),
        pl.concat(
            events.lazy()
            .drop_nulls(f"{side}_goalie_id")
            .filter(pl.col("game_id").is_first_distinct())
            .select("game_id", player_id=f"{side}_goalie_id", starts=1)
            for side in SIDES
        ),
    ]

    def sum_increments(rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.group_by(PLAYER_GAME_KEY).agg(sum_in_order(pl.all()))

    totals = pl.concat(map(sum_increments, increments), how="diagonal")
    return sum_increments(totals).collect(engine="in-memory")


def _number_team_games(games: pl.DataFrame) -> pl.DataFrame:
    return (
        games.unpivot(
            ["home_team", "away_team"],
            index=["game_id", "season", "is_playoff", "date"],
            value_name="team",
        )
        .sort("is_playoff", "date", "game_id")
        .select(
            "game_id", "team", team_game_number=pl.int_range(1, pl.len() + 1).over("season", "team")
        )
    )
