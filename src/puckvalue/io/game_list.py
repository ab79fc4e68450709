"""The NHL's list of a season's games, which the downloader caches and `read_schedule` reads."""

from datetime import date

import msgspec

# The file is hidden so that `read_games` skips it.
GAME_LIST_NAME = ".game-list.json.gz"


class ListedGame(msgspec.Struct, frozen=True, rename="camel"):
    """A row of the game list."""

    id: int
    game_date: date | None = None
    home_team_id: int | None = None
    visiting_team_id: int | None = None
