"""The order of teams in the standings, for a batch of simulated seasons or for one real season.

Teams are sorted by one key for each of the league's tiebreakers, then by a unique last key.
Head-to-head depends on which teams are tied: among teams equal on every earlier key, it is the
fraction of the available points that each earned against the others. If two teams met an odd
number of times, the first game in the city with the extra game does not count.
"""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from puckvalue.schema.season_rules import SeasonRules, Tiebreaker
from puckvalue.stats.arrays import BooleanArray, FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel
from puckvalue.teams.results import (
    GOALS_AGAINST,
    GOALS_FOR,
    OUTCOME_COUNT,
    OVERTIME_WIN,
    REGULATION_LOSS,
    REGULATION_WIN,
    SHOOTOUT_WIN,
)

_KEY_NAMES = get_args(Tiebreaker.__value__)
POINTS = _KEY_NAMES.index("points")
POINTS_PERCENTAGE = _KEY_NAMES.index("points_percentage")
FEWER_GAMES_PLAYED = _KEY_NAMES.index("fewer_games_played")
REGULATION_WINS = _KEY_NAMES.index("regulation_wins")
REGULATION_AND_OVERTIME_WINS = _KEY_NAMES.index("regulation_and_overtime_wins")
WINS = _KEY_NAMES.index("wins")
HEAD_TO_HEAD = _KEY_NAMES.index("head_to_head")
GOAL_DIFFERENCE = _KEY_NAMES.index("goal_difference")
GOALS_SCORED = _KEY_NAMES.index("goals_for")
LAST_KEY = len(_KEY_NAMES)
NO_GAME = -1
PACKED_KEY_COUNT = 4
PACKED_KEY_RANGE = 1024


class Ranking(NamedTuple):
    """One season's tiebreakers and games as arrays."""

    # Indices in the result of `compute_keys`, most significant first.
    key_order: IntegerArray
    # The position of head-to-head in `key_order`; its length if the league has no such rule.
    head_to_head_position: int
    points_by_outcome: IntegerArray
    # (home team, away team, meeting): the games that count toward head-to-head, then NO_GAME.
    meetings: IntegerArray
    # (game, simulation): the home team's outcome.
    outcomes: IntegerArray


def build_ranking(
    rules: SeasonRules, team_count: int, matchups: IntegerArray, outcomes: IntegerArray
) -> Ranking:
    """`matchups` are in chronological order."""
    key_order = [*map(_KEY_NAMES.index, rules.tiebreakers), LAST_KEY]
    points = rules.points
    return Ranking(
        key_order=np.array(key_order),
        head_to_head_position=[*key_order, HEAD_TO_HEAD].index(HEAD_TO_HEAD),
        points_by_outcome=np.repeat(
            [points.regulation_win, points.overtime_win, points.overtime_loss, 0], [1, 2, 2, 1]
        ),
        meetings=_index_meetings(team_count, matchups),
        outcomes=outcomes,
    )


def _index_meetings(team_count: int, matchups: IntegerArray) -> IntegerArray:
    pairs = matchups[:, 0] * team_count + matchups[:, 1]
    counts = np.bincount(pairs, minlength=team_count**2)
    excess = counts - counts.reshape(team_count, team_count).T.ravel()
    skipped_counts = (excess > 0) * (excess % 2)
    games = np.argsort(pairs, stable=True)
    pairs = pairs[games]
    positions = np.arange(len(games)) - (counts.cumsum() - counts + skipped_counts)[pairs]
    meetings, is_counted = np.full((team_count**2, counts.max()), NO_GAME), positions >= 0
    meetings[pairs[is_counted], positions[is_counted]] = games[is_counted]
    return meetings.reshape(team_count, team_count, counts.max())


def compute_keys(
    ranking: Ranking, records: Sequence[IntegerArray], last_keys: FloatArray
) -> FloatArray:
    """Return the keys with shape (key, simulation, team). Higher is better.

    Each column of the `records` broadcasts to the shape of `last_keys`, (simulation, team).
    """
    keys = np.empty((LAST_KEY + 1, *last_keys.shape))
    counts, points_by_outcome = records[:OUTCOME_COUNT], ranking.points_by_outcome.tolist()
    game_counts = sum(counts)
    keys[POINTS] = sum(
        points * count for points, count in zip(points_by_outcome, counts, strict=True) if points
    )
    available_points = np.maximum(points_by_outcome[REGULATION_WIN] * game_counts, 1)
    keys[POINTS_PERCENTAGE] = keys[POINTS] / available_points
    keys[FEWER_GAMES_PLAYED] = -game_counts
    keys[REGULATION_WINS] = counts[REGULATION_WIN]
    keys[REGULATION_AND_OVERTIME_WINS] = counts[REGULATION_WIN] + counts[OVERTIME_WIN]
    keys[WINS] = keys[REGULATION_AND_OVERTIME_WINS] + counts[SHOOTOUT_WIN]
    keys[HEAD_TO_HEAD] = 0
    keys[GOAL_DIFFERENCE] = records[GOALS_FOR] - records[GOALS_AGAINST]
    keys[GOALS_SCORED] = records[GOALS_FOR]
    keys[LAST_KEY] = last_keys
    return keys


