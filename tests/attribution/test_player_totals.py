import polars as pl
import pytest
from scraper_rows import build_full_game, build_game, build_row

import puckvalue as pv
from puckvalue.identity.names import normalize_name


def build_fixed_actions(games):
    """Set `impact` to 1 for home actions and 10 for away actions, so sums encode counts."""
    impact = pl.when(pl.col("side") == "home").then(1.0).otherwise(10.0)
    return pv.fit(games, method="published").rate(games).with_columns(impact=impact)


def compute_player_games(*tables):
    games = pv.read_games(list(tables))
    return pv.player_games(games, build_fixed_actions(games))


def test_player_games_fixed_impacts_give_expected_direct_collective_and_net():
    player = compute_player_games(build_game()).filter(player_id=112).row(0, named=True)
    # The raw net is -18, of which +2 came on the power play, where this unit is the average.
    assert (player["direct"], player["collective"], player["net"]) == (1, 2, -20)
    assert player["direct_per_hour"] == pytest.approx(3600 / 350)
    assert (player["goals"], player["assists"], player["action_count"]) == (1, 0, 1)


def test_player_games_shootout_goal_is_ignored():
    rows = build_full_game()
    rows.insert(-1, build_row("GOAL", 5, 0, "HOM", "Off", [101]))
    assert compute_player_games(build_game(rows)).equals(compute_player_games(build_game()))


def test_player_games_traded_player_is_numbered_in_date_order():
    by_game = compute_player_games(
        build_game(number=20009, date="2030-10-01"),
        build_game(number=20008, date="2030-10-02"),
        build_game(number=20001, date="2030-10-03", home="NEW").with_columns(
            pl.col("Ev_Team").replace("HOM", "NEW")
        ),
    )
    series = by_game.filter(player_id=101).select("game_number", "team")
    assert series.rows() == [(1, "HOM"), (2, "HOM"), (3, "NEW")]
    season = pv.player_seasons(by_game).filter(player_id=101)
    assert season.select("team", "teams", "games_played").row(0) == ("NEW", "HOM/NEW", 3)


def test_player_seasons_playoffs_are_separate_and_matrix_missed_game_is_null():
    first_line_only = [row for row in build_full_game() if row["homePlayer1_id"] != 111]
    by_game = compute_player_games(
        build_game(first_line_only),
        build_game(number=20002, date="2030-10-07"),
        build_game(number=30111, date="2031-04-20"),
    )
    seasons = pv.player_seasons(by_game).filter(player_id=101)
    assert seasons.select("is_playoff", "games_played").rows() == [(False, 2), (True, 1)]
    assert pv.game_matrix(by_game, "direct")["112"].to_list() == [None, 1]


def test_player_seasons_rate_is_ratio_of_totals():
    by_game = pl.DataFrame(
        {"season": 2030, "player_id": 1, "game_number": [1, 2], "toi_seconds": [3, 3597]}
    ).with_columns(direct=0.5)
    season = pv.player_seasons(by_game).row(0, named=True)
    assert (season["direct_per_hour"], season["direct_per_game"]) == (1.0, 0.5)


def test_player_seasons_no_on_ice_players_gives_null_collective():
    seasons = pv.player_seasons(
        compute_player_games(build_game().select(~pl.selectors.matches("Player|Goalie")))
    )
    assert seasons["collective"].null_count() == seasons.height
    assert seasons.filter(player_id=112)["direct"].item() == 1


@pytest.fixture(scope="module")
def real_seasons(real_games):
    actions = pv.fit(real_games, method="published").rate(real_games)
    return pv.player_seasons(pv.player_games(real_games, actions)).filter(pl.col("position") != "G")


def test_player_seasons_real_goals_and_assists_match_natural_stat_trick(real_data, real_seasons):
    reference = pl.read_csv(real_data / "independent" / "naturalstattrick_std_2018-19.csv")
    seasons = real_seasons.filter(season=2018)

    # Given names differ between the sources, so players are matched on surname and games played.
    def build_stat_lines(names, games_played, goals, assists):
        surnames = [normalize_name(name).split()[-1] for name in names]
        return list(zip(surnames, games_played, goals, assists, strict=True))

    goals, assists = (
        (reference[f"{name}/60"] * reference["TOI"] / 60).round()
        for name in ("Goals", "Total Assists")
    )
    expected = build_stat_lines(reference["Player"], reference["GP"], goals, assists)
    actual = set(build_stat_lines(*seasons.select("name", "games_played", "goals", "assists")))
    match_fraction = sum(line in actual for line in expected) / len(expected)
    assert match_fraction >= 0.995


def test_player_seasons_real_direct_correlates_between_seasons(real_seasons):
    by_season = real_seasons.pivot("season", index="player_id", values="direct").drop_nulls()
    assert by_season.select(pl.corr("2018", "2019")).item() >= 0.70
