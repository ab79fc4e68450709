"""Concurrent processing of seasons and batches, in threads: polars and numpy release the GIL."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from puckvalue.progress import mute_thread_progress

# polars uses every core for one item, but numpy only one. Each thread holds an item in memory.
THREAD_COUNT = 2


@contextmanager
def start_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], buffer_size: int = THREAD_COUNT
) -> Iterator[Iterator[Result]]:
    """Start computing `function(item)` for `items`, up to `buffer_size` ahead of the consumer.

    The context's value yields the results in order. Its exit waits for the calls that have begun.
    """
    executor = ThreadPoolExecutor(THREAD_COUNT, initializer=mute_thread_progress)
    try:
        yield executor.map(function, items, buffersize=buffer_size)
    finally:
        executor.shutdown(cancel_futures=True)


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    """Yield the results of `start_in_threads`."""
    with start_in_threads(function, items) as results:
        yield from results
