"""puckvalue's event table, for any league; docs/reference/formats.md lists its columns.

Users write these tables, so an invalid cell raises an `InputError` that names its row.
"""

import zlib

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.identity.names import (
    normalize_detailed_position,
    normalize_handedness,
    normalize_position,
    normalize_team_code,
)
from puckvalue.io import cells
from puckvalue.providers.cell_errors import parse_date_column, reject_rows
from puckvalue.providers.clocks import OVERTIME_PATTERN, SHOOTOUT_PATTERN, parse_elapsed_seconds
from puckvalue.providers.custom_fields import (
    infer_column_type,
    parse_event_types,
    unescape_formulas,
)
from puckvalue.providers.expressions import (
    is_event,
    match_side,
    normalize_code,
    parse_side,
    to_event_type,
    to_shot_type,
    to_zone,
)
from puckvalue.providers.flat_tables import (
    NULL_MARKERS,
    NameIndex,
    cast_columns,
    infer_rosters,
    split_games,
)
from puckvalue.providers.provider import TableProvider, partition_games
from puckvalue.providers.row_repairs import (
    drop_game_copies,
    drop_repeated_rows,
    restore_event_order,
)
from puckvalue.providers.shared_ids import MAX_JERSEY_NUMBER, require_unique_player_ids
from puckvalue.schema import tables
from puckvalue.schema.constants import ACTION_TYPES, SIDES, PlayerId, Side
from puckvalue.schema.expressions import OPPOSING_SIDE
from puckvalue.schema.records import CUSTOM_COLUMNS, EVENTS, Records, conform_with_custom_columns
from puckvalue.schema.seasons import (
    PLAYOFFS,
    PRESEASON,
    extract_game_type,
    extract_season,
    infer_season,
)
from puckvalue.schema.tables import APPEARANCE_ROW_TYPE

_LINEUP_COLUMNS = ("home_on_ice", "away_on_ice")
_COUNT_COLUMNS = ("penalty_minutes", "home_skaters", "away_skaters")
_BOOLEAN_COLUMNS = (
    "is_playoff",
    "is_shootout",
    "is_penalty_shot",
    "home_net_empty",
    "away_net_empty",
    "is_successful",
)
_INTEGER_COLUMNS = (
    "event_number",
    "period",
    "toi_seconds",
    "plus_minus",
    *_COUNT_COLUMNS,
)
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
_FLOAT_COLUMNS = ("period_seconds", "x_feet", "y_feet", "end_x_feet", "end_y_feet")


_CODE = pl.col("code")
_SIDE = pl.col("side")
_SIDE_BY_ROLE = {
    **dict.fromkeys(("player", "first_assist", "second_assist", "receiver"), _SIDE),
    "opponent": OPPOSING_SIDE,
    **{f"{side}_goalie": pl.lit(side, Side) for side in SIDES},
}
_GAME_COLUMNS = ("date", "season", "is_playoff", "source", "home_team", "away_team")


def parse_games(table: pl.DataFrame) -> Records:
    table, games = split_games(_parse_cells(table), "event_number", *_GAME_COLUMNS)
    games = _build_games(games)
    table, problems = _repair_unnumbered_rows(table)
    table = _add_sides(table, games)
    require_unique_player_ids(_list_stated_ids(table))
    names = NameIndex(
        [
            *table.select(f"{role}_name" for role in _SIDE_BY_ROLE),
            *(_extract_lineup_names(table[column]) for column in _LINEUP_COLUMNS),
        ]
    )
    rows = _build_rows(table, names)
    events = conform_with_custom_columns(
        rows.filter(is_event(_CODE), _CODE.ne_missing(APPEARANCE_ROW_TYPE.upper())), EVENTS
    )
    return Records.from_tables(
        **partition_games(games, "season"),
        events=events,
        rosters=_build_rosters(rows, events, names),
    ).add_problems(*problems)


