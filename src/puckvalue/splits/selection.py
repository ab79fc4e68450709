"""Selection of players' games from a stored run, by season, date, team and recency."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypedDict

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.identity.names import normalize_team_code
from puckvalue.schema.dates import parse_date
from puckvalue.schema.games import scan_game_rows
from puckvalue.schema.seasons import format_season
from puckvalue.schema.validation import validate_choice, validate_minimum
from puckvalue.storage import Run

APPEARANCE_KEY = ("game_id", "player_id")


class GameFilters(TypedDict, total=False):
    """The keyword arguments that select games. `summarize_players` documents them."""

    season: int | None
    playoffs: bool
    start_date: date | str | None
    end_date: date | str | None
    as_of: date | str | None
    last_games: int | None
    team: str | None


@dataclass(frozen=True)
class Selection:
    """The selected games of the selected players. There is at least one."""

    run: Run
    # Rows of `player_games`, in playing order for each player.
    appearances: pl.DataFrame
    # The first date that `end_date` or `as_of` excludes.
    cutoff_date: date | None

    @property
    def season(self) -> int:
        """The latest season of `appearances`."""
        return int(self.appearances["season"].to_numpy().max())

    def require_table(self, name: str) -> None:
        if not self.run.has_table(name):
            raise UsageError(
                f"An earlier version stored this run, without {name}: repeat `puckvalue run`."
            )

    def scan_games(self, name: str) -> pl.LazyFrame:
        """Return the rows of the table `name` for the games of `appearances`."""
        self.require_table(name)
        return scan_game_rows(self.run.scan(name), self.appearances["game_id"].unique())

    def read_appearances(self, name: str) -> pl.DataFrame:
        """Return the rows of the table `name` whose game and player are in `appearances`."""
        keys = self.appearances.lazy().select(APPEARANCE_KEY)
        rows = self.scan_games(name).join(keys, APPEARANCE_KEY, "semi", maintain_order="left")
        return rows.collect()


def select_games(run: Run, filters: GameFilters, player_ids: Sequence[int] = ()) -> Selection:
    """Select the games of `player_ids`, by default of all players, or raise `UsageError`.

    Without `season` or `start_date`, the season is the latest in which all of `player_ids` played.
    """
    for name in filters:
        validate_choice("A filter's name", name, GameFilters.__annotations__)
    start_date, cutoff_date = _parse_date_range(filters)
    candidates = run.scan("player_games")
    if player_ids:
        candidates = candidates.filter(pl.col("player_id").is_in(player_ids))
    predicates = [pl.col("is_playoff") == filters.get("playoffs", False)]
    if (season := filters.get("season")) is not None:
        predicates.append(pl.col("season") == season)
    if start_date is not None:
        predicates.append(pl.col("date") >= start_date)
    if cutoff_date is not None:
        predicates.append(pl.col("date") < cutoff_date)
    if (team := filters.get("team")) is not None:
        predicates.append(pl.col("team").str.to_uppercase() == normalize_team_code(pl.lit(team)))
    rows = candidates.filter(predicates)
    if season is None and start_date is None:
        rows = rows.filter(pl.col("season").is_in(_find_latest_season(rows, len(set(player_ids)))))
    appearances = rows.sort("player_id", "season", "game_number").collect()
    found_ids = appearances["player_id"].unique()
    missing_ids = [player_id for player_id in player_ids if player_id not in found_ids]
    if missing_ids or appearances.is_empty():
        raise UsageError(_describe_available_games(run, filters, missing_ids[:1]))
    if (game_count := filters.get("last_games")) is not None:
        validate_minimum(1, last_games=game_count)
        later_game_count = pl.int_range(pl.len()).reverse().over("player_id")
        appearances = appearances.filter(later_game_count < game_count)
    return Selection(run, appearances, cutoff_date)


def _parse_date_range(filters: GameFilters) -> tuple[date | None, date | None]:
    """Return the first date that is included, and the first later one that is excluded."""
    start_date, end_date, as_of = (
        None if value is None else parse_date(value, name)
        for name, value in (
            ("start_date", filters.get("start_date")),
            ("end_date", filters.get("end_date")),
            ("as_of", filters.get("as_of")),
        )
    )
    day_after_end = end_date and min(end_date, date.max - timedelta(1)) + timedelta(1)
    cutoff_date = min(filter(None, (day_after_end, as_of)), default=None)
    if start_date and cutoff_date and start_date >= cutoff_date:
        raise UsageError(f"start_date={start_date} must not be after end_date, or reach as_of.")
    return start_date, cutoff_date


def _find_latest_season(rows: pl.LazyFrame, player_count: int) -> list[int]:
    """Return the latest season with `player_count` players, else the latest; none if no rows."""
    seasons = rows.group_by("season").agg(has_all=pl.n_unique("player_id") >= player_count)
    return seasons.sort("has_all", "season").collect()["season"].tail(1).to_list()


def _describe_available_games(run: Run, filters: GameFilters, player_ids: list[int]) -> str:
    """Return the error message for `filters` that match no game of the one player, or of anyone."""
    rows = run.scan("player_games").select("season", "is_playoff", "player_id", "date", "team")
    games = (rows.filter(player_id=player_ids[0]) if player_ids else rows).collect()
    subject = "This run has no such games"
    if player_ids:
        name = run.table("players").filter(player_id=player_ids[0])["name"].item()
        subject += f" for {name or player_ids[0]}"
    seasons = games.select("season", "is_playoff").unique().sort(pl.all()).iter_rows()
    labels = [format_season(season) + " playoffs" * is_playoff for season, is_playoff in seasons]
    sentences = [subject, f"Seasons: {', '.join(labels) or 'none'}"]
    if games.height and filters.get("playoffs", False) not in games["is_playoff"]:
        sentences.append(
            "None is a playoff game"
            if filters.get("playoffs")
            else "All are playoff games: pass playoffs=True, or --playoffs to a command"
        )
    if any(filters.get(name) for name in ("start_date", "end_date", "as_of")):
        dates = games["date"].drop_nulls().sort()
        sentences.append(f"Dates: {f'{dates[0]} to {dates[-1]}' if len(dates) else 'none'}")
    if filters.get("team") is not None:
        sentences.append(f"Teams: {', '.join(games['team'].drop_nulls().unique().sort())}")
    return ". ".join(sentences) + "."
