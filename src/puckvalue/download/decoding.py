"""Typed decoding of JSON responses."""

import msgspec

from puckvalue.download.exceptions import RetryableError


class Page[Row](msgspec.Struct):
    """One page of a stats service response. `total` is the row count over all pages."""

    data: list[Row]
    total: int = 0

    @property
    def has_all_rows(self) -> bool:
        return len(self.data) >= self.total


def decode_json[Decoded](body: bytes, decoded_type: type[Decoded]) -> Decoded:
    try:
        return msgspec.json.decode(body, type=decoded_type)
    except msgspec.ValidationError as error:
        raise RetryableError(f"the response does not match the schema ({error})") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RetryableError("the response is truncated, or is an error page") from error


def decode_page(body: bytes) -> Page[msgspec.Raw]:
    """Decode a page, leaving each row as raw JSON."""
    return decode_json(body, Page[msgspec.Raw])
