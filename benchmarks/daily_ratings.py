"""Updating the ratings every day of a season, against refitting scikit-learn's `Ridge` every day.

python benchmarks/daily_ratings.py SEASON_DIRECTORY

`Ridge` gets the same stints, columns and six targets, already built. It is timed on every tenth
day, and its total is scaled to all days. The ratings' time includes the box-score features.
"""

import sys
import time

import numpy as np
from sklearn.linear_model import Ridge

import puckvalue as pv
from puckvalue.player_ratings.daily import advance_season, build_stint_rows
from puckvalue.player_ratings.model import RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.rapm import build_design, swap_sides
from puckvalue.player_ratings.season_data import SeasonData, iter_season_data

DAY_STRIDE = 10


def time_ridge(data: SeasonData, model: RatingModel) -> float:
    """Return the estimated seconds of a fit on each day's earlier stints."""
    stints = np.flatnonzero(~data.stints.is_net_empty.any(axis=1))
    rows = build_stint_rows(data, stints, model, np.arange(data.players.height))
    design = build_design(rows.columns, len(model.rapm.moments))
    rates = np.hstack([rows.outcomes, swap_sides(rows.outcomes)]) / rows.hours[:, None]
    row_days = data.games["day"].to_numpy()[data.stint_games[stints]].repeat(2)
    days, durations = np.unique(row_days), []
    for day in days[DAY_STRIDE // 2 :: DAY_STRIDE]:
        is_earlier = row_days < day
        arguments = design[is_earlier], rates[is_earlier], rows.hours[is_earlier]
        start = time.perf_counter()
        Ridge(alpha=model.parameters.rapm_penalty_hours[0]).fit(*arguments)
        durations.append(time.perf_counter() - start)
    return float(np.mean(durations)) * len(days)


def main() -> None:
    games = pv.read_games(sys.argv[1])
    data = next(iter_season_data(games, pv.fit(games).rate(games)))
    start = time.perf_counter()
    model, _ = advance_season(RatingModel.from_parameters(load_default_parameters()), data)
    seconds = time.perf_counter() - start
    ridge_seconds = time_ridge(data, model)
    print(f"ratings {seconds:.1f} s, Ridge {ridge_seconds:.0f} s: {ridge_seconds / seconds:.0f}x")


if __name__ == "__main__":
    main()