class TeamOrder:
    """Each simulation's teams, sorted once by the `compute_keys` that precede head-to-head."""

    def __init__(self, ranking: Ranking, keys: FloatArray) -> None:
        self._ranking, self._keys = ranking, keys
        leading_keys = ranking.key_order[: ranking.head_to_head_position]
        # A sort by one packed key is nearly right, which leaves the insertion sort little to do.
        packed_keys = np.zeros(keys.shape[1:])
        for key in leading_keys[:PACKED_KEY_COUNT]:
            packed_keys *= PACKED_KEY_RANGE
            packed_keys -= keys[key]
        self._orders = np.argsort(packed_keys)
        # Whether the team at each position of the order is tied with the previous one.
        self._is_tied = is_tied = np.zeros(packed_keys.shape, bool)
        simulations = np.arange(len(is_tied))
        _sort_runs(keys, leading_keys, simulations, self._orders, np.ones_like(is_tied), is_tied)
        self._tied_simulations = np.flatnonzero(is_tied.any(axis=1))

    def rank_teams(self, labels: IntegerArray) -> IntegerArray:
        """Return each team's rank, from 0, among the teams with its label, such as its division.

        `labels` broadcasts to the shape of the result, (simulation, team).
        """
        ranking, keys, orders, is_tied = self._ranking, self._keys, self._orders, self._is_tied
        label_counts = np.zeros((len(orders), labels.max() + 1), np.int64)
        labels, ranks = np.full_like(orders, labels), np.empty_like(orders)
        simulations = self._tied_simulations
        _update_head_to_head(
            ranking.meetings,
            ranking.outcomes,
            ranking.points_by_outcome,
            simulations,
            orders,
            is_tied,
            labels,
            keys[HEAD_TO_HEAD],
        )
        _sort_runs(keys, ranking.key_order, simulations, orders, is_tied, np.empty_like(is_tied))
        _count_earlier_teams(orders, labels, label_counts, ranks)
        return ranks


@compile_kernel
def _sort_runs(
    keys: FloatArray,
    key_order: IntegerArray,
    simulations: IntegerArray,
    orders: IntegerArray,
    continues_run: BooleanArray,
    is_tied: BooleanArray,
) -> None:
    """Insertion sort each run of positions, and mark the teams that equal the previous one."""
    for simulation in simulations:
        for end in range(1, orders.shape[1]):
            team, index, difference = orders[simulation, end], end, -1.0
            while index > 0 and continues_run[simulation, index]:
                other, position, difference = orders[simulation, index - 1], 0, 0.0
                while difference == 0 and position < len(key_order):
                    key = key_order[position]
                    difference = keys[key, simulation, team] - keys[key, simulation, other]
                    position += 1
                if difference <= 0:
                    break
                orders[simulation, index] = other
                is_tied[simulation, index] = is_tied[simulation, index - 1]
                index -= 1
            orders[simulation, index] = team
            is_tied[simulation, index] = difference == 0


@compile_kernel
def _update_head_to_head(
    meetings: IntegerArray,
    outcomes: IntegerArray,
    points_by_outcome: IntegerArray,
    simulations: IntegerArray,
    orders: IntegerArray,
    is_tied: BooleanArray,
    labels: IntegerArray,
    points_per_game: FloatArray,
) -> None:
    """Write each tied team's points per game against the others of its tie and label."""
    team_count = orders.shape[1]
    for simulation in simulations:
        start = 0
        for end in range(1, team_count + 1):
            if end < team_count and is_tied[simulation, end]:
                continue
            index = start if end - start > 1 else end
            while index < end:
                team, points, game_count = orders[simulation, index], 0, 0
                for opponent_index in range(start, end):
                    opponent = orders[simulation, opponent_index]
                    if labels[simulation, opponent] != labels[simulation, team]:
                        continue
                    for meeting in range(meetings.shape[2]):
                        home_game = meetings[team, opponent, meeting]
                        away_game = meetings[opponent, team, meeting]
                        if home_game != NO_GAME:
                            points += points_by_outcome[outcomes[home_game, simulation]]
                            game_count += 1
                        if away_game != NO_GAME:
                            outcome = REGULATION_LOSS - outcomes[away_game, simulation]
                            points += points_by_outcome[outcome]
                            game_count += 1
                points_per_game[simulation, team] = points / game_count if game_count else 0.0
                index += 1
            start = end


@compile_kernel
def _count_earlier_teams(
    orders: IntegerArray, labels: IntegerArray, label_counts: IntegerArray, ranks: IntegerArray
) -> None:
    for simulation in range(len(orders)):
        for index in range(orders.shape[1]):
            team = orders[simulation, index]
            label = labels[simulation, team]
            ranks[simulation, team] = label_counts[simulation, label]
            label_counts[simulation, label] += 1
