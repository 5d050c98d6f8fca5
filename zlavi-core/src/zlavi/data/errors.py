"""Failures that a user can act on. The command line shows them without a traceback."""


class ZlaviError(Exception):
    """A failure whose message names the cause and the place."""


class InputError(ZlaviError, ValueError):
    """The data, labels or settings cannot be used as given."""


class UnavailableError(ZlaviError):
    """A plugin, model, data set or service cannot be had."""


class StorageError(ZlaviError):
    """A cache, saved run or output file cannot be read or written."""
