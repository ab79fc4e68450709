"""Loading and printing shared by the contract commands."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

import puckvalue as pv
from puckvalue.cli.display import print_table
from puckvalue.cli.options import FormatName
from puckvalue.cli.terminal import print_diagnostic, print_result
from puckvalue.schema.seasons import format_season

# A table whose amounts are all below this is printed in thousands.
MIN_MILLIONS = 900_000
VERDICT_LEGEND = (
    " A verdict is on the contract, whoever holds it: hire is underpaid for its class, release "
    "is overpaid, and keep is either priced like others of its class, even at a loss, or too "
    "uncertain to call."
)
VERDICT_LABEL = pl.coalesce(
    pl.format("keep ({})", pl.col("keep_kind").replace("fair", "fair for its class")), "verdict"
)
# With fewer contracts in the latest season, the user is warned about the verdicts.
MIN_RELIABLE_CONTRACT_COUNT = 150
# The models cannot support a chance of 0% or 100%.
DISPLAYED_CHANCE_RANGE = (0.01, 0.99)
MONEY_COLUMNS = (
    "cap_hit",
    "market_value",
    "market_low",
    "market_high",
    "worth",
    "next_worth",
    "price",
    "surplus",
    "low",
    "high",
    "term_surplus",
    "renewal_surplus",
    "band_low",
    "band_high",
    "cap_hit_lower",
    "cap_hit_upper",
    "next_cap_hit",
    "worth_lower",
    "worth_upper",
    "committed",
    "salary_cap",
    "cap_space",
    "cap_space_change",
    "next_cap_space_change",
)
NUMBER_FORMATS = (
    dict.fromkeys(("level", "war", "wins", "term_wins", "wins_change"), "z.2f")
    | dict.fromkeys(("surplus_chance", "renewal_chance", "term_probability"), ".0%")
    | dict.fromkeys(("playoff_probability_before", "playoff_probability_after"), ".1%")
    | {"minutes_per_game": ".1f"}
)
VERDICT_COLUMNS = (
    "name",
    "team",
    "position",
    "age",
    "contract_class",
    "years_left",
    "expiry_status",
    "cap_hit",
    "market_value",
    "worth",
    "surplus",
    "low",
    "high",
    "surplus_chance",
    "verdict",
)
SHORT_HEADERS = {
    "position": "pos",
    "contract_class": "class",
    "years_left": "left",
    "expiry_status": "expiry",
    "contract_season": "season",
    "handedness": "hand",
    "playoff_probability_before": "playoffs_before",
    "playoff_probability_after": "playoffs_after",
    "likely_term_years": "term",
    "market_value": "market",
    "games_played": "games",
    "minutes_per_game": "minutes",
    "surplus_chance": "chance",
    "renewal_chance": "chance",
}


def open_run_with_verdicts(output_directory: Path) -> pv.Run:
    """Open the run in `output_directory`, or raise `UsageError` if it has no `verdicts` table."""
    run = pv.open_run(output_directory)
    if not run.has_table("verdicts"):
        raise pv.UsageError(
            f"The run in {output_directory} has no salaries: add them with "
            f"`puckvalue verdicts --out {output_directory} --salaries FILE`."
        )
    return run


def print_contract_table(
    table: pl.DataFrame,
    output_format: FormatName,
    is_simulated: bool,
    title: str,
    columns: Sequence[str],
    largest_amount: float | None = None,
    currency: str | None = None,
) -> None:
    """Print every column in full as CSV or JSON, or only `columns`, scaled, as text.

    `largest_amount` selects the unit of money, so that several tables can share one. The default
    is the largest in `columns`. `currency` is for a table without that column.
    """
    if output_format != "table":
        return print_table(table, output_format, is_simulated=is_simulated)
    if "season" in table and table["season"].n_unique() == 1:
        title += f", {format_season(table['season'][0])}"
    money_columns = [name for name in MONEY_COLUMNS if name in columns]
    largest = largest_amount or find_largest_amount(table, columns)
    unit_name, unit, money_format = (
        ("thousands", 1e3, "z,.1f") if 0 < largest < MIN_MILLIONS else ("millions", 1e6, "z.2f")
    )
    currency = currency or get_currency(table)
    caption = f"Money is in {unit_name} of {'dollars' if currency in (None, 'USD') else currency}."
    formats = dict.fromkeys(money_columns, money_format) | NUMBER_FORMATS
    if "keep_kind" in table and "verdict" in columns:
        table = table.with_columns(verdict=VERDICT_LABEL)
    if "contract_season" in columns:
        table = table.with_columns(
            contract_season=pl.Series(map(format_season, table["contract_season"]))
        )
    print_table(
        table.select(columns)
        .with_columns(
            pl.col(money_columns) / unit,
            pl.col("^age$").cast(pl.Int32),
            pl.col("^(surplus|renewal)_chance$").clip(*DISPLAYED_CHANCE_RANGE),
        )
        .rename(SHORT_HEADERS, strict=False),
        is_simulated=is_simulated,
        title=title,
        caption=caption + (VERDICT_LEGEND if "verdict" in columns else ""),
        number_formats={
            SHORT_HEADERS.get(name, name): formats[name] for name in columns if name in formats
        },
    )


def find_largest_amount(table: pl.DataFrame, columns: Sequence[str]) -> float:
    """Return the maximum absolute amount of money in `columns`, or 0 if there is none."""
    money_columns = (name for name in columns if name in MONEY_COLUMNS)
    return max((abs(amount or 0) for name in money_columns for amount in table[name]), default=0)


def get_currency(table: pl.DataFrame) -> str | None:
    """Return the table's currency, or None if it states none."""
    return next(iter(table.get_column("currency", default=pl.Series()).drop_nulls()), None)


def print_reasons(verdicts: pl.DataFrame, output_format: FormatName) -> None:
    """Print each row's `reason`, unless `output_format` is CSV or JSON."""
    if output_format == "table":
        print_result()
        for name, verdict, reason in verdicts.select("name", "verdict", "reason").iter_rows():
            print_result(f"{name}: {verdict}. {reason}")


def print_match_counts(run: pv.Run) -> None:
    """Report how many player seasons have a contract, so that a low match rate is noticed."""
    verdicts, contracts = run.table("verdicts"), run.table("contracts")
    player_season_count = (
        run.table("player_seasons")
        .filter(pl.col("season").is_in(contracts["season"].implode()))
        .n_unique(["season", "player_id"])
    )
    print_diagnostic(
        f"{verdicts.height:,} of {player_season_count:,} player seasons have a contract; "
        f"ambiguous contracts: {contracts['candidates'].count():,}. "
        f"See `puckvalue matches --out {run.directory}`."
    )
    if verdicts.filter(season=verdicts["season"].max()).height < MIN_RELIABLE_CONTRACT_COUNT:
        print_diagnostic(
            f"The verdicts are unreliable with fewer than {MIN_RELIABLE_CONTRACT_COUNT} "
            "contracts: supply the whole league's if you can."
        )
