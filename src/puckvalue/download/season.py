"""`fetch`, the entry point of the package: download one season into the cache."""

import logging
import os
from datetime import date
from numbers import Integral
from pathlib import Path

from puckvalue.download.cache import Cache
from puckvalue.download.exceptions import DownloadError, ServiceDownError
from puckvalue.download.result import FetchResult, UpdateLog, summarize_games, summarize_table
from puckvalue.download.settings import resolve_settings
from puckvalue.exceptions import StorageError, UsageError
from puckvalue.schema.seasons import format_season
lazy from puckvalue.download.client import Client
lazy from puckvalue.download.updater import Updater

logger = logging.getLogger(__name__)

FIRST_SEASON = 2007
FIRST_TABLE_SEASON = 2010


def fetch(
    season: int,
    *,
    table: bool = False,
    refresh: bool = False,
    offline: bool = False,
    cache: str | os.PathLike[str] | None = None,
    pause_seconds: float | None = None,
    timeout_seconds: float | None = None,
    web_url: str | None = None,
    stats_url: str | None = None,
    reports_url: str | None = None,
    tables_url: str | None = None,
) -> FetchResult:
    """Download the games of an NHL season that are missing, incomplete or stale in the cache.

    NHL.com's terms of use restrict automated collection. If the network fails, a warning is logged
    and the result describes the cached games. Each parameter from `cache` on defaults to the
    environment variable `PUCKVALUE_<NAME>`, and then to the value given below.

    Parameters
    ----------
    season
        The start year of the season: 2007 or later.
    table
        Download sportsdataverse's single Parquet table (2010 or later) instead of per-game files.
    refresh
        Download every resource again, including those that are up to date.
    offline
        Send no request, and describe the cache.
    cache
        The cache root directory. The default is `puckvalue` in the user's cache directory.
    pause_seconds
        The minimum interval between the starts of two requests. The default is 0.5.
    timeout_seconds
        The read timeout. A whole response may take 20 times as long. The default is 30.
    web_url, stats_url, reports_url, tables_url
        The base URLs of play-by-play; game lists, shift charts and bios; HTML reports; and season
        tables. The defaults are the public services.

    Returns
    -------
    FetchResult
        The game ids by outcome. It can be passed to `read_games` as a path.

    Raises
    ------
    UsageError
        If `season` or a setting is invalid, or both `offline` and `refresh` are set.
    DownloadError
        If no game of the season is in the cache when the call ends.
    StorageError
        If the cache directory cannot be read or written.
    """
    season = validate_season(season, table)
    if offline and refresh:
        raise UsageError("refresh requires the network, so it cannot be combined with offline.")
    settings = resolve_settings(
        cache=None if cache is None else os.fspath(cache),
        pause_seconds=pause_seconds,
        timeout_seconds=timeout_seconds,
        web_url=web_url,
        stats_url=stats_url,
        reports_url=reports_url,
        tables_url=tables_url,
    )
    directory = Path(settings.cache, format_season(season) + ("-table" if table else ""))
    season_cache, log = Cache(directory.expanduser()), UpdateLog()
    summarize_cache = summarize_table if table else summarize_games
    try:
        if offline:
            result = summarize_cache(season, season_cache, log)
        else:
            updater = Updater(Client(settings), season_cache, log, refresh)
            with updater.client.transport, season_cache.acquire_write_lock():
                (updater.update_table if table else updater.update_games)(season)
                result = summarize_cache(season, season_cache, log)
    except OSError as error:
        raise StorageError(
            f"cannot use the cache directory {directory} ({error.strerror or error}): free some "
            "disk space, or set cache (or PUCKVALUE_CACHE) to another directory."
        ) from error
    if not (result.fetched or result.kept):
        raise _build_no_games_error(result, table, offline)
    _log_warnings(result)
    return result


def validate_season(season: int, table: bool) -> int:
    """Return `season` as an `int`, or raise `UsageError` if no data can exist for it."""
    min_season, max_season = FIRST_TABLE_SEASON if table else FIRST_SEASON, date.today().year
    if not isinstance(season, Integral) or not min_season <= season <= max_season:
        raise UsageError(
            f"there is no {'season table' if table else 'play-by-play'} for {season!r}: "
            f"season must be a start year from {min_season} to {max_season}."
        )
    return int(season)


def _build_no_games_error(result: FetchResult, table: bool, offline: bool) -> DownloadError:
    label = format_season(result.season)
    if offline:
        return DownloadError(f"{result.folder} contains no game of {label}: fetch it while online.")
    if result.outage:
        return ServiceDownError(
            f"{result.outage}, and no game of {label} is cached: "
            "check the connection, or retry later."
        )
    if table:
        message = next(iter(result.problems.values()))
        return DownloadError(
            f"cannot download the table of {label} ({message}): fetch it game by game."
        )
    if result.failed:
        file_name = next(name for name in result.problems if name[0].isdigit())
        return DownloadError(
            f"no game of {label} could be fetched ({file_name}: {result.problems[file_name]}): "
            "retry later."
        )
    return DownloadError(f"the NHL lists no finished game of {label}: use an earlier season.")


def _log_warnings(result: FetchResult) -> None:
    label, game_count = format_season(result.season), len(result.fetched) + len(result.kept)
    gap_counts = {"missing": len(result.failed), "incomplete": len(result.incomplete)}
    gaps = " and ".join(f"{count:,} {gap_type}" for gap_type, count in gap_counts.items() if count)
    state = f"the cache contains {game_count:,} games of {label}" + (gaps and f", with {gaps}")
    if result.outage:
        logger.warning("Not up to date: %s; %s.", result.outage, state)
    elif gaps:
        logger.warning("Incomplete season: %s. The next fetch retries them.", state)
    elif result.problems:
        logger.warning("Some files of %s could not be updated. The next fetch retries them.", label)
