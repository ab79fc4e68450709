"""The retired statsapi's `game/{id}/feed/live`: no zones and no players on the ice."""

from datetime import timedelta

import polars as pl
from msgspec import field

from puckvalue.identity.names import (
    normalize_handedness,
)
from puckvalue.io.files import Document
from puckvalue.providers.expressions import (
    is_event,
    match_side,
    parse_clock,
    parse_iso_date,
    parse_positions,
    select_detail,
    to_event_type,
    to_shot_type,
)
from puckvalue.providers.json_tables import (
    GameId,
    Id,
    JsonBatch,
    JsonObject,
    SmallInt,
    TableBuilder,
    to_table,
)
from puckvalue.providers.provider import DocumentProvider
from puckvalue.schema.constants import SIDES, Side, get_opposite_side
from puckvalue.schema.records import Records


class Reference(JsonObject):
    id: Id | None = None


class Role(JsonObject):
    player: Reference | None = None
    playerType: str | None = None


class Result(JsonObject):
    eventTypeId: str | None = None
    description: str | None = None
    secondaryType: str | None = None
    penaltySeverity: str | None = None
    penaltyMinutes: SmallInt | None = None
    emptyNet: bool | None = None


class About(JsonObject):
    period: SmallInt | None = None
    periodType: str | None = None
    periodTime: str | None = None


class Coordinates(JsonObject):
    x: float | None = None
    y: float | None = None


class Play(JsonObject):
    result: Result
    about: About
    coordinates: Coordinates | None = None
    team: Reference | None = None
    players: tuple[Role, ...] = ()


class Plays(JsonObject):
    allPlays: list[Play] = field(default_factory=list)


class Person(JsonObject):
    id: Id
    fullName: str | None = None


class Position(JsonObject):
    code: str | None = None


class StatCounts(JsonObject):
    timeOnIce: str | None = None
    goals: SmallInt | None = None
    plusMinus: SmallInt | None = None


class Stats(JsonObject):
    skaterStats: StatCounts | None = None
    goalieStats: StatCounts | None = None


class PlayerStats(JsonObject):
    person: Person
    jerseyNumber: str | None = None
    position: Position | None = None
    stats: Stats | None = None


class BoxTeam(JsonObject):
    players: dict[str, PlayerStats] = field(default_factory=dict)


class BoxScore(JsonObject):
    teams: dict[str, BoxTeam] = field(default_factory=dict)


class Goals(JsonObject):
    goals: SmallInt | None = None


class Score(JsonObject):
    home: Goals | None = None
    away: Goals | None = None


class LineScore(JsonObject):
    teams: Score | None = None


class LiveData(JsonObject):
    plays: Plays = field(default_factory=Plays)
    boxscore: BoxScore = field(default_factory=BoxScore)
    linescore: LineScore = field(default_factory=LineScore)


class Team(JsonObject):
    id: Id
    abbreviation: str


class Teams(JsonObject):
    home: Team
    away: Team


class StartTime(JsonObject):
    dateTime: str | None = None


class Bio(JsonObject):
    id: Id
    birthDate: str | None = None
    shootsCatches: str | None = None


class GameData(JsonObject):
    teams: Teams
    datetime: StartTime = field(default_factory=StartTime)
    players: dict[str, Bio] = field(default_factory=dict)


class Feed(JsonObject):
    gamePk: GameId
    gameData: GameData
    liveData: LiveData


# The start is in UTC. No game starts between midnight and morning on the Pacific coast.
_PACIFIC_UTC_OFFSET = timedelta(hours=8)
_CODE = pl.col("result.eventTypeId")


def parse_feeds(documents: list[Document]) -> Records:
    play_builder, role_builder = TableBuilder(Play), TableBuilder(Role)
    role_counts: list[int] = []

    def consume_plays(feed: Feed) -> None:
        plays = feed.liveData.plays.allPlays
        play_builder.add_group(plays)
        role_builder.add_group([*play.players for play in plays])
        role_counts.extend([len(play.players) for play in plays])
        plays.clear()

    batch = JsonBatch(documents, Feed, consume_plays)
    feeds = batch.responses
    games = batch.build_table(feeds, Feed)
    games = games.rename(
        lambda name: name.removeprefix("gameData.").replace("liveData.linescore.teams", "score")
    )
    teams = games.select("record", home="teams.home.id", away="teams.away.id")
    plays = _add_participants(play_builder.build_table(), role_builder.build_table(), role_counts)
    start = pl.col("datetime.dateTime").str.head(16).str.to_datetime("%Y-%m-%dT%H:%M", strict=False)
    return batch.build_records(
        games=games.with_columns(
            game_id="gamePk",
            source=pl.lit("statsapi"),
            date=(start - _PACIFIC_UTC_OFFSET).dt.date(),
            **{f"{side}_team": pl.col(f"teams.{side}.abbreviation") for side in SIDES},
            **{f"stated_{side}_goals": pl.col(f"score.{side}.goals") for side in SIDES},
        ),
        events=_build_events(plays.join(teams, on="record", maintain_order="left")),
        rosters=_build_rosters(feeds),
    )


