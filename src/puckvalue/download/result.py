"""The result of a fetch: the state of the cache, and the changes made to it."""

from dataclasses import dataclass, field
from pathlib import Path

from puckvalue.download.cache import Cache
from puckvalue.download.plan import build_game_plans
from puckvalue.download.resources import locate_season_table
from puckvalue.download.validation import read_game_ids
from puckvalue.schema.seasons import format_season


@dataclass(frozen=True)
class FetchResult:
    """A cached season. It implements `os.PathLike`, so `read_games(fetch(2023))` reads it.

    The id of each finished game is in exactly one of `fetched`, `kept` and `failed`.

    Attributes
    ----------
    season
        The start year of the season.
    folder
        The season's cache directory.
    fetched
        Games for which this call stored at least one file.
    kept
        Games that were already cached.
    failed
        Games that have no plays in the cache.
    incomplete
        Games in `fetched` or `kept` that lack some plays or shifts.
    problems
        The error message for each file that could not be updated, by file name.
    outage
        The reason that a service was unavailable, or None. If set, the cache may be stale.
    """

    season: int
    folder: Path
    fetched: tuple[int, ...] = field(default=(), repr=False)
    kept: tuple[int, ...] = field(default=(), repr=False)
    failed: tuple[int, ...] = ()
    incomplete: tuple[int, ...] = ()
    problems: dict[str, str] = field(default_factory=dict)
    outage: str | None = None

    def __fspath__(self) -> str:
        return str(self.folder)

    def format_summary(self) -> str:
        """Return the game counts and the cache directory as one line of text."""
        return (
            f"{format_season(self.season)}: {len(self.fetched):,} games fetched, "
            f"{len(self.kept):,} kept, {len(self.failed):,} failed, "
            f"{len(self.incomplete):,} incomplete, in {self.folder}."
        )


@dataclass(frozen=True)
class UpdateLog:
    """The files stored and the errors encountered during one fetch."""

    stored_files: set[str] = field(default_factory=set)
    problems: dict[str, str] = field(default_factory=dict)  # By file name.
    outages: dict[str, str] = field(default_factory=dict)  # By service.

    def get_first_outage(self) -> str | None:
        return next(iter(self.outages.values()), None)


def summarize_games(season: int, cache: Cache, log: UpdateLog) -> FetchResult:
    plans = {plan.game.id: plan for plan in build_game_plans(season, cache)}
    stored_prefixes = {file_name.partition("-")[0] for file_name in log.stored_files}
    usable_ids = [game_id for game_id, plan in plans.items() if plan.has_plays()]
    # A failed JSON download is not reported if the HTML reports completed the game.
    completed_prefixes = stored_prefixes & {
        str(game_id) for game_id in usable_ids if plans[game_id].is_complete()
    }
    return FetchResult(
        season,
        cache.directory,
        fetched=tuple(game_id for game_id in usable_ids if str(game_id) in stored_prefixes),
        kept=tuple(game_id for game_id in usable_ids if str(game_id) not in stored_prefixes),
        failed=tuple(sorted(plans.keys() - usable_ids)),
        incomplete=tuple(game_id for game_id in usable_ids if not plans[game_id].is_complete()),
        problems={
            file_name: message
            for file_name, message in log.problems.items()
            if file_name.partition("-")[0] not in completed_prefixes
        },
        outage=log.get_first_outage(),
    )


def summarize_table(season: int, cache: Cache, log: UpdateLog) -> FetchResult:
    table = locate_season_table(season, file_year=season + 1)
    game_ids = read_game_ids(season, cache.read_body(table)) if cache.has_rows(table) else ()
    fetched, kept = (game_ids, ()) if table.file_name in log.stored_files else ((), game_ids)
    return FetchResult(
        season, cache.directory, fetched, kept, problems=log.problems, outage=log.get_first_outage()
    )
