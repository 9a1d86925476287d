"""Calls into python/binding, which has the C declarations. ctypes releases the GIL in each call."""

import ctypes
import os
import re
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import DivergenceError, Error, InputError, OutOfMemoryError

type Array = NDArray[Any]
type Settings = Mapping[str, object]
type Progress = Callable[[str, float], object] | bool
type StrPath = str | os.PathLike[str]

library = ctypes.CDLL(str(Path(__file__).with_name("_binding.so")))
library.mbs_py_get_text.restype = ctypes.c_char_p
library.mbs_py_get_version.restype = ctypes.c_char_p
library.mbs_py_get_preset_name.restype = ctypes.c_char_p
library.mbs_py_get_array.restype = ctypes.c_bool

_EXCEPTIONS: dict[int, type[Error]] = {
    1: InputError,
    2: DivergenceError,
    3: OutOfMemoryError,
    6: InputError,
}
_ELEMENT_TYPES = (np.uint8, np.int32, np.uint32, np.int64, np.float32, np.float64)
_TEMPORARY_SUFFIX = ".mbsoup-input"
_POLL_SECONDS = 0.05
_PROGRESS_DELAY_SECONDS = 2.0


class _Call(ctypes.Structure):
    _fields_ = (
        ("fraction", ctypes.c_double),
        ("cancelled", ctypes.c_int32),
        ("label", ctypes.c_char * 64),
        ("status", ctypes.c_int32),
        ("message", ctypes.c_char * 1024),
    )


class _ArrayView(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int32),
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_uint32),
        ("shape", ctypes.c_size_t * 4),
    )


class TextFile(NamedTuple):
    """An argument that the library receives as the path of a temporary file."""

    name: str
    text: str


def encode_text(text: StrPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError("text must not contain a null character")
    return encoded


def _format_value(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if (
        isinstance(value, Iterable)
        and not isinstance(value, str)
        and getattr(value, "shape", None) != ()
    ):
        return ", ".join(map(_format_value, value))
    return str(value)


def format_settings(settings: Settings | None) -> list[str]:
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must be a mapping, not {type(settings).__name__}")
    return [f"{key}={_format_value(value)}" for key, value in (settings or {}).items()]


def _convert_argument(argument: object, cleanup: ExitStack) -> object:
    """Every integer parameter is a uint64_t, and every list a null-terminated array of strings."""
    match argument:
        case TextFile(name, text):
            path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(_TEMPORARY_SUFFIX)), name)
            path.write_text(text, "utf-8", newline="")
            return bytes(path)
        case str() | os.PathLike():
            return encode_text(argument)
        case int():
            if not 0 <= argument < 2**63:
                raise InputError(f"expected an integer from 0 to 2**63 - 1, not {argument}")
            return ctypes.c_uint64(argument)
        case float():
            return ctypes.c_double(argument)
        case list():
            texts: list[Any] = [_convert_argument(item, cleanup) for item in argument]
            return (ctypes.c_char_p * (len(texts) + 1))(*texts)
        case np.ndarray():
            return argument.ctypes.data_as(ctypes.c_void_p)
    return argument


def _wait_until(finished: threading.Event, state: _Call, progress: Progress) -> None:
    start = time.monotonic()
    printed = False
    while not finished.wait(_POLL_SECONDS):
        label = state.label.decode(errors="replace")
        if callable(progress):
            progress(label, state.fraction)
        elif progress and time.monotonic() - start > _PROGRESS_DELAY_SECONDS:
            print(f"\r{label} {state.fraction:.0%}".ljust(48), end="", file=sys.stderr, flush=True)
            printed = True
    if printed:
        print("\r".ljust(49), end="\r", file=sys.stderr, flush=True)


def _decode_message(message: bytes) -> str:
    """Removes the directories of TextFile arguments."""
    return re.sub(rf"/\S*{_TEMPORARY_SUFFIX}/", "", message.decode(errors="replace"))


def call(name: str, *arguments: object, progress: Progress | None = None) -> None:
    """Calls mbs_py_NAME and raises its error. With `progress` None, the call must be short."""
    with ExitStack() as cleanup:
        _call_converted(name, [_convert_argument(item, cleanup) for item in arguments], progress)


def _call_converted(name: str, arguments: list[object], progress: Progress | None) -> None:
    state = _Call()
    function = getattr(library, "mbs_py_" + name)
    status = 0
    finished = threading.Event()

    def run_function() -> None:
        nonlocal status
        status = function(ctypes.byref(state), *arguments)
        finished.set()

    if progress is None:
        run_function()
    else:
        # The caller's thread stays free for signals and progress.
        thread = threading.Thread(target=run_function)
        thread.start()
        try:
            _wait_until(finished, state, progress)
        finally:
            state.cancelled = 1
            thread.join()
    if status != 0:
        raise _EXCEPTIONS.get(status, Error)(_decode_message(state.message))


class Handle:
    """Owns an mbs_py_object. Arrays refer to their handle, so their memory outlives every view."""

    def __init__(self, constructor: str, *arguments: object, progress: Progress | None) -> None:
        # ctypes passes this attribute, and a running call keeps the handle alive.
        self.pointer = self._as_parameter_ = ctypes.c_void_p()
        self.lock = threading.RLock()
        # At exit, a daemon thread may still be inside a call.
        weakref.finalize(self, library.mbs_py_destroy, self.pointer).atexit = False  # type: ignore[misc]
        call("create", ctypes.byref(self.pointer))
        self.call(constructor, *arguments, progress=progress)

    def call(self, name: str, *arguments: object, progress: Progress | None = None) -> None:
        with self.lock:
            call(name, self, *arguments, progress=progress)

    def get_text(self, name: str) -> str:
        with self.lock:
            text: bytes | None = library.mbs_py_get_text(self.pointer, name.encode())
        return _decode_message(text or b"") if name == "notes" else (text or b"").decode()

    def get_arrays(self, *, writeable: bool = False) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        view = _ArrayView()
        with self.lock:
            while library.mbs_py_get_array(
                self.pointer, ctypes.c_size_t(len(arrays)), ctypes.byref(view)
            ):
                arrays[view.name.decode()] = np.asarray(_ArrayOwner(self, view, writeable))
        return arrays


class _ArrayOwner:
    """The base object of a NumPy view of C memory."""

    def __init__(self, handle: Handle, view: _ArrayView, writeable: bool) -> None:
        self.handle = handle
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(view.shape[: view.rank]),
            "typestr": np.dtype(_ELEMENT_TYPES[view.type]).str,
            # An empty array may have no storage, and NumPy needs an address.
            "data": (view.data or handle.pointer.value, not writeable),
        }
