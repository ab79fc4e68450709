"""Incremental update of a season's cache directory, per game or as one table."""

import logging
from dataclasses import dataclass

import msgspec

from puckvalue.download import resources
from puckvalue.download.cache import Cache
from puckvalue.download.client import Client, validate_size
from puckvalue.download.decoding import Page, decode_page
from puckvalue.download.exceptions import DownloadError, ServiceDownError
from puckvalue.download.plan import build_game_plans
from puckvalue.download.resources import Resource
from puckvalue.download.result import UpdateLog
from puckvalue.download.validation import ResponseQuality
from puckvalue.progress import track_progress
from puckvalue.schema.seasons import format_season

logger = logging.getLogger(__name__)

MAX_PAGES = 100
TERMS_NOTICE = (
    "NHL.com's terms of use restrict automated collection of its data. "
    "Read them, and use this download only as they allow."
)


@dataclass(frozen=True)
class Updater:
    client: Client
    cache: Cache
    log: UpdateLog
    refresh: bool

    def update_games(self, season: int) -> None:
        """Update the game list, the bios, then each game that is new, recent or incomplete."""
        game_list = resources.locate_game_list(season)
        has_response = self._update_resource(game_list)
        plans = build_game_plans(season, self.cache)
        problem = self.log.problems.get(game_list.file_name)
        # An empty list is not an outage if no game is cached: the season has not started.
        if problem and (plans or not has_response):
            outage = f"cannot download the complete game list ({problem})"
            self.log.outages.setdefault(game_list.service, outage)
        if not (has_response and plans):
            return
        bios = resources.locate_bios(season, max(plan.game.stable_date for plan in plans))
        pending_plans = [plan for plan in plans if any(plan.iter_pending(self.refresh))]
        self._update_bios(bios, has_pending_games=bool(pending_plans))
        # New games are first, so that old games that always fail cannot open a circuit breaker
        # before the new ones are requested.
        pending_plans.sort(key=lambda plan: plan.has_cached_resources())
        for plan in track_progress(f"Fetching {format_season(season)}", pending_plans):
            for resource in plan.iter_pending(self.refresh):
                self._update_resource(resource)
                # Otherwise every game would fall back to its reports, at ten times the bytes.
                if plan.play_by_play.service in self.log.outages:
                    return

    def update_table(self, season: int) -> None:
        """Update sportsdataverse's Parquet table of `season`, then the NHL's bios."""
        cache, table = self.cache, resources.locate_season_table(season, file_year=season + 1)
        if self._is_pending(table) and self._update_resource(table) and not cache.has_rows(table):
            # Most files are named for the end year of their season, but a few for the start year.
            self._update_resource(resources.locate_season_table(season, file_year=season))
            if not cache.has_rows(table):
                self.log.problems[table.file_name] = "no published table contains that season"
        if cache.has_rows(table) and not self.log.outages:
            bios = resources.locate_bios(season, table.stable_date)
            self._update_bios(bios, has_pending_games=False)

    def _is_pending(self, resource: Resource) -> bool:
        return self.refresh or not self.cache.is_up_to_date(resource)

    def _update_bios(self, bios: list[Resource], has_pending_games: bool) -> None:
        """Log `TERMS_NOTICE` if any bios or games are pending, then download the pending bios."""
        pending_bios = list(filter(self._is_pending, bios))
        if pending_bios or has_pending_games:
            logger.warning(TERMS_NOTICE)
        for resource in pending_bios:
            self._update_resource(resource)

    def _update_resource(self, resource: Resource) -> bool:
        """Download and store `resource`. Return True if a response of any quality was received."""
        problems, file_name = self.log.problems, resource.file_name
        try:
            body, quality = self._download_resource(resource)
        except DownloadError as error:
            problems[file_name] = str(error)
            if isinstance(error, ServiceDownError):
                self.log.outages[resource.service] = str(error)
            return False
        problems.pop(file_name, None)
        if not quality.row_count:
            problems[file_name] = "the response is empty, not final or for another game"
        elif not self.cache.store_if_better(resource, body, quality):
            problems[file_name] = "the response is worse than the cached file, which is kept"
        else:
            self.log.stored_files.add(file_name)
            if not quality.is_complete:
                problems[file_name] = "the response is incomplete"
        return True

    def _download_resource(self, resource: Resource) -> tuple[bytes, ResponseQuality]:
        if resource.service == "stats_url":
            body = self._download_pages(resource)
            return body, resource.validate_body(body)
        return self.client.download_path(
            resource.service, resource.url_path, resource.max_bytes, resource.validate_body
        )

    def _download_pages(self, resource: Resource) -> bytes:
        """Return the distinct rows of all pages as one page. A single page is returned unchanged.

        Pagination stops at a page with no new rows. The result then has fewer rows than its
        `total`, which marks it as incomplete.
        """
        service, url_path, max_bytes = resource.service, resource.url_path, resource.max_bytes
        body, first_page = self.client.download_path(service, url_path, max_bytes, decode_page)
        if first_page.has_all_rows or not first_page.data:
            return body
        rows, offset = dict.fromkeys(map(bytes, first_page.data)), len(first_page.data)
        for _ in range(MAX_PAGES - 1):
            page_path = f"{url_path}&start={offset}"
            _, page = self.client.download_path(service, page_path, max_bytes, decode_page)
            previous_row_count, offset = len(rows), offset + len(page.data)
            rows |= dict.fromkeys(map(bytes, page.data))
            validate_size(sum(map(len, rows)), max_bytes)
            if len(rows) == previous_row_count or offset >= first_page.total:
                break
        return msgspec.json.encode(Page([msgspec.Raw(row) for row in rows], first_page.total))
