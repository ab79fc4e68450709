"""Player profiles: the box score, age and contract status at the end of a season."""

import polars as pl

from puckvalue.contracts.inputs import (
    PLAYER_SEASON_KEY,
    PLAYER_SEASON_SCHEMA,
    select_player_seasons,
)
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.schema.expressions import TOI_HOURS
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.salaries import SALARIES
from puckvalue.schema.tables import conform_to_schema

MIN_GAMES_BY_POSITION = {"F": 20, "D": 20, "G": 10}
# In the box-score rates, a season k years earlier has weight SEASON_DECAY ** k.
SEASON_DECAY = 0.6
LOOKBACK_SEASONS = 3
# Scoring rates are shrunk toward replacement level, with the weight of PRIOR_GAMES games.
PRIOR_GAMES = 10
PRIOR_POINTS_PER_GAME = 0.2
PRIOR_GOALS_PER_GAME = 0.07
# `age` is on 1 February, and free agency depends on the age on the next 30 June.
YEARS_TO_FREE_AGENCY_DATE = 149 / 365.25
# A season counts as a year of service from this fraction of its games.
MIN_SERVICE_GAMES_FRACTION = 40 / 82

CONTRACT_COLUMNS = (
    "cap_hit",
    "salary_cap",
    "contract_type",
    "expiry_status",
    "length_years",
    "expiry_year",
    "years_left",
    "signing_age",
    "clause",
    "handedness",
)
# Player columns whose nulls are filled from the salary file.
FALLBACK_COLUMNS = ("name", "position", "team", "birth_date", "goals", "assists", "plus_minus")
# Seasons remaining after this one: from `expiry_year`, else the file's `years_left`.
YEARS_LEFT = pl.coalesce(pl.col("expiry_year") - pl.col("season") - 1, "years_left")


def add_contract_terms(players: pl.DataFrame, contracts: pl.DataFrame) -> pl.DataFrame:
    """Left-join `contracts` to `players`. Values from the games take precedence over the file's."""
    matched_contracts = (
        conform_to_schema(contracts, SALARIES)
        .drop_nulls(["player_id", "cap_hit"])
        .select(
            *PLAYER_SEASON_KEY,
            *CONTRACT_COLUMNS,
            pl.col(*FALLBACK_COLUMNS, "age").name.prefix("listed_"),
        )
    )
    return (
        players.drop(*CONTRACT_COLUMNS, "age", strict=False)
        .join(matched_contracts, on=PLAYER_SEASON_KEY, how="left", maintain_order="left")
        .with_columns(pl.coalesce(name, f"listed_{name}") for name in FALLBACK_COLUMNS)
        .with_columns(
            pl.col("points").fill_null(pl.col("goals") + pl.col("assists")),
            pl.col("teams").fill_null(pl.col("team")),
            pl.col("salary_cap").max().over("season"),
            # By convention, a season's age is the age on 1 February.
            age=pl.coalesce(
                (pl.date(pl.col("season") + 1, 2, 1) - pl.col("birth_date")).dt.total_days()
                / 365.25,
                pl.col("listed_age") + 0.5,
            ),
            cap_share=pl.col("cap_hit") / pl.col("salary_cap"),
        )
        .drop("^listed_.*$")
    )


def build_player_profiles(
    by_season: FrameLike, ratings: pl.DataFrame, contracts: pl.DataFrame, rules: LeagueRules
) -> pl.DataFrame:
    """Return a row per player in each season with contracts, from no later season."""
    players = select_player_seasons(by_season).select(PLAYER_SEASON_SCHEMA.names())
    playoff_seasons = conform_to_schema(to_polars(by_season), PLAYER_SEASON_SCHEMA).filter(
        "is_playoff"
    )["season"]
    rating_columns = ratings.select(
        *PLAYER_SEASON_KEY, "war", "team_games", "expected_toi_seconds", level="rating"
    )
    expected_hours = pl.col("expected_toi_seconds") * pl.col("games_played") / SECONDS_PER_HOUR
    table = (
        add_contract_terms(players, contracts)
        .join(rating_columns, on=PLAYER_SEASON_KEY, how="left", maintain_order="left")
        .with_columns(
            pl.col("position").fill_null("F"),
            toi_hours=pl.coalesce(TOI_HOURS, expected_hours),
            season_games=pl.coalesce("team_games", pl.max("games_played").over("season")).clip(1),
            is_season_over=(pl.col("season") < pl.max("season"))
            | pl.col("season").is_in(playoff_seasons.implode()),
        )
        .pipe(_add_box_score_rates)
    )
    return pl.concat(
        _add_contract_status(table.filter(season=season), rules)
        for season in table.drop_nulls("cap_hit")["season"].unique().sort()
    )


def _get_lagged_value(value: pl.Expr, lag: int) -> pl.Expr:
    """Return `value` from `lag` rows earlier, if that row is the same player's."""
    return pl.when(pl.col("player_id") == pl.col("player_id").shift(lag)).then(value.shift(lag))


