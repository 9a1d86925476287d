"""The result of an experiment, an analysis, a sweep or an agent."""

from __future__ import annotations

import html
import io
import json
import tempfile
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._native import Array, Handle, StrPath
from .errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ROLE_NAMES = ("internal", "active", "sensory", "external")


class Record(dict[str, Any]):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"no field {name!r}; there are {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return list(self)


@dataclass(frozen=True)
class Figure:
    """One figure of a report, which a notebook displays."""

    png: bytes = field(repr=False)
    svg: str = field(repr=False)
    csv: str = field(repr=False)
    """The plotted numbers, as a long table."""

    def _repr_png_(self) -> bytes:
        return self.png


def _flatten(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, int | float):
            yield prefix + key, float(value)


class Result:
    """The fields of result.json as attributes, such as `result.decoding.heldout_r`."""

    def __init__(self, handle: Handle, recompute: Callable[[], Handle]) -> None:
        self._handle = handle
        self._recompute = recompute
        self._json = handle.get_text("json")
        self._table = handle.get_text("table")
        self.notes: str = handle.get_text("notes")
        """What the reader assumed or ignored in the input."""
        self._findings: list[list[str]] = json.loads(handle.get_text("findings"))

    @cached_property
    def _handle(self) -> Handle:
        # Only after unpickling. Results are deterministic, so the figures are the same.
        return self._recompute()

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"arrays": self.arrays}
        state.pop("_handle", None)
        return state

    @cached_property
    def _fields(self) -> Record:
        fields: Record = json.loads(self._json, object_hook=Record)
        return fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fields, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def to_dict(self) -> dict[str, Any]:
        """Returns the contents of result.json."""
        fields: dict[str, Any] = json.loads(self._json)
        return fields

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """Read-only views of the result's arrays, by names such as "blanket.roles"."""
        arrays = self._handle.get_arrays()
        return {name: array for name, array in arrays.items() if not name.startswith("frames.")}

    @cached_property
    def _frames(self) -> dict[str, Array]:
        self._handle.call("load_frames", progress=True)
        return self._handle.get_arrays()

    @property
    def positions(self) -> Array:
        """Frames x particles x dimensions, for the whole run. Loaded on first use."""
        return self._frames["frames.positions"]

    @property
    def states(self) -> Array:
        """Frames x particles x states. Loaded on first use."""
        return self._frames["frames.states"]

    @property
    def roles(self) -> dict[Any, str]:
        """The role of each particle or variable, by id."""
        return {member: role for role in ROLE_NAMES for member in self._fields.blanket[role]}

    def to_frame(
        self, table: Literal["measures", "roles", "trajectory", "traces"] = "measures"
    ) -> pd.DataFrame:
        """Returns a tidy table. Needs pandas.

        Args:
            table: "measures" has a row for each number in the result or, for a sweep, for each
                experiment. "roles" has one for each particle, "trajectory" for each particle in
                each frame, and "traces" for each value that an agent recorded.
        """
        import pandas as pd

        if table == "measures" and self._table:
            return pd.read_csv(io.StringIO(self._table), float_precision="round_trip")
        if table == "measures":
            fields = {k: v for k, v in self._fields.items() if k not in ("setup", "settings")}
            return pd.DataFrame(_flatten(fields), columns=["measure", "value"])
        if table == "roles":
            return pd.DataFrame(self.roles.items(), columns=["particle", "role"])
        if table == "trajectory":
            frames = self._frames["frames.indices"].tolist()
            names = json.loads(self._handle.get_text("names"))
            index = pd.MultiIndex.from_product(
                [frames, names["particles"]],
                names=["frame", "particle"],
            )
            values = np.concatenate([self.positions, self.states], axis=2).reshape(len(index), -1)
            columns = [*"xyz"[: self.positions.shape[2]], *names["states"]]
            return pd.DataFrame(values, index, columns).reset_index()
        if table == "traces":
            rows = [
                (name, step, column, value)
                for name, array in self.arrays.items()
                for (step, column), value in np.ndenumerate(array.reshape(len(array), -1))
            ]
            return pd.DataFrame(rows, columns=["trace", "row", "column", "value"])
        raise InputError(f"table must be measures, roles, trajectory or traces, not {table!r}")

    @cached_property
    def _report(self) -> tuple[str, dict[str, Figure]]:
        with tempfile.TemporaryDirectory() as directory:
            self._handle.call("write_report", directory, progress=False)
            figures = {
                path.stem: Figure(
                    path.read_bytes(),
                    path.with_suffix(".svg").read_text("utf-8"),
                    path.with_suffix(".csv").read_text("utf-8"),
                )
                for path in sorted(Path(directory).glob("figures/*.png"))
            }
            return Path(directory, "report.html").read_text("utf-8"), figures

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's figures, by name. Drawn on first use."""
        return self._report[1]

    def save_report(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Writes the report as one self-contained HTML file."""
        page = self._report[0]
        with open(path, "w" if overwrite else "x", encoding="utf-8") as file:
            file.write(page)

    def __repr__(self) -> str:
        paragraphs = [
            textwrap.fill(line, 100, initial_indent=prefix.ljust(13), subsequent_indent=" " * 13)
            for title, headline, detail in self._findings
            for prefix, line in [(title, headline), *(("", line) for line in detail.splitlines())]
        ]
        return "\n".join(paragraphs)

    def _repr_html_(self) -> str:
        # A frame keeps the report's style sheet out of the notebook.
        return (
            f'<iframe title="mbsoup report" sandbox srcdoc="{html.escape(self._report[0])}" '
            'style="width: 100%; height: 48em; border: 0"></iframe>'
        )
