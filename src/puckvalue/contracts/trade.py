"""Trade evaluation: the cap hit, wins and surplus given and received, and their difference."""

from collections.abc import Mapping

import polars as pl

from puckvalue.contracts.decision import compute_normal_cdf
from puckvalue.contracts.finances import Finances
from puckvalue.contracts.formatting import format_money
from puckvalue.contracts.queries import get_finances, select_verdicts
from puckvalue.exceptions import UsageError
from puckvalue.identity.search import PlayerQueries, find_player, find_players
from puckvalue.schema.constants import Z_80
from puckvalue.schema.frames import FrameLike
from puckvalue.schema.league_rules import LeagueRules

TRADE_SIDES = ("give", "get")

_AMOUNTS = pl.col("cap_hit", "next_cap_hit", "worth", "wins", "term_wins", "term_surplus")


def trade(
    verdicts: FrameLike,
    give: PlayerQueries,
    get: PlayerQueries,
    season: int | None = None,
    *,
    retained: Mapping[str | int, float] = frozendict(),
    give_picks: float = 0,
    get_picks: float = 0,
    rules: LeagueRules | None = None,
) -> pl.DataFrame:
    """Evaluate both sides of a trade, over the rest of this season and of each contract.

    The rights to a restricted free agent count as one season at market value, if that has a
    surplus. Players' errors are assumed to be independent and normal.

    Parameters
    ----------
    verdicts
        The result of `verdicts`.
    give, get
        The outgoing and the incoming players, by name or id.
    season
        The season's start year. The default is the latest.
    retained
        By player, the fraction of the cap hit that stays with the player's current team.
    give_picks, get_picks
        The value, in money, of the draft picks on each side.
    rules
        The league's rules, as in `verdicts`. They limit `retained`.

    Returns
    -------
    polars.DataFrame
        A row per player, a total per `side`, and a "net" row: `get` minus `give`. `cap_hit` and
        `next_cap_hit` are the amounts that move this season and next. `wins` is the WAR in the rest
        of this season, or in the next if it is over, and `term_wins` until the contract ends.
        `low`, `high` (80%) and `surplus_chance` describe `term_surplus`; `surplus_chance` is null
        for a fixed amount, such as the value of picks.

    Raises
    ------
    UsageError
        If there is no player, a player is unknown or repeated, a team is on both sides, a value of
        picks is negative, or `retained` breaks a rule.
    """
    table = select_verdicts(verdicts, season).cast({"player_id": pl.Int32})
    transfers = [
        (side, player_id)
        for side, players in zip(TRADE_SIDES, (give, get), strict=True)
        for player_id in find_players(table, players)
    ]
    if not transfers or len({player_id for _, player_id in transfers}) < len(transfers):
        raise UsageError("give and get must name at least one player, and each player only once.")
    if not (0 <= give_picks < float("inf") and 0 <= get_picks < float("inf")):
        raise UsageError(
            f"give_picks and get_picks must be at least 0; got {give_picks} and {get_picks}."
        )
    fractions = {find_player(table, player): fraction for player, fraction in retained.items()}
    if not fractions.keys() <= {player_id for _, player_id in transfers}:
        raise UsageError("retained names a player who is in neither give nor get.")
    players = pl.DataFrame(
        [(side, player_id, fractions.get(player_id, 0)) for side, player_id in transfers],
        {"side": pl.String, "player_id": pl.Int32, "retained_fraction": pl.Float64},
        orient="row",
    ).join(table, on="player_id", maintain_order="left")
    give_teams, get_teams = (
        set(players.filter(side=side)["team"].drop_nulls()) for side in TRADE_SIDES
    )
    if common_teams := give_teams & get_teams:
        raise UsageError(f"give and get both include a player of {common_teams.pop()}.")
    if fractions:
        _validate_retention(players, get_finances(verdicts, season, rules))
    picks = pl.DataFrame(
        {"side": TRADE_SIDES, "term_surplus": [float(give_picks), float(get_picks)]}
    ).with_columns(season=table["season"].first(), name=pl.lit("Picks"))
    assets = [_value_players(players), picks.filter(pl.col("term_surplus") > 0)]
    return _add_totals(pl.concat(assets, how="diagonal_relaxed"))


