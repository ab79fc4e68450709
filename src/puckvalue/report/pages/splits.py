"""On-ice counts by player, team, strength and teammate, and the rows behind a range of games."""

from itertools import combinations

import polars as pl
import polars.selectors as cs

from puckvalue.attribution.on_ice_counts import (
    COUNT_COLUMNS,
    COUNT_PAIRS,
    ON_ICE_METRICS,
    PERCENTAGE_COLUMNS,
    sum_on_ice_counts,
)
from puckvalue.player_ratings.on_ice_tables import SKATER_COLUMNS
from puckvalue.report.labels import WAR_COMPONENT_LABELS
from puckvalue.report.tables import SeasonTables, select_optional
from puckvalue.schema.constants import SECONDS_PER_HOUR
from puckvalue.splits.player_splits import TEAMMATE_SPLITS
from puckvalue.splits.totals import ALL_STRENGTHS, DEFAULT_STRENGTH

MAX_TEAMMATES = 12
# The leaders page is embedded in `index.html`, so it has only these of `ON_ICE_METRICS`.
SUMMARY_METRICS = (*PERCENTAGE_COLUMNS, "xgf_per_60", "xga_per_60")
# A static page cannot precompute every range of games. It sums the columns of `select_appearances`,
# and then derives each of these as scale * numerator / sum(denominators).
RATIOS: dict[str, tuple[float, str, tuple[str, ...]]] = {
    **{
        name: (100, pair[0], pair)
        for name, pair in zip(PERCENTAGE_COLUMNS, COUNT_PAIRS.values(), strict=True)
    },
    **{
        f"{name}_per_60": (SECONDS_PER_HOUR, name, ("on_ice_seconds",))
        for name in COUNT_PAIRS["expected_goals"]
    },
    **{f"{name}_per_hour": (60, name, ("minutes",)) for name in ("direct", "net", "collective")},
    "points_per_60": (60, "points", ("minutes",)),
    "save_percentage": (1, "saves", ("shots_faced",)),
}

_APPEARANCE_KEY = ("game_id", "player_id")
_AMOUNTS = ("on_ice_seconds", *COUNT_COLUMNS)
_ROUNDED_METRICS = pl.col(ON_ICE_METRICS).round(3)
_GAME_COLUMNS = (
    "goals",
    "assists",
    "points",
    "expected_goals",
    "direct",
    "net",
    "collective",
    "starts",
    "shots_faced",
    "goals_against",
    "goals_saved",
)


def add_five_on_five_metrics(season: SeasonTables, rows: pl.DataFrame, *key: str) -> pl.DataFrame:
    """Join `SUMMARY_METRICS` to `rows` on `key`, which is "player_id" and optionally "team"."""
    if not season.run.has_table("game_on_ice"):
        return rows
    teams = season.player_games.select(*_APPEARANCE_KEY, "team").join(
        rows, on=key, how="semi", maintain_order="left"
    )
    counts = _read_five_on_five_counts(season).join(
        teams, on=_APPEARANCE_KEY, maintain_order="left"
    )
    totals = sum_on_ice_counts(counts, *key).select(*key, pl.col(SUMMARY_METRICS).round(3))
    return rows.join(totals, on=key, how="left", maintain_order="left")


def sum_by_team(season: SeasonTables) -> pl.DataFrame:
    """Return each team's 5v5 `PERCENTAGE_COLUMNS`."""
    if not season.run.has_table("game_units"):
        return pl.DataFrame()
    return sum_on_ice_counts(_read_units(season), "team").select("team", *PERCENTAGE_COLUMNS)


def sum_by_strength(season: SeasonTables) -> pl.DataFrame:
    """Return each skater's `ON_ICE_METRICS` at each strength, and at all of them."""
    if not season.run.has_table("game_on_ice"):
        return pl.DataFrame()
    counts = season.read_game_table("game_on_ice")
    return pl.concat(
        sum_on_ice_counts(rows, "player_id", "strength").select(
            "player_id", pl.col("strength").cast(pl.String), _ROUNDED_METRICS
        )
        for rows in (counts, counts.with_columns(strength=pl.lit(ALL_STRENGTHS)))
    )


