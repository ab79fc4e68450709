"""One future game of a stored run, with changes to its line-ups, and the players behind the gap."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import SIDES, Side
from puckvalue.schema.expressions import IS_GOALIE
from puckvalue.teams.lineups import (
    PLAYER_VALUE_COLUMNS,
    compute_contributions,
    edit_lineup,
)
from puckvalue.teams.results import require_teams
from puckvalue.teams.stored import StoredRun, load_history
from puckvalue.teams.team_games import RESIDUALS


@dataclass(frozen=True)
class MatchupPrediction:
    # One row, with the probabilities and expected goals of `predict_games`.
    prediction: pl.DataFrame
    # The goals that each factor adds to the home team's expected goal difference.
    factors: Mapping[str, float]
    # Both line-ups, with each player's `goals` above an average player in the same ice time.
    players: pl.DataFrame


def predict_matchup(
    run: StoredRun,
    teams: Sequence[str],
    removed_ids: Collection[int] = (),
    added_ids: Sequence[Collection[int]] = ((), ()),
    back_to_back_teams: Collection[str] = (),
) -> MatchupPrediction:
    """Predict a game of the home and away `teams`. `added_ids` is in the same order."""
    history = load_history(run)
    latest = run.table("latest_lineups").filter(pl.col("season") == pl.max("season").over("team"))
    ratings = run.table("ratings").sort("season").unique("player_id", keep="last").sort("player_id")
    require_teams(teams, history.team_games["team"].unique())
    _validate_teams(teams, back_to_back_teams)
    lineups = [
        _build_lineup(
            latest.filter(team=team), ratings, removed_ids, added_ids, index
        ).with_columns(game_id=0, side=pl.lit(side, Side), team=pl.lit(team))
        for index, (side, team) in enumerate(zip(SIDES, teams, strict=True))
    ]
    dressed_ids = set(latest.filter(pl.col("team").is_in(teams))["player_id"])
    absent = ratings.filter(pl.col("player_id").is_in(set(removed_ids) - dressed_ids))
    if absent.height:
        raise UsageError(
            f"{absent['name'][0]} is not in the latest line-up of {' or '.join(teams)}."
        )
    home_ids, away_ids = map(set, added_ids)
    if repeated := (home_ids & away_ids) | ((home_ids | away_ids) & set(removed_ids)):
        raise UsageError(f"Player {min(repeated)} is added to both teams, or added and removed.")
    sides = pl.DataFrame({"team": teams, "opponent": teams[::-1]}).with_columns(
        side=pl.Series(SIDES, dtype=Side),
        is_back_to_back=pl.col("team").is_in(list(back_to_back_teams)),
        game_id=0,
        season=None,
        date=None,
    )
    lineup_table = pl.concat(lineups, how="diagonal_relaxed")
    matchups = history.build_future_matchups(sides, lineup_table, history.next_day)
    model = history.fit_model(history.next_day)
    factors = matchups.select(
        players=model.sum_features("lineup"),
        team_effect=model.sum_features(*RESIDUALS),
        home_ice=model.sum_features("home_ice"),
        rest=model.sum_features("back_to_back"),
    )
    players = compute_contributions(lineup_table, history.parameters).select(
        pl.col("side", "team", "player_id", "name", "position"),
        minutes=pl.col("hours") * 60,
        goals=pl.col("goals") * model.coefficients["lineup"],
    )
    return MatchupPrediction(
        model.predict(matchups).drop("season", "game_id", "date"),
        factors.row(0, named=True),
        players.sort("side", -pl.col("goals"), "player_id"),
    )


def _validate_teams(teams: Sequence[str], back_to_back_teams: Collection[str]) -> None:
    if teams[0] == teams[1]:
        raise UsageError(f"A game needs two different teams; got {teams[0]} twice.")
    if others := sorted(set(back_to_back_teams) - set(teams)):
        raise UsageError(f"{others[0]} is marked as back-to-back, but is not in this game.")


def _build_lineup(
    latest: pl.DataFrame,
    ratings: pl.DataFrame,
    removed_ids: Collection[int],
    added_ids: Sequence[Collection[int]],
    side_index: int,
) -> pl.DataFrame:
    """Return one side's edited line-up. A removed goalie's substitute is the team's backup."""
    columns = ("player_id", "name", "position", *PLAYER_VALUE_COLUMNS)
    lineup = ratings.join(latest, on="player_id", how="semi", maintain_order="left")
    removed_ids = [*removed_ids, *added_ids[1 - side_index]]
    is_removed = pl.col("player_id").is_in(removed_ids)
    added = ratings.filter(pl.col("player_id").is_in(list(added_ids[side_index])))
    if lineup.filter(IS_GOALIE, is_removed).height:
        goalies = ratings.filter(
            IS_GOALIE, ~is_removed, team=latest["team"][0], season=latest["season"][0]
        )
        added = pl.concat(
            [added, goalies.sort("games_played", descending=True, maintain_order=True)]
        )
    return edit_lineup(lineup.select(columns), added.select(columns), removed_ids)
