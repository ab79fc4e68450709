"""JSON responses converted to tables.

msgspec validates each response against a struct type and skips the undeclared fields, about 90% of
the bytes. The structs are transposed to columns one field at a time. A long list is transposed and
freed right after it is decoded, while it is in the CPU cache, which halves the time.
"""

import codecs
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Annotated

import msgspec
import numpy as np
import polars as pl

from puckvalue.io.files import Document
from puckvalue.schema.records import Records

GameId = Annotated[int, msgspec.Meta(ge=0, lt=10**10)]
Id = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
SmallInt = Annotated[int, msgspec.Meta(ge=-999, le=999)]

_DTYPES: dict[type, type[pl.DataType]] = {
    msgspec.inspect.IntType: pl.Int64,
    msgspec.inspect.FloatType: pl.Float64,
    msgspec.inspect.StrType: pl.String,
    msgspec.inspect.BoolType: pl.Boolean,
}

# Values by column name and dtype.
type _Columns = dict[tuple[str, type[pl.DataType]], list[object]]


class JsonObject(msgspec.Struct, gc=False):
    """The fields to read from a JSON object, under the API's names."""


class LocalizedText(JsonObject):
    default: str | None = None


class JsonBatch[Response: JsonObject]:
    """The documents that decode as `response_type`. An index in `responses` is a `record`.

    `consume` is called on each response as soon as it is decoded.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        response_type: type[Response],
        consume: Callable[[Response], None] | None = None,
    ) -> None:
        self.responses: list[Response] = []
        self._files: list[str] = []
        self._problems: list[pl.DataFrame] = []
        decoder = msgspec.json.Decoder(response_type, strict=False)
        for document in documents:
            try:
                self.responses.append(decoder.decode(document.data.removeprefix(codecs.BOM_UTF8)))
                self._files.append(document.name)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                cause = "nested too deeply" if isinstance(error, RecursionError) else error
                message = f"is damaged JSON ({cause}); download it again"
                self._problems.append(
                    Records.from_rejected_file(document.name, "unreadable_file", message).problems
                )
            else:
                if consume:
                    consume(self.responses[-1])

    def build_table(self, rows: Iterable[JsonObject], row_type: type[JsonObject]) -> pl.DataFrame:
        """Convert `rows`, one per response, to a table with `record` and `file`."""
        table = to_table([list(rows)], row_type).with_columns(record=pl.int_range(pl.len()))
        return table.with_columns(file=self.get_file_column())

    def get_file_column(self) -> pl.Expr:
        """Return an expression for the file name of each row's `record`."""
        return pl.lit(pl.Series(self._files, dtype=pl.String)).gather(pl.col("record"))

    def build_records(self, **tables: pl.DataFrame) -> Records:
        """Return `tables` as `Records`, with a problem for each document that failed to decode."""
        return Records.from_tables(**tables).add_problems(*self._problems)


class TableBuilder:
    """Converts groups of rows to a table, with each group's index as `record`.

    A nested field becomes the column "parent.child". List and dict fields are omitted.
    """

    def __init__(self, row_type: type[JsonObject]) -> None:
        self._row_type = row_type
        self._columns: _Columns = defaultdict(list)
        self._group_sizes: list[int] = []
        _extend_columns(self._columns, [], row_type, "")

    def add_group(self, rows: Sequence[JsonObject]) -> None:
        _extend_columns(self._columns, rows, self._row_type, "")
        self._group_sizes.append(len(rows))

    def build_table(self) -> pl.DataFrame:
        columns = [pl.Series(name, cells, dtype) for (name, dtype), cells in self._columns.items()]
        record = np.repeat(np.arange(len(self._group_sizes)), self._group_sizes)
        return pl.DataFrame([*columns, pl.Series("record", record, pl.Int64)])


def to_table(groups: Iterable[Sequence[JsonObject]], row_type: type[JsonObject]) -> pl.DataFrame:
    """Convert `groups` with a `TableBuilder`."""
    builder = TableBuilder(row_type)
    for group in groups:
        builder.add_group(group)
    return builder.build_table()


@cache
def _compile_column_getter(field_name: str) -> Callable[[Sequence[object]], list[object]]:
    """Compile a comprehension for a struct's field; it is twice as fast as `attrgetter`."""
    getter: Callable[[Sequence[object]], list[object]] = eval(
        f"lambda rows: [row.{field_name} for row in rows]"
    )
    return getter


@cache
def _get_field_types(row_type: type[JsonObject]) -> dict[str, msgspec.inspect.Type]:
    """Return the type of each field of `row_type`, without `None`."""
    fields = msgspec.structs.fields(row_type)
    types = {field.name: msgspec.inspect.type_info(field.type) for field in fields}
    return {name: getattr(union, "types", [union])[0] for name, union in types.items()}


def _extend_columns(columns: _Columns, rows: Sequence[object], row_type: type, prefix: str) -> None:
    for name, field_type in _get_field_types(row_type).items():
        values = _compile_column_getter(name)(rows)
        if isinstance(field_type, msgspec.inspect.StructType):
            null_object = field_type.cls(**dict.fromkeys(_get_field_types(field_type.cls)))
            children = [null_object if value is None else value for value in values]
            _extend_columns(columns, children, field_type.cls, f"{prefix}{name}.")
        elif dtype := _DTYPES.get(type(field_type)):
            columns[prefix + name, dtype].extend(values)