def sum_by_teammate(season: SeasonTables) -> pl.DataFrame:
    """Return the rows of `split_by_teammate` for each skater's `MAX_TEAMMATES` most frequent ones.

    The counts apart are each one's total with the teams that they shared, less those together.
    """
    if not season.run.has_table("game_units"):
        return pl.DataFrame()
    amounts, key = pl.col(_AMOUNTS), ("player_id", "teammate_id")

    def sum_amounts(rows: pl.DataFrame, *names: str) -> pl.DataFrame:
        return sum_on_ice_counts(rows, *names).select(*names, amounts)

    # An integer key groups faster than the team's code.
    teams = season.player_games["team"].drop_nulls().unique().sort()
    units = _read_units(season).with_columns(pl.col("team").cast(pl.Enum(teams)).to_physical())
    units = sum_amounts(units, "team", *SKATER_COLUMNS)
    unordered_pairs = pl.concat(
        units.select(
            "team",
            amounts,
            player_id=pl.min_horizontal(names),
            teammate_id=pl.max_horizontal(names),
        )
        for names in combinations(SKATER_COLUMNS, 2)
    )
    pairs = sum_amounts(unordered_pairs, "team", *key)
    pairs = pl.concat([pairs, pairs.with_columns(player_id="teammate_id", teammate_id="player_id")])
    skaters = pl.concat(units.select("team", amounts, player_id=name) for name in SKATER_COLUMNS)
    totals = sum_amounts(skaters, "team", "player_id")
    rank = pl.col("shared_seconds").rank("dense", descending=True).over("player_id")
    together = (
        pairs.sort("team", *key)
        .with_columns(shared_seconds=pl.sum("on_ice_seconds").over(key))
        .filter(rank <= MAX_TEAMMATES)
    )
    apart = [
        together.join(
            totals.rename({"player_id": name}),
            on=["team", name],
            suffix="_total",
            maintain_order="left",
        ).with_columns(
            (pl.col(f"{column}_total") - pl.col(column)).alias(column) for column in _AMOUNTS
        )
        for name in key
    ]
    splits = pl.concat(
        rows.select(*key, amounts, split=pl.lit(name, pl.Enum(TEAMMATE_SPLITS)))
        for name, rows in zip(TEAMMATE_SPLITS, (together, *apart), strict=True)
    )
    return (
        sum_on_ice_counts(splits, *key, "split")
        .filter(pl.col("on_ice_seconds") > 0)
        .select(*key, "split", pl.col("on_ice_seconds", *SUMMARY_METRICS).round(3))
    )


def select_appearances(season: SeasonTables) -> pl.DataFrame:
    """Return the additive columns of each appearance, in playing order for each player."""
    games = season.player_games
    rows = games.sort("player_id", "game_number").select(
        *_APPEARANCE_KEY,
        pl.col("date", "team"),
        *select_optional(games, *_GAME_COLUMNS),
        games_played=1,
        minutes=pl.col("toi_seconds") / 60,
    )
    tables = []
    if season.run.has_table("game_war"):
        war = season.read_table("game_war")
        war = war.rename({"finishing": "war_finishing"})
        tables.append(war.select(*_APPEARANCE_KEY, "war", *WAR_COMPONENT_LABELS))
    if season.run.has_table("game_on_ice"):
        tables.append(_read_five_on_five_counts(season).select(*_APPEARANCE_KEY, *_AMOUNTS))
    for table in tables:
        rows = rows.join(table, on=_APPEARANCE_KEY, how="left", maintain_order="left")
    return rows.drop("game_id").with_columns(
        cs.float().cast(pl.Float64).round(4),
        cs.boolean().cast(pl.Int8),
        saves=pl.col("shots_faced") - pl.col("goals_against"),
    )


def _read_five_on_five_counts(season: SeasonTables) -> pl.DataFrame:
    return season.read_game_table("game_on_ice", pl.col("strength") == DEFAULT_STRENGTH)


def _read_units(season: SeasonTables) -> pl.DataFrame:
    key = ["game_id", SKATER_COLUMNS[0]]
    teams = season.player_games.select("game_id", pl.col("player_id").alias(key[1]), "team")
    units = season.read_game_table("game_units")
    return units.join(teams, on=key, maintain_order="left")
