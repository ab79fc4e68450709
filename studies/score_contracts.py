"""Score the contract models on the summers of 2016 to 2019, from earlier data only.

    python studies/score_contracts.py RUN_DIRECTORY

The run holds the NHL seasons from 2011-12 to 2019-20 and their salaries.
"""

import sys
import time
from dataclasses import replace

import polars as pl

import puckvalue as pv
from puckvalue.attribution.results import compute_equal_strength_results
from puckvalue.contracts.optimizer import build_roster_limits, list_candidates
from puckvalue.contracts.profiles import YEARS_LEFT
from puckvalue.contracts.queries import get_finances
from puckvalue.contracts.roster_selection import RosterLimits, iter_best_rosters
from puckvalue.evaluation.market import predict_signings, summarize_predictions
from puckvalue.evaluation.verdicts import compute_track_record

# The seasons that precede the scored summers.
SEASONS = range(2015, 2019)


def score_prices(run: pv.Run) -> pl.DataFrame:
    """Score the market model with all earlier seasons, and with only the last one."""
    tables = [run.table(name) for name in ("player_seasons", "ratings", "contracts")]
    predictions = {
        "all seasons": predict_signings(*tables).filter(pl.col("season").is_in(list(SEASONS))),
        "one season": pl.concat(
            predict_signings(
                *(table.filter(pl.col("season").is_between(season, season + 1)) for table in tables)
            )
            for season in SEASONS
        ),
    }
    return pl.concat(
        summarize_predictions(table).filter("is_forecast").with_columns(data=pl.lit(name))
        for name, table in predictions.items()
    )


def summarize_worth(verdicts: pl.DataFrame) -> pl.DataFrame:
    return verdicts.group_by("season", maintain_order=True).agg(
        pl.first("win_price"),
        worth_over_pay=pl.sum("worth") / pl.sum("cap_hit"),
        defencemen_in_top_20=(pl.col("position").top_k_by("worth", 20) == "D").sum(),
    )


def score_verdicts(run: pv.Run) -> pl.DataFrame:
    by_season, ratings, contracts = map(run.table, ("player_seasons", "ratings", "contracts"))
    contracts = contracts.filter(pl.col("season").is_in(list(SEASONS)))
    results = compute_equal_strength_results(run.games)
    return compute_track_record(by_season, ratings, contracts, results)


def compute_actual_wins(players: pl.DataFrame, limits: RosterLimits) -> float:
    """Sum next season's WAR, scaled down at a position whose ice time exceeds a team's."""
    available = pl.col("position").first().replace_strict(limits.toi_seconds)
    scale = (available / pl.sum("actual_seconds")).clip(upper_bound=1)
    return players.group_by("position").agg(wins=pl.sum("actual_war") * scale)["wins"].sum()


def compare_rosters(run: pv.Run, season: int) -> pl.DataFrame:
    """Give the optimiser each club's summer: the same contracts, roster size and money.

    The real roster is the club's 23 largest contracts after the summer's signings, without trades
    and players new to the league. Each free agent costs the cap hit that was really signed.
    """
    verdicts, years = (
        run.table(name).filter(season=season) for name in ("verdicts", "worth_by_year")
    )
    finances = get_finances(verdicts, season, run.rules)
    signings = (
        run.table("contracts")
        .filter(pl.col("length_years") - 1 == YEARS_LEFT, season=season + 1)
        .select("player_id", "signing_team", signed_cap_hit="cap_hit")
    )
    outcomes = run.table("ratings").filter(season=season + 1)
    outcomes = outcomes.select("player_id", actual_war="war", actual_seconds="toi_seconds")
    is_under_contract = pl.col("route") == "contract"
    rows = []
    for team in verdicts["team"].unique().sort():
        candidates = (
            list_candidates(verdicts, years, finances, team)
            .join(signings, on="player_id", how="left", maintain_order="left")
            .join(outcomes, on="player_id", how="left", maintain_order="left")
            .with_columns(
                cap_hit=pl.when(is_under_contract).then("cap_hit").otherwise("signed_cap_hit")
            )
            .drop_nulls("cap_hit")
        )
        real = candidates.filter(is_under_contract | (pl.col("signing_team") == team))
        real = real.top_k(finances.roster_size, by=["is_locked", "cap_hit", "player_id"])
        counts = dict(real["position"].value_counts().rows())
        limits = replace(
            build_roster_limits(finances, real["cap_hit"].sum()),
            size=real.height,
            minimum_counts={code: counts.get(code, 0) for code in "FDG"},
            maximum_counts={code: counts.get(code, 0) for code in "FDG"},
        )
        best = next(iter_best_rosters(candidates, limits))
        real = next(iter_best_rosters(real, limits))
        rows.append(
            {
                "season": season,
                "projected_gap": best["war"].dot(best["usage"]) - real["war"].dot(real["usage"]),
                "actual_gap": compute_actual_wins(best, limits) - compute_actual_wins(real, limits),
            }
        )
    return pl.DataFrame(rows)


def time_optimizer(run: pv.Run, season: int) -> pl.Series:
    """Return the CPU seconds of `optimize_roster` for each team that has a feasible roster."""
    seconds = []
    for team in run.table("verdicts").filter(season=season)["team"].unique().sort():
        start_time = time.process_time()
        try:
            pv.optimize_roster(run, team, season=season)
            seconds.append(time.process_time() - start_time)
        except pv.UsageError as error:
            print(team, error)
    return pl.Series(seconds)


def main(run: pv.Run) -> None:
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3)
    print(score_prices(run), summarize_worth(run.table("verdicts")), score_verdicts(run), sep="\n")
    rosters = pl.concat(compare_rosters(run, season) for season in SEASONS)
    print(rosters.group_by("season", maintain_order=True).mean())
    print(rosters.drop("season").describe(), (rosters["actual_gap"] > 0).mean(), sep="\n")
    print(time_optimizer(run, SEASONS[-1]).describe())


if __name__ == "__main__":
    main(pv.open_run(sys.argv[1]))
