"""The NHL's HTML play-by-play report, PL020001.HTM: jersey numbers, but no ids or coordinates."""

from collections.abc import Iterator

import polars as pl

from puckvalue.identity.names import (
    normalize_team_code,
)
from puckvalue.io.files import Document
from puckvalue.providers.expressions import (
    correct_teammate_block_zone,
    extract_infraction,
    is_event,
    match_side,
    parse_clock,
    parse_positions,
    select_detail,
    to_event_type,
    to_shot_type,
    to_zone,
)
from puckvalue.providers.html_reports import (
    AWAY_ID_OFFSET,
    Report,
    compute_provisional_id,
    get_text,
    parse_reports,
)
from puckvalue.providers.provider import DocumentProvider, partition_games
from puckvalue.schema.constants import SIDES, Side
from puckvalue.schema.expressions import AWAY, HOME, invert_side
from puckvalue.schema.records import Records

_COLUMNS = ("period", "clock", "code", "description", "away_players", "home_players")
_CODE = pl.col("code")
_DESCRIPTION = pl.col("description")
_TEAM_PATTERN = r"([A-Z.]{2,4})"
_SECOND_PLAYER_PREFIX = r"(?:HIT|BLOCKED BY|Drawn By:| vs)"
_SHOT_TYPE_PATTERN = (
    r"(?i), *(wrist|snap|slap|backhand|tip-in|deflected|wrap-around"
    r"|poke|bat|between legs|cradle) *(?:,|$)"
)


def parse_play_reports(documents: list[Document]) -> Records:
    games, rows, problems = parse_reports(
        documents, _extract_rows, dict.fromkeys(_COLUMNS, pl.String)
    )
    teams = games.select("record", normalize_team_code(pl.col("home_team", "away_team")))
    rows = rows.with_row_index("row").join(teams, on="record", maintain_order="left")
    on_ice_by_side = {side: _explode_players(rows, side) for side in SIDES}
    for side, on_ice in on_ice_by_side.items():
        lineups = on_ice.group_by("row").agg(pl.col("player_id").alias(f"{side}_on_ice"))
        rows = rows.join(lineups, on="row", how="left", maintain_order="left")
    events = _build_events(rows.filter(is_event(_CODE)))
    on_ice = pl.concat([on_ice_by_side["away"], on_ice_by_side["home"]])
    return Records.from_tables(
        **partition_games(games.with_columns(source=pl.lit(PROVIDER.name))),
        events=events,
        rosters=_build_rosters(on_ice.sort("row", maintain_order=True), events),
    ).add_problems(problems)


def _extract_rows(report: Report) -> Iterator[tuple[str, ...]]:
    """Yield `_COLUMNS` for each play. Players are lines of "jersey number<tab>title"."""
    for cells in report.select_rows("tr:is([class*=color i], [bgcolor])"):
        if len(cells) >= 6:
            _, period, _, clock, code, description = map(get_text, cells[:6])
            players = [
                "\n".join(
                    f"{font.text().strip()}\t{font.attrs['title']}"
                    for font in cell.css("font[title]")
                )
                for cell in cells[6:8]
            ]
            yield period, clock, code, description, *[*players, "", ""][:2]


def _explode_players(rows: pl.DataFrame, side: str) -> pl.DataFrame:
    """Return one row for each player of `side` on the ice at each play."""
    fields = pl.col("player").str.splitn("\t", 2).struct
    player_id = compute_provisional_id(pl.lit(side, Side), fields[0])
    return (
        rows.select("record", "row", player=pl.col(f"{side}_players").str.split("\n"))
        .explode("player")
        .select("record", "row", player_id=player_id, title=fields[1])
        .drop_nulls("player_id")
    )


