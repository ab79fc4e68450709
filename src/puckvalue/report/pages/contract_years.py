"""Contracts year by year: a player's cap hits and projected worth, and a team's cap space."""

import polars as pl

from puckvalue.report.chart import Chart, RunLike, create_chart, resolve_player_season
from puckvalue.report.pages import salaries
from puckvalue.report.serialization import DataBundle
from puckvalue.report.specs import (
    BLUE,
    SEASON_AXIS,
    ChartSpec,
    build_layer,
    build_season_label_transform,
    build_tooltip,
    encode_quantitative,
)
from puckvalue.report.tables import SeasonTables
lazy from puckvalue.contracts.queries import get_finances, tabulate_cap_space

_YEARS_LEFT = pl.col("years_left").fill_null(0)


def build_contract_bundle(season: SeasonTables) -> DataBundle:
    """Return `contract_years`, `contract_prices` and `cap_space`; empty for a format 1 run."""
    years = season.read_annual_table("worth_by_year")
    if years.is_empty():
        return dict.fromkeys(("contract_years", "contract_prices", "cap_space"), pl.DataFrame())
    verdicts = season.read_annual_table("verdicts")
    return {
        "contract_years": _select_contract_years(verdicts, years),
        "contract_prices": _select_expiring_prices(season, verdicts),
        "cap_space": _tabulate_cap_space(season, verdicts, years),
    }


def _select_contract_years(verdicts: pl.DataFrame, years: pl.DataFrame) -> pl.DataFrame:
    """Return each contract's seasons from the current one, and the first one after it expires."""
    contracts = verdicts.select("player_id", "years_left", "expiry_status", "verdict")
    later_years = (
        years.join(contracts, on="player_id")
        .filter(pl.col("year") <= _YEARS_LEFT + 1)
        .select(
            pl.col("player_id", "contract_season", "cap_hit", "war"),
            pl.when(salaries.HAS_VERDICT).then(
                pl.col("worth", "worth_lower", "worth_upper").round()
            ),
            pl.when(pl.col("cap_hit").is_null()).then("expiry_status"),
        )
    )
    current_year = verdicts.select("player_id", contract_season="season", cap_hit="cap_hit")
    rows = pl.concat([current_year, later_years], how="diagonal_relaxed")
    return rows.sort("player_id", "contract_season")


def _select_expiring_prices(season: SeasonTables, verdicts: pl.DataFrame) -> pl.DataFrame:
    expiring = verdicts.filter(_YEARS_LEFT == 0, salaries.HAS_VERDICT)
    return (
        season.read_annual_table("contract_prices")
        .join(expiring, on="player_id", how="semi", maintain_order="left")
        .select(
            pl.col("player_id", "term_years", "term_probability"),
            pl.col("cap_hit", "cap_hit_lower", "cap_hit_upper", "worth").round(),
        )
    )


def _tabulate_cap_space(
    season: SeasonTables, verdicts: pl.DataFrame, years: pl.DataFrame
) -> pl.DataFrame:
    """Return the rows of `compute_cap_space` for every team, in each season that any team has."""
    finances = get_finances(verdicts, season.year, season.run.rules)
    return (
        tabulate_cap_space(verdicts, finances)
        # The stored caps extrapolate from the earlier seasons too, which `verdicts` lacks.
        .update(
            years.select("contract_season", "salary_cap").unique("contract_season"),
            on="contract_season",
        )
        .with_columns(cap_space=pl.col("salary_cap") - pl.col("committed"))
        .sort("team", "contract_season")
    )


def build_contract_spec() -> ChartSpec:
    y = salaries.CAP_HIT_AXIS | {"title": "Dollars a season"}
    tooltip = build_tooltip(
        season_label="Season",
        cap_hit=("Cap hit", salaries.DOLLAR_FORMAT),
        worth=("Worth", salaries.DOLLAR_FORMAT),
    )
    scale = {"domain": ["Cap hit", "Worth"], "range": ["#c3ccd6", BLUE]}
    has_worth = "isValid(datum.worth)"
    return ChartSpec(
        "Contract year by year",
        "Bars are the cap hit, and dots the projected worth with its 80% interval; a dot above "
        "the bar is a bargain.",
        [
            build_layer(
                "bar",
                {"width": {"band": 0.7}},
                x=SEASON_AXIS,
                y=y,
                color={"datum": "Cap hit", "type": "nominal", "scale": scale},
                tooltip=tooltip,
            ),
            build_layer(
                "rule",
                {"color": BLUE},
                has_worth,
                x=SEASON_AXIS,
                y=y | {"field": "worth_lower"},
                y2={"field": "worth_upper"},
            ),
            build_layer(
                "circle",
                {"size": 80, "opacity": 1},
                has_worth,
                x=SEASON_AXIS,
                y=encode_quantitative("worth"),
                color={"datum": "Worth", "type": "nominal"},
                tooltip=tooltip,
            ),
        ],
        height=150,
        transform=(build_season_label_transform("contract_season"),),
    )


def contract(run: RunLike, player: str | int, season: int | None = None) -> Chart:
    """Plot a player's cap hit and projected worth in each season of the contract, and the next.

    Parameters
    ----------
    run : Run, str or Path
        A stored run, or its directory.
    player : str or int
        The player's name or id.
    season : int, optional
        Start year of the first season. The default is the player's latest.

    Returns
    -------
    Chart

    Raises
    ------
    UsageError
        If an argument matches nothing in the run, or the run lacks the required data.
    """
    tables, player_id, subtitle = resolve_player_season(run, player, season, None)
    rows = tables.read_annual_table("worth_by_year")
    if rows.height:
        verdicts = tables.read_annual_table("verdicts").filter(player_id=player_id)
        rows = _select_contract_years(verdicts, rows)
    return create_chart(
        tables.run, build_contract_spec(), rows, subtitle, requirement=salaries.SALARY_REQUIREMENT
    )
