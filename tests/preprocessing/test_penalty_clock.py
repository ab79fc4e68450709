import polars as pl
import pytest

import puckvalue as pv

# Each case is a list of (game second, side, player id, minutes), where null minutes denote a goal,
# and the expected (home, away) skater counts by game second.
CASES = {
    "minor": ([(60, "home", 1, 2)], {61: (4, 5), 180: (4, 5), 181: (5, 5)}),
    "ended by a goal": ([(60, "home", 1, 2), (90, "away", 9, None)], {91: (5, 5)}),
    "short-handed goal": ([(60, "home", 1, 2), (90, "home", 2, None)], {91: (4, 5)}),
    "double minor": ([(60, "home", 1, 4), (90, "away", 9, None)], {209: (4, 5), 211: (5, 5)}),
    "two minors to one player": (
        [(60, "home", 1, 2), (60, "home", 1, 2)],
        {61: (4, 5), 299: (4, 5)},
    ),
    "major": ([(60, "home", 1, 5), (90, "away", 9, None)], {359: (4, 5), 361: (5, 5)}),
    "four on four": ([(60, "home", 1, 2), (60, "away", 9, 2), (70, "away", 8, None)], {71: (4, 4)}),
    "goal at three on four": (
        [(60, "home", 1, 2), (60, "away", 9, 2), (70, "home", 2, 2), (80, "away", 8, None)],
        {81: (4, 4), 181: (5, 5)},
    ),
    "fight": ([(60, "home", 1, 5), (60, "away", 9, 5), (60, "away", 9, 10)], {61: (5, 5)}),
    "coincidental while short": (
        [(50, "home", 2, 2), (60, "home", 1, 2), (60, "away", 9, 2)],
        {61: (4, 5)},
    ),
    "third penalty queued": (
        [(60, "home", 1, 2), (70, "home", 2, 2), (80, "home", 3, 2)],
        {185: (3, 5), 299: (4, 5), 301: (5, 5)},
    ),
    "into the next period": ([(1150, "away", 9, 2)], {1269: (5, 4), 1271: (5, 5)}),
    "overtime": ([(3650, "away", 9, 2)], {3610: (3, 3), 3660: (4, 3)}),
}


@pytest.fixture(scope="module")
def probe_events():
    """Return one hit at each second for which a case has an expected count."""
    rows = []
    for game, (events, expected) in enumerate(CASES.values()):
        rows += [(game, *event, "penalty" if event[-1] else "goal") for event in events]
        rows += [(game, second, "home", 5, None, "hit") for second in expected]
    columns = ["game_id", "second", "side", "player_id", "penalty_minutes", "event_type"]
    table = pl.DataFrame(rows, columns, orient="row").with_columns(
        season=2030,
        home_team=pl.lit("HOM"),
        away_team=pl.lit("AWY"),
        period=pl.col("second") // 1200 + 1,
        period_seconds=pl.col("second") % 1200,
    )
    return pv.read_games(table).events.filter(event_type="hit")


@pytest.mark.parametrize(("game", "case"), list(enumerate(CASES)))
def test_skater_counts_without_lineups_follow_penalties(probe_events, game, case):
    counts = probe_events.filter(game_id=game).select("home_skaters", "away_skaters").rows()
    assert counts == list(CASES[case][1].values())
