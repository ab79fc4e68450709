"""Resolution of a user's query to one player or one game."""

from collections.abc import Sequence

import polars as pl
lazy from rapidfuzz import process

from puckvalue.exceptions import UsageError
from puckvalue.identity.name_matching import is_same_name, transliterate_name
from puckvalue.identity.names import normalize_team_code

# Players by name or id.
type PlayerQueries = Sequence[str | int] | str | int

_MAX_LISTED_PLAYERS = 8


def find_player(players: pl.DataFrame, query: str | int) -> int:
    """Return the id of the only player who matches `query`, or raise `UsageError`.

    The first of these that matches any player decides: id, full name, whole words of the name,
    prefixes of its words, another spelling of the name. "Surname, Given name" is accepted too.
    """
    text = str(query).strip()
    matches = players.filter(pl.col("player_id").cast(pl.String) == text)
    if matches.height == 1:
        return int(matches["player_id"][0])
    surname, _, given_name = text.partition(",")
    terms = transliterate_name(f"{given_name} {surname}").split()
    names = [transliterate_name(name or "") for name in players["name"]]
    predicates = (
        lambda words: words == terms,
        lambda words: set(terms) <= set(words),
        lambda words: all(any(word.startswith(term) for word in words) for term in terms),
        lambda words: is_same_name(" ".join(words), " ".join(terms)),
    )
    for is_match in predicates:
        if matches.is_empty() and terms:
            mask = pl.Series([is_match(name.split()) for name in names], dtype=pl.Boolean)
            matches = players.filter(mask)
    if matches.height == 1:
        return int(matches["player_id"][0])
    if matches.height:
        raise UsageError(f"{text!r} could be {_format_players(matches)}. Give the full name or id.")
    if not any(names):
        raise UsageError(f"No player has the id {text!r}, and these games give no names.")
    nearest = players[[index for *_, index in process.extract(" ".join(terms), names, limit=3)]]
    raise UsageError(f"No player is called {text!r}. Nearest: {_format_players(nearest)}.")


def find_players(players: pl.DataFrame, queries: PlayerQueries) -> list[int]:
    """Return the result of `find_player` for each of `queries`."""
    return [
        find_player(players, query)
        for query in ([queries] if isinstance(queries, str | int) else queries)
    ]


def find_game(games: pl.DataFrame, *terms: str | int) -> int:
    """Return the id of the latest game that matches every term: a game id, team code or date."""
    for term in (str(term).strip() for term in terms):
        is_match = pl.any_horizontal(
            pl.col("game_id", "date").cast(pl.String) == term,
            pl.col("home_team", "away_team") == normalize_team_code(pl.lit(term)),
        )
        if games.filter(is_match).is_empty():
            example = games.row(-1, named=True)
            teams = ", ".join(pl.concat([games["home_team"], games["away_team"]]).unique().sort())
            raise UsageError(
                f"No game fits {' '.join(map(str, terms))!r}. Give an id ({example['game_id']}), "
                f"a date ({example['date']}), a team ({teams}), or a date and a team."
            )
        games = games.filter(is_match)
    return int(games.sort("date", "game_id")["game_id"][-1])


def _format_players(players: pl.DataFrame) -> str:
    rows = players.head(_MAX_LISTED_PLAYERS).select("name", "position", "player_id").iter_rows()
    text = ", ".join(
        f"{name} ({position or '?'}, {player_id})" for name, position, player_id in rows
    )
    return text + (" and others" if players.height > _MAX_LISTED_PLAYERS else "")
