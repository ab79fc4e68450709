"""The fitted constants of the team models, which `studies/fit_team_defaults.py` regenerates."""

from functools import cache
from importlib.resources import files

import msgspec

DEFAULTS_FILE = "defaults.json"
DEFAULT_SIMULATION_COUNT = 10_000


class GamePrior(msgspec.Struct, frozen=True):
    """The prior of one game model."""

    # By feature: the goals of home advantage for a unit of it, and its mean square.
    coefficients: dict[str, float]
    mean_squares: dict[str, float]
    # The log-odds of a win for each goal of expected goal difference.
    link_slope: float


class InGameParameters(msgspec.Struct, frozen=True):
    """One team's goals per hour."""

    # By phase of regulation, then by the team's lead.
    regulation_rates: list[list[float]]
    overtime_rate: float
    # Goals for less goals against, with one skater more.
    power_play_net_rate: float


class TeamParameters(msgspec.Struct, frozen=True):
    """Hyperparameters and priors of the game model, the season simulation and the in-game model."""

    # The mean ice time of a team's skaters in a game.
    skater_hours: float
    # A team's mean residual decays by its games, and is shrunk by `residual_prior_games`.
    residual_half_life_games: float
    residual_prior_games: float
    # The recency of the line-ups that are averaged into a team's rating.
    lineup_half_life_games: float
    # By model: `daily`, `preseason` and `lineup_test`.
    priors: dict[str, GamePrior]
    # Of both teams in a game, and its change for each goal of their combined offense less defense.
    total_goals: float
    pace_slope: float
    # Of a game between equal teams.
    overtime_probability: float
    shootout_fraction: float
    # The fraction of a team's rating that holds for the rest of its season, and for the next one.
    season_persistence: float
    offseason_persistence: float
    # The standard deviation of strength before a season, with and without earlier games, and the
    # precision that each game of the season adds.
    preseason_sd_goals: float
    unrated_sd_goals: float
    precision_per_game: float
    in_game: InGameParameters


@cache
def load_team_parameters() -> TeamParameters:
    """Return the parameters shipped with the package."""
    content = (files(__package__) / DEFAULTS_FILE).read_bytes()
    return msgspec.json.decode(content, type=TeamParameters)
