"""The papers' AD-tree: a prefix tree of play sequences, with occurrence counts.

Node 0 is the root, its children are the contexts, and every deeper node is an event. Nodes are
numbered breadth-first in order of (parent, symbol). Ids are therefore independent of the order of
the games, each level is a slice, and child lookup is a binary search. A link is an edge from the
last node of a sequence to the context of the next; every cycle of the graph includes one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from puckvalue.action_values.published.sequences import Sequences
from puckvalue.action_values.published.symbols import SYMBOL_BITS, decode_contexts
from puckvalue.stats.arrays import BooleanArray, IntegerArray

ROOT = 0
NO_PARENT = -1
# Weights of the L1 distance between contexts. A skater changes scoring rates more than a goal of
# lead or a period does.
CONTEXT_DISTANCE_WEIGHTS = {"goal_diff": 1, "manpower_diff": 2, "period": 1}


@dataclass(frozen=True)
class SequenceTree:
    # One element per node.
    parents: IntegerArray
    symbols: IntegerArray
    counts: IntegerArray
    # One element per link, sorted by source and target.
    link_sources: IntegerArray
    link_targets: IntegerArray
    link_counts: IntegerArray
    # The event types that the symbols encode.
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def levels(self) -> list[slice]:
        """The node ids at each depth: the root, the contexts, the first events, and so on."""
        levels = [slice(ROOT, ROOT + 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, int(self.parents.searchsorted(start))))
        return levels

    @property
    def context_nodes(self) -> slice:
        return self.levels[1]

    @property
    def event_nodes(self) -> slice:
        return slice(self.context_nodes.stop, len(self))

    @cached_property
    def _sorted_keys(self) -> IntegerArray:
        return _pack_keys(self.parents, self.symbols)

    def find_context_ancestors(self) -> IntegerArray:
        """Return the context node above each event node; other nodes map to themselves."""
        ancestors = np.arange(len(self))
        for level in self.levels[2:]:
            ancestors[level] = ancestors[self.parents[level]]
        return ancestors

    def find_children(
        self, parents: IntegerArray, symbols: IntegerArray
    ) -> tuple[IntegerArray, BooleanArray]:
        """Return each parent's child with that symbol (else the parent), and whether it exists."""
        keys = _pack_keys(parents, symbols)
        nodes = self._sorted_keys.searchsorted(keys).clip(max=len(self) - 1)
        has_child = self._sorted_keys[nodes] == keys
        return np.where(has_child, nodes, parents), has_child

    def find_nearest_contexts(self, symbols: IntegerArray) -> IntegerArray:
        """Return the context node nearest to each symbol; the most frequent one breaks ties."""
        unique_symbols, inverse = np.unique(symbols, return_inverse=True)
        nodes = self.context_nodes.start + (-self.counts[self.context_nodes]).argsort(kind="stable")
        candidates, queries = decode_contexts(self.symbols[nodes]), decode_contexts(unique_symbols)
        distances = sum(
            weight * np.abs(queries[name].to_numpy()[:, None] - candidates[name].to_numpy())
            for name, weight in CONTEXT_DISTANCE_WEIGHTS.items()
        )
        return nodes[np.argmin(distances, axis=1)][inverse]

    def traverse_sequences(self, sequences: Sequences) -> tuple[IntegerArray, IntegerArray]:
        """Return the node before and the node after each step.

        A sequence that is not in the tree stays at its longest matching prefix until it ends.
        """
        contexts = self.find_nearest_contexts(sequences.contexts)
        nodes, is_matching = contexts.copy(), np.ones(len(contexts), dtype=bool)
        nodes_after = np.empty(len(sequences.symbols), dtype=np.int64)
        for active, steps in sequences.iter_depths():
            matching, matching_steps = active[is_matching[active]], steps[is_matching[active]]
            nodes[matching], is_matching[matching] = self.find_children(
                nodes[matching], sequences.symbols[matching_steps]
            )
            nodes_after[steps] = nodes[active]
        nodes_before = np.roll(nodes_after, 1)
        nodes_before[sequences.starts] = contexts
        return nodes_before, nodes_after


def build_tree(sequences: Sequences) -> tuple[SequenceTree, IntegerArray]:
    """Return the tree of `sequences`, and the final node of each game."""
    keys = [_pack_keys(np.array([NO_PARENT]), np.array([0]))]
    counts = [np.array([len(sequences.starts)])]

    def add_level(parents: IntegerArray, symbols: IntegerArray) -> IntegerArray:
        level_keys, inverse, level_counts = np.unique(
            _pack_keys(parents, symbols), return_inverse=True, return_counts=True
        )
        first_node = sum(map(len, keys))
        keys.append(level_keys)
        counts.append(level_counts)
        return inverse + first_node

    contexts = add_level(np.full(len(sequences.starts), ROOT), sequences.contexts)
    nodes = contexts.copy()
    for active, steps in sequences.iter_depths():
        nodes[active] = add_level(nodes[active], sequences.symbols[steps])

    linked = np.flatnonzero(~sequences.ends_game)
    link_keys, link_counts = np.unique(
        _pack_keys(nodes[linked], contexts[linked + 1]), return_counts=True
    )
    tree = SequenceTree(
        *_unpack_keys(np.concatenate(keys)),
        np.concatenate(counts),
        *_unpack_keys(link_keys),
        link_counts,
        sequences.vocabulary,
    )
    return tree, nodes[sequences.ends_game]


def _pack_keys(parents: IntegerArray, symbols: IntegerArray) -> IntegerArray:
    return parents.astype(np.int64, copy=False) << SYMBOL_BITS | symbols


def _unpack_keys(keys: IntegerArray) -> tuple[IntegerArray, IntegerArray]:
    return keys >> SYMBOL_BITS, keys & (1 << SYMBOL_BITS) - 1
