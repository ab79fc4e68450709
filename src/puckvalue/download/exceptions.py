"""Exceptions raised by downloads."""

from puckvalue.exceptions import PuckvalueError


class DownloadError(PuckvalueError):
    """A download returned no usable data.

    `fetch` raises it if no game of the season is in the cache when the call ends.
    """


class NotFoundError(DownloadError):
    """The service responded with HTTP 404 or 410."""


class RetryableError(DownloadError):
    """A transient failure: HTTP 408, 429 or 5xx, a timeout, an error page or a truncated body."""


class ConnectionFailedError(RetryableError):
    """No connection to the host could be established."""


class OfflineError(ConnectionFailedError):
    """A connection failed, and the host has not yet responded to any request."""


class ServiceDownError(DownloadError):
    """A service is unavailable, so it receives no further requests during this fetch."""
