"""One function for each of the program's commands.

Each takes `settings`, a mapping with the keys of `--set`, and `progress`: True prints it for calls
of over two seconds, False does not, and a function receives the task's name and completed fraction.
Ctrl-C cancels any of them.
"""

import operator
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal

import numpy as np

from . import _inputs
from ._native import Handle, Progress, Settings, StrPath, format_settings
from .errors import InputError
from .result import Result

_LAYOUTS = ("auto", "edges", "target-rows", "source-rows")


def _compute(constructor: str, *arguments: object, progress: Progress) -> Result:
    create_handle = partial(Handle, constructor, *arguments)
    return Result(create_handle(progress=progress), partial(create_handle, progress=False))


def run(
    setup: StrPath = "friston2013",
    *,
    seed: int = 1,
    settings: Settings | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> Result:
    """Simulates a soup, finds its blanket, decodes it and lesions it, as `mbsoup run` does.

    Args:
        setup: A preset's name, the path of a setup file, or the text of one, such as a model.
        seed: Determines the initial state and the noise.
        out: A directory for run.h5, result.json, the report and checkpoints. By default nothing
            is written.
        overwrite: Whether to replace a result in `out`.
    """
    source = _inputs.convert_source(setup, "model.ini")
    create_handle = partial(Handle, "run", source, format_settings(settings), operator.index(seed))
    handle = create_handle(out and os.fspath(out), int(bool(overwrite)), progress=progress)
    return Result(handle, partial(create_handle, None, 0, progress=False))


def analyze(
    data: Any,
    *,
    states: Any = None,
    names: Iterable[object] | None = None,
    settings: Settings | None = None,
    progress: Progress = True,
) -> Result:
    """Opens and analyses a stored run, or anyone's trajectories, as `mbsoup analyze` does.

    Args:
        data: A run's directory or file; a tracker's file; a data frame with the columns frame,
            particle, x and y; or an array of frames x particles x dimensions, with NaN where a
            particle is absent.
        states: With an array, further values as frames x particles x states.
        names: With an array, the particles' names.
    """
    arguments: tuple[object, ...]
    if _inputs.is_path(data) or _inputs.is_table(data):
        if states is not None or names is not None:
            raise InputError("states and names apply only to an array of positions")
        arguments = (_inputs.convert_table(data, "tracks"), None, None, None, None)
    else:
        positions = _inputs.convert_array(data, "data", 3)
        values = None if states is None else _inputs.convert_array(states, "states", 3)
        if values is not None and values.shape[:2] != positions.shape[:2]:
            raise InputError(f"states has shape {values.shape}, and data {positions.shape}")
        shape = np.array([*positions.shape, 0 if values is None else values.shape[2]], np.uint64)
        labels = _inputs.convert_names(names, positions.shape[1])
        arguments = (None, positions, values, shape, labels)
    return _compute("analyze", format_settings(settings), *arguments, progress=progress)


def partition(
    graph: Any,
    *,
    internal: Iterable[object] | None = None,
    layout: Literal["auto", "edges", "target-rows", "source-rows"] = "auto",
    undirected: bool = False,
    names: Iterable[object] | None = None,
    settings: Settings | None = None,
    progress: Progress = True,
) -> Result:
    """Finds the Markov blanket of a graph, as `mbsoup blanket` does.

    Args:
        graph: A NetworkX graph; a dense or SciPy sparse matrix; a list of (source, target) tuples;
            a data frame of edges or a labelled matrix; or a file.
        internal: The internal nodes. By default they are chosen from the principal eigenvector.
        layout: An asymmetric matrix needs "source-rows" (row i influences column j) or
            "target-rows" (as in a Jacobian). "edges" reads an array's rows as edges.
        undirected: Whether every edge goes both ways.
        names: The nodes of a matrix.
    """
    if layout not in _LAYOUTS:
        raise InputError(f"layout must be one of {', '.join(_LAYOUTS)}, not {layout!r}")
    options = format_settings(settings)
    if internal is not None:
        options += format_settings({"blanket.internal_ids": internal})
    arguments: tuple[object, ...]
    is_edge_list = isinstance(graph, list) and all(isinstance(edge, tuple) for edge in graph)
    if _inputs.is_path(graph) or _inputs.is_table(graph):
        is_matrix = _inputs.is_table(graph) and layout != "edges" and _inputs.is_matrix(graph)
        arguments = (
            _inputs.convert_table(graph, "graph", is_matrix=is_matrix),
            None,
            None,
            0,
            None,
        )
    elif is_edge_list or layout == "edges":
        rows = graph.tolist() if isinstance(graph, np.ndarray) else list(graph)
        header = ["source", "target", "weight"][: len(rows[0]) if rows else 2]
        arguments = (_inputs.format_rows("graph.csv", [header, *rows]), None, None, 0, None)
    else:
        if _inputs.is_instance(graph, "networkx", "Graph"):
            pairs, weights, labels = _inputs.convert_networkx(graph)
            layout, undirected = "source-rows", undirected or not graph.is_directed()
        else:
            pairs, weights, node_count = _inputs.convert_matrix(graph)
            labels = _inputs.convert_names(names, node_count)
        edges = np.ascontiguousarray(pairs, np.uint32)
        arguments = (None, edges, weights.astype(np.float64), len(edges), labels)
    flags = (_LAYOUTS.index(layout), int(bool(undirected)))
    return _compute("partition", options, *flags, *arguments, progress=progress)


def decode(
    internal: Any, external: Any, *, settings: Settings | None = None, progress: Progress = True
) -> Result:
    """Tests whether one set of series predicts another on held-out frames, as `mbsoup decode` does.

    Args:
        internal: A data frame, a file, or an array of frames x series. Clocks are never decoded,
            and two tables that have them are joined on time.
        external: Likewise, or positions as frames x particles x dimensions, whose motion is decoded.
    """
    tables = (
        _inputs.convert_table(internal, "internal"),
        _inputs.convert_table(external, "external"),
    )
    return _compute("decode", *tables, format_settings(settings), progress=progress)


def discover(
    *recordings: Any,
    names: Iterable[object] | None = None,
    roles: Mapping[Any, str] | None = None,
    interval: float | None = None,
    seed: int = 1,
    settings: Settings | None = None,
    progress: Progress = True,
) -> Result:
    """Estimates the influence graph and its blanket from data alone, as `mbsoup discover` does.

    Args:
        recordings: Data frames, files, or arrays of samples x variables, of one system. Tracks, and
            arrays of samples x elements x values, get dynamic Markov blanket detection.
        names: The variables of arrays.
        roles: A partition to test for conditional independence, from each variable to its role.
            `result.independence.p` has the answer.
        interval: The time between samples; by default from a table's clock, or else 1.
        seed: Determines the null distributions and resamples.
    """
    if not recordings:
        raise InputError("discover needs at least one recording")
    arguments: tuple[object, ...]
    if all(_inputs.is_path(table) or _inputs.is_table(table) for table in recordings):
        paths = [_inputs.convert_table(table, "series") for table in recordings]
        arguments = (paths, None, None, None, None)
    else:
        arrays = [_inputs.convert_array(array, "each recording", 2, 3) for array in recordings]
        if len({array.shape[1:] for array in arrays}) > 1:
            raise InputError(f"the recordings' shapes differ: {[array.shape for array in arrays]}")
        shape = np.array([len(arrays), np.atleast_3d(arrays[0]).shape[2]], np.uint64)
        sample_counts = np.array([len(array) for array in arrays], np.uintp)
        labels = _inputs.convert_names(names, arrays[0].shape[1])
        arguments = (None, np.concatenate(arrays), sample_counts, shape, labels)
    roles_file = roles and _inputs.format_rows(
        "roles.csv", [("particle", "role"), *((str(name), role) for name, role in roles.items())]
    )
    options = (format_settings(settings), operator.index(seed), float(interval or 0))
    return _compute("discover", *options, roles_file or None, *arguments, progress=progress)


def sweep(
    plan: StrPath,
    *,
    settings: Settings | None = None,
    out: StrPath | None = None,
    progress: Progress = True,
) -> Result:
    """Runs many experiments, as `mbsoup sweep` does. `to_frame()` has a row for each.

    Args:
        plan: A built-in sweep's name, the path of a sweep file, or the text of one.
        settings: Also entries of the file, as in {"sweep.seeds": "1..20", "vary.soup.noise": [0, 1]}.
        out: The directory, in which the same call resumes. By default runs/out/NAME.
    """
    source = _inputs.convert_source(plan, "sweep.ini")
    directory = out and os.fspath(out)
    return _compute("sweep", source, format_settings(settings), directory, progress=progress)


def run_agent(
    agent: Any, *, seed: int = 1, settings: Settings | None = None, progress: Progress = True
) -> Result:
    """Runs an active-inference agent, as `mbsoup agent` does.

    Args:
        agent: A built-in agent's name; a model file; a mapping with a model file's keys, whose
            values may be pymdp's arrays; or a pymdp agent.
    """
    source = agent if _inputs.is_path(agent) else _inputs.convert_agent_model(agent)
    options = (format_settings(settings), operator.index(seed))
    return _compute("run_agent", source, *options, progress=progress)
