"""The CSV that the hockey_scraper package writes, for one game or many."""

import polars as pl

from puckvalue.identity.derived_ids import derive_player_id
from puckvalue.identity.names import normalize_team_code
from puckvalue.io import cells
from puckvalue.providers.cell_errors import parse_date_column
from puckvalue.providers.clocks import parse_periods
from puckvalue.providers.expressions import (
    is_event,
    match_side,
    select_detail,
    to_event_type,
    to_shot_type,
    to_zone,
)
from puckvalue.providers.flat_tables import build_on_ice
from puckvalue.providers.provider import TableProvider, partition_games
from puckvalue.providers.row_repairs import (
    drop_game_copies,
    drop_repeated_rows,
    restore_event_order,
)
from puckvalue.schema.constants import SIDES, PlayerId, Side
from puckvalue.schema.expressions import invert_side
from puckvalue.schema.records import Records
from puckvalue.schema.seasons import LEAGUE_GAME_ID_RANGE, PLAYOFFS, extract_game_type

_SLOTS = range(1, 7)
# These map each id column to its name column.
_PLAYER_COLUMNS = {f"p{number}_id": f"p{number}_name" for number in (1, 2, 3)}
_ON_ICE_COLUMNS = {
    side: {f"{side}player{slot}_id": f"{side}player{slot}" for slot in _SLOTS}
    | {f"{side}_goalie_id": f"{side}_goalie"}
    for side in SIDES
}
_NAME_COLUMNS = _PLAYER_COLUMNS | _ON_ICE_COLUMNS["home"] | _ON_ICE_COLUMNS["away"]


_CONTENT_COLUMNS = ("ev_team", "description", "xc", "yc", *_PLAYER_COLUMNS)
# The index that pandas writes has no header, and is named "Unnamed: 0" once read again.
_INDEX_COLUMNS = ("", "unnamed:_0")
_CODE = pl.col("code")


def parse_games(table: pl.DataFrame) -> Records:
    table = _identify_games(_cast_columns(table))
    table, copy_problems = drop_game_copies(table, "game", _CONTENT_COLUMNS)
    table, row_problems = drop_repeated_rows(_split_records(table), _CONTENT_COLUMNS)
    table = restore_event_order(table, pl.col("original_index"))
    table = _convert_teammate_blocks(table).with_columns(side=_compute_side())
    # The mode ignores a game's mistyped or blank cells.
    games = table.group_by("record", maintain_order=True).agg(
        pl.col("file", "game_id").first(),
        pl.col("date", "home_team", "away_team").drop_nulls().mode().min(),
    )
    return Records.from_tables(
        **partition_games(games.with_columns(source=pl.lit(PROVIDER.name)), "date"),
        events=_build_events(table.filter(is_event(_CODE))),
        rosters=_infer_rosters(table),
    ).add_problems(copy_problems, row_problems)


def _build_lineup_columns(side: str, strength_index: int) -> dict[str, pl.Expr]:
    """With only six slots, a seventh player appears only as the goalie or in `Strength`."""
    *slots, goalie = map(pl.col, _ON_ICE_COLUMNS[side])
    skater_count = pl.col("strength").str.slice(strength_index, 1).cast(pl.Int16, strict=False)
    return {
        f"{side}_on_ice": build_on_ice(slots, goalie),
        f"{side}_goalie_id": goalie,
        f"{side}_skaters": pl.when(skater_count > len(slots)).then(skater_count),
    }


