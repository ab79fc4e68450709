"""The downloadable resources: the URL path, cache file name and validator of each."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from puckvalue.download import validation
from puckvalue.download.schedule import Game, get_season_end
from puckvalue.io.game_list import GAME_LIST_NAME
from puckvalue.schema.seasons import extract_season

# The largest real response, the report of a game with several overtimes, is a few megabytes.
MAX_RESPONSE_BYTES = 16 * 2**20
MAX_TABLE_BYTES = 512 * 2**20

# Report code: (label in the file name, marker that occurs in each row).
_REPORT_TYPES = {
    "PL": ("events", b"bborder"),
    "RO": ("roster", b"<tr"),
    "TH": ("home-shifts", b"playerheading"),
    "TV": ("away-shifts", b"playerheading"),
}


@dataclass(frozen=True)
class Resource:
    file_name: str
    service: str  # A key of `Settings.base_urls`.
    url_path: str
    validate_body: Callable[[bytes], validation.ResponseQuality]
    stable_date: date  # A copy downloaded before this date is stale.
    max_bytes: int = MAX_RESPONSE_BYTES


def locate_game_list(season: int) -> Resource:
    url_path = f"game?cayenneExp=season={season}{season + 1}&limit=-1"
    validate_body = partial(validation.validate_game_list, season)
    return Resource(GAME_LIST_NAME, "stats_url", url_path, validate_body, date.max)


def locate_bios(season: int, stable_date: date) -> list[Resource]:
    return [
        Resource(
            f"{player_type}-bios.json.gz",
            "stats_url",
            f"{player_type}/bios?cayenneExp=seasonId={season}{season + 1}&limit=-1",
            validation.validate_bios,
            stable_date,
        )
        for player_type in ("skater", "goalie")
    ]


def locate_play_by_play(game: Game) -> Resource:
    return Resource(
        f"{game.id}-play-by-play.json.gz",
        "web_url",
        f"gamecenter/{game.id}/play-by-play",
        partial(validation.validate_play_by_play, game),
        game.stable_date,
    )


def locate_shift_chart(game: Game) -> Resource:
    return Resource(
        f"{game.id}-shift-chart.json.gz",
        "stats_url",
        f"shiftcharts?cayenneExp=gameId={game.id}",
        partial(validation.validate_shift_chart, game),
        game.stable_date,
    )


def locate_report(game: Game, report_code: str) -> Resource:
    label, row_marker = _REPORT_TYPES[report_code]
    season = extract_season(game.id)
    return Resource(
        f"{game.id}-{report_code}-{label}.html.gz",
        "reports_url",
        f"{season}{season + 1}/{report_code}{game.id % 10**6:06}.HTM",
        partial(validation.validate_report, game, row_marker),
        game.stable_date,
    )


def locate_season_table(season: int, file_year: int) -> Resource:
    return Resource(
        "play-by-play.parquet",
        "tables_url",
        f"play_by_play_{file_year}.parquet",
        partial(validation.validate_season_table, season),
        # The table of a season in progress is rebuilt daily.
        min(get_season_end(season), date.today()),
        MAX_TABLE_BYTES,
    )
