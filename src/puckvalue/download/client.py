"""Rate-limited, size-limited HTTP GET requests with retries and a circuit breaker per service.

A transient failure is retried `MAX_RETRIES` times, with exponential backoff of 2, 4, 8 and 16
times `pause_seconds`. A service's circuit breaker opens for the rest of the fetch if its host is
unreachable, if `MAX_CONSECUTIVE_FAILURES` downloads fail in sequence, or if its Retry-After header
exceeds `MAX_RETRY_AFTER_SECONDS`. An outage therefore costs minutes, not hours.
"""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from typing import override

import httpx
from httpx_retries import Retry, RetryTransport

from puckvalue.download.exceptions import (
    ConnectionFailedError,
    DownloadError,
    NotFoundError,
    OfflineError,
    RetryableError,
    ServiceDownError,
)
from puckvalue.download.settings import Settings
from puckvalue.exceptions import UsageError

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT_SECONDS = 5.0
MAX_RETRIES = 4
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 300
MAX_REDIRECTS = 5
MAX_CONSECUTIVE_FAILURES = 5
# The deadline for a whole body, as a multiple of `timeout_seconds`. The read timeout alone does
# not bound a response that arrives one byte at a time.
BODY_TIMEOUT_MULTIPLIER = 20
PROGRESS_INTERVAL_SECONDS = 2


class Client:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.transport = _RateLimitedTransport(settings)
        self._breakers = {
            service: _CircuitBreaker(httpx.URL(url).netloc.decode())
            for service, url in settings.base_urls.items()
        }

    def download_path[Parsed](
        self, service: str, path: str, max_bytes: int, parse_body: Callable[[bytes], Parsed]
    ) -> tuple[bytes, Parsed]:
        """Return the body at `path` and its parsed value. `RetryableError` triggers a retry."""
        breaker = self._breakers[service]
        if breaker.outage:
            raise ServiceDownError(breaker.outage)
        # RetryTransport discards the validator's result, and does not validate the last attempt.
        parse_cached = cache(parse_body)

        def validate_response(response: httpx.Response) -> None:
            parse_cached(response.content)

        retry = _RetryPolicy(
            total=MAX_RETRIES,
            backoff_factor=self._settings.pause_seconds,
            backoff_jitter=0,
            max_backoff_wait=MAX_BACKOFF_SECONDS,
            validate_response=validate_response,
        )
        url = f"{self._settings.base_urls[service]}/{path}"
        request = httpx.Request("GET", url, extensions={"max_bytes": max_bytes})
        try:
            body = RetryTransport(self.transport, retry).handle_request(request).content
            parsed = parse_cached(body)
        except DownloadError as error:
            breaker.record_failure(error)
            raise
        breaker.failure_count = 0
        return body, parsed


@dataclass
class _CircuitBreaker:
    host: str
    failure_count: int = 0  # Consecutive failed downloads.
    outage: str | None = None  # The reason that the breaker is open, or None if it is closed.

    def record_failure(self, error: DownloadError) -> None:
        """Count `error`, and raise `ServiceDownError` if it opens the breaker."""
        self.failure_count = 0 if isinstance(error, NotFoundError) else self.failure_count + 1
        if isinstance(error, ConnectionFailedError):
            self.outage = f"cannot reach {self.host} ({error})"
        elif isinstance(error, ServiceDownError) or self.failure_count >= MAX_CONSECUTIVE_FAILURES:
            self.outage = f"{self.host} is unavailable ({error})"
        if self.outage:
            raise ServiceDownError(self.outage) from error


class _RetryPolicy(Retry):
    @override
    def is_retryable_exception(self, exception: Exception) -> bool:
        if isinstance(exception, OfflineError):
            # Report a missing network within seconds: one silent retry, and none after a timeout.
            is_timeout = isinstance(exception.__cause__, httpx.ConnectTimeout)
            return self.attempts_made == 0 and not is_timeout
        if is_retryable := isinstance(exception, RetryableError):
            logger.info("Retrying: %s", exception)
        return is_retryable


