"""Keys of cached tasks: digests of their inputs and of the code that computes them."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent.parent
# Every computation uses these.
_BASE_PACKAGES = ("schema", "stats", "identity")
_KEY_BYTES = 12


def compute_key(*parts: object) -> str:
    """Return a digest of `parts`, whose `repr` must be the same in every process."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=_KEY_BYTES).hexdigest()


def compute_code_version(*packages: str) -> str:
    """Return a digest of the source and data files of these subpackages of puckvalue."""
    return compute_key(*map(_hash_package, (*_BASE_PACKAGES, *packages)))


@cache
def _hash_package(name: str) -> str:
    directory = (PACKAGE_DIRECTORY / name).resolve(strict=True)
    paths = sorted(path for path in directory.rglob("*.*") if "__pycache__" not in path.parts)
    return hashlib.blake2b(b"".join(path.read_bytes() for path in paths)).hexdigest()
