"""The index of players and teams that the search box queries."""

import polars as pl

from puckvalue.report.serialization import DataBundle
from puckvalue.report.tables import RunTables
from puckvalue.schema.constants import SIDES

# Search keywords only: pages display the code, which another league may use for another team.
_TEAM_KEYWORDS = {
    "ANA": "Anaheim Ducks",
    "ARI": "Arizona Coyotes",
    "ATL": "Atlanta Thrashers",
    "BOS": "Boston Bruins",
    "BUF": "Buffalo Sabres",
    "CAR": "Carolina Hurricanes",
    "CBJ": "Columbus Blue Jackets",
    "CGY": "Calgary Flames",
    "CHI": "Chicago Blackhawks",
    "COL": "Colorado Avalanche",
    "DAL": "Dallas Stars",
    "DET": "Detroit Red Wings",
    "EDM": "Edmonton Oilers",
    "FLA": "Florida Panthers",
    "LAK": "Los Angeles Kings",
    "MIN": "Minnesota Wild",
    "MTL": "Montreal Canadiens",
    "NJD": "New Jersey Devils",
    "NSH": "Nashville Predators",
    "NYI": "New York Islanders",
    "NYR": "New York Rangers",
    "OTT": "Ottawa Senators",
    "PHI": "Philadelphia Flyers",
    "PHX": "Phoenix Coyotes",
    "PIT": "Pittsburgh Penguins",
    "SEA": "Seattle Kraken",
    "SJS": "San Jose Sharks",
    "STL": "St. Louis Blues",
    "TBL": "Tampa Bay Lightning",
    "TOR": "Toronto Maple Leafs",
    "UTA": "Utah Mammoth",
    "VAN": "Vancouver Canucks",
    "VGK": "Vegas Golden Knights",
    "WPG": "Winnipeg Jets",
    "WSH": "Washington Capitals",
}


def build_directory(run: RunTables, careers: pl.DataFrame) -> DataBundle:
    """Return the players, by descending career games, and the teams, each with its `seasons`."""
    players = careers.group_by("player_id").agg(
        pl.last("name", "detailed_position", "teams"), pl.sum("games_played"), seasons="season"
    )
    team_seasons = pl.concat(
        season.games.select(team=f"{side}_team", season=pl.lit(season.key))
        for season in run.list_seasons()
        for side in SIDES
    )
    keywords = pl.col("team").replace_strict(_TEAM_KEYWORDS, default="")
    teams = team_seasons.group_by("team").agg(seasons=pl.col("season").unique(maintain_order=True))
    return {
        "players": players.sort(-pl.col("games_played"), "player_id").drop("games_played"),
        "teams": teams.sort("team").with_columns(name=pl.format("{} {}", "team", keywords)),
    }
