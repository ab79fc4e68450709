"""The entry point of the `puckvalue` process: signals, garbage collection and allocators."""

import _thread
import gc
import os
import signal
import sys
import threading
from types import FrameType
lazy import ctypes

lazy from puckvalue.cli.app import main

# By shell convention, 128 plus the number of the signal (SIGINT, SIGPIPE).
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141
INTERRUPT_RETRY_SECONDS = 0.02
# glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, with their values in bytes.
MALLOC_OPTIONS = frozendict({-1: 2**27, -3: 2**25})


def run_console_script() -> int:
    """Run `main` in a dedicated process, where frequent garbage collection only costs time."""
    try:
        # A background job inherits SIG_IGN, and must keep it.
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, _raise_interrupt)
        gc.set_threshold(200_000)
        _retain_freed_memory()
        return main()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()


def _retain_freed_memory() -> None:
    """Make the allocators reuse freed pages. Faulting them in again takes a tenth of a run."""
    # polars reads this when it is imported.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:4000,muzzy_decay_ms:0")
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in MALLOC_OPTIONS.items():
            set_option(option, value)


def _raise_interrupt(_signal_number: int, frame: FrameType | None) -> None:
    """Raise `KeyboardInterrupt`, deferred until no import is in progress.

    An extension module that is interrupted while it loads prints a traceback or raises ImportError.
    """
    while frame is not None:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            timer = threading.Timer(INTERRUPT_RETRY_SECONDS, _thread.interrupt_main)
            timer.daemon = True
            timer.start()
            return
        frame = frame.f_back
    raise KeyboardInterrupt
