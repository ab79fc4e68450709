import errno

import pytest
from numba.core import caching

from puckvalue.stats.kernels import compile_kernel


def add_one(value):
    return value + 1


@pytest.mark.parametrize(
    "method",
    ["_CacheLocator.ensure_cache_path", "IndexDataCacheFile.save", "IndexDataCacheFile.load"],
)
def test_compile_kernel_cache_io_error_compiles_in_memory(monkeypatch, method):
    def raise_os_error(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(caching.IndexDataCacheFile, "load", lambda *_: None)
    monkeypatch.setattr(f"numba.core.caching.{method}", raise_os_error)
    assert compile_kernel(add_one)(1) == 2


def test_compile_kernel_writable_cache_is_reused(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    compile_kernel(add_one)(1)
    kernel = compile_kernel(add_one)
    assert kernel(1) == 2
    assert kernel.stats.cache_hits.total() == 1