class _RateLimitedTransport(httpx.BaseTransport):
    """Performs one attempt: follows redirects, checks the status and reads the whole body.

    It wraps an `httpx.Client`, not a bare transport, so that proxy variables apply.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._reached_hosts: set[bytes] = set()
        # The first request is delayed too, because the fetch of another season may precede it.
        self._next_request_time = time.monotonic() + settings.pause_seconds
        connect_timeout = min(CONNECT_TIMEOUT_SECONDS, settings.timeout_seconds)
        try:
            self._http_client = httpx.Client(
                headers={"User-Agent": "puckvalue", "Accept-Encoding": "gzip"},
                timeout=httpx.Timeout(settings.timeout_seconds, connect=connect_timeout),
                # A proxy cannot reach a mirror on the loopback interface.
                mounts={"all://127.0.0.1": None, "all://localhost": None},
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise UsageError(
                f"cannot create an HTTP client ({error}): "
                "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from error

    @override
    def close(self) -> None:
        self._http_client.close()

    @override
    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            next_request = self._http_client.build_request("GET", request.url)
            # httpx would follow redirects with no rate limit, and read them with no size limit.
            for _ in range(MAX_REDIRECTS + 1):
                time.sleep(max(0.0, self._next_request_time - time.monotonic()))
                self._next_request_time = time.monotonic() + self._settings.pause_seconds
                with closing(self._http_client.send(next_request, stream=True)) as response:
                    self._reached_hosts.add(request.url.netloc)
                    if response.next_request is None:
                        self._check_status(response)
                        body = self._read_body(response, request.extensions["max_bytes"])
                        return httpx.Response(httpx.codes.OK, content=body)
                    next_request = response.next_request
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            is_reached = request.url.netloc in self._reached_hosts
            error_type = ConnectionFailedError if is_reached else OfflineError
            raise error_type(str(error) or "connection failed") from error
        except httpx.TimeoutException as error:
            raise RetryableError("the request timed out") from error
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise DownloadError("the URL, or a redirect target, is not an HTTP URL") from error
        except httpx.HTTPError as error:
            raise RetryableError("the response is truncated or malformed") from error
        raise DownloadError(f"more than {MAX_REDIRECTS} redirects")

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        message = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            raise NotFoundError(message)
        if status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS) or status >= 500:
            with suppress(ValueError, OverflowError):
                header = response.headers.get("Retry-After", "")
                self._apply_retry_after(Retry().parse_retry_after(header))
            raise RetryableError(message)
        if status != httpx.codes.OK:
            raise DownloadError(message)

    def _apply_retry_after(self, seconds: float) -> None:
        """Delay the next request, even if the retries are exhausted and it is for another URL."""
        if seconds > MAX_RETRY_AFTER_SECONDS:
            raise ServiceDownError(f"Retry-After is {seconds / 60:,.0f} minutes")
        logger.info("Waiting %.0f s, as Retry-After specifies", seconds)
        self._next_request_time = max(self._next_request_time, time.monotonic() + seconds)

    def _read_body(self, response: httpx.Response, max_bytes: int) -> bytes:
        validate_size(int(response.headers.get("Content-Length", 0)), max_bytes)
        if "," in response.headers.get("Content-Encoding", ""):
            # With nested compression, one chunk could exhaust memory before the size check.
            raise DownloadError("the response is compressed more than once")
        body = bytearray()
        start_time = log_time = time.monotonic()
        for chunk in response.iter_bytes():
            body += chunk
            validate_size(len(body), max_bytes)
            now = time.monotonic()
            if now - start_time > BODY_TIMEOUT_MULTIPLIER * self._settings.timeout_seconds:
                raise DownloadError("the response body timed out")
            if now - log_time > PROGRESS_INTERVAL_SECONDS:
                logger.info("Downloading: %.1f MB", len(body) / 2**20)
                log_time = now
        return bytes(body)


def validate_size(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise DownloadError(f"the response exceeds the limit of {max_bytes >> 20} MB")