def _parse_cells(raw: pl.DataFrame) -> pl.DataFrame:
    """Cast and validate the columns. Add the event `code`, and the raw game id as `label`."""
    # A header may be repeated where files were joined.
    raw = raw.filter(normalize_code(pl.col("event_type")).ne_missing("EVENT_TYPE"))
    ids = [f"{role}_id" for role in _SIDE_BY_ROLE]
    custom_columns = raw.select(CUSTOM_COLUMNS).columns
    table = raw.with_columns(
        parse_elapsed_seconds(raw, "period_seconds"),
        *(infer_column_type(raw[name]) for name in custom_columns),
    )
    table = cast_columns(
        table,
        [*_INTEGER_COLUMNS, *ids],
        _FLOAT_COLUMNS,
        unchanged_columns=[*_LINEUP_COLUMNS, *custom_columns],
    )
    text = pl.col("detail", "source", "home_team", "away_team", "player_name")
    flags = pl.col(_BOOLEAN_COLUMNS).str.to_lowercase()
    table = table.with_columns(
        parse_date_column(table, "date"),
        parse_date_column(table, "birth_date"),
        unescape_formulas(text),
        flags.replace_strict(_BOOLEANS, default=None, return_dtype=pl.Boolean),
        *(_parse_lineups(table[column]) for column in _LINEUP_COLUMNS),
        code=normalize_code(pl.col("event_type")),
        label="game_id",
    ).with_columns(normalize_team_code(pl.col("home_team", "away_team")))
    spelling, labels = pl.col("label"), table["label"].unique()
    if labels.str.to_lowercase().is_duplicated().any():
        # Labels that differ only in letter case are one game if its date and home team agree.
        spelling = spelling.min().over(spelling.str.to_lowercase(), "date", "home_team")
    period_label = pl.lit(raw["period"].cast(pl.String, strict=False))
    table = table.with_columns(
        pl.col("is_shootout").fill_null(
            pl.when(period_label.str.contains(SHOOTOUT_PATTERN))
            .then(True)
            .when(period_label.str.contains(OVERTIME_PATTERN))
            .then(False)
        ),
        game_id=_parse_game_ids(table.select(spelling).to_series()),
    )
    expected = (
        dict.fromkeys(_INTEGER_COLUMNS, "a whole number")
        | dict.fromkeys(_FLOAT_COLUMNS, "a plain number, such as -12.5")
        | dict.fromkeys(_BOOLEAN_COLUMNS, "true or false")
        | {"date": "a date; write it as YYYY-MM-DD"}
        | {"period": "a whole number, OT or SO"}
        | {"period_seconds": "a number of seconds or a time such as 12:34"}
        | {
            f"{role}_id": f"a whole number; put other labels under {role}_name"
            for role in _SIDE_BY_ROLE
        }
    )
    for column, description in expected.items():
        if raw[column].dtype == pl.String and raw[column].null_count() < table[column].null_count():
            is_blank = raw[column].str.strip_chars().is_in(NULL_MARKERS)
            reject_rows(
                raw, table[column].is_null() & ~is_blank, raw[column], f"is not {description}"
            )
    away_teams = table["away_team"]
    reject_rows(table, away_teams == table["home_team"], away_teams, "is also the home_team")
    _require_unique_game_ids(table)
    return table


def _require_unique_game_ids(table: pl.DataFrame) -> None:
    attributes = ["date", "season", "home_team", "away_team"]
    games = table.drop_nulls("game_id").unique(
        ["file", "game_id", *attributes], keep="first", maintain_order=True
    )
    is_conflict = pl.any_horizontal(
        pl.col(name) != pl.col(name).first(ignore_nulls=True).over("file", "game_id")
        for name in attributes
    )
    for file, row_number, label in (
        games.filter(is_conflict).select("file", "row_number", "label").head(1).rows()
    ):
        raise InputError(
            f"{file}, row {row_number}: game_id {label} is used with more than one date or pair "
            "of teams; give each game an id of its own"
        )


def _repair_unnumbered_rows(table: pl.DataFrame) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """Return the rows and the problems, after repairing the games that lack `event_number`."""
    is_numbered = pl.col("event_number").is_not_null().any().over("record")
    rows = table.filter(~is_numbered)
    if rows.is_empty():
        return table, []
    content_columns = rows.drop("row_number", "label", "event_type", CUSTOM_COLUMNS).columns
    rows, copy_problems = drop_game_copies(rows, "record", content_columns)
    rows, row_problems = drop_repeated_rows(rows, content_columns)
    table = pl.concat([table.filter(is_numbered), restore_event_order(rows)])
    return table, [copy_problems, row_problems]


