"""The compiled loop that assigns shifts to stints. Importing this module loads numba."""

from puckvalue.stats.arrays import IntegerArray
from puckvalue.stats.kernels import compile_kernel


@compile_kernel
def fill_slots(spans: IntegerArray, players: IntegerArray, counts: IntegerArray) -> None:
    """Insert each span's player in the ascending slots of its stints, and count the players.

    A column of `spans` is a first stint, an end stint, a side and a player.
    """
    for span in range(spans.shape[1]):
        side, player = spans[2, span], spans[3, span]
        for stint in range(spans[0, span], spans[1, span]):
            slot = counts[stint, side]
            counts[stint, side] += 1
            if slot < players.shape[2]:
                while slot > 0 and players[stint, side, slot - 1] > player:
                    players[stint, side, slot] = players[stint, side, slot - 1]
                    slot -= 1
                players[stint, side, slot] = player
