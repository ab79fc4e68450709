"""Replicate the tables of the two papers, and print them as Markdown beside the printed values.

    python studies/replicate.py DATA_DIRECTORY [SECTION...] [--run RUN_DIRECTORY]

DATA_DIRECTORY holds `seasons`, `contracts`, `thesis` and `salaries`. With `--run`, the games come
from a stored run instead of `seasons`; the published model is fitted to them in either case.

The thesis's tables are computed for up to three variants of the per-game values: `author`, its
author's own for 2007-09; `correct`, the method as described; and `largest_term`, the method with
the error of its solver.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import faults
import polars as pl
import printed

import puckvalue as pv
from puckvalue.forecasting.study import THESIS_METRICS

type TitledTables = Iterator[tuple[str, pl.DataFrame]]

METRICS = list(THESIS_METRICS)
SALARY_METRICS = [
    name + suffix
    for suffix in ("", "_per_game")
    for name in ("direct", "collective", "points", "plus_minus")
]
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
PAPER_FIRST_GAME_ID = 2014020001
PAPER_LAST_GAME_ID = 2014020512
# Half a unit in the last printed digit of tables 5.1 to 5.5, plus a margin for rounding.
TOP_TEN_TOLERANCE = 0.006
TOP_TEN_METRICS = {
    "5.1": "direct",
    "5.2": "summed_direct_rates",
    "5.3": "collective",
    "5.4": "collective",
    "5.5": "summed_collective_rates",
}
IS_SKATER = pl.col("position") != "G"


@dataclass
class Inputs:
    """The data and intermediate results that the sections share, each computed on first use."""

    data_directory: Path
    run_directory: Path | None = None

    @cached_property
    def games(self) -> pv.Games:
        games = (
            pv.open_run(self.run_directory).games
            if self.run_directory
            else pv.read_games(self.data_directory / "seasons")
        )
        return games.filter(is_playoff=False)

    @cached_property
    def model(self) -> pv.Model:
        return pv.fit(self.games, "published")

    @cached_property
    def actions(self) -> pl.DataFrame:
        return self.model.rate(self.games)

    @cached_property
    def largest_term_actions(self) -> pl.DataFrame:
        return faults.rate_by_largest_term(self.games, self.model)

    @cached_property
    def by_game(self) -> pl.DataFrame:
        return pv.player_games(self.games, self.actions)

    @cached_property
    def author_by_game(self) -> pl.DataFrame:
        return read_thesis_games(self.data_directory / "thesis")

    @cached_property
    def by_game_variants(self) -> dict[str, pl.DataFrame]:
        return {
            "author": self.author_by_game,
            "largest_term": pv.player_games(self.games, self.largest_term_actions),
            "correct": self.by_game,
        }


def read_thesis_games(directory: Path) -> pl.DataFrame:
    by_game, players = (
        pl.read_parquet(directory / f"{name}.parquet") for name in ("player_games", "players")
    )
    return by_game.join(players, on=["season", "player_id"])


def stack_variants(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Concatenate `tables`, with their keys in a leading `variant` column."""
    return pl.concat(
        (table.select(pl.lit(name).alias("variant"), pl.all()) for name, table in tables.items()),
        how="diagonal_relaxed",
    )


def rank_paper_games(games: pv.Games, model: pv.Model) -> pl.DataFrame:
    """Rank skaters over table 3's games, which exclude those postponed past its last date."""
    is_paper_game = pl.col("game_id").is_between(PAPER_FIRST_GAME_ID, PAPER_LAST_GAME_ID)
    last_date = games.games.filter(is_paper_game).sort("game_id")["date"].last()
    if last_date is None:
        raise pv.InputError("Table 3 requires the first 512 games of 2014-15; none was found.")
    paper_games = games.filter(is_paper_game, pl.col("date") <= last_date)
    return pv.rank(pv.player_seasons(pv.player_games(paper_games, model.rate(paper_games))))


def replicate_table_3(ranking: pl.DataFrame) -> pl.DataFrame:
    published = pl.DataFrame({"name": printed.TABLE_3.keys(), "printed": printed.TABLE_3.values()})
    replicated = ranking.select("name", "direct", "rank", "goals", "points")
    return published.join(replicated, on="name", how="left", maintain_order="left")


