"""The player population: talent, aging, retirement and free agency.

`players` is a PLAYER_DTYPE array of shape (team, roster spot). Each roster spot has a fixed role,
so a move between teams is a swap within a column.
"""

import numpy as np
import polars as pl

from puckvalue.datasets.names import generate_player_name
from puckvalue.datasets.state import DEFENCE, FINISHING, OFFENCE, SAVING, SKILL_COMPONENTS

# Roles.
(
    CENTRE,
    WINGER,
    DEFENCEMAN,
    GOALIE,
) = range(4)
ROSTER_ROLES = np.repeat([CENTRE, WINGER, DEFENCEMAN, GOALIE], [6, 10, 8, 3])
ROSTER_POSITIONS = np.array(["F", "F", "D", "G"])[ROSTER_ROLES]
ROSTER_DETAILED_POSITIONS = np.repeat(["C", "LW", "RW", "D", "G"], [6, 5, 5, 8, 3])
FIRST_PLAYER_ID = 1_000_001

PLAYER_DTYPE = np.dtype(
    [
        ("player_id", "i4"),
        ("birth_date", "M8[D]"),
        ("talent", "f8", (len(SKILL_COMPONENTS),)),  # Z-scores, before the aging curve.
        ("scouting_error", "f8"),  # A z-score: how far coaches and managers overrate the player.
        ("cap_hit", "f8"),
        ("is_entry_level", "?"),
        ("length_years", "i4"),
        ("expiry_year", "i4"),
        ("signing_age", "i4"),
    ]
)

# In goals per hour, by role and skill component.
SKILL_STANDARD_DEVIATIONS = np.array(
    [
        [0.15, 0.10, 0.08, 0.03, 0.025, 0.0],
        [0.15, 0.10, 0.08, 0.00, 0.025, 0.0],
        [0.13, 0.14, 0.025, 0.00, 0.025, 0.0],
        [0.00, 0.00, 0.00, 0.00, 0.000, 0.17],
    ]
)
PASSING_STANDARD_DEVIATION = 0.12
SCOUTING_ERROR_GOALS_PER_HOUR = 0.11
# Between seasons, `talent` and `scouting_error` follow a unit-variance AR(1) process.
AUTOCORRELATION = 0.92
PEAK_AGE = 26.5


def generate_rosters(team_count: int, season: int, rng: np.random.Generator) -> np.ndarray:
    ages = rng.triangular(19, 24, 38, team_count * len(ROSTER_ROLES))
    return _generate_players(FIRST_PLAYER_ID, ages, season, rng).reshape(team_count, -1)


def simulate_offseason(players: np.ndarray, season: int, rng: np.random.Generator) -> np.ndarray:
    """Return the players at the start of `season`, after drift, retirements and free agency."""
    players = players.copy()
    for field in ("talent", "scouting_error"):
        innovations = rng.normal(0, np.sqrt(1 - AUTOCORRELATION**2), players[field].shape)
        players[field] = AUTOCORRELATION * players[field] + innovations
    is_free_agent = players["expiry_year"] <= season
    logit = (compute_ages(players, season) - 32) / 2.5 - 5 * compute_reputation(players, season)
    is_retiring = is_free_agent & (rng.random(players.shape) < 0.12 + 0.88 / (1 + np.exp(-logit)))
    next_id, rookie_ages = players["player_id"].max() + 1, rng.uniform(19, 23.5, is_retiring.sum())
    players[is_retiring] = _generate_players(next_id, rookie_ages, season, rng)
    is_moving = is_free_agent & ~is_retiring & (rng.random(players.shape) < 0.5)
    for spot in range(len(ROSTER_ROLES)):
        teams = np.flatnonzero(is_moving[:, spot])
        players[teams, spot] = players[rng.permutation(teams), spot]
    return players


def compute_ages(players: np.ndarray, season: int) -> np.ndarray:
    """Return the ages in years on the opening day of `season`."""
    return (get_opening_day(season) - players["birth_date"]).astype(float) / 365.25


def compute_skills(players: np.ndarray, season: int) -> np.ndarray:
    """Return goals per hour above the role's mean, with shape (team, roster spot, component)."""
    talent = players["talent"].copy()
    talent[..., FINISHING] = 0.4 * talent[..., OFFENCE] + 0.92 * talent[..., FINISHING]
    age_effect = -0.011 * (compute_ages(players, season) - PEAK_AGE) ** 2
    talent[..., [OFFENCE, DEFENCE, FINISHING, SAVING]] += age_effect[..., None]
    skills = talent * SKILL_STANDARD_DEVIATIONS[ROSTER_ROLES]
    return subtract_role_means(skills, np.ones(players.shape))


def compute_passing_skills(players: np.ndarray, seed: int) -> np.ndarray:
    """Return goals per hour above the role's mean, constant over a career, shaped as `players`."""
    talent = [
        np.random.default_rng([seed, player_id]).normal()
        for player_id in players["player_id"].ravel().tolist()
    ]
    skills = (
        np.reshape(talent, players.shape) * PASSING_STANDARD_DEVIATION * (ROSTER_ROLES != GOALIE)
    )
    return subtract_role_means(skills, np.ones(players.shape))


def subtract_role_means(skills: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return `skills` less the mean of each role, weighted by `weights`."""
    skills = skills.copy()
    for role in np.unique(ROSTER_ROLES):
        has_role = role == ROSTER_ROLES
        skills[:, has_role] -= np.average(skills[:, has_role], (0, 1), weights[:, has_role])
    return skills


def compute_reputation(players: np.ndarray, season: int) -> np.ndarray:
    """Return skill in goals per hour as teams estimate it: noisy, and underweighting defence."""
    skills = compute_skills(players, season)
    error = SCOUTING_ERROR_GOALS_PER_HOUR * players["scouting_error"]
    return skills.sum(axis=-1) - 0.4 * skills[..., DEFENCE] + error


def build_player_table(players: np.ndarray) -> pl.DataFrame:
    player_ids = players["player_id"].ravel()
    return pl.DataFrame(
        {
            "player_id": player_ids,
            "name": [generate_player_name(player_id) for player_id in player_ids.tolist()],
            "position": np.tile(ROSTER_POSITIONS, len(players)).tolist(),
            "birth_date": players["birth_date"].ravel(),
            "detailed_position": np.tile(ROSTER_DETAILED_POSITIONS, len(players)).tolist(),
            # Three in five shoot left. Handedness has no effect on play.
            "handedness": np.where(player_ids % 5 < 3, "L", "R").tolist(),
        }
    )


def get_opening_day(season: int) -> np.datetime64:
    return np.datetime64(f"{season}-10-01")


def _generate_players(
    first_id: int, ages: np.ndarray, season: int, rng: np.random.Generator
) -> np.ndarray:
    players = np.zeros(len(ages), PLAYER_DTYPE)
    players["player_id"] = first_id + np.arange(len(ages))
    players["birth_date"] = get_opening_day(season) - (365.25 * ages).astype("m8[D]")
    players["talent"] = rng.normal(size=players["talent"].shape)
    players["scouting_error"] = rng.normal(size=len(ages))
    return players
