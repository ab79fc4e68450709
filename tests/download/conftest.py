import os
import socket
import threading

import pytest
from download.mock_nhl_server import MockNhlServer

from puckvalue.download.settings import DEFAULT_URLS


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Start the mock server, and point every base URL at it, in subprocesses too."""
    mock_server = MockNhlServer()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in DEFAULT_URLS:
        url = f"{mock_server.url}/{name.removesuffix('_url')}"
        monkeypatch.setenv(f"PUCKVALUE_{name.upper()}", url)
        monkeypatch.setitem(DEFAULT_URLS, name, url)
    monkeypatch.setenv("PUCKVALUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PUCKVALUE_PAUSE_SECONDS", "0")
    monkeypatch.setenv("PUCKVALUE_TIMEOUT_SECONDS", "20")
    threading.Thread(target=mock_server.serve_forever, args=[0.005], daemon=True).start()
    yield mock_server
    mock_server.stall_released.set()
    mock_server.shutdown()
    mock_server.server_close()


@pytest.fixture
def closed_port_url():
    """The URL of a loopback port that is bound but not listening, so it refuses connections."""
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound_socket.getsockname()[1]}"


@pytest.fixture
def disconnect_network(closed_port_url, monkeypatch):
    def set_closed_port_urls():
        for name in DEFAULT_URLS:
            monkeypatch.setenv(f"PUCKVALUE_{name.upper()}", closed_port_url)

    return set_closed_port_urls


@pytest.fixture
def game_ids(server):
    """Serve two regular-season games and one playoff game of 2023-24."""
    served_ids = (2023020001, 2023020002, 2023030111)
    for game_id in served_ids:
        server.add_game(game_id)
    return served_ids
