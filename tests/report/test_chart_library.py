import pytest
import vl_convert

from puckvalue.report import chart_library


@pytest.fixture
def bundle_calls(tmp_path, monkeypatch):
    """The arguments of each call to a stand-in bundler, whose cache is `tmp_path / "cache"`."""
    calls = []

    def build_bundle(*arguments):
        calls.append(arguments)
        return "const library = 'é';"

    monkeypatch.setattr(vl_convert, "javascript_bundle", build_bundle)
    monkeypatch.setattr(chart_library, "user_cache_path", lambda *_: tmp_path / "cache")
    return calls


def test_load_chart_library_second_call_reads_cache(bundle_calls):
    assert chart_library.load_chart_library() == chart_library.load_chart_library()
    assert len(bundle_calls) == 1


def test_load_chart_library_after_upgrade_bundles_again(bundle_calls, monkeypatch):
    chart_library.load_chart_library()
    monkeypatch.setattr(chart_library, "version", lambda _: "99")
    chart_library.load_chart_library()
    assert len(bundle_calls) == 2


def test_load_chart_library_truncated_cache_is_replaced(bundle_calls, tmp_path):
    expected = chart_library.load_chart_library()
    [path] = (tmp_path / "cache" / "charts").iterdir()
    path.write_bytes(path.read_bytes()[:-5])
    assert [chart_library.load_chart_library() for _ in range(2)] == [expected] * 2
    assert len(bundle_calls) == 2


def test_load_chart_library_unwritable_cache_returns_script(bundle_calls, tmp_path):
    (tmp_path / "cache").write_text("not a directory")
    assert "const library = 'é';" in chart_library.load_chart_library()
