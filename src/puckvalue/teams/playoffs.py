"""Playoff seeding and pairing, for a batch of simulated seasons or for one real season.

Seeding. In each group (the league, a conference or a division), a team's tier is its rank in its
division, up to the number of automatic berths a division has: 0 normally, 1 if division winners
are seeded first, 3 under the NHL's wild cards. Seeds go by tier, then by the standings.

Pairing. The bracket is an array of slots. Each round sorts blocks of slots by priority and pairs
a block's best team with its worst. A block of 2 is a fixed bracket; a larger one reseeds.
A series that has begun overrides both, since rules that were inferred can differ from the league's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from puckvalue.schema.season_rules import Division, SeasonRules, count_playoff_rounds
from puckvalue.stats.arrays import FloatArray, IntegerArray
from puckvalue.stats.kernels import compile_kernel
from puckvalue.teams.tiebreakers import Ranking, TeamOrder


class Round(NamedTuple):
    block_size: int
    # Whether a block is sorted by seed, or else by league rank.
    is_seeded: bool
    series_length: int


class Bracket(NamedTuple):
    """One season's playoff format."""

    # By team.
    group_indices: IntegerArray
    division_indices: IntegerArray
    seeds_per_group: int
    automatic_berth_count: int
    has_wild_cards: bool
    # A seed's slot within its group or, with wild cards, within its division's half of the group.
    slot_by_seed: IntegerArray
    rounds: list[Round]


class Seeding(NamedTuple):
    """Ranks and seeds from 0, with shape (simulation, team)."""

    league_ranks: IntegerArray
    division_ranks: IntegerArray
    seeds: IntegerArray
    # (simulation, slot): the first round's teams. The index after the last team is a bye.
    slots: IntegerArray


def build_bracket(rules: SeasonRules, teams: Sequence[str]) -> Bracket:
    """Return the bracket of `rules`, with its teams indexed as in `teams`."""
    playoffs = rules.playoffs
    groups = rules.get_playoff_groups() if rules.divisions else [[Division("", tuple(teams))]]
    divisions = [(index, division) for index, group in enumerate(groups) for division in group]
    indices_by_team = {
        team: (group_index, division_index)
        for division_index, (group_index, division) in enumerate(divisions)
        for team in division.teams
    }
    group_indices, division_indices = np.array([indices_by_team[team] for team in teams]).T

    seeds_per_group = playoffs.team_count // len(groups)
    has_wild_cards = playoffs.format == "wild_card"
    # Rounds within one group or, with wild cards, within one division's half.
    seeded_round_count = count_playoff_rounds(seeds_per_group) - has_wild_cards
    conference_count = len({division.conference for _, division in divisions})
    rounds = []
    for index, series_length in enumerate(playoffs.series_lengths):
        if is_seeded := index < seeded_round_count:
            block_size = 2 ** (seeded_round_count - index) if playoffs.is_reseeded else 2
        else:
            remaining_count = 2 ** (len(playoffs.series_lengths) - index)
            is_split = remaining_count > conference_count and not remaining_count % conference_count
            block_size = remaining_count // conference_count if is_split else remaining_count
        rounds.append(Round(block_size, is_seeded, series_length))
    return Bracket(
        group_indices=group_indices,
        division_indices=division_indices,
        seeds_per_group=seeds_per_group,
        automatic_berth_count=(
            seeds_per_group // 2 - 1
            if has_wild_cards
            else int(playoffs.seeds_division_winners_first)
        ),
        has_wild_cards=has_wild_cards,
        slot_by_seed=_compute_slot_by_seed(seeded_round_count),
        rounds=rounds,
    )


def _compute_slot_by_seed(round_count: int) -> IntegerArray:
    """Invert the standard bracket order, which for three rounds is 1 8 4 5 2 7 3 6."""
    seeds = [0]
    for _ in range(round_count):
        seeds = [*(seed, 2 * len(seeds) - 1 - seed) for seed in seeds]
    return np.argsort(seeds)


def index_played_series(matchups: IntegerArray, series_wins: IntegerArray) -> IntegerArray:
    """Return each team's opponent, or a bye, in each round begun, with shape (round, team or bye).

    `matchups` are the playoff games in chronological order, and `series_wins` counts them by
    winner and loser. There is no round unless they are a single elimination.
    """
    team_count = len(series_wins)
    opponents = np.full((team_count, team_count + 1), team_count)
    next_rounds = np.zeros(team_count, np.int64)
    trailing_teams: set[int] = set()
    for team, opponent in dict.fromkeys(map(tuple, np.sort(matchups).tolist())):
        if trailing_teams & {team, opponent}:
            return opponents[:0]
        round_index = next_rounds[[team, opponent]].max()
        opponents[round_index, [team, opponent]] = opponent, team
        next_rounds[[team, opponent]] = round_index + 1
        is_leading = series_wins[team, opponent] > series_wins[opponent, team]
        trailing_teams.add(opponent if is_leading else team)
    return opponents[: next_rounds.max()]


