from dataclasses import replace

import pandas as pd
import polars as pl
import pytest

import puckvalue as pv
from puckvalue.schema.constants import select_by_side

EVENT_KEY_COLUMNS = ["game_id", "event_number"]


@pytest.fixture(scope="module")
def credits(league, league_actions):
    return pv.credits(league.games, league_actions)


@pytest.mark.parametrize("reward", ["next_goal", "goal_difference"])
@pytest.mark.slow
def test_credits_per_team_game_sum_to_change_in_value(league, reward):
    """The change runs from the state before the opening faceoff to the last, plus goals scored."""
    games = league.games.filter(season=2030)
    actions = pv.fit(games, reward=reward).rate(games)
    scale = 1 if reward == "next_goal" else 0.5
    value_difference = (pl.col("home_value") - pl.col("away_value")) * scale
    sign = select_by_side(pl.lit(1), pl.lit(-1))
    goals = sign * (pl.col("event_type") == "goal")
    change = actions.group_by("game_id").agg(
        expected=goals.sum()
        + (value_difference + sign * pl.col("finishing").fill_null(0) - goals).last()
        - (value_difference - sign * pl.col("impact")).first()
    )
    by_team = pv.credits(games, actions).group_by("game_id", "side").agg(pl.sum("credit"))
    differences = by_team.join(change, on="game_id").select(
        pl.col("credit") - sign * pl.col("expected")
    )
    assert differences.height == 2 * len(games)
    assert differences["credit"].abs().max() < 1e-4


def test_player_games_direct_equals_credit_sum_and_is_zero_per_position(
    league, league_actions, credits
):
    by_game = pv.player_games(league.games, league_actions)
    assert by_game.group_by("season", "position").agg(pl.sum("direct"))["direct"].abs().max() < 1e-8
    sums = credits.group_by("game_id", "player_id").agg(pl.sum("credit"))
    joined = by_game.join(sums, on=["game_id", "player_id"])
    assert joined.height == by_game.height
    assert (joined["direct"] - joined["credit"]).abs().max() < 1e-12


@pytest.mark.parametrize(
    ("event_type", "role"), [("faceoff", "faceoff_loser"), ("penalty", "penalty_drawer")]
)
def test_credits_faceoff_or_penalty_opponent_gets_negated_impact(league, credits, event_type, role):
    role_credits = credits.filter(event_type=event_type)
    assert (
        role_credits.group_by(EVENT_KEY_COLUMNS).agg(pl.sum("credit"))["credit"].abs().max() < 1e-12
    )
    opponents = role_credits.filter(role=role).join(league.games.events, on=EVENT_KEY_COLUMNS)
    assert opponents.height == league.games.events.filter(event_type=event_type).height
    assert (opponents["player_id"] == opponents["opponent_id"]).all()


def test_credits_assisted_goal_is_split_and_goalie_gets_negated_finishing(league_actions, credits):
    role_credits = credits.filter(event_type="goal").pivot(
        "role", index=EVENT_KEY_COLUMNS, values="credit"
    )
    goals = role_credits.drop_nulls().join(league_actions, on=EVENT_KEY_COLUMNS)
    goal_value = pl.col("impact") + 1 - pl.col("expected_goals")
    differences = goals.select(
        pl.col("goalie") + 1 - pl.col("expected_goals"),
        pl.col("first_assist") - 0.3 * goal_value,
        pl.sum_horizontal("actor", "finisher", "assisted") - 0.55 * goal_value,
    )
    assert goals.height > 500
    assert max(column.abs().max() for column in differences) < 1e-9


def test_credits_doubled_takeaways_at_one_rink_are_downweighted(league, league_actions):
    games = league.games.filter(season=2030, is_playoff=False)
    team = games.games["home_team"][0]
    at_rink = pl.col("game_id").is_in(games.games.filter(home_team=team)["game_id"].implode())
    is_extra = at_rink & (pl.col("event_type") == "takeaway")

    def duplicate_takeaways(table):
        extra = table.filter(is_extra).with_columns(pl.col("event_number") + 1000)
        return pl.concat([table, extra]).sort(EVENT_KEY_COLUMNS)

    def sum_takeaway_credits(games, actions):
        return pv.credits(games, actions).filter(is_extra)["credit"].sum()

    biased_games = replace(games, events=duplicate_takeaways(games.events))
    credit_ratio = sum_takeaway_credits(
        biased_games, duplicate_takeaways(league_actions)
    ) / sum_takeaway_credits(games, league_actions)
    assert 1 < credit_ratio < 1.3


def test_breakdown_per_player_sums_to_total_credit(credits):
    by_source = pv.breakdown(credits)
    assert by_source["source"].null_count() == 0
    player_id = by_source["player_id"][0]
    total = credits.filter(player_id=player_id)["credit"].sum()
    assert by_source.filter(player_id=player_id)["credit"].sum() == pytest.approx(total)


def test_player_games_single_game_goalie_direct_is_near_goals_saved(league, league_actions):
    by_game = pv.player_games(league.games.filter(game_id=2030020001), league_actions)
    goalies = by_game.filter(position="G")
    assert (goalies["direct"] - goalies["goals_saved"]).abs().max() < 0.1


def test_player_tables_pandas_input_gives_same_result(league, league_actions, credits):
    def to_pandas(table):
        return pd.DataFrame(table.to_dict(as_series=False))

    games = league.games.filter(season=2030)
    by_game = pv.player_games(games, league_actions)
    reversed_int32_actions = to_pandas(league_actions).astype({"game_id": "int32"}).iloc[::-1]
    assert pv.player_games(games, reversed_int32_actions).equals(by_game)
    ranked = pv.rank(to_pandas(pv.player_seasons(to_pandas(by_game))), top=5)
    assert ranked["name"].equals(pv.rank(pv.player_seasons(by_game), top=5)["name"])
    assert pv.breakdown(to_pandas(credits.head(50)))["credit"].is_finite().all()


@pytest.mark.parametrize(
    "corrupt_actions",
    [
        lambda table: table.drop("home_drift"),
        lambda table: pl.concat([table, table]),
        lambda _: "actions",
    ],
)
def test_player_games_invalid_actions_raises_usage_error(league, league_actions, corrupt_actions):
    with pytest.raises(pv.UsageError):
        pv.player_games(league.games, corrupt_actions(league_actions))


def test_breakdown_table_without_credit_columns_raises():
    with pytest.raises(pv.UsageError, match="Expected a table from credits"):
        pv.breakdown(pl.DataFrame({"player_id": [1]}))
