"""Approximate matching of player names, shared by game files, salary files and player search.

A name is transliterated to ASCII and split into words, and each word is reduced to a phonetic key:
"Evgenii Dadonov" and "Yevgeny Dadonov" both become "evgeni dadonov". Two given names also match if
one is a prefix of the other (Matt, Matthew), if they are within one edit, or if they are forms of
the same name (Chuck, Charles).
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

lazy from anyascii import anyascii
lazy from nicknames import NickNamer
lazy from rapidfuzz.distance import DamerauLevenshtein

from puckvalue.identity.names import normalize_name

# (pattern, replacement), applied in order.
_PHONETIC_RULES = (
    (r"^[yj]e", "e"),
    ("x", "ks"),
    ("ph", "f"),
    ("w", "v"),
    ("kh|ch|ck|c", "k"),
    ("[yj]", "i"),
    ("(?<=[aou])e", ""),
    ("ou", "u"),
    ("tz", "ts"),
    (r"(.)\1+", r"\1"),
)
# Forms of given names that the `nicknames` package lacks.
_EXTRA_NICKNAMES = frozendict(
    alexander={"aleksandr", "alexandre", "sasha"},
    antti={"andy"},
    christopher={"kris", "topher"},
    evgeni={"eugene", "zhenya"},
    matthew={"mathieu"},
    michal={"mike"},
    nathan={"nathaniel"},
    nicholas={"nicolas", "niklas"},
    peter={"petr"},
    stephen={"steven"},
    vyacheslav={"slava"},
    william={"liam"},
)
# Historical nicknames in that package that are distinct given names today.
_EXCLUDED_NICKNAMES = frozendict(
    andrew={"randy"},
    benjamin={"jamie"},
    bill={"robert"},
    charles={"carl"},
    frederick={"derick", "erick"},
    ian={"john"},
    john={"ian"},
    jonathan={"nathan"},
    patrick={"peter"},
    robert={"bill", "billy"},
)
_GENERATIONAL_SUFFIXES = frozenset({"jr", "sr", "ii", "iii"})
_MIN_LENGTH_FOR_EDIT = 5
_PREFIX_LENGTH = 3
_CACHE_SIZE = 2**16


def transliterate_name(name: str) -> str:
    """Return the words of `name` in lower-case ASCII."""
    return normalize_name(anyascii(name))


def compute_match_key(name: str) -> str:
    """Return the key for exact matching: ASCII letters only, without notes or suffixes."""
    return "".join(_split_name(name))


def compute_blocking_keys(name: str) -> list[str]:
    """Return keys of which two spellings of a surname share one, usually even after one edit."""
    affixes = [*(f"{key[:4]}-", f"-{key[-3:]}") for key in _compute_surname_keys(name)]
    return [compute_match_key(name), *affixes]


def is_same_name(left: str, right: str) -> bool:
    """Return whether the names are equal, or match in both given name and surname."""
    return compute_match_key(left) == compute_match_key(right) or (
        is_same_surname(left, right) and is_same_given_name(left, right)
    )


def is_same_surname(left: str, right: str) -> bool:
    """Return whether the surnames match phonetically, or one is part of a compound surname."""
    left_keys, right_keys = _compute_surname_keys(left), _compute_surname_keys(right)
    return left_keys[0] in right_keys or right_keys[0] in left_keys


def is_similar_surname(left: str, right: str) -> bool:
    """Return whether the surnames match or are within one edit."""
    return is_same_surname(left, right) or _is_within_one_edit(
        _compute_surname_keys(left)[0], _compute_surname_keys(right)[0]
    )


def is_same_given_name(left: str, right: str) -> bool:
    """Return whether both names have a given name, and the two match by the module's rule."""
    left_words, right_words = _split_name(left), _split_name(right)
    shorter, longer = sorted(map(_compute_phonetic_key, (left_words[0], right_words[0])), key=len)
    # A two-letter key matches too much as a prefix: that of Joe is a prefix of that of John.
    is_prefix = (len(shorter) != 2 and longer.startswith(shorter)) or (
        left_words[0].startswith(right_words[0]) or right_words[0].startswith(left_words[0])
    )
    return min(len(left_words), len(right_words)) > 1 and (
        shorter == longer
        or is_prefix
        or _is_within_one_edit(shorter, longer)
        or left_words[0] == _get_initials(right)
        or right_words[0] == _get_initials(left)
        or any(shorter in group and longer in group for group in _load_nickname_groups())
    )


