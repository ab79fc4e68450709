"""The JSON encoding of the parameter files that ship with the package."""

import msgspec


def encode_rounded(parameters: object, float_format: str) -> bytes:
    """Return `parameters` as JSON, with each float rounded by `float_format`, such as ".4g"."""
    decoder = msgspec.json.Decoder(float_hook=lambda text: float(format(float(text), float_format)))
    return msgspec.json.encode(decoder.decode(msgspec.json.encode(parameters)))
