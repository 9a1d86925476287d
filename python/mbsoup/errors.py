"""The exceptions that the library's statuses become."""


class Error(Exception):
    """Base class. The message is the C library's."""


class InputError(Error, ValueError):
    """A setting, array or file is invalid."""


class DivergenceError(Error, ArithmeticError):
    """The simulation left the finite numbers."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit in memory."""
