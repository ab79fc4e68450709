"""The current NHL API's play-by-play: `gamecenter/{id}/play-by-play`."""

import polars as pl
from msgspec import field

from puckvalue.io.files import Document
from puckvalue.providers.expressions import (
    correct_teammate_block_zone,
    is_event,
    match_side,
    normalize_code,
    parse_clock,
    parse_iso_date,
    parse_positions,
    select_detail,
    to_event_type,
    to_shot_type,
    to_zone,
)
from puckvalue.providers.json_tables import (
    GameId,
    Id,
    JsonBatch,
    JsonObject,
    LocalizedText,
    SmallInt,
    TableBuilder,
    to_table,
)
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.constants import UNBLOCKED_TYPES, get_opposite_side
from puckvalue.schema.expressions import invert_side
from puckvalue.schema.records import Records


class Team(JsonObject):
    id: Id
    abbrev: str
    score: SmallInt | None = None


class Period(JsonObject):
    number: SmallInt | None = None
    periodType: str | None = None


class Details(JsonObject):
    eventOwnerTeamId: Id | None = None
    xCoord: float | None = None
    yCoord: float | None = None
    zoneCode: str | None = None
    shotType: str | None = None
    reason: str | None = None
    descKey: str | None = None
    duration: SmallInt | None = None
    playerId: Id | None = None
    winningPlayerId: Id | None = None
    losingPlayerId: Id | None = None
    hittingPlayerId: Id | None = None
    hitteePlayerId: Id | None = None
    shootingPlayerId: Id | None = None
    blockingPlayerId: Id | None = None
    scoringPlayerId: Id | None = None
    assist1PlayerId: Id | None = None
    assist2PlayerId: Id | None = None
    committedByPlayerId: Id | None = None
    drawnByPlayerId: Id | None = None
    goalieInNetId: Id | None = None


class Play(JsonObject):
    typeDescKey: str | None = None
    periodDescriptor: Period | None = None
    timeInPeriod: str | None = None
    situationCode: str | None = None
    sortOrder: Id | None = None
    details: Details | None = None


class RosterSpot(JsonObject):
    playerId: Id
    teamId: Id
    firstName: LocalizedText | None = None
    lastName: LocalizedText | None = None
    sweaterNumber: SmallInt | None = None
    positionCode: str | None = None


class Feed(JsonObject):
    id: GameId
    homeTeam: Team
    awayTeam: Team
    gameDate: str | None = None
    plays: list[Play] = field(default_factory=list)
    rosterSpots: list[RosterSpot] = field(default_factory=list)


_CODE = pl.col("code")
_SITUATION = pl.col("situationCode")


def parse_feeds(documents: list[Document]) -> Records:
    play_builder = TableBuilder(Play)

    def consume_plays(feed: Feed) -> None:
        play_builder.add_group(feed.plays)
        feed.plays.clear()

    batch = JsonBatch(documents, Feed, consume_plays)
    feeds = batch.responses
    games = batch.build_table(feeds, Feed)
    teams = games.select("record", home="homeTeam.id", away="awayTeam.id")
    plays = play_builder.build_table().join(teams, on="record", maintain_order="left")
    roster_spots = to_table([feed.rosterSpots for feed in feeds], RosterSpot)
    return batch.build_records(
        games=games.with_columns(
            source=pl.lit("nhl_api"),
            game_id="id",
            date=parse_iso_date("gameDate"),
            home_team="homeTeam.abbrev",
            away_team="awayTeam.abbrev",
            stated_home_goals="homeTeam.score",
            stated_away_goals="awayTeam.score",
        ),
        events=_build_events(plays.rename(lambda name: name.removeprefix("details."))),
        rosters=roster_spots.join(teams, on="record", maintain_order="left").with_columns(
            player_id="playerId",
            side=match_side("teamId", "home", "away"),
            jersey_number="sweaterNumber",
            name=pl.concat_str("firstName.default", "lastName.default", separator=" "),
            **parse_positions(pl.col("positionCode")),
        ),
    )


def _build_events(plays: pl.DataFrame) -> pl.DataFrame:
    is_teammate_block = pl.col("reason").eq_missing("teammate-blocked")
    code = (
        pl.when(is_teammate_block)
        .then(pl.lit("MISS"))
        .otherwise(normalize_code(pl.col("typeDescKey")))
    )
    is_block = _CODE == "BLOCKED_SHOT"
    owner_side = match_side("eventOwnerTeamId", "home", "away")
    is_shootout = pl.col("periodDescriptor.periodType") == "SO"
    is_attempt = to_event_type(_CODE).is_in([*UNBLOCKED_TYPES, "failed_shot_attempt"])
    actor_columns = [
        f"{role}PlayerId" for role in ("winning", "hitting", "scoring", "committedBy", "shooting")
    ]
    opponent_columns = [f"{role}PlayerId" for role in ("losing", "hittee", "drawnBy")]
    return (
        plays.sort("record", pl.col("sortOrder").forward_fill(), maintain_order=True)
        .lazy()
        .with_columns(code=code)
        .filter(is_event(_CODE))
        .with_columns(side=pl.when(is_block).then(invert_side(owner_side)).otherwise(owner_side))
        .select(
            "record",
            "side",
            period="periodDescriptor.number",
            period_seconds=parse_clock(pl.col("timeInPeriod")),
            event_type=to_event_type(_CODE),
            zone=correct_teammate_block_zone(to_zone(pl.col("zoneCode")), is_teammate_block),
            player_id=pl.when(is_block)
            .then("blockingPlayerId")
            .otherwise(pl.coalesce(*actor_columns, "playerId")),
            opponent_id=pl.when(is_block)
            .then("shootingPlayerId")
            .otherwise(pl.coalesce(opponent_columns)),
            first_assist_id="assist1PlayerId",
            second_assist_id="assist2PlayerId",
            x_feet="xCoord",
            y_feet="yCoord",
            shot_type=to_shot_type(pl.col("shotType")),
            penalty_minutes="duration",
            detail=select_detail(_CODE, pl.col("descKey"), pl.col("reason")),
            is_shootout=is_shootout,
            is_penalty_shot=_SITUATION.is_in(["0101", "1010"]) & is_attempt & ~is_shootout,
            **_parse_situation("away", goalie_digit=0, skaters_digit=1),
            **_parse_situation("home", goalie_digit=3, skaters_digit=2),
        )
        .collect(engine="in-memory")
    )


def _parse_situation(side: str, goalie_digit: int, skaters_digit: int) -> dict[str, pl.Expr]:
    digits = _SITUATION.str.zfill(4).str
    return {
        f"{side}_skaters": digits.slice(skaters_digit, 1).cast(pl.Int16, strict=False),
        f"{side}_net_empty": digits.slice(goalie_digit, 1) == "0",
        f"{side}_goalie_id": pl.when(pl.col("side") == get_opposite_side(side)).then(
            "goalieInNetId"
        ),
    }


PROVIDER = DocumentProvider("nhl_api", parse_feeds, json_markers=(b'"plays"', b'"homeTeam"'))
