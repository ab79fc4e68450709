"""`puckvalue fetch`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
lazy import polars as pl

from puckvalue.cli.options import Flag, Format, parse_seasons
from puckvalue.cli.terminal import print_diagnostic
lazy from puckvalue.cli.display import print_table
lazy from puckvalue.download.exceptions import DownloadError, ServiceDownError
lazy from puckvalue.download.result import FetchResult
lazy from puckvalue.download.season import fetch, validate_season

MAX_LISTED_PROBLEMS = 10
# The `FetchResult` fields whose lengths are printed.
COUNTED_FIELDS = ("fetched", "kept", "failed", "incomplete")


@Parameter(name="*")
@dataclass(kw_only=True)
class DownloadOptions:
    """The keyword arguments of `pv.fetch`.

    Parameters
    ----------
    table
        Download sportsdataverse's single-file season table instead: faster, from 2010 on.
    refresh
        Request every file again, to pick up the league's revisions.
    offline
        Send no requests, and report what is cached.
    cache
        The cache directory. The default is puckvalue in your user cache directory.
    pause_seconds
        The minimum interval between two requests (0.5).
    timeout_seconds
        The timeout for an unresponsive server (30).
    web_url
        The base URL of play-by-play.
    stats_url
        The base URL of game lists, shift charts and bios.
    reports_url
        The base URL of the HTML reports.
    tables_url
        The base URL of the season tables.
    """

    table: Flag = False
    refresh: Flag = False
    offline: Flag = False
    cache: Path | None = None
    pause_seconds: float | None = None
    timeout_seconds: float | None = None
    web_url: str | None = None
    stats_url: str | None = None
    reports_url: str | None = None
    tables_url: str | None = None


def fetch_seasons(
    season: Annotated[list[str], Parameter(consume_multiple=True)],
    *,
    options: DownloadOptions | None = None,
    format: Format = "table",
) -> int:
    """Download NHL seasons into the cache.

    NHL.com's terms of use restrict automated collection: read them first.
    A second call fetches only new, recent or incomplete games.
    Environment variables such as PUCKVALUE_CACHE can set the cache, request interval and URLs.

    Parameters
    ----------
    season
        One or more, as 2023, 2023-24 or the range 2018..2023.
    """
    options = options or DownloadOptions()
    start_years = [validate_season(year, options.table) for year in parse_seasons(season)]
    results = []
    for start_year in start_years:
        try:
            result = fetch(start_year, **asdict(options))
        except DownloadError as error:
            print_diagnostic(f"puckvalue: {error}")
            if isinstance(error, ServiceDownError):
                break
        else:
            results.append(result)
            if not result.outage:
                _print_problems(result)
    if results:
        print_table(pl.DataFrame([_summarize_result(result) for result in results]), format)
    return int(
        len(results) < len(start_years) or any(result.outage or result.failed for result in results)
    )


def _print_problems(result: FetchResult) -> None:
    for file_name, cause in list(result.problems.items())[:MAX_LISTED_PROBLEMS]:
        print_diagnostic(f"{file_name}: {cause}")
    if len(result.problems) > MAX_LISTED_PROBLEMS:
        print_diagnostic(f"...and {len(result.problems) - MAX_LISTED_PROBLEMS:,} more.")


def _summarize_result(result: FetchResult) -> dict[str, int | str]:
    counts = {field: len(getattr(result, field)) for field in COUNTED_FIELDS}
    return {"season": result.season, **counts, "folder": str(result.folder)}
