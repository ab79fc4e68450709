"""Scores: tables that a command stores on request, and that outlast the games they describe."""

from collections.abc import Mapping

import polars as pl

from puckvalue.pipeline.fitting import describe_games
from puckvalue.pipeline.stages import STAGES
from puckvalue.schema.tables import conform_to_schema
from puckvalue.storage import RunWriter
from puckvalue.storage.layout import GAME_TABLE_NAMES

COVERAGE_TABLE = "score_coverage"
# `metric` is null for a table that is not merged by metric.
COVERAGE_SCHEMA = frozendict(
    table=pl.String,
    metric=pl.String,
    game_count=pl.Int64,
    first_date=pl.Date,
    last_date=pl.Date,
)
# A backtest replaces only the rows of its own metrics.
BACKTEST_TABLE_NAMES = frozendict(
    backtest="backtest", errors="backtest_errors", orders="arima_orders"
)


def store_scores(writer: RunWriter, tables: Mapping[str, pl.DataFrame]) -> None:
    """Store `tables`, labelled in `score_coverage` with the run's current games."""
    label_stored_scores(writer)
    for name, table in tables.items():
        if name in BACKTEST_TABLE_NAMES.values() and writer.has_table(name):
            metrics = table["metric"].cast(pl.String).implode()
            others = writer.table(name).filter(~pl.col("metric").cast(pl.String).is_in(metrics))
            if others.height:
                as_text = pl.col(pl.Enum, pl.Categorical).cast(pl.String)
                parts = (others.with_columns(as_text), table.with_columns(as_text))
                table = pl.concat(parts, how="diagonal_relaxed")
        writer.write_table(name, table)
    _write_labels(writer, tables)


def label_stored_scores(writer: RunWriter) -> None:
    """Label the scores of a format version 1 run. Call it before the run's games change."""
    if not writer.has_table(COVERAGE_TABLE):
        names = set(writer.table_names).difference(
            GAME_TABLE_NAMES, *(stage.outputs for stage in STAGES)
        )
        _write_labels(writer, {name: writer.table(name) for name in sorted(names)})


def _write_labels(writer: RunWriter, tables: Mapping[str, pl.DataFrame]) -> None:
    if not tables or not writer.has_table("games"):
        return
    description = describe_games(writer.table("games"))
    rows = [
        {"table": name, "metric": metric, **description}
        for name, table in tables.items()
        for metric in (
            table["metric"].unique() if name in BACKTEST_TABLE_NAMES.values() else [None]
        )
    ]
    labels = conform_to_schema(pl.DataFrame(rows, infer_schema_length=None), COVERAGE_SCHEMA)
    if writer.has_table(COVERAGE_TABLE):
        labels = pl.concat([writer.table(COVERAGE_TABLE), labels])
    key = ["table", "metric"]
    writer.write_table(COVERAGE_TABLE, labels.unique(key, keep="last").sort(key))
