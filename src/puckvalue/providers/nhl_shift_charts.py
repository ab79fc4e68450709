"""The NHL API's shift charts: `shiftcharts?cayenneExp=gameId={id}`."""

import polars as pl

from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_clock
from puckvalue.providers.json_tables import (
    GameId,
    Id,
    JsonBatch,
    JsonObject,
    SmallInt,
    TableBuilder,
)
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.records import Records

_SHIFT_TYPE_CODE = 517


class Shift(JsonObject):
    gameId: GameId
    playerId: Id | None = None
    typeCode: Id | None = None
    period: SmallInt | None = None
    startTime: str | None = None
    endTime: str | None = None
    duration: str | None = None
    firstName: str | None = None
    lastName: str | None = None


class ShiftChart(JsonObject):
    data: list[Shift]


def parse_shift_charts(documents: list[Document]) -> Records:
    shifts = TableBuilder(Shift)

    def consume_chart(chart: ShiftChart) -> None:
        shifts.add_group(chart.data)
        chart.data.clear()

    batch = JsonBatch(documents, ShiftChart, consume_chart)
    rows = (
        shifts.build_table()
        .filter(pl.col("playerId").is_not_null(), typeCode=_SHIFT_TYPE_CODE)
        .rename({"playerId": "player_id", "gameId": "game_id"})
        # One response may contain several games.
        .with_columns(chart=pl.col("record") * 10**10 + pl.col("game_id"))
    )
    charts = rows["chart"].unique().sort()
    games = pl.DataFrame({"record": charts // 10**10, "game_id": charts % 10**10})
    rows = rows.with_columns(record=charts.search_sorted(rows["chart"]).cast(pl.Int64))
    players = rows.filter((pl.col("record") * 2**31 + pl.col("player_id")).is_first_distinct())
    return batch.build_records(
        games=games.with_columns(
            file=batch.get_file_column(), record=pl.int_range(pl.len()), is_companion=True
        ),
        rosters=players.with_columns(name=pl.concat_str("firstName", "lastName", separator=" ")),
        shifts=rows.with_columns(
            start_seconds=parse_clock(pl.col("startTime")),
            end_seconds=parse_clock(pl.col("endTime")),
            duration_seconds=parse_clock(pl.col("duration")),
        ),
    )


PROVIDER = DocumentProvider("NHL shift chart", parse_shift_charts, json_markers=(b'"shiftNumber"',))
