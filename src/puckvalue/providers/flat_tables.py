"""Steps shared by the flat table formats: casting, splitting into games, lineups and rosters."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import polars as pl

from puckvalue.io import cells
from puckvalue.providers.clocks import parse_periods
from puckvalue.providers.expressions import can_cast_to_text
from puckvalue.schema.constants import SIDES, PlayerId, Side
from puckvalue.schema.expressions import invert_side
from puckvalue.schema.on_ice import build_lineup
from puckvalue.schema.seasons import LEAGUE_GAME_ID_RANGE

# The last one is the null of database dumps.
NULL_MARKERS = (*cells.NULL_MARKERS, "\\N")
# The columns of the players on the ice, as hockeyR and Evolving-Hockey name them.
ON_ICE_COLUMNS = {
    side: [*(f"{side}_on_{slot}" for slot in range(1, 8)), f"{side}_goalie"] for side in SIDES
}
_PERIOD_COLUMNS = ("period", "game_period", "periodnumber")
_ROLES = ("player_id", "first_assist_id", "second_assist_id", "receiver_id")
_MIN_PROVISIONAL_ID = -(2**31) + 1


def cast_columns(
    table: pl.DataFrame,
    integer_columns: Iterable[str] = (),
    float_columns: Iterable[str] = (),
    unchanged_columns: Iterable[str] = (),
) -> pl.DataFrame:
    """Cast to Int32 and Float64 as listed, and the rest but `unchanged_columns` to trimmed text."""
    unchanged_columns = list(unchanged_columns)
    table = table.with_columns(
        pl.lit(None, pl.String).alias(name)
        for name, dtype in table.schema.items()
        if name not in unchanged_columns and not can_cast_to_text(dtype)
    ).with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    numbers = [
        (parse_periods if name in _PERIOD_COLUMNS else cells.parse_integers)(table[name]).cast(
            pl.Int32, strict=False
        )
        for name in integer_columns
    ]
    numbers += [cells.parse_floats(table[name]) for name in float_columns]
    text = (
        pl.exclude("file", "row_number", *unchanged_columns, *(column.name for column in numbers))
        .cast(pl.String)
        .str.strip_chars()
    )
    return table.with_columns(*numbers, pl.when(~text.is_in(NULL_MARKERS)).then(text))


def parse_league_game_ids(column: pl.Series) -> pl.Series:
    ids = cells.parse_integers(column.cast(pl.String))
    return ids.zip_with(ids.is_between(*LEAGUE_GAME_ID_RANGE).fill_null(False), ids.clear(len(ids)))


def split_games(
    table: pl.DataFrame, order_column: str, *game_columns: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows with `record`, sorted by `order_column`, and `game_columns` per record.

    A row that repeats the period, event number and code of an earlier row belongs to a duplicate
    of the game, which gets its own record.
    """
    game_key = ["file", "game_id"]
    table = table.filter(pl.any_horizontal(pl.col("game_id", "code").is_not_null()))
    copy_index = pl.lit(0, pl.Int64)
    # This test is several times as fast as numbering the copies, and most tables have none.
    if table.select("game_id", order_column).drop_nulls(order_column).is_duplicated().any():
        copy_index = pl.int_range(pl.len()).over(*game_key, "period", order_column, "code")
    table = table.with_columns(
        copy_index=pl.when(pl.col(order_column).is_not_null()).then(copy_index).otherwise(0)
    )
    key = [*game_key, "copy_index"]
    games = table.group_by(key, maintain_order=True).agg(
        pl.col("row_number", *game_columns).first(ignore_nulls=True)
    )
    games = games.with_columns(record=pl.int_range(pl.len()))
    table = table.join(
        games.select(*key, "record"), on=key, nulls_equal=True, maintain_order="left"
    )
    sort_keys = table.select(
        "record", order=pl.col(order_column).forward_fill().over("record").fill_null(0)
    )
    if not sort_keys.select(pl.col("record") * 2**32 + pl.col("order")).to_series().is_sorted():
        table = table.sort(sort_keys.get_columns(), maintain_order=True)
    return table, games


