"""A soup that is stepped and edited by hand."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._inputs import convert_source
from ._native import Array, Handle, Progress, Settings, StrPath, format_settings
from .errors import InputError

# Below this many particle-frames, a step is too short to need its own thread.
_MAX_INLINE_WORK = 2048


class Soup:
    """A running simulation. Its arrays are writeable views, and the next step reads them.

    Args:
        setup: A preset's name, the path of a setup file, or the text of one, such as a model.
        seed: Determines the initial state and the noise.
        settings: Changes to the setup, as with `--set`.
    """

    def __init__(
        self, setup: StrPath = "friston2013", *, seed: int = 1, settings: Settings | None = None
    ) -> None:
        self._create(
            convert_source(setup, "model.ini"), format_settings(settings), operator.index(seed)
        )

    def _create(self, *arguments: Any) -> None:
        self._arguments = arguments
        self._handle = Handle("create_soup", *arguments, progress=False)
        self.arrays: dict[str, Array] = self._handle.get_arrays(writeable=True)
        """Every array of the state, by name."""

    @property
    def positions(self) -> Array:
        """Particles x dimensions."""
        return self.arrays["position"]

    @property
    def velocities(self) -> Array:
        """Particles x dimensions."""
        return self.arrays["velocity"]

    @property
    def states(self) -> Array:
        """Particles x states: q1, q2 and q3, or those that a model declares."""
        return self.arrays["chemistry"]

    @property
    def closed(self) -> Array:
        """1 for each particle that influences no other."""
        return self.arrays["closed"]

    @property
    def frame(self) -> int:
        """The number of frames simulated."""
        return int(self.arrays["frame"][0])

    def step(self, frame_count: int = 1, *, progress: Progress = True) -> None:
        """Simulates more frames. After Ctrl-C, the arrays hold the last finished frame."""
        is_short = operator.index(frame_count) * len(self.positions) <= _MAX_INLINE_WORK
        self._handle.call(
            "step_soup", operator.index(frame_count), progress=None if is_short else progress
        )

    def lesion(self, particles: Iterable[int]) -> None:
        """Closes the particles with these indices, such as `result.blanket.sensory`."""
        indices = np.array(list(particles))
        if indices.size > 0:
            if (
                indices.dtype.kind not in "iu"
                or not np.isin(indices, range(len(self.closed))).all()
            ):
                raise InputError(f"particles must be integers from 0 to {len(self.closed) - 1}")
            self.closed[indices] = 1

    def copy(self) -> Soup:
        """Returns an independent soup that continues with the same noise."""
        duplicate = Soup.__new__(Soup)
        duplicate.__setstate__(self.__getstate__())
        return duplicate

    def __getstate__(self) -> tuple[tuple[Any, ...], dict[str, Array]]:
        with self._handle.lock:
            return self._arguments, {name: array.copy() for name, array in self.arrays.items()}

    def __setstate__(self, state: tuple[tuple[Any, ...], dict[str, Array]]) -> None:
        self._create(*state[0])
        for name, array in state[1].items():
            self.arrays[name][...] = array

    def __repr__(self) -> str:
        return f"<Soup of {len(self.positions)} particles at frame {self.frame}>"