def _add_participants(
    plays: pl.DataFrame, roles: pl.DataFrame, role_counts: list[int]
) -> pl.DataFrame:
    """Add each play's first four rows of `roles`, as `id_0`, `role_0` and so on."""
    counts = pl.Series(role_counts, dtype=pl.Int64)
    end_row = counts.cum_sum()
    start_row = end_row - counts
    roles = roles.cast({"playerType": pl.Categorical})
    for index in range(4):
        role_row = pl.when(start_row + index < end_row).then(start_row + index)
        participant = roles.select(pl.col("player.id", "playerType").gather(role_row))
        plays = plays.with_columns(
            participant.rename({"player.id": f"id_{index}", "playerType": f"role_{index}"})
        )
    return plays


def _find_player_id(*roles: str, indices: range = range(4)) -> pl.Expr:
    return pl.coalesce(
        pl.when(pl.col(f"role_{index}").is_in(roles)).then(f"id_{index}") for index in indices
    )


def _build_events(plays: pl.DataFrame) -> pl.DataFrame:
    is_block, is_penalty = _CODE == "BLOCKED_SHOT", _CODE == "PENALTY"
    # The player named on a bench minor only serves it.
    is_bench = pl.col("result.penaltySeverity").eq_missing("Bench Minor")
    actor = pl.when(is_block).then(_find_player_id("Blocker")).when(~is_bench).then("id_0")
    is_against = {side: pl.col("side") == get_opposite_side(side) for side in SIDES}
    secondary_type = pl.col("result.secondaryType")
    return (
        plays.filter(is_event(_CODE))
        .lazy()
        .with_columns(side=match_side("team.id", "home", "away"))
        .select(
            "record",
            "side",
            period="about.period",
            period_seconds=parse_clock(pl.col("about.periodTime")),
            event_type=to_event_type(_CODE),
            player_id=actor,
            opponent_id=pl.when(is_block)
            .then(_find_player_id("Shooter"))
            .otherwise(_find_player_id("Loser", "Hittee", "DrewBy", indices=range(1, 3))),
            first_assist_id=_find_player_id("Assist", indices=range(1, 2)),
            second_assist_id=_find_player_id("Assist", indices=range(2, 3)),
            x_feet="coordinates.x",
            y_feet="coordinates.y",
            shot_type=to_shot_type(pl.when(~is_penalty).then(secondary_type)),
            penalty_minutes="result.penaltyMinutes",
            detail=select_detail(_CODE, secondary_type, pl.col("result.description")),
            is_shootout=pl.col("about.periodType") == "SHOOTOUT",
            **{
                f"{side}_goalie_id": pl.when(is_against[side]).then(_find_player_id("Goalie"))
                for side in SIDES
            },
            **{
                f"{side}_net_empty": pl.when(is_against[side]).then("result.emptyNet")
                for side in SIDES
            },
        )
        .collect(engine="in-memory")
    )


def _build_rosters(feeds: list[Feed]) -> pl.DataFrame:
    """Return the players in the box scores, except scratches, who have no statistics."""
    box_scores = [feed.liveData.boxscore.teams for feed in feeds]
    player_stats = [
        to_table(
            [list(box_score.get(side, BoxTeam()).players.values()) for box_score in box_scores],
            PlayerStats,
        ).with_columns(side=pl.lit(side, Side))
        for side in SIDES
    ]
    bios = to_table([list(feed.gameData.players.values()) for feed in feeds], Bio)

    def get_stat(name: str) -> pl.Expr:
        return pl.coalesce(f"stats.skaterStats.{name}", f"stats.goalieStats.{name}")

    is_goalie = pl.col("stats.goalieStats.timeOnIce").is_not_null()
    return (
        pl.concat(player_stats)
        .filter(get_stat("timeOnIce").is_not_null())
        .join(
            bios,
            left_on=["record", "person.id"],
            right_on=["record", "id"],
            how="left",
            maintain_order="left",
        )
        .with_columns(
            player_id="person.id",
            name="person.fullName",
            jersey_number=pl.col("jerseyNumber").cast(pl.Int16, strict=False),
            **parse_positions(pl.col("position.code")),
            handedness=normalize_handedness(pl.col("shootsCatches")),
            birth_date=parse_iso_date("birthDate"),
            toi_seconds=parse_clock(get_stat("timeOnIce")),
            plus_minus=pl.when(is_goalie).then(0).otherwise(get_stat("plusMinus")),
            stated_goals=get_stat("goals"),
        )
    )


PROVIDER = DocumentProvider("statsapi", parse_feeds, json_markers=(b'"liveData"',))
