"""Converts what callers hold to the arrays or files that the library reads."""

import csv
import io
import json
import os
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._native import Array, StrPath, TextFile
from .errors import InputError

type Source = StrPath | TextFile


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_instance(value: object, module: str, *class_names: str) -> bool:
    """Tests for an optional package's class, without importing the package."""
    return module in sys.modules and isinstance(
        value, tuple(getattr(sys.modules[module], name) for name in class_names)
    )


def is_table(value: object) -> bool:
    return is_instance(value, "pandas", "DataFrame", "Series")


def is_matrix(table: Any) -> bool:
    return table.ndim == 2 and set(table.index) == set(table.columns)


def convert_source(source: StrPath, file_name: str) -> Source:
    """Returns a name or path as it is, and text of several lines as a file."""
    if not is_path(source):
        raise TypeError(f"expected a name, a path or text, not {type(source).__name__}")
    if isinstance(source, str) and "\n" in source:
        return TextFile(file_name, textwrap.dedent(source))
    return source


def convert_array(value: object, name: str, *ranks: int) -> Array:
    """Returns a contiguous float64 copy, which the caller cannot change during a call."""
    array = np.asanyarray(value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim not in ranks or array.size == 0 or max(array.shape) >= 2**32:
        expected = " or ".join(map(str, ranks))
        raise InputError(
            f"{name} must be non-empty with {expected} axes; its shape is {array.shape}"
        )
    return np.ascontiguousarray(np.ma.filled(array.astype(np.float64), np.nan))


def convert_names(names: Iterable[object] | None, count: int) -> list[str]:
    texts = [str(name) for name in (range(count) if names is None else names)]
    if len(texts) != count or len(set(texts)) != count:
        raise InputError(f"expected {count} distinct names, not {len(set(texts))} in {len(texts)}")
    return texts


def format_rows(file_name: str, rows: Iterable[Sequence[object]]) -> TextFile:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return TextFile(file_name, text.getvalue())


def convert_table(table: Any, name: str, *, is_matrix: bool = False) -> Source:
    """Tables go through the file readers, which recognise clocks, counters and trackers' columns."""
    if is_path(table):
        return os.fsdecode(table)
    if is_table(table):
        has_labels = is_matrix or any(table.index.names) or table.index.dtype.kind not in "iu"
        if is_instance(table, "pandas", "Series"):
            table = table.to_frame()
        if not is_matrix and table.columns.dtype.kind in "iu":
            # A header of integers would be read as data.
            table = table.add_prefix(name)
        return TextFile(f"{name}.csv", table.to_csv(index=has_labels))
    array = convert_array(table, name, 1, 2, 3)
    columns = array.shape[1] if array.ndim > 1 else 1
    suffixes = ["_x", "_y", "_z"][: array.shape[2]] if array.ndim == 3 else [""]
    if array.ndim == 3 and array.shape[2] not in (2, 3):
        raise InputError(f"{name} must have 2 or 3 coordinates; its shape is {array.shape}")
    header = [f"{name}{column}{suffix}" for column in range(columns) for suffix in suffixes]
    return format_rows(f"{name}.csv", [header, *array.reshape(len(array), -1).tolist()])


def convert_matrix(matrix: Any) -> tuple[Array, Array, int]:
    """Returns the (row, column) pairs of a square matrix's entries, their values, and its size."""
    if not hasattr(matrix, "tocoo"):
        matrix = convert_array(matrix, "graph", 2)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square; its shape is {matrix.shape}")
    if isinstance(matrix, np.ndarray):
        return np.argwhere(matrix), matrix[matrix != 0], len(matrix)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    values = convert_array(entries.data, "graph", 1) if entries.nnz else np.empty(0)
    return np.column_stack([entries.row, entries.col]), values, matrix.shape[0]


def convert_networkx(graph: Any) -> tuple[Array, Array, list[str]]:
    """Returns a graph's (source, target) pairs, with parallel edges' weights summed, and its names."""
    indices = {node: index for index, node in enumerate(graph)}
    weights: dict[tuple[int, int], float] = {}
    for source, target, weight in graph.edges(data="weight", default=1.0):
        pair = (indices[source], indices[target])
        weights[pair] = weights.get(pair, 0.0) + float(weight)
    names = convert_names(graph, len(indices))
    return np.array(list(weights)).reshape(-1, 2), np.array(list(weights.values())), names


def convert_agent_model(model: Any) -> TextFile:
    """Formats a mapping, or the attributes of a pymdp agent, as a model file."""
    if not isinstance(model, Mapping):
        model = {key: getattr(model, key, None) for key in "ABCDE"}
        if model["A"] is None:
            raise TypeError("expected an agent's name, a model file, a mapping or a pymdp agent")
    fields = {key: value for key, value in model.items() if value is not None}
    return TextFile("model.json", json.dumps(fields, default=lambda array: array.tolist()))
