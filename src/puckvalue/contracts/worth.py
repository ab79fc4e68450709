"""Worth: projected WAR at one price a win, in each year of a contract.

    worth = minimum salary + win price * projected WAR

The price is the same for every position. It is the one at which the league's contracts are worth
what they cost, and in later years it grows with the payroll above minimum salaries. With a minimum
salary of $0.7M and a price of $3M, a player projected to 2.5 WAR is worth $8.2M.
"""

import numpy as np
import polars as pl

from puckvalue.contracts.finances import MAX_PRICED_TERM_YEARS
from puckvalue.contracts.inputs import PLAYER_SEASON_KEY
from puckvalue.contracts.market_defaults import load_contract_defaults
from puckvalue.contracts.seasons import ContractSeason
from puckvalue.player_ratings.projection import project_ratings
from puckvalue.schema.constants import Z_80
from puckvalue.schema.league_rules import get_planned_game_count
from puckvalue.stats.determinism import average_in_order

# An expiring contract, or one of unknown term, is evaluated as if renewed for a season.
SEASONS_JUDGED = pl.col("years_left").fill_null(1).clip(1)
# The calibration is piecewise linear, and its active set settles within a few iterations.
CALIBRATION_ITERATION_COUNT = 10

# A team can demote a player for a replacement, so seasons after the first are floored at zero.
_USABLE_WAR = pl.max_horizontal(pl.col("war").fill_null(0), pl.when(pl.col("year") > 1).then(0.0))


def compute_worth_by_year(season: ContractSeason) -> pl.DataFrame:
    """Return the season's rows of `worth_by_year`, sorted by player and year."""
    finances, players = season.finances, season.players
    year_count = max(MAX_PRICED_TERM_YEARS, players.select(SEASONS_JUDGED.max()).item())
    projections = project_ratings(season.ratings, finances.season, year_count, finances.rules)

    def compute_game_payroll(year: int) -> float:
        game_count = get_planned_game_count(finances.rules, finances.season, finances.season + year)
        return finances.get_discretionary_payroll(year) / game_count

    years = pl.DataFrame(
        [
            (
                year,
                finances.season + year,
                finances.get_salary_cap(year),
                finances.get_minimum_salary(year),
                compute_game_payroll(year) / compute_game_payroll(1),
            )
            for year in range(1, year_count + 1)
        ],
        dict.fromkeys(("year", "contract_season"), pl.Int32)
        | dict.fromkeys(("salary_cap", "minimum_salary", "price_growth"), pl.Float64),
        orient="row",
    )
    table = (
        players.select(*PLAYER_SEASON_KEY, "cap_hit", "years_left")
        .join(years, how="cross", maintain_order="left_right")
        .join(
            projections.drop("name", "position", "team").rename({"season": "contract_season"}),
            on=["player_id", "contract_season"],
            how="left",
            maintain_order="left",
        )
    )
    team_count = season.ratings.filter(season=finances.season)["team"].n_unique()
    win_price = _calibrate_win_price(table, team_count * finances.get_discretionary_payroll(1))

    def compute_worth(war: pl.Expr) -> pl.Expr:
        return (pl.col("minimum_salary") + pl.col("win_price") * war).clip(0).round()

    return (
        table.with_columns(
            win_price=(win_price * pl.col("price_growth")).round(),
            cap_hit=pl.when(pl.col("year") <= pl.col("years_left")).then("cap_hit"),
        )
        .with_columns(
            worth=compute_worth(_USABLE_WAR),
            worth_lower=compute_worth(pl.col("war_lower")),
            worth_upper=compute_worth(pl.max_horizontal("war_upper", _USABLE_WAR)),
        )
        .drop("years_left", "price_growth")
    )


def compute_worth_by_term(worth_by_year: pl.DataFrame) -> pl.DataFrame:
    """Return the mean `war` and `worth` a season, and its standard deviation, for each term.

    The deviation leaves out one season's luck. It is the part of the projection's error that
    persists, whose fraction of the variance is the `error_correlation` between seasons.
    """
    war_deviation = (pl.col("war_upper") - pl.col("war_lower")) / (2 * Z_80)
    deviation = (
        pl.col("win_price") * war_deviation * load_contract_defaults().error_correlation ** 0.5
    )

    def accumulate_years(values: pl.Expr) -> pl.Expr:
        return values.fill_null(0).cum_sum().over(PLAYER_SEASON_KEY)

    return worth_by_year.select(
        *PLAYER_SEASON_KEY,
        term_years="year",
        war=accumulate_years(_USABLE_WAR) / pl.col("year"),
        worth=(accumulate_years(pl.col("worth")) / pl.col("year")).round(),
        worth_standard_deviation=(accumulate_years(deviation) / pl.col("year")).round().clip(1),
    )


def _calibrate_win_price(years: pl.DataFrame, league_discretionary_payroll: float) -> float:
    """Return next season's price of a win, at which total worth equals total cap hit.

    Players without a contract count as paid their part of a league that spends to the cap, so a
    short salary list does not set the price alone.
    """
    cap_hits, minimums, wins = (
        years.filter(pl.col("year") <= SEASONS_JUDGED)
        .group_by("player_id", maintain_order=True)
        .agg(
            pl.first("cap_hit"),
            average_in_order(pl.col("minimum_salary")),
            wins=average_in_order(_USABLE_WAR * pl.col("price_growth")),
        )
        .drop("player_id")
        .to_numpy()
        .T
    )
    is_listed, total_wins = ~np.isnan(cap_hits), wins.clip(0).sum()
    if total_wins == 0:
        return 0.0
    unlisted_wins = wins[~is_listed].clip(0).sum()
    payroll = cap_hits[is_listed].sum() + league_discretionary_payroll * unlisted_wins / total_wins
    price = league_discretionary_payroll / total_wins
    for _ in range(CALIBRATION_ITERATION_COUNT):
        has_worth = is_listed & (minimums + price * wins > 0)
        priced_wins = wins[has_worth].sum() + unlisted_wins
        if priced_wins > 0:
            price = max((payroll - minimums[has_worth].sum()) / priced_wins, 0)
    return float(price)
