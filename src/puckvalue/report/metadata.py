"""The description of a run that `index.html` embeds: `ReportMetadata` in `types.d.ts`."""

from collections.abc import Collection

import polars as pl

from puckvalue.report.bundles import GAMES_PER_SHARD, PLAYER_SHARD_COUNT
from puckvalue.report.glossary import build_glossary
from puckvalue.report.labels import METRICS, PAY_METRICS, POSITION_LABELS, WAR_COMPONENT_LABELS
from puckvalue.report.pages.splits import RATIOS
from puckvalue.report.pages.standings import RATING_COMPONENT_LABELS
from puckvalue.report.tables import RunTables


def build_metadata(run: RunTables, detailed_years: Collection[int]) -> dict[str, object]:
    seasons = reversed(run.list_seasons())
    date = pl.col("date").cast(pl.String)
    return {
        "method": run.labels.method,
        "reward": run.labels.reward,
        "unit": run.labels.unit,
        "glossary": build_glossary(run.labels, has_lineups=True),
        "glossaryWithoutLineups": build_glossary(run.labels, has_lineups=False),
        "headlineMetric": run.headline_metric,
        "positions": POSITION_LABELS,
        "warComponents": WAR_COMPONENT_LABELS,
        "teamRatingComponents": RATING_COMPONENT_LABELS,
        "ratios": RATIOS,
        "metrics": METRICS,
        "payMetrics": PAY_METRICS,
        "isSimulated": run.is_simulated,
        "gameCount": run.read_table("games", columns=("game_id",)).height,
        "gamesPerShard": GAMES_PER_SHARD,
        "playerShardCount": PLAYER_SHARD_COUNT,
        "seasons": [
            {
                "key": season.key,
                "label": season.label,
                "isDetailed": season.year in detailed_years,
                "dateRange": season.games.select(min=date.min(), max=date.max()).row(0, named=True),
                "hasSalaries": season.has_salaries,
                "hasLineups": season.read_table("player_seasons", "net")["net"].count() > 0,
                "regularSeasonKey": None if season.has_annual_tables else str(season.year),
            }
            for season in seasons
        ],
        "defaultSeasonKey": run.select_season().key,
    }