def _build_events(plays: pl.DataFrame) -> pl.DataFrame:
    def extract_side(pattern: str) -> pl.Expr:
        team = normalize_team_code(_DESCRIPTION.str.extract(pattern))
        return match_side(team, "home_team", "away_team")

    def extract_player_id(side: pl.Expr, prefix: str) -> pl.Expr:
        return compute_provisional_id(side, _DESCRIPTION.str.extract(prefix + r" ?#(\d+)"))

    is_block, is_penalty, is_faceoff = _CODE == "BLOCK", _CODE == "PENL", _CODE == "FAC"
    # A block by a teammate is recorded as the shooter's missed shot.
    is_teammate_block = is_block & _DESCRIPTION.str.contains("TEAMMATE", literal=True)
    team_side, second_side = pl.col("team_side"), pl.col("second_side")
    # The actor is the second player named for a block, and for a faceoff that this player won.
    is_swapped = (is_block | (is_faceoff & (team_side == second_side))).fill_null(False)
    first_side = pl.when(is_faceoff).then(invert_side(second_side)).otherwise(team_side)
    return (
        plays.lazy()
        .with_columns(
            code=pl.when(is_teammate_block).then(pl.lit("MISS")).otherwise(_CODE),
            is_teammate_block=is_teammate_block,
            team_side=extract_side(f"^{_TEAM_PATTERN}"),
            second_side=extract_side(f"{_SECOND_PLAYER_PREFIX} ?{_TEAM_PATTERN} ?#"),
        )
        .with_columns(
            # Stop at a colon: on a bench penalty, "Served By:" precedes the only jersey number.
            first_id=extract_player_id(first_side, r"^[^#:]*?"),
            second_id=extract_player_id(second_side, rf"{_SECOND_PLAYER_PREFIX} ?[A-Z.]{{2,4}}"),
        )
        .select(
            "record",
            "home_on_ice",
            "away_on_ice",
            pl.col("period").replace({"OT": "4", "SO": "5"}).cast(pl.Int32, strict=False),
            period_seconds=parse_clock(pl.col("clock").str.extract(r"^(\S+)")),
            event_type=to_event_type(_CODE),
            side=pl.when(is_block).then(invert_side(team_side)).otherwise(team_side),
            zone=correct_teammate_block_zone(
                to_zone(_DESCRIPTION.str.extract(r"(Off|Neu|Def)\. Zone")),
                pl.col("is_teammate_block"),
            ),
            player_id=pl.when(is_swapped).then("second_id").otherwise("first_id"),
            opponent_id=pl.when(is_swapped).then("first_id").otherwise("second_id"),
            first_assist_id=extract_player_id(team_side, "Assists?:"),
            second_assist_id=extract_player_id(team_side, "Assists:[^;]*;"),
            shot_type=to_shot_type(_DESCRIPTION.str.extract(_SHOT_TYPE_PATTERN)),
            penalty_minutes=pl.when(is_penalty)
            .then(_DESCRIPTION)
            .str.extract(r"\(([0-9]{1,2}) min\)"),
            detail=select_detail(_CODE, extract_infraction(_DESCRIPTION), _DESCRIPTION),
            is_penalty_shot=~is_penalty & _DESCRIPTION.str.contains("Penalty Shot", literal=True),
        )
        .collect(engine="in-memory")
    )


def _build_rosters(on_ice: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """List the players in `on_ice` (titled "Center - JAN NOVAK") and any others in `events`."""
    key = ["record", "player_id"]
    title = pl.col("title").str.replace_all(r"\s+", " ").str.strip_chars().str.splitn(" - ", 2)
    named_players = on_ice.unique(key, keep="first", maintain_order=True).select(
        *key,
        **parse_positions(title.struct[0]),
        name=title.struct[1],
    )
    roles = ("player_id", "opponent_id", "first_assist_id", "second_assist_id")
    participants = [events.select("record", player_id=role).drop_nulls() for role in roles]
    offset = -1 - pl.col("player_id")
    return (
        pl.concat([named_players, *participants], how="diagonal")
        .unique(key, keep="first", maintain_order=True)
        .with_columns(
            side=pl.when(offset < AWAY_ID_OFFSET).then(HOME).otherwise(AWAY),
            jersey_number=offset % AWAY_ID_OFFSET,
            is_provisional=True,
        )
    )


PROVIDER = DocumentProvider("html_report", parse_play_reports, html_title_pattern=rb"play.by.play")
