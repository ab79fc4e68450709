"""A season's game list: the finished games, and the dates on which their records become stable."""

from datetime import date, timedelta

from puckvalue.download.decoding import Page, decode_json
from puckvalue.io.game_list import ListedGame
from puckvalue.schema.seasons import PLAYOFFS, REGULAR_SEASON, extract_game_type, extract_season

FINAL_STATE_IDS = (6, 7)
# The league completes a game's records on the next day. Add one day for time zones, and one more
# as a margin.
REVISION_WINDOW = timedelta(days=3)


class Game(ListedGame, frozen=True):
    """A listed game, with its state and score. Only `id` is used in file names and URLs."""

    game_state_id: int | None = None
    period: int | None = None
    home_score: int | None = None
    visiting_score: int | None = None

    @property
    def stable_date(self) -> date:
        """A response downloaded before this date may still be revised."""
        season_end = get_season_end(extract_season(self.id))
        return min(self.game_date or date.max, season_end) + REVISION_WINDOW

    @property
    def is_finished(self) -> bool:
        """True for a final state, and for an old game with a score that was never marked final."""
        is_stable = self.stable_date <= date.today()
        has_score = bool(self.home_score or self.visiting_score)
        return self.game_state_id in FINAL_STATE_IDS or (has_score and is_stable)


def parse_finished_games(game_list: bytes, season: int) -> list[Game]:
    """Return the distinct finished regular-season and playoff games of `season`, sorted by id."""
    games = {
        game.id: game
        for game in decode_json(game_list, Page[Game]).data
        if extract_season(game.id) == season
        and extract_game_type(game.id) in (REGULAR_SEASON, PLAYOFFS)
        and game.is_finished
    }
    return [games[game_id] for game_id in sorted(games)]


def get_season_end(season: int) -> date:
    """Return an upper bound on the date of the last game. The latest so far is 2020-09-28."""
    return date(season + 1, 10, 1)
