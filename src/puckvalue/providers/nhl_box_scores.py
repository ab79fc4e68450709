"""The NHL API's box scores: `gamecenter/{id}/boxscore`."""

import polars as pl

from puckvalue.io.files import Document
from puckvalue.providers.expressions import parse_clock, parse_positions
from puckvalue.providers.json_tables import GameId, Id, JsonBatch, JsonObject, SmallInt, to_table
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.constants import SIDES, Side
from puckvalue.schema.records import Records


class PlayerStats(JsonObject):
    playerId: Id
    sweaterNumber: SmallInt | None = None
    position: str | None = None
    goals: SmallInt | None = None
    plusMinus: SmallInt | None = None
    toi: str | None = None


class BoxScore(JsonObject):
    id: GameId
    # Keyed by team, then by position group.
    playerByGameStats: dict[str, dict[str, list[PlayerStats]]]


def parse_box_scores(documents: list[Document]) -> Records:
    batch = JsonBatch(documents, BoxScore)

    def build_roster(side: str) -> pl.DataFrame:
        teams = [response.playerByGameStats.get(f"{side}Team", {}) for response in batch.responses]
        players = [[*group for group in team.values()] for team in teams]
        return to_table(players, PlayerStats).with_columns(side=pl.lit(side, Side))

    games = batch.build_table(batch.responses, BoxScore)
    return batch.build_records(
        games=games.with_columns(game_id="id", is_companion=True),
        rosters=pl.concat(map(build_roster, SIDES)).with_columns(
            **parse_positions(pl.col("position")),
            player_id="playerId",
            jersey_number="sweaterNumber",
            toi_seconds=parse_clock(pl.col("toi")),
            plus_minus="plusMinus",
            stated_goals="goals",
        ),
    )


PROVIDER = DocumentProvider(
    "NHL box score", parse_box_scores, json_markers=(b'"playerByGameStats"',)
)
