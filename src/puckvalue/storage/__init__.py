"""Transactional storage of runs as Parquet tables and a JSON manifest."""

from puckvalue.storage.run import Run, open_run
from puckvalue.storage.writer import RunWriter, amend_run, open_transaction

__all__ = ["Run", "RunWriter", "amend_run", "open_run", "open_transaction"]
