"""The script that defines `window.vegaEmbed`, and its copy in the user's cache directory.

vl-convert takes seconds to bundle it, and holds the interpreter lock meanwhile. A copy that cannot
be read or fails its checksum is a cache miss.
"""

import zlib
from contextlib import suppress
from importlib.metadata import version

from platformdirs import user_cache_path
lazy import vl_convert

from puckvalue.io.atomic import write_atomically
from puckvalue.report.specs import VEGA_LITE_VERSION
from puckvalue.storage.cache_keys import compute_key

ENTRY_SCRIPT = "window.vegaEmbed = vegaEmbed;"
LICENSE_NOTICE = (
    "/* Vega, Vega-Lite and Vega-Embed: copyright University of Washington Interactive Data Lab,"
    " BSD 3-Clause licence.\n   They include D3: copyright Mike Bostock, ISC licence. */\n"
)


def load_chart_library() -> str:
    """Return the script, with its licence notice and in a scope of its own."""
    return f"{LICENSE_NOTICE}(() => {{{_load_bundle()}\n}})();\n"


def _load_bundle() -> str:
    key = compute_key(version("vl-convert-python"), VEGA_LITE_VERSION, ENTRY_SCRIPT)
    path = user_cache_path("puckvalue", False) / "charts" / f"{key}.zlib"
    with suppress(OSError, zlib.error):
        return zlib.decompress(path.read_bytes()).decode()
    bundle = vl_convert.javascript_bundle(ENTRY_SCRIPT, VEGA_LITE_VERSION)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(zlib.compress(bundle.encode()))
    return bundle
