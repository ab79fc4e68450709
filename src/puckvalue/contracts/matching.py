"""One-to-one assignment of contracts to players.

Corrections are applied first, then ids, then name matches in decreasing order of confidence. A
contract and a player are matched only if each is the other's unique best candidate. Two contracts
named "Sebastian Aho" are therefore assigned to the forward and the defenceman by birth date,
position or team; without any of those, both are ambiguous.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date

import polars as pl

from puckvalue.contracts.finances import resolve_rules
from puckvalue.contracts.inputs import assign_salary_seasons, select_player_seasons
from puckvalue.exceptions import InputError
from puckvalue.identity.name_matching import compute_blocking_keys, compute_match_key
from puckvalue.identity.record_linkage import (
    EXACT_NAME_KINDS,
    POSSIBLE_MATCH,
    SIMILAR_NAME_KINDS,
    Row,
    classify_match,
    compute_match_score,
)
from puckvalue.io.salaries.seasons import resolve_season_years
from puckvalue.schema.constants import PlayerId
from puckvalue.schema.frames import FrameLike, to_polars
from puckvalue.schema.league_rules import LeagueRules
from puckvalue.schema.salaries import CORRECTIONS
from puckvalue.schema.tables import Schema, conform_to_schema

_MAX_CANDIDATES = 5
_MATCH_SCHEMA: Schema = frozendict(player_id=PlayerId, match=pl.String, candidates=pl.String)

# (contract index, player id)
type _Pair = tuple[int, int]


def match_salaries(
    by_season: FrameLike,
    salaries: FrameLike,
    corrections: FrameLike | None = None,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Assign each contract to a player.

    Parameters
    ----------
    by_season : DataFrame
        The result of `player_seasons`.
    salaries : DataFrame
        The result of `read_salaries`.
    corrections : DataFrame, optional
        The result of `read_corrections`. It takes precedence over ids and names.
    rules : LeagueRules, optional
        The source of `salary_cap` where `salaries` states none. The default is the NHL's rules for
        NHL players, and no cap for others.

    Returns
    -------
    polars.DataFrame
        The contracts of the seasons in `by_season`, with `player_id`, `match` and `candidates`.
        `match` is correction, id, name_and_birth_date, name, birth_date_and_similar_name or
        similar_name. Where `player_id` is null it is excluded, ambiguous or unmatched, and
        `candidates` lists up to five similar players.

    Raises
    ------
    InputError
        If `salaries` covers none of the seasons, a lone year in it could be a season's start or
        end, or a correction has an unknown `player_id`.
    UsageError
        If an argument is not a table of the expected kind.
    """
    players = select_player_seasons(by_season).select(
        "season", "player_id", "name", "position", "birth_date", "team", "teams", "games_played"
    )
    seasons, rules = players["season"].unique().sort().to_list(), resolve_rules(players, rules)
    stated_cap = pl.col("season").replace_strict(
        {season: rules.get_salary_cap(season) for season in seasons}, return_dtype=pl.Float64
    )
    salaries = resolve_season_years(salaries, players)
    contracts = assign_salary_seasons(salaries, seasons).with_columns(
        pl.col("salary_cap").fill_null(stated_cap)
    )
    players = players.drop("team")
    corrections_by_name = defaultdict(list)
    if corrections is not None:
        for correction in conform_to_schema(to_polars(corrections), CORRECTIONS).to_dicts():
            player_id = correction["player_id"]
            if player_id is not None and player_id not in players["player_id"]:
                raise InputError(
                    f"the correction for {correction['name']} has player_id {player_id}, "
                    "which does not occur in these games; correct or remove it"
                )
            corrections_by_name[compute_match_key(correction["name"] or "")].append(correction)
    return pl.concat(
        rows.with_columns(
            _SeasonMatcher(rows, players.filter(season=season)).match_contracts(corrections_by_name)
        )
        for (season,), rows in contracts.group_by("season", maintain_order=True)
    )


def require_matches(contracts: pl.DataFrame) -> None:
    """Raise `InputError` unless some contract has both a `player_id` and a `cap_hit`."""
    if contracts.drop_nulls(["player_id", "cap_hit"]).is_empty():
        first = contracts.row(0, named=True)
        raise InputError(
            f"{first['file'] or 'the table'}: none of its {contracts.height:,} contracts (the "
            f"first is {first['name'] or 'unnamed'}) can be matched to a player in these games; "
            "check its names and its season"
        )


