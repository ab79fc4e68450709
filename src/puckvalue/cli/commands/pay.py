"""`puckvalue pay`."""

from pathlib import Path
from typing import Literal

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic
lazy from puckvalue.cli import contracts, display, per_game
lazy from puckvalue.contracts.inputs import filter_season
lazy from puckvalue.contracts.queries import parse_position
lazy from puckvalue.contracts.salary_analysis import join_player_contracts

TITLES = {
    "top": "Leaders in {}",
    "correlations": "Correlation of each metric with cap hit",
    "curves": "Fitted {} by cap hit",
    "bands": "Percentiles of {} in each salary band",
    "rule": "Quantile of {} within position and salary band",
}
HIDDEN_COLUMNS = ("player_id", "cap_share", "metric")


def show_salary_analysis(
    source: options.PerGameSource = None,
    *,
    show: Literal["top", "correlations", "curves", "bands", "rule"] = "top",
    metric: str | None = None,
    position: str | None = None,
    season: options.Season = None,
    pool_seasons: bool = False,
    top: options.Top = None,
    salary_options: options.SalaryOptions = options.NO_SALARIES,
    players: options.PlayersFile = None,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Compare a metric with salary, as the thesis does, for a run or a per-game file.

    Parameters
    ----------
    show
        Each season's top ten, each metric's correlation with cap hit, a fitted curve, the
        percentiles in each salary band, or each player's quantile within the band.
    metric
        A column of player_seasons, or points_per_game. The default is direct for the top ten, and
        otherwise direct_per_game.
    position
        F, D, G or skaters.
    pool_seasons
        Pool the seasons, with each cap hit as a fraction of its season's cap.
    """
    if show == "top" and pool_seasons:
        raise pv.UsageError("--show top is per season: use --pool-seasons with another --show.")
    paid_players, is_simulated = _load_paid_players(source or out, salary_options, players)
    if season is not None:
        paid_players = filter_season(paid_players, season)
    if position is not None:
        positions = ["F", "D"] if position.lower() == "skaters" else [parse_position(position)]
        paid_players = paid_players.filter(pl.col("position").is_in(positions))
    metric_name = metric or ("direct" if show == "top" else "direct_per_game")
    if show == "top":
        table = pv.top_paid(paid_players, metric_name, top or 10)
    else:
        metrics = None if show == "correlations" and metric is None else [metric_name]
        table = pv.pay_quantiles(paid_players, metrics, pool_seasons)
    if show == "rule":
        table = table.sort(
            "quantile", "value", descending=True, nulls_last=True, maintain_order=True
        )
        table = display.limit_rows(table, top, format)
    elif show == "bands":
        table = pv.pay_bands(table, pool_seasons)
    elif show == "curves":
        table = pv.pay_curves(table, pool_seasons)
    elif show == "correlations":
        table = (
            pv.pay_curves(table, pool_seasons).drop("cap_hit", "fitted").unique(maintain_order=True)
        )
    columns = [
        name for name in table.columns if name not in HIDDEN_COLUMNS or show == "correlations"
    ]
    contracts.print_contract_table(
        table, format, is_simulated, TITLES[show].format(metric_name), columns
    )


def _load_paid_players(
    source: Path, salary_options: options.SalaryOptions, players_path: Path | None
) -> tuple[pl.DataFrame, bool]:
    """Return the `paid_players` table of a run or per-game file, and whether it is simulated."""
    salaries, corrections = salary_options.read_tables()
    if salaries is None and corrections is not None:
        raise pv.UsageError("--corrections needs --salaries FILE.")
    if per_game.is_file_source(source) or players_path:
        if salaries is None:
            raise pv.UsageError(f"{source} requires salaries: add --salaries FILE.")
        data = per_game.load_player_games(source, (), None, players_path)
        player_seasons, is_simulated = pv.player_seasons(data.table), data.is_simulated
    else:
        run = contracts.open_run_with_verdicts(source) if salaries is None else pv.open_run(source)
        player_seasons, is_simulated = run.table("player_seasons"), run.is_simulated
        if salaries is None:
            return join_player_contracts(player_seasons, run.table("contracts")), is_simulated
    table = pv.paid_players(player_seasons, salaries, corrections)
    print_diagnostic(
        f"{table['cap_hit'].count():,} of {table.height:,} player seasons have a contract."
    )
    return table, is_simulated
