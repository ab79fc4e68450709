"""The rules of a league that gives no rules file, inferred from its games."""

import logging

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.games import Games, require_games
from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules
from puckvalue.schema.season_rules import (
    Division,
    PlayoffRules,
    SeasonRules,
    count_playoff_rounds,
)
from puckvalue.schema.seasons import extract_season

log = logging.getLogger(__name__)

INFERRED_LEAGUE_NAME = "inferred"
MAX_PLAYOFF_TEAM_COUNT = 16
SERIES_LENGTH = 7


def infer_league_rules(games: Games) -> LeagueRules:
    """Return the NHL's rules for NHL games, and otherwise rules inferred from the games.

    Inferred rules have each season's teams in one division, its length, the periods, and a
    playoff like the last one played, or else of at most half of the teams. Their `money` is None.

    Parameters
    ----------
    games : Games
        The league's games.

    Returns
    -------
    LeagueRules

    Raises
    ------
    UsageError
        If `games` is not a `Games`, or holds no game with both team codes.
    """
    table = require_games(games).games.drop_nulls(["season", "home_team", "away_team"])
    if table.is_empty():
        raise UsageError("games holds no game with a season and both teams to infer rules from.")
    has_nhl_ids = (extract_season(table["game_id"]) == table["season"]).all()
    if is_nhl(set(_list_teams(table)), has_nhl_ids):
        return load_nhl_rules()
    log.info("The teams are not the NHL's, so the league's rules are inferred from the games")
    period_count, period_seconds = _infer_periods(games.events)
    seasons: list[SeasonRules] = []
    playoffs = None
    for (season,), rows in table.sort("season").group_by("season", maintain_order=True):
        is_playoff = rows["is_playoff"].fill_null(False)
        regular = rows if is_playoff.all() else rows.filter(~is_playoff)
        game_counts = _list_teams(regular).unique_counts().to_list()
        teams = set(_list_teams(rows))
        # The last season may be in progress, so it is at least as long as the one before.
        if seasons and season == table["season"].max() and not is_playoff.any():
            game_counts.append(seasons[-1].games_per_team)
        playoffs = _infer_playoffs(rows.filter(is_playoff)) or playoffs
        if playoffs and playoffs.team_count > len(teams):
            playoffs = None
        seasons.append(
            SeasonRules(
                season=season,
                games_per_team=max(game_counts),
                period_count=period_count,
                period_seconds=period_seconds,
                divisions=(Division("League", tuple(sorted(teams))),) if len(teams) > 1 else (),
                playoffs=playoffs or _build_default_playoffs(len(teams)),
            )
        )
    return LeagueRules(INFERRED_LEAGUE_NAME, tuple(seasons))


def _list_teams(table: pl.DataFrame) -> pl.Series:
    return pl.concat([table["home_team"], table["away_team"]])


def _infer_playoffs(table: pl.DataFrame) -> PlayoffRules | None:
    """Return the format of a single-elimination playoff that reached its final, else None."""
    team_count = _list_teams(table).n_unique()
    home, away = pl.col("home_team"), pl.col("away_team")
    is_home_win = pl.col("home_goals") > pl.col("away_goals")
    first_team = pl.min_horizontal(home, away)
    win_counts = (
        table.group_by(first=first_team, second=pl.max_horizontal(home, away))
        .agg((is_home_win == (home == first_team)).unique_counts().max().alias("win_count"))
        .get_column("win_count")
    )
    if team_count < 2 or len(win_counts) != team_count - 1:
        return None
    series_length = 2 * max(win_counts) - 1
    return PlayoffRules("league", team_count, (series_length,) * count_playoff_rounds(team_count))


def _build_default_playoffs(league_team_count: int) -> PlayoffRules:
    team_count = min(MAX_PLAYOFF_TEAM_COUNT, 2 ** max(1, league_team_count.bit_length() - 2))
    return PlayoffRules("league", team_count, (SERIES_LENGTH,) * count_playoff_rounds(team_count))


def is_nhl(teams: set[str], has_nhl_ids: bool) -> bool:
    """Other leagues share some codes (BOS, TOR), so a few teams also need NHL ids."""
    nhl_teams = {*rules.teams for rules in load_nhl_rules().seasons}
    return teams <= nhl_teams and (has_nhl_ids or len(teams) > len(nhl_teams) / 2)


def _infer_periods(events: pl.DataFrame) -> tuple[int, int]:
    """Return the number and length of regulation periods: those of most decided games."""
    default = SeasonRules(season=0, games_per_team=1)
    period_count, period_minutes = (
        events.group_by("game_id")
        .agg(pl.col("period").max(), (pl.col("period_seconds").max() / 60).ceil())
        .select(pl.col("period", "period_seconds").drop_nulls().mode().min().cast(pl.Int64))
        .row(0)
    )
    # In a few games, the most frequent last period can be an overtime.
    period_count = min(period_count or default.period_count, default.period_count)
    return period_count, 60 * (period_minutes or 0) or default.period_seconds
