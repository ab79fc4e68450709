"""Download settings. Precedence: argument, `PUCKVALUE_<NAME>` environment variable, default."""

import os
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from platformdirs import user_cache_path
lazy import httpx

from puckvalue.exceptions import UsageError

DEFAULT_URLS = {
    "web_url": "https://api-web.nhle.com/v1",
    "stats_url": "https://api.nhle.com/stats/rest/en",
    "reports_url": "https://www.nhl.com/scores/htmlreports",
    "tables_url": (
        "https://github.com/sportsdataverse/sportsdataverse-data/releases/download/nhl_pbp_full"
    ),
}


class Settings(msgspec.Struct, frozen=True):
    base_urls: dict[str, str]  # By service name: the keys of DEFAULT_URLS.
    cache: str = msgspec.field(default_factory=lambda: str(user_cache_path("puckvalue", False)))
    pause_seconds: Annotated[float, msgspec.Meta(ge=0, le=3600)] = 0.5
    timeout_seconds: Annotated[float, msgspec.Meta(ge=0.01, le=3600)] = 30.0


def resolve_settings(**arguments: str | float | None) -> Settings:
    """Validate `arguments`, replacing each None with its environment variable or its default."""
    values = {
        name: _read_variable(name) if value is None else str(value)
        for name, value in arguments.items()
        if value is not None or _read_variable(name)
    }
    base_urls = {
        name: _validate_url(name, values.get(name, url)) for name, url in DEFAULT_URLS.items()
    }
    try:
        return msgspec.convert(values | {"base_urls": base_urls}, Settings, strict=False)
    except msgspec.ValidationError as error:
        constraint, _, name = str(error).removesuffix("`").partition(" - at `$.")
        raise UsageError(
            f"{name} (or PUCKVALUE_{name.upper()}) cannot be {values[name]!r}. {constraint}."
        ) from error


def _read_variable(name: str) -> str:
    return os.environ.get(f"PUCKVALUE_{name.upper()}", "").strip()


def _validate_url(name: str, url: str) -> str:
    with suppress(ValueError, httpx.InvalidURL):
        parts = urlsplit(url)
        is_base_url = httpx.URL(url).host and parts.port != 0 and not parts.query + parts.fragment
        if is_base_url and parts.scheme in ("http", "https"):
            return url.rstrip("/")
    # The message omits the value, because the URL of a mirror may contain a password.
    raise UsageError(
        f"{name} (or PUCKVALUE_{name.upper()}) must be a base URL such as {DEFAULT_URLS[name]}."
    )
