"""The NHL API's player pages: `player/{id}/landing`."""

import polars as pl

from puckvalue.identity.names import (
    normalize_handedness,
)
from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_iso_date, parse_positions
from puckvalue.providers.json_tables import Id, JsonBatch, JsonObject, LocalizedText
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.records import Records


class PlayerPage(JsonObject):
    playerId: Id
    firstName: LocalizedText | None = None
    lastName: LocalizedText | None = None
    position: str | None = None
    birthDate: str | None = None
    shootsCatches: str | None = None


def parse_player_pages(documents: list[Document]) -> Records:
    batch = JsonBatch(documents, PlayerPage)
    players = batch.build_table(batch.responses, PlayerPage).with_columns(
        player_id="playerId",
        name=pl.concat_str("firstName.default", "lastName.default", separator=" "),
        **parse_positions(pl.col("position")),
        handedness=normalize_handedness(pl.col("shootsCatches")),
        birth_date=parse_iso_date("birthDate"),
    )
    return batch.build_records(players=players)


PROVIDER = DocumentProvider("NHL player page", parse_player_pages, json_markers=(b'"playerSlug"',))
