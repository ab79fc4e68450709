import logging
from itertools import count

import pytest

from puckvalue.concurrency import THREAD_COUNT, map_in_threads
from puckvalue.progress import log_progress


def test_map_in_threads_keeps_order_and_reads_few_items_ahead():
    items = count()
    results = map_in_threads(lambda item: -item, items)
    assert [next(results) for _ in range(5)] == [0, -1, -2, -3, -4]
    results.close()
    assert next(items) <= 5 + THREAD_COUNT


def test_map_in_threads_with_failing_item_raises_its_error():
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda item: 1 / item, [2, 1, 0]))


def test_map_in_threads_logs_only_the_progress_of_its_caller(caplog):
    with caplog.at_level(logging.INFO, "puckvalue"):
        for _ in map_in_threads(lambda item: log_progress("inner", item, 2), range(2)):
            log_progress("outer", 0, 1)
    assert caplog.messages == ["outer", "outer"]