def _add_sides(table: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Replace the `side` labels by sides, and the game's columns by those of `games`."""
    columns = ["home_team", "away_team", "season", "date"]
    table = table.drop(columns).join(
        games.select("record", *columns), on="record", maintain_order="left"
    )
    # A game has few distinct labels.
    labels = table.select("record", "side", "home_team", "away_team").unique(["record", "side"])
    team_side = match_side(normalize_team_code(_SIDE), "home_team", "away_team")
    # "A" is a team named A only if every label of the game is a team's.
    has_team_labels = (team_side.is_not_null() | _SIDE.is_null()).all().over("record")
    side = pl.coalesce(pl.when(has_team_labels).then(team_side), parse_side(_SIDE), team_side)
    sides = table.select("record", label="side").join(
        labels.select("record", label="side", side=side),
        on=["record", "label"],
        how="left",
        maintain_order="left",
    )["side"]
    is_action = to_event_type(_CODE).is_in(ACTION_TYPES) & pl.col("game_id").is_not_null()
    is_invalid = table.select(is_action & _SIDE.is_not_null()).to_series() & sides.is_null()
    reject_rows(table, is_invalid, table["side"], "is not home, away or one of the game's teams")
    return table.with_columns(sides)


def _list_stated_ids(table: pl.DataFrame) -> pl.DataFrame:
    """Return the occurrences of ids that the table states, for `require_unique_player_ids`."""

    def select_ids(
        rows: pl.DataFrame, player_id: pl.Expr, name: pl.Expr, side: pl.Expr
    ) -> pl.LazyFrame:
        team = pl.when(side == "home").then("home_team").when(side == "away").then("away_team")
        return rows.lazy().select(
            "file", "row_number", "season", "date", player_id=player_id, name=name, team=team
        )

    # The opponent on a block may be a teammate, so that role does not determine a team.
    occurrences = [
        select_ids(table, pl.col(f"{role}_id"), pl.col(f"{role}_name"), side)
        for role, side in _SIDE_BY_ROLE.items()
        if role != "opponent"
    ]
    occurrences += [
        select_ids(
            table.filter(pl.col(f"{side}_on_ice").list.min() <= MAX_JERSEY_NUMBER),
            pl.col(f"{side}_on_ice"),
            pl.lit(None, pl.String),
            pl.lit(side, Side),
        ).explode("player_id")
        for side in SIDES
        if table.schema[f"{side}_on_ice"] == pl.List(PlayerId)
    ]
    is_relevant = pl.col("name").is_not_null() | (pl.col("player_id") <= MAX_JERSEY_NUMBER)
    key = ["player_id", "name", "team", "season", "date"]
    return pl.concat(
        rows.drop_nulls("player_id")
        .filter(is_relevant)
        .unique(key, keep="first", maintain_order=True)
        for rows in occurrences
    ).collect()


def _parse_game_ids(labels: pl.Series) -> pl.Series:
    """Parse integer ids, and map any other label to a deterministic hash."""
    unique_labels = labels.drop_nulls().unique()
    numbers = cells.parse_integers(unique_labels)
    hashed_ids = [
        10**12 + zlib.crc32(text.encode()) * 2**7 + len(text) % 2**7 for text in unique_labels
    ]
    ids = numbers.fill_null(pl.Series(hashed_ids, dtype=pl.Int64))
    return labels.replace_strict(unique_labels, ids, default=None, return_dtype=pl.Int64)


def _parse_lineups(lineups: pl.Series) -> pl.Series:
    """Convert to lists of ids or names. Text is split at `,`, `;` and `|`, or between numbers."""
    if lineups.dtype == pl.List:
        is_text = lineups.dtype == pl.List(pl.String)
        return lineups if is_text else lineups.cast(pl.List(PlayerId), strict=False)
    text = lineups.cast(pl.String, strict=False).str.strip_chars("'[] ")
    is_numbers = ~text.str.contains(r"[^-0-9\s,;|]").fill_null(False)
    if is_numbers.all():
        return text.str.extract_all("-?[0-9]+").cast(pl.List(PlayerId), strict=False)
    return text.str.extract_all(r"[^\s,;|](?:[^,;|]*[^\s,;|])?")


def _extract_lineup_names(lineups: pl.Series) -> pl.Series:
    is_text = lineups.dtype == pl.List(pl.String)
    return lineups.explode() if is_text else pl.Series(dtype=pl.String)


def _build_rows(table: pl.DataFrame, names: NameIndex) -> pl.DataFrame:
    def resolve_lineup(side: str) -> pl.Expr:
        players = pl.col(f"{side}_on_ice")
        if table.schema[f"{side}_on_ice"] == pl.List(pl.String):
            id_from_name = names.get_id(pl.element(), pl.lit(side, Side))
            players = players.list.eval(
                pl.element().cast(PlayerId, strict=False).fill_null(id_from_name)
            )
        return pl.when(players.list.len() > 0).then(players)

    event_types = parse_event_types(table)
    return table.with_columns(
        *(
            pl.col(f"{role}_id").fill_null(names.get_id(pl.col(f"{role}_name"), side))
            for role, side in _SIDE_BY_ROLE.items()
        ),
        *map(resolve_lineup, SIDES),
        pl.col(_COUNT_COLUMNS).cast(pl.Int16, strict=False),
        event_type=event_types,
        zone=to_zone(pl.col("zone").str.head(1).str.to_uppercase()),
        shot_type=to_shot_type(pl.col("shot_type")),
        detail=pl.when(event_types.is_null()).then("event_type").otherwise("detail"),
    )


def _build_games(games: pl.DataFrame) -> pl.DataFrame:
    date, game_id = pl.col("date"), pl.col("game_id")
    stated_season = (
        pl.col("season").str.replace(r"^(\d)[,. ]", "$1").str.head(4).cast(pl.Int32, strict=False)
    )
    id_season, game_type = extract_season(game_id), extract_game_type(game_id)
    # Months since the start of the id's year: 10 is October, and 16 the next April.
    month = (date.dt.year() - id_season) * 12 + date.dt.month()
    is_in_season = (
        pl.when(game_type == PRESEASON)
        .then(month.is_between(9, 10))
        .otherwise(month.is_between(pl.when(game_type == PLAYOFFS).then(15).otherwise(9), 21))
    )
    # Another league's id, such as the date and number 2031020501, may resemble the NHL's.
    is_nhl_id = (
        game_id.is_between(1_900_000_000, 2_999_999_999)
        & game_type.is_between(1, 4)
        & is_in_season.fill_null(True)
        & (stated_season == id_season).fill_null(True)
    )
    return games.with_columns(
        pl.col("source").fill_null("event_table"),
        season=pl.coalesce(
            stated_season,
            pl.when(is_nhl_id).then(id_season),
            infer_season(date),
        ),
        is_playoff=pl.col("is_playoff").fill_null(pl.when(~is_nhl_id).then(False)),
        is_direction_normalized=True,
    )


def _build_rosters(rows: pl.DataFrame, events: pl.DataFrame, names: NameIndex) -> pl.DataFrame:
    """Return each game's `player` rows or, if it has none, the players in its events."""
    key = ["record", "player_id"]
    is_appearance = APPEARANCE_ROW_TYPE.upper() == _CODE
    players = rows.filter(is_appearance).select(*key, "side", "toi_seconds", "plus_minus")
    inferred = infer_rosters(events.join(players, on="record", how="anti"))
    stated = pl.col("player_name", "position", "birth_date", "handedness", "detailed_position")
    attributes = (
        rows.filter(pl.any_horizontal(stated.is_not_null()))
        .group_by(key)
        .agg(stated.first(ignore_nulls=True))
    )
    rosters = names.add_names(
        pl.concat([players.drop_nulls("player_id"), inferred], how="diagonal")
    )
    rosters = rosters.join(attributes, on=key, how="left", suffix="_stated", maintain_order="left")
    return rosters.with_columns(
        name=pl.coalesce("name", "player_name"),
        position=pl.coalesce(normalize_position(pl.col("position_stated")), "position"),
        handedness=normalize_handedness(pl.col("handedness")),
        detailed_position=normalize_detailed_position(pl.col("detailed_position")),
    )


_REQUIRED_COLUMNS = (
    "game_id",
    "home_team",
    "away_team",
    "period",
    "period_seconds",
    "event_type",
    "side",
)

PROVIDER = TableProvider(
    name="event",
    signature=_REQUIRED_COLUMNS,
    # Other tables have several of these columns too.
    signature_threshold=0.8,
    required=_REQUIRED_COLUMNS,
    optional=(
        "date",
        "season",
        "source",
        "event_number",
        "zone",
        "x_feet",
        "y_feet",
        "end_x_feet",
        "end_y_feet",
        "shot_type",
        "detail",
        "position",
        "birth_date",
        "handedness",
        "detailed_position",
        "toi_seconds",
        "plus_minus",
        *_COUNT_COLUMNS,
        *_BOOLEAN_COLUMNS,
        *_LINEUP_COLUMNS,
        *(f"{role}_{suffix}" for role in _SIDE_BY_ROLE for suffix in ("id", "name")),
    ),
    # The columns that are derived again, and those that describe a player.
    ignored=frozenset({*tables.EVENTS, *tables.PLAYERS, "is_simulated"} - {"name"}),
    parse=parse_games,
)
