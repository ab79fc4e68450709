"""`simulate`, the entry point of the package: games, salaries and ground-truth skills."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from puckvalue.concurrency import map_in_threads
from puckvalue.datasets.names import MAX_TEAMS
from puckvalue.datasets.players import (
    build_player_table,
    compute_passing_skills,
    compute_skills,
    generate_rosters,
    simulate_offseason,
    subtract_role_means,
)
from puckvalue.datasets.records import to_records
from puckvalue.datasets.salaries import build_salary_table, compute_salary_cap, sign_contracts
from puckvalue.datasets.season import Season, generate_rink_biases, simulate_season
from puckvalue.datasets.state import SKILL_COMPONENTS
from puckvalue.exceptions import UsageError
from puckvalue.preprocessing.assembly import assemble_games
from puckvalue.progress import track_progress
from puckvalue.schema.games import Games
from puckvalue.schema.records import Records
from puckvalue.schema.validation import validate_range


@dataclass(frozen=True)
class League:
    """A simulated league.

    Attributes
    ----------
    games
        The games, as `read_games` would return them.
    skills
        The ground truth, with one row per season and player: `skill` and its components, in goals
        per hour above average at even strength.
    salaries
        One contract per season and player.
    """

    games: Games
    skills: pl.DataFrame
    salaries: pl.DataFrame


def simulate(
    seasons: int = 2,
    teams: int = 32,
    games_per_team: int = 82,
    seed: int = 0,
    first_season: int = 2030,
    passes: bool = False,
) -> League:
    """Simulate a league whose players have known skill. Equal arguments give an identical league.

    Parameters
    ----------
    seasons
        The number of seasons, from 1 to 200.
    teams
        The number of teams: an even number from 2 to 64.
    games_per_team
        The number of regular-season games per team, from 1 to 180. Short playoffs follow.
    seed
        The seed of the random number generator.
    first_season
        The start year of the first season, from 1917 to 9000.
    passes
        Whether the games have passes and puck recoveries, and `skills` a `passing` component.

    Returns
    -------
    League
        The `games`, the true `skills` and the `salaries`.

    Raises
    ------
    UsageError
        If an argument is not an integer in its range, or `teams` is odd.
    """
    validate_range(1, 200, seasons=seasons)
    validate_range(2, MAX_TEAMS, teams=teams)
    validate_range(1, 180, games_per_team=games_per_team)
    validate_range(0, 2**64 - 1, seed=seed)
    validate_range(1917, 9000, first_season=first_season)
    if teams % 2:
        raise UsageError(f"teams must be even, because all teams play in each round; got {teams}.")
    rng = np.random.default_rng(seed)
    rink_biases = generate_rink_biases(teams, rng)
    players = generate_rosters(teams, first_season, rng)
    skills, salaries = [], []

    def iter_records(players: np.ndarray) -> Iterator[Records]:
        """Simulate each season in turn, and append to `skills` and `salaries`."""
        for season_index in track_progress("Simulating seasons", range(seasons)):
            year, salary_cap = int(first_season) + season_index, compute_salary_cap(season_index)
            players = sign_contracts(players, year, salary_cap, rng)
            passing_skills = compute_passing_skills(players, seed) if passes else None
            season = simulate_season(
                players, rink_biases, year, games_per_team, rng, passing_skills
            )
            yield to_records(season, players)
            skills.append(_build_skill_table(season, players, passing_skills))
            players = players.ravel()[season.lineups.final_rosters]
            salaries.append(build_salary_table(players, year, salary_cap))
            players = simulate_offseason(players, year + 1, rng)

    games = list(map_in_threads(assemble_games, iter_records(players)))
    return League(
        games=Games.concat(games),
        skills=pl.concat(skills).sort("season", "player_id"),
        salaries=pl.concat(salaries).sort("season", "player_id"),
    )


def _build_skill_table(
    season: Season, players: np.ndarray, passing_skills: np.ndarray | None
) -> pl.DataFrame:
    """Return the skills of the players with ice time, centred on each role's TOI-weighted mean."""
    dressed = season.lineups.dressed[season.schedule["round"][:, None], season.schedule["teams"]]
    toi_seconds = np.bincount(dressed.ravel(), season.games["toi_seconds"].ravel(), players.size)
    components, skills = list(SKILL_COMPONENTS), compute_skills(players, season.year)
    if passing_skills is not None:
        components, skills = [*components, "passing"], np.dstack([skills, passing_skills])
    skills = subtract_role_means(skills, toi_seconds.reshape(players.shape))
    return (
        build_player_table(players)
        .select(
            pl.lit(season.year, pl.Int32).alias("season"),
            "player_id",
            "name",
            "position",
            skill=skills.sum(axis=-1).ravel(),
            **dict(zip(components, skills.reshape(players.size, -1).T, strict=True)),
        )
        .filter(toi_seconds > 0)
    )
