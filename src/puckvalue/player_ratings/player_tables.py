"""All player tables of a run, computed one season at a time."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from puckvalue.attribution.player_games import compute_season_attribution
from puckvalue.attribution.player_seasons import player_seasons
from puckvalue.attribution.valued_seasons import iter_valued_seasons
from puckvalue.player_ratings.daily import advance_season
from puckvalue.player_ratings.lines import build_unit_tables
from puckvalue.player_ratings.on_ice_tables import build_on_ice_tables
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import SeasonData, build_season_data
from puckvalue.player_ratings.season_ratings import RatedSeason
from puckvalue.player_ratings.serialization import deserialize_rating_model, serialize_rating_model
from puckvalue.player_ratings.war import SeasonWar, compute_season_war
from puckvalue.schema.games import Games

type Tables = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class PreparedSeason:
    """What a season's player tables need that does not depend on earlier seasons."""

    data: SeasonData
    war: SeasonWar
    tables: Tables


def prepare_season(games: Games, actions: pl.DataFrame) -> PreparedSeason:
    """Attribute one season's `actions`, split its `games` into stints, and compute its WAR."""
    [(games, events)] = iter_valued_seasons(games, actions)
    parameters = load_default_parameters()
    credits, by_game = compute_season_attribution(games, events)
    data = build_season_data(games, events, parameters)
    war = compute_season_war(data, parameters)
    tables = {
        "credits": credits,
        "player_games": by_game,
        "player_seasons": player_seasons(by_game),
        "war": war.totals,
        "game_war": war.by_game,
    }
    return PreparedSeason(data, war, tables | build_on_ice_tables(data))


def build_season_tables(
    previous_state: Mapping[str, pl.DataFrame] | None, prepared: PreparedSeason
) -> tuple[Tables, Tables]:
    """Return one season's player tables, and the rating model's state after that season.

    `previous_state` is the state that the previous season returned, or None for the first season.
    """
    model, pregame_ratings = advance_season(deserialize_rating_model(previous_state), prepared.data)
    season = RatedSeason(prepared.data, model, prepared.war, pregame_ratings)
    rating_table = season.tabulate_ratings()
    tables = {"ratings": rating_table, "pregame_ratings": pregame_ratings}
    tables |= build_unit_tables(season, rating_table)
    return prepared.tables | tables, serialize_rating_model(model)