def summarize_table_3(ranking: pl.DataFrame) -> pl.DataFrame:
    """Count the printed leaders in `ranking`'s top 20 and 60, and compare the leaders' means."""
    return replicate_table_3(ranking).select(
        top_20_count=(pl.col("rank") <= 20).sum(),
        top_60_count=(pl.col("rank") <= 60).sum(),
        scale_ratio=pl.mean("printed") / ranking["direct"].head(len(printed.TABLE_3)).mean(),
    )


def replicate_table_4(by_season: pl.DataFrame) -> pl.DataFrame:
    """Correlate each metric with the next season's: pooled, and the range over season pairs."""
    pairs = by_season.join(
        by_season.with_columns(pl.col("season") - 1), on=["season", "player_id"], suffix="_next"
    )
    skater_pairs = pairs.filter(IS_SKATER)
    rows = []
    for metric, published in printed.TABLE_4.items():
        correlation = pl.corr(metric, f"{metric}_next").alias("correlation")
        by_pair = skater_pairs.group_by("season").agg(correlation)["correlation"]
        rows.append(
            {
                "metric": metric,
                "printed": published,
                "skaters": skater_pairs.select(correlation).item(),
                "min": by_pair.min(),
                "max": by_pair.max(),
                "with_goalies": pairs.select(correlation).item(),
                "skater_pair_count": skater_pairs.height,
            }
        )
    return pl.DataFrame(rows)


def replicate_figure_2(by_season: pl.DataFrame) -> pl.DataFrame:
    skaters = by_season.filter(IS_SKATER)
    correlations = skaters.group_by("season").agg(points_correlation=pl.corr("direct", "points"))
    return pl.concat(
        pv.rank(skaters, "direct", season, top=1).select("season", leader="name")
        for season in correlations["season"].sort()
    ).join(correlations, on="season", maintain_order="left")


def summarize_distribution(values: pl.Series) -> dict[str, float]:
    """Return the statistics of figure 5.3, in its order."""
    quantiles = {f"{level:.0%}": values.quantile(level, "linear") for level in QUANTILES}
    return quantiles | {"mean": values.mean(), "sd": values.std()}


def compute_figure_5_3_error(author_by_game: pl.DataFrame) -> float:
    """Return the maximum absolute difference from the printed statistics."""
    return max(
        abs(actual - expected)
        for (metric, season), published in printed.FIGURE_5_3.items()
        for actual, expected in zip(
            summarize_distribution(author_by_game.filter(season=season)[metric]).values(),
            published,
            strict=True,
        )
    )


def replicate_figure_5_3(by_game: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        [{"metric": name} | summarize_distribution(by_game[name]) for name in METRICS]
    )


def select_top_tens(by_game: pl.DataFrame) -> pl.DataFrame:
    """Return each season's ten leaders for tables 5.1 to 5.5. Table 5.4 excludes goalies."""
    by_season = faults.add_summed_rates(by_game)
    return pl.concat(
        by_season.filter(IS_SKATER | (table != "5.4"))
        .select("season", "name", "position", table=pl.lit(table), value=metric)
        .with_columns(rank=pl.col("value").rank("ordinal", descending=True).over("season"))
        .filter(pl.col("rank") <= 10)
        .sort("season", "rank")
        for table, metric in TOP_TEN_METRICS.items()
    )


def compare_top_tens(top_tens: pl.DataFrame) -> pl.DataFrame:
    """Join the printed entries to `top_tens` by rank, and test each name and value."""
    entries = [
        (table, season, rank, *entry.split())
        for (table, season), text in printed.TOP_TENS.items()
        for rank, entry in enumerate(text.split(", "), start=1)
    ]
    published = pl.DataFrame(
        entries, ["table", "season", "rank", "surname", "printed"], orient="row"
    )
    return published.join(top_tens, on=["table", "season", "rank"], how="left").with_columns(
        is_same_player=pl.col("name").str.ends_with(pl.col("surname")).fill_null(False),
        is_same_value=(pl.col("value") - pl.col("printed").cast(float)).abs() <= TOP_TEN_TOLERANCE,
    )


