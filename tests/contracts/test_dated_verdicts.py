import polars as pl
import pytest

import puckvalue as pv


@pytest.mark.slow
def test_compute_run_verdicts_mid_season_resumes_the_stored_ratings(
    league, league_actions, run_with_salaries
):
    as_of = league.games.games.filter(season=2031)["date"].sort()[60]
    verdicts = pv.compute_run_verdicts(run_with_salaries, as_of).filter(season=2031)
    ratings = pv.ratings(league.games, league_actions, as_of)
    both = verdicts.join(ratings, on=["season", "player_id"])
    assert both.height > 100
    assert both.select((pl.col("level") - pl.col("rating")).abs().max()).item() < 1e-9
