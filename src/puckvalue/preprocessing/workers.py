"""Worker processes that parse batches of files, because decoding JSON and HTML holds the GIL.

`multiprocessing` would import the caller's `__main__` module in each worker, which runs a script
again unless it has a guard. A worker here runs this module instead, and exchanges pickled batches
and results with its parent through pipes.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from puckvalue.io.archives import Entry
from puckvalue.providers.detection import read_batch
from puckvalue.schema.records import Records

type BatchParser = Callable[[list[Entry]], list[Records]]


@contextmanager
def start_worker() -> Iterator[BatchParser]:
    """Yield an equivalent of `read_batch` that runs in a new process, for one thread at a time."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"},
    )
    requests, responses = process.stdin, process.stdout
    assert requests and responses

    def parse_batch(entries: list[Entry]) -> list[Records]:
        try:
            pickle.dump(entries, requests)
            requests.flush()
            records: list[Records] = pickle.load(responses)
        except OSError, EOFError, pickle.UnpicklingError:
            # The worker exits on any error. Parsing in this process raises that error, if any.
            return read_batch(entries)
        return records

    try:
        yield parse_batch
    finally:
        process.kill()
        process.wait()
        responses.close()
        with suppress(OSError):
            requests.close()


def _serve_requests() -> None:
    # Parsing allocates millions of objects and almost no cycles.
    gc.set_threshold(200_000)
    with suppress(EOFError):
        while True:
            pickle.dump(read_batch(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve_requests()