def _value_players(players: pl.DataFrame) -> pl.DataFrame:
    """Value the rest of this season at next season's projection, and then the later seasons."""
    remaining = pl.col("remaining_fraction").fill_null(0)
    later_seasons = pl.col("years_left").fill_null(1)
    is_expiring = later_seasons == 0
    has_rights = is_expiring & (pl.col("next_class") == "restricted")
    has_rights &= pl.col("renewal_surplus") > 0
    cap_hit = pl.col("cap_hit") * (1 - pl.col("retained_fraction"))
    valued_seasons = remaining + later_seasons + has_rights
    return players.select(
        pl.col("season", "side", "player_id", "name", "team", "years_left", "seasons_judged"),
        pl.col("expiry_status", "clause", "verdict", "keep_kind", "currency"),
        pl.col("retained_fraction", "remaining_fraction"),
        cap_hit=cap_hit,
        next_cap_hit=cap_hit * ~is_expiring,
        worth="worth",
        wins=pl.when(remaining > 0)
        .then("remaining_war")
        .otherwise(pl.col("next_war") * ~is_expiring),
        term_wins=pl.col("remaining_war") + later_seasons * pl.col("war"),
        term_surplus=(
            remaining * (pl.col("next_worth") - cap_hit)
            + later_seasons * (pl.col("worth") - cap_hit)
            + has_rights * pl.col("renewal_surplus")
        ).round(),
        variance=((pl.col("high") - pl.col("surplus")) / Z_80 * valued_seasons) ** 2,
    )


def _add_totals(assets: pl.DataFrame) -> pl.DataFrame:
    """Add each side's total and the net, and each row's interval."""

    def sum_amounts(sign: pl.Expr | int) -> list[pl.Expr]:
        # A run from an earlier version has no wins, and its totals stay null.
        return [pl.when(_AMOUNTS.count() > 0).then((_AMOUNTS * sign).sum()), pl.sum("variance")]

    sign = pl.col("side").replace_strict({"give": -1, "get": 1})
    totals = [
        *(
            group.select(pl.first("season", "side"), *sum_amounts(1))
            for group in assets.partition_by("side")
        ),
        assets.select(pl.first("season"), *sum_amounts(sign), side=pl.lit("net")),
    ]
    rows = pl.concat(
        [assets, *(total.with_columns(name=pl.lit("Total")) for total in totals)], how="diagonal"
    ).sort(pl.col("side").cast(pl.Enum([*TRADE_SIDES, "net"])), maintain_order=True)
    surplus, standard_error = rows["term_surplus"], rows["variance"].fill_null(0).sqrt()
    z_score = surplus / standard_error.replace(0, None)
    return rows.drop("variance").with_columns(
        low=surplus - Z_80 * standard_error,
        high=surplus + Z_80 * standard_error,
        surplus_chance=compute_normal_cdf(pl.lit(z_score)),
    )


def _validate_retention(players: pl.DataFrame, finances: Finances) -> None:
    """Check this trade against the league's limits. Retention in earlier trades is unknown."""
    money, fraction = finances.get_money(0), pl.col("retained_fraction")
    has_rules = finances.rules.get_season(finances.season).money is not None
    maximum = money.maximum_retained_fraction if has_rules else 1
    for name, value in (
        players.filter(~fraction.is_between(0, maximum)).select("name", fraction).rows()
    ):
        raise UsageError(
            f"The retained fraction must be between 0 and the league's limit of {maximum:g}; got "
            f"{value:g} for {name}."
        )
    for (team,), contracts in players.filter(fraction > 0).group_by("team", maintain_order=True):
        if contracts.height > (money.maximum_retained_contract_count or contracts.height):
            raise UsageError(
                f"{team} would retain salary on {contracts.height} contracts; the league's limit "
                f"is {money.maximum_retained_contract_count}."
            )
        amount = contracts.select(fraction.dot("cap_hit")).item()
        limit = finances.get_payroll(0) * (money.maximum_retained_cap_fraction or 1)
        if amount > limit:
            raise UsageError(
                f"{team} would retain {format_money(amount, finances.currency)}; the league's "
                f"limit is {format_money(limit, finances.currency)}."
            )
