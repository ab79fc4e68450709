"""Evaluation of a contract offer."""

import polars as pl

from puckvalue.contracts.decision import apply_decision_rule, compute_usual_surplus
from puckvalue.contracts.formatting import format_money
from puckvalue.contracts.inputs import validate_amount
from puckvalue.contracts.queries import get_finances
from puckvalue.contracts.stored_run import StoredRun, read_season_tables
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import find_player
from puckvalue.schema.constants import TOO_LITTLE_DATA
from puckvalue.schema.validation import validate_minimum

YEAR_COLUMNS = ("age", "war", "war_lower", "war_upper", "worth", "worth_lower", "worth_upper")


def evaluate_offer(
    run: StoredRun,
    player_id: int | str,
    term_years: int | None = None,
    cap_hit: float | None = None,
    season: int | None = None,
) -> pl.DataFrame:
    """Evaluate a contract that would begin next season, in place of any current one.

    Parameters
    ----------
    run : Run
        A stored run with salaries.
    player_id : int or str
        The player's id or name.
    term_years : int, optional
        The term. The default is the most probable one.
    cap_hit : float, optional
        The cap hit. The default is the market's price at that term.
    season : int, optional
        The last season played. The default is the latest with salaries.

    Returns
    -------
    polars.DataFrame
        A row per `contract_season`, with `war`, `worth`, their 80% intervals, and `surplus`. The
        other columns describe the whole contract: `term_surplus`, `surplus_chance`, `verdict`,
        `walk_away_price` (the cap hit at which the expected surplus is zero), `likely_term_years`,
        and the market's price at this term, `market_value`, from `market_low` to `market_high`.

    Raises
    ------
    UsageError
        If the run has no salaries, the player is unknown, or the term or cap hit is not legal.
    """
    verdicts, prices, years = read_season_tables(
        run, season, "verdicts", "contract_prices", "worth_by_year"
    )
    player_id = find_player(verdicts, player_id)
    prices = prices.filter(player_id=player_id)
    likely_term = verdicts.filter(player_id=player_id)["likely_term_years"][0]
    term_years = likely_term if term_years is None else term_years
    validate_minimum(1, term_years=term_years)
    if term_years > prices.height:
        raise UsageError(
            f"term_years must be at most {prices.height}, the league's longest; got {term_years}."
        )
    price = prices.filter(term_years=term_years)
    cap_hit = price["cap_hit"][0] if cap_hit is None else cap_hit
    validate_amount("cap_hit", cap_hit)
    finances = get_finances(run.table("verdicts"), season, run.rules)
    minimum, maximum = finances.get_money(1).minimum_salary or 0, finances.get_maximum_salary(1)
    if not minimum <= cap_hit <= maximum:
        limits = " and ".join(
            format_money(limit, finances.currency) for limit in (minimum, maximum)
        )
        raise UsageError(
            f"cap_hit must be between the league's minimum and maximum salary, {limits}; got "
            f"{format_money(cap_hit, finances.currency)}."
        )
    player = (
        verdicts.with_columns(has_enough_games=pl.col("verdict") != TOO_LITTLE_DATA)
        .with_columns(
            usual_surplus=compute_usual_surplus("next_worth", "market_value", "next_class", cap_hit)
        )
        .filter(player_id=player_id)
    )
    contract = price.with_columns(
        player.select("name", "likely_term_years", "has_enough_games", "usual_surplus", "currency")
    ).with_columns(
        market_value="cap_hit",
        market_low="cap_hit_lower",
        market_high="cap_hit_upper",
        cap_hit=pl.lit(cap_hit, pl.Float64),
        walk_away_price=pl.col("worth").clip(upper_bound=maximum),
    )
    decision = apply_decision_rule(contract, "worth", "cap_hit", pl.col("usual_surplus"))
    summary = contract.with_columns(decision).select(
        pl.col("name", "term_years", "cap_hit"),
        (pl.col("surplus") * term_years).alias("term_surplus"),
        pl.col("surplus_chance", "usual_surplus", "verdict", "keep_kind", "walk_away_price"),
        pl.col("likely_term_years", "market_value", "market_low", "market_high", "currency"),
    )
    return (
        years.filter(pl.col("year") <= term_years, player_id=player_id)
        .select("season", "player_id", "contract_season", *YEAR_COLUMNS)
        .with_columns(surplus=pl.col("worth") - cap_hit)
        .join(summary, how="cross", maintain_order="left")
    )
