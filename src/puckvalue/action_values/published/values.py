"""The exact solution of the Bellman equation on the sequence tree.

Within a sequence the graph is acyclic, so a node's value is the mean return of the sequences that
pass through it. Every cycle passes through a context. The embedded chain on the contexts, with one
sequence as one transition, is solved first; backward induction then gives the other nodes.

If 3 of the 10 sequences in a context end in a home goal, 5 return to that context and 2 end the
game, its probability of a home goal satisfies v = 0.3 + 0.5 v, so v = 0.6.

Rewards and values have shape (2, node_count): home, then away.
"""

import numpy as np

from puckvalue.action_values.published.symbols import get_event_rewards, is_absorbing
from puckvalue.action_values.published.tree import SequenceTree
from puckvalue.action_values.rewards import Reward
from puckvalue.stats.arrays import FloatArray, IntegerArray, sum_by_group
from puckvalue.stats.markov import MarkovChain, solve_bellman_equation


def compute_node_rewards(tree: SequenceTree, reward: Reward) -> FloatArray:
    """Return the immediate reward of each node's event, excluding any terminal win reward."""
    rewards = np.zeros((2, len(tree)))
    rewards[:, tree.event_nodes] = get_event_rewards(
        tree.symbols[tree.event_nodes], reward, tree.vocabulary
    )
    return rewards


def build_full_chain(tree: SequenceTree, reward: Reward) -> MarkovChain:
    """Return the chain on all nodes: a probability is an edge's count over its source's count."""
    # Goals and penalties end their sequences, so making them absorbing removes only links.
    has_link = ~is_absorbing(tree.symbols[tree.link_sources], reward)
    sources = np.r_[tree.parents[1:], tree.link_sources[has_link]]
    targets = np.r_[np.arange(1, len(tree)), tree.link_targets[has_link]]
    counts = np.r_[tree.counts[1:], tree.link_counts[has_link]]
    return MarkovChain(len(tree), sources, targets, counts / tree.counts[sources])


def compute_exact_values(tree: SequenceTree, reward: Reward, rewards: FloatArray) -> FloatArray:
    """Return the value of each node, given the immediate `rewards` of the nodes."""
    link_counts = tree.link_counts * ~is_absorbing(tree.symbols[tree.link_sources], reward)
    total_returns = rewards * tree.counts
    context_values = _solve_context_chain(tree, link_counts, total_returns)
    for returns, values in zip(total_returns, context_values, strict=True):
        link_returns = link_counts * values[tree.link_targets]
        returns += sum_by_group(tree.link_sources, link_returns, len(tree))
        for level, parent_level in zip(tree.levels[:0:-1], tree.levels[-2::-1], strict=True):
            parents = tree.parents[level] - parent_level.start
            parent_count = parent_level.stop - parent_level.start
            returns[parent_level] += sum_by_group(parents, returns[level], parent_count)
    return total_returns / tree.counts


def _solve_context_chain(
    tree: SequenceTree, link_counts: IntegerArray, total_rewards: FloatArray
) -> FloatArray:
    size, ancestors = tree.context_nodes.stop, tree.find_context_ancestors()
    flat_indices = ancestors[tree.link_sources] * size + tree.link_targets
    counts = sum_by_group(flat_indices, link_counts, size * size).reshape(size, size)
    sources, targets = counts.nonzero()
    chain = MarkovChain(size, sources, targets, counts[sources, targets] / tree.counts[sources])
    context_rewards = np.array([sum_by_group(ancestors, row, size) for row in total_rewards])
    return solve_bellman_equation(chain, context_rewards / tree.counts[:size]).values