def _infer_rosters(table: pl.DataFrame) -> pl.DataFrame:
    """List every player, with the position implied by slot order at 5v5: F, F, F, D, D, G."""
    is_even = pl.all_horizontal(
        pl.col(f"{side}player6_id") == pl.col(f"{side}_goalie_id") for side in SIDES
    )
    rows = table.lazy().with_columns(is_even=is_even.fill_null(False).cast(pl.Int32))

    def count_occurrences(id_column: str, side: pl.Expr, **counts: pl.Expr) -> pl.LazyFrame:
        return (
            rows.group_by("record", player_id=id_column, side=side)
            .agg(name=pl.col(_NAME_COLUMNS[id_column]).first(), **counts)
            .drop_nulls(["player_id", "side"])
        )

    even_count, row_count = pl.col("is_even").sum(), pl.len()
    occurrences = []
    for side in SIDES:
        for slot, column in enumerate(_ON_ICE_COLUMNS[side], start=1):
            counts = (
                {"goalie": row_count}
                if slot > 6
                else {"defence" if slot > 3 else "forward": even_count}
            )
            occurrences.append(
                count_occurrences(column, pl.lit(side, Side), on_ice=row_count, **counts)
            )
    actor_side = pl.col("side")
    occurrences += [
        count_occurrences("p1_id", actor_side),
        count_occurrences(
            "p2_id",
            pl.when(_CODE == "GOAL").then(actor_side).otherwise(invert_side(actor_side)),
        ),
        count_occurrences("p3_id", actor_side),
    ]
    position = (
        pl.when(pl.col("goalie") > 0)
        .then(pl.lit("G"))
        .when(pl.col("defence") > pl.col("forward"))
        .then(pl.lit("D"))
        .when(pl.col("forward") > 0)
        .then(pl.lit("F"))
    )
    return (
        pl.concat(occurrences, how="diagonal")
        .group_by("record", "player_id", "side")
        .agg(
            pl.col("name").str.strip_chars().max(),
            pl.col("on_ice", "goalie", "defence", "forward").sum(),
        )
        .sort(["on_ice", "side"], descending=True)
        .unique(["record", "player_id"], keep="first")
        .with_columns(inferred_position=position, is_provisional=pl.col("player_id") < 0)
        .collect(engine="in-memory")
    )


def _cast_columns(table: pl.DataFrame) -> pl.DataFrame:
    """Cast the columns. Ids may be floats; a missing id is derived from the name."""
    text_columns = [
        "event",
        "ev_team",
        "ev_zone",
        "type",
        "description",
        "strength",
        "home_team",
        "away_team",
    ]
    integer_columns = ["game_id", "seconds_elapsed", *_NAME_COLUMNS]
    table = table.filter(pl.any_horizontal(pl.col("game_id", "event").is_not_null()))
    table = table.with_columns(
        pl.col(text_columns).cast(pl.String).str.strip_chars().replace("", None),
        pl.col(*_NAME_COLUMNS.values()).cast(pl.String),
        *(cells.parse_integers(table[name]) for name in integer_columns),
        *(cells.parse_floats(table[name]) for name in ("xc", "yc")),
        parse_periods(table["period"]),
        parse_date_column(table, "date"),
        original_index=pl.coalesce(cells.parse_integers(table[name]) for name in _INDEX_COLUMNS),
    ).with_columns(
        pl.col(*_NAME_COLUMNS).cast(PlayerId, strict=False),
        pl.col("period").cast(pl.Int32, strict=False),
        normalize_team_code(pl.col("ev_team", "home_team", "away_team")),
        pl.col("ev_zone").str.head(1).str.to_uppercase(),
        period_seconds=pl.col("seconds_elapsed").cast(pl.Int32, strict=False),
        code=pl.col("event").str.to_uppercase(),
    )
    for id_column, name_column in _NAME_COLUMNS.items():
        if table[id_column].null_count() != table[name_column].null_count():
            names = table[name_column].filter(table[id_column].is_null()).drop_nulls().unique()
            # A bench penalty is charged to "Team".
            ids = {
                name: derive_player_id(name) for name in names if name.strip() not in ("Team", "")
            }
            derived_id = pl.col(name_column).replace_strict(
                ids, default=None, return_dtype=PlayerId
            )
            table = table.with_columns(pl.col(id_column).fill_null(derived_id)) if ids else table
    return table


def _identify_games(table: pl.DataFrame) -> pl.DataFrame:
    """Prefix `game_id` with the season, and add `game`, which is unique per file and game."""
    game_id, date = pl.col("game_id"), pl.col("date")
    # Playoffs, even in September, are in the season's second year.
    is_in_start_year = (date.dt.month() >= 9) & (extract_game_type(game_id) != PLAYOFFS)
    season = date.dt.year().cast(pl.Int64) - (~is_in_start_year).cast(pl.Int64)
    table = table.with_columns(
        game_id=pl.when(game_id.is_between(1, 999_999))
        .then(season * 1_000_000 + game_id)
        .when(game_id.is_between(*LEAGUE_GAME_ID_RANGE))
        .then(game_id)
    )
    return table.with_columns(game=pl.int_range(pl.len())).with_columns(
        pl.col("game").first().over("file", "game_id")
    )