def has_same_initial(left: str, right: str) -> bool:
    return len({_compute_phonetic_key(_split_name(name)[0])[:1] for name in (left, right)}) == 1


def iter_name_variants(
    names: Iterable[str], candidates: Iterable[str]
) -> Iterator[tuple[str, str]]:
    """Yield each (name, candidate) that may denote one player, given other evidence.

    A pair qualifies by `is_same_name`, or by equal last words and equal first three letters
    (Artem, Artyom). The caller must confirm it by team or position.
    """
    candidates_by_surname = defaultdict(set)
    for candidate in candidates:
        for key in (_abbreviate_name(candidate), *_compute_surname_keys(candidate)):
            candidates_by_surname[key].add(candidate)
    for name in names:
        abbreviation = _abbreviate_name(name)
        keys = (abbreviation, *_compute_surname_keys(name))
        for candidate in {*candidates_by_surname[key] for key in keys}:
            if abbreviation == _abbreviate_name(candidate) or is_same_name(name, candidate):
                yield name, candidate


def _abbreviate_name(name: str) -> str:
    """Return the first three letters and the last word: "art anisimov" for "Artem Anisimov"."""
    words = normalize_name(name).split()
    return " ".join(["".join(words)[:_PREFIX_LENGTH], *words[-1:]])


@lru_cache(_CACHE_SIZE)
def _split_name(name: str) -> tuple[str, ...]:
    """Return the words without notes such as "(C)". Leading initials merge: "T.J." is "tj"."""
    text = normalize_name(re.sub(r"\(.*?\)|'", "", anyascii(name)))
    words = re.sub(r"^(\w) (\w) ", r"\1\2 ", text).split()
    return tuple(word for word in words if word not in _GENERATIONAL_SUFFIXES) or ("",)


@lru_cache(_CACHE_SIZE)
def _compute_phonetic_key(word: str) -> str:
    for pattern, replacement in _PHONETIC_RULES:
        word = re.sub(pattern, replacement, word)
    return word


@lru_cache(_CACHE_SIZE)
def _compute_surname_keys(name: str) -> tuple[str, ...]:
    """Return the phonetic key of the whole surname, then that of each word of 3 or more letters."""
    words = _split_name(name)[1:] or _split_name(name)
    parts = ("".join(words), *(word for word in words if len(word) > 2))
    return tuple(map(_compute_phonetic_key, parts))


@cache
def _load_nickname_groups() -> list[frozenset[str]]:
    """Return, for each canonical given name, the phonetic keys of the name and its nicknames."""
    groups = defaultdict(set, NickNamer().nickname_lookup)
    for name, nicknames in _EXTRA_NICKNAMES.items():
        groups[name] = {*groups[name], *nicknames}
    return [
        frozenset(
            map(_compute_phonetic_key, {name, *nicknames} - _EXCLUDED_NICKNAMES.get(name, set()))
        )
        for name, nicknames in groups.items()
    ]


def _get_initials(name: str) -> str:
    return "".join(word[0] for word in _split_name(name)[:-1])


def _is_within_one_edit(left: str, right: str) -> bool:
    is_long_enough = max(len(left), len(right)) >= _MIN_LENGTH_FOR_EDIT
    return is_long_enough and DamerauLevenshtein.distance(left, right) <= 1
