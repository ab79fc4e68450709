from datetime import date

import polars as pl

from puckvalue.teams.schedule import select_scheduled_games


def test_select_scheduled_games_reads_game_type_only_from_ten_digit_ids():
    game_ids = [7, 2030020001, 2030030111, 10**12 + 30111]
    schedule = pl.DataFrame({"game_id": game_ids}).with_columns(
        date=date(2031, 1, 5), home_team=pl.lit("AAA"), away_team=pl.lit("BBB")
    )
    expected = [7, 2030020001, 10**12 + 30111]
    assert select_scheduled_games(schedule, 2030)["game_id"].to_list() == expected
