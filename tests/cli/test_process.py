import subprocess
import sys

import pytest

# Sends SIGINT while the module named by the first argument is imported.
INTERRUPTED_IMPORT_SCRIPT = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module_name = sys.argv.pop(1)
class InterruptingFinder:
    def find_spec(name, *_):
        if name == module_name:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise ImportError("As an extension module does") from error
sys.meta_path.insert(0, InterruptingFinder)
runpy.run_module("puckvalue", run_name="__main__")
"""


@pytest.mark.slow
@pytest.mark.parametrize("module_name", ["cyclopts", "polars"])
def test_run_console_script_interrupt_during_import_exits_130_silently(tmp_path, module_name):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT_SCRIPT, module_name, "demo"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 130
    assert "Traceback" not in result.stderr
