"""The list of supported formats, and lookup by content."""

from functools import lru_cache

from puckvalue.io.files import Document
from puckvalue.providers import (
    event_table,
    evolving_hockey,
    hockey_scraper,
    hockeyr,
    html_plays,
    html_rosters,
    html_shifts,
    nhl_api,
    nhl_bios,
    nhl_box_scores,
    nhl_player_pages,
    nhl_shift_charts,
    pwhl,
    statsapi,
    thesis,
)
from puckvalue.providers.provider import DocumentProvider, Provider, TableProvider, normalize_header
from puckvalue.providers.stathletes import events as stathletes_events
from puckvalue.providers.stathletes import shifts as stathletes_shifts
from puckvalue.schema.records import Records

_HEADER_SEARCH_BYTES = 2**16


def _ignore_documents(_: list[Document]) -> Records:
    return Records.from_tables()


# The first match is used.
PROVIDERS: tuple[Provider, ...] = (
    statsapi.PROVIDER,
    nhl_api.PROVIDER,
    nhl_shift_charts.PROVIDER,
    nhl_box_scores.PROVIDER,
    nhl_bios.PROVIDER,
    nhl_player_pages.PROVIDER,
    html_plays.PROVIDER,
    html_shifts.PROVIDER,
    html_rosters.PROVIDER,
    hockey_scraper.PROVIDER,
    hockeyr.PROVIDER,
    evolving_hockey.PROVIDER,
    thesis.PROVIDER,
    stathletes_events.PROVIDER,
    stathletes_events.TEAM_LAYOUT_PROVIDER,
    stathletes_shifts.PROVIDER,
    pwhl.PROVIDER,
    pwhl.SCHEDULE_PROVIDER,
    event_table.PROVIDER,
    # NHL files that add nothing to a game, and are not reported as problems.
    DocumentProvider("NHL list", _ignore_documents, json_markers=(b'"data"', b'"total"')),
    DocumentProvider("NHL schedule", _ignore_documents, json_markers=(b'"games"', b'"gameType"')),
    DocumentProvider(
        "HTML summary",
        _ignore_documents,
        html_title_pattern=rb"(event|game|face-?off|shot|shootout) (summary|comparison)",
    ),
)


def find_document_provider(data: bytes) -> DocumentProvider | None:
    """Return the provider of the JSON or HTML file `data`, if any."""
    providers = (provider for provider in PROVIDERS if isinstance(provider, DocumentProvider))
    return next((provider for provider in providers if provider.is_match(data)), None)


def may_contain_header(data: bytes) -> bool:
    """Return false if the start of the text file `data` lacks every table format's column names.

    This is far cheaper than decoding the file and splitting its rows.
    """
    # Column names are ASCII, so removing the zero bytes also covers UTF-16.
    words = data[:_HEADER_SEARCH_BYTES].replace(b"\0", b"").decode("latin-1").lower().split()
    text = "_".join(words)
    return any(
        isinstance(provider, TableProvider) and provider.is_match(text) for provider in PROVIDERS
    )


@lru_cache(maxsize=64)
def find_table_provider(header: tuple[str, ...]) -> TableProvider | None:
    """Return the provider of a table with this `header`, if any."""
    columns = normalize_header(header)
    providers = (provider for provider in PROVIDERS if isinstance(provider, TableProvider))
    return next((provider for provider in providers if provider.is_match(columns)), None)
