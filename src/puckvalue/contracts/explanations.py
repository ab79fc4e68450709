"""The `reason` column: the sentences that explain each verdict."""

from typing import Any

from puckvalue.contracts.formatting import format_money
from puckvalue.contracts.profiles import MIN_GAMES_BY_POSITION

# A row of the verdicts table.
type VerdictRow = dict[str, Any]

CLASS_LABELS = {
    "entry_level": "an entry-level",
    "restricted": "a restricted",
    "open_market": "an open-market",
}
KEEP_SENTENCES = {
    "fair": " The price is fair for its class.",
    "uncertain": " The difference is too uncertain for a verdict.",
    None: "",
}


def explain_verdict(row: VerdictRow) -> str:
    """Return the `reason` for `row`."""
    if row["level"] is None:
        return "There is no rating to project from."
    if not row["has_enough_games"]:
        games = f"{row['games_played']} game{'' if row['games_played'] == 1 else 's'}"
        return f"Played {games}, and a verdict takes {MIN_GAMES_BY_POSITION[row['position']]}."
    worth, cap_hit, usual_surplus = (
        format_money(abs(row[name]), row["currency"])
        for name in ("worth", "cap_hit", "usual_surplus")
    )
    percent = min(max(round(100 * row["surplus_chance"]), 1), 99)
    comparison = (
        f", and {CLASS_LABELS[row['contract_class']]} contract at that price usually "
        f"{'gains' if row['usual_surplus'] > 0 else 'loses'} {usual_surplus}"
    )
    return (
        f"Rated {row['level']:+z.2f} goals per 60 {_describe_workload(row)}, and projected to "
        f"{row['war']:z.1f} WAR {_describe_term(row)}: worth {worth} against a cap hit of "
        f"{cap_hit}. The chance of a surplus is {percent}%"
        f"{comparison if row['usual_surplus'] else ''}.{KEEP_SENTENCES[row['keep_kind']]}"
    )


def _describe_workload(row: VerdictRow) -> str:
    if row["position"] == "G":
        return f"in {row['games_share']:.0%} of the games"
    if row["toi_seconds"] is None:
        return "with ice time unknown"
    return f"in {row['minutes_per_game']:.0f} minutes a game"


def _describe_term(row: VerdictRow) -> str:
    season_count = row["seasons_judged"]
    term = f"a season over {season_count} more" if season_count > 1 else "next season"
    if row["years_left"] == 0:
        term = "if renewed for a season"
    if row["age"] is None:
        return term
    return f"{term} ({'to' if season_count > 1 else 'at'} age {int(row['age']) + season_count})"