def seed_playoffs(bracket: Bracket, ranking: Ranking, keys: FloatArray) -> Seeding:
    """Rank the teams by the result of `compute_keys`, and fill the slots of the first round."""
    rank_by_label = TeamOrder(ranking, keys).rank_teams
    groups, tier_count = bracket.group_indices, bracket.automatic_berth_count + 1
    league_ranks = rank_by_label(np.zeros_like(groups))
    division_ranks = rank_by_label(bracket.division_indices)
    tiers = groups * tier_count + np.minimum(division_ranks, tier_count - 1)
    # The tiers have the same sizes in every simulation.
    tier_sizes = np.bincount(tiers[0], minlength=(groups.max() + 1) * tier_count)
    first_seeds = tier_sizes.reshape(-1, tier_count).cumsum(axis=1).ravel() - tier_sizes
    seeds = first_seeds[tiers] + rank_by_label(tiers)
    return Seeding(league_ranks, division_ranks, seeds, _assign_slots(bracket, seeds))


def _assign_slots(bracket: Bracket, seeds: IntegerArray) -> IntegerArray:
    (simulation_count, bye), group_count = seeds.shape, bracket.group_indices.max() + 1
    teams_by_seed = np.full((simulation_count, group_count, bye), bye)
    rows = np.arange(simulation_count)[:, None] * group_count + bracket.group_indices
    teams_by_seed.put(rows * bye + seeds, np.arange(bye))
    qualifiers = teams_by_seed[..., : bracket.seeds_per_group]
    if bracket.has_wild_cards:
        # Each pair of seeds is a tier, with one team for each half of the group. The top seed's
        # division is the first half, and the better wild card meets the weaker division winner.
        better, worse = qualifiers[..., ::2], qualifiers[..., 1::2]
        divisions = bracket.division_indices[better]
        is_first_half = divisions == divisions[..., :1]
        is_first_half[..., -1] = False
        halves = np.where(is_first_half, better, worse), np.where(is_first_half, worse, better)
        qualifiers = np.stack(halves, axis=2)
    slots = np.full((*qualifiers.shape[:-1], len(bracket.slot_by_seed)), bye)
    slots[..., bracket.slot_by_seed[: qualifiers.shape[-1]]] = qualifiers
    return slots.reshape(simulation_count, -1)


def pair_teams(slots: IntegerArray, seeding: Seeding, playoff_round: Round) -> IntegerArray:
    """Return `slots` reordered so that slot 2i, with home ice, meets slot 2i + 1."""
    priorities = seeding.seeds if playoff_round.is_seeded else seeding.league_ranks
    paired_slots = np.empty_like(slots)
    _pair_teams(slots, priorities, playoff_round.block_size, paired_slots)
    return paired_slots


@compile_kernel
def _pair_teams(
    slots: IntegerArray, priorities: IntegerArray, block_size: int, paired_slots: IntegerArray
) -> None:
    bye = priorities.shape[1]
    for simulation in range(len(slots)):
        for start in range(0, slots.shape[1], block_size):
            for slot in range(start, start + block_size):
                team, rank, other_slot = slots[simulation, slot], 0, start
                priority = priorities[simulation, team] if team < bye else bye
                while other_slot < start + block_size:
                    other = slots[simulation, other_slot]
                    other_priority = priorities[simulation, other] if other < bye else bye
                    rank += other_priority < priority + (other_slot < slot)
                    other_slot += 1
                offset = 2 * rank if 2 * rank < block_size else 2 * (block_size - rank) - 1
                paired_slots[simulation, start + offset] = team


@compile_kernel
def apply_played_series(slots: IntegerArray, opponents: IntegerArray) -> None:
    """Pair each team with its entry in `opponents`, a row of `index_played_series`.

    The opponent swaps slots with the team's scheduled one or, if it has no slot, replaces it.
    """
    bye = len(opponents) - 1
    for simulation in range(len(slots)):
        for team in range(bye):
            opponent, team_slot, opponent_slot, free_slot = opponents[team], -1, -1, -1
            if opponent == bye:
                continue
            for slot in range(slots.shape[1]):
                occupant, partner = slots[simulation, slot], slots[simulation, slot ^ 1]
                if occupant == team:
                    team_slot = slot
                if occupant == opponent:
                    opponent_slot = slot
                if occupant != bye and partner != bye and partner != opponents[occupant]:
                    free_slot = slot
            if team_slot < 0 and opponent_slot < 0:
                team_slot = free_slot
            # Two teams with byes meet in the next round, although it is the first series of both.
            if team_slot >= 0 and slots[simulation, team_slot ^ 1] != bye:
                if opponent_slot >= 0:
                    slots[simulation, opponent_slot] = slots[simulation, team_slot ^ 1]
                slots[simulation, team_slot], slots[simulation, team_slot ^ 1] = team, opponent
