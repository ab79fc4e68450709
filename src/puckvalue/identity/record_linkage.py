"""Rule-based record linkage: compare a contract with a player and classify the pair."""

from datetime import date
from typing import Any

from puckvalue.identity.name_matching import (
    compute_match_key,
    has_same_initial,
    is_same_given_name,
    is_same_surname,
    is_similar_surname,
)

type Row = dict[str, Any]

# In decreasing order of confidence. All matches of one kind are assigned before the next is tried.
EXACT_NAME_KINDS = ("name_and_birth_date", "name")
SIMILAR_NAME_KINDS = ("birth_date_and_similar_name", "similar_name")
# A pair that is listed as a candidate but never matched.
POSSIBLE_MATCH = "possible"
# Sources compute age on different days of the year.
_AGE_TOLERANCE_YEARS = 2


def classify_match(contract: Row, player: Row) -> str | None:
    """Return the kind of match, `POSSIBLE_MATCH`, or None if the pair is unrelated."""
    names = contract["name"], player["name"]
    is_same_birth_date = _compare_field("birth_date", contract, player)
    if compute_match_key(names[0]) == compute_match_key(names[1]):
        if is_same_birth_date:
            return "name_and_birth_date"
        return POSSIBLE_MATCH if _has_conflict(contract, player) else "name"
    if not is_similar_surname(*names):
        return POSSIBLE_MATCH if is_same_birth_date and is_same_given_name(*names) else None
    if is_same_birth_date:
        # Twins share a surname and a birth date, so the given names must also be similar.
        is_similar = is_same_given_name(*names) or (
            has_same_initial(*names) and _compare_field("position", contract, player) is not False
        )
        return "birth_date_and_similar_name" if is_similar else POSSIBLE_MATCH
    if not is_same_given_name(*names):
        return POSSIBLE_MATCH if is_same_birth_date is None and is_same_surname(*names) else None
    if is_same_birth_date is False or _has_conflict(contract, player):
        return POSSIBLE_MATCH
    # Surnames one edit apart may be different surnames, so another field must agree.
    is_confirmed = is_same_surname(*names) or _count_agreements(contract, player)
    return "similar_name" if is_confirmed else POSSIBLE_MATCH


def compute_match_score(contract: Row, player: Row) -> int:
    """Return a score that ranks namesakes. Position has weight 2, since players change teams."""
    is_same_position = bool(_compare_field("position", contract, player))
    return 2 * is_same_position + _count_agreements(contract, player)


def _compare_field(field: str, contract: Row, player: Row) -> bool | None:
    """Return whether `field` is equal in both rows, or None if either value is null."""
    return None if None in (contract[field], player[field]) else contract[field] == player[field]


def _count_agreements(contract: Row, player: Row) -> int:
    """Return how many of team and games played agree."""
    teams = (player["teams"] or "").split("/")
    is_same_team = contract["team"] in teams or contract["signing_team"] in teams
    return is_same_team + bool(_compare_field("games_played", contract, player))


def _has_conflict(contract: Row, player: Row) -> bool:
    """Return whether birth date, age or position shows that these are different players."""
    birth_date = player["birth_date"]
    if birth_date and contract["birth_date"]:
        if not _is_similar_date(birth_date, contract["birth_date"]):
            return True
    elif birth_date and contract["age"] is not None:
        age = contract["season"] + 0.5 - birth_date.year - birth_date.month / 12
        if abs(age - contract["age"]) > _AGE_TOLERANCE_YEARS:
            return True
    # A few skaters play both forward and defence, so another field can outweigh that difference.
    return _compare_field("position", contract, player) is False and (
        "G" in (contract["position"], player["position"]) or not _count_agreements(contract, player)
    )


def _is_similar_date(left: date, right: date) -> bool:
    """Return whether the dates differ only in day, in month, by one year, or by day-month order."""
    equal_count = (left.year == right.year) + (left.month == right.month) + (left.day == right.day)
    is_transposed = (left.year, left.month, left.day) == (right.year, right.day, right.month)
    return (equal_count >= 2 and abs(left.year - right.year) <= 1) or is_transposed
