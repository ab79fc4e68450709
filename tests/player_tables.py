"""The player tables of all seasons, without a stored run."""

import polars as pl

from puckvalue.player_ratings.player_tables import build_season_tables, prepare_season


def build_player_tables(games, actions):
    seasons, state = [], None
    for season in games.iter_seasons():
        tables, state = build_season_tables(state, prepare_season(season, actions))
        seasons.append(tables)
    return {name: pl.concat(tables[name] for tables in seasons) for name in seasons[0]}
