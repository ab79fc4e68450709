"""`read_batch`: detect each file's format from its content, and parse each format in bulk."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from puckvalue.exceptions import InputError
from puckvalue.io.archives import Entry, is_archive, list_members
from puckvalue.io.files import Document
from puckvalue.io.tables import CsvTable, concat_tables, translate_read_errors
from puckvalue.providers import frame_tables
from puckvalue.providers.provider import DocumentProvider, TableProvider
from puckvalue.providers.registry import find_document_provider
from puckvalue.schema.records import Records


def read_batch(entries: list[Entry]) -> list[Records]:
    """Parse `entries`. An unreadable or unrecognized file becomes a row of `problems`.

    Raise `InputError` if a CSV file in a known format lacks a required column or is ambiguous.
    """
    batch = _Batch()
    for entry in entries:
        batch.add_entry(entry)
    batch.records += [provider.parse(group) for provider, group in batch.documents.items()]
    problems = pl.DataFrame(batch.rejected_files, ["file", "kind", "message"], orient="row")
    batch.records.append(Records.from_tables(problems=problems))
    return batch.records + [*_parse_csv_tables(*group) for group in batch.csv_groups.values()]


class _Batch:
    """Finished `records`, and the files that await parsing, grouped by format."""

    def __init__(self) -> None:
        self.records: list[Records] = []
        # (file, kind, message). One table for all is much faster than a table for each.
        self.rejected_files: list[tuple[str, str, str]] = []
        self.documents: dict[DocumentProvider, list[Document]] = defaultdict(list)
        # Keyed by header and delimiter.
        self.csv_groups: dict[tuple[str, ...], tuple[TableProvider, list[CsvTable]]] = {}

    def add_entry(self, entry: Entry) -> None:
        try:
            document = entry.load()
            if is_archive(document.data):
                for member in list_members(document, entry.depth):
                    self.add_entry(member)
            elif provider := find_document_provider(document.data):
                self.documents[provider].append(document)
            else:
                self._add_tables(document)
        except InputError as error:
            reason = str(error).removeprefix(entry.name).lstrip(":, ")
            self.rejected_files.append((entry.name, "unreadable_file", reason))

    def _add_tables(self, document: Document) -> None:
        matches = frame_tables.detect_tables(document.data, document.name)
        for table, provider in matches:
            if isinstance(table, CsvTable):
                key = (*table.header, table.delimiter)
                self.csv_groups.setdefault(key, (provider, []))[1].append(table)
            else:
                with translate_read_errors(table.name):
                    self.records += list(frame_tables.parse_frame_table(table, provider))
        if not matches:
            reason = frame_tables.UNKNOWN_FORMAT_MESSAGE if document.data else "is empty"
            self.rejected_files.append((document.name, "unrecognised_file", reason))


def _parse_csv_tables(provider: TableProvider, tables: list[CsvTable]) -> Iterator[Records]:
    """Parse `tables`, which share a header and delimiter."""
    nonempty_tables = []
    for table in tables:
        complete_table = table.drop_truncated_row()
        if complete_table is not table:
            message = "ends in mid-row; that row is left out"
            yield Records.from_rejected_file(table.name, "cut_off_file", message)
        elif not table.body:
            yield Records.from_rejected_file(table.name, "empty_file", frame_tables.NO_ROWS_MESSAGE)
        if complete_table.body:
            nonempty_tables.append(complete_table)
    if nonempty_tables:
        indices = provider.locate_columns(tables[0].header, nonempty_tables[0].name)
        rows, malformed_files = concat_tables(nonempty_tables, indices)
        for file in malformed_files:
            message = "has a quotation mark that never closes"
            yield Records.from_rejected_file(file, "unreadable_file", message)
        if rows.height:
            yield provider.parse_table(rows)
