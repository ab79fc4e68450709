"""`puckvalue trade`."""

from datetime import date

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_result
lazy from puckvalue.cli import contracts
lazy from puckvalue.io.salaries.money import parse_dollars

COLUMNS = (
    "side",
    "name",
    "team",
    "years_left",
    "expiry_status",
    "clause",
    "cap_hit",
    "worth",
    "wins",
    "term_surplus",
    "low",
    "high",
    "surplus_chance",
    "verdict",
)


def show_trade(
    *,
    give: options.PlayerList = (),
    get: options.PlayerList = (),
    retain: options.PlayerList = (),
    give_picks: str | None = None,
    get_picks: str | None = None,
    partner: str | None = None,
    as_of: date | None = None,
    season: options.Season = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Evaluate both sides of a trade, and each team's cap space, wins and playoff odds.

    Parameters
    ----------
    give
        The outgoing players, by name or id.
    get
        The incoming players, by name or id.
    retain
        The part of a cap hit that stays with the player's current team, as NAME=50%.
    give_picks
        The value of the outgoing draft picks, as 1.5M.
    get_picks
        The value of the incoming draft picks.
    partner
        The team of a side that has no player.
    as_of
        The trade's date, as YYYY-MM-DD. The default is after the run's last game.
    """
    run = contracts.open_run_with_verdicts(out)
    tables = pv.evaluate_trade(
        run,
        give,
        get,
        as_of=as_of,
        season=season,
        retained=dict(map(_parse_retention, retain)),
        give_picks=parse_dollars(give_picks) if give_picks else 0,
        get_picks=parse_dollars(get_picks) if get_picks else 0,
        partner=partner,
    )
    assets, teams = tables["assets"], tables["teams"]
    title = "Surplus over the rest of the contracts, with 80% intervals"
    if format != "table":
        # A side's total also holds the changes for that side's team.
        team = pl.col("team").first().over("side").alias("side_team")
        is_total = pl.col("player_id").is_null() & (pl.col("name") == "Total")
        assets = (
            assets.with_columns(pl.when(is_total).then(team))
            .join(teams, left_on="side_team", right_on="team", how="left", maintain_order="left")
            .drop("side_team")
        )
    contracts.print_contract_table(assets, format, run.is_simulated, title, COLUMNS)
    if format == "table":
        print_result()
        contracts.print_contract_table(
            teams,
            format,
            run.is_simulated,
            "The change for each team",
            teams.columns,
            largest_amount=contracts.find_largest_amount(assets, COLUMNS),
            currency=contracts.get_currency(assets),
        )


def _parse_retention(argument: str) -> tuple[str, float]:
    player, _, amount = argument.rpartition("=")
    try:
        return player, float(amount.removesuffix("%")) / (100 if amount.endswith("%") else 1)
    except ValueError:
        raise pv.UsageError(f"--retain must be NAME=50% or NAME=0.5; got {argument!r}.") from None
