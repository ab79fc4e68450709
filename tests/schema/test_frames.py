import subprocess
import sys

import pytest

from puckvalue.exceptions import UsageError
from puckvalue.schema.frames import to_polars


@pytest.mark.slow
def test_to_polars_without_pyarrow_converts_text_and_nulls():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from puckvalue.schema.frames import to_polars
frame = pd.DataFrame({"name": ["Ann", None], "value": [None, 0.5], "count": [1, 2]})
print(to_polars(frame).rows())
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.strip() == str([("Ann", None, 1), (None, 0.5, 2)])


def test_to_polars_with_non_frame_raises():
    with pytest.raises(UsageError, match="not dict"):
        to_polars({"name": ["Ann"]})