class NameIndex:
    """Maps the names in `columns` to provisional ids, one per name and side.

    Names that differ only in letter case, spaces or Unicode form are one name.
    """

    def __init__(self, columns: Iterable[pl.Series]) -> None:
        names = pl.concat([column.unique().rename("name") for column in columns])
        # The first spelling of a name is the one displayed, so mixed case sorts first.
        spellings = sorted(
            names.drop_nulls().unique(),
            key=lambda name: (name.isupper() or name.islower(), name),
        )
        first_indices: dict[str, int] = {}
        indices = [
            first_indices.setdefault(" ".join(normalize("NFKC", name).casefold().split()), index)
            for index, name in enumerate(spellings)
        ]
        self._names = pl.Series(spellings, dtype=pl.String)
        self._indices = pl.Series(indices, dtype=PlayerId)

    def get_id(self, name: pl.Expr, side: pl.Expr) -> pl.Expr:
        name_index = name.replace_strict(
            self._names, self._indices, default=None, return_dtype=PlayerId
        )
        return _MIN_PROVISIONAL_ID + 2 * name_index + side.to_physical().cast(PlayerId)

    def add_names(self, rosters: pl.DataFrame) -> pl.DataFrame:
        """Add the columns `name` and `is_provisional` to `rosters`."""
        name_index = (pl.col("player_id").cast(pl.Int64) - _MIN_PROVISIONAL_ID) // 2
        is_provisional = name_index < len(self._names)
        name = pl.lit(self._names).gather(pl.when(is_provisional).then(name_index))
        return rosters.with_columns(name=name, is_provisional=is_provisional)


def build_on_ice(slots: Sequence[pl.Expr], goalie: pl.Expr) -> pl.Expr:
    """Return the ids in `slots`, plus `goalie` if not among them; null if all slots are null."""
    is_listed = pl.any_horizontal(slot.eq_missing(goalie) for slot in slots)
    has_players = pl.any_horizontal(slot.is_not_null() for slot in slots)
    return pl.when(has_players).then(build_lineup([*slots, pl.when(~is_listed).then(goalie)]))


def infer_rosters(events: pl.DataFrame) -> pl.DataFrame:
    """List each player in `events` with their most frequent side, and position "G" for goalies."""
    rows, side = events.lazy(), pl.col("side")
    occurrences = [
        rows.select("record", "side", player_id=role) for role in _ROLES if role in events
    ]
    occurrences.append(rows.select("record", side=invert_side(side), player_id="opponent_id"))
    for name in SIDES:
        side_rows = rows.with_columns(side=pl.lit(name, Side))
        occurrences += [
            side_rows.select("record", "side", player_id=f"{name}_on_ice").explode("player_id"),
            side_rows.select("record", "side", player_id=f"{name}_goalie_id", is_goalie=True),
        ]
    return (
        pl.concat(occurrences, how="diagonal")
        .drop_nulls(["side", "player_id"])
        .group_by("record", "player_id", "side")
        .agg(pl.len(), pl.col("is_goalie").any())
        .sort("record", "len", "player_id", "side", descending=[False, True, False, False])
        .unique(["record", "player_id"], keep="first", maintain_order=True)
        .select("record", "player_id", "side", position=pl.when("is_goalie").then(pl.lit("G")))
        .collect(engine="in-memory")
    )


def extract_shifts(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the shifts of the games with line changes: a row's lineup lasts until the next row."""
    has_changes = (pl.col("code").eq("CHANGE") & pl.col("home_on_ice").is_not_null()).any()
    start = pl.col("start_seconds")
    intervals = (
        rows.lazy()
        .filter(has_changes.over("record"), pl.col("period_seconds").is_not_null())
        .with_columns(start_seconds=pl.col("period_seconds").cast(pl.Int16, strict=False))
        .with_columns(end_seconds=start.shift(-1).over("record", "period"))
        .filter(pl.col("end_seconds") > start)
    )

    def list_stints(side: str) -> pl.LazyFrame:
        key = pl.col("record", "period", f"{side}_on_ice")
        return (
            intervals.group_by(stint=pl.any_horizontal(key.ne_missing(key.shift())).cum_sum())
            .agg(key.first(), start.min(), pl.col("end_seconds").max())
            .rename({f"{side}_on_ice": "player_id"})
        )

    shifts = pl.concat(map(list_stints, SIDES)).sort("stint").explode("player_id")
    return shifts.drop_nulls("player_id").collect(engine="in-memory")


def replace_name_dots(name: pl.Expr) -> pl.Expr:
    """Convert "Jan.Novak" to "Jan Novak". A name that contains a space is unchanged."""
    return pl.when(name.str.contains(" ")).then(name).otherwise(name.str.replace_all(r"\.+", " "))