def summarize_top_tens(top_tens: pl.DataFrame) -> pl.DataFrame:
    """Return each table's mix of positions, median leading value and leaders by season."""
    is_leader = pl.col("rank") == 1
    return top_tens.group_by("table", maintain_order=True).agg(
        *((pl.col("position") == position).mean().alias(position) for position in "FDG"),
        median_leading_value=pl.col("value").filter(is_leader).median(),
        leaders=pl.col("name").filter(is_leader).str.join(", "),
    )


def compute_salary_quantiles(by_game: pl.DataFrame, salaries: pl.DataFrame) -> pl.DataFrame:
    players = pv.paid_players(pv.player_seasons(by_game), salaries)
    return pv.pay_quantiles(players, [name for name in SALARY_METRICS if name in players])


def replicate_figure_5_4(quantiles: pl.DataFrame) -> pl.DataFrame:
    """Return each metric's correlation with cap hit by position, averaged over seasons."""
    correlations = pv.pay_curves(quantiles).unique(["season", "position", "metric"])
    return correlations.sort("metric", "season", "position").pivot(
        "position", index="metric", values="correlation", aggregate_function="mean"
    )


def replicate_figure_6_1(quantiles: pl.DataFrame) -> pl.DataFrame:
    """Return the quartiles of forwards' Direct per game by salary band, in the latest season."""
    bands = pv.pay_bands(quantiles).filter(
        pl.col("season") == pl.max("season"), position="F", metric="direct_per_game"
    )
    return bands.select("season", "band_low", "band_high", "players", "q25", "q50", "q75")


def tabulate_printed_orders() -> pl.DataFrame:
    rows = [(position, *fractions) for position, fractions in printed.TABLE_5_6.items()]
    return pl.DataFrame(rows, ["position", *METRICS], orient="row")


def replicate_table_5_6(orders: pl.DataFrame) -> pl.DataFrame:
    """Return the fraction of series whose selected order is (0,0,0), by position and metric."""
    white_noise_orders = orders.filter(by="position", order="arima(0,0,0)")
    return white_noise_orders.rename({"group": "position"}).pivot(
        "metric", index="position", values="share"
    )


def tabulate_printed_errors() -> pl.DataFrame:
    rows = [
        (metric, model, *errors)
        for model, errors_by_metric in printed.TABLE_5_7.items()
        for metric, errors in zip(METRICS, errors_by_metric, strict=True)
    ]
    return pl.DataFrame(rows, ["metric", "model", "me", "rmse", "mae"], orient="row")


def compare_masks(by_game: pl.DataFrame) -> pl.DataFrame:
    """Return the skaters' RMSE of `mean5` under the correct and the shifted played-game mask."""
    tables = {"correct_mask": by_game, "shifted_mask": faults.apply_shifted_mask(by_game, METRICS)}
    errors = stack_variants(
        {name: pv.forecast_study(table, METRICS, "mean5").errors for name, table in tables.items()}
    )
    return errors.filter(players="skaters").pivot("metric", index="variant", values="rmse")


def build_paper_tables(inputs: Inputs) -> TitledTables:
    summary = inputs.model.summary()
    yield "Model size", pl.DataFrame([summary]).select("games", "sequences", "states")
    ranking = rank_paper_games(inputs.games, inputs.model)
    yield "Table 3", replicate_table_3(ranking)
    yield "Table 3: agreement", summarize_table_3(ranking)
    by_season = pv.player_seasons(inputs.by_game)
    yield "Table 4", replicate_table_4(by_season)
    yield "Figure 2", replicate_figure_2(by_season)


