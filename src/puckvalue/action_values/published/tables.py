"""Conversion between the tree and tables, for storage and for the thesis's database schema."""

import numpy as np
import polars as pl

from puckvalue.action_values.published.sequences import split_sequences
from puckvalue.action_values.published.symbols import (
    CONTEXT_SYMBOL,
    build_vocabulary,
    decode_contexts,
    decode_events,
    encode_events,
)
from puckvalue.action_values.published.tree import NO_PARENT, SequenceTree
from puckvalue.stats.arrays import select_array

NodeType = pl.Enum(["root", "context", "event"])


def build_node_table(tree: SequenceTree) -> pl.DataFrame:
    """An event node has its context's `goal_diff` and `period`, and its own `manpower_diff`."""
    contexts = decode_contexts(tree.symbols[tree.find_context_ancestors()[1:]])
    context_count = tree.context_nodes.stop - tree.context_nodes.start
    parts = {
        "root": pl.DataFrame({"parent_id": [None]}, schema={"parent_id": pl.Int64}),
        "context": contexts[:context_count].with_columns(
            parent_id=tree.parents[tree.context_nodes]
        ),
        "event": contexts[context_count:].with_columns(
            *decode_events(tree.symbols[tree.event_nodes], tree.vocabulary),
            parent_id=tree.parents[tree.event_nodes],
        ),
    }
    nodes = [part.with_columns(node_type=pl.lit(name, NodeType)) for name, part in parts.items()]
    return pl.concat(nodes, how="diagonal").select(
        pl.int_range(pl.len()).alias("node_id"),
        pl.col("parent_id", "node_type", "event_type"),
        pl.col("goal_diff", "manpower_diff", "period", "side", "zone"),
        occurrences=tree.counts,
    )


def build_link_table(tree: SequenceTree) -> pl.DataFrame:
    return pl.DataFrame(
        {"from_id": tree.link_sources, "to_id": tree.link_targets, "occurrences": tree.link_counts}
    )


def restore_tree(nodes: pl.DataFrame, links: pl.DataFrame) -> SequenceTree:
    """Invert `build_node_table` and `build_link_table`."""
    vocabulary = build_vocabulary(nodes)
    symbols = pl.when(node_type="event").then(encode_events(vocabulary)).otherwise(CONTEXT_SYMBOL)
    return SequenceTree(
        vocabulary=vocabulary,
        parents=nodes["parent_id"].fill_null(NO_PARENT).to_numpy(),
        symbols=select_array(nodes, symbols.cast(pl.Int64)),
        counts=nodes["occurrences"].to_numpy(),
        link_sources=links["from_id"].to_numpy(),
        link_targets=links["to_id"].to_numpy(),
        link_counts=links["occurrences"].to_numpy(),
    )


def build_edge_table(tree: SequenceTree) -> pl.DataFrame:
    """Return the parent-child edges and the links, with their transition probabilities."""
    child_edges = pl.DataFrame(
        {
            "from_id": tree.parents[1:],
            "to_id": np.arange(1, len(tree)),
            "occurrences": tree.counts[1:],
        }
    )
    edges = pl.concat([child_edges, build_link_table(tree)]).sort("from_id", "to_id")
    source_counts = tree.counts[edges["from_id"].to_numpy()]
    return edges.with_columns(probability=edges["occurrences"].to_numpy() / source_counts)


def build_node_information(tree: SequenceTree, events: pl.DataFrame) -> pl.DataFrame:
    """Return the node before and after each event. A goal has two rows, its inserted shot first."""
    sequences = split_sequences(events, tree.vocabulary)
    nodes_before, nodes_after = tree.traverse_sequences(sequences)
    return events.select("game_id", "event_number")[sequences.event_rows].with_columns(
        is_inserted_shot=np.roll(sequences.is_goal(), -1),
        starting_id=nodes_before,
        ending_id=nodes_after,
    )
