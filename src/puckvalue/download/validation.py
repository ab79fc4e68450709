"""Validation of response bodies. The NHL returns empty and partial data with HTTP 200.

Each `validate_*` function returns the `ResponseQuality` of one type of response. It raises
`RetryableError` for a body that is not of that type, such as an error page or a truncated body.
"""

import io
import re
from collections import Counter

import msgspec
lazy import polars as pl

from puckvalue.download.decoding import Page, decode_json, decode_page
from puckvalue.download.exceptions import RetryableError
from puckvalue.download.schedule import Game, parse_finished_games
from puckvalue.schema.seasons import PLAYOFFS, extract_game_type, extract_season

SHIFT_TYPE_CODE = 517
# A team's ice time in one period: six players less penalties, for 1,200 seconds. A lower total
# indicates missing shifts.
MIN_PERIOD_TOI_SECONDS = 5 * 1200
# The league's revisions remove a few rows. A larger loss indicates a corrupt response.
MAX_ROW_LOSS_FRACTION = 0.1


class ResponseQuality(msgspec.Struct, frozen=True):
    """A `row_count` of 0 means that the response has nothing to store."""

    row_count: int = msgspec.field(default=0, name="rows")
    is_complete: bool = False

    def can_replace(self, cached: ResponseQuality) -> bool:
        if self.is_complete != cached.is_complete:
            return self.is_complete
        max_row_loss = MAX_ROW_LOSS_FRACTION * cached.row_count if self.is_complete else 0
        return self.row_count > 0 and self.row_count >= cached.row_count - max_row_loss


class _Play(msgspec.Struct, rename="camel"):
    type_desc_key: str | None = None


class _PlayByPlay(msgspec.Struct, rename="camel"):
    id: int
    game_state: str
    plays: list[_Play] = []
    roster_spots: list[msgspec.Raw] = []


class _Shift(msgspec.Struct, rename="camel"):
    game_id: int | None = None
    team_id: int | None = None
    type_code: int | None = None
    period: int | None = None
    start_time: str | None = None
    end_time: str | None = None


def validate_bios(body: bytes) -> ResponseQuality:
    page = decode_page(body)
    return ResponseQuality(len(page.data), bool(page.data) and page.has_all_rows)


def validate_game_list(season: int, body: bytes) -> ResponseQuality:
    games = parse_finished_games(body, season)
    return ResponseQuality(len(games), bool(games) and decode_page(body).has_all_rows)


def validate_play_by_play(game: Game, body: bytes) -> ResponseQuality:
    """Count roster rows as well as plays: the roster supplies player ids for the HTML reports."""
    response = decode_json(body, _PlayByPlay)
    if response.id != game.id or response.game_state not in ("FINAL", "OFF"):
        return ResponseQuality()
    is_complete = {"faceoff", "game-end"} <= {play.type_desc_key for play in response.plays}
    return ResponseQuality(len(response.plays) + len(response.roster_spots), is_complete)


def validate_shift_chart(game: Game, body: bytes) -> ResponseQuality:
    chart = decode_json(body, Page[_Shift])
    shifts = [row for row in chart.data if row.type_code == SHIFT_TYPE_CODE]
    team_ids = {game.home_team_id, game.visiting_team_id}
    if None in team_ids:
        team_ids = {shift.team_id for shift in shifts}
    game_shifts = [row for row in shifts if row.game_id == game.id and row.team_id in team_ids]
    is_valid = len(team_ids) == 2 and len(game_shifts) == len(shifts) and chart.has_all_rows
    return ResponseQuality(len(game_shifts), is_valid and _has_all_periods(game, team_ids, shifts))


def _has_all_periods(game: Game, team_ids: set[int | None], shifts: list[_Shift]) -> bool:
    """True if all shifts have times, and both teams fill regulation and appear in each overtime."""
    toi_seconds: Counter[tuple[int | None, int | None]] = Counter()
    for shift in shifts:
        start, end = _parse_clock(shift.start_time), _parse_clock(shift.end_time)
        if start is None or end is None:
            return False
        toi_seconds[shift.team_id, shift.period] += end - start
    # In the regular season, period 5 is the shootout.
    max_period = 20 if extract_game_type(game.id) == PLAYOFFS else 4
    return all(
        toi_seconds[team_id, period] >= (MIN_PERIOD_TOI_SECONDS if period <= 3 else 1)
        for team_id in team_ids
        for period in range(1, min(max(game.period or 3, 3), max_period) + 1)
    )


def _parse_clock(clock: str | None) -> int | None:
    match = re.fullmatch(r"(\d\d?):(\d\d)", clock or "")
    return int(match[1]) * 60 + int(match[2]) if match else None


def validate_report(game: Game, row_marker: bytes, body: bytes) -> ResponseQuality:
    """Validate an HTML report, each row of which contains the lower-case `row_marker`."""
    html = body.lower()
    heading_start = html.find(b"gameinfo")
    if heading_start < 0 or b"</html>" not in html[-2000:]:
        raise RetryableError("the response is truncated, or is an error page")
    heading = html[heading_start : html.find(b"</table>", heading_start)]
    game_number = re.search(rb"game(?:\s|&nbsp;)*(\d{4})\b", heading)
    if game_number and int(game_number[1]) != game.id % 10**4:
        return ResponseQuality()
    row_count = html.count(row_marker)
    return ResponseQuality(row_count, row_count > 0 and bool(re.search(rb">\s*final", heading)))


def validate_season_table(season: int, body: bytes) -> ResponseQuality:
    game_count = len(read_game_ids(season, body))
    return ResponseQuality(game_count, game_count > 0)


def read_game_ids(season: int, body: bytes) -> tuple[int, ...]:
    """Return the ids of `season` in a Parquet table. Some files are named for another season."""
    try:
        column = pl.read_parquet(io.BytesIO(body), columns=["game_id"])["game_id"]
        game_ids = column.unique().cast(pl.Int64, strict=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise RetryableError("the response is truncated, or is not a season table") from error
    return tuple(game_ids.filter(extract_season(game_ids) == season).sort())
