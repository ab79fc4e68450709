"""Synthetic player names and team codes, built from syllables to avoid real ones."""

from itertools import product

_GIVEN_NAMES = [
    prefix + suffix
    for prefix, suffix in product(
        "Bex Cald Dorv Elv Fenn Gav Hask Jorv Kelv Lum Orv Tav".split(), "an ek io ow us".split()
    )
]
_SURNAMES = [
    prefix + suffix
    for prefix, suffix in product(
        "Amber Birch Blizz Bramble Cinder Cobalt Crag Drift Dusk Ember Fable Fern Flurry Gale "
        "Glim Gravel Hail Husk Icicle Juniper Kelp Lantern Lichen Marl Nettle Otter Pebble Quartz "
        "Quill Rime Sleet Slush Spruce Tarn Thaw Tundra Umber Vesper Wisp Yarrow".split(),
        "bane beck bolt brant crest dahl fell fjord gard glen helm holt keel kov lund mark mere "
        "mont nen quist ridge rook sen shaw skog spar strom vale vik wick".split(),
    )
]
_TEAM_CODES = ["".join(letters)[::-1] for letters in product("LNRSV", "AEIOY", "ZQX")]
MAX_TEAMS = 64
# The stride is prime, so it permutes the names, and consecutive ids get dissimilar names.
_STRIDE = 7919


def generate_player_name(player_id: int) -> str:
    """Return a name that is unique among any 72,000 consecutive ids."""
    given_index, surname_index = divmod(player_id * _STRIDE, len(_SURNAMES))
    return f"{_GIVEN_NAMES[given_index % len(_GIVEN_NAMES)]} {_SURNAMES[surname_index]}"


def generate_team_codes(team_count: int) -> list[str]:
    return [_TEAM_CODES[index * _STRIDE % len(_TEAM_CODES)] for index in range(team_count)]
