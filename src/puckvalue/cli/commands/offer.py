"""`puckvalue offer`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli import contracts
lazy from puckvalue.contracts.formatting import format_money
lazy from puckvalue.io.salaries.money import parse_dollars

YEAR_COLUMNS = ("contract_season", "age", "war", "worth", "worth_lower", "worth_upper", "surplus")
PRICE_COLUMNS = (
    "term_years",
    "term_probability",
    "cap_hit",
    "cap_hit_lower",
    "cap_hit_upper",
    "worth",
)


def show_offer(
    player: str,
    *,
    years: int | None = None,
    cap_hit: str | None = None,
    season: options.Season = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Evaluate a contract that would begin next season, and list the market's price at each term.

    Parameters
    ----------
    player
        A name or an id.
    years
        The term. The default is the most probable one.
    cap_hit
        The cap hit, as 4.5M or 4500000. The default is the market's price at that term.
    """
    run = contracts.open_run_with_verdicts(out)
    amount = None if cap_hit is None else parse_dollars(cap_hit)
    table = pv.evaluate_offer(run, player, years, amount, season)
    offer = table.row(0, named=True)

    def format_amount(column: str) -> str:
        return format_money(offer[column], offer["currency"])

    title = f"{offer['name']}, {offer['term_years']} x {format_amount('cap_hit')}"
    contracts.print_contract_table(
        table.drop("season") if format == "table" else table,
        format,
        run.is_simulated,
        title,
        YEAR_COLUMNS,
    )
    if format != "table":
        return
    prices = run.table("contract_prices").filter(
        season=offer["season"], player_id=offer["player_id"]
    )
    print_result()
    contracts.print_contract_table(
        prices.drop("season"),
        format,
        run.is_simulated,
        "The market's price at each term, with 80% intervals",
        PRICE_COLUMNS,
        currency=offer["currency"],
    )
    verdict, chance = table.select(
        contracts.VERDICT_LABEL, pl.col("surplus_chance").clip(*contracts.DISPLAYED_CHANCE_RANGE)
    ).row(0)
    print_result(
        f"\nExpected surplus over the term: {format_amount('term_surplus')}. Chance of a surplus: "
        f"{chance:.0%}. Verdict: {verdict}.\n"
        f"Walk-away price: {format_amount('walk_away_price')}. Market price at this term: "
        f"{format_amount('market_value')}. Likely term in years: {offer['likely_term_years']}."
    )
