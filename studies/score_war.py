"""Score a stored run's WAR and projections, and list each season's best and worst players.

    python studies/score_war.py RUN_DIRECTORY

The run holds the NHL seasons from 2011-12 to 2019-20.
"""

import sys

import polars as pl

import puckvalue as pv
from puckvalue.player_ratings.projection import project_ratings

PROJECTED_SEASONS = range(2016, 2020)
# The baseline's weights on the seasons one, two and three years earlier.
BASELINE_WEIGHTS = (1.0, 0.6, 0.35)
MIN_TOI_SECONDS = 500 * 60
KEY = ("season", "player_id")


def score_team_totals(run: pv.Run) -> pl.DataFrame:
    """Regress goal difference, shootouts aside, on the team's total less the season's mean."""
    goals = (
        run.scan("events")
        .filter(event_type="goal", is_shootout=False)
        .join(run.scan("games").filter(is_playoff=False), on="game_id")
        .collect()
    )
    margins = pl.concat(
        goals.select("season", team=f"{side}_team", margin=2 * (pl.col("side") == side) - 1.0)
        for side in ("home", "away")
    )
    teams = (
        run.table("war")
        .group_by("season", "team")
        .agg(total=pl.sum("goals_above_replacement"))
        .join(margins.group_by("season", "team").sum(), on=["season", "team"])
        .with_columns(centered=pl.col("total") - pl.mean("total").over("season"))
    )
    return teams.select(
        correlation=pl.corr("centered", "margin"),
        slope=pl.cov("centered", "margin") / pl.var("centered"),
        uncentered_correlation=pl.corr("total", "margin"),
    )


def score_repeatability(ratings: pl.DataFrame) -> pl.DataFrame:
    skaters = ratings.filter(pl.col("position") != "G", pl.col("toi_seconds") >= MIN_TOI_SECONDS)
    pairs = skaters.join(skaters.with_columns(pl.col("season") - 1), on=KEY)
    return pairs.select(repeatability=pl.corr("war", "war_right"), count=pl.len())


def score_projections(ratings: pl.DataFrame) -> pl.DataFrame:
    """Compare projections and a weighted mean with next season's WAR, all per 82 team games."""
    outcomes = ratings.select(*KEY, actual=pl.col("war") * 82 / pl.col("team_games"))
    baselines = (
        pl.concat(
            outcomes.with_columns(pl.col("season") + lag, weight=weight)
            for lag, weight in enumerate(BASELINE_WEIGHTS, start=1)
        )
        .group_by(KEY)
        .agg(baseline=pl.col("weight").dot("actual") / pl.sum("weight"))
    )
    projections = pl.concat(project_ratings(ratings, season - 1, 1) for season in PROJECTED_SEASONS)
    errors = pl.col("war", "baseline") - pl.col("actual")
    return (
        projections.join(outcomes, on=KEY)
        .join(baselines, on=KEY)
        .group_by("position")
        .agg(
            (errors**2).mean().sqrt().name.suffix("_rmse"),
            coverage=pl.col("actual").is_between("war_lower", "war_upper").mean(),
        )
        .sort("position")
    )


def main(run: pv.Run) -> None:
    ratings = run.table("ratings")
    for table in (score_team_totals(run), score_repeatability(ratings), score_projections(ratings)):
        print(table.write_csv(float_precision=3))
    for (season,), players in ratings.group_by("season", maintain_order=True):
        rows = players.sort("war", descending=True).select("name", "position", "war").rows()
        for label, selected in (("top", rows[:10]), ("bottom", rows[:-11:-1])):
            names = (f"{name} ({position}) {war:.1f}" for name, position, war in selected)
            print(season, label, ", ".join(names))


if __name__ == "__main__":
    main(pv.open_run(sys.argv[1]))