def _sum_with_decay(value: pl.Expr) -> pl.Expr:
    """Sum `value` over the player's recent seasons. Rows must be sorted by player and season."""

    def weight_lagged_value(lag: int) -> pl.Expr:
        season_gap = pl.col("season") - pl.col("season").shift(lag)
        return pl.when(season_gap < LOOKBACK_SEASONS).then(
            _get_lagged_value(value, lag) * pl.lit(SEASON_DECAY).pow(season_gap)
        )

    return pl.sum_horizontal(map(weight_lagged_value, range(LOOKBACK_SEASONS)))


def _add_box_score_rates(table: pl.DataFrame) -> pl.DataFrame:
    """Add the rates that clubs negotiate on: recency-weighted, and of the last two seasons."""
    games_played = pl.col("games_played")
    games = _sum_with_decay(games_played)
    # `points` is null where the source records no assists.
    points = pl.coalesce("points", pl.col("goals") * PRIOR_POINTS_PER_GAME / PRIOR_GOALS_PER_GAME)
    last_points_per_game = (points + PRIOR_GAMES * PRIOR_POINTS_PER_GAME) / (
        games_played + PRIOR_GAMES
    )
    last_games_share = (games_played / pl.col("season_games")).clip(0, 1)
    min_games = pl.col("position").replace_strict(MIN_GAMES_BY_POSITION)

    def shrink_rate(count: pl.Expr, prior_rate: float) -> pl.Expr:
        return (_sum_with_decay(count) + PRIOR_GAMES * prior_rate) / (games + PRIOR_GAMES)

    return (
        table.sort("player_id", "season")
        .with_columns(
            games_share=(games / _sum_with_decay(pl.col("season_games"))).clip(0, 1),
            minutes_per_game=(60 * _sum_with_decay(pl.col("toi_hours")) / games).fill_nan(0),
            points_per_game=shrink_rate(points, PRIOR_POINTS_PER_GAME),
            goals_per_game=shrink_rate(pl.col("goals"), PRIOR_GOALS_PER_GAME),
            expected_goals_per_game=shrink_rate(
                pl.coalesce("expected_goals", "goals"), PRIOR_GOALS_PER_GAME
            ),
            last_games_share=last_games_share,
            last_minutes_per_game=(60 * pl.col("toi_hours") / games_played).fill_nan(0),
            last_points_per_game=last_points_per_game,
            previous_points_per_game=pl.coalesce(
                _get_lagged_value(last_points_per_game, 1), last_points_per_game
            ),
            service_years=(last_games_share >= MIN_SERVICE_GAMES_FRACTION)
            .cum_sum()
            .over("player_id"),
            has_enough_games=((games >= min_games) & pl.col("level").is_not_null()).fill_null(
                False
            ),
        )
        .sort(PLAYER_SEASON_KEY)
    )


def _add_contract_status(players: pl.DataFrame, rules: LeagueRules) -> pl.DataFrame:
    """Add one season's `contract_class`, `expiry_status` and `next_class`."""
    money = rules.get_season(players["season"][0]).money
    unrestricted_age = pl.lit(money and money.unrestricted_age, pl.Float64)
    unrestricted_service = pl.lit(money and money.unrestricted_service_years, pl.Float64)
    entry_level_age = money.entry_level_terms[-1][0] if money and money.entry_level_terms else None
    entry_level_salary = pl.lit(money and money.entry_level_maximum_salary, pl.Float64)

    summer_age = pl.col("age") + YEARS_TO_FREE_AGENCY_DATE
    years_left = YEARS_LEFT.clip(0, 15)
    stated_status = pl.col("expiry_status")

    def infer_status(years_ahead: pl.Expr) -> pl.Expr:
        is_young = summer_age + years_ahead < unrestricted_age
        has_service = (pl.col("service_years") + years_ahead >= unrestricted_service).fill_null(
            False
        )
        return (is_young & ~has_service).replace_strict({True: "RFA", False: "UFA"}, default=None)

    expiry_status = pl.coalesce(stated_status, infer_status(years_left))
    next_status = pl.coalesce(
        pl.when((years_left == 0) | (stated_status == "RFA")).then(stated_status),
        infer_status(pl.lit(0)),
    )
    # A long contract signed young covers mostly unrestricted years, and is priced accordingly.
    term = pl.coalesce("length_years", years_left + 2, 1)
    mid_term_age = summer_age + years_left.fill_null(0) - (term + 1) / 2
    is_pending_unrestricted = ((years_left == 0) & (expiry_status == "UFA")).fill_null(False)
    is_restricted = pl.coalesce(mid_term_age < unrestricted_age, stated_status == "RFA")
    is_entry_level = pl.coalesce(
        pl.col("contract_type") == "entry_level",
        (pl.col("age") < pl.lit(entry_level_age, pl.Float64))
        & (pl.col("cap_hit") <= entry_level_salary),
    )
    return players.with_columns(
        years_left=years_left,
        expiry_status=expiry_status,
        next_class=pl.when(next_status == "RFA")
        .then(pl.lit("restricted"))
        .otherwise(pl.lit("open_market")),
        contract_class=pl.when(is_entry_level)
        .then(pl.lit("entry_level"))
        .when(is_restricted & ~is_pending_unrestricted)
        .then(pl.lit("restricted"))
        .otherwise(pl.lit("open_market")),
    )
