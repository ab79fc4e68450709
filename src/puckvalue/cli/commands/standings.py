"""`puckvalue standings`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic
from puckvalue.schema.seasons import format_season
from puckvalue.teams.parameters import DEFAULT_SIMULATION_COUNT
lazy from puckvalue.cli.display import print_table
lazy from puckvalue.schema.dates import parse_date
lazy from puckvalue.teams.stored import simulate_run_odds

# About a minute of CPU time for the NHL.
MAX_SIMULATION_COUNT = 10_000_000
APPROXIMATION_NOTE = "The remaining schedule is approximated; --schedule gives the real one."


def show_standings(
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    *,
    as_of: str | None = None,
    season: options.Season = None,
    schedule: Path | None = None,
    simulations: Annotated[
        int, Parameter(validator=validators.Number(gte=1, lte=MAX_SIMULATION_COUNT))
    ] = DEFAULT_SIMULATION_COUNT,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    format: options.Format = "table",
) -> None:
    """Show the standings, projected points, and the odds of the playoffs and of each round.

    Parameters
    ----------
    as_of
        Use only the games before this date (YYYY-MM-DD). From July on, it shows the coming season.
    season
        A season, as 2018 or 2018-19. One after the run's last gives the pre-season odds.
    schedule
        The season's games: a directory that `fetch` filled, or a file of dates and teams.
    simulations
        The number of seasons to simulate.
    seed
        The seed of the random draws.
    """
    run = pv.open_run(out)
    odds = pl.DataFrame()
    is_default = (as_of, schedule, simulations, seed) == (None, None, DEFAULT_SIMULATION_COUNT, 0)
    if is_default and run.has_table("season_odds"):
        odds = run.table("season_odds").filter(season=season or run.table("games")["season"].max())
    if odds.is_empty():
        odds = simulate_run_odds(
            run,
            season=season,
            as_of=None if as_of is None else parse_date(as_of, "--as-of"),
            schedule=None if schedule is None else pv.read_schedule(schedule),
            simulation_count=simulations,
            seed=seed,
        )
    note = APPROXIMATION_NOTE if odds["is_schedule_approximated"].any() else None
    if format != "table":
        if note:
            print_diagnostic(note)
        return print_table(odds, format, is_simulated=run.is_simulated)

    title = f"Standings and odds, {format_season(odds['season'][0])}"
    if odds["as_of"][0]:
        title += f", before the games of {odds['as_of'][0]}"
    # A stored table also has the playoff rounds of other seasons, which are null in this one,
    # and may have them after the championship.
    names = [*sorted(odds.select("^round_.*$").columns), "championship_probability"]
    probabilities = odds.select(
        pl.col(name).alias(name.removesuffix("_probability"))
        for name in ("playoff_probability", *names)
        if odds[name].count()
    )
    bounds = (pl.col(f"points_{bound}").cast(pl.Int32) for bound in ("lower", "upper"))
    projection = [
        pl.col("points").alias("projected"),
        pl.format("{}-{}", *bounds).alias("80% interval"),
    ]
    has_games_left = (odds["points"] != odds["current_points"]).any()
    table = odds.select(
        *(["division"] if odds["division"].n_unique() > 1 else []),
        "team",
        pl.col("games_played").alias("games"),
        pl.col("record").alias("W-L-OTL"),
        pl.col("current_points").alias("points"),
        *(projection if has_games_left else []),
    ).hstack(probabilities)
    if "division" in table:
        table = table.sort(odds["conference"], "division", maintain_order=True)
    print_table(
        table,
        is_simulated=run.is_simulated,
        title=title,
        caption=note,
        number_formats=dict.fromkeys(probabilities.columns, ".1%") | {"projected": ".1f"},
    )
