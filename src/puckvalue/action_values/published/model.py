"""The published model: the sequence tree, a reward, and the value of every node."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, Self, override

import numpy as np
import polars as pl

from puckvalue.action_values.base import Model
from puckvalue.action_values.published import tables
from puckvalue.action_values.published.queries import State, find_state
from puckvalue.action_values.published.sequences import SEQUENCE_COLUMNS, split_sequences
from puckvalue.action_values.published.symbols import (
    build_vocabulary,
    get_event_rewards,
    is_absorbing,
)
from puckvalue.action_values.published.tree import ROOT, SequenceTree, build_tree
from puckvalue.action_values.published.values import (
    build_full_chain,
    compute_exact_values,
    compute_node_rewards,
)
from puckvalue.action_values.rewards import Reward, parse_reward
from puckvalue.action_values.serialization import StoredModel
from puckvalue.action_values.training import TrainingGames
from puckvalue.exceptions import UsageError
from puckvalue.schema.constants import select_by_side
from puckvalue.schema.expressions import IS_ACTION
from puckvalue.schema.games import Games
from puckvalue.schema.tables import ACTIONS
from puckvalue.stats.arrays import FloatArray, sum_by_group
from puckvalue.stats.markov import (
    Solution,
    ValueIteration,
    compute_bellman_residual,
    solve_bellman_equation,
)


@dataclass(frozen=True, eq=False, repr=False)
class PublishedModel(Model):
    """The Markov game model of the papers, whose state is a context and an event history.

    For team T, `Q_T(s) = R_T(s) + sum(P(s, s') Q_T(s'))`, with `P` estimated by relative frequency.
    An action's impact is the change in the acting team's `Q`.

    References
    ----------
    Schulte, Zhao and Routley, "What is the Value of an Action in Ice Hockey?" (2015).

    Sans Fuentes, "Markov Decision Processes and ARIMA models to analyze and predict Ice Hockey
    player's performance" (2019).
    """

    method: ClassVar[str] = "published"

    reward_rule: Reward
    tree: SequenceTree
    # Immediate rewards, of shape (2, node_count): home, away. Includes the terminal win reward.
    rewards: FloatArray
    solution: Solution
    solver: ValueIteration | None

    def __post_init__(self) -> None:
        self.rewards.flags.writeable = self.solution.values.flags.writeable = False

    @classmethod
    @override
    def fit(
        cls,
        games: TrainingGames,
        reward: Reward,
        solver: ValueIteration | None = None,
        features: Sequence[str] | None = None,
    ) -> Self:
        if features is not None:
            raise UsageError("features requires method 'smoothed'; got method 'published'.")
        events = games.events.select(SEQUENCE_COLUMNS).collect()
        sequences = split_sequences(events, build_vocabulary(events))
        tree, final_nodes = build_tree(sequences)
        rewards = compute_node_rewards(tree, reward)
        if reward.has_win_reward:
            final_rows = sequences.event_rows[sequences.starts[sequences.ends_game]]
            # Neither team wins a game whose record is incomplete.
            margin = pl.when("is_complete").then(pl.col("home_goals") - pl.col("away_goals"))
            margins = events.select("game_id")[final_rows].join(
                games.games.select("game_id", margin=margin.fill_null(0)),
                on="game_id",
                maintain_order="left",
            )["margin"]
            for side, has_won in enumerate((margins > 0, margins < 0)):
                win_counts = sum_by_group(final_nodes, has_won.to_numpy(), len(tree))
                rewards[side] += win_counts / tree.counts
        solution = (
            Solution(compute_exact_values(tree, reward, rewards))
            if solver is None
            else solve_bellman_equation(build_full_chain(tree, reward), rewards, solver)
        )
        return cls(reward, tree, rewards, solution, solver)

    @property
    def sweeps(self) -> int | None:
        """The number of sweeps of value iteration; None for the exact solution."""
        return self.solution.sweeps

    @cached_property
    def residual(self) -> float:
        """The Bellman residual: the largest change that one more sweep would make to any value."""
        chain = build_full_chain(self.tree, self.reward_rule)
        discount = self.solver.discount if self.solver else 1.0
        return compute_bellman_residual(chain, self.rewards, self.solution.values, discount)

    @override
    def summary(self) -> dict[str, Any]:
        tree = self.tree
        return {
            "method": self.method,
            "reward": self.reward,
            "games": int(tree.counts[ROOT] - tree.link_counts.sum()),
            "sequences": int(tree.counts[ROOT]),
            "states": len(tree) - 1,
            "contexts": tree.context_nodes.stop - tree.context_nodes.start,
            "states_seen_once": int((tree.counts[tree.context_nodes.start :] == 1).sum()),
            "solver": "value_iteration" if self.solver else "exact",
            "iteration": asdict(self.solver) if self.solver else None,
            "sweeps": self.sweeps,
            "converged": self.solution.converged,
            "residual": self.residual,
        }

    def state(
        self,
        goal_diff: int = 0,
        manpower_diff: int = 0,
        period: int = 1,
        history: Sequence[str] = (),
    ) -> State:
        """Look up a state by its context and event history.

        Parameters
        ----------
        goal_diff, manpower_diff : int
            Home minus away, at the start of the sequence.
        period : int
            The period; a shootout is period 5.
        history : sequence of str
            The events of the sequence so far, each `type:side:zone`, as in `faceoff:home:neutral`.
            A suffix such as `:-1` gives an event a manpower difference other than the context's.

        Returns
        -------
        State
            The support, values and successor events.

        Raises
        ------
        UsageError
            If the context is not in the training games, or an event cannot be parsed.
        """
        context = {"goal_diff": goal_diff, "manpower_diff": manpower_diff, "period": period}
        events = [history] if isinstance(history, str) else list(history)
        return find_state(self.tree, self.solution.values, context, events)

    def tree_tables(self, games: Games) -> dict[str, pl.DataFrame]:
        """Export the tree in the thesis's database schema.

        Parameters
        ----------
        games : Games
            The games whose events `node_information` maps to nodes.

        Returns
        -------
        dict of str to polars.DataFrame
            The thesis's `nodes`, `edges`, `node_information` and `rewards`, and the `values`.
        """
        nodes = self._build_valued_nodes()
        return {
            "nodes": nodes.drop("^(home|away)_.*$"),
            "edges": tables.build_edge_table(self.tree),
            "node_information": tables.build_node_information(self.tree, games.events),
            "rewards": nodes.select("node_id", "home_reward", "away_reward"),
            "values": nodes.select("node_id", "home_value", "away_value"),
        }

    @override
    def _rate_batch(self, games: Games) -> pl.DataFrame:
        sequences = split_sequences(games.events, self.tree.vocabulary)
        nodes_before, nodes_after = self.tree.traverse_sequences(sequences)
        # A goal is valued at its inserted shot.
        steps = np.flatnonzero(~sequences.is_goal())
        symbols = sequences.symbols[steps]
        # Rewards and absorption come from the event, so they also apply to one not in the tree.
        values = self._continuation_values.take(nodes_after[steps], axis=1)
        values[:, is_absorbing(symbols, self.reward_rule)] = 0
        values += get_event_rewards(symbols, self.reward_rule, self.tree.vocabulary)
        changes = values - self._continuation_values.take(nodes_before[steps], axis=1)
        events = games.events.select(name for name in ACTIONS if name in games.events)
        return (
            events[sequences.event_rows[steps]]
            .with_columns(
                home_value=values[0],
                away_value=values[1],
                impact=select_by_side(pl.lit(pl.Series(changes[0])), pl.lit(pl.Series(changes[1]))),
            )
            .filter(IS_ACTION)
        )

    @override
    def to_stored(self) -> StoredModel:
        frames = {"nodes": self._build_valued_nodes(), "links": tables.build_link_table(self.tree)}
        return StoredModel(self.method, self.reward, self.summary(), frames)

    @classmethod
    @override
    def from_stored(cls, stored: StoredModel) -> Self:
        nodes, metadata = stored.tables["nodes"], stored.metadata
        values = np.array([nodes["home_value"].to_numpy(), nodes["away_value"].to_numpy()])
        return cls(
            reward_rule=parse_reward(stored.reward),
            tree=tables.restore_tree(nodes, stored.tables["links"]),
            rewards=np.array([nodes["home_reward"].to_numpy(), nodes["away_reward"].to_numpy()]),
            solution=Solution(values, metadata["sweeps"], metadata["converged"]),
            solver=ValueIteration(**metadata["iteration"]) if metadata["iteration"] else None,
        )

    def _build_valued_nodes(self) -> pl.DataFrame:
        return tables.build_node_table(self.tree).with_columns(
            home_reward=self.rewards[0],
            away_reward=self.rewards[1],
            home_value=self.solution.values[0],
            away_value=self.solution.values[1],
        )

    @cached_property
    def _continuation_values(self) -> FloatArray:
        """Values less the node's immediate reward, which the next impact must not subtract."""
        return self.solution.values - compute_node_rewards(self.tree, self.reward_rule)
