"""The `verdicts`, `contract_prices` and `worth_by_year` tables."""

import polars as pl

from puckvalue.contracts.decision import apply_decision_rule, compute_usual_surplus
from puckvalue.contracts.explanations import explain_verdict
from puckvalue.contracts.inputs import PLAYER_SEASON_KEY
from puckvalue.contracts.market import MARKET_COLUMNS
from puckvalue.contracts.market_defaults import (
    get_update_seasons,
    load_market_models,
    predict_prices,
)
from puckvalue.contracts.matching import match_salaries
from puckvalue.contracts.seasons import ContractSeason, build_contract_seasons
from puckvalue.contracts.signings import find_signings
from puckvalue.contracts.worth import SEASONS_JUDGED, compute_worth_by_term, compute_worth_by_year
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.schema.constants import Z_80
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.league_rules import LeagueRules, get_planned_game_count

# The leading columns of `verdicts` after `season`: the contract, its verdict and the reason.
VERDICT_SUMMARY_COLUMNS = (
    "player_id",
    "name",
    "team",
    "position",
    "age",
    "contract_class",
    "years_left",
    "cap_hit",
    "market_value",
    "market_low",
    "market_high",
    "worth",
    "surplus",
    "low",
    "high",
    "surplus_chance",
    "verdict",
    "reason",
)
VERDICT_COLUMNS = (
    "season",
    *VERDICT_SUMMARY_COLUMNS,
    "seasons_judged",
    "term_surplus",
    "usual_surplus",
    "next_class",
    "next_worth",
    "renewal_surplus",
    "renewal_chance",
    "renewal_verdict",
    "goals_above_replacement",
    "goal_price",
    "level",
    "games_played",
    "minutes_per_game",
    "points",
    "points_per_game",
    "games_share",
    "salary_cap",
    "cap_share",
    "keep_kind",
    "expiry_status",
    "clause",
    "handedness",
    "war",
    "next_war",
    "win_price",
    "likely_term_years",
    "remaining_fraction",
    "remaining_war",
    "currency",
)


def verdicts(
    by_season: FrameLike,
    ratings: FrameLike,
    salaries: FrameLike,
    corrections: FrameLike | None = None,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Classify each contract as hire, keep or release, from its season and earlier ones only.

    Parameters
    ----------
    by_season
        The result of `player_seasons`.
    ratings
        The result of `ratings`.
    salaries
        The result of `read_salaries`.
    corrections
        Manual matches, from `read_corrections`.
    rules
        The league's rules. The default is the NHL's for NHL players; for others, the limits are
        derived from `salaries`.

    Returns
    -------
    polars.DataFrame
        One row per player and season with a contract. `worth`, `surplus` (worth minus cap hit) and
        its 80% interval, `low` to `high`, are in dollars per season over the rest of the contract.
        `market_value` is the predicted cap hit of a new contract.

    Raises
    ------
    UsageError
        If a table lacks a required column.
    InputError
        If no contract matches a player.
    """
    contracts = match_salaries(by_season, salaries, corrections, rules)
    return evaluate_contracts(by_season, ratings, contracts, rules)["verdicts"]


def evaluate_contracts(
    by_season: FrameLike,
    ratings: FrameLike,
    contracts: pl.DataFrame,
    rules: LeagueRules | None = None,
) -> dict[str, pl.DataFrame]:
    """Return the three tables by name. `contracts` is the result of `match_salaries`."""
    seasons = build_contract_seasons(by_season, ratings, contracts, rules)
    rules = seasons[0].finances.rules
    players = pl.concat(season.players for season in seasons)
    update_seasons = [*get_update_seasons(season.finances.season, rules) for season in seasons]
    signings = find_signings(players.filter(pl.col("season").is_in(update_seasons)), contracts)
    tables = [
        _evaluate_season(
            season,
            predict_prices(
                season.players, load_market_models(season.finances.season, rules, signings)
            ),
        )
        for season in seasons
    ]
    return {name: pl.concat(table[name] for table in tables) for name in tables[0]}


def add_verdicts(players: pl.DataFrame, worth_by_term: pl.DataFrame) -> pl.DataFrame:
    """Return the `players` with a contract, with its worth, surplus, interval and verdict."""
    table = (
        players.drop_nulls("cap_hit")
        .drop("war")
        .with_columns(seasons_judged=SEASONS_JUDGED)
        .join(
            worth_by_term.rename({"term_years": "seasons_judged"}),
            on=[*PLAYER_SEASON_KEY, "seasons_judged"],
            maintain_order="left",
        )
    )
    usual_surplus = compute_usual_surplus("worth", "cap_hit", "contract_class")
    half_width, surplus = Z_80 * pl.col("worth_standard_deviation"), pl.col("surplus")
    return table.with_columns(
        apply_decision_rule(table, "worth", "cap_hit", usual_surplus)
    ).with_columns(
        low=pl.max_horizontal(surplus - half_width, -pl.col("cap_hit")).round(),
        high=(surplus + half_width).round(),
        term_surplus=surplus * pl.col("seasons_judged"),
    )


def _evaluate_season(season: ContractSeason, prices: pl.DataFrame) -> dict[str, pl.DataFrame]:
    worth_by_year = compute_worth_by_year(season)
    worth_by_term = compute_worth_by_term(worth_by_year)
    market = prices.group_by("player_id").agg(
        pl.first(*MARKET_COLUMNS),
        likely_term_years=pl.col("term_years").get(pl.col("term_probability").arg_max()),
    )
    next_season = worth_by_term.filter(term_years=1).select(
        "player_id", pl.col("war", "worth", "worth_standard_deviation").name.prefix("next_")
    )
    win_price, goals_per_win = (
        worth_by_year["win_price"][0],
        load_default_parameters().goals_per_win,
    )
    rules, year = season.finances.rules, season.finances.season
    games, next_games = (get_planned_game_count(rules, year, later) for later in (year, year + 1))
    table = (
        add_verdicts(season.players, worth_by_term)
        .join(market, on="player_id", maintain_order="left")
        .join(next_season, on="player_id", maintain_order="left")
        .with_columns(
            win_price=win_price,
            remaining_war=pl.col("next_war") * pl.col("remaining_fraction") * games / next_games,
            goal_price=win_price / goals_per_win,
            goals_above_replacement=pl.col("war") * goals_per_win,
            currency=pl.lit(season.finances.currency, pl.String),
        )
        .pipe(_add_renewal_verdicts)
    )
    rows = table.drop("features").iter_rows(named=True)
    reasons = pl.Series(map(explain_verdict, rows), dtype=pl.String)
    return {
        "verdicts": table.with_columns(reason=reasons).select(VERDICT_COLUMNS),
        "contract_prices": prices.drop(MARKET_COLUMNS).join(
            worth_by_term, on=[*PLAYER_SEASON_KEY, "term_years"], maintain_order="left"
        ),
        "worth_by_year": worth_by_year,
    }


def _add_renewal_verdicts(table: pl.DataFrame) -> pl.DataFrame:
    """Apply the decision rule to a one-season contract at `market_value`."""
    usual_surplus = compute_usual_surplus("next_worth", "market_value", "next_class")
    decisions = apply_decision_rule(table, "next_worth", "market_value", usual_surplus)
    return table.with_columns(
        renewal_surplus=decisions["surplus"],
        renewal_chance=decisions["surplus_chance"],
        renewal_verdict=decisions["verdict"],
    )
