"""The NHL API's lists of player biographies: `skater/bios` and `goalie/bios`."""

import polars as pl

from puckvalue.identity.names import (
    normalize_handedness,
)
from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_iso_date, parse_positions
from puckvalue.providers.json_tables import Id, JsonBatch, JsonObject, to_table
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.records import Records


class Bio(JsonObject):
    playerId: Id
    skaterFullName: str | None = None
    goalieFullName: str | None = None
    positionCode: str | None = None
    birthDate: str | None = None
    shootsCatches: str | None = None


class BioList(JsonObject):
    data: list[Bio]


def parse_bios(documents: list[Document]) -> Records:
    batch = JsonBatch(documents, BioList)
    is_goalie = pl.col("goalieFullName").is_not_null()
    position = pl.when(is_goalie).then(pl.lit("G")).otherwise("positionCode")
    players = to_table([response.data for response in batch.responses], Bio).select(
        player_id="playerId",
        name=pl.coalesce("skaterFullName", "goalieFullName"),
        **parse_positions(position),
        handedness=normalize_handedness(pl.col("shootsCatches")),
        birth_date=parse_iso_date("birthDate"),
        file=batch.get_file_column(),
    )
    return batch.build_records(players=players)


PROVIDER = DocumentProvider(
    "NHL bios", parse_bios, json_markers=(b'"data"', b'FullName"', b'"playerId"')
)
