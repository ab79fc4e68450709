"""Selection of the resources to download for a game, given the contents of the cache.

A game requires plays and shifts. The JSON services are the primary source of both, and the HTML
reports are the fallback. For example, if the shift chart is empty, the two shift reports are
downloaded next. Once they are complete and stable, the chart is not requested again.
"""

from collections.abc import Iterator

from puckvalue.download import resources
from puckvalue.download.cache import Cache
from puckvalue.download.resources import Resource
from puckvalue.download.schedule import Game, parse_finished_games
from puckvalue.schema.seasons import extract_season

FIRST_SHIFT_CHART_SEASON = 2010


class GamePlan:
    def __init__(self, game: Game, cache: Cache) -> None:
        self.game, self._cache = game, cache
        self.play_by_play = resources.locate_play_by_play(game)
        self._shift_chart = resources.locate_shift_chart(game)
        self._event_report = resources.locate_report(game, "PL")
        self._roster_report = resources.locate_report(game, "RO")
        self._shift_reports = [resources.locate_report(game, code) for code in ("TH", "TV")]

    def has_cached_resources(self) -> bool:
        return any(map(self._cache.has_rows, self._iter_required()))

    def has_plays(self) -> bool:
        return self._cache.has_rows(self.play_by_play) or self._cache.has_rows(self._event_report)

    def is_complete(self) -> bool:
        play_sources = (self.play_by_play, self._event_report)
        return any(map(self._cache.is_complete, play_sources)) and self._has_shifts()

    def iter_pending(self, refresh: bool) -> Iterator[Resource]:
        """Yield the resources to download. Each depends on what the caller has stored so far."""
        return (item for item in self._iter_required() if refresh or not self._is_up_to_date(item))

    def _has_shifts(self) -> bool:
        is_complete = self._cache.is_complete
        return is_complete(self._shift_chart) or all(map(is_complete, self._shift_reports))

    def _iter_required(self) -> Iterator[Resource]:
        cache, has_chart = self._cache, extract_season(self.game.id) >= FIRST_SHIFT_CHART_SEASON
        yield self.play_by_play
        if has_chart:
            yield self._shift_chart
        # `read_games` reads every cached report, so a report is updated even if it is redundant.
        for report in self._shift_reports:
            if not cache.is_complete(self._shift_chart) or cache.has_rows(report):
                yield report
        # The event report lists the players on the ice, so it is also the fallback for shifts.
        is_sufficient = has_chart and cache.is_complete(self.play_by_play) and self._has_shifts()
        for report in (self._event_report, self._roster_report):
            if not is_sufficient or cache.has_rows(report):
                yield report

    def _is_up_to_date(self, resource: Resource) -> bool:
        cache = self._cache
        if resource is self.play_by_play and cache.is_up_to_date(self._event_report):
            return cache.is_stable(resource)
        return cache.is_up_to_date(resource) or (
            resource is self._shift_chart and all(map(cache.is_up_to_date, self._shift_reports))
        )


def build_game_plans(season: int, cache: Cache) -> list[GamePlan]:
    """Return a plan for each finished game in the cached game list."""
    game_list = resources.locate_game_list(season)
    if not cache.has_rows(game_list):
        return []
    games = parse_finished_games(cache.read_body(game_list), season)
    return [GamePlan(game, cache) for game in games]