class _SeasonMatcher:
    """The state of the assignment for one season. Contracts are identified by row index."""

    def __init__(self, contracts: pl.DataFrame, players: pl.DataFrame) -> None:
        self.contracts = contracts.to_dicts()
        self.players = {player["player_id"]: player for player in players.to_dicts()}
        self.assignments: dict[int, tuple[int | None, str]] = {}
        self.assigned_player_ids: set[int] = set()
        self.candidate_ids: dict[int, list[int]] = defaultdict(list)

    def match_contracts(self, corrections_by_name: dict[str, list[Row]]) -> pl.DataFrame:
        """Return `player_id`, `match` and `candidates` for each contract."""
        self._apply_corrections(corrections_by_name)
        id_pairs = [
            (index, contract["player_id"])
            for index, contract in self._list_unassigned_contracts()
            if contract["player_id"] in self.players
        ]
        self._assign_pairs(id_pairs, "id")
        # Most names match exactly, which leaves few contracts for the approximate search.
        self._match_names(
            EXACT_NAME_KINDS, lambda row: [compute_match_key(row["name"])], bool(id_pairs)
        )
        self._match_names(
            SIMILAR_NAME_KINDS,
            lambda row: [*compute_blocking_keys(row["name"]), row["birth_date"]],
            bool(id_pairs),
        )
        rows = []
        for index in range(len(self.contracts)):
            player_id, kind = self.assignments.get(index, (None, "unmatched"))
            candidate_ids = self.candidate_ids[index][:_MAX_CANDIDATES] if player_id is None else []
            rows.append(
                (player_id, kind, "; ".join(map(self._format_player, candidate_ids)) or None)
            )
        return pl.DataFrame(rows, _MATCH_SCHEMA, orient="row")

    def _format_player(self, player_id: int) -> str:
        player = self.players[player_id]
        values = (player[field] for field in ("position", "teams", "birth_date", "player_id"))
        return f"{player['name']} ({', '.join(str(value) for value in values if value)})"

    def _list_unassigned_contracts(self) -> list[tuple[int, Row]]:
        return [item for item in enumerate(self.contracts) if item[0] not in self.assignments]

    def _apply_corrections(self, corrections_by_name: dict[str, list[Row]]) -> None:
        pairs = set()
        for index, contract in enumerate(self.contracts):
            for correction in corrections_by_name.get(
                compute_match_key(contract["name"] or ""), []
            ):
                if all(correction[key] in (None, contract[key]) for key in ("birth_date", "row")):
                    if (player_id := correction["player_id"]) in self.players:
                        pairs.add((index, player_id))
                    else:
                        self.assignments[index] = (None, "unmatched" if player_id else "excluded")
        self._assign_pairs(sorted(pairs), "correction")

    def _match_names(
        self,
        kinds: Sequence[str],
        get_blocking_keys: Callable[[Row], Iterable[str | date | None]],
        has_league_ids: bool,
    ) -> None:
        """Classify the unassigned pairs that share a blocking key, and assign those of `kinds`."""
        player_ids_by_key = defaultdict(list)
        for player_id, player in self.players.items():
            if player["name"] and player_id not in self.assigned_player_ids:
                for key in filter(None, get_blocking_keys(player)):
                    player_ids_by_key[key].append(player_id)
        pairs_by_kind = defaultdict(list)
        for index, contract in self._list_unassigned_contracts():
            keys = filter(None, get_blocking_keys(contract) if contract["name"] else [])
            for player_id in sorted({*player_ids_by_key[key] for key in keys}):
                if kind := classify_match(contract, self.players[player_id]):
                    # Different league ids are different players, whatever the names.
                    has_other_id = has_league_ids and min(contract["player_id"] or 0, player_id) > 0
                    pairs_by_kind[POSSIBLE_MATCH if has_other_id else kind].append(
                        (index, player_id)
                    )
        for kind in kinds:
            self._assign_pairs(pairs_by_kind[kind], kind)
        for index, player_id in [*pairs for pairs in pairs_by_kind.values()]:
            candidate_ids = self.candidate_ids[index]
            if player_id not in candidate_ids and player_id not in self.assigned_player_ids:
                candidate_ids.append(player_id)

    def _assign_pairs(self, pairs: list[_Pair], kind: str) -> None:
        """Assign each pair that outscores all competing pairs, and mark the rest ambiguous."""
        while pairs := [
            (index, player_id)
            for index, player_id in pairs
            if index not in self.assignments and player_id not in self.assigned_player_ids
        ]:
            scores = {}
            contract_scores, player_scores = defaultdict(list), defaultdict(list)
            for index, player_id in pairs:
                score = compute_match_score(self.contracts[index], self.players[player_id])
                scores[index, player_id] = score
                contract_scores[index].append(score)
                player_scores[player_id].append(score)
            # A pair's score occurs once in each list, so a count of 2 is a strict maximum.
            best_pairs = [
                (index, player_id)
                for (index, player_id), score in scores.items()
                if sum(
                    other >= score for other in contract_scores[index] + player_scores[player_id]
                )
                == 2
            ]
            for index, player_id in best_pairs or pairs:
                self.assignments[index] = (player_id, kind) if best_pairs else (None, "ambiguous")
                self.assigned_player_ids.add(player_id)
                self.candidate_ids[index].append(player_id)
