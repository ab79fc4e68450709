import numpy as np
import pytest

from puckvalue import UsageError
from puckvalue.download.settings import resolve_settings


def test_resolve_settings_precedence_is_argument_variable_default(monkeypatch):
    monkeypatch.setenv("PUCKVALUE_PAUSE_SECONDS", " 2 ")
    assert resolve_settings(pause_seconds=np.float64(0)).pause_seconds == 0
    assert resolve_settings(pause_seconds=None).pause_seconds == 2
    monkeypatch.setenv("PUCKVALUE_PAUSE_SECONDS", "")
    assert resolve_settings(pause_seconds=None).pause_seconds == 0.5


@pytest.mark.parametrize("value", ["fast", "-1", "3601", "inf"])
def test_resolve_settings_invalid_variable_names_it_and_its_value(monkeypatch, value):
    monkeypatch.setenv("PUCKVALUE_PAUSE_SECONDS", value)
    with pytest.raises(UsageError, match=f"PUCKVALUE_PAUSE_SECONDS.*'{value}'"):
        resolve_settings(pause_seconds=None)


@pytest.mark.parametrize("suffix", [":99999", "/v1?key=1", "/v1#top", "/v\x001"])
def test_resolve_settings_invalid_url_omits_it_from_error(suffix):
    with pytest.raises(UsageError, match="web_url") as error:
        resolve_settings(web_url=f"http://user:secret@127.0.0.1{suffix}")
    assert "secret" not in str(error.value)
    assert error.value.__context__ is None
