"""Exceptions for invalid input. Each message names the input, the cause and the remedy."""


class PuckvalueError(Exception):
    """Base class of the errors caused by input, arguments or storage, as opposed to bugs."""


class InputError(PuckvalueError):
    """An input file or frame is unreadable or invalid."""


class UsageError(PuckvalueError):
    """An argument is invalid, or selects data that does not exist."""


class StorageError(PuckvalueError):
    """A stored run or model cannot be written or opened."""
