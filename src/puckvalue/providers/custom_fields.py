"""A user's own action types and columns in an event table."""

import re

import polars as pl
from rapidfuzz.distance import OSA

from puckvalue.io import cells
from puckvalue.providers.cell_errors import reject_rows
from puckvalue.providers.expressions import can_cast_to_text, is_event, to_event_type
from puckvalue.schema.constants import EVENT_TYPES, EventType
from puckvalue.schema.tables import APPEARANCE_ROW_TYPE
from puckvalue.schema.vocabulary import MAX_CUSTOM_TYPE_COUNT

# A built-in name of at least this length is misspelt by up to two edits, and a shorter one by one.
_LONG_NAME_LENGTH = 8


def parse_event_types(table: pl.DataFrame) -> pl.Series:
    """Return the type of each row's `code`: built in, custom, or null.

    A code is a custom type if the row has a `side`, unless it resembles a built-in name. Raise
    `InputError` if there are more than `MAX_CUSTOM_TYPE_COUNT` custom types.
    """
    code = pl.col("code")
    is_candidate = to_event_type(code).is_null() & is_event(code) & pl.col("side").is_not_null()
    codes = table.select(code.filter(is_candidate).drop_nulls().unique(maintain_order=True))["code"]
    custom_types: dict[str, str] = {}
    for text in codes:
        name = "_".join(re.findall(r"[^\W_]+", text.lower()))
        if name and not _resembles_built_in_type(name):
            custom_types[text] = name
        if len(custom_types) > MAX_CUSTOM_TYPE_COUNT:
            reason = f"is beyond the limit of {MAX_CUSTOM_TYPE_COUNT} custom action types"
            reject_rows(table, table["code"] == text, table["event_type"], reason)
    custom_type = code.replace_strict(custom_types, default=None, return_dtype=pl.String)
    event_type = to_event_type(code).fill_null(
        pl.when(is_candidate).then(custom_type).cast(EventType)
    )
    return table.select(event_type=event_type).to_series()


def _resembles_built_in_type(name: str) -> bool:
    return any(
        name == f"{known}es" or OSA.distance(name, known) <= 1 + (len(known) >= _LONG_NAME_LENGTH)
        for known in (*EVENT_TYPES, APPEARANCE_ROW_TYPE)
    )


def unescape_formulas[Text: (pl.Expr, pl.Series)](text: Text) -> Text:
    """Remove the apostrophe that `write_events` puts before text that resembles a formula."""
    return text.str.replace(r"^'([=+@-])", "$1")


def infer_column_type(column: pl.Series) -> pl.Series:
    """Convert text to numbers or Booleans if every cell allows it. Nested values become null."""
    if not can_cast_to_text(column.dtype):
        return pl.Series(column.name, dtype=pl.String).clear(len(column))
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = unescape_formulas(column.cast(pl.String).str.strip_chars()).replace("", None)
    values = text.replace(cells.NULL_MARKERS, None)
    candidates = (
        values.cast(pl.Int64, strict=False),
        cells.parse_floats(values),
        values.str.to_lowercase().replace_strict(
            {"true": True, "false": False}, default=None, return_dtype=pl.Boolean
        ),
    )
    return next((parsed for parsed in candidates if 0 < parsed.count() == values.count()), text)