def _split_records(table: pl.DataFrame) -> pl.DataFrame:
    """Add `record`. A second start of the first period begins another version of the game."""
    is_opening = ((pl.col("period") == 1) & (pl.col("period_seconds") == 0)).fill_null(False)
    rows = table.select(
        "game", is_opening=is_opening, is_start=is_opening & _CODE.eq_missing("PSTR")
    )
    was_in_progress = ~pl.col("is_opening").shift(fill_value=True)
    is_restart = pl.col("is_start") & (pl.col("is_start").cum_sum() > 1) & was_in_progress
    record = pl.col("game") * (table.height + 1) + is_restart.cum_sum().over("game")
    return table.with_columns(record=rows.select(record.rank("dense")).to_series())


def _convert_teammate_blocks(table: pl.DataFrame) -> pl.DataFrame:
    """Convert each block by a teammate to a miss by the shooter, who is the last player named."""
    is_teammate_block = (_CODE == "BLOCK") & pl.col("description").str.contains("(?i)by teammate")
    replacements = {
        "code": pl.lit("MISS"),
        "ev_zone": pl.when(pl.col("ev_zone").is_not_null()).then(pl.lit("O")),
        "p1_id": pl.coalesce("p2_id", "p1_id"),
        "p1_name": pl.coalesce("p2_name", "p1_name"),
        "p2_id": pl.lit(None),
    }
    return table.with_columns(
        pl.when(is_teammate_block).then(value).otherwise(name).alias(name)
        for name, value in replacements.items()
    )


def _compute_side() -> pl.Expr:
    """Return the actor's side. On a block, `Ev_Team` is the shooter's but `p1` is the blocker."""
    team_side = match_side("ev_team", "home_team", "away_team")
    return pl.when(_CODE == "BLOCK").then(invert_side(team_side)).otherwise(team_side)


def _build_events(table: pl.DataFrame) -> pl.DataFrame:
    is_goal, is_penalty = _CODE == "GOAL", _CODE == "PENL"
    description = pl.col("description")
    minutes = pl.coalesce(
        pl.when(is_penalty).then(text).str.extract(r"(?i)\((\d{1,2}) min\)")
        for text in (description, pl.col("type"))
    )
    infraction = pl.when(is_penalty).then("type").str.replace(r"\s*\(.*", "")
    is_penalty_shot = ~is_penalty & description.str.contains("(?i)penalty shot")
    return (
        table.lazy()
        .select(
            "record",
            "period",
            "side",
            "period_seconds",
            event_type=to_event_type(_CODE),
            zone=to_zone(pl.col("ev_zone")),
            player_id="p1_id",
            opponent_id=pl.when(~is_goal).then("p2_id"),
            first_assist_id=pl.when(is_goal).then("p2_id"),
            second_assist_id=pl.when(is_goal).then("p3_id"),
            x_feet="xc",
            y_feet="yc",
            shot_type=to_shot_type(pl.when(~is_penalty).then("type")),
            penalty_minutes=minutes,
            detail=select_detail(_CODE, infraction, description),
            is_penalty_shot=is_penalty_shot & pl.col("side").is_not_null(),
            **_build_lineup_columns("home", 0),
            **_build_lineup_columns("away", 2),
        )
        .collect(engine="in-memory")
    )


PROVIDER = TableProvider(
    name="hockey_scraper",
    signature=("seconds_elapsed", "ev_zone", "ev_team", "p1_id", "p2_id", "p1_name", "event"),
    required=(
        "game_id",
        "date",
        "home_team",
        "away_team",
        "period",
        "seconds_elapsed",
        "event",
        "ev_team",
        "ev_zone",
        *_PLAYER_COLUMNS,
    ),
    optional=(
        *_INDEX_COLUMNS,
        "description",
        "type",
        "strength",
        "xc",
        "yc",
        *_ON_ICE_COLUMNS["home"],
        *_ON_ICE_COLUMNS["away"],
        *_NAME_COLUMNS.values(),
    ),
    all_or_none=tuple(name for side in SIDES for name in _ON_ICE_COLUMNS[side]),
    parse=parse_games,
)
