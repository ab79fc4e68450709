import polars as pl
import pytest
from player_tables import build_player_tables
from polars.testing import assert_frame_equal
from scraper_rows import build_game

import puckvalue as pv
from puckvalue.player_ratings.daily import advance_season
from puckvalue.player_ratings.model import RATING_COMPONENTS, STACKING_FEATURES, RatingModel
from puckvalue.player_ratings.parameters import load_default_parameters
from puckvalue.player_ratings.season_data import iter_season_data

KEY = ["season", "player_id"]


@pytest.fixture(scope="module")
def ratings_with_skill():
    """The second season, by when the stacking weights have adapted to this league."""
    league = pv.simulate(seasons=2, seed=11)
    actions = pv.fit(league.games).rate(league.games)
    totals = pv.player_seasons(pv.player_games(league.games, actions)).filter(is_playoff=False)
    return (
        pv.ratings(league.games, actions)
        .filter(season=2031)
        .join(league.skills.select(*KEY, "skill"), on=KEY)
        .join(totals.select(*KEY, "points", "plus_minus"), on=KEY)
    )


@pytest.mark.parametrize("position", ["F", "D"])
@pytest.mark.slow
def test_ratings_simulated_league_correlate_with_skill_above_baselines(
    ratings_with_skill, position
):
    players = ratings_with_skill.filter(position=position)
    baselines = [pl.col("points"), pl.col("points") / pl.col("toi_seconds"), pl.col("plus_minus")]
    correlation, *baseline_correlations = (
        players.select(pl.corr(predictor, "skill")).item() for predictor in ["rating", *baselines]
    )
    print(
        f"rating {correlation:.2f}; points, points per hour, plus-minus",
        *(f"{value:.2f}" for value in baseline_correlations),
    )
    assert correlation > max(baseline_correlations)


@pytest.mark.slow
def test_ratings_simulated_league_intervals_cover_true_skill(ratings_with_skill):
    coverage = ratings_with_skill.select(pl.col("skill").is_between("low", "high").mean()).item()
    print(f"coverage {coverage:.1%}")
    # The widths are fitted on real seasons, not on the simulator.
    assert 0.75 <= coverage <= 0.9


def test_ratings_parts_and_components_each_sum_to_rating(league_run):
    ratings = league_run.table("ratings")
    for columns in (("on_ice", "individual", "role"), RATING_COMPONENTS):
        error = ratings.select((pl.sum_horizontal(columns) - pl.col("rating")).abs().max())
        assert error.item() < 1e-9


@pytest.mark.slow
def test_ratings_later_seasons_do_not_change_result(league, league_actions, league_run):
    first_season = pv.ratings(league.games.filter(season=2030), league_actions)
    assert_frame_equal(first_season, league_run.table("ratings").filter(season=2030))


@pytest.mark.slow
def test_ratings_resumed_from_stored_state_equal_one_pass(league, league_actions, league_run):
    assert_frame_equal(pv.ratings(league.games, league_actions), league_run.table("ratings"))


@pytest.mark.slow
def test_pregame_ratings_later_and_same_day_games_change_nothing(
    league, league_actions, league_run
):
    last_date = league.games.games.filter(season=2031)["date"].unique().sort()[10]
    games = league.games.filter(pl.col("date") <= last_date)
    last_ids = games.games.filter(date=last_date)["game_id"].implode()
    # The last day's shots are valued differently, which a pre-game rating must not see.
    actions = league_actions.with_columns(
        pl.col("expected_goals") * pl.when(pl.col("game_id").is_in(last_ids)).then(0.5).otherwise(1)
    )
    truncated = build_player_tables(games, actions)["pregame_ratings"]
    complete = league_run.table("pregame_ratings").join(games.games, on="game_id", how="semi")
    assert truncated["rating"].std() > 0.01
    assert_frame_equal(truncated, complete, check_row_order=False, abs_tol=1e-9)


@pytest.mark.slow
def test_ratings_as_of_equal_pregame_ratings_of_that_day(league, league_actions, league_run):
    game = league.games.games.filter(season=2031).row(40, named=True)
    ratings = pv.ratings(league.games, league_actions, as_of=str(game["date"])).filter(season=2031)
    pregame = league_run.table("pregame_ratings").filter(game_id=game["game_id"])
    both = pregame.join(ratings, on="player_id")
    assert both.height > 30
    assert both["rating"].to_list() == pytest.approx(both["rating_right"].to_list(), abs=0.005)


@pytest.mark.parametrize(("as_of", "message"), [("1999-01-01", "No game"), ("soon", "YYYY-MM-DD")])
def test_ratings_invalid_as_of_raises(league, league_actions, as_of, message):
    with pytest.raises(pv.UsageError, match=message):
        pv.ratings(league.games, league_actions, as_of=as_of)


@pytest.mark.parametrize(("method", "reward"), [("published", "next_goal"), ("smoothed", "win")])
@pytest.mark.slow
def test_ratings_other_model_or_reward_stay_in_goal_units(league, league_run, method, reward):
    default_ratings = league_run.table("ratings")["rating"]
    alternative = pv.ratings(league.games, pv.fit(league.games, method, reward).rate(league.games))
    assert (alternative["rating"] - default_ratings).std() < 0.4 * default_ratings.std()


def test_ratings_no_on_ice_players_gives_null_on_ice_and_finite_rating():
    games = pv.read_games(build_game().select(~pl.selectors.matches("Player|Goalie")))
    actions = pv.fit(games).rate(games)
    ratings = pv.ratings(games, actions)
    assert ratings["on_ice"].null_count() == ratings.height
    assert ratings["rating"].is_finite().all(ignore_nulls=False)
    assert pv.pairs(games, actions).is_empty()


def test_pairs_and_lines_single_game_sum_shared_5v5_time():
    games = pv.read_games(build_game())
    actions = pv.fit(games).rate(games)
    # The first line plays all but the 350 seconds up to its power-play goal.
    line = pv.lines(games, actions).filter(team="HOM", position="F").row(0, named=True)
    assert (line["player_ids"], line["toi_seconds"], line["goal_diff"]) == (
        [101, 102, 103],
        3250,
        0,
    )
    pairs = pv.pairs(games, actions).filter(team="HOM")
    assert sorted(pairs["toi_seconds"]) == [300] * 10 + [3250] * 10


def test_stacking_weights_without_stints_shift_to_the_box_score(league, league_actions):
    data = next(iter_season_data(league.games.filter(pl.col("game_id") % 1000 < 3), league_actions))
    empty = RatingModel.from_parameters(load_default_parameters())
    without_stints, with_stints = (
        dict(
            zip(
                STACKING_FEATURES["even_strength"],
                model.stacking_weights["even_strength"][:, 0],
                strict=True,
            )
        )
        for model in (empty, advance_season(empty, data)[0])
    )
    assert abs(without_stints["attempts_for"]) < 1e-6 < with_stints["attempts_for"]
    assert without_stints["expected_goals_rate"] > with_stints["expected_goals_rate"]
