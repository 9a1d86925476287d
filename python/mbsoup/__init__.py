"""Markov-blanket self-organisation: simulate, partition, decode, lesion and discover.

>>> import mbsoup
>>> result = mbsoup.run("lantern", seed=7, settings={"soup.noise": 0.1})
>>> result.decoding.heldout_r, result.positions.shape  # doctest: +SKIP
"""

import ctypes as _ctypes
import itertools as _itertools

from ._native import library as _library
from .commands import analyze, decode, discover, partition, run, run_agent, sweep
from .errors import DivergenceError, Error, InputError, OutOfMemoryError
from .result import Figure, Record, Result
from .soup import Soup

__version__: str = _library.mbs_py_get_version().decode()


def list_presets() -> list[str]:
    """Returns the names of the built-in soups."""
    names = (_library.mbs_py_get_preset_name(_ctypes.c_size_t(i)) for i in _itertools.count())
    return [name.decode() for name in _itertools.takewhile(bool, names)]


__all__ = [
    "DivergenceError",
    "Error",
    "Figure",
    "InputError",
    "OutOfMemoryError",
    "Record",
    "Result",
    "Soup",
    "analyze",
    "decode",
    "discover",
    "list_presets",
    "partition",
    "run",
    "run_agent",
    "sweep",
]
