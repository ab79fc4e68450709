"""`puckvalue run`."""

from pathlib import Path
from typing import Any, Literal

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic
lazy from puckvalue.action_values.rewards import parse_reward
lazy from puckvalue.cli.summary import print_run_summary
lazy from puckvalue.pipeline.scores import COVERAGE_TABLE


def run_pipeline(
    *paths: Path,
    season: tuple[str, ...] = (),
    add: options.Flag = False,
    replace: options.Flag = False,
    refit: options.Flag = False,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    players: options.PlayersFile = None,
    rules: Path | None = None,
    schedule: Path | None = None,
    salary_options: options.SalaryOptions = options.NO_SALARIES,
    method: options.Method = None,
    reward: str | None = None,
    solver: Literal["exact", "iteration"] = "exact",
    tolerance: float | None = None,
    max_sweeps: int | None = None,
    discount: float | None = None,
    no_report: options.NoReport = False,
    format: options.Format = "table",
) -> None:
    """Value the players in a set of games, and store the results and a report in a directory.

    A run that is already in that directory is updated, and keeps its settings, salaries and scores.
    Without --add or --replace, the paths must include all of its games.

    Parameters
    ----------
    paths
        Play-by-play files, or directories or zip archives of them.
    season
        Without paths, download this season: 2023, 2023-24 or 2018..2023. With paths, filter by it.
    add
        Add these games to the stored run, and keep its fitted model.
    replace
        Discard the stored run, with its games, settings, salaries and scores.
    refit
        With --add, fit the model again on all games.
    rules
        A TOML file of the league's rules. By default they are inferred from the games.
    schedule
        A table of dates, home teams and away teams. A download includes its own schedule.
    reward
        The reward function: next_goal (the default), goal_difference, next_penalty, win, or
        weights by event type, as in goal=1,shot=0.1.
    solver
        Solve the published model exactly, or by the thesis's value iteration.
    tolerance
        Stop value iteration when the relative change in a sweep falls below this (1e-4).
    max_sweeps
        The maximum number of value iteration sweeps (100000).
    discount
        The discount factor per transition in value iteration (1).
    """
    if not (paths or season or add):
        raise pv.UsageError(
            "Specify play-by-play files, directories or a --season; or try `puckvalue demo`."
        )
    solver_options = {"tolerance": tolerance, "max_sweeps": max_sweeps, "discount": discount}
    overrides: dict[str, Any] = {
        name: value for name, value in solver_options.items() if value is not None
    }
    value_iteration = pv.ValueIteration(**overrides) if overrides or solver == "iteration" else None
    if value_iteration and method != "published":
        raise pv.UsageError("Value iteration requires the published model: add --method published.")
    start_years = options.parse_seasons(season)
    reward_function = parse_reward(reward) if reward else None
    salaries, corrections = salary_options.read_tables()
    run = pv.run(
        paths or [_download_season(start_year) for start_year in start_years],
        out,
        method=method,
        reward=reward_function,
        solver=value_iteration,
        players=players,
        seasons=start_years if paths else (),
        salaries=salaries,
        corrections=corrections,
        rules=rules,
        schedule=schedule,
        add=add,
        replace=replace,
        refit=refit,
        report=not no_report,
    )
    if value_iteration:
        summary = run.model.summary()
        print_diagnostic(
            f"Value iteration: {summary['sweeps']:,} sweeps; residual {summary['residual']:.2g}."
        )
    _print_provenance(run, add)
    print_run_summary(run, format)


def _print_provenance(run: pv.Run, add: bool) -> None:
    """Say which games the model was fitted on, and which scores describe fewer games."""
    game_count, fitted_on = run.table("games").height, run.settings["fitted_on"]
    if add or fitted_on["is_given"]:
        dates = "" if fitted_on["last_date"] is None else ", {first_date} to {last_date}"
        remedy = " Use --refit to fit it on all games." * (fitted_on["game_count"] != game_count)
        template = "The model was fitted on {game_count:,} games" + dates + "." + remedy
        print_diagnostic(template.format(**fitted_on))
    if run.has_table(COVERAGE_TABLE):
        coverage = run.table(COVERAGE_TABLE)
        outdated = coverage.filter(coverage["game_count"] != game_count)
        for (count,), rows in outdated.group_by("game_count", maintain_order=True):
            names = ", ".join(rows["table"].unique(maintain_order=True))
            print_diagnostic(f"Scored on {count:,} of the {game_count:,} games: {names}.")


def _download_season(season: int) -> Path:
    """Fetch `season` and return its cache directory."""
    result = pv.fetch(season)
    print_diagnostic(result.format_summary())
    return result.folder