def build_ranking_tables(inputs: Inputs) -> TitledTables:
    variants = inputs.by_game_variants
    max_error = compute_figure_5_3_error(inputs.author_by_game)
    yield (
        f"Figure 5.3: the author's values differ from the printed by at most {max_error:.4f}",
        stack_variants({name: replicate_figure_5_3(table) for name, table in variants.items()}),
    )
    top_tens = {name: select_top_tens(table) for name, table in variants.items()}
    entries = compare_top_tens(top_tens["author"])
    yield (
        f"Tables 5.1 to 5.5: the author's values that differ, of {entries.height} printed entries",
        entries.filter(~pl.all_horizontal("is_same_player", "is_same_value")),
    )
    yield (
        "Tables 5.1 to 5.5",
        stack_variants({name: summarize_top_tens(table) for name, table in top_tens.items()}),
    )


def build_salary_tables(inputs: Inputs) -> TitledTables:
    author_salaries, contracts = (
        pv.read_salaries(sorted(inputs.data_directory.glob(pattern)))
        for pattern in ("salaries/dropyourgloves_*.csv", "contracts/*.csv")
    )
    quantiles = {
        name: compute_salary_quantiles(table, author_salaries if name == "author" else contracts)
        for name, table in inputs.by_game_variants.items()
    }
    for title, replicate in (("5.4", replicate_figure_5_4), ("6.1", replicate_figure_6_1)):
        tables = {name: replicate(table) for name, table in quantiles.items()}
        yield f"Figure {title}", stack_variants(tables)


def build_forecast_tables(inputs: Inputs) -> TitledTables:
    orders, errors = {"printed": tabulate_printed_orders()}, {"printed": tabulate_printed_errors()}
    zero_fractions = {}
    for name, by_game in (("author", inputs.author_by_game), ("correct", inputs.by_game)):
        study = pv.forecast_study(by_game, METRICS, list(printed.TABLE_5_7))
        orders[name] = replicate_table_5_6(study.orders)
        errors[name] = study.errors.filter(players="skaters")
        zero_fractions[name] = (
            study.backtest.filter(model="auto")
            .group_by("metric", maintain_order=True)
            .agg(zero_fraction=(pl.col("forecast") == 0).mean())
        )
    yield "Table 5.6", stack_variants(orders)
    for measure in ("rmse", "me", "mae", "forecasts"):
        yield (
            f"Table 5.7, skaters: {measure}",
            stack_variants(errors).pivot("metric", index=["variant", "model"], values=measure),
        )
    yield "Windows in which the selected order forecasts 0", stack_variants(zero_fractions)


def build_fault_tables(inputs: Inputs) -> TitledTables:
    yield "Fault 1: overfitting", faults.measure_overfitting(inputs.games)
    variants = {"correct": inputs.actions, "largest_term": inputs.largest_term_actions}
    yield "Fault 2: mean impact", faults.compare_mean_impacts(variants)
    by_season = faults.add_summed_rates(inputs.author_by_game)
    columns = ("summed_direct_rates", "max_game_rate", "max_game_toi_seconds", "direct_per_hour")
    for metric in ("summed_direct_rates", "direct_per_hour"):
        leaders = pv.rank(by_season, metric, 2007, top=3)
        yield f"Fault 3: leaders of 2007-08 in {metric}", leaders.select("name", *columns)
    yield "Fault 4: RMSE of the five-game mean", compare_masks(inputs.author_by_game)


SECTIONS = {
    "paper": build_paper_tables,
    "rankings": build_ranking_tables,
    "salaries": build_salary_tables,
    "forecasts": build_forecast_tables,
    "faults": build_fault_tables,
}


def print_table(title: str, table: pl.DataFrame) -> None:
    print(f"\n## {title}\n\n| {' | '.join(table.columns)} |\n|{'---|' * table.width}")
    for row in table.fill_nan(None).rows():
        cells = (
            "" if cell is None else f"{cell:z.3f}" if isinstance(cell, float) else str(cell)
            for cell in row
        )
        print("|", " | ".join(cells), "|", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="default: all")
    parser.add_argument(
        "--run", type=Path, dest="run_directory", help="a stored run of the seasons"
    )
    options = parser.parse_args(arguments)
    inputs = Inputs(options.data_directory, options.run_directory)
    try:
        for section in options.sections or SECTIONS:
            for title, table in SECTIONS[section](inputs):
                print_table(title, table)
    except (pv.PuckvalueError, FileNotFoundError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
