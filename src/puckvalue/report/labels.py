"""Display names and units, which depend on a run's method and reward."""

from dataclasses import dataclass

import polars as pl

METRICS = {
    "direct": "Direct",
    "direct_per_hour": "Direct per 60",
    "collective": "Collective",
    "collective_per_hour": "Collective per 60",
    "net": "Net",
    "net_per_hour": "Net per 60",
}
_TOTAL_METRICS = {
    "direct": "Direct",
    "collective": "Collective",
    "net": "Net",
    "points": "Points",
    "plus_minus": "Plus-minus",
}
PAY_METRICS = (
    _TOTAL_METRICS
    | {f"{name}_per_game": f"{label} per game" for name, label in _TOTAL_METRICS.items()}
    | METRICS
)
RATING_UNIT = "goals per 60 above average"
POSITION_LABELS = {"F": "Forwards", "D": "Defenders", "G": "Goalies"}
# The components of WAR that are displayed. Each is in goals above the position's average.
WAR_COMPONENT_LABELS = {
    "even_strength_offense": "EV offence",
    "even_strength_defense": "EV defence",
    "power_play": "Power play",
    "penalty_kill": "Penalty kill",
    "penalties": "Penalties",
    "war_finishing": "Finishing",
    "goaltending": "Goaltending",
}

# Reward name: (unit of an impact, description of a team's state value).
_REWARD_LABELS = {
    "next_goal": ("goals", "chance of scoring the next goal"),
    "goal_difference": ("goals", "expected goal difference from here on"),
    "next_penalty": ("penalties", "chance of drawing the next penalty"),
    "win": ("wins", "chance of winning"),
}
_CUSTOM_REWARD_LABELS = ("reward points", "expected reward from here on")


@dataclass(frozen=True)
class Labels:
    """Display text for a run with the given `method` and `reward` settings."""

    method: str
    reward: str

    @property
    def unit(self) -> str:
        return _REWARD_LABELS.get(self.reward, _CUSTOM_REWARD_LABELS)[0]

    @property
    def value_description(self) -> str:
        return _REWARD_LABELS.get(self.reward, _CUSTOM_REWARD_LABELS)[1]

    @property
    def is_probability(self) -> bool:
        return self.value_description.startswith("chance")

    def format_axis_title(self, metric: str, period: str = "in a game") -> str:
        """Return a title such as "Direct (goals in a game)" or "Points (per game)"."""
        name, _, denominator = metric.replace("_per_hour", "_per_60").partition("_per_")
        unit = {"points": "", "plus_minus": "goals "}.get(name, f"{self.unit} ")
        return f"{PAY_METRICS[name]} ({unit}{f'per {denominator}' if denominator else period})"


def format_label(identifier: str) -> str:
    """Convert an identifier such as "missed_shot" to "Missed shot"."""
    return identifier.replace("_", " ").capitalize()


def format_label_column(column: str, categories: tuple[str, ...]) -> pl.Expr:
    """Apply `format_label` to `column`, as an enum. Values outside `categories` become null."""
    labels = {category: format_label(category) for category in categories}
    dtype = pl.Enum(list(labels.values()))
    return pl.col(column).replace_strict(labels, default=None, return_dtype=dtype)
