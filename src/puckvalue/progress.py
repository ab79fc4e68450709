"""Progress reporting through the `puckvalue` logger, at level INFO."""

import logging
import threading
from collections.abc import Iterable, Iterator

logger = logging.getLogger(__name__)
_thread_state = threading.local()


def mute_thread_progress() -> None:
    """Discard the progress of the calling thread, whose work another thread reports."""
    _thread_state.is_muted = True


def log_progress(task: str, completed: int, total: int) -> None:
    """Log that `completed` of `total` items of `task` are done.

    The record's `progress` attribute holds `(task, completed, total)` for progress bars.
    """
    if getattr(_thread_state, "is_muted", False):
        return
    message = f"{task}: {completed:,} of {total:,}" if total > 1 else task
    logger.info(message, extra={"progress": (task, completed, total)})


def track_progress[Item](
    task: str, items: Iterable[Item], total: int | None = None
) -> Iterator[Item]:
    """Yield each of `items`, logging the progress of `task`. Given `total`, iterate lazily."""
    if total is None:
        items = list(items)
        total = len(items)
    for index, item in enumerate(items):
        log_progress(task, index, total)
        yield item
